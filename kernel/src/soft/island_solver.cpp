#include "kernel/src/soft/island_solver.h"

#include "kernel/src/motion/simd/sampling_time.h"
#include "kernel/src/soft/island_energy.h"
#include "kernel/src/soft/node_copies.h"
#include "kernel/src/state/failure.h"

namespace fieldstep::detail {
namespace {

// As shares of a contact's thickness.

/// In a cycle. Sides that came nearer might pass through each other.
constexpr double kMostClosing = 0.5;
/// An attempt may deepen an overlap to this,
constexpr double kMostDepth = 0.3;
/// and by this in any case.
constexpr double kLeastSinking = 0.03;

/// Of the tear strain. The tally's strain is that of a cycle's start.
constexpr double kNearTearing = 0.5;

// A light solid under a heavy jelly needs many passes. These are pairs of them.
constexpr int kMostRefinements = 32;
constexpr double kMostWrongLoad = 0.01;

constexpr double kWorkPerSearch = 10'000;

}  // namespace

int SoftSubstep::cyclesFor(int inLongest) const {
  const double cycles = std::ceil(inLongest * (h() / limits.longestSubstep) - 1e-9);
  return static_cast<int>(std::clamp<double>(cycles, 1, std::numeric_limits<int>::max()));
}

void noteStart(const SoftSubstep& substep, AwakeBody& body) {
  // A kick that is spread over the cycles acts as one in their middle would. Sampling there keeps
  // the step symplectic. Leapfrog goes on by half a drift before it samples.
  const double cycles = substep.cyclesFor(body.pace.cycles);
  const double lead =
      (cycles - 1) / (2 * cycles) - (scalar::samplesHalfway(substep.settings) ? 0.5 : 0);
  saveStart(substep.bodies, body, lead * substep.h());
}

/// One attempt at a substep, by islands that take the same number of cycles.
class IslandSolver::Attempt {
 public:
  Attempt(IslandSolver& solver, const SoftSubstep& substep, std::span<Task> tasks,
          const Workers& workers)
      : solver_(solver),
        substep_(substep),
        tasks_(tasks),
        workers_(workers),
        cycles_(tasks.front().cycles),
        h_(substep.h() / cycles_),
        mostPush_(substep.settings.contacts.maxSeparationSpeed * h_) {}

  void run() {
    formPacks();
    forEachPack([&](Pack& pack, const Workers& own) { load(pack, own); });
    // Only a group of one island has guests or pairs.
    Task& first = tasks_.front();
    const SoftIsland& island = *first.island;
    for (SoftGuest& guest : island.guests) guest.load(substep_.bodies, substep_.h());
    for (SoftJoint& joint : island.joints) joint.start(substep_.bodies);
    startBearings(island.bearings, substep_.h());
    if (raisesForSpeed(first)) return;
    for (const AwakeBody* body :
         island.bodies.first(island.guests.empty() ? 0 : island.bodies.size())) {
      if (body->plan.dampsModes())
        ofWeight_ += squaredKicksOf(*body) / (substep_.h() * substep_.h());
    }

    const bool isCoupled = !island.isLone();
    for (int cycle = 0; cycle < cycles_; ++cycle) {
      workers_.abandon().throwIfSet();
      findStalePairs(island);
      forEachPack([&](Pack& pack, const Workers& own) {
        findColliders(pack, cycle);
        move(pack, cycle, own);
        if (!isCoupled) stopAtColliders(pack, cycle, true);
      });
      if (isCoupled) couple(island, cycle);
    }
    forEachPack([&](Pack& pack, const Workers& own) { measureEnd(pack, own); });
    for (Task& task : tasks_) {
      if (isGoodEnough(task)) keep(std::exchange(task.island, nullptr));
    }
  }

  Overflow overflow;

 private:
  template <class Visit>
  void forEachPack(Visit visit) {
    if (packs_.size() == 1) return visit(packs_.front(), workers_);
    const Workers alone = workers_.alone();
    workers_.forEach(packs_.size(), packs_.front().nodes.work(),
                     [&](std::size_t at) { visit(packs_[at], alone); });
  }

