#include "tests/c/twins.h"

namespace fieldstep::test {
namespace {

using FieldDef = fieldstep_field_def;
using ShapeDef = fieldstep_shape_def;

FieldDef withGrid(FieldDef def, const VectorGrid& grid) {
  def.grid_values = grid.values().data();
  std::ranges::copy(grid.counts(), def.grid_counts);
  def.grid_min = inC(grid.min());
  def.grid_max = inC(grid.max());
  return def;
}

struct FieldToC {
  FieldDef operator()(const UniformParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_UNIFORM, .acceleration = inC(p.acceleration)};
  }
  FieldDef operator()(const DragParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_DRAG, .coefficient = p.coefficient};
  }
  FieldDef operator()(const WindParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_WIND, .coefficient = p.coefficient, .wind = inC(p.wind)};
  }
  FieldDef operator()(const RadialParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_RADIAL,
            .center = inC(p.center),
            .strength = p.strength,
            .min_distance = p.minDistance};
  }
  FieldDef operator()(const VortexParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_VORTEX,
            .center = inC(p.center),
            .strength = p.strength,
            .min_distance = p.minDistance,
            .axis = inC(p.axis)};
  }
  FieldDef operator()(const TurbulenceParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_TURBULENCE,
            .seed = p.seed,
            .frequency = p.frequency,
            .amplitude = p.amplitude,
            .scroll = inC(p.scroll)};
  }
  FieldDef operator()(const QuadraticDragParameters& p) const {
    return {
        .kind = FIELDSTEP_FIELD_QUADRATIC_DRAG, .coefficient = p.coefficient, .wind = inC(p.wind)};
  }
  FieldDef operator()(const SpringParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_SPRING,
            .center = inC(p.center),
            .stiffness = p.stiffness,
            .rest_length = p.restLength};
  }
  FieldDef operator()(const MagneticParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_MAGNETIC, .field = inC(p.field), .charge = p.charge};
  }
  FieldDef operator()(const BuoyancyParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_BUOYANCY,
            .strength = p.strength,
            .point = inC(p.point),
            .normal = inC(p.normal),
            .depth = p.depth,
            .drag = p.drag,
            .flow = inC(p.flow)};
  }
  FieldDef operator()(const ExplosionParameters& p) const {
    return {.kind = FIELDSTEP_FIELD_EXPLOSION,
            .center = inC(p.center),
            .strength = p.strength,
            .radius = p.radius,
            .time = p.time,
            .duration = p.duration};
  }
  FieldDef operator()(const GridParameters& p) const {
    return withGrid({.kind = FIELDSTEP_FIELD_GRID, .scale = p.scale}, p.grid);
  }
  FieldDef operator()(const GridWindParameters& p) const {
    return withGrid(
        {.kind = FIELDSTEP_FIELD_GRID_WIND, .coefficient = p.coefficient, .scale = p.scale},
        p.grid);
  }
  FieldDef operator()(const GridMagneticParameters& p) const {
    return withGrid({.kind = FIELDSTEP_FIELD_GRID_MAGNETIC, .charge = p.charge, .scale = p.scale},
                    p.grid);
  }
};

struct ShapeToC {
  ShapeDef operator()(const Sphere& s) {
    return {.kind = FIELDSTEP_SHAPE_SPHERE, .radius = s.radius};
  }
  ShapeDef operator()(const Box& s) {
    return {.kind = FIELDSTEP_SHAPE_BOX, .half_extents = inC(s.halfExtents)};
  }
  ShapeDef operator()(const Capsule& s) {
    return {.kind = FIELDSTEP_SHAPE_CAPSULE, .radius = s.radius, .half_height = s.halfHeight};
  }
  ShapeDef operator()(const Cylinder& s) {
    return {.kind = FIELDSTEP_SHAPE_CYLINDER, .radius = s.radius, .half_height = s.halfHeight};
  }
  ShapeDef operator()(const Cone& s) {
    return {.kind = FIELDSTEP_SHAPE_CONE, .radius = s.radius, .half_height = s.halfHeight};
  }
  ShapeDef operator()(const Circle& s) {
    return {.kind = FIELDSTEP_SHAPE_CIRCLE, .radius = s.radius};
  }
  ShapeDef operator()(const Rectangle& s) {
    return {
        .kind = FIELDSTEP_SHAPE_RECTANGLE, .half_width = s.halfWidth, .half_height = s.halfHeight};
  }
  ShapeDef operator()(const Plane& s) {
    return {.kind = FIELDSTEP_SHAPE_PLANE, .normal = inC(s.normal)};
  }
  ShapeDef operator()(const ConvexHull& s) {
    return {.kind = FIELDSTEP_SHAPE_CONVEX_HULL,
            .points = s.points().data(),
            .point_count = s.points().size()};
  }
  ShapeDef operator()(const TriangleMesh& s) {
    return {.kind = FIELDSTEP_SHAPE_TRIANGLE_MESH,
            .points = s.vertices().data(),
            .point_count = s.vertices().size(),
            .triangles = s.triangles().front().data(),
            .triangle_count = s.triangles().size()};
  }
  ShapeDef operator()(const Terrain& s) {
    for (const Vec3 vertex : s.mesh().vertices()) heights.push_back(vertex.y);
    return {.kind = FIELDSTEP_SHAPE_TERRAIN,
            .heights = heights.data(),
            .columns = s.columns(),
            .rows = s.rows(),
            .spacing = s.spacing()};
  }

