#include "cli/src/replay/scenery.h"

#include <cmath>

#include "cli/src/replay/arrows.h"
#include "cli/src/replay/budget.h"
#include "cli/src/replay/thinning.h"
#include "geometry/src/mesh_data.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::cli {
namespace {

struct MeshView {
  Vec3View vertices{};
  std::span<const Triangle> triangles{};
};

/// Empty for a simple shape.
MeshView meshOf(const Shape& shape) {
  if (const auto* hull = std::get_if<ConvexHull>(&shape)) {
    return {hull->points(), detail::MeshData::of(*hull).triangles};
  }
  const auto* terrain = std::get_if<Terrain>(&shape);
  const auto* mesh = terrain != nullptr ? &terrain->mesh() : std::get_if<TriangleMesh>(&shape);
  return mesh != nullptr ? MeshView{mesh->vertices(), mesh->triangles()} : MeshView{};
}

struct Outer {
  const char* kind;
  Vec3 size{};  ///< Half extents, or a plane's normal.
};

struct OuterOf {
  Outer operator()(const Sphere& s) const { return {"sphere", {s.radius, s.radius, s.radius}}; }
  Outer operator()(const Box& s) const { return {"box", s.halfExtents}; }
  Outer operator()(const Capsule& s) const {
    return {"capsule", {s.radius, s.halfHeight + s.radius, s.radius}};
  }
  Outer operator()(const Cylinder& s) const {
    return {"cylinder", {s.radius, s.halfHeight, s.radius}};
  }
  Outer operator()(const Cone& s) const { return {"cone", {s.radius, s.halfHeight, s.radius}}; }
  Outer operator()(const Circle& s) const { return (*this)(Sphere{s.radius}); }
  Outer operator()(const Rectangle& s) const { return {"box", {s.halfWidth, s.halfHeight, 0}}; }
  Outer operator()(const Plane& s) const { return {"plane", s.normal}; }
  Outer operator()(const ConvexHull& /*hull*/) const { return {"hull"}; }
  Outer operator()(const TriangleMesh& /*mesh*/) const { return {"mesh"}; }
  Outer operator()(const Terrain& /*terrain*/) const { return {"terrain"}; }
};

}  // namespace

Bounds extentOf(const Shape& shape) {
  Bounds bounds;
  if (std::holds_alternative<Plane>(shape)) return bounds;
  for (const Vec3 vertex : meshOf(shape).vertices) bounds.include(vertex);
  return isEmpty(bounds) ? detail::boxOf(std::visit(OuterOf{}, shape).size) : bounds;
}

Json describeShape(const Shape& shape, const Pose& pose, std::size_t mostVertices) {
  const Outer outer = std::visit(OuterOf{}, shape);
  Json described{{"kind", outer.kind}, {"size", toJson(outer.size)}, {"pose", toJson(pose)}};
  const MeshView mesh = meshOf(shape);
  if (mesh.triangles.empty()) return described;

  // Single precision is enough about the mesh's own middle.
  const Vec3 middle = middleOf(extentOf(shape));
  const ThinMesh thin = thinMesh(mesh.vertices, mesh.triangles, mostVertices);
  std::vector<float> vertices;
  for (const std::uint32_t source : thin.sources) {
    const Vec3 vertex = mesh.vertices[source] - middle;
    vertices.insert(vertices.end(), {toFloat(vertex.x), toFloat(vertex.y), toFloat(vertex.z)});
  }
  described["pose"] = toJson(detail::composed(pose, Pose{middle}));
  described["vertices"] = packed(vertices);
  described["triangles"] = packed(thin.triangles);
  if (thin.isCoarser) described["coarser"] = true;
  return described;
}

