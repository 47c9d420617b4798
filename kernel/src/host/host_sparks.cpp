#include "kernel/src/host/host_sparks.h"

#include "kernel/src/state/world_state.h"
#include "kernel/src/step/periodic_rules.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {

std::shared_ptr<const WorldState> HostSparks::open(const HostRows& rows, double dt,
                                                   std::uint64_t steps) {
  if (rows.given->colliders == nullptr) return nullptr;
  std::shared_ptr<const WorldState> world = WorldAccess::share(*rows.given->colliders);
  if (!world) throw ParameterError("colliders", "is a world that has been moved from");
  if (!world->contacts) return nullptr;
  if (indexed_.lock() != world) obstacles_ = {};
  indexed_ = world;
  obstacles_.update(*world);

  if (obstacles_.fastestSpin(world->bodies, dt)) {
    if (dt != world->settings.dt) {
      throw ParameterError("colliders", "move with a dt of " + toText(world->settings.dt) +
                                            " s, but the stepper's is " + toText(dt) + " s");
    }
    if (steps > 1) {
      throw ParameterError("steps",
                           "must be 1 while a collider moves: step the bodies, and then its world");
    }
  }
  world_ = world.get();
  placesRevision_ = world->contacts->colliders.placesRevision();
  kind_ = {sparkSurfaceOf(rows.given->contact), true};
  return world;
}

const SparkJob& HostSparks::begin(const HostRows& rows, WorldSettings& ofStep) {
  const int needed = substepsToFollowRotation(world_->bodies, obstacles_, ofStep.dt);
  ofStep.substeps = std::max(ofStep.substeps, std::min(needed, mostSubstepsOf(ofStep)));
  obstacles_.beginStep(*world_, ofStep);
  checkCollidersWrap(obstacles_, PeriodicSpace::of(ofStep.periodic), rows.greatestRadius);
  job_ = {.kinds = &kind_, .isBinary32 = rows.positions.isBinary32};
  beginStep(world_->bodies, obstacles_, ofStep, job_);
  return job_;
}

void HostSparks::forgetImpulses(const HostRows& rows) {
  impulses_.assign(rows.impulses.first != nullptr ? rows.count : 0, {});
}

void HostSparks::checkUnchanged() const {
  if (world_->contacts && world_->contacts->colliders.placesRevision() == placesRevision_) return;
  throw Error(ErrorCode::InvalidState, "a field changed the colliders of the step that called it");
}

void HostSparks::report(const SparkTile& tile) {
  if (impulses_.empty()) return;
  forEachTouch(tile, [&](const Touch& touch) {
    impulses_[tile.firstRow + touch.row] += touch.hit.normal * touch.hit.impulse;
  });
}

void HostSparks::writeImpulses(const HostRows& rows) {
  if (impulses_.empty()) return;
  activeHostKernels().writeVectors(&impulses_.front().x, 0, rows.count, rows.impulses);
}

}  // namespace fieldstep::detail
