#include "kernel/src/solids/solid_pairs.h"

namespace fieldstep::detail {
namespace {

/// As a share of the smaller size: a manifold serves from step to step until its sides have moved
/// this far.
constexpr double kMostDrift = kSkin / 2;

constexpr double kWorkPerCandidate = 150;
constexpr double kWorkPerManifold = 40;

/// rad about each axis, for a small rotation
Vec3 turnBetween(Quat from, Quat to) {
  if (from == to) return {};
  const Quat turn = composed(to, inverseOf(from));
  return xyzOf(turn) * std::copysign(2.0, turn.w);
}

bool hasFlatFaces(const SolidPart& part) { return part.shape.kind != Convex::Kind::Round; }

}  // namespace

SolidPairs::SolidPairs(SolidBodies& solids, std::pmr::memory_resource& memory)
    : batches(solids, memory),
      solids_(solids),
      search_(solids, memory),
      candidates_(memory),
      spareCandidates_(memory),
      sensed_(memory),
      partsOf_(memory),
      order_(memory) {}

void SolidPairs::takeCandidates() {
  const SolverBodies& solverBodies = solids_.solverBodies();
  const auto isSoft = [&](std::uint32_t part) {
    return solverBodies[solids_.memberOf(part)].isSoft;
  };
  const bool maySense = solverBodies.hasSensors();
  sensed_.clear();
  spareCandidates_.clear();
  spareCandidates_.reserve(
      ampleCapacity(spareCandidates_, candidates_.size() + search_.pairs().size()));
  auto old = candidates_.begin();
  const auto keepHeldBefore = [&](MemberPair pair) {
    for (; old != candidates_.end() && old->parts < pair; ++old) {
      if (old->manifold != kNone) spareCandidates_.push_back(*old);
    }
  };
  for (const MemberPair pair : search_.pairs()) {
    keepHeldBefore(pair);
    if (old != candidates_.end() && !(pair < old->parts)) {
      spareCandidates_.push_back(*old++);
    } else if (maySense &&
               (solids_.parts()[pair.a].traits.sensor || solids_.parts()[pair.b].traits.sensor)) {
      sensed_.push_back(pair);
    } else if (!isSoft(pair.a) && !isSoft(pair.b)) {
      spareCandidates_.push_back({pair});
    }
  }
  keepHeldBefore({kNone, kNone});
  candidates_.swap(spareCandidates_);
}

void SolidPairs::linkKept(const ManifoldList& kept) {
  const SolverBodies& solverBodies = solids_.solverBodies();
  auto next = kept.begin();
  for (Candidate& candidate : candidates_) {
    const auto [a, b] = candidate.parts;
    const std::uint32_t memberA = solids_.memberOf(a);
    const std::uint32_t memberB = solids_.memberOf(b);
    const std::tuple key(solverBodies[memberA].id, solids_.parts()[a].traits.collider,
                         solverBodies[memberB].id, solids_.parts()[b].traits.collider);
    while (next != kept.end() && next->key() < key) ++next;
    if (next == kept.end()) break;
    if (next->key() != key) continue;
    candidate.manifold = batches.add(memberA, memberB, *next, {});
    partsOf_.push_back(candidate.parts);
  }
}

KeptManifold::Stance SolidPairs::stanceOf(MemberPair parts) const {
  const SolverBodies& solverBodies = solids_.solverBodies();
  const std::uint32_t a = solids_.memberOf(parts.a);
  const std::uint32_t b = solids_.memberOf(parts.b);
  return {solids_.parts()[parts.a].stamp * 3 + solids_.parts()[parts.b].stamp,
          solverBodies.space.shortest(solverBodies.places[a].position -
                                      solverBodies.places[b].position),
          solids_.rotationOf(a), solids_.rotationOf(b)};
}

ManifoldBatches::Setting SolidPairs::settingOf(MemberPair parts) const {
  const SolidPart& a = solids_.parts()[parts.a];
  const SolidPart& b = solids_.parts()[parts.b];
  return {gripBetween(a.traits, b.traits), std::min(a.size, b.size),
          std::min(a.rollingRadius(), b.rollingRadius()), hasFlatFaces(a) && hasFlatFaces(b),
          a.position - a.arm};
}

std::pair<Travel, Travel> SolidPairs::travelsSince(const KeptManifold::Stance& then,
                                                   MemberPair parts) const {
  const KeptManifold::Stance now = stanceOf(parts);
  return {{.shift = now.offset - then.offset, .turn = turnBetween(then.rotationA, now.rotationA)},
          {.turn = turnBetween(then.rotationB, now.rotationB)}};
}

bool SolidPairs::stillServes(Candidate& candidate, int substeps) {
  const KeptManifold& manifold = batches[candidate.manifold];
  const auto [a, b] = candidate.parts;
  const SolidPart& partA = solids_.parts()[a];
  const SolidPart& partB = solids_.parts()[b];
  const double size = std::min(partA.size, partB.size);
  const auto motion = Lookout::relative(solids_.motionOf(a), solids_.motionOf(b));
  const double travel = lengthOf(motion.move) + motion.swing;
  if (!(travel * substeps <= size * kMostDrift) || manifold.shift != Vec3{} ||
      manifold.stance.stamp != partA.stamp * 3 + partB.stamp)
    return false;
  const auto [ofA, ofB] = travelsSince(manifold.stance, candidate.parts);
  const double drift = lengthOf(ofA.shift) + partA.swingOf(ofA.turn) + partB.swingOf(ofB.turn);
  candidate.lookout = {motion, size * kSkin - drift - travel};
  return drift + travel * substeps <= size * kMostDrift;
}

Manifold SolidPairs::look(Candidate& candidate, int substeps, Vec3 hint) const {
  const SolverBodies& solverBodies = solids_.solverBodies();
  const auto [a, b] = candidate.parts;
  const SolidPart& partA = solids_.parts()[a];
  const SolidPart& partB = solids_.parts()[b];
  const double size = std::min(partA.size, partB.size);
  const auto motion = Lookout::relative(solids_.motionOf(a), solids_.motionOf(b));
  const double reach = Lookout::reachFor(motion, size, substeps - 1);
  candidate.lookout = {motion, reach};
  if (solverBodies[solids_.memberOf(a)].isWild || solverBodies[solids_.memberOf(b)].isWild)
    return {};
  PlacedConvex other = partB.placed();
  other.position = solverBodies.space.nearestImage(other.position, partA.position);
  return manifoldOf(partA.placed(), other, {motion.move, reach + motion.swing, size * kSlop, hint});
}

void SolidPairs::replace(const Candidate& candidate, const Manifold& found) {
  const SolidPart& part = solids_.parts()[candidate.parts.a];
  KeptManifold& manifold = batches[candidate.manifold];
  const KeptManifold old = manifold;
  takePoints(found, part.arm, 0.5, manifold);
  inheritLoads(old, manifold);
  manifold.stance = stanceOf(candidate.parts);
  batches.settingOf(candidate.manifold).center = part.position - part.arm;
}

void SolidPairs::addFound(const WorldData& world, const Change& change) {
  Candidate& candidate = candidates_[change.candidate];
  const auto [a, b] = candidate.parts;
  const SolverBodies::Member& memberA = solids_.solverBodies()[solids_.memberOf(a)];
  const SolverBodies::Member& memberB = solids_.solverBodies()[solids_.memberOf(b)];
  const KeptManifold blank{memberA.id,
                           memberB.id,
                           memberA.body,
                           memberB.body,
                           solids_.parts()[a].traits.collider,
                           solids_.parts()[b].traits.collider};
  const ManifoldBatches::Setting setting = settingOf(candidate.parts);
  candidate.manifold = batches.add(solids_.memberOf(a), solids_.memberOf(b), blank, setting);
  partsOf_.push_back(candidate.parts);
  replace(candidate, change.found);
  restoreLoads(world.contacts->active.pairs, setting.size, batches[candidate.manifold]);
}

void SolidPairs::open(const WorldData& world, const ManifoldList& kept, int substeps,
                      const Workers& workers) {
  batches.clear();
  candidates_.clear();
  partsOf_.clear();
  search_.search(world, substeps, workers);
  takeCandidates();
  linkKept(kept);
  const auto lookAtRun = [&](std::size_t begin, std::size_t end, std::vector<Change>& changes) {
    for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
      Candidate& candidate = candidates_[index];
      if (candidate.manifold == kNone) {
        const Manifold found = look(candidate, substeps, {});
        if (found.count != 0) changes.push_back({index, found});
        continue;
      }
      batches.settingOf(candidate.manifold) = settingOf(candidate.parts);
      if (!stillServes(candidate, substeps))
        replace(candidate, look(candidate, substeps, batches[candidate.manifold].normal));
    }
  };
  changes_.produce(workers, candidates_.size(), kWorkPerCandidate, lookAtRun);
  changes_.forEach([&](const Change& change) { addFound(world, change); });
  batches.seatNew(workers);
  workers.forEach(batches.size(), kWorkPerManifold, [&](std::size_t index) {
    const auto [ofA, ofB] = travelsSince(batches[index].stance, partsOf_[index]);
    batches.load(index, ofA, ofB);
  });
}

