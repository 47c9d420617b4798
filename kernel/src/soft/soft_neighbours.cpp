#include "kernel/src/soft/soft_neighbours.h"

#include "kernel/src/soft/soft_pins.h"
#include "kernel/src/soft/solid_search.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

// Bounds allow for a change of velocity within the step.
constexpr double kStepsAhead = 1.5;
constexpr double kRadiiAround = 1.5;

bool isNear(const SoftSurface& surface, Vec3 center, double reach) {
  double limit = reach * reach;
  surface.forEachFacetNear(center, limit, [&](const Facet&, std::uint32_t, double) { limit = -1; });
  return limit < 0;
}

bool isSolidBall(const BodyArena& bodies, std::size_t row) {
  return bodies.isBall(row) && !bodies.ballTraits()[row].sensor;
}

/// Calls `visit(rank)` for the items whose bounds are `wanted`.
template <class Wanted, class Visit>
void forEachItem(const BoundsTree& tree, std::span<const BoundsTree::Item> items, Wanted wanted,
                 Visit visit) {
  tree.forEach(wanted, [&](std::uint32_t at) {
    if (wanted(items[at].bounds)) visit(items[at].rank);
  });
}

auto overlapping(const Bounds& bounds) {
  return [&bounds](const Bounds& other) { return overlap(bounds, other); };
}

auto within(Vec3 center, double reach) {
  return [=](const Bounds& bounds) { return squaredDistance(bounds, center) <= reach * reach; };
}

}  // namespace

SoftNeighbours::SoftNeighbours(const SparkKinds& sparks, std::pmr::memory_resource& memory)
    : sparks_(sparks),
      extents_(memory),
      items_(memory),
      guests_(memory),
      meetings_(memory),
      ties_(memory),
      sleeperItems_(memory) {}

void SoftNeighbours::measure(const BodyArena& bodies, const SoftRoster& roster,
                             const Obstacles& obstacles, const WorldSettings& settings,
                             const Workers& workers) {
  seconds_ = settings.dt * kStepsAhead;
  fall_ = lengthOf(settings.gravity) * settings.dt * settings.dt;
  const TraitsColumn& traits = bodies.ballTraits();
  hasSensorBalls_ = false;
  const std::size_t kinds = roster.size() == 0 ? 0 : traits.varies() ? bodies.size() : 1;
  for (std::size_t row = 0; row < kinds; ++row) hasSensorBalls_ |= traits[row].sensor;

  const bool isAlone = roster.size() == 1 && !roster[0].entry->selfCollision &&
                       bodies.ballCount() <= (roster[0].radius != 0 ? roster[0].size() : 0) &&
                       bodies.solidCount() == 0 && !obstacles.hasSensors();
  resizeAmply(extents_, roster.size());
  const double work =
      3.0 * static_cast<double>(roster.particleCount()) / static_cast<double>(roster.size() + 1);
  workers.forEach(roster.size(), work, [&](std::size_t index) {
    const AwakeBody& body = roster[index];
    const Vec3View positions = bodies.positions();
    const Vec3View velocities = bodies.velocities();
    Bounds bounds;
    double squaredSpeed = 0;
    for (const std::uint32_t row : body.rows.first(isAlone ? 0 : body.size())) {
      bounds.include(positions[row]);
      bounds.include(positions[row] + velocities[row] * seconds_);
      squaredSpeed = std::max(squaredSpeed, dot(velocities[row], velocities[row]));
    }
    const double around = bodies.radii()[body.rows.front()] * kRadiiAround + fall_;
    extents_[index] = {widened(bounds, around), around + std::sqrt(squaredSpeed) * seconds_};
  });
  items_.clear();
  items_.reserve(extents_.capacity());
  for (std::uint32_t index = 0; index < roster.size(); ++index) {
    const Bounds& bounds = extents_[index].bounds;
    if (roster[index].radius != 0 && !roster[index].isIsolated() && isFinite(middleOf(bounds)))
      items_.push_back({bounds, middleOf(bounds), index});
  }
  tree_.build(items_);
}

