// Written by bindings/generate.py: do not edit.
// clang-format off

#include "bindings/c/src/objects.h"

namespace fieldstep::c {

void pairMembers(Pairing pair, fieldstep_field_def& c, FieldParameters& cpp) {
  if (auto* p = std::get_if<UniformParameters>(&cpp)) {
    pair(c.acceleration, p->acceleration);
  }
  if (auto* p = std::get_if<DragParameters>(&cpp)) {
    pair(c.coefficient, p->coefficient);
  }
  if (auto* p = std::get_if<WindParameters>(&cpp)) {
    pair(c.wind, p->wind);
    pair(c.coefficient, p->coefficient);
  }
  if (auto* p = std::get_if<RadialParameters>(&cpp)) {
    pair(c.center, p->center);
    pair(c.strength, p->strength);
    pair(c.min_distance, p->minDistance);
  }
  if (auto* p = std::get_if<VortexParameters>(&cpp)) {
    pair(c.center, p->center);
    pair(c.axis, p->axis);
    pair(c.strength, p->strength);
    pair(c.min_distance, p->minDistance);
  }
  if (auto* p = std::get_if<TurbulenceParameters>(&cpp)) {
    pair(c.seed, p->seed);
    pair(c.frequency, p->frequency);
    pair(c.amplitude, p->amplitude);
    pair(c.scroll, p->scroll);
  }
  if (auto* p = std::get_if<QuadraticDragParameters>(&cpp)) {
    pair(c.coefficient, p->coefficient);
    pair(c.wind, p->wind);
  }
  if (auto* p = std::get_if<SpringParameters>(&cpp)) {
    pair(c.center, p->center);
    pair(c.stiffness, p->stiffness);
    pair(c.rest_length, p->restLength);
  }
  if (auto* p = std::get_if<MagneticParameters>(&cpp)) {
    pair(c.field, p->field);
    pair(c.charge, p->charge);
  }
  if (auto* p = std::get_if<BuoyancyParameters>(&cpp)) {
    pair(c.point, p->point);
    pair(c.normal, p->normal);
    pair(c.strength, p->strength);
    pair(c.depth, p->depth);
    pair(c.drag, p->drag);
    pair(c.flow, p->flow);
  }
  if (auto* p = std::get_if<ExplosionParameters>(&cpp)) {
    pair(c.center, p->center);
    pair(c.strength, p->strength);
    pair(c.radius, p->radius);
    pair(c.time, p->time);
    pair(c.duration, p->duration);
  }
  if (auto* p = std::get_if<GridParameters>(&cpp)) {
    pair(c.scale, p->scale);
  }
  if (auto* p = std::get_if<GridWindParameters>(&cpp)) {
    pair(c.coefficient, p->coefficient);
    pair(c.scale, p->scale);
  }
  if (auto* p = std::get_if<GridMagneticParameters>(&cpp)) {
    pair(c.charge, p->charge);
    pair(c.scale, p->scale);
  }
}

void pairAttributes(Pairing pair, fieldstep_body_def& c, BodyDef& cpp) {
  pair(c.mass, cpp.mass);
  pair(c.linear_damping, cpp.linearDamping);
  pair(c.gravity_scale, cpp.gravityScale);
  pair(c.groups, cpp.groups);
  pair(c.radius, cpp.radius);
}

void pairAttributes(Pairing pair, fieldstep_rigid_def& c, RigidDef& cpp) {
  pair(c.linear_damping, cpp.linearDamping);
  pair(c.gravity_scale, cpp.gravityScale);
  pair(c.groups, cpp.groups);
}

void pairAttributes(Pairing pair, fieldstep_soft_body_def& c, SoftBodyDef& cpp) {
  pair(c.linear_damping, cpp.linearDamping);
  pair(c.gravity_scale, cpp.gravityScale);
  pair(c.groups, cpp.groups);
}

void lendAttributes(const fieldstep_body_arrays& c, BodyArrays& cpp) {
  if (c.masses != nullptr) cpp.masses = {c.masses, c.count};
  if (c.linear_dampings != nullptr) cpp.linearDampings = {c.linear_dampings, c.count};
  if (c.gravity_scales != nullptr) cpp.gravityScales = {c.gravity_scales, c.count};
  if (c.groups != nullptr) cpp.groups = {c.groups, c.count};
  if (c.radii != nullptr) cpp.radii = {c.radii, c.count};
}

}  // namespace fieldstep::c

using namespace fieldstep;
using namespace fieldstep::c;

fieldstep_status fieldstep_body_set_mass(
    fieldstep_world world, fieldstep_body body, double mass) {
  return changing(world, [&](World& it) { it.setMass(toCpp(body), mass); });
}

fieldstep_status fieldstep_body_set_linear_damping(
    fieldstep_world world, fieldstep_body body, double damping) {
  return changing(world, [&](World& it) { it.setLinearDamping(toCpp(body), damping); });
}

fieldstep_status fieldstep_body_set_gravity_scale(
    fieldstep_world world, fieldstep_body body, double scale) {
  return changing(world, [&](World& it) { it.setGravityScale(toCpp(body), scale); });
}

fieldstep_status fieldstep_body_set_groups(
    fieldstep_world world, fieldstep_body body, uint32_t groups) {
  return changing(world, [&](World& it) { it.setGroups(toCpp(body), groups); });
}

fieldstep_status fieldstep_body_set_radius(
    fieldstep_world world, fieldstep_body body, double radius) {
  return changing(world, [&](World& it) { it.setRadius(toCpp(body), radius); });
}
