#include "bindings/c/src/structs.h"

#include "fieldstep/host_bodies.h"

namespace fieldstep::c {

std::size_t checkedSize(const char* name, std::size_t size, std::size_t alignment) {
  constexpr std::size_t kLargestStruct = 4096;
  // With a pointer's size, a slip in sizeof, the caller's members would silently be ignored.
  if (size <= sizeof(void*) || size > kLargestStruct || size % alignment != 0) {
    throw ParameterError(name, "cannot have a size of " + std::to_string(size) +
                                   " bytes: prepare it with its init function and sizeof");
  }
  return size;
}

void requireZeroTail(const char* name, const void* given, std::size_t known, std::size_t size) {
  for (std::size_t byte = known; byte < size; ++byte) {
    if (static_cast<const char*>(given)[byte] == 0) continue;
    throw Failure(FIELDSTEP_UNSUPPORTED, std::string(name) + " sets a member at byte " +
                                             std::to_string(byte) +
                                             ", which needs a later release");
  }
}

void writeBytes(void* to, std::size_t size, const void* from, std::size_t known) {
  std::memcpy(to, from, std::min(size, known));
  if (size > known) std::memset(static_cast<char*>(to) + known, 0, size - known);
}

#define FIELDSTEP_DEFAULTS_FROM(C, Cpp) \
  template <>                           \
  C defaultsOf<C>() {                   \
    return cTwin<C>(Cpp{});             \
  }
FIELDSTEP_DEFAULTS_FROM(fieldstep_settings, WorldSettings)
FIELDSTEP_DEFAULTS_FROM(fieldstep_field_options, FieldOptions)
FIELDSTEP_DEFAULTS_FROM(fieldstep_collider, Collider)
FIELDSTEP_DEFAULTS_FROM(fieldstep_gravity_def, GravityField)
FIELDSTEP_DEFAULTS_FROM(fieldstep_body_def, BodyDef)
FIELDSTEP_DEFAULTS_FROM(fieldstep_rigid_def, RigidDef)
FIELDSTEP_DEFAULTS_FROM(fieldstep_joint_def, Joint)
FIELDSTEP_DEFAULTS_FROM(fieldstep_query_filter, QueryFilter)
FIELDSTEP_DEFAULTS_FROM(fieldstep_emitter_def, Emitter)
FIELDSTEP_DEFAULTS_FROM(fieldstep_pair_force_def, PairForce)
FIELDSTEP_DEFAULTS_FROM(fieldstep_soft_body_def, SoftBodyDef)
#undef FIELDSTEP_DEFAULTS_FROM

template <>
fieldstep_executor_def defaultsOf() {
  return {.thread_count = 1};
}

/// Kinds that share a member agree on its default.
template <>
fieldstep_field_def defaultsOf() {
  fieldstep_field_def def{};
  for (std::int32_t kind = 0; kind < std::int32_t{std::variant_size_v<FieldParameters>}; ++kind) {
    def = cTwin(parametersOfKind(kind), def);
  }
  return def;
}

template <>
fieldstep_shape_def defaultsOf() {
  return {.normal = toC(Plane{}.normal), .spacing = 1};
}

template <>
fieldstep_soft_shape_def defaultsOf() {
  constexpr Block kBlock;
  return cTwin(SoftProperties{}, fieldstep_soft_shape_def{.layers = kBlock.layers,
                                                          .rows = kBlock.rows,
                                                          .columns = kBlock.columns,
                                                          .spacing = kBlock.spacing});
}

template <>
fieldstep_host_bodies defaultsOf() {
  const HostBodies bodies;
  return {.groups = bodies.groups,
          .index_count = FIELDSTEP_ALL_ROWS,
          .group_masks = {.type = FIELDSTEP_UINT32},
          .mass = bodies.mass,
          .linear_damping = bodies.linearDamping,
          .gravity_scale = bodies.gravityScale,
          .render_positions = {.type = FIELDSTEP_BINARY32},
          .contact = cTwin<fieldstep_contact_properties>(bodies.contact)};
}

}  // namespace fieldstep::c
