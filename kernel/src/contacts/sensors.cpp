#include "kernel/src/contacts/sensors.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

template <class A, class B>
bool canSense(const A& a, const B& b) {
  return (a.sensor || b.sensor) && canMeet(a, b);
}

std::optional<ContactPlane> firstContact(const Path& path, const Obstacle& obstacle) {
  std::optional<ContactPlane> first;
  RelativePath(path, obstacle)
      .forEachContactPlane(path.radius * kSlop, [&](const ContactPlane& one) {
        if (one.touches(path.radius) && (!first || one.gap < first->gap)) first = one;
      });
  return first;
}

bool isRound(const Obstacle& obstacle) {
  return obstacle.collider->query.kind == ShapeQuery::Kind::Round;
}

/// Where a sphere or a capsule first meets another collider in the substep, if it does.
std::optional<ContactPlane> firstContact(const Obstacle& round, const Obstacle& other) {
  const ShapeQuery& shape = round.collider->query;
  const Vec3 half = vectorInWorld(shape, {0, shape.size.y, 0});
  const Vec3 center = shape.pose.position;
  // A capsule is a sphere swept along its core. Where it stands, that is exact; on the way there,
  // its middle stands for it.
  const auto standing = firstContact({center - half, half * 2, shape.size.x}, {other.collider});
  return standing ? standing : firstContact({center, round.moveAt(center), shape.size.x}, other);
}

}  // namespace

Sensors::Sensors(std::pmr::memory_resource& memory)
    : contacts_(memory), fresh_(memory), spheres_(memory), grid_(memory) {}

void Sensors::testBalls(const BodyArena& bodies, std::size_t rowA, Path a, std::size_t rowB,
                        Path b) {
  if (bodies.ids()[rowA] > bodies.ids()[rowB]) return testBalls(bodies, rowB, b, rowA, a);
  const TraitsColumn& traits = bodies.ballTraits();
  if (!canSense(traits[rowA], traits[rowB]) || !pathsMeet(a, b)) return;
  const Vec3 offset = nearestOffset(a, b);
  const Vec3 normal = lengthOf(offset) > 0 ? offset / lengthOf(offset) : Vec3{0, 1, 0};
  fresh_.pairs.push_back({bodies.ids()[rowA],
                          bodies.ids()[rowB],
                          bodies.handleAt(rowA),
                          bodies.handleAt(rowB),
                          traits[rowA].collider,
                          traits[rowB].collider,
                          true,
                          normal,
                          {},
                          {},
                          a.start + a.move - normal * a.radius});
}

void Sensors::senseBalls(const Substep& substep) {
  const BodyArena& bodies = substep.bodies;
  const SolverBodies& solverBodies = substep.solverBodies;
  resizeAmply(spheres_, solverBodies.size());
  for (std::size_t member = 0; member < solverBodies.size(); ++member) {
    const BallGrid::Sphere bounds = solverBodies.pathTaken(bodies, member).bounds();
    spheres_[member] =
        !solverBodies[member].isWild && !solverBodies[member].isSolid && bounds.radius < kInfinity
            ? bounds
            : BallGrid::Sphere{};
  }
  if (solverBodies.hasSensors()) grid_.build(spheres_, solverBodies.space);

  for (std::size_t member = 0; member < solverBodies.size(); ++member) {
    if (spheres_[member].radius == 0) continue;
    const std::size_t row = solverBodies[member].row;
    const Path path = solverBodies.pathTaken(bodies, member);
    const bool isSensor = bodies.ballTraits()[row].sensor;
    if (isSensor || substep.sleepers.hasSensors()) {
      substep.sleepers.forEachNear(bodies, spheres_[member], [&](std::size_t sleeper) {
        testBalls(bodies, row, path, sleeper,
                  imageNear(pathOfSleeper(bodies, sleeper), path, solverBodies.space));
      });
    }
    if (!isSensor) continue;
    grid_.forEachNear(spheres_[member], [&](std::uint32_t other) {
      if (other > member || !bodies.ballTraits()[solverBodies[other].row].sensor)
        testBalls(bodies, row, path, solverBodies[other].row,
                  imageNear(solverBodies.pathTaken(bodies, other), path, solverBodies.space));
      return true;
    });
  }
}

