// A pyramid, a pile of mixed solids and ragdolls, beside Jolt.

#include <algorithm>
#include <numeric>

#include "bench/contest.h"
#include "bench/solid_quality.h"
#include "fieldstep/executor.h"
#include "fieldstep/world.h"

namespace fieldstep::bench {
namespace {

constexpr int kSolidSteps = 90;
static_assert(kSolidSteps % kRounds == 0);

class NativeSolids final : public SolidEngine {
 public:
  NativeSolids(const SolidScene& scene, std::size_t threads) {
    world_.setExecutor(makeExecutor(threads));
    const ContactProperties contact{.friction = SolidScene::kFriction};
    for (const auto& [center, halfExtents] : scene.slabs) {
      world_.addRigidBody({.type = BodyType::Static, .pose = {center}},
                          {{.shape = Box{halfExtents}, .contact = contact}});
    }
    for (const SolidScene::Solid& solid : scene.solids) {
      std::vector<Collider> colliders = scene.forms[solid.form];
      for (Collider& collider : colliders) {
        collider.density = SolidScene::kDensity;
        collider.contact = contact;
      }
      solids_.push_back(world_.addRigidBody(
          {.pose = solid.start, .massProperties = massPropertiesOf(colliders)}, colliders));
      if (!solid.parent) continue;
      Joint joint = solid.joint;
      joint.a = solids_.back();
      joint.b = solids_[*solid.parent];
      world_.addJoint(joint);
    }
  }

  void step() override { world_.step(); }
  Pose pose(std::size_t solid) const override { return world_.pose(solids_[solid]); }

 private:
  World world_{{.dt = SolidScene::kDt,
                .gravity = {0, SolidScene::kGravityY, 0},
                .sleep = {.enabled = false}}};
  std::vector<BodyHandle> solids_;
};

using MakeSolidEngine = std::function<std::unique_ptr<SolidEngine>(const SolidScene&)>;

struct SolidWork {
  std::function<SolidScene()> scene;
  /// A small scene of the same kind, on which the engines must agree.
  std::function<SolidScene()> sample;
  double tolerance = 0;  ///< m. Heaps are chaotic, so it is a good part of a body's size.
};

/// A scene in an engine.
class SolidRun {
 public:
  SolidRun(SolidScene scene, const MakeSolidEngine& make)
      : scene_(std::move(scene)), engine_(make(scene_)) {}

  const SolidScene& scene() const { return scene_; }

  void advance(int steps) {
    for (int step = 0; step < steps; ++step) engine_->step();
  }

  std::vector<Pose> poses() const {
    std::vector<Pose> all(scene_.solids.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = engine_->pose(i);
    return all;
  }

  SolidQuality stepAndMeasure() {
    const std::vector<Pose> before = poses();
    advance(1);
    return measureSolids(scene_, before, poses());
  }

 private:
  SolidScene scene_;
  std::unique_ptr<SolidEngine> engine_;
};

class SolidTrial final : public Trial {
 public:
  SolidTrial(SolidWork work, int untimedSteps, MakeSolidEngine make)
      : work_(std::move(work)), untimedSteps_(untimedSteps), make_(std::move(make)) {}

  std::vector<double> answer() override {
    SolidRun sample(work_.sample(), make_);
    sample.advance(kSolidSteps);
    const SolidQuality quality = sample.stepAndMeasure();
    return {quality.meanHeight, quality.worstGap, static_cast<double>(quality.escaped)};
  }
  double tolerance() const override { return work_.tolerance; }

  void prepare() override {
    run_ = std::make_unique<SolidRun>(work_.scene(), make_);
    run_->advance(untimedSteps_);
  }

  double run() override {
    run_->advance(1);
    return static_cast<double>(run_->scene().solids.size());
  }

  std::vector<Measure> quality() override {
    const SolidQuality quality = run_->stepAndMeasure();
    std::vector<Measure> measures;
#if defined(FIELDSTEP_BENCH_JOLT)
    const std::vector<double> overlaps = deepestOverlaps(run_->scene(), run_->poses());
    const double total = std::accumulate(overlaps.begin(), overlaps.end(), 0.0);
    measures = {{"mean overlap, m", total / static_cast<double>(overlaps.size())},
                {"worst overlap, m", *std::max_element(overlaps.begin(), overlaps.end())}};
#endif
    measures.push_back({"mean speed, m/s", quality.meanSpeed});
    measures.push_back({"mean spin, rad/s", quality.meanSpin});
    if (run_->scene().solids.back().parent) {
      measures.push_back({"worst joint gap, m", quality.worstGap});
      measures.push_back({"worst past a limit, rad", quality.worstExcess});
    }
    measures.push_back({"escaped", static_cast<double>(quality.escaped)});
    measures.push_back({"mean height, m", quality.meanHeight});
    return measures;
  }

 private:
  SolidWork work_;
  int untimedSteps_;
  MakeSolidEngine make_;
  std::unique_ptr<SolidRun> run_;
};

std::unique_ptr<SolidEngine> makeNativeSolids(const SolidScene& scene, std::size_t threads) {
  return std::make_unique<NativeSolids>(scene, threads);
}

Contest solidContest(const std::string& name, const SolidWork& work, int untimedSteps) {
  const auto contender = [&](const std::string& label, auto make, std::size_t threads) {
    const MakeSolidEngine engine = [=](const SolidScene& scene) { return make(scene, threads); };
    return Contender{label,
                     [=] { return std::make_unique<SolidTrial>(work, untimedSteps, engine); }};
  };
  return {name,
          {
              contender("ours", makeNativeSolids, 1),
              contender("ours, 2 threads", makeNativeSolids, 2),
#if defined(FIELDSTEP_BENCH_JOLT)
              contender("Jolt", makeJoltSolids, 1),
              contender("Jolt, 2 threads", makeJoltSolids, 2),
#endif
          }};
}

}  // namespace

Table solidTable() {
  const SolidWork pyramid{[] { return pyramidScene(15); }, [] { return pyramidScene(3); }, 0.05};
  const SolidWork pile{[] { return mixedPileScene(5'000, 20); },
                       [] { return mixedPileScene(48, 4); }, 0.2};
  const SolidWork ragdolls{[] { return ragdollScene(100); }, [] { return ragdollScene(2); }, 0.05};
  return {.key = "solids",
          .title = "Solids",
          .contests = {solidContest("pyramid", pyramid, 300),
                       solidContest("pile, collapsing", pile, 45),
                       solidContest("pile, settled", pile, 420),
                       solidContest("ragdolls, falling", ragdolls, 15),
                       solidContest("ragdolls, at rest", ragdolls, 420)},
          .ratios = {{"ours / Jolt", "ours", {"Jolt"}},
                     {"both on 2 threads", "ours, 2 threads", {"Jolt, 2 threads"}},
                     {"2 threads / 1", "ours, 2 threads", {"ours"}}},
          .stepsPerTurn = kSolidSteps / kRounds};
}

}  // namespace fieldstep::bench
