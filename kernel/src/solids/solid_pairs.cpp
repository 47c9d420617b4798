#include "kernel/src/solids/solid_pairs.h"

namespace fieldstep::detail {
namespace {

/// As a share of the smaller size: a manifold serves from step to step until its sides have moved
/// this far.
constexpr double kMostDrift = kSkin / 2;

/// Two parts that are this many times as far apart as a look reaches have no manifold, whatever the
/// rounding.
constexpr double kClearlyApart = 1.01;

constexpr double kWorkPerCandidate = 150;
constexpr double kWorkPerManifold = 40;

/// rad about each axis, for a small rotation
Vec3 turnBetween(Quat from, Quat to) {
  const Vec3 half = (xyzOf(to) * from.w - xyzOf(from) * to.w) + cross(xyzOf(from), xyzOf(to));
  return half * std::copysign(2.0, dot(xyzOf(from), xyzOf(to)) + from.w * to.w);
}

}  // namespace

SolidPairs::SolidPairs(SolidBodies& solids, std::pmr::memory_resource& memory)
    : batches(solids, memory),
      solids_(solids),
      search_(solids, memory),
      candidates_(memory),
      newcomers_(memory),
      sensed_(memory),
      kept_(memory),
      touching_(memory),
      destinations_(memory) {}

void SolidPairs::takeCandidates(const JointList& joints) {
  const SolverBodies& solverBodies = solids_.solverBodies();
  const auto memberOf = [&](std::uint32_t part) -> const SolverBodies::Member& {
    return solverBodies[solids_.memberOf(part)];
  };
  const auto senses = [&](std::uint32_t part) { return solids_.parts()[part].traits.sensor; };
  newcomers_.clear();
  newcomers_.reserve(ampleCapacity(newcomers_, search_.fresh().size()));
  for (const MemberPair pair : search_.fresh()) {
    if (!joints.empty() && joints.keepsApart(memberOf(pair.a).body, memberOf(pair.b).body))
      continue;
    if (solverBodies.hasSensors() && (senses(pair.a) || senses(pair.b))) {
      sensed_.push_back(pair);
    } else if (!memberOf(pair.a).isSoft && !memberOf(pair.b).isSoft) {
      newcomers_.push_back({pair});
    }
  }
}

void SolidPairs::replaceCandidates() {
  auto old = candidates_.begin();
  for (Candidate& candidate : newcomers_) {
    while (old != candidates_.end() && old->parts < candidate.parts) ++old;
    if (old != candidates_.end() && !(candidate.parts < old->parts)) candidate.apart = old->apart;
  }
  candidates_.swap(newcomers_);
}

void SolidPairs::linkKept(const ManifoldList& kept) {
  const SolverBodies& solverBodies = solids_.solverBodies();
  kept_.clear();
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
    candidate.manifold = batches.add(memberA, memberB, next->count);
    kept_.push_back(&*next);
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
          std::min(a.rollingRadius(), b.rollingRadius()), a.hasFlatFaces() && b.hasFlatFaces(),
          a.position - a.arm};
}

bool SolidPairs::loadAsItIs(Candidate& candidate, int substeps) {
  const KeptManifold& manifold = batches[candidate.manifold];
  const auto [a, b] = candidate.parts;
  const SolidPart& partA = solids_.parts()[a];
  const SolidPart& partB = solids_.parts()[b];
  const double size = std::min(partA.size, partB.size);
  const auto motion = Lookout::relative(solids_.motionOf(a), solids_.motionOf(b));
  const double travel = lengthOf(motion.move) + motion.swing;
  if (!(travel * substeps <= size * kMostDrift) || manifold.shift != Vec3{}) return false;

  const KeptManifold::Stance& then = manifold.stance;
  const KeptManifold::Stance now = stanceOf(candidate.parts);
  const Travel ofA{.shift = now.offset - then.offset,
                   .turn = turnBetween(then.rotationA, now.rotationA)};
  const Travel ofB{.turn = turnBetween(then.rotationB, now.rotationB)};
  const double drift = lengthOf(ofA.shift) + partA.swingOf(ofA.turn) + partB.swingOf(ofB.turn);
  if (then.stamp != now.stamp || !(drift + travel * substeps <= size * kMostDrift)) return false;
  candidate.lookout = {motion, size * kSkin - drift - travel};
  batches.load(candidate.manifold, ofA, ofB);
  return true;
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
  const double margin = reach + motion.swing;
  if (candidate.apart != Vec3{} && gapAlong(partA.placed(), other, candidate.apart) >
                                       (margin + lengthOf(motion.move)) * kClearlyApart)
    return {};
  // A curved surface leaves its tangent by about this much within the substep anyway.
  const double travel = lengthOf(motion.move) + motion.swing;
  const double error = std::min(travel * travel / size, size * kSlop);
  const Manifold found =
      manifoldOf(partA.placed(), other, {motion.move, margin, size * kSlop, hint, false, error});
  candidate.apart = found.count == 0 ? found.normal : Vec3{};
  return found;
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
  const ManifoldBatches::Setting setting = settingOf(candidate.parts);
  candidate.manifold = batches.add(solids_.memberOf(a), solids_.memberOf(b), change.found.count);
  batches[candidate.manifold] = {memberA.id,
                                 memberB.id,
                                 memberA.body,
                                 memberB.body,
                                 solids_.parts()[a].traits.collider,
                                 solids_.parts()[b].traits.collider};
  batches.settingOf(candidate.manifold) = setting;
  replace(candidate, change.found);
  restoreLoads(world.contacts->active.pairs, setting.size, batches[candidate.manifold]);
}

