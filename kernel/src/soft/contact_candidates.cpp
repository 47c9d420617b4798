#include "kernel/src/soft/contact_candidates.h"

#include "kernel/src/soft/patch_run.h"
#include "kernel/src/soft/soft_pins.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

// Bounds allow for a change of velocity within the step.
constexpr double kStepsAhead = 1.5;
constexpr double kRadiiAround = 1.5;

const BallTraits& traitsOfPatch(const BodyArena& bodies, const SoftRoster& roster,
                                std::size_t patch) {
  return bodies.ballTraits()[roster.rows[roster.patches[patch].first]];
}

}  // namespace

void ContactCandidates::findBounds(BodyArena& bodies, const SoftRoster& roster, double dt,
                                   const Workers& workers) {
  resizeAmply(items_, roster.patches.size());
  workers.forEach(items_.size(), 200, [&](std::size_t patch) {
    const auto rows = roster.rowsOf(roster.patches[patch]);
    Bounds bounds;
    if (bodies.isBall(rows.front())) {
      const RunExtent extent =
          PatchRun(bodies, rows, roster.patches[patch].isRun).measure(dt * kStepsAhead);
      bounds = {extent.min, extent.max};
    }
    items_[patch] = {widened(bounds, bodies.radii()[rows.front()] * kRadiiAround),
                     bounds.min * 0.5 + bounds.max * 0.5, static_cast<std::uint32_t>(patch)};
  });
  std::erase_if(items_, [](const BoundsTree::Item& item) { return !isFinite(item.center); });
  tree_.build(items_);
}

void ContactCandidates::addNearBalls(const BodyArena& bodies, const SoftRoster& roster, double dt) {
  for (std::size_t row = 0; roster.rows.size() != bodies.awakeCount() && row < bodies.awakeCount();
       ++row) {
    if (bodies.isSoft(row) || !bodies.isBall(row)) continue;
    // A ball may bounce in any direction, so its reach is a sphere.
    const double reach = bodies.radii()[row] * kRadiiAround +
                         lengthOf(bodies.velocities()[row]) * (dt * kStepsAhead);
    const auto isNear = [&](const Bounds& bounds) {
      return squaredDistance(bounds, bodies.positions()[row]) <= reach * reach;
    };
    tree_.forEach(isNear, [&](std::uint32_t item) {
      const std::uint32_t patch = items_[item].rank;
      if (isNear(items_[item].bounds) &&
          canMeet(bodies.ballTraits()[row], traitsOfPatch(bodies, roster, patch)))
        isCandidate_[patch] = 1;
    });
  }
}

bool ContactCandidates::meetsOthers(const BodyArena& bodies, const SoftRoster& roster,
                                    const Obstacles& obstacles, const Sleepers& sleepers,
                                    const BoundsTree::Item& patch) const {
  const std::uint32_t body = roster.patches[patch.rank].body;
  const BallTraits& traits = traitsOfPatch(bodies, roster, patch.rank);
  bool meets = traits.sensor || roster.bodies[body].entry->selfCollision;
  const auto isNear = [&](const Bounds& bounds) { return !meets && overlap(patch.bounds, bounds); };
  tree_.forEach(isNear, [&](std::uint32_t item) {
    const std::uint32_t other = items_[item].rank;
    meets |= roster.patches[other].body != body && isNear(items_[item].bounds) &&
             canMeet(traits, traitsOfPatch(bodies, roster, other));
  });
  if (obstacles.hasSensors()) {
    obstacles.forEach(isNear, [&](const Obstacle& one) {
      meets |= one.contact().sensor && canMeet(traits, one.contact());
    });
  }
  if (meets) return true;
  const double radius = lengthOf(patch.bounds.max - patch.bounds.min) / 2;
  sleepers.forEachNear(bodies, {patch.center, radius}, [&](std::size_t row) {
    const double reach = bodies.radii()[row] * kRadiiAround;
    meets |= squaredDistance(patch.bounds, bodies.positions()[row]) <= reach * reach &&
             canMeet(traits, bodies.ballTraits()[row]);
  });
  return meets;
}

void ContactCandidates::choose(BodyArena& bodies, const SoftRoster& roster,
                               const Obstacles& obstacles, const Sleepers& sleepers, double dt,
                               const Workers& workers) {
  roles_.clear();
  if (roster.bodies.empty()) return;
  resizeAmply(isCandidate_, roster.patches.size());
  std::fill(isCandidate_.begin(), isCandidate_.end(), 0);

  const bool isAlone = roster.bodies.size() == 1 && !roster.bodies.front().entry->selfCollision &&
                       !obstacles.hasSensors() && bodies.isBall(roster.rows.front()) &&
                       !bodies.ballTraits()[roster.rows.front()].sensor &&
                       bodies.ballCount() == roster.rows.size();
  if (!isAlone && bodies.ballCount() != 0) {
    findBounds(bodies, roster, dt, workers);
    workers.forEach(items_.size(), 150, [&](std::size_t item) {
      isCandidate_[items_[item].rank] =
          meetsOthers(bodies, roster, obstacles, sleepers, items_[item]) ? 1 : 0;
    });
    addNearBalls(bodies, roster, dt);
  }

  resizeAmply(roles_, bodies.awakeCount());
  for (std::size_t patch = 0; patch < isCandidate_.size(); ++patch) {
    if (isCandidate_[patch] != 0) continue;
    for (const std::uint32_t row : roster.rowsOf(roster.patches[patch]))
      roles_[row] = SolverBodies::kLeftOut;
  }
  addWoken(bodies, roster);
}

/// Keeps the attached particle out of the contact solver, and with it the particles whose rest
/// positions force them inside the ball that it is attached to.
void ContactCandidates::leaveOutAround(const BodyArena& bodies, const SoftRoster& roster,
                                       const SoftRoster::Body& body, const Pin& pin) {
  const auto rows = roster.rowsOf(body);
  const std::size_t held = pin.particleId - body.entry->firstId;
  const std::size_t ball = bodies.rowOf(pin.body);
  roles_[rows[held]] |= SolverBodies::kLeftOut;
  const double depth = bodies.radii()[ball] + bodies.radii()[rows[held]] -
                       lengthOf(presentAnchorOf(bodies, pin) - bodies.positions()[ball]);
  const SoftTopology& shape = body.entry->topology();
  if (!bodies.isBall(ball) || depth < shape.meanSpacing * 0.75) return;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (lengthOf(shape.points[index] - shape.points[held]) < depth * (1 + kSkin))
      roles_[rows[index]] |= SolverBodies::kLeftOut;
  }
}

void ContactCandidates::addWoken(const BodyArena& bodies, const SoftRoster& roster) {
  resizeAmply(roles_, roster.bodies.empty() ? 0 : bodies.awakeCount());
  for (const SoftRoster::Body& body : roster.bodies) {
    for (const Pin& pin : body.pins) {
      roles_[bodies.rowOf(pin.particle)] |= SolverBodies::kHeld;
      if (isOnDynamicBody(bodies, pin)) leaveOutAround(bodies, roster, body, pin);
    }
  }
}

}  // namespace fieldstep::detail