  void formPacks() {
    std::vector<AwakeBody*>& bodies = solver_.bodies_;
    bodies.clear();
    for (const Task& task : tasks_)
      bodies.insert(bodies.end(), task.island->bodies.begin(), task.island->bodies.end());
    const auto elementsOf = [](const AwakeBody* body) { return &body->tears.elements(); };
    if (!std::ranges::is_sorted(bodies, {}, elementsOf)) std::ranges::sort(bodies, {}, elementsOf);

    std::size_t used = 0;
    for (auto first = bodies.begin(); first != bodies.end(); ++used) {
      const auto most = first + std::min<std::ptrdiff_t>(kSoftLanes, bodies.end() - first);
      auto count =
          static_cast<std::size_t>(std::find_if(first, most,
                                                [&](const AwakeBody* body) {
                                                  return elementsOf(body) != elementsOf(*first);
                                                }) -
                                   first);
      if (count < NodePack::kFewestSideBySide || (*first)->size() > SoftElements::kMostSideBySide)
        count = 1;
      if (used == solver_.packs_.size()) solver_.packs_.emplace_back();
      Pack& pack = solver_.packs_[used];
      pack.bodies = {first, count};
      pack.nodes.layOut(*elementsOf(*first), (*first)->size(), count);
      first += static_cast<std::ptrdiff_t>(count);
    }
    packs_ = std::span(solver_.packs_).first(used);
  }

  void load(Pack& pack, const Workers& workers) const {
    pack.sumsForces = pack.dampsFlexing = false;
    bool measuresLinks = false;
    for (std::size_t lane = 0; lane < pack.bodies.size(); ++lane) {
      AwakeBody& body = *pack.bodies[lane];
      body.nodes = pack.nodes.nodesOf(lane);
      readNodes(substep_.bodies, body, workers);
      if (body.shape->catchesAir())
        catchAir(body, substep_.bodies, substep_.air, substep_.h(), pack.scratch, workers);
      startPins(body, substep_.bodies, substep_.settings, substep_.index);
      body.tethers.update(substep_.bodies, *body.entry, body.pins, body.tears);
      body.drift = body.nodes.velocity(0) + body.nodes.vector(kKick, 0);
      body.isSurfaceFitted = false;
      body.error = {};
      body.depths = {};
      if (substep_.collidersMove) body.withColliders.slack = -1;
      pack.nodes.setDrift(lane, body.drift);
      for (std::size_t group = 0; group < kStiffnessGroups; ++group)
        pack.nodes.setGroup(lane, group, body.plan.stiffness[group], body.plan.viscosity[group]);
      const double flexViscosity =
          body.plan.flexViscosity(*body.shape, body.mobility, substep_.h());
      pack.nodes.setGroup(lane, kFlex, 0, flexViscosity * 2 * cycles_);  // For half a cycle.
      pack.dampsFlexing |= flexViscosity != 0;
      pack.sumsForces |= body.plan.dampsModes();
      measuresLinks |= body.plan.softensLinks || body.shape->mayTear();
    }
    pack.nodes.setMeasuresLinks(measuresLinks || pack.sumsForces);
    if (substep_.obstacles.empty() && tasks_.front().island->pairs.empty()) return;
    pack.nodes.findSpreads(workers);
    for (std::size_t lane = 0; lane < pack.bodies.size(); ++lane)
      pack.bodies[lane]->spread = std::sqrt(pack.nodes.tally().squaredSpread[lane]);
  }

  int mostCycles() const { return substep_.cyclesFor(substep_.limits.most); }