template <class Visit>
void SoftNeighbours::forEachBall(const BodyArena& bodies, const SoftRoster& roster,
                                 Visit visit) const {
  if (roster.particleCount() == bodies.awakeCount()) return;
  for (std::uint32_t row = 0; row < bodies.awakeCount(); ++row) {
    // A ball may bounce in any direction, so its reach is a sphere.
    if (!sparks_.isSpark(bodies, row) && !bodies.isSoft(row) && isSolidBall(bodies, row))
      visit(row, bodies.radii()[row] * (1 + kSkin) + lengthOf(bodies.velocities()[row]) * seconds_ +
                     fall_);
  }
}

template <class Visit>
void SoftNeighbours::forEachSolidPart(const WorldData& world, const BoundsTree& tree,
                                      std::span<const BoundsTree::Item> items, Visit visit) const {
  const BodyArena& bodies = world.bodies;
  if (bodies.solidCount() == 0) return;
  const RigidArena& rigid = bodies.rigid();
  for (std::size_t at = 0; at < rigid.awakeCount; ++at) {
    const std::size_t row = rigid.bodyRows[at];
    if (!bodies.isSolid(row)) continue;
    const double way = lengthOf(bodies.velocities()[row]) * seconds_ + fall_;
    forEachGuestPartOf(world, row, [&](const GuestPart& part) {
      const double reach = part.size * kSkin + way + part.swingOf(rigid.spins[at] * seconds_);
      const Bounds bounds = widened(part.placed().bounds(), reach);
      forEachItem(tree, items, overlapping(bounds),
                  [&](std::uint32_t rank) { visit(rank, row, part, reach); });
    });
  }
}

const SoftSurface& SoftNeighbours::surfaceOf(const BodyArena& bodies, AwakeBody& body) {
  if (!std::exchange(extents_[body.index].isFitted, true))
    body.surface.refit(body.shape->facets,
                       [&](std::size_t corner) { return bodies.positions()[body.rows[corner]]; });
  return body.surface;
}

const SoftSurface& SoftNeighbours::surfaceOfSleeper(const BodyArena& bodies,
                                                    const SoftBodyList::Entry& entry) {
  Sleeper& sleeper = sleepers_[entry.slot];
  if (!sleeper.isFitted) {
    sleeper.surface.refit(entry.topology().facets, [&](std::size_t corner) {
      return bodies.positions()[bodies.rowOf((*entry.particles)[corner])];
    });
    sleeper.isFitted = true;
  }
  return sleeper.surface;
}

bool SoftNeighbours::reaches(const BodyArena& bodies, AwakeBody& body, Vec3 center, double reach) {
  const Extent& extent = extents_[body.index];
  if (body.shape->isClosedSolid) return squaredDistance(extent.bounds, center) <= reach * reach;
  return isNear(surfaceOf(bodies, body), center, reach + extent.reach);
}

bool SoftNeighbours::reaches(const BodyArena& bodies, AwakeBody& body, const GuestPart& part,
                             double reach) {
  const Extent& extent = extents_[body.index];
  return canMeet(body.traits, part.traits) &&
         overlap(extent.bounds, widened(part.placed().bounds(), reach)) &&
         (body.shape->isClosedSolid || isNear(surfaceOf(bodies, body), part, reach + extent.reach));
}

void SoftNeighbours::listSleepers(const BodyArena& bodies, const SoftBodyList& soft) {
  if (restingRevision_ == bodies.restingRevision()) return;
  restingRevision_.reset();
  sleeperItems_.clear();
  sleeperItems_.reserve(grownCapacity(sleeperItems_.capacity(), soft.inOrder.size()));
  if (sleepers_.size() < soft.slots.size()) sleepers_.resize(soft.slots.size());
  for (const SoftBodyList::Entry& entry : soft.inOrder) {
    const std::size_t row = bodies.rowOf(entry.particles->front());
    if (row < bodies.awakeCount() || !isSolidBall(bodies, row)) continue;
    Bounds bounds;
    for (const BodyHandle particle : *entry.particles)
      bounds.include(bodies.positions()[bodies.rowOfSlot(particle.index)]);
    sleepers_[entry.slot].isFitted = false;
    if (isFinite(middleOf(bounds)))
      sleeperItems_.push_back({widened(bounds, bodies.radii()[row] * kRadiiAround + fall_),
                               middleOf(bounds), entry.slot});
  }
  sleeperTree_.build(sleeperItems_);
  restingRevision_ = bodies.restingRevision();
}

