#include "kernel/src/solids/solid_sensors.h"

namespace fieldstep::detail {

SolidSensors::Side SolidSensors::awakeSide(std::size_t part) const {
  const std::uint32_t member = solids_.memberOf(part);
  const SolverBodies& solverBodies = solids_.solverBodies();
  return {solids_.parts()[part], solverBodies[member].row,
          solverBodies.pathTaken(world_.bodies, member).move};
}

void SolidSensors::testParts(const Side& a, const Side& b, ContactList& contacts) const {
  const BodyArena& bodies = world_.bodies;
  if (bodies.ids()[a.row] > bodies.ids()[b.row]) return testParts(b, a, contacts);
  if (!(a.part.traits.sensor || b.part.traits.sensor) || !canMeet(a.part.traits, b.part.traits))
    return;
  const double slop = std::min(a.part.size, b.part.size) * kSlop;
  const Vec3 move = a.move - b.move;
  PlacedConvex other = b.part.placed();
  other.position = solids_.solverBodies().space.nearestImage(other.position, a.part.position);
  const Manifold found = manifoldOf(a.part.placed(), other, {move, slop, slop});
  if (!found.comesWithin(slop, move)) return;
  contacts.push_back({bodies.ids()[a.row],
                      bodies.ids()[b.row],
                      bodies.handleAt(a.row),
                      bodies.handleAt(b.row),
                      a.part.traits.collider,
                      b.part.traits.collider,
                      true,
                      found.normal,
                      {},
                      {},
                      a.part.position + found.shift + found.room[0].onA});
}

void SolidSensors::testObstacle(const Side& side, const Obstacle& obstacle, ContactList& contacts) {
  const auto& [part, row, move] = side;
  const double slop = part.size * kSlop;
  for (const auto& [found, index] : search_.findManifolds(part, move, slop, obstacle)) {
    if (!found.comesWithin(slop, move - obstacle.moveAt(part.position))) continue;
    contacts.push_back({world_.bodies.ids()[row],
                        obstacle.collider->bodyId,
                        world_.bodies.handleAt(row),
                        obstacle.collider->body,
                        part.traits.collider,
                        obstacle.collider->index,
                        true,
                        found.normal,
                        {},
                        {},
                        part.position + found.onB(found.room[0])});
    return;
  }
}

void SolidSensors::sense(std::span<const MemberPair> pairs, const Obstacles& obstacles,
                         const Sleepers& sleepers, ContactLists& contacts) {
  const SolverBodies& solverBodies = solids_.solverBodies();
  for (const auto [a, b] : pairs) testParts(awakeSide(a), awakeSide(b), contacts.pairs);
  for (std::size_t index = 0; index < solids_.parts().size(); ++index) {
    const SolverBodies::Member& member = solverBodies[solids_.memberOf(index)];
    const Side side = awakeSide(index);
    const SolidPart& part = side.part;
    if (member.isWild || !(dot(side.move, side.move) < kInfinity)) continue;
    if (member.isSolid && (part.traits.sensor || obstacles.hasSensors())) {
      for (const Obstacle& obstacle :
           search_.list(obstacles, part, side.move, part.size * kSlop, true))
        testObstacle(side, obstacle, contacts.fixed);
    }
    if (!part.traits.sensor && !sleepers.hasSensors()) continue;
    sleepers.forEachPartNear(world_, part, side.move, member.isSolid,
                             [&](std::size_t row, const SolidPart& other) {
                               testParts(side, {other, row, {}}, contacts.pairs);
                             });
  }
  for (const Obstacle& obstacle : obstacles.restless()) {
    if (!obstacle.contact().sensor && !sleepers.hasSensors()) continue;
    sleepers.forEachPartNear(world_, obstacle, [&](std::size_t row, const SolidPart& part) {
      if ((part.traits.sensor || obstacle.contact().sensor) &&
          canMeet(part.traits, obstacle.contact()))
        testObstacle({part, row, {}}, obstacle, contacts.fixed);
    });
  }
}

}  // namespace fieldstep::detail