  std::vector<double> heights;
};

}  // namespace

void ok(fieldstep_status status) {
  if (status != FIELDSTEP_OK) FAIL("status " << status << ": " << fieldstep_last_error());
}

std::string refused(fieldstep_status status, fieldstep_status expected) {
  std::string message = fieldstep_last_error();
  INFO(message);
  REQUIRE(status == expected);
  return message;
}

fieldstep_pose inC(const Pose& pose) {
  const Quat q = pose.rotation;
  return {inC(pose.position), {q.x, q.y, q.z, q.w}};
}

fieldstep_ccd inC(const Ccd& ccd) { return {int(ccd.mode), ccd.predictionDistance}; }

fieldstep_contact_properties inC(const ContactProperties& contact) {
  return {contact.collisionGroups, contact.collisionMask,
          contact.sensor,          contact.staticFriction.has_value(),
          contact.friction,        contact.staticFriction.value_or(0),
          contact.restitution};
}

fieldstep_mass_properties inC(const MassProperties& properties) {
  const Mat3 m = properties.inertia;
  return {properties.mass, inC(properties.centerOfMass), {inC(m.x), inC(m.y), inC(m.z)}};
}

fieldstep_settings inC(const WorldSettings& settings) {
  return {sizeof(fieldstep_settings),
          settings.substeps,
          int(settings.fieldSampling),
          int(settings.integrator),
          settings.stableDrag,
          settings.sleep.enabled,
          settings.contacts.iterations,
          settings.dt,
          inC(settings.gravity),
          settings.sleep.linearThreshold,
          settings.sleep.angularThreshold,
          settings.sleep.timeThreshold,
          settings.contacts.maxSeparationSpeed,
          settings.maxSubsteps,
          0};
}

fieldstep_body_def inC(const BodyDef& body) {
  return {sizeof(fieldstep_body_def),
          body.groups,
          inC(body.position),
          inC(body.velocity),
          body.mass,
          body.linearDamping,
          body.gravityScale,
          body.radius,
          inC(body.contact),
          inC(body.ccd),
          body.contact.rollingFriction};
}

fieldstep_rigid_def inC(const RigidDef& body) {
  return {sizeof(fieldstep_rigid_def),
          int(body.type),
          body.groups,
          inC(body.pose),
          inC(body.velocity),
          inC(body.angularVelocity),
          inC(body.massProperties),
          body.linearDamping,
          body.angularDamping,
          body.gravityScale,
          inC(body.ccd)};
}

fieldstep_volume inC(const Volume& volume) {
  return {sizeof(fieldstep_volume), int(volume.shape), inC(volume.center), volume.radius,
          inC(volume.extents),      volume.falloff};
}

fieldstep_field_options inC(const FieldOptions& options) {
  return {sizeof(fieldstep_field_options), options.enabled,   options.groups,
          options.wakesSleepingBodies,     options.startTime, options.stopTime};
}

fieldstep_field_def inC(const FieldParameters& parameters) {
  FieldDef def = std::visit(FieldToC(), parameters);
  def.struct_size = sizeof def;
  return def;
}

fieldstep_shape shapeInC(const Shape& shape) {
  ShapeToC convert;
  ShapeDef def = std::visit(convert, shape);
  def.struct_size = sizeof def;
  return resultOf<fieldstep_shape>(fieldstep_shape_create, &def);
}

