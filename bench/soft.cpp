// Cloth and jellies, beside Jolt and Bullet.

#include <limits>

#include "bench/contest.h"
#include "bench/soft_scene.h"
#include "fieldstep/executor.h"
#include "fieldstep/world.h"

namespace fieldstep::bench {
namespace {

constexpr int kSoftSteps = 120;
static_assert(kSoftSteps % kRounds == 0);

class NativeSoft final : public SoftEngine {
 public:
  NativeSoft(const SoftScene& scene, std::size_t threads)
      : world_({.dt = SoftScene::kDt,
                .substeps = scene.substeps,
                .gravity = {0, SoftScene::kGravityY, 0},
                .sleep = {.enabled = false}}) {
    world_.setExecutor(makeExecutor(threads));
    const ContactProperties contact{.friction = SoftScene::kFriction};
    if (scene.groundReach > 0) {
      world_.addRigidBody({.type = BodyType::Static}, {{.shape = Plane{}, .contact = contact}});
    }
    for (const Vec3 inward : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}}) {
      if (scene.binHalfWidth == 0) break;
      const Pose wall{inward * -scene.binHalfWidth, {inward.z, 0, -inward.x, 1}};
      world_.addRigidBody({.type = BodyType::Static, .pose = wall},
                          {{.shape = Plane{}, .contact = contact}});
    }
    for (const Vec3 origin : scene.origins) {
      copies_.push_back(world_.addSoftBody(scene.shape, {.pose = {origin},
                                                         .particleMass = scene.particleMass,
                                                         .radius = scene.radius,
                                                         .contact = contact,
                                                         .tethers = scene.tethers}));
      for (const std::uint32_t pin : scene.pins) {
        const BodyHandle particle = world_.particles(copies_.back())[pin];
        world_.pin(particle, world_.position(particle));
      }
    }
  }

  void step() override { world_.step(); }

  Vec3 position(std::size_t copy, std::size_t particle) const override {
    return world_.position(world_.particles(copies_[copy])[particle]);
  }

 private:
  World world_;
  std::vector<SoftBodyHandle> copies_;
};

using MakeSoftEngine = std::function<std::unique_ptr<SoftEngine>(const SoftScene&)>;

/// A row of a table.
struct SoftWork {
  std::function<SoftScene()> scene;
  /// After this many the engines must agree. Few for a large scene: it is slow, and may diverge.
  int checkedSteps = 0;
};

class SoftTrial final : public Trial {
 public:
  SoftTrial(const SoftWork& work, MakeSoftEngine make)
      : scene_(work.scene()),
        checkedSteps_(work.checkedSteps),
        make_(std::move(make)),
        engine_(make_(scene_)) {}

  double run() override {
    engine_->step();
    return static_cast<double>(scene_.origins.size() * scene_.shape.links().size()) *
           scene_.substeps;
  }

  /// In a world of its own, so that the timed steps start from rest.
  std::vector<double> answer() override {
    const std::unique_ptr<SoftEngine> engine = make_(scene_);
    for (int step = 0; step < checkedSteps_; ++step) engine->step();
    const SoftQuality quality = measureSoft(*engine, scene_);
    return {quality.meanHeight, quality.meanStrain};
  }
  double tolerance() const override { return 0.005; }

  std::vector<Measure> quality() override {
    const SoftQuality quality = measureSoft(*engine_, scene_);
    std::vector<Measure> measures{{"mean strain, %", 100 * quality.meanStrain},
                                  {"worst strain, %", 100 * quality.worstStrain},
                                  {"mean height, m", quality.meanHeight},
                                  {"mean speed, m/s", quality.meanSpeed}};
    if (!scene_.shape.tetrahedra().empty()) {
      measures.push_back({"volume error, %", 100 * quality.volumeError});
    }
    if (quality.diverged) {
      for (Measure& measure : measures) measure.value = std::numeric_limits<double>::quiet_NaN();
    }
    return measures;
  }

