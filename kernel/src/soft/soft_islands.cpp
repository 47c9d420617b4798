#include "kernel/src/soft/soft_islands.h"

#include <numeric>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

bool hasKeptManifold(const ContactData& data, const Contact& contact) {
  const std::tuple key(contact.idA, contact.colliderA, contact.idB, contact.colliderB);
  return std::ranges::binary_search(data.pairManifolds, key, {}, &KeptManifold::key) ||
         std::ranges::binary_search(data.surfaceManifolds, key, {}, &KeptManifold::key);
}

/// m from a point to a guest's surface, or to the centre of a ball
double distanceFrom(const BodyArena& bodies, const SoftGuest& guest, Vec3 point) {
  if (!guest.isSolid) return lengthOf(point - bodies.positions()[guest.row]);
  double least = kInfinity;
  for (const GuestPart& part : guest.parts)
    least = std::min(least, part.proximityTo(point).distance);
  return least;
}

}  // namespace

SoftIslands::SoftIslands(std::pmr::memory_resource& memory)
    : islands_(memory),
      links_(memory),
      order_(memory),
      guestOf_(memory),
      bodies_(memory),
      guests_(memory),
      borne_(memory),
      supports_(memory),
      parts_(memory),
      bearings_(memory),
      ofJoints_(memory),
      realigned_(memory),
      joints_(memory),
      all_(memory),
      groups_(memory),
      contacts_(memory),
      unsorted_(memory),
      forces_(memory) {}

void SoftIslands::beginStep(const SoftBodyList& soft) {
  pairCount_ = 0;
  unsorted_.clear();
  forces_.assign(soft.forces.begin(), soft.forces.end());
}

void SoftIslands::openPair(const BodyArena& bodies, AwakeBody& body, AwakeBody* other,
                           SoftGuest* guest) {
  SoftPair& pair = pairs_[pairCount_++];
  pair.a = &body;
  pair.b = other;
  pair.guest = guest;
  const std::size_t row = guest != nullptr ? guest->row : other->rows.front();
  pair.guestBody = guest != nullptr ? bodies.handleAt(row) : BodyHandle{};
  pair.grip = gripBetween(body.traits, bodies.ballTraits()[row]);
  pair.thickness = body.radius + bodies.radii()[row];
  pair.parting = {};
  pair.holds.clear();
  for (const Pin& pin : body.pins) {
    if (guest == nullptr || !guest->isAttached) break;
    if (pin.body != pair.guestBody) continue;
    const double depth =
        pair.thickness - distanceFrom(bodies, *guest, presentAnchorOf(bodies, pin));
    pair.holds.emplace_back(body.particleOf(pin), std::max(depth, 0.0) * (1 + kSkin));
  }

  pair.contacts.beginStep();
  const auto sidesOf = [](const SoftForce& force) { return std::pair(force.idA, force.idB); };
  const std::pair sides(body.entry->firstId, bodies.ids()[row]);
  for (auto known = std::ranges::lower_bound(forces_, sides, {}, sidesOf);
       known != forces_.end() && sidesOf(*known) == sides; ++known)
    pair.contacts.keptForces.push_back({known->feature, known->force});
}

