#include "kernel/src/contacts/fixed_contacts.h"

#include "layouts/src/rotation_math.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

using Constraint = FixedContacts::Constraint;

// As shares of the radius.
constexpr double kFlush = 1e-4;       ///< A point this far in front of a plane still lies on it.
constexpr double kDeflection = 0.25;  ///< A smaller one cannot have put a ball through a collider.
constexpr double kSameMove = 1e-6;    ///< In a substep.

/// Planes whose normals have a smaller dot product than this are not the same contact.
constexpr double kSameNormal = 0.7;

auto keyOf(const Constraint& constraint) {
  return std::tuple(constraint.obstacle.collider->bodyId, constraint.obstacle.collider->index);
}

bool comesFirst(const Constraint& a, const Constraint& b) {
  return std::tuple(a.arrival, a.gap, keyOf(a), a.face) <
         std::tuple(b.arrival, b.gap, keyOf(b), b.face);
}

/// The ball cannot reach a point that is on or behind a plane which holds it. So it is with the
/// inner edges of a mesh, and the seams of a floor of boxes, on which it would otherwise snag.
bool shields(const Constraint& plane, const Constraint& other, double radius) {
  const Vec3 drift = plane.obstacle.moveAt(other.point) - other.obstacle.moveAt(other.point);
  const bool moveAsOne = lengthOf(drift) <= radius * kSameMove;
  // A centre that is inside a solid lies behind its own point, and says nothing of others.
  return moveAsOne && other.gap > -radius && plane.gap > -radius &&
         dot(other.point - plane.point, plane.normal) <= radius * kFlush;
}

/// Whether the ball runs into a facet that rises in front of the one nearest to it.
bool meetsHollow(std::span<const Constraint> ofOneMesh, double radius) {
  constexpr double kRounding = 1e-9;
  if (ofOneMesh.size() < 2) return false;
  const Constraint& nearest = *std::min_element(ofOneMesh.begin(), ofOneMesh.end(), comesFirst);
  return std::any_of(ofOneMesh.begin(), ofOneMesh.end(), [&](const Constraint& other) {
    return other.arrival <= 1 &&
           dot(other.point - nearest.point, nearest.normal) > radius * kRounding;
  });
}

/// Hands the force of each old contact to the plane of its collider that is most like it.
void inheritForces(std::span<const Contact> contacts, std::span<Constraint> constraints) {
  for (const Contact& contact : contacts) {
    Constraint* heir = nullptr;
    double likeness = kSameNormal;
    for (Constraint& constraint : constraints) {
      const double own = dot(constraint.normal, contact.normal);
      if (own <= likeness || constraint.colour == FixedContacts::kMostPlanes) continue;
      heir = &constraint;
      likeness = own;
    }
    if (heir == nullptr) continue;
    heir->load += contact.force;
    heir->torque += contact.torque;
    if (contact.force != Vec3{}) heir->squaredBend = 2 * (1 - likeness);
  }
}

/// How far the surface of a moving collider goes under a ball, on average over its roll in the
/// substep. The move where the roll begins would draw the ball to the middle of a turntable.
Vec3 surfaceMoveUnder(const Motion& ball, double radius, const Constraint& contact, double h) {
  const Movement& movement = *contact.obstacle.movement;
  const Vec3& normal = contact.normal;
  const Vec3 move = movement.alongSurface(contact.point, normal);
  if (ball.rimInverseMass == 0) return move;
  const Vec3 halfTurn = xyzOf(movement.rotation);  // rad
  const Vec3 roll = cross(ball.rimVelocity * h - halfTurn * (2 * radius), normal);
  return move + cross(normal, roll) * dot(halfTurn, normal);
}

ContactCursor::Key keyOf(const BodyArena& bodies, const SolverBodies& solverBodies,
                         const Constraint& constraint) {
  const SolverBodies::Member& ball = solverBodies[constraint.owner];
  const PlacedCollider& collider = *constraint.obstacle.collider;
  return {ball.id, collider.bodyId, bodies.ballTraits()[ball.row].collider, collider.index};
}

}  // namespace

std::size_t choosePlanes(std::span<Constraint> constraints, double radius) {
  if (constraints.size() < 2) return constraints.size();
  std::sort(constraints.begin(), constraints.end(), comesFirst);
  std::size_t kept = 0;
  std::uint8_t planes = 0;
  for (Constraint& constraint : constraints) {
    bool holds = planes < FixedContacts::kMostPlanes;
    bool isListed = false;
    for (const Constraint& earlier : constraints.first(kept)) {
      holds &=
          earlier.colour == FixedContacts::kMostPlanes || !shields(earlier, constraint, radius);
      isListed |= earlier.obstacle.collider == constraint.obstacle.collider;
    }
    if (!holds && (isListed || constraint.gap > radius * kSlop)) continue;
    if (holds) ++planes;
    constraint.colour = holds ? 0 : FixedContacts::kMostPlanes;
    constraints[kept++] = constraint;
  }
  // Still colliders come last, so that a moving one cannot press the ball through them.
  planes = 0;
  for (const bool moving : {true, false}) {
    for (Constraint& constraint : constraints.first(kept)) {
      const bool holds = constraint.colour != FixedContacts::kMostPlanes;
      if (holds && (constraint.obstacle.movement != nullptr) == moving)
        constraint.colour = planes++;
    }
  }
  std::sort(constraints.data(), constraints.data() + kept,
            [](const Constraint& a, const Constraint& b) {
              return std::tuple(keyOf(a), a.colour) < std::tuple(keyOf(b), b.colour);
            });
  return kept;
}