 private:
  SoftScene scene_;
  int checkedSteps_;
  MakeSoftEngine make_;
  std::unique_ptr<SoftEngine> engine_;
};

Contender soft(const std::string& name, const SoftWork& work, const MakeSoftEngine& make) {
  return {name, [=] { return std::make_unique<SoftTrial>(work, make); }};
}

MakeSoftEngine nativeSoft(std::size_t threads) {
  return [=](const SoftScene& scene) { return std::make_unique<NativeSoft>(scene, threads); };
}

#if defined(FIELDSTEP_BENCH_JOLT)
MakeSoftEngine joltSoft(std::size_t threads) {
  return [=](const SoftScene& scene) { return makeJoltSoft(scene, threads); };
}
#endif

Contest clothContest(const std::string& name, std::size_t side, double compliance,
                     int checkedSteps) {
  const SoftWork plain{[=] { return clothScene(side, compliance, false); }, checkedSteps};
  const SoftWork tethered{[=] { return clothScene(side, compliance, true); }, checkedSteps};
  return {name,
          {
              soft("ours", plain, nativeSoft(1)),
              soft("ours, 2 threads", plain, nativeSoft(2)),
              soft("ours, tethers", tethered, nativeSoft(1)),
#if defined(FIELDSTEP_BENCH_JOLT)
              soft("Jolt", plain, joltSoft(1)),
              soft("Jolt, tethers", tethered, joltSoft(1)),
#endif
#if defined(FIELDSTEP_BENCH_BULLET)
              soft("Bullet", plain, makeBulletSoft),
#endif
          }};
}

Contest jellyContest(const std::string& name, std::size_t count, int checkedSteps) {
  const SoftWork work{[=] { return jellyScene(count); }, checkedSteps};
  return {name,
          {
              soft("ours", work, nativeSoft(1)),
              soft("ours, 2 threads", work, nativeSoft(2)),
#if defined(FIELDSTEP_BENCH_JOLT)
              soft("Jolt", work, joltSoft(1)),
              soft("Jolt, 2 threads", work, joltSoft(2)),
#endif
#if defined(FIELDSTEP_BENCH_BULLET)
              soft("Bullet, links only", work, makeBulletSoft),
#endif
          }};
}

/// Jolt's soft bodies pass through each other, and Bullet's have no volume here.
Contest binContest() {
  const SoftWork work{[] { return jellyBinScene(200); }, 2};
  return {"200 in a bin",
          {soft("ours", work, nativeSoft(1)), soft("ours, 2 threads", work, nativeSoft(2))}};
}

}  // namespace

Table clothTable() {
  return {.key = "cloth",
          .title = "Cloth",
          .contests = {clothContest("16 x 16, compliance 0.01", 16, 0.01, 6),
                       clothContest("256 x 256, compliance 0.01", 256, 0.01, 2),
                       clothContest("100 x 100, compliance 0", 100, 0, 2)},
          .ratios = {{"ours / Jolt", "ours", {"Jolt"}},
                     {"ours / Bullet", "ours", {"Bullet"}},
                     {"2 threads / 1", "ours, 2 threads", {"ours"}}},
          .stepsPerTurn = kSoftSteps / kRounds,
          .item = "link solved"};
}

Table jellyTable() {
  return {.key = "jellies",
          .title = "Jellies",
          .contests = {jellyContest("20", 20, kSoftSteps), jellyContest("2,000", 2'000, 2),
                       binContest()},
          .ratios = {{"ours / Jolt", "ours", {"Jolt"}},
                     {"both on 2 threads", "ours, 2 threads", {"Jolt, 2 threads"}},
                     {"ours / Bullet", "ours", {"Bullet, links only"}},
                     {"2 threads / 1", "ours, 2 threads", {"ours"}}},
          .stepsPerTurn = kSoftSteps / kRounds};
}

}  // namespace fieldstep::bench
