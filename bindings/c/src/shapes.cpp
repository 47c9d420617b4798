// Shapes, colliders and their mass.

#include "bindings/c/src/objects.h"
#include "geometry/src/collider_checks.h"
#include "layouts/src/float_mode.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

Terrain readHeights(const fieldstep_shape_def& def) {
  std::size_t count = 0;
  if (__builtin_mul_overflow(def.columns, def.rows, &count))
    throw ParameterError("columns", "times rows is too large");
  return {def.columns, def.rows, copyOf<double>("heights", def.heights, count), def.spacing};
}

Shape readShape(const fieldstep_shape_def& def) {
  static_assert(std::variant_size_v<Shape> == FIELDSTEP_SHAPE_TERRAIN + 1);
  const auto points = [&] { return copyOf<Vec3>("points", def.points, def.point_count); };
  switch (def.kind) {
    case FIELDSTEP_SHAPE_SPHERE: return Sphere{def.radius};
    case FIELDSTEP_SHAPE_BOX: return Box{toCpp(def.half_extents)};
    case FIELDSTEP_SHAPE_CAPSULE: return Capsule{def.radius, def.half_height};
    case FIELDSTEP_SHAPE_CYLINDER: return Cylinder{def.radius, def.half_height};
    case FIELDSTEP_SHAPE_CONE: return Cone{def.radius, def.half_height};
    case FIELDSTEP_SHAPE_CIRCLE: return Circle{def.radius};
    case FIELDSTEP_SHAPE_RECTANGLE: return Rectangle{def.half_width, def.half_height};
    case FIELDSTEP_SHAPE_PLANE: return Plane{toCpp(def.normal)};
    case FIELDSTEP_SHAPE_CONVEX_HULL: return ConvexHull(points());
    case FIELDSTEP_SHAPE_TRIANGLE_MESH:
      return TriangleMesh(points(),
                          copyOf<Triangle>("triangles", def.triangles, def.triangle_count));
    case FIELDSTEP_SHAPE_TERRAIN: return readHeights(def);
    default: throw ParameterError("kind", "must be a FIELDSTEP_SHAPE_* value");
  }
}

}  // namespace

TriangleMesh c::readMesh(fieldstep_shape id) {
  const std::shared_ptr<const Shape> shape = lookUp(id);
  if (const auto* mesh = std::get_if<TriangleMesh>(shape.get())) return *mesh;
  throw ParameterError("mesh", "must be a FIELDSTEP_SHAPE_TRIANGLE_MESH");
}

std::vector<Collider> c::readColliders(const fieldstep_collider* colliders, std::size_t count) {
  std::vector<Collider> all;
  for (const fieldstep_collider& collider : readStructs("colliders", colliders, count)) {
    all.push_back(cppTwin<Collider>(collider));
    all.back().shape = *lookUp(collider.shape);
  }
  return all;
}

fieldstep_status fieldstep_shape_def_init(fieldstep_shape_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_collider_init(fieldstep_collider* collider, size_t size) {
  return initStruct("collider", collider, size);
}

fieldstep_status fieldstep_shape_create(const fieldstep_shape_def* def, fieldstep_shape* shape) {
  return guard([&] {
    fieldstep_shape& id = required("shape", shape);
    const Collider made{readShape(readStruct("def", def))};
    detail::inStandardFloatMode([&] { detail::checkCollider(made); });
    publishNew(id, made.shape);
  });
}

fieldstep_status fieldstep_shape_destroy(fieldstep_shape shape) { return destroyObject(shape); }

fieldstep_status fieldstep_compute_mass_properties(const fieldstep_collider* colliders,
                                                   size_t count, int32_t dimensions,
                                                   const double* mass,
                                                   fieldstep_mass_properties* properties) {
  return guard([&] {
    required("properties", properties) =
        toC(massPropertiesOf(readColliders(colliders, count), Dimension(dimensions),
                             mass == nullptr ? std::nullopt : std::optional(*mass)));
  });
}
