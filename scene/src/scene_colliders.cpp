#include <utility>

#include "geometry/src/collider_checks.h"
#include "scene/src/body_keys.h"
#include "scene/src/scene_loader.h"
#include "scene/src/shape_keys.h"

namespace fieldstep::detail {
namespace {

/// Its offset is its pose in the world.
Collider readCollider(const Section& section) {
  const ShapeForm& form = readVariety(
      section, "shape", shapeForms(),
      withContactKeys({"shape", "name", "position", "rotation", "velocity", "angular_velocity"}));
  const Pose pose = readPose(section);
  return section.restating([&] {
    Collider collider{.shape = form.read(section), .offset = pose, .contact = readContact(section)};
    checkCollider(collider);
    return collider;
  });
}

double triangleCountOf(const Shape& shape) {
  if (const auto* terrain = std::get_if<Terrain>(&shape)) {
    return 2 * static_cast<double>(terrain->rows() * terrain->columns());
  }
  const auto* mesh = std::get_if<TriangleMesh>(&shape);
  return mesh != nullptr ? static_cast<double>(mesh->triangles().size()) : 0;
}

ColliderBody startBody(const Section& section, Collider first) {
  const bool moves = section.has("velocity") || section.has("angular_velocity");
  const RigidDef body{.type = moves ? BodyType::KinematicVelocity : BodyType::Static,
                      .pose = std::exchange(first.offset, {}),
                      .velocity = readFiniteVector(section, "velocity"),
                      .angularVelocity = readFiniteVector(section, "angular_velocity")};
  return {section.has("name") ? std::optional(section.text("name")) : std::nullopt, body, {first}};
}

void joinBody(const Section& section, Collider part, ColliderBody& whole) {
  const auto requireSame = [&](const char* key, Vec3 value) {
    if (section.vector(key, value) == value) return;
    section.fail(key,
                 "differs from that of the first collider with this name. They move as one "
                 "body, so give it on the first alone");
  };
  requireSame("velocity", whole.body.velocity);
  requireSame("angular_velocity", whole.body.angularVelocity);

  const Pose& frame = whole.body.pose;
  part.offset.position -= frame.position;
  part.offset = composed(Pose{.rotation = inverseOf(frame.rotation)}, part.offset);
  if (!isFinite(part.offset.position)) {
    section.fail("position", "must be a finite distance from the first collider with this name");
  }
  whole.colliders.push_back(part);
}

}  // namespace

std::vector<ColliderBody> readColliders(const std::vector<Section>& sections,
                                        MemoryBudget& budget) {
  std::vector<ColliderBody> bodies;
  std::map<std::string, std::size_t> indices;
  for (const Section& section : sections) {
    const Collider collider = readCollider(section);
    budget.take(section, "file", kBytesPerTriangle * triangleCountOf(collider.shape));
    const std::size_t index =
        section.has("name") ? indices.try_emplace(section.text("name"), bodies.size()).first->second
                            : bodies.size();
    if (index == bodies.size()) {
      bodies.push_back(startBody(section, collider));
    } else {
      joinBody(section, collider, bodies[index]);
    }
  }
  return bodies;
}

void addCollider(const ColliderBody& collider, Scene& scene) {
  RigidDef body = collider.body;
  if (scene.world.bodyCount() != 0) {
    // These do nothing to a collider, but the step is faster while all bodies share them.
    const BodyDef first = scene.world.body(scene.world.bodyAtRow(0));
    body = withAttributesOf(first, body);
    body.massProperties.mass = first.mass;
  }
  scene.colliders.push_back(scene.world.addRigidBody(body, collider.colliders));
  if (collider.name) scene.namedColliders[*collider.name] = scene.colliders.back();
}

}  // namespace fieldstep::detail
