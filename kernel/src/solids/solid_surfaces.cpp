#include "kernel/src/solids/solid_surfaces.h"

#include <numeric>

namespace fieldstep::detail {
namespace {

constexpr double kWorkPerLook = 150;
/// rad in a step. A solid that spins faster looks in every substep, though its surface may hardly
/// move: a torque that lagged behind its precession would topple it.
constexpr double kTurnOfTop = 0.2;

}  // namespace

SolidSurfaces::SolidSurfaces(SolidBodies& solids, const Obstacles& obstacles,
                             std::pmr::memory_resource& memory)
    : batches(solids, memory),
      solids_(solids),
      obstacles_(obstacles),
      ofParts_(memory),
      ofManifolds_(memory),
      changed_(memory),
      ended_(memory),
      order_(memory) {}

void SolidSurfaces::open(const WorldData& world, const ManifoldList& kept, int substeps,
                         const Workers& workers) {
  batches.clear();
  ofParts_.clear();
  resizeAmply(ofParts_, obstacles_.empty() ? 0 : solids_.parts().size());
  ofManifolds_.clear();
  ended_.clear();
  lookAround(world, &kept, substeps, workers);
}

void SolidSurfaces::update(const WorldData& world, int substeps, const Workers& workers) {
  lookAround(world, nullptr, substeps, workers);
}

void SolidSurfaces::look(const WorldData& world, const ManifoldList* kept, std::uint32_t index,
                         int substeps, Run& run) {
  const SolidPart& part = solids_.parts()[index];
  const SolidBodies::PartMotion& motion = solids_.motionOf(index);
  const SolverBodies::Member& member = solids_.solverBodies()[solids_.memberOf(index)];
  OfPart& own = ofParts_[index];
  const double reach = Lookout::reachFor(motion, part.size, substeps - 1);
  const double wide = reach + (lengthOf(motion.move) + motion.swing) * (substeps - 1);
  std::span<const Obstacle> near;
  if (!member.isWild)
    near = run.search.list(obstacles_, part, motion.move, wide + motion.swing, false);
  const bool nearsMover =
      std::ranges::any_of(near, [](const Obstacle& one) { return one.movement != nullptr; });
  const Vec3 spin = world.bodies.spinOf(member.row);
  const bool isTop = !near.empty() && lengthOf(spin) * world.ofStep.dt > kTurnOfTop;
  own.lookout = nearsMover || isTop ? Lookout() : Lookout(motion, near.empty() ? wide : reach);
  if (near.empty() && own.first == kNone) return;

  const std::size_t first = run.found.size();
  for (const auto& [found, at] :
       near.empty() ? std::span<const SurfaceManifolds::Found>()
                    : run.search.findManifolds(part, motion.move, reach + motion.swing)) {
    const PlacedCollider& collider = *near[at].collider;
    if (world.joints->keepsApart(member.body, collider.body)) continue;
    run.found.push_back({near[at],
                         {member.id, collider.bodyId, member.body, collider.body,
                          part.traits.collider, collider.index}});
    takePoints(found, part.arm, 0, run.found.back().manifold);
  }
  const std::span<Found> fresh = std::span(run.found).subspan(first);
  run.parts.emplace_back(index, fresh.size());

  // The floor may be another collider than it was.
  bool hasPast = false;
  const auto bequeath = [&](const KeptManifold& old) {
    const auto likeness = [&](const Found& one) {
      return dot(one.manifold.normal, old.normal) + (one.manifold.key() == old.key() ? 0.01 : 0);
    };
    hasPast = true;
    if (!fresh.empty()) inheritLoads(old, std::ranges::max_element(fresh, {}, likeness)->manifold);
  };
  for (std::uint32_t old = own.first; old != kNone; old = ofManifolds_[old].next) {
    batches.unload(old);
    bequeath(batches[old]);
  }
  if (kept == nullptr) return;
  const std::pair key(member.id, part.traits.collider);
  const auto keyOf = [](const KeptManifold& one) { return std::pair(one.idA, one.colliderA); };
  for (auto old = std::ranges::lower_bound(*kept, key, {}, keyOf);
       old != kept->end() && keyOf(*old) == key; ++old)
    bequeath(*old);
  for (Found& one : fresh.first(hasPast ? 0 : fresh.size()))
    restoreLoads(world.contacts->active.fixed, part.size, one.manifold);
}

void SolidSurfaces::take(std::uint32_t index, std::span<const Found> found) {
  const SolidPart& part = solids_.parts()[index];
  const Vec3 center = part.position - part.arm;
  const double perSecond = 1 / solids_.h();
  std::uint32_t last = kNone;
  std::uint32_t at = ofParts_[index].first;
  for (const auto& [obstacle, manifold] : found) {
    if (at == kNone) {
      at = batches.add(solids_.memberOf(index), solids_.addLine(), manifold.count);
      batches[at] = manifold;
      batches.settingOf(at) = {};
      ofManifolds_.emplace_back();
      (last == kNone ? ofParts_[index].first : ofManifolds_[last].next) = at;
    }
    ManifoldBatches::Setting& setting = batches.settingOf(at);
    if (batches[at].key() != manifold.key()) {
      if (batches.hasTouched(at)) ended_.emplace_back(batches.contactOf(at)).force = {};
      batches.forgetTouch(at);
    }
    batches[at] = manifold;
    setting.grip = gripBetween(part.traits, traitsOf(obstacle.contact(), {}));
    setting.size = part.size;
    setting.rollingRadius = part.rollingRadius();
    setting.mayStack = part.hasFlatFaces();
    setting.center = center;
    const Movement* movement = obstacle.movement;
    ofManifolds_[at].moves = movement != nullptr;
    // Its line stands at the part's centre, and moves so that the surface takes its true way.
    const Vec3 spin = movement != nullptr ? spinBetween({}, movement->rotation, perSecond) : Vec3{};
    const Vec3 move = movement != nullptr ? movement->at(center) : Vec3{};
    solids_.setLine(batches.seats()[at].b, {}, move * perSecond, spin);
    changed_.push_back(at);
    at = ofManifolds_[last = at].next;
  }
  for (; at != kNone; at = ofManifolds_[at].next) {
    takePoints({}, {}, 0, batches[at]);
    ofManifolds_[at].moves = false;
    changed_.push_back(at);
  }
}

void SolidSurfaces::lookAround(const WorldData& world, const ManifoldList* kept, int substeps,
                               const Workers& workers) {
  const double work =
      static_cast<double>(ofParts_.size()) * kWorkPerLook / (kept != nullptr ? 1 : 5);
  runs_.run(workers, ofParts_.size(), work, [&](std::size_t begin, std::size_t end, Run& run) {
    run.parts.clear();
    run.found.clear();
    for (auto part = static_cast<std::uint32_t>(begin); part < end; ++part) {
      if (ofParts_[part].lookout.isDue(solids_.motionOf(part)) &&
          solids_.solverBodies()[solids_.memberOf(part)].isSolid &&
          !solids_.parts()[part].traits.sensor)
        look(world, kept, part, substeps, run);
    }
  });
  changed_.clear();
  for (const auto& run : runs_.runs()) {
    const Found* next = run.value.found.data();
    for (const auto& [part, count] : run.value.parts)
      take(part, {std::exchange(next, next + count), count});
  }
  batches.seatNew(workers);
  workers.forEach(changed_.size(), 40, [&](std::size_t rank) { batches.load(changed_[rank]); });
  for (const std::uint32_t index : changed_) batches.makeRoomFor(index);
}

void SolidSurfaces::close(ManifoldList& kept, ContactList& contacts, const Workers& workers) {
  workers.forEach(batches.size(), 40, [&](std::size_t index) { batches.unload(index); });
  kept.clear();
  kept.reserve(ampleCapacity(kept, batches.size()));
  for (const OfPart& part : ofParts_) {
    for (std::uint32_t at = part.first; at != kNone; at = ofManifolds_[at].next) {
      if (batches[at].count != 0) kept.push_back(batches[at]);
      if (batches.hasTouched(at)) ended_.push_back(batches.contactOf(at));
    }
  }
  if (std::ranges::is_sorted(ended_, kByKey)) return contacts.swap(ended_);
  resizeAmply(order_, ended_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::uint32_t at) { return std::pair(ended_[at].key(), at); });
  resizeAmply(contacts, order_.size());
  std::ranges::transform(order_, contacts.begin(), [&](std::uint32_t at) { return ended_[at]; });
}

void SolidSurfaces::listDrives(Column<Drive>& drives) const {
  for (std::size_t index = 0; index < batches.size(); ++index) {
    if (ofManifolds_[index].moves)
      drives.push_back({batches.seats()[index].a, false, batches.workOf(index)});
  }
}

void SolidSurfaces::listMoorings(Column<Mooring>& moorings) {
  const auto isLoaded = [](const KeptManifold::Point& point) { return point.load > 0; };
  for (std::size_t index = 0; index < batches.size(); ++index) {
    moorings.push_back({batches.seats()[index].a, ofManifolds_[index].moves,
                        std::ranges::any_of(batches[index].points(), isLoaded)});
  }
}

}  // namespace fieldstep::detail