void SolidPairs::update(const WorldData& world, int substeps, const Workers& workers) {
  if (!search_.holds(workers)) {
    search_.search(world, substeps, workers);
    takeCandidates();
  }
  const auto lookAtRun = [&](std::size_t begin, std::size_t end, std::vector<Change>& changes) {
    for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
      Candidate& candidate = candidates_[index];
      const auto [a, b] = candidate.parts;
      if (!candidate.lookout.isDue(Lookout::relative(solids_.motionOf(a), solids_.motionOf(b))))
        continue;
      if (candidate.manifold == kNone) {
        const Manifold found = look(candidate, substeps, {});
        if (found.count != 0) changes.push_back({index, found});
        continue;
      }
      const KeptManifold& manifold = batches[candidate.manifold];
      const std::size_t before = manifold.count;
      batches.unload(candidate.manifold);
      replace(candidate, look(candidate, substeps, manifold.normal));
      batches.load(candidate.manifold);
      if (manifold.count > before) changes.push_back({index});
    }
  };
  changes_.produce(workers, candidates_.size(), kWorkPerCandidate / 5, lookAtRun);
  changes_.forEach([&](const Change& change) {
    const std::uint32_t manifold = candidates_[change.candidate].manifold;
    manifold == kNone ? addFound(world, change) : batches.makeRoomFor(manifold);
  });
  const std::size_t first = batches.seatNew(workers);
  workers.forEach(batches.size() - first, kWorkPerManifold,
                  [&](std::size_t rank) { batches.load(first + rank); });
}

