#include "kernel/src/contacts/fixed_contacts.h"

#include "kernel/src/contacts/in_order.h"

namespace fieldstep::detail {
namespace {

using Contact = FixedContacts::Contact;

// As shares of the radius.
constexpr double kFlush = 1e-4;     ///< A point this far in front of a plane still lies on it.
constexpr double kSameMove = 1e-6;  ///< In a substep.

/// Planes whose normals have a smaller dot product than this are not the same contact.
constexpr double kSameNormal = 0.7;

auto keyOf(const Contact& contact) {
  return std::tuple(contact.obstacle.collider->bodyId, contact.obstacle.collider->index);
}

bool comesFirst(const Contact& a, const Contact& b) {
  return std::tuple(a.arrival, a.gap, keyOf(a), a.face) <
         std::tuple(b.arrival, b.gap, keyOf(b), b.face);
}

/// The ball cannot reach a point that is on or behind a plane which holds it. So it is with the
/// inner edges of a mesh, and the seams of a floor of boxes, on which it would otherwise snag.
bool shields(const Contact& plane, const Contact& other, double radius) {
  const Vec3 drift = plane.obstacle.moveAt(other.point) - other.obstacle.moveAt(other.point);
  const bool moveAsOne = lengthOf(drift) <= radius * kSameMove;
  // A centre that is inside a solid lies behind its own point, and says nothing of others.
  return moveAsOne && other.gap > -radius && plane.gap > -radius &&
         dot(other.point - plane.point, plane.normal) <= radius * kFlush;
}

/// Hands the force of each old touch to the plane of its collider that is most like it.
void inheritForces(std::span<const Touch> touches, std::span<Contact> contacts) {
  for (const Touch& touch : touches) {
    Contact* heir = nullptr;
    double likeness = kSameNormal;
    for (Contact& contact : contacts) {
      const double own = dot(contact.normal, touch.normal);
      if (own <= likeness || contact.colour == FixedContacts::kMostPlanes) continue;
      heir = &contact;
      likeness = own;
    }
    if (heir != nullptr) heir->load += touch.force;
  }
}

TouchCursor::Key keyOf(const BodyArena& bodies, const Crowd& crowd, const Contact& contact) {
  const Crowd::Member& ball = crowd[contact.owner];
  const PlacedCollider& collider = *contact.obstacle.collider;
  return {ball.id, collider.bodyId, bodies.ballTraits()[ball.row].collider, collider.index};
}

}  // namespace

std::size_t choosePlanes(std::span<Contact> contacts, double radius) {
  if (contacts.size() < 2) return contacts.size();
  std::sort(contacts.begin(), contacts.end(), comesFirst);
  std::size_t kept = 0;
  std::uint8_t planes = 0;
  for (Contact& contact : contacts) {
    bool holds = planes < FixedContacts::kMostPlanes;
    bool isListed = false;
    for (const Contact& earlier : contacts.first(kept)) {
      holds &= earlier.colour == FixedContacts::kMostPlanes || !shields(earlier, contact, radius);
      isListed |= earlier.obstacle.collider == contact.obstacle.collider;
    }
    if (!holds && (isListed || contact.gap > radius * kSlop)) continue;
    if (holds) ++planes;
    contact.colour = holds ? 0 : FixedContacts::kMostPlanes;
    contacts[kept++] = contact;
  }
  // Those that stand still come last, so that one which moves cannot press the ball through them.
  planes = 0;
  for (const bool moving : {true, false}) {
    for (Contact& contact : contacts.first(kept)) {
      const bool holds = contact.colour != FixedContacts::kMostPlanes;
      if (holds && (contact.obstacle.movement != nullptr) == moving) contact.colour = planes++;
    }
  }
  std::sort(contacts.data(), contacts.data() + kept, [](const Contact& a, const Contact& b) {
    return std::tuple(keyOf(a), a.colour) < std::tuple(keyOf(b), b.colour);
  });
  return kept;
}

FixedContacts::FixedContacts(std::pmr::memory_resource& memory)
    : batches(memory), log(memory), rooms_(memory), colours_(memory), carriers_(memory) {}

void FixedContacts::survey(const BodyArena& bodies, const Crowd& crowd, const Obstacles& obstacles,
                           const WorldSettings& settings, const Workers& workers) {
  const double dt = settings.dt;
  samplesAtStart_ = settings.integrator != Integrator::Leapfrog;
  resizeAmply(rooms_, obstacles.empty() || crowd.size() == 0 ? 0 : bodies.awakeCount());
  if (rooms_.empty()) return;
  workers.forEach(crowd.size(), 20, [&](std::size_t member) {
    const Place& place = crowd.places[member];
    const double room = place.radius * 0.25 + lengthOf(crowd.motions[member].velocity) * dt * 1.25;
    const bool clear = isClear(obstacles, {place.position, place.radius * (1 + kSkin) + room});
    rooms_[crowd[member].row] = {place.position, clear ? room : 0};
  });
}

void FixedContacts::find(const BodyArena& bodies, const Crowd& crowd, const Obstacles& obstacles,
                         double h, std::uint32_t member, const Path& path,
                         std::vector<Contact>& found) const {
  if (crowd[member].isWild || crowd[member].isPinned) return;
  const BallTraits& traits = bodies.ballTraits()[crowd[member].row];
  if (traits.sensor) return;

  const std::size_t first = found.size();
  const double calmMove = samplesAtStart_ ? crowd.calmSpeed(member) * h : 0;
  const double skin = path.radius * kSkin;
  forEachObstacleAlong(obstacles, path, traits, skin, [&](const Obstacle& obstacle) {
    if (obstacle.contact().sensor) return;
    RelativePath(path, obstacle, calmMove).forEachEncounter(skin, [&](const Encounter& encounter) {
      found.push_back({encounter, obstacle, member});
    });
  });
  found.resize(first + choosePlanes(std::span(found).subspan(first), path.radius));
}

void FixedContacts::build(const BodyArena& bodies, Crowd& crowd, const Obstacles& obstacles,
                          double h, const Workers& workers) {
  const auto findRun = [&](std::size_t begin, std::size_t end, std::vector<Contact>& found) {
    for (auto member = static_cast<std::uint32_t>(begin); member < end; ++member) {
      const Path path{crowd.places[member].position, crowd.motions[member].velocity * h,
                      crowd.places[member].radius};
      if (mayMeetObstacle(crowd[member].row, path))
        find(bodies, crowd, obstacles, h, member, path, found);
    }
    TouchCursor known(log.latest(), {crowd[begin].id, 0, 0, 0});
    for (auto first = found.begin(); first != found.end();) {
      const auto last = std::find_if(first, found.end(), [&](const Contact& other) {
        return other.owner != first->owner || other.obstacle.collider != first->obstacle.collider;
      });
      inheritForces(known.find(keyOf(bodies, crowd, *first)), {first, last});
      first = last;
    }
  };
  found_.produce(workers, obstacles.empty() ? 0 : crowd.size(), 15, findRun);

  colours_.clear();
  found_.forEach([&](const Contact& contact) {
    if (contact.colour != kMostPlanes) colours_.push_back(contact.colour);
  });
  batches.layOut(colours_, std::nullopt, crowd, workers);
  const std::uint32_t firstLine = crowd.spareLine() + 1;
  crowd.resizeColliderLines(colours_.size());

  carriers_.clear();
  std::uint32_t index = 0;
  found_.forEach([&](const Contact& contact) {
    if (contact.colour == kMostPlanes) return;
    const Movement* movement = contact.obstacle.movement;
    if (movement != nullptr) carriers_.push_back({contact.owner, index});
    crowd.motions[firstLine + index] = {
        movement != nullptr ? movement->alongSurface(contact.point, contact.normal) / h : Vec3{}};
    crowd.places[firstLine + index] = {.radius = kInfinity};
    const Grip grip = gripBetween(bodies.ballTraits()[crowd[contact.owner].row],
                                  traitsOf(contact.obstacle.contact(), {}));
    batches.set(index, {contact.owner, firstLine + index, grip, contact.load * h});
    batches.setGeometry(index++, contact.normal, contact.gap);
  });
}

void FixedContacts::finish(const BodyArena& bodies, const Crowd& crowd, double h) {
  Touches& touches = log.fresh();
  touches.clear();
  std::size_t next = 0;
  found_.forEach([&](const Contact& contact) {
    ContactBatches::Outcome outcome;
    if (contact.colour != kMostPlanes) {
      const std::size_t index = next++;
      if (!batches.hasTouched(index)) return;
      outcome = batches.outcomeOf(index);
    }
    const auto [idA, idB, colliderA, colliderB] = keyOf(bodies, crowd, contact);
    touches.push_back({idA, idB, crowd[contact.owner].body, contact.obstacle.collider->body,
                       colliderA, colliderB, false, contact.normal, outcome.impulse * (1 / h),
                       outcome.pressed, contact.point});
  });
  log.logFresh();
}

void FixedContacts::stopDeflected(BodyArena& bodies, const Crowd& crowd, const Obstacles& obstacles,
                                  const Workers& workers) const {
  workers.forEach(obstacles.empty() ? 0 : crowd.size(), 2, [&](std::size_t member) {
    if (!crowd[member].isDeflected) return;
    const std::size_t row = crowd[member].row;
    const Path path = crowd.pathTaken(bodies, member);
    if (!mayMeetObstacle(row, path)) return;
    double earliest = kInfinity;
    Vec3 carried;
    forEachObstacleAlong(obstacles, path, bodies.ballTraits()[row], 0, [&](const Obstacle& one) {
      if (one.contact().sensor) return;
      const double share = RelativePath(path, one).shareUntilSinking();
      if (share >= earliest) return;
      earliest = share;
      carried = one.moveAt(path.start);
    });
    // It keeps its velocity, and so hits the collider in the next substep.
    if (earliest < 1)
      bodies.positions().set(row, path.start + (path.move * earliest + carried * (1 - earliest)));
  });
}

}  // namespace fieldstep::detail