void Sensors::testObstacle(const BodyArena& bodies, std::size_t row, const Path& path,
                           const Obstacle& obstacle) {
  const BallTraits& traits = bodies.ballTraits()[row];
  if (!canSense(traits, obstacle.contact())) return;
  const PlacedCollider& collider = *obstacle.collider;
  if (const auto contact = firstContact(path, obstacle)) {
    fresh_.fixed.push_back({bodies.ids()[row],
                            collider.bodyId,
                            bodies.handleAt(row),
                            collider.body,
                            traits.collider,
                            collider.index,
                            true,
                            contact->normal,
                            {},
                            {},
                            contact->point});
  }
}

void Sensors::senseObstacles(const Substep& substep) {
  const BodyArena& bodies = substep.bodies;
  for (std::size_t member = 0; member < substep.solverBodies.size(); ++member) {
    const std::size_t row = substep.solverBodies[member].row;
    if (substep.solverBodies[member].isWild || substep.solverBodies[member].isSolid) continue;
    const auto testLeg = [&](const Path& path) {
      if (!substep.fixed.mayMeetObstacle(row, path)) return;
      forEachObstacleAlong(substep.obstacles, path, bodies.ballTraits()[row], path.radius * kSlop,
                           [&](const Obstacle& one) { testObstacle(bodies, row, path, one); });
    };
    const Path whole = substep.solverBodies.pathTaken(bodies, member);
    const Vec3 corner = substep.solverBodies.deflectionPoint(bodies, member);
    if (corner != whole.start) testLeg({whole.start, corner - whole.start, whole.radius});
    testLeg({corner, whole.move - (corner - whole.start), whole.radius});
  }
  for (const Obstacle& obstacle : substep.obstacles.restless()) {
    if (!obstacle.contact().sensor && !substep.sleepers.hasSensors()) continue;
    substep.sleepers.forEachNear(bodies, obstacle, [&](std::size_t row) {
      testObstacle(bodies, row, pathOfSleeper(bodies, row), obstacle);
    });
  }
}

void Sensors::senseKinematic(const Obstacles& obstacles) {
  for (std::size_t index = 0; index < obstacles.kinematicCount(); ++index) {
    const Obstacle mover = obstacles.kinematic(index);
    const auto overlaps = [&](const Bounds& bounds) {
      return overlap(bounds, mover.collider->bounds);
    };
    obstacles.forEach(overlaps, [&](const Obstacle& other) {
      if (other.collider->body == mover.collider->body ||
          !canSense(mover.contact(), other.contact()))
        return;
      // The same one comes first whichever finds the other.
      const bool moverFirst =
          isRound(mover) && (!isRound(other) || mover.collider->bodyId < other.collider->bodyId);
      const Obstacle& a = moverFirst ? mover : other;
      const Obstacle& b = moverFirst ? other : mover;
      if (const auto contact = isRound(a) ? firstContact(a, b) : std::nullopt) {
        fresh_.fixed.push_back({a.collider->bodyId,
                                b.collider->bodyId,
                                a.collider->body,
                                b.collider->body,
                                a.collider->index,
                                b.collider->index,
                                true,
                                contact->normal,
                                {},
                                {},
                                contact->point});
      }
    });
  }
}

bool Sensors::areNeeded(const Substep& substep) {
  return substep.solverBodies.hasSensors() || substep.sleepers.hasSensors() ||
         substep.obstacles.hasSensors();
}

void Sensors::sense(const Substep& substep) {
  if (substep.solverBodies.hasSensors() || substep.sleepers.hasSensors()) senseBalls(substep);
  senseObstacles(substep);
  if (substep.obstacles.hasSensors()) senseKinematic(substep.obstacles);

  const auto sameKey = [](const Contact& a, const Contact& b) { return a.key() == b.key(); };
  for (const auto kind : kContactKinds) {
    ContactList& all = contacts_.*kind;
    // Both legs of a bounce may find one, and a sort must not be left to choose.
    std::sort((fresh_.*kind).begin(), (fresh_.*kind).end(), [](const Contact& a, const Contact& b) {
      const auto order = [](const Contact& one) {
        return std::tuple(one.key(), one.normal.x, one.normal.y, one.normal.z, one.point.x,
                          one.point.y, one.point.z);
      };
      return order(a) < order(b);
    });
    mergeInto(all, fresh_.*kind, kByKey);
    all.erase(std::unique(all.begin(), all.end(), sameKey), all.end());
  }
  fresh_.clear();
}

}  // namespace fieldstep::detail
