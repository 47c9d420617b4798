#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

/// An array that is null, but has as many items as that of `present`, stands for that one.
GravityField readGravity(const fieldstep_gravity_def* given, GravityField present = {}) {
  const fieldstep_gravity_def def = readStruct("def", given);
  const auto keeps = [](const void* items, std::size_t count, const auto& own) {
    return items == nullptr && count == own.size();
  };
  auto field = cppTwin<GravityField>(def);
  field.curve = keeps(def.curve, def.curve_count, present.curve)
                    ? std::move(present.curve)
                    : copyOf<CurvePoint>("curve", def.curve, def.curve_count);
  field.points = keeps(def.points, def.point_count, present.points)
                     ? std::move(present.points)
                     : copyOf<Vec3>("points", def.points, def.point_count);
  field.colliders = keeps(def.colliders, def.collider_count, present.colliders)
                        ? std::move(present.colliders)
                        : readColliders(def.colliders, def.collider_count);
  return field;
}

fieldstep_gravity_def describe(const GravityField& field) {
  return cTwin(field, fieldstep_gravity_def{.curve_count = field.curve.size(),
                                            .point_count = field.points.size(),
                                            .collider_count = field.colliders.size()});
}

}  // namespace

fieldstep_status fieldstep_gravity_def_init(fieldstep_gravity_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_gravity_list_add(fieldstep_gravity_list list,
                                            const fieldstep_gravity_def* def,
                                            fieldstep_gravity_field* field) {
  return changing(list,
                  [&](auto& it) { giveIfWanted(field, it.addGravityField(readGravity(def))); });
}

fieldstep_status fieldstep_gravity_list_remove(fieldstep_gravity_list list,
                                               fieldstep_gravity_field field) {
  return changing(list, [&](auto& it) { it.removeGravityField(toCpp(field)); });
}

fieldstep_status fieldstep_gravity_list_fields(fieldstep_gravity_list list,
                                               fieldstep_gravity_field* fields, size_t capacity,
                                               size_t* count) {
  return reading(list, [&](const auto& it) {
    giveAll(ListOutput("fields", fields, capacity, count), it.gravityFields());
  });
}

fieldstep_status fieldstep_gravity_list_get(fieldstep_gravity_list list,
                                            fieldstep_gravity_field field,
                                            fieldstep_gravity_def* def) {
  return reading(list, [&](const auto& it) {
    StructOutput("def", def).set(describe(it.gravityField(toCpp(field))));
  });
}

fieldstep_status fieldstep_gravity_list_set(fieldstep_gravity_list list,
                                            fieldstep_gravity_field field,
                                            const fieldstep_gravity_def* def) {
  return changing(list, [&](auto& it) {
    it.setGravityField(toCpp(field), readGravity(def, it.gravityField(toCpp(field))));
  });
}

fieldstep_status fieldstep_gravity_list_set_enabled(fieldstep_gravity_list list,
                                                    fieldstep_gravity_field field,
                                                    uint32_t enabled) {
  return changing(list, [&](auto& it) { it.setGravityFieldEnabled(toCpp(field), enabled != 0); });
}

fieldstep_status fieldstep_gravity_list_set_pose(fieldstep_gravity_list list,
                                                 fieldstep_gravity_field field,
                                                 const fieldstep_pose* pose) {
  return changing(
      list, [&](auto& it) { it.setGravityFieldPose(toCpp(field), toCpp(required("pose", pose))); });
}