void SoftIslands::form(const WorldData& world, const SoftRoster& roster,
                       const SoftNeighbours& neighbours) {
  const BodyArena& bodies = world.bodies;
  if (pairCount_ != 0) closePairs(bodies);
  const std::span<const SoftNeighbours::Meeting> meetings = neighbours.meetings();
  const std::span<const SoftNeighbours::Guest> guests = neighbours.guests();
  links_.clear();
  for (const auto& meeting : meetings) links_.push_back({meeting.body, meeting.other});
  const std::span<const GuestTie> ties = neighbours.ties();
  const auto softCount = static_cast<std::uint32_t>(roster.size());
  for (const GuestTie& tie : ties) {
    const auto a = neighbours.guestOf(bodies, tie.a);
    const auto b = neighbours.guestOf(bodies, tie.b);
    links_.push_back(
        {softCount + a.value_or(b.value_or(0)), softCount + b.value_or(a.value_or(0))});
  }
  islands_.find(roster.size() + guests.size(), links_, {});

  // Islands are numbered by their first bodies, so this keeps each one's members in order.
  const auto sortByIsland = [&](std::size_t count, auto memberOf) {
    resizeAmply(order_, count);
    std::iota(order_.begin(), order_.end(), 0);
    const auto keyOf = [&](std::uint32_t at) { return std::pair(islands_.of(memberOf(at)), at); };
    if (!std::ranges::is_sorted(order_, {}, keyOf)) std::ranges::sort(order_, {}, keyOf);
  };
  const auto extend = [](auto& span, auto* item) {
    span = {span.empty() ? item : span.data(), span.size() + 1};
  };
  all_.clear();
  bodies_.clear();
  guests_.clear();
  joints_.clear();
  all_.reserve(ampleCapacity(all_, roster.size()));
  bodies_.reserve(all_.capacity());
  groups_.reserve(all_.capacity());
  guests_.reserve(ampleCapacity(guests_, guests.size()));
  joints_.reserve(ampleCapacity(joints_, meetings.size()));
  if (pairs_.size() < meetings.size()) pairs_.resize(meetings.size());

  sortByIsland(roster.size(), std::identity());
  for (const std::uint32_t index : order_) {
    if (islands_.of(index) == all_.size()) all_.emplace_back();
    extend(all_.back().bodies, &bodies_.emplace_back(&roster[index]));
  }
  resizeAmply(guestOf_, guests.size());
  sortByIsland(guests.size(), [&](std::uint32_t guest) { return roster.size() + guest; });
  for (const std::uint32_t guest : order_) {
    guestOf_[guest] = static_cast<std::uint32_t>(guests_.size());
    extend(all_[islands_.of(roster.size() + guest)].guests,
           &guests_.emplace_back(bodies, guests[guest].row, guests[guest].isAttached));
  }
  listParts(world, guests);
  sortByIsland(meetings.size(), [&](std::uint32_t at) { return meetings[at].body; });
  for (const std::uint32_t at : order_) {
    const auto& [body, other, pin] = meetings[at];
    SoftIsland& island = all_[islands_.of(body)];
    SoftGuest* guest = other >= roster.size() ? &guests_[guestOf_[other - roster.size()]] : nullptr;
    if (pin != nullptr) {
      extend(island.joints, &joints_.emplace_back(roster[body], *pin, *guest));
    } else {
      openPair(bodies, roster[body], guest == nullptr ? &roster[other] : nullptr, guest);
      extend(island.pairs, &pairs_[pairCount_ - 1]);
    }
  }

  bearings_.clear();
  ofJoints_.clear();
  bearings_.reserve(ampleCapacity(bearings_, ties.size() * GuestTie::kMostBearings));
  const auto memberOfTie = [&](std::uint32_t at) { return links_[meetings.size() + at].a; };
  const auto guestAt = [&](BodyHandle body) {
    const auto found = neighbours.guestOf(bodies, body);
    return found ? &guests_[guestOf_[*found]] : nullptr;
  };
  sortByIsland(ties.size(), memberOfTie);
  for (const std::uint32_t at : order_) {
    const std::size_t first = bearings_.size();
    appendBearings(world, ties[at], guestAt(ties[at].a), guestAt(ties[at].b), bearings_);
    for (Bearing& bearing : std::span(bearings_).subspan(first))
      extend(all_[islands_.of(memberOfTie(at))].bearings, &bearing);
    if (ties[at].joint != nullptr && first != bearings_.size())
      ofJoints_.emplace_back(ties[at], std::span(bearings_).subspan(first));
  }
  listSupports(world, guests);
  regroup();
}

void SoftIslands::realignJoints(const WorldData& world) {
  for (const auto& [tie, bearings] : ofJoints_) realignBearings(world, tie, bearings, realigned_);
}

void SoftIslands::listParts(const WorldData& world, std::span<const SoftNeighbours::Guest> guests) {
  const auto hasParts = [&](const SoftNeighbours::Guest& guest) {
    return guest.mayTouch && world.bodies.isSolid(guest.row);
  };
  std::size_t most = 0;
  for (const SoftNeighbours::Guest& guest : guests)
    most += hasParts(guest) ? collidersOf(world, world.bodies.handleAt(guest.row)).size() : 0;
  parts_.clear();
  parts_.reserve(ampleCapacity(parts_, most));
  for (std::size_t index = 0; index < guests.size(); ++index) {
    if (!hasParts(guests[index])) continue;
    const std::size_t first = parts_.size();
    forEachGuestPartOf(world, guests[index].row,
                       [&](const GuestPart& part) { parts_.push_back(part); });
    guests_[guestOf_[index]].parts = std::span(parts_).subspan(first);
  }
}

