#include "kernel/src/solids/solid_watch.h"

namespace fieldstep::detail {
namespace {

// As shares of a body's size, in a substep.

/// How far it may go from the path along which it has looked, or bounce before it has arrived.
constexpr double kMostUnforeseen = 0.9;
/// How far the curve of its corners' paths may take them from the straight lines that are solved.
constexpr double kMostCurve = 0.25;

// rad in a substep

/// Of a body on a taut distance joint.
constexpr double kMostSway = 0.9;
/// Of a body with joints.
constexpr double kMostJoinedTurn = 0.44;

}  // namespace

void SolidWatch::see(const ManifoldBatches& manifolds) const {
  const SolverBodies& members = solids.solverBodies();
  manifolds.forEachWith(&ManifoldFlags::deep, [&](BatchSlot slot, std::size_t a, std::size_t b) {
    if (!isFirst && !manifolds.isStrained(slot)) return;
    overlaps.see(bodies, members[a].row, members[b < members.size() ? b : a].row,
                 -manifolds.leastGapAt(slot) / kSolidLeeway);
  });
  manifolds.forEachWith(&ManifoldFlags::bouncing, [&](BatchSlot slot, std::size_t a, std::size_t) {
    sags.seeShortfall(members[a].id, manifolds.strayingAt(slot) / kMostUnforeseen,
                      "to follow its bounce");
  });
}

void SolidWatch::see(const JointBatches& joints) const {
  const SolverBodies& members = solids.solverBodies();
  joints.forEachWith(&JointFlags::loose, [&](BatchSlot slot, std::size_t a, std::size_t b) {
    if (!isFirst && !joints.isStrained(slot)) return;
    const auto [first, other] = std::minmax(a, b);
    overlaps.see(bodies, members[first].row, members[other < members.size() ? other : first].row,
                 joints.errorAt(slot) / kSolidLeeway);
  });
  // Added mass keeps a taut line stable, but much of it would slow its load.
  joints.forEachWith(&JointFlags::taut, [&](BatchSlot slot, std::size_t a, std::size_t b) {
    sags.seeShortfall(members[std::min(a, b)].id, joints.swayAt(slot) / kMostSway,
                      "to follow its sway on a taut line");
  });
}

void SolidWatch::seePaths(std::span<const std::uint8_t> hasManifold,
                          const Obstacles& obstacles) const {
  const SolverBodies& members = solids.solverBodies();
  for (std::size_t member = 0; member < members.size(); ++member) {
    const SolverBodies::Member& own = members[member];
    const std::size_t first = solids.firstPartOf(member);
    const std::size_t end = solids.firstPartOf(member + 1);
    if (own.isWild) continue;
    const bool isLinked = hasManifold[member] != 0;
    const Vec3 turn = bodies.spinOf(own.row) * solids.h();
    if (solids.hasJoints(member)) {
      sags.seeShortfall(own.id, lengthOf(turn) / kMostJoinedTurn,
                        "to follow its spin on its joints");
    }
    if (first == end || !(own.isSolid || isLinked)) continue;
    const Vec3 move = bodies.velocities()[own.row] * solids.h();
    const double most = own.radius * kMostUnforeseen;
    const Vec3 off = nearestOffset({{}, solids.motionOf(first).move}, {move});
    if (dot(off, off) > most * most && dot(off, off) < kInfinity) {
      const SolidPart& part = solids.parts()[first];
      const double reach = lengthOf(move) + lengthOf(part.arm) + part.shape.outerRadius;
      if (isLinked || !isClear(obstacles, {members.places[member].position, reach}))
        sags.seeShortfall(own.id, lengthOf(off) / most, "to follow a blow");
    }

    for (std::size_t index = first; isLinked && index < end; ++index) {
      const SolidPart& part = solids.parts()[index];
      const double arm = sumOfMagnitudes(part.arm) + part.shape.outerRadius;
      const double limit = 2 * std::max(part.size, own.radius / 4) * kMostCurve;
      if (!(dot(turn, turn) * arm > limit) || !(dot(turn, turn) < kInfinity)) continue;
      // A wheel may spin as fast as it likes.
      const double angle = lengthOf(turn);
      const double swing = part.swingOf(turn / angle) * angle;
      sags.seeShortfall(own.id, std::sqrt(swing * std::min(angle, swing / part.size) / limit),
                        "to follow its spin");
    }
  }
}

}  // namespace fieldstep::detail