FixedContacts::FixedContacts(std::pmr::memory_resource& memory)
    : batches(memory),
      log(memory),
      rooms_(memory),
      stops_(memory),
      colours_(memory),
      carriers_(memory) {}

void FixedContacts::survey(const WorldData& world, const SolverBodies& solverBodies,
                           const Obstacles& obstacles, const Workers& workers) {
  const BodyArena& bodies = world.bodies;
  const WorldSettings& settings = world.ofStep;
  joints_ = &*world.joints;
  const double dt = settings.dt;
  samplesAtStart_ = settings.integrator != Integrator::Leapfrog;
  resizeAmply(rooms_, obstacles.empty() || solverBodies.size() == 0 ? 0 : bodies.awakeCount());
  stops_.clear();
  stops_.reserve(rooms_.capacity());
  if (rooms_.empty()) return;
  workers.forEach(solverBodies.size(), 20, [&](std::size_t member) {
    if (solverBodies[member].isSolid) return;
    const Place& place = solverBodies.places[member];
    const double room =
        place.radius * 0.25 + lengthOf(solverBodies.motions[member].velocity) * dt * 1.25;
    const bool clear = isClear(obstacles, {place.position, place.radius * (1 + kSkin) + room});
    rooms_[solverBodies[member].row] = {place.position, clear ? room : 0};
  });
}

void FixedContacts::find(const BodyArena& bodies, const SolverBodies& solverBodies,
                         const Obstacles& obstacles, double h, std::uint32_t member,
                         const Path& path, std::vector<Constraint>& found) const {
  if (solverBodies[member].isWild || solverBodies[member].isSoft) return;
  const BallTraits& traits = bodies.ballTraits()[solverBodies[member].row];
  if (traits.sensor) return;

  const std::size_t first = found.size();
  const double calmMove = samplesAtStart_ ? solverBodies.calmSpeed(member) * h : 0;
  const double skin = path.radius * kSkin;
  forEachObstacleAlong(obstacles, path, traits, skin, [&](const Obstacle& obstacle) {
    if (obstacle.contact().sensor ||
        joints_->keepsApart(solverBodies[member].body, obstacle.collider->body))
      return;
    const std::size_t own = found.size();
    RelativePath relative(path, obstacle, calmMove);
    relative.forEachContactPlane(skin, [&](const ContactPlane& plane) {
      found.push_back({plane, obstacle, member});
    });
    if (!meetsHollow(std::span(found).subspan(own), path.radius)) return;
    const std::optional<ContactPlane> bend = relative.followBend();
    if (!bend) return;
    found.resize(own);
    found.push_back({*bend, obstacle, member});
    relative.forEachContactPlane(skin, [&](const ContactPlane& plane) {
      if (plane.arrival <= 1 || dot(plane.normal, bend->normal) < kSameNormal)
        found.push_back({plane, obstacle, member});
    });
  });
  found.resize(first + choosePlanes(std::span(found).subspan(first), path.radius));
}