void SoftIslands::listSupports(const WorldData& world,
                               std::span<const SoftNeighbours::Guest> guests) {
  const ContactLists& active = world.contacts->active;
  borne_.clear();
  const auto noteBorne = [&](std::uint64_t id, Vec3 normal) {
    const auto found = std::ranges::lower_bound(guests, id, {}, &SoftNeighbours::Guest::id);
    if (found != guests.end() && found->id == id)
      borne_.emplace_back(guestOf_[found - guests.begin()], normal);
  };
  for (const auto kind : kContactKinds) {
    for (const Contact& contact :
         std::span(active.*kind).first(guests.empty() ? 0 : (active.*kind).size())) {
      // A solid that has just woken has no manifolds, and so no bearings.
      if (contact.force == Vec3{} || hasKeptManifold(*world.contacts, contact)) continue;
      noteBorne(contact.idA, contact.normal);
      noteBorne(contact.idB, -contact.normal);
    }
  }
  supports_.clear();
  supports_.reserve(ampleCapacity(supports_, borne_.size()));
  resizeAmply(order_, borne_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::uint32_t at) { return std::pair(borne_[at].first, at); });
  for (const std::uint32_t at : order_) {
    std::span<SoftGuest::Support>& own = guests_[borne_[at].first].supports;
    SoftGuest::Support* added = &supports_.emplace_back(SoftGuest::Support{borne_[at].second});
    own = {own.empty() ? added : own.data(), own.size() + 1};
  }
}

void SoftIslands::regroup() {
  const auto kindOf = [](const SoftIsland& island) {
    const AwakeBody& first = *island.bodies.front();
    const bool joins = island.isLone() && first.size() <= SoftElements::kMostSideBySide;
    return std::pair(first.course, joins ? first.shape : nullptr);
  };
  // Bodies that last took the same cycles are likely to again.
  const auto keyOf = [&](const SoftIsland& island) {
    return std::tuple(kindOf(island), island.bodies.front()->pace.cycles,
                      island.bodies.front()->index);
  };
  if (!std::ranges::is_sorted(all_, {}, keyOf)) std::ranges::sort(all_, {}, keyOf);
  groups_.clear();
  firstIsolated_ = 0;
  for (std::size_t first = 0; first < all_.size(); first += groups_.back().size()) {
    const auto kind = kindOf(all_[first]);
    std::size_t count = 1;
    while (kind.second != nullptr && count < kSoftLanes && first + count < all_.size() &&
           kindOf(all_[first + count]) == kind)
      ++count;
    groups_.emplace_back(&all_[first], count);
    if (kind.first == Course::WithOthers) ++firstIsolated_;
  }
}

void SoftIslands::closePairs(const BodyArena& bodies) {
  forces_.clear();
  for (SoftPair& pair : std::span(pairs_).first(std::exchange(pairCount_, 0))) {
    const SoftBodyList::Entry& own = *pair.a->entry;
    const std::size_t guestRow = pair.guestBody ? bodies.rowOf(pair.guestBody) : 0;
    const std::uint64_t otherId = pair.guestBody ? bodies.ids()[guestRow] : pair.b->entry->firstId;
    const BodyHandle* others = pair.guestBody ? &pair.guestBody : pair.b->entry->particles->data();
    for (const auto& [feature, force] : pair.contacts.keptForces)
      forces_.push_back({own.firstId, otherId, own.particles->front(), *others, feature, force});

    pair.contacts.endStep();
    for (const SoftTouch& touch : pair.contacts.touches()) {
      const bool isOfSolid = pair.guestBody && bodies.isSolid(guestRow);
      const std::uint32_t particle = isOfSolid ? 0 : touch.part;
      const std::uint32_t ofBall = pair.guestBody ? bodies.ballTraits()[guestRow].collider : 0;
      Contact contact{
          .idA = own.firstId + touch.particle,
          .idB = otherId + particle,
          .a = (*own.particles)[touch.particle],
          .b = others[particle],
          .colliderB = isOfSolid ? pair.guest->parts[touch.part].traits.collider : ofBall,
          .normal = touch.normal,
          .pressed = touch.pressed,
          .point = touch.point};
      if (contact.idA > contact.idB) {
        std::swap(contact.idA, contact.idB);
        std::swap(contact.a, contact.b);
        std::swap(contact.colliderA, contact.colliderB);
        contact.normal = -contact.normal;
        contact.pressed = -contact.pressed;
      }
      unsorted_.push_back(contact);
    }
  }
  if (!std::ranges::is_sorted(forces_, {}, &SoftForce::key))
    std::ranges::sort(forces_, {}, &SoftForce::key);
}

void SoftIslands::close(const BodyArena& bodies) {
  closePairs(bodies);
  resizeAmply(order_, unsorted_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {},
                    [&](std::uint32_t at) { return std::pair(unsorted_[at].key(), at); });
  contacts_.clear();
  contacts_.reserve(unsorted_.capacity());
  for (const std::uint32_t at : order_) {
    if (!contacts_.empty() && contacts_.back().key() == unsorted_[at].key()) {
      contacts_.back().pressed += unsorted_[at].pressed;
    } else {
      contacts_.push_back(unsorted_[at]);
    }
  }
}

}  // namespace fieldstep::detail