std::vector<fieldstep_collider> collidersInC(std::span<const Collider> colliders) {
  std::vector<fieldstep_collider> all;
  for (const Collider& collider : colliders) {
    all.push_back({sizeof(fieldstep_collider), shapeInC(collider.shape), inC(collider.offset),
                   inC(collider.contact), collider.density.value_or(collider.material.density),
                   collider.contact.rollingFriction});
  }
  return all;
}

fieldstep_field fieldInC(const FieldRecipe& recipe) {
  auto field = resultOf<fieldstep_field>(fieldstep_field_create, at(inC(recipe.parameters)));
  for (const Volume& volume : recipe.volumes) {
    field = resultOf<fieldstep_field>(fieldstep_field_create_in_volume, field, at(inC(volume)));
  }
  return field;
}

fieldstep_gravity_field addInC(fieldstep_gravity_list list, const GravityField& field) {
  const std::vector<fieldstep_collider> colliders = collidersInC(field.colliders);
  const fieldstep_gravity_def def{
      sizeof def,           int(field.shape),
      int(field.falloff),   int(field.combine),
      field.groups,         field.enabled,
      inC(field.owner),     inC(Pose{field.position, field.rotation}),
      field.strength,       field.radius,
      field.range,          inC(field.halfExtents),
      inC(field.direction), field.length,
      field.priority,       reinterpret_cast<const double*>(field.curve.data()),
      field.curve.size(),   Vec3View(field.points).data(),
      field.points.size(),  colliders.data(),
      colliders.size()};
  return resultOf<fieldstep_gravity_field>(fieldstep_gravity_list_add, list, &def);
}

fieldstep_field_entry addInC(fieldstep_field_list list, const FieldRecipe& recipe) {
  return resultOf<fieldstep_field_entry>(fieldstep_field_list_add, list, fieldInC(recipe),
                                         int(recipe.units), at(inC(recipe.options)));
}

std::uint64_t hashOf(fieldstep_world world) {
  return resultOf<std::uint64_t>(fieldstep_world_state_hash, world);
}

std::vector<Vec3> vectorsAt(const double* numbers, std::size_t count) {
  const Vec3View view(numbers, count);
  return {view.begin(), view.end()};
}

Twins::Twins(const WorldSettings& settings, const fieldstep_allocator* allocator) : cpp(settings) {
  ok(fieldstep_world_create(at(inC(settings)), allocator, &c));
  ok(fieldstep_world_field_list(c, &fields));
  ok(fieldstep_world_gravity_list(c, &gravity));
}

Twins::Twins(const SceneRecipe& scene) : Twins(scene.settings) {
  for (const FieldRecipe& field : scene.fields) add(field);
  for (const BodyDef& body : scene.bodies) add(body);
}

BodyHandle Twins::add(const BodyDef& body) {
  const BodyHandle added = cpp.addBody(body);
  REQUIRE(inCpp(resultOf<fieldstep_body>(fieldstep_world_add_body, c, at(inC(body)))) == added);
  return added;
}

BodyHandle Twins::add(const RigidDef& body, std::span<const Collider> colliders) {
  const BodyHandle added = cpp.addRigidBody(body, {colliders.begin(), colliders.end()});
  REQUIRE(inCpp(resultOf<fieldstep_body>(fieldstep_world_add_rigid_body, c, at(inC(body)),
                                         collidersInC(colliders).data(), colliders.size())) ==
          added);
  return added;
}

FieldHandle Twins::add(const FieldRecipe& recipe) {
  const FieldHandle added = cpp.fields().add(recipe.field(), recipe.units, recipe.options);
  REQUIRE(std::bit_cast<FieldHandle>(addInC(fields, recipe)) == added);
  return added;
}

void Twins::addBodiesOf(const World& source) {
  for (const BodyHandle body : source.bodies()) {
    source.isRigid(body) ? add(source.rigidBody(body), source.colliders(body))
                         : add(source.body(body));
  }
  for (const GravityHandle field : source.gravityFields()) {
    cpp.addGravityField(source.gravityField(field));
    addInC(gravity, source.gravityField(field));
  }
}

void Twins::advance(std::uint64_t steps) {
  requireEqual();
  cpp.advance(steps);
  ok(fieldstep_world_advance(c, steps));
  requireEqual();
}

void Twins::requireEqual() const { REQUIRE(hashOf(c) == cpp.stateHash()); }

}  // namespace fieldstep::test