  bool raisesForSpeed(Task& task) const {
    double needed = 0;
    for (const SoftPair& pair : task.island->pairs) {
      const double closing = pair.closingSpeed() * substep_.h();
      if (closing > pair.contacts.slack)
        needed = std::max(needed, closing / (kMostClosing * pair.thickness));
    }
    const int cycles = static_cast<int>(std::min<double>(std::ceil(needed), mostCycles()));
    task.leastCycles = std::max(task.leastCycles, cycles);
    return cycles > cycles_;
  }

  void findStalePairs(const SoftIsland& island) {
    auto& stale = solver_.stale_;
    stale.clear();
    for (SoftPair& pair : island.pairs) {
      const double travel = pair.closingSpeed() * h_;
      pair.contacts.slack -= travel;
      if (pair.contacts.slack >= 0) continue;
      stale.emplace_back(&pair, travel);
      pair.a->fitSurface();
      if (pair.b != nullptr) pair.b->fitSurface();
    }
    workers_.forRanges(stale.size(),
                       Workers::tasksFor(kWorkPerSearch * static_cast<double>(stale.size())),
                       [&](std::size_t begin, std::size_t end) {
                         for (; begin < end; ++begin)
                           stale[begin].first->findContacts(stale[begin].second);
                       });
  }

  void findColliders(Pack& pack, int cycle) const {
    if (substep_.obstacles.empty()) return;
    const double elapsed = cycle * h_;
    const double restOfStep =
        substep_.h() * (substep_.settings.substeps - substep_.index) - elapsed;
    for (AwakeBody* body : pack.bodies) {
      if (body->radius == 0) continue;
      ContactSet& contacts = body->withColliders;
      contacts.slack -= (lengthOf(body->drift) + body->spread + body->colliderSpeed) * h_;
      if (!(contacts.slack >= 0))
        pack.search.find(substep_.obstacles, {elapsed, h_, substep_.h(), restOfStep}, *body);
      contacts.openWithColliders(h_);
    }
  }

  /// As ContactSet::press, for the solids that the pack's bodies touch or are attached to.
  void pressSolids(const Pack& pack, double seconds, double ago) const {
    const auto isDue = [&](const AwakeBody& body) {
      return std::ranges::count(pack.bodies, &body) != 0 &&
             body.plan.flexViscosity(*body.shape, body.mobility, substep_.h()) != 0;
    };
    const SoftIsland& island = *tasks_.front().island;
    for (const SoftPair& pair : island.pairs) {
      if (pair.isWithSolid() && isDue(*pair.a))
        pair.contacts.press(pair.a->nodes, pair.a->withColliders, seconds, ago);
    }
    for (SoftJoint& joint : island.joints) {
      if (!joint.isOnSolid() || !isDue(joint.body())) continue;
      if (ago == 0) joint.foreseePull();
      joint.press(seconds, ago);
    }
  }

  void move(Pack& pack, int cycle, const Workers& workers) const {
    pack.nodes.findForces(workers);
    if (pack.sumsForces) pack.nodes.sumForces(workers);
    const PackTally& tally = pack.nodes.tally();
    for (std::size_t lane = 0; lane < pack.bodies.size(); ++lane) {
      AwakeBody& body = *pack.bodies[lane];
      body.error.see(*body.shape, body.plan, tally, lane);
      if (pack.sumsForces)
        pack.nodes.setForceScale(lane, body.plan.forceScale(tally, lane, h_, mostResponse_));
    }
    // The hinges see the velocities halfway through the cycle, and would take a load for a flexing.
    const bool dampsFlexing = pack.dampsFlexing && cycle == 0;
    if (dampsFlexing) pressSolids(pack, h_ / 2, 0);
    pack.nodes.advance(h_, 1.0 / cycles_, dampsFlexing, workers);
    if (dampsFlexing) pressSolids(pack, -h_ / 2, h_);
    for (std::size_t lane = 0; lane < pack.bodies.size(); ++lane) {
      AwakeBody& body = *pack.bodies[lane];
      body.spread = std::sqrt(tally.squaredSpread[lane]);
      body.isSurfaceFitted = false;
      if (body.shape->hasPressure())
        keepVolume(body, h_, substep_.limits.longestSubstep, pack.scratch);
      body.tethers.pull(body.nodes, h_, workers);
    }
  }