void SoftNeighbours::noteReached(const WorldData& world, const SoftRoster& roster,
                                 Sleepers& sleepers) {
  if (!sleepers.hasAny()) return;
  const BodyArena& bodies = world.bodies;
  const SoftBodyList& soft = *world.soft;
  listSleepers(bodies, soft);
  const TraitsColumn& traits = bodies.ballTraits();
  const auto entryAt = [&](std::uint32_t slot) -> const auto& {
    return soft.inOrder[soft.slots.rowAt(slot)];
  };
  const auto firstRowAt = [&](std::uint32_t slot) {
    return bodies.rowOf(entryAt(slot).particles->front());
  };
  for (const BoundsTree::Item& item : items_) {
    AwakeBody& body = roster[item.rank];
    forEachItem(sleeperTree_, sleeperItems_, overlapping(item.bounds), [&](std::uint32_t slot) {
      if (canMeet(body.traits, traits[firstRowAt(slot)]))
        sleepers.note(entryAt(slot).particles->front());
    });
    const double radius = lengthOf(item.bounds.max - item.bounds.min) / 2;
    sleepers.forEachNear(bodies, {item.center, radius}, [&](std::size_t row) {
      if (!bodies.isSoft(row) && isSolidBall(bodies, row) && canMeet(body.traits, traits[row]) &&
          reaches(bodies, body, bodies.positions()[row],
                  bodies.radii()[row] * (1 + kSkin) + fall_) &&
          within(bodies.positions()[row], bodies.radii()[row] * (1 + kSkin) + fall_)(item.bounds))
        sleepers.note(bodies.handleAt(row));
    });
    // A solid's own skin is left out, so that any which this wakes is then a guest.
    sleepers.forEachSolidNear(bodies, {item.center, radius}, [&](std::size_t row) {
      forEachGuestPartOf(world, row, [&](const GuestPart& part) {
        if (part.proximityTo(item.center).distance <= radius && reaches(bodies, body, part, 0))
          sleepers.note(bodies.handleAt(row));
      });
    });
  }

  if (sleeperItems_.empty()) return;
  forEachBall(bodies, roster, [&](std::uint32_t row, double reach) {
    const Vec3 center = bodies.positions()[row];
    forEachItem(sleeperTree_, sleeperItems_, within(center, reach), [&](std::uint32_t slot) {
      if (!canMeet(traits[row], traits[firstRowAt(slot)])) return;
      const SoftBodyList::Entry& entry = entryAt(slot);
      if (isNear(surfaceOfSleeper(bodies, entry), center, reach + bodies.radii()[firstRowAt(slot)]))
        sleepers.note(entry.particles->front());
    });
  });
  forEachSolidPart(
      world, sleeperTree_, sleeperItems_,
      [&](std::uint32_t slot, std::size_t, const GuestPart& part, double reach) {
        const std::size_t first = firstRowAt(slot);
        if (canMeet(part.traits, traits[first]) &&
            isNear(surfaceOfSleeper(bodies, entryAt(slot)), part, reach + bodies.radii()[first]))
          sleepers.note(bodies.handleAt(first));
      });
}

void SoftNeighbours::inviteBearers(const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  if (guests_.empty() || (bodies.solidCount() == 0 && world.joints->empty())) return;
  for (const Guest& guest : guests_) ties_.addGuest(bodies, guest.row);
  ties_.find(world);
  for (const std::uint32_t row : ties_.rows().subspan(guests_.size()))
    guests_.push_back({bodies.ids()[row], row});
  std::ranges::sort(guests_, {}, &Guest::id);
}

