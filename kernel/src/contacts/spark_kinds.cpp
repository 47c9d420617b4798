#include "kernel/src/contacts/spark_kinds.h"

#include <bit>

#include "kernel/src/collision/spark_colliders.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

void SparkKinds::update(const WorldData& world, RowRange newborn) {
  newborn_ = newborn;
  const std::uint64_t revision = world.bodies.ballTraits().revision();
  if (revision_ == revision && world.soft->inOrder.empty()) return;
  revision_.reset();
  classify(world);
  // Soft bodies come and go with no change to the kinds.
  if (world.soft->inOrder.empty()) revision_ = revision;
}

void SparkKinds::classify(const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  const auto kinds = bodies.ballTraits().kinds();
  std::uint32_t masksOfGroup[32]{};
  for (const TraitsColumn::Kind& kind : kinds) {
    const bool collides =
        kind.balls != 0 || (kind.rows != 0 && kind.traits.form == BallTraits::Form::Solid);
    for (std::uint32_t left = collides ? kind.traits.collisionGroups : 0; left != 0;
         left &= left - 1)
      masksOfGroup[std::countr_zero(left)] |= kind.traits.collisionMask;
  }
  const auto meetsBalls = [&](const BallTraits& traits) {
    std::uint32_t masks = 0;
    for (std::uint32_t left = traits.collisionMask; left != 0; left &= left - 1)
      masks |= masksOfGroup[std::countr_zero(left)];
    return (masks & traits.collisionGroups) != 0;
  };
  // The soft solver moves a body that a soft one hangs on.
  const auto bearsPins = [&](const BallTraits& traits) {
    return std::ranges::any_of(world.soft->pins, [&](const Pin& pin) {
      return pin.body && bodies.ballTraits()[bodies.rowOf(pin.body)] == traits;
    });
  };

  kinds_.clear();
  hasSparks_ = false;
  hasOthers_ = bodies.softCount() != 0;
  for (const TraitsColumn::Kind& kind : kinds) {
    const BallTraits& traits = kind.traits;
    const bool isSpark = kind.balls != 0 && traits.form == BallTraits::Form::Particle &&
                         !traits.sensor && !meetsBalls(traits) && !bearsPins(traits);
    kinds_.push_back({sparkSurfaceOf(traits.contact()), isSpark});
    if (traits.sensor) kinds_.back().surface.collisionMask = 0;  // For one that is newly born.
    hasSparks_ |= isSpark;
    hasOthers_ |= kind.balls != 0 && !isSpark;
  }
}

}  // namespace fieldstep::detail
