#include "scene/src/shape_keys.h"

#include "fieldstep/shape_files.h"
#include "layouts/src/support/text.h"
#include "scene/src/heights.h"

namespace fieldstep::detail {
namespace {

template <class Round>
Shape readRound(const Section& section) {
  return Round{section.number("radius"), section.number("half_height")};
}

Shape readHull(const Section& section) {
  if (!section.has("file")) return ConvexHull(section.vectors("points"));
  if (section.has("points"))
    section.fail("points", "cannot go with 'file', which holds the points");
  try {
    return section.readSharedFile("file", "a hull's points", [](const auto& path) {
      return ConvexHull(readObjVertices(path));
    });
  } catch (const ParameterError& error) {
    section.fail("file", std::string("names a hull whose ") + error.what());
  }
}

Shape readMesh(const Section& section) {
  return section.readSharedFile("file", "a mesh", readObjMesh);
}

Shape readGround(const Section& section) {
  if (toLower(section.path("file").extension().string()) == ".obj") {
    if (section.has("spacing"))
      section.fail("spacing", "is for a grid of heights, not an OBJ file");
    return readMesh(section);
  }
  const auto spacing =
      section.has("spacing") ? std::optional(section.number("spacing")) : std::nullopt;
  const auto read = [&](const auto& path) {
    return readHeights(path, spacing, section.dataReading());
  };
  return section.readSharedFile("file", "a terrain", read, spacing ? toText(*spacing) : "");
}

Shape readPlane(const Section& section) { return Plane{section.vector("normal", Plane{}.normal)}; }

}  // namespace

const std::vector<ShapeForm>& solidForms() {
  static const std::vector<ShapeForm> kForms{
      {"sphere", {"radius"}, [](const Section& s) -> Shape { return Sphere{s.number("radius")}; }},
      {"box",
       {"half_extents"},
       [](const Section& s) -> Shape { return Box{s.vector("half_extents")}; }},
      {"capsule",
       {"radius", "half_height"},
       [](const Section& s) -> Shape {
         return Capsule{s.number("radius"), s.number("half_height", Capsule{}.halfHeight)};
       }},
      {"cylinder", {"radius", "half_height"}, readRound<Cylinder>},
      {"cone", {"radius", "half_height"}, readRound<Cone>},
      {"hull", {"points", "file"}, readHull},
  };
  return kForms;
}

const std::vector<ShapeForm>& shapeForms() {
  static const std::vector<ShapeForm> kForms = [] {
    std::vector<ShapeForm> forms = solidForms();
    forms.push_back({"plane", {"normal"}, readPlane});
    forms.push_back({"mesh", {"file"}, readMesh});
    forms.push_back({"terrain", {"file", "spacing"}, readGround});
    return forms;
  }();
  return kForms;
}

}  // namespace fieldstep::detail
