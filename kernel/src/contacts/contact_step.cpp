#include "kernel/src/contacts/contact_step.h"

#include <string>

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/world_state.h"
#include "layouts/src/warn.h"

namespace fieldstep::detail {

ContactStep::ContactStep(WorldState& world)
    : world_(world),
      sleepers_(world.bodies.memory()),
      crowd_(world.bodies.memory()),
      broadPhase_(world.bodies.memory()),
      pairs_(world.bodies.memory()),
      fixed_(world.bodies.memory()),
      solver_(world.bodies.memory()),
      sensors_(world.bodies.memory()),
      islands_(world.bodies.memory()),
      sleep_(world.bodies.memory()),
      soft_(world) {}

ContactStep* contactStepIfNeeded(WorldState& world) {
  std::shared_ptr<ContactStep>& step = world.contactState->step;
  if (!step) step = std::make_shared<ContactStep>(world);
  return step->isNeeded() ? step.get() : nullptr;
}

bool ContactStep::isNeeded() {
  obstacles_.update(world_);
  return world_.bodies.ballCount() != 0 || !world_.contacts->active.empty() ||
         !world_.contacts->resting.empty() || !world_.contacts->soft.inOrder.empty() ||
         obstacles_.maySenseEachOther();
}

void ContactStep::begin(const Workers& workers) {
  const BodyArena& bodies = world_.bodies;
  ContactData& data = *world_.contacts;
  workers_ = workers;
  h_ = world_.settings.dt / world_.settings.substeps;
  soft_.wakeWholeBodies();
  obstacles_.beginStep(world_);
  sleepers_.beginStep(world_, obstacles_);
  pairs_.log.beginStep(data.active.pairs);
  fixed_.log.beginStep(data.active.fixed);
  sensors_.beginStep();
  soft_.begin(obstacles_, sleepers_, workers_);
  enlist();
  fixed_.survey(bodies, crowd_, obstacles_, world_.settings, workers_);
  sleep_.beforeStep(bodies, crowd_, world_.settings.sleep);
}

void ContactStep::prepare(int substep) {
  const BodyArena& bodies = world_.bodies;
  obstacles_.beginSubstep(world_, substep);
  sleepers_.noteReachedBy(bodies, obstacles_);
  if (substep != 0) crowd_.readPlaces(bodies, workers_);
  if (substep == 0 || sleepers_.hasNoted() ||
      !broadPhase_.holdsForNextSubstep(crowd_, h_, workers_)) {
    if (substep != 0) pairs_.finish(bodies, crowd_, broadPhase_.pairs(), h_, workers_);
    findPairs(substep);
  }
  soft_.beforeKick();
}

void ContactStep::findPairs(int substep) {
  const BodyArena& bodies = world_.bodies;
  do {
    if (sleepers_.hasNoted()) wakeNoted();
    broadPhase_.predict(bodies, crowd_, h_, world_.settings.substeps - substep, workers_);
    sleepers_.noteReachedBy(bodies, crowd_, broadPhase_, workers_);
  } while (sleepers_.hasNoted());
  warnIfTooFast();
  broadPhase_.findPairs(bodies, world_.contacts->soft, crowd_, workers_);
  islands_.find(crowd_.size() + soft_.awakeCount(), broadPhase_.pairs(),
                soft_.membersOfBodies(crowd_));
  pairs_.build(bodies, crowd_, broadPhase_.pairs(), h_, workers_);
}

void ContactStep::wakeNoted() {
  const TouchLists& woken = sleepers_.wakeNoted(world_, obstacles_);
  pairs_.log.logWoken(woken.pairs);
  fixed_.log.logWoken(woken.fixed);
  soft_.addWoken();
  enlist();
}

void ContactStep::enlist() {
  crowd_.enlist(world_.bodies, soft_.roles(), obstacles_.hasRestitution(), workers_);
}

void ContactStep::warnIfTooFast() {
  const std::size_t member = broadPhase_.firstTooFast();
  if (warnedOfSpeed_ || member == crowd_.size()) return;
  if (!mayMeetEachOther(world_.bodies, world_.bodies.size())) return;
  warnedOfSpeed_ = true;
  warn("body " + std::to_string(crowd_[member].id) +
       " moves further in a substep than its CCD mode looks ahead, so it may pass through other "
       "dynamic bodies. Give it swept CCD, or use more substeps");
}

void ContactStep::resolve(int substep, Overflow& earliest) {
  BodyArena& bodies = world_.bodies;
  soft_.resolve(obstacles_, substep, earliest);
  crowd_.readMotions(bodies, workers_);
  fixed_.build(bodies, crowd_, obstacles_, h_, workers_);
  solver_.solve(crowd_, islands_, pairs_, fixed_, h_, world_.settings, workers_);
  crowd_.write(bodies, h_, workers_, earliest);
  fixed_.finish(bodies, crowd_, h_);
  fixed_.stopDeflected(bodies, crowd_, obstacles_, workers_);
  sensors_.sense({bodies, crowd_, obstacles_, sleepers_, fixed_});
}

void ContactStep::finish() {
  ContactData& data = *world_.contacts;
  ContactState& state = *world_.contactState;
  pairs_.finish(world_.bodies, crowd_, broadPhase_.pairs(), h_, workers_);
  pairs_.log.endStep({&sensors_.touches().pairs}, state.previous.pairs, data.active.pairs);
  fixed_.log.endStep({&sensors_.touches().fixed, &soft_.collectTouches()}, state.previous.fixed,
                     data.active.fixed);
  wholes_ = soft_.finish();
}

std::span<const BodyHandle> ContactStep::putIslandsToSleep() {
  sleep_.afterStep(world_.bodies, crowd_, wholes_, islands_, fixed_, world_.settings);
  return sleep_.fellAsleep();
}

}  // namespace fieldstep::detail
