#include "geometry/src/convex_parts.h"

#include "geometry/src/mesh_data.h"
#include "geometry/src/simd/proximity.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

PointProximity ConvexPart::proximityTo(Vec3 point) const {
  PointProximity found;
  if (triangles != nullptr) {
    found = triangles->proximityTo(face, point);
  } else {
    const auto [normal, distance] = scalar::proximityInFrame(*query, scalar::spread(point));
    found = {{normal.x, normal.y, normal.z}, distance};
  }
  if (found.normal != Vec3{}) return found;
  // No direction is nearest, so pick one in a 2d world's plane and across a capsule's core.
  const bool isCapsule = query->kind == ShapeQuery::Kind::Round && query->size.y != 0;
  return {isCapsule ? Vec3{1, 0, 0} : Vec3{0, 1, 0}, found.distance};
}

const TriangleTree* trianglesOf(const ShapeQuery& query) {
  if (query.kind != ShapeQuery::Kind::OneByOne) return nullptr;
  if (const auto* mesh = std::get_if<TriangleMesh>(query.shape)) return &MeshData::of(*mesh).tree;
  if (const auto* ground = std::get_if<Terrain>(query.shape)) return &MeshData::of(*ground).tree;
  return nullptr;
}

Vec3 pointInShape(const ShapeQuery& query, Vec3 point) {
  return vectorInShape(query, point - query.pose.position);
}

Vec3 vectorInShape(const ShapeQuery& query, Vec3 vector) {
  return query.isRotated ? rotated(inverseOf(query.pose.rotation), vector) : vector;
}

Vec3 vectorInWorld(const ShapeQuery& query, Vec3 vector) {
  return query.isRotated ? rotated(query.pose.rotation, vector) : vector;
}

}  // namespace fieldstep::detail