void SolidPairs::lookAgain(std::uint32_t index, int substeps, std::vector<Change>& changes) {
  Candidate& candidate = candidates_[index];
  if (candidate.manifold == kNone) {
    const Manifold found = look(candidate, substeps, {});
    if (found.count != 0) changes.push_back({index, found});
    return;
  }
  const KeptManifold& manifold = batches[candidate.manifold];
  const std::size_t before = manifold.count;
  replace(candidate, look(candidate, substeps, before != 0 ? manifold.normal : Vec3{}));
  batches.load(candidate.manifold);
  if (manifold.count > before) changes.push_back({index});
}

void SolidPairs::takeChanges(const WorldData& world, const Workers& workers) {
  changes_.forEach([&](const Change& change) {
    const std::uint32_t manifold = candidates_[change.candidate].manifold;
    manifold == kNone ? addFound(world, change) : batches.makeRoomFor(manifold);
  });
  const std::size_t first = batches.seatNew(workers);
  workers.forEach(batches.size() - first, kWorkPerManifold,
                  [&](std::size_t rank) { batches.load(first + rank); });
}

void SolidPairs::open(const WorldData& world, const ManifoldList& kept, int substeps,
                      const Workers& workers) {
  batches.clear();
  search_.search(world, substeps, workers);
  sensed_.clear();
  takeCandidates(*world.joints);
  replaceCandidates();
  linkKept(kept);
  batches.seatNew(workers);
  const auto lookAtRun = [&](std::size_t begin, std::size_t end, std::vector<Change>& changes) {
    for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
      Candidate& candidate = candidates_[index];
      if (candidate.manifold != kNone) {
        batches[candidate.manifold] = *kept_[candidate.manifold];
        batches.settingOf(candidate.manifold) = settingOf(candidate.parts);
        if (loadAsItIs(candidate, substeps)) continue;
      }
      lookAgain(index, substeps, changes);
    }
  };
  changes_.produce(workers, candidates_.size(), kWorkPerCandidate, lookAtRun);
  takeChanges(world, workers);
}

void SolidPairs::update(const WorldData& world, int substeps, const Workers& workers) {
  search_.followStrays(world, substeps, workers);
  takeCandidates(*world.joints);
  mergeInto(candidates_, newcomers_,
            [](const Candidate& one, const Candidate& other) { return one.parts < other.parts; });
  const auto lookAtRun = [&](std::size_t begin, std::size_t end, std::vector<Change>& changes) {
    for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
      const Candidate& candidate = candidates_[index];
      const auto [a, b] = candidate.parts;
      if (!candidate.lookout.isDue(Lookout::relative(solids_.motionOf(a), solids_.motionOf(b))))
        continue;
      if (candidate.manifold != kNone) batches.unload(candidate.manifold);
      lookAgain(index, substeps, changes);
    }
  };
  changes_.produce(workers, candidates_.size(), kWorkPerCandidate / 5, lookAtRun);
  takeChanges(world, workers);
}

void SolidPairs::close(ManifoldList& kept, ContactList& contacts, const Workers& workers) {
  resizeAmply(destinations_, batches.size());
  touching_.clear();
  std::uint32_t keptCount = 0;
  for (std::uint32_t index = 0; index < candidates_.size(); ++index) {
    const std::uint32_t manifold = candidates_[index].manifold;
    if (manifold == kNone) continue;
    destinations_[manifold] = {batches.hasPoints(manifold) ? keptCount++ : kNone};
    if (batches.hasTouched(manifold)) touching_.push_back(index);
  }
  // Contacts go by both bodies first, which matters only for compounds.
  sortByBodies(touching_);
  for (std::uint32_t rank = 0; rank < touching_.size(); ++rank)
    destinations_[candidates_[touching_[rank]].manifold].contact = rank;

  resizeAmply(kept, keptCount);
  resizeAmply(contacts, touching_.size());
  workers.forEach(batches.size(), kWorkPerManifold, [&](std::size_t index) {
    const auto [asKept, asContact] = destinations_[index];
    batches.unload(index);
    if (asKept != kNone) kept[asKept] = batches[index];
    if (asContact != kNone) contacts[asContact] = batches.contactOf(index);
  });
}

void SolidPairs::sortByBodies(std::span<std::uint32_t> candidates) const {
  const auto firstOf = [&](std::uint32_t index) {
    return solids_.memberOf(candidates_[index].parts.a);
  };
  const auto keyOf = [&](std::uint32_t index) {
    return std::pair(solids_.memberOf(candidates_[index].parts.b), index);
  };
  for (auto first = candidates.begin(); first != candidates.end();) {
    const auto last = std::find_if(first, candidates.end(), [&](std::uint32_t index) {
      return firstOf(index) != firstOf(*first);
    });
    if (!std::ranges::is_sorted(first, last, {}, keyOf)) std::ranges::sort(first, last, {}, keyOf);
    first = last;
  }
}

}  // namespace fieldstep::detail
