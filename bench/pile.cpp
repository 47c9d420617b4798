// The pile: beside Jolt and Bullet, and at two sizes.

#include "bench/contest.h"
#include "bench/pile_scene.h"
#include "fieldstep/executor.h"
#include "fieldstep/world.h"

namespace fieldstep::bench {
namespace {

constexpr int kSettlingSteps = 200;
constexpr int kTimedSteps = 60;
static_assert(kTimedSteps % kRounds == 0);

enum class Bodies { RigidSpheres, Particles };

class NativePile final : public PileEngine {
 public:
  NativePile(const PileScene& scene, Bodies kind, std::size_t threads) {
    world_.setExecutor(makeExecutor(threads));
    const ContactProperties contact{.friction = PileScene::kFriction};
    for (const auto& [center, halfExtents] : scene.slabs) {
      world_.addRigidBody({.type = BodyType::Static, .pose = {center}},
                          {{.shape = Box{halfExtents}, .contact = contact}});
    }
    const std::vector<Collider> ball{{.shape = Sphere{PileScene::kRadius}, .contact = contact}};
    const MassProperties solid = massPropertiesOf(ball, Dimension::Three, 1);
    for (const Vec3 position : scene.start) {
      spheres_.push_back(
          kind == Bodies::RigidSpheres
              ? world_.addRigidBody({.pose = {position}, .massProperties = solid}, ball)
              : world_.addBody(
                    {.position = position, .radius = PileScene::kRadius, .contact = contact}));
    }
  }

  void step() override { world_.step(); }
  Vec3 position(std::size_t sphere) const override { return world_.position(spheres_[sphere]); }

 private:
  World world_{
      {.dt = PileScene::kDt, .gravity = {0, PileScene::kGravityY, 0}, .sleep = {.enabled = false}}};
  std::vector<BodyHandle> spheres_;
};

std::vector<Vec3> positionsIn(const PileEngine& engine, const PileScene& scene) {
  std::vector<Vec3> all(scene.start.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = engine.position(i);
  return all;
}

/// Particles cannot roll off each other, so the lattice would stand as columns, with half of the
/// contacts. They start from the pile that rigid spheres make of it.
PileScene collapsed(PileScene scene, std::size_t threads) {
  NativePile spheres(scene, Bodies::RigidSpheres, threads);
  for (int step = 0; step < kSettlingSteps; ++step) spheres.step();
  scene.start = positionsIn(spheres, scene);
  return scene;
}

using MakeEngine = std::function<std::unique_ptr<PileEngine>(const PileScene&)>;

class Pile final : public Trial {
 public:
  Pile(std::size_t count, const MakeEngine& make) : scene_(count), engine_(make(scene_)) {}

  double run() override {
    engine_->step();
    return static_cast<double>(scene_.start.size());
  }

  /// Piles are chaotic, so engines agree on no more than how high they stand. Bullet's sinks
  /// into itself, by nearly 4 m.
  std::vector<double> answer() override {
    for (int step = 1; step < kSettlingSteps; ++step) engine_->step();
    return {stepAndMeasure().meanHeight};
  }
  double tolerance() const override { return 5; }

  std::vector<Measure> quality() override {
    const PileQuality quality = stepAndMeasure();
    return {{"mean overlap, m", quality.meanOverlap},
            {"worst overlap, m", quality.worstOverlap},
            {"mean speed, m/s", quality.meanSpeed},
            {"escaped", static_cast<double>(quality.escaped)},
            {"overlaps per body", quality.pairsPerBody},
            {"mean height, m", quality.meanHeight}};
  }

 private:
  PileQuality stepAndMeasure() {
    const std::vector<Vec3> before = positionsIn(*engine_, scene_);
    engine_->step();
    return measurePile(scene_, before, positionsIn(*engine_, scene_));
  }

  PileScene scene_;
  std::unique_ptr<PileEngine> engine_;
};

Contender pile(const std::string& name, std::size_t count, const MakeEngine& make) {
  return {name, [=] { return std::make_unique<Pile>(count, make); }};
}

MakeEngine native(Bodies kind, std::size_t threads) {
  return [=](const PileScene& scene) {
    return std::make_unique<NativePile>(
        kind == Bodies::Particles ? collapsed(scene, threads) : scene, kind, threads);
  };
}

Contest pileContest(const std::string& name, std::size_t count) {
  return {name,
          {
              pile("spheres", count, native(Bodies::RigidSpheres, 1)),
              pile("spheres, 2 threads", count, native(Bodies::RigidSpheres, 2)),
              pile("particles", count, native(Bodies::Particles, 1)),
              pile("particles, 2 threads", count, native(Bodies::Particles, 2)),
#if defined(FIELDSTEP_BENCH_JOLT)
              pile("Jolt", count, [](const PileScene& scene) { return makeJoltPile(scene, 1); }),
              pile("Jolt, 2 threads", count,
                   [](const PileScene& scene) { return makeJoltPile(scene, 2); }),
#endif
#if defined(FIELDSTEP_BENCH_BULLET)
              pile("Bullet", count, makeBulletPile),
#endif
          }};
}

Contest sizeContest(const std::string& name, Bodies kind) {
  return {name, {pile("1,000", 1'000, native(kind, 1)), pile("100,000", 100'000, native(kind, 1))}};
}

}  // namespace

Table pileTable() {
  return {.key = "pile",
          .title = "Pile",
          .contests = {pileContest("1,000", 1'000), pileContest("20,000", 20'000)},
          .ratios = {{"spheres / Jolt", "spheres", {"Jolt"}},
                     {"both on 2 threads", "spheres, 2 threads", {"Jolt, 2 threads"}},
                     {"spheres / Bullet", "spheres", {"Bullet"}},
                     {"particles / Jolt", "particles", {"Jolt"}},
                     {"spheres, 2 threads / 1", "spheres, 2 threads", {"spheres"}}},
          .stepsPerTurn = kTimedSteps / kRounds};
}

Table pileSizeTable() {
  return {.key = "pile-size",
          .title = "Cost per body of a pile",
          .contests = {sizeContest("spheres", Bodies::RigidSpheres),
                       sizeContest("particles", Bodies::Particles)},
          .ratios = {{"100,000 / 1,000", "100,000", {"1,000"}}}};
}

}  // namespace fieldstep::bench