std::optional<std::uint32_t> SoftNeighbours::guestOf(const BodyArena& bodies,
                                                     BodyHandle body) const {
  if (!body) return std::nullopt;
  const std::uint64_t id = bodies.ids()[bodies.rowOf(body)];
  const auto found = std::ranges::lower_bound(guests_, id, {}, &Guest::id);
  if (found == guests_.end() || found->id != id) return std::nullopt;
  return static_cast<std::uint32_t>(found - guests_.begin());
}

void SoftNeighbours::find(const WorldData& world, const SoftRoster& roster) {
  const BodyArena& bodies = world.bodies;
  // Until the guests are in order, a meeting with one has its row past the roster's size.
  const auto softCount = static_cast<std::uint32_t>(roster.size());
  guests_.clear();
  meetings_.clear();
  ties_.clear();
  const auto invite = [&](std::uint32_t body, std::size_t row, const Pin* pin) {
    guests_.push_back({bodies.ids()[row], static_cast<std::uint32_t>(row)});
    meetings_.push_back({body, softCount + static_cast<std::uint32_t>(row), pin});
  };
  if (softCount == 0) return;
  for (const BoundsTree::Item& item : items_) {
    const AwakeBody& body = roster[item.rank];
    forEachItem(tree_, items_, overlapping(item.bounds), [&](std::uint32_t other) {
      if ((other > item.rank || (other == item.rank && body.entry->selfCollision)) &&
          canMeet(body.traits, roster[other].traits))
        meetings_.push_back({item.rank, other});
    });
  }
  if (!items_.empty()) {
    forEachBall(bodies, roster, [&](std::uint32_t row, double reach) {
      const Vec3 center = bodies.positions()[row];
      forEachItem(tree_, items_, within(center, reach), [&](std::uint32_t body) {
        if (canMeet(roster[body].traits, bodies.ballTraits()[row]) &&
            reaches(bodies, roster[body], center, reach))
          invite(body, row, nullptr);
      });
    });
    forEachSolidPart(world, tree_, items_,
                     [&](std::uint32_t body, std::size_t row, const GuestPart& part, double reach) {
                       if (reaches(bodies, roster[body], part, reach)) invite(body, row, nullptr);
                     });
  }
  for (const AwakeBody* body : roster.all()) {
    for (const Pin& pin : body->pins) {
      if (isOnAwakeDynamicBody(bodies, pin)) invite(body->index, bodies.rowOf(pin.body), &pin);
    }
  }

  std::ranges::sort(guests_, {}, &Guest::id);
  const auto isSame = [](const Guest& a, const Guest& b) { return a.id == b.id; };
  guests_.erase(std::unique(guests_.begin(), guests_.end(), isSame), guests_.end());
  inviteBearers(world);
  for (Meeting& meeting : meetings_) {
    if (meeting.other < softCount) continue;
    const auto guest =
        std::ranges::lower_bound(guests_, bodies.ids()[meeting.other - softCount], {}, &Guest::id);
    guest->isAttached |= meeting.pin != nullptr;
    guest->mayTouch |= meeting.pin == nullptr;
    meeting.other = softCount + static_cast<std::uint32_t>(guest - guests_.begin());
  }
  std::ranges::sort(meetings_, {}, [](const Meeting& one) {
    return std::tuple(one.body, one.other, one.pin != nullptr ? one.pin->particleId + 1 : 0);
  });
  // Several parts of a solid may reach one body.
  meetings_.erase(std::unique(meetings_.begin(), meetings_.end()), meetings_.end());
}

bool SoftNeighbours::isSensed(const AwakeBody& body, const Obstacles& obstacles) const {
  bool senses = hasSensorBalls_;
  if (!obstacles.hasSensors()) return senses;
  obstacles.forEach(overlapping(extents_[body.index].bounds), [&](const Obstacle& one) {
    senses |= one.contact().sensor && canMeet(body.traits, one.contact());
  });
  return senses;
}

}  // namespace fieldstep::detail