  void stopAtColliders(const Pack& pack, int cycle, bool isLast) const {
    for (AwakeBody* body : pack.bodies) {
      if (body->withColliders.all().empty()) continue;
      const ContactSet::Sides sides{body->nodes, {}, nullptr, body->radius, h_, mostPush_};
      if (isLast) body->withColliders.settleFacets(sides);
      body->depths.see(cycle, body->withColliders.solve(sides, isLast));
    }
  }

  /// Returns whether they need another pass.
  bool refineSolids(const SoftIsland& island, bool goesBack) const {
    double worst = 0;
    for (SoftPair& pair : island.pairs) {
      if (pair.isWithSolid())
        worst = std::max(worst, pair.contacts.refine(pair.sides(h_, mostPush_),
                                                     pair.a->withColliders, goesBack));
    }
    return worst > kMostWrongLoad;
  }

  /// Colliders have the last word, and also answer the warm start.
  void couple(const SoftIsland& island, int cycle) {
    const double shareLeft = 1 - (cycle + 1.0) / cycles_;
    for (SoftGuest& guest : island.guests) guest.advance(h_, 1.0 / cycles_);
    for (SoftPair& pair : island.pairs) {
      if (pair.parting != Vec3{}) pair.part(h_, substep_.settings.contacts.maxSeparationSpeed);
      pair.contacts.warmStart(pair.sides(h_, mostPush_));
    }
    warmStartBearings(island.bearings, h_);
    const auto hold = [&](bool isLast) {
      for (const SoftJoint& joint : island.joints) joint.solve(h_, shareLeft);
      // Joints that share a guest disturb each other. A pass back mends that, and adds no energy.
      for (std::size_t left = island.joints.size(); left > 1; --left)
        island.joints[left - 2].solve(h_, shareLeft);
      for (SoftGuest& guest : island.guests) guest.restOnSupports(h_);
      solveBearings(island.bearings, h_);
      forEachPack([&](Pack& pack, const Workers&) { stopAtColliders(pack, cycle, isLast); });
    };
    if (!island.pairs.empty()) hold(false);
    // The last pass goes forward. If all did, they would feed a vibration through the warm start.
    for (int left = kMostRefinements; left != 0 && refineSolids(island, true); --left) {
      hold(false);
      refineSolids(island, false);
      hold(false);
    }
    for (SoftPair& pair : island.pairs)
      pair.a->depths.see(cycle, pair.contacts.solve(pair.sides(h_, mostPush_), true));
    hold(true);
    double ofGuests = 0;
    for (SoftGuest& guest : island.guests) ofGuests += guest.endCycle(h_);
    mostResponse_ = ofGuests > 0 ? ofGuests + ofWeight_ : kInfinity;
  }

  static void measureEnd(Pack& pack, const Workers& workers) {
    if (std::ranges::none_of(pack.bodies,
                             [](const AwakeBody* body) { return body->plan.softensLinks; }))
      return;
    pack.nodes.findForces(workers);
    pack.nodes.sumForces(workers);
    for (std::size_t lane = 0; lane < pack.bodies.size(); ++lane) {
      AwakeBody& body = *pack.bodies[lane];
      if (body.plan.softensLinks) body.error.see(*body.shape, body.plan, pack.nodes.tally(), lane);
    }
  }

  /// Whether more cycles would keep it from sinking into what it touches.
  bool raisesForDepth(Task& task) const {
    double start = 0;
    double worst = 0;
    for (const AwakeBody* body : task.island->bodies) {
      start = std::max(start, body->depths.start);
      worst = std::max(worst, body->depths.worst);
    }
    const double sinking = (worst - start) / std::max(kMostDepth - start, kLeastSinking);
    if (!(sinking > 1 && sinking < 0.8 * task.lastSinking) || cycles_ >= mostCycles()) return false;
    task.lastSinking = sinking;
    task.leastCycles = static_cast<int>(
        std::min<double>(cycles_ * std::clamp(sinking * 1.5, 2.0, 4.0), mostCycles()));
    return true;
  }