void SolidPairs::close(ManifoldList& kept, ContactList& contacts, const Workers& workers) {
  workers.forEach(batches.size(), kWorkPerManifold,
                  [&](std::size_t index) { batches.unload(index); });
  kept.clear();
  kept.reserve(ampleCapacity(kept, batches.size()));
  order_.clear();
  for (const Candidate& candidate : candidates_) {
    if (candidate.manifold == kNone) continue;
    if (batches[candidate.manifold].count != 0) kept.push_back(batches[candidate.manifold]);
    if (batches.settingOf(candidate.manifold).hasTouched) order_.push_back(candidate.manifold);
  }
  // Contacts go by both bodies first, which matters only for compounds.
  const auto keyOf = [&](std::uint32_t index) {
    const Colouring::Seat& seat = batches.seats()[index];
    return std::tuple(seat.a, seat.b, partsOf_[index].a, partsOf_[index].b);
  };
  for (auto first = order_.begin(); first != order_.end();) {
    const auto last = std::find_if(first, order_.end(), [&](std::uint32_t index) {
      return batches.seats()[index].a != batches.seats()[*first].a;
    });
    if (!std::ranges::is_sorted(first, last, {}, keyOf)) std::ranges::sort(first, last, {}, keyOf);
    first = last;
  }
  resizeAmply(contacts, order_.size());
  workers.forEach(order_.size(), kWorkPerManifold / 2,
                  [&](std::size_t rank) { contacts[rank] = batches.contactOf(order_[rank]); });
}

}  // namespace fieldstep::detail
