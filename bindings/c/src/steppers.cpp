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

/// A caller's bodies, and what must last while they are used.
class BorrowedBodies {
 public:
  explicit BorrowedBodies(const fieldstep_host_bodies* given) {
    const fieldstep_host_bodies c = readStruct("bodies", given);
    for (const fieldstep_host_input& input : arrayOf("attributes", c.attributes, c.attribute_count))
      inputs_.push_back(
          {textOf("an attribute's name", input.name), readArray("attributes", input.values)});
    if (c.colliders.id != 0) colliders_.emplace(lookUp(c.colliders), Access::Read);
    bodies_ = {.count = c.count,
               .positions = readArray("positions", c.positions),
               .velocities = readArray("velocities", c.velocities),
               .indices = readIndices(c),
               .forces = readArray("forces", c.forces),
               .masses = readArray("masses", c.masses),
               .mass = c.mass,
               .linearDampings = readArray("linear_dampings", c.linear_dampings),
               .linearDamping = c.linear_damping,
               .gravityScales = readArray("gravity_scales", c.gravity_scales),
               .gravityScale = c.gravity_scale,
               .groupMasks = readArray("group_masks", c.group_masks),
               .groups = c.groups,
               .radii = readArray("radii", c.radii),
               .radius = c.radius,
               .attributes = inputs_,
               .renderPositions = readArray("render_positions", c.render_positions),
               .colliders = colliders_ ? &(*colliders_)->world() : nullptr,
               .contact = cppTwin<ContactProperties>(c.contact),
               .impulses = readArray("impulses", c.impulses)};
  }

  const HostBodies& get() const { return bodies_; }

 private:
  std::vector<HostInput> inputs_;
  std::optional<InUse> colliders_;
  HostBodies bodies_;
};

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
    it.sumForces(BorrowedBodies(bodies).get(), time,
                 readArray("forces", required("forces", forces)));
  });
}

fieldstep_status fieldstep_stepper_gravity_at(fieldstep_stepper stepper,
                                              const fieldstep_host_bodies* bodies,
                                              const fieldstep_array* gravities) {
  return changing(stepper, [&](ArrayStepper& it) {
    it.gravityAt(BorrowedBodies(bodies).get(),
                 readArray("gravities", required("gravities", gravities)));
  });
}

fieldstep_status fieldstep_stepper_advance(fieldstep_stepper stepper,
                                           const fieldstep_host_bodies* bodies, uint64_t steps) {
  return changing(stepper,
                  [&](ArrayStepper& it) { it.advance(BorrowedBodies(bodies).get(), steps); });
}

fieldstep_status fieldstep_stepper_advance_until_sigint(fieldstep_stepper stepper,
                                                        const fieldstep_host_bodies* bodies,
                                                        uint64_t steps, uint64_t* taken) {
  return changing(stepper, [&](ArrayStepper& it) {
    required("taken", taken);
    *taken = it.advanceUntil(BorrowedBodies(bodies).get(), steps, SigintWatch().flag());
  });
}