void FixedContacts::build(const BodyArena& bodies, SolverBodies& solverBodies,
                          const Obstacles& obstacles, double h, const Workers& workers) {
  const std::span<const std::uint32_t> engaged = solverBodies.engaged();
  const auto findRun = [&](std::size_t begin, std::size_t end, std::vector<Constraint>& found) {
    for (const std::uint32_t member : engaged.subspan(begin, end - begin)) {
      if (solverBodies[member].isSolid) continue;
      const Path path{solverBodies.places[member].position,
                      solverBodies.motions[member].velocity * h,
                      solverBodies.places[member].radius};
      if (mayMeetObstacle(solverBodies[member].row, path))
        find(bodies, solverBodies, obstacles, h, member, path, found);
    }
    ContactCursor known(log.latest(), {solverBodies[engaged[begin]].id, 0, 0, 0});
    for (auto first = found.begin(); first != found.end();) {
      const auto last = std::find_if(first, found.end(), [&](const Constraint& other) {
        return other.owner != first->owner || other.obstacle.collider != first->obstacle.collider;
      });
      inheritForces(known.find(keyOf(bodies, solverBodies, *first)), {first, last});
      first = last;
    }
  };
  found_.produce(workers, obstacles.empty() ? 0 : engaged.size(), 15, findRun);

  colours_.clear();
  found_.forEach([&](const Constraint& constraint) {
    if (constraint.colour != kMostPlanes) colours_.push_back(constraint.colour);
  });
  batches.layOut(colours_, std::nullopt, solverBodies, workers);
  const std::uint32_t firstLine = solverBodies.firstColliderLine();
  solverBodies.resizeColliderLines(colours_.size());

  carriers_.clear();
  std::uint32_t index = 0;
  found_.forEach([&](const Constraint& constraint) {
    if (constraint.colour == kMostPlanes) return;
    const Movement* movement = constraint.obstacle.movement;
    if (movement != nullptr || constraint.lift != 0) carriers_.push_back({constraint.owner, index});
    const double radius = solverBodies.places[constraint.owner].radius;
    Vec3 move = movement != nullptr ? surfaceMoveUnder(solverBodies.motions[constraint.owner],
                                                       radius, constraint, h)
                                    : Vec3{};
    if (constraint.lift != 0) move += constraint.normal * constraint.lift;
    solverBodies.motions[firstLine + index] = {move / h};
    solverBodies.places[firstLine + index] = {.radius = kInfinity};
    const Grip grip = gripBetween(bodies.ballTraits()[solverBodies[constraint.owner].row],
                                  traitsOf(constraint.obstacle.contact(), {}));
    batches.set(index, {constraint.owner, firstLine + index, grip, constraint.load * h});
    if (solverBodies.resistsRolling()) {
      const Vec3 spin = movement != nullptr ? spinBetween({}, movement->rotation, 1 / h) : Vec3{};
      batches.setRolling(index, grip.rollingFriction, radius, kInfinity, spin,
                         constraint.torque * h);
    }
    batches.setGeometry(index++, constraint.normal, constraint.gap);
  });
}

void FixedContacts::finish(const BodyArena& bodies, const SolverBodies& solverBodies, double h) {
  ContactList& contacts = log.fresh();
  contacts.clear();
  std::size_t next = 0;
  found_.forEach([&](const Constraint& constraint) {
    ContactBatches::Outcome outcome;
    if (constraint.colour != kMostPlanes) {
      const std::size_t index = next++;
      if (!batches.hasTouched(index)) return;
      outcome = batches.outcomeOf(index);
    }
    const auto [idA, idB, colliderA, colliderB] = keyOf(bodies, solverBodies, constraint);
    contacts.push_back({idA, idB, solverBodies[constraint.owner].body,
                        constraint.obstacle.collider->body, colliderA, colliderB, false,
                        constraint.normal, outcome.impulse * (1 / h), outcome.pressed,
                        constraint.point, outcome.angularImpulse * (1 / h)});
  });
  log.logFresh();
}

void FixedContacts::stopDeflected(BodyArena& bodies, const SolverBodies& solverBodies,
                                  const Obstacles& obstacles, const Workers& workers) {
  if (obstacles.empty() || !(solverBodies.squaredDeflection() > kDeflection * kDeflection)) return;
  stops_.resize(bodies.awakeCount());
  workers.forEach(solverBodies.engaged().size(), 2, [&](std::size_t rank) {
    const std::size_t member = solverBodies.engaged()[rank];
    if (!(solverBodies[member].squaredDeflection > kDeflection * kDeflection) ||
        solverBodies[member].isSolid)
      return;
    const std::size_t row = solverBodies[member].row;
    const Path path = solverBodies.pathTaken(bodies, member);
    if (!mayMeetObstacle(row, path)) return;
    double earliest = kInfinity;
    Vec3 carried;
    forEachObstacleAlong(obstacles, path, bodies.ballTraits()[row], 0, [&](const Obstacle& one) {
      if (one.contact().sensor ||
          joints_->keepsApart(solverBodies[member].body, one.collider->body))
        return;
      const double share = RelativePath(path, one).shareUntilSinking();
      if (share >= earliest) return;
      earliest = share;
      carried = one.moveAt(path.start);
    });
    // It keeps its velocity, and so hits the collider in the next substep.
    if (!(earliest < 1)) return;
    bodies.positions().set(row, path.start + (path.move * earliest + carried * (1 - earliest)));
    if (solverBodies.mayBounce()) ++stops_[row];
  });
}

std::optional<std::uint64_t> FixedContacts::firstRattler(const SolverBodies& solverBodies,
                                                         int substeps) const {
  constexpr int kStopsInCorner = 2;
  for (std::size_t member = 0; !stops_.empty() && member < solverBodies.size(); ++member) {
    const std::size_t row = solverBodies[member].row;
    if (row < stops_.size() && stops_[row] > std::max(kStopsInCorner, substeps / 8))
      return solverBodies[member].id;
  }
  return std::nullopt;
}

}  // namespace fieldstep::detail