  bool isGoodEnough(Task& task) const {
    const SoftIsland& island = *task.island;
    if (const std::optional<double> share = trueShareOfMotion(island, substep_.h())) {
      if (!std::exchange(task.relaxes, true)) return drop(island);
      keepShareOfMotion(island, *share);
    }
    const auto needsLoad = [](const AwakeBody* body) { return body->error.needsLoad(body->plan); };
    const SofteningError::Load load = std::ranges::any_of(island.bodies, needsLoad)
                                          ? loadOn(island, substep_.h())
                                          : SofteningError::Load{};
    bool isGood = !raisesForDepth(task);
    for (AwakeBody* body : island.bodies)
      isGood &= body->error.review(*body->shape, body->plan, load, substep_.limits, substep_.h(),
                                   task.retries, body->pace);
    if (isGood) return true;
    ++task.retries;
    return drop(island);
  }

  static bool drop(const SoftIsland& island) {
    for (AwakeBody* body : island.bodies) body->withColliders.dropAttempt();
    for (SoftPair& pair : island.pairs) pair.contacts.dropAttempt();
    return false;
  }

  void keep(const SoftIsland* island) {
    BodyArena& bodies = substep_.bodies;
    for (AwakeBody* body : island->bodies) {
      endPins(*body, bodies, substep_.settings, substep_.index);
      body->withColliders.keepAttempt();
      body->wantedCycles =
          std::max({body->wantedCycles, body->plan.wantedCycles, body->error.wantedCycles()});
      if (body->error.worstStrain() > body->shape->properties.tearStrain * kNearTearing)
        body->tears.tear(body->nodes);
      if (writeNodes(bodies, *body, workers_)) continue;
      for (const std::uint32_t row : body->rows) reportIfNonFinite(bodies, row, overflow);
    }
    for (SoftPair& pair : island->pairs) pair.contacts.keepAttempt();
    keepBearings(island->bearings);
    for (SoftGuest& guest : island->guests) {
      guest.store(bodies, substep_.h());
      reportIfNonFinite(bodies, guest.row, overflow);
    }
  }

  IslandSolver& solver_;
  const SoftSubstep& substep_;
  std::span<Task> tasks_;
  const Workers& workers_;
  const int cycles_;
  const double h_;
  const double mostPush_;
  std::span<Pack> packs_;
  // As PackTally::response: of the forces on the guests in the last cycle, and of the kicks.
  double mostResponse_ = kInfinity;
  double ofWeight_ = 0;
};

void IslandSolver::solve(const SoftSubstep& substep, IslandGroup group, const Workers& workers,
                         Overflow& earliest) {
  tasks_.clear();
  for (const SoftIsland& island : group) tasks_.push_back({&island});
  while (!tasks_.empty()) {
    for (Task& task : tasks_) {
      task.cycles = task.leastCycles;
      for (AwakeBody* body : task.island->bodies) {
        body->plan = SoftPlan(*body->shape, body->pace, body->mobility, substep.limits);
        body->plan.relaxes = task.relaxes && body->plan.dampsJerks;
        task.cycles = std::max(task.cycles, substep.cyclesFor(body->plan.cycles));
      }
    }
    std::ranges::sort(tasks_, {}, &Task::cycles);
    for (auto first = tasks_.begin(); first != tasks_.end();) {
      const auto last = std::ranges::upper_bound(tasks_, first->cycles, {}, &Task::cycles);
      Attempt attempt(*this, substep, {first, last}, workers);
      attempt.run();
      keepEarliest(earliest, attempt.overflow);
      first = last;
    }
    std::erase_if(tasks_, [](const Task& task) { return task.island == nullptr; });
  }
}

}  // namespace fieldstep::detail