Scenery::Scenery(const Scene& scene) : scene_(scene) {
  const World& world = scene.world;
  const auto mark = [&](const Bounds& local, BodyHandle body, const Pose& offset) {
    if (!std::isnormal(diagonalOf(local))) return;
    landmarks_.push_back({local, body, offset});
  };
  for (const BodyHandle body : scene.colliders) {
    track(body);
    for (const Collider& part : world.colliders(body)) {
      mark(extentOf(part.shape), body, part.offset);
    }
  }
  for (const JointHandle handle : world.joints()) {
    const Joint joint = world.joint(handle);
    if (!joint.b && joint.anchor) landmarks_.push_back({{*joint.anchor, *joint.anchor}, {}, {}});
  }
  for (const GravityHandle handle : world.gravityFields()) {
    const GravityField field = world.gravityField(handle);
    if (!field.enabled) continue;
    track(field.owner);
    Bounds core;
    if (field.shape == GravityShape::Point) core = extentOf(Sphere{field.radius});
    if (field.shape == GravityShape::Axis) core = extentOf(Cylinder{field.range, field.length / 2});
    if (field.shape == GravityShape::Direction) core = detail::boxOf(field.halfExtents);
    for (const Vec3 point : field.points) core.include(point);
    mark(core, field.owner, {field.position, field.rotation});
  }
  for (const detail::FieldEntry& entry : detail::FieldListAccess::inside(world.fields()).inOrder) {
    if (entry.effectiveOptions().enabled) mark(confinesOf(entry.field), {}, {});
  }
}

std::vector<Bounds> Scenery::landmarks(std::span<const Pose> movers) const {
  std::vector<Bounds> all;
  for (const auto& [local, body, offset] : landmarks_) {
    const std::size_t mover = std::find(movers_.begin(), movers_.end(), body) - movers_.begin();
    if (mayMove(body) && mover >= movers.size()) continue;
    const Pose frame = mayMove(body) ? movers[mover] : frameOf(body);
    all.push_back(detail::placed(local, detail::composed(frame, offset), 0));
  }
  return all;
}

bool Scenery::mayMove(BodyHandle body) const {
  const World& world = scene_.world;
  return world.contains(body) &&
         (!world.isRigid(body) || world.rigidBody(body).type != BodyType::Static);
}

void Scenery::track(BodyHandle body) {
  if (movers_.size() < kMostMovers && mayMove(body) &&
      std::find(movers_.begin(), movers_.end(), body) == movers_.end()) {
    movers_.push_back(body);
  }
}

Pose Scenery::frameOf(BodyHandle body) const {
  const World& world = scene_.world;
  if (!world.contains(body)) return {};
  return world.isRigid(body) ? world.pose(body) : Pose{world.position(body)};
}

bool Scenery::mount(Json& shape, BodyHandle body) const {
  if (!mayMove(body)) {
    if (frameOf(body) != Pose{}) shape["base"] = toJson(frameOf(body));
    return true;
  }
  const auto place = std::find(movers_.begin(), movers_.end(), body);
  shape["mover"] = place - movers_.begin();
  return place != movers_.end();
}

void Scenery::describe(Json& page, Omissions& omissions) const {
  std::vector<std::size_t> wants;
  for (const BodyHandle body : scene_.colliders) {
    for (const Collider& part : scene_.world.colliders(body)) {
      const MeshView mesh = meshOf(part.shape);
      wants.push_back(std::max(mesh.vertices.size(), (mesh.triangles.size() + 2) / 3));
    }
  }
  const std::vector<std::size_t> shares = shareOut(wants, kMostMeshVertices);

  BoundedList shapes(kColliderBytes);
  bool anyCoarser = false;
  std::size_t index = 0;
  for (const BodyHandle body : scene_.colliders) {
    for (const Collider& part : scene_.world.colliders(body)) {
      Json shape = describeShape(part.shape, part.offset, shares[index++]);
      anyCoarser |= shape.erase("coarser") != 0;
      if (mount(shape, body)) shapes.add(std::move(shape));
    }
  }
  page["colliders"] = shapes.items();
  page["movers"] = movers_.size();
  omissions.count(shapes.items().size(), wants.size(), "colliders");
  if (anyCoarser) omissions.add("collider meshes with fewer triangles");
}

}  // namespace fieldstep::cli
