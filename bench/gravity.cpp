// Gravity fields: a few that reach every body, and many small zones.

#include "bench/peers/gravity_loops.h"
#include "bench/peers/swirl_loops.h"
#include "bench/swirl_trial.h"
#include "fieldstep/fieldstep.h"

namespace fieldstep::bench {
namespace {

constexpr std::size_t kZones = 500;
constexpr double kZoneRange = 7.8;  // So that together they have the volume of the bodies' cube.
/// Our bodies are put back after this many steps, before falling out of the zones can speed them
/// up.
constexpr int kStepsPerRun = kLongCall;

std::vector<Planet> zones() {
  const Doubles centers = scatter(kZones, 50, 4);
  std::vector<Planet> all;
  for (const Vec3 center : Vec3View(centers.data(), kZones))
    all.push_back({center, 4, 1, kZoneRange});
  return all;
}

enum class Workload { Orbits, Zones };

class GravityWorld final : public SwirlTrial {
 public:
  GravityWorld(std::size_t bodies, Workload workload, std::size_t threads) : SwirlTrial(bodies, 1) {
    world_.setExecutor(makeExecutor(threads));
    world_.addBodies({.positions = {swirlStart(count).data(), count}});
    if (workload == Workload::Zones) {
      world_.setSettings({.dt = kDt, .substeps = 1, .gravity = {0, kGravityY, 0}});
      for (const Planet& zone : zones()) {
        world_.addGravityField(
            {.strength = zone.strength, .range = zone.range, .position = zone.center});
      }
    } else {
      for (const Planet& planet : kPlanets) {
        world_.addGravityField({.strength = planet.strength,
                                .falloff = GravityFalloff::InverseSquare,
                                .radius = planet.radius,
                                .combine = GravityCombine::Add,
                                .position = planet.center});
      }
    }
    world_.saveSnapshot(start_);
  }

 private:
  void call() override {
    if (world_.stepCount() == kStepsPerRun) world_.restoreSnapshot(start_);
    world_.step();
  }
  Vec3 position(std::size_t body) const override { return world_.positions()[body]; }

  World world_{{.dt = kDt, .substeps = kOrbitSubsteps, .gravity = {}}};
  Snapshot start_;
};

class GravityLoop final : public SwirlTrial {
 public:
  using Step = std::function<void(double* positions, double* velocities, std::size_t count)>;

  GravityLoop(std::size_t bodies, Step step) : SwirlTrial(bodies, 1), step_(std::move(step)) {}

 private:
  void call() override { step_(positions_.data(), velocities_.data(), count); }
  Vec3 position(std::size_t body) const override {
    return Vec3View(positions_.data(), count)[body];
  }

  Step step_;
  Doubles positions_ = swirlStart(count);
  Doubles velocities_ = Doubles(3 * count, defaultArenaMemory());
};

class DividerFloor final : public Trial {
 public:
  double run() override {
    constexpr std::size_t kBodies = 4000;
    rootAndDivide(kBodies * std::size(kPlanets) * kOrbitSubsteps);
    return kBodies;
  }
  std::vector<double> answer() override { return {}; }
};

Contest contest(const char* name, std::size_t count, Workload workload) {
  Contest contest{
      name,
      {{"step", [=] { return std::make_unique<GravityWorld>(count, workload, 1); }},
       {"step, 2 threads", [=] { return std::make_unique<GravityWorld>(count, workload, 2); }}}};
  const auto enter = [&](const char* peer, const GravityLoop::Step& step) {
    contest.contenders.push_back(
        {peer, [=] { return std::make_unique<GravityLoop>(count, step); }});
  };
  if (workload == Workload::Zones) {
    enter("blocked loop", [all = zones()](double* p, double* v, std::size_t n) {
      stepUnderEveryZone(all, p, v, n);
    });
  } else {
    enter("plain loop", orbitStep);
    enter("blocked loop", blockedOrbitStep);
    contest.contenders.push_back(
        {"divider floor", [] { return std::make_unique<DividerFloor>(); }});
  }
  return contest;
}

}  // namespace

Table gravityTable() {
  return {.key = "gravity",
          .title = "Gravity",
          .contests = {contest("orbits, 4,000", 4'000, Workload::Orbits),
                       contest("orbits, 1,000,000", 1'000'000, Workload::Orbits),
                       contest("zones, 4,000", 4'000, Workload::Zones),
                       contest("zones, 100,000", 100'000, Workload::Zones)},
          .ratios = {{"step / plain loop", "step", {"plain loop"}},
                     {"step / blocked loop", "step", {"blocked loop"}},
                     {"step / divider floor", "step", {"divider floor"}},
                     {"2 threads / 1", "step, 2 threads", {"step"}}}};
}

}  // namespace fieldstep::bench
