#include "fields/src/collider_checks.h"
#include "fieldstep/shape_files.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

struct Form {
  std::string_view name;
  Keys keys;
  Shape (*read)(const Section&);
};

Shape readHull(const Section& section) {
  if (!section.has("file")) return ConvexHull(section.vectors("points"));
  if (section.has("points"))
    section.fail("points", "cannot go with 'file', which holds the points");
  try {
    return ConvexHull(section.readFile("file", "a hull's points", readObjVertices));
  } catch (const ParameterError& error) {
    section.fail("file", std::string("names a hull whose ") + error.what());
  }
}

Shape readMesh(const Section& section) { return section.readFile("file", "a mesh", readObjMesh); }

Shape readGround(const Section& section) {
  if (toLower(section.path("file").extension().string()) == ".obj") {
    if (section.has("spacing"))
      section.fail("spacing", "is for a grid of heights, not an OBJ file");
    return readMesh(section);
  }
  const double spacing = section.number("spacing", 1);
  return section.readFile("file", "a terrain",
                          [&](const auto& path) { return readTerrain(path, spacing); });
}

const std::vector<Form>& forms() {
  static const std::vector<Form> kForms{
      {"sphere", {"radius"}, [](const Section& s) -> Shape { return Sphere{s.number("radius")}; }},
      {"box",
       {"half_extents"},
       [](const Section& s) -> Shape { return Box{s.vector("half_extents")}; }},
      {"plane",
       {"normal"},
       [](const Section& s) -> Shape { return Plane{s.vector("normal", Plane{}.normal)}; }},
      {"capsule",
       {"radius", "half_height"},
       [](const Section& s) -> Shape {
         return Capsule{s.number("radius"), s.number("half_height", Capsule{}.halfHeight)};
       }},
      {"hull", {"points", "file"}, readHull},
      {"mesh", {"file"}, readMesh},
      {"terrain", {"file", "spacing"}, readGround},
  };
  return kForms;
}

}  // namespace

void loadCollider(const Section& section, Owners& owners) {
  const Form& form =
      readVariety(section, "shape", forms(),
                  {"shape", "name", "position", "rotation", "friction", "restitution"});
  const Pose pose = readPose(section);
  const Collider collider = section.restating([&] {
    // Only checked: these concern contacts.
    for (const char* key : {"friction", "restitution"}) {
      requireNonNegative(key, section.number(key, 0));
    }
    Collider made{.shape = form.read(section), .offset = pose};
    checkCollider(made);
    return made;
  });
  if (section.has("name")) owners.colliders[section.text("name")].push_back(collider);
}

}  // namespace fieldstep::detail
