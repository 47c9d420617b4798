#include "bindings/c/src/objects.h"
#include "bindings/c/src/sigint_watch.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

template <class Number>
HostArray readAxisArrays(const fieldstep_array& array) {
  const auto [x, y, z] = *static_cast<const fieldstep_axis_arrays*>(array.data);
  return {static_cast<Number*>(x), static_cast<Number*>(y), static_cast<Number*>(z), array.stride};
}

HostArray readArray(const char* name, const fieldstep_array& array) {
  if (array.data == nullptr) return {};
  switch (array.type) {
    case FIELDSTEP_BINARY64: return {static_cast<double*>(array.data), array.stride};
    case FIELDSTEP_BINARY32: return {static_cast<float*>(array.data), array.stride};
    case FIELDSTEP_UINT32: return {static_cast<std::uint32_t*>(array.data), array.stride};
    case FIELDSTEP_BINARY64_PER_AXIS: return readAxisArrays<double>(array);
    case FIELDSTEP_BINARY32_PER_AXIS: return readAxisArrays<float>(array);
    default: throw ParameterError(name, "has an unknown type: " + std::to_string(array.type));
  }
}

std::optional<std::span<const std::uint32_t>> readIndices(const fieldstep_host_bodies& bodies) {
  if (bodies.index_count != FIELDSTEP_ALL_ROWS)
    return arrayOf("indices", bodies.indices, bodies.index_count);
  if (bodies.indices != nullptr)
    throw ParameterError("index_count", "must be set along with indices");
  return std::nullopt;
}

/// `inputs` holds its attributes. A temporary lasts through the call that the result is passed to.
HostBodies readHostBodies(const fieldstep_host_bodies* given,
                          std::vector<HostInput>&& inputs = {}) {
  const fieldstep_host_bodies bodies = readStruct("bodies", given);
  for (const fieldstep_host_input& input :
       arrayOf("attributes", bodies.attributes, bodies.attribute_count))
    inputs.push_back(
        {textOf("an attribute's name", input.name), readArray("attributes", input.values)});
  return {.count = bodies.count,
          .positions = readArray("positions", bodies.positions),
          .velocities = readArray("velocities", bodies.velocities),
          .indices = readIndices(bodies),
          .forces = readArray("forces", bodies.forces),
          .masses = readArray("masses", bodies.masses),
          .mass = bodies.mass,
          .linearDampings = readArray("linear_dampings", bodies.linear_dampings),
          .linearDamping = bodies.linear_damping,
          .gravityScales = readArray("gravity_scales", bodies.gravity_scales),
          .gravityScale = bodies.gravity_scale,
          .groupMasks = readArray("group_masks", bodies.group_masks),
          .groups = bodies.groups,
          .attributes = inputs,
          .renderPositions = readArray("render_positions", bodies.render_positions)};
}

}  // namespace

fieldstep_status fieldstep_world_copy_positions(fieldstep_world world,
                                                const fieldstep_array* positions, size_t capacity) {
  return reading(world, [&](const World& it) {
    it.copyPositions(readArray("positions", required("positions", positions)), capacity);
  });
}

fieldstep_status fieldstep_host_bodies_init(fieldstep_host_bodies* bodies, size_t size) {
  return initStruct("bodies", bodies, size);
}

fieldstep_status fieldstep_stepper_create(const fieldstep_settings* settings,
                                          fieldstep_stepper* stepper) {
  return guard([&] {
    publishNew(required("stepper", stepper),
               ArrayStepper(readAs<WorldSettings>("settings", settings)));
  });
}

fieldstep_status fieldstep_stepper_create_from_world(fieldstep_world world,
                                                     fieldstep_stepper* stepper) {
  return reading(
      world, [&](const World& it) { publishNew(required("stepper", stepper), ArrayStepper(it)); });
}

fieldstep_status fieldstep_stepper_destroy(fieldstep_stepper stepper) {
  return destroyObject(stepper);
}

fieldstep_status fieldstep_stepper_sum_forces(fieldstep_stepper stepper,
                                              const fieldstep_host_bodies* bodies, double time,
                                              const fieldstep_array* forces) {
  return changing(stepper, [&](ArrayStepper& it) {
    it.sumForces(readHostBodies(bodies), time, readArray("forces", required("forces", forces)));
  });
}

fieldstep_status fieldstep_stepper_gravity_at(fieldstep_stepper stepper,
                                              const fieldstep_host_bodies* bodies,
                                              const fieldstep_array* gravities) {
  return changing(stepper, [&](ArrayStepper& it) {
    it.gravityAt(readHostBodies(bodies), readArray("gravities", required("gravities", gravities)));
  });
}

fieldstep_status fieldstep_stepper_advance(fieldstep_stepper stepper,
                                           const fieldstep_host_bodies* bodies, uint64_t steps) {
  return changing(stepper, [&](ArrayStepper& it) { it.advance(readHostBodies(bodies), steps); });
}

fieldstep_status fieldstep_stepper_advance_until_sigint(fieldstep_stepper stepper,
                                                        const fieldstep_host_bodies* bodies,
                                                        uint64_t steps, uint64_t* taken) {
  return changing(stepper, [&](ArrayStepper& it) {
    required("taken", taken);
    *taken = it.advanceUntil(readHostBodies(bodies), steps, SigintWatch().flag());
  });
}
