// The swirl: one world at each size, variants of it, and an ensemble of small worlds.

#include <algorithm>
#include <stdexcept>

#include "bench/peers/swirl_loops.h"
#include "bench/swirl_trial.h"
#include "bench/swirl_world.h"
#include "fieldstep/fieldstep.h"
#include "tests/support/scoped_isa.h"

namespace fieldstep::bench {
namespace {

constexpr std::size_t kEnsembleWorlds = 4096;
constexpr std::size_t kEnsembleBodies = 256;

struct Setup {
  int stepsPerCall = 1;
  std::size_t threads = 1;
  Isa isa = activeIsa();
  ForceField vortex{kSwirlVortex};
  bool ownMasses = false;
};

class OneWorld final : public SwirlTrial {
 public:
  OneWorld(std::size_t bodies, const Setup& setup)
      : SwirlTrial(bodies, setup.stepsPerCall),
        isa_(setup.isa),
        world_(makeSwirl({swirlStart(bodies).data(), bodies}, setup.vortex)) {
    world_.setExecutor(makeExecutor(setup.threads));
    if (setup.ownMasses) giveOwnMasses(world_);
  }

 private:
  void call() override {
    const ScopedIsa isa(isa_);
    world_.advance(stepsPerCall);
  }
  Vec3 position(std::size_t body) const override { return world_.positions()[body]; }

  Isa isa_;
  World world_;
};

class Ensemble final : public SwirlTrial {
 public:
  explicit Ensemble(const Setup& setup)
      : SwirlTrial(kEnsembleWorlds * kEnsembleBodies, setup.stepsPerCall) {
    batch_.setExecutor(makeExecutor(setup.threads));
    const Doubles start = swirlStart(count);
    for (std::size_t i = 0; i < kEnsembleWorlds; ++i) {
      batch_.add(makeSwirl({&start[3 * kEnsembleBodies * i], kEnsembleBodies}, setup.vortex));
    }
  }

  /// The worlds share one strength while they are checked against the single world.
  std::vector<double> answer() override {
    std::vector<double> numbers = SwirlTrial::answer();
    for (std::size_t i = 0; i < batch_.size(); ++i) {
      VortexParameters own = kSwirlVortex;
      own.strength *= 0.5 + static_cast<double>(i) / kEnsembleWorlds;
      batch_[i].fields().setParameters(batch_[i].fields().handleAt(1), own);
    }
    return numbers;
  }

 private:
  void call() override {
    const std::vector<WorldError> errors = batch_.advance(stepsPerCall);
    if (!errors.empty()) throw std::runtime_error(errors.front().message);
  }

  Vec3 position(std::size_t body) const override {
    return batch_[body / kEnsembleBodies].positions()[body % kEnsembleBodies];
  }

  WorldBatch batch_;
};

enum class Loop { Stride3, PerAxis, Blocked, VirtualCalls, MemoryFloor, DividerFloor };

class HandLoop final : public SwirlTrial {
 public:
  HandLoop(std::size_t bodies, Loop loop)
      : SwirlTrial(bodies, loop == Loop::Blocked ? kLongCall : 1),
        loop_(loop),
        positions_(swirlStart(bodies)),
        velocities_(3 * bodies, defaultArenaMemory()) {
    if (!isPerAxis()) return;
    const Doubles stride3 = positions_;
    for (std::size_t i = 0; i < 3 * count; ++i) positions_[i % 3 * count + i / 3] = stride3[i];
  }

  std::vector<double> answer() override {
    return loop_ >= Loop::MemoryFloor ? std::vector<double>() : SwirlTrial::answer();
  }

 private:
  bool isPerAxis() const { return loop_ == Loop::PerAxis || loop_ == Loop::Blocked; }

  void call() override {
    double* p = positions_.data();
    double* v = velocities_.data();
    const PlainField* fields[] = {drag_.get(), vortex_.get()};
    switch (loop_) {
      case Loop::Stride3: return swirlStride3(p, v, count);
      case Loop::PerAxis: return swirlPerAxis(p, v, count, count);
      case Loop::Blocked: return stepInBlocks(p, v);
      case Loop::VirtualCalls: return swirlByVirtualCalls(fields, p, v, count);
      case Loop::MemoryFloor: return touchState(p, v, count);
      case Loop::DividerFloor: return rootAndDivide(count);
    }
  }

  void stepInBlocks(double* p, double* v) const {
    constexpr std::size_t kBlock = 256;
    for (std::size_t first = 0; first < count; first += kBlock) {
      for (int step = 0; step < stepsPerCall; ++step) {
        swirlPerAxis(p + first, v + first, count, std::min(kBlock, count - first));
      }
    }
  }

  Vec3 position(std::size_t body) const override {
    if (!isPerAxis()) return Vec3View(positions_.data(), count)[body];
    return {positions_[body], positions_[count + body], positions_[2 * count + body]};
  }

  Loop loop_;
  Doubles positions_;
  Doubles velocities_;
  std::unique_ptr<PlainField> drag_ = makePlainField(kSwirlDrag);
  std::unique_ptr<PlainField> vortex_ = makePlainField(kSwirlVortex);
};

class CustomVortex final : public CustomField {
 public:
  explicit CustomVortex(bool pure) : pure_(pure) {}

  Vec3 sample(Vec3 position, Vec3 velocity, double time) const override {
    Vec3 value;
    addSwirlVortex(&position.x, &velocity.x, 1, time, &value.x);
    return value;
  }
  void sampleAll(const double* positions, const double* velocities, std::size_t count, double time,
                 double* out) const override {
    addSwirlVortex(positions, velocities, count, time, out);
  }
  bool isPure() const override { return pure_; }
  bool mayThrow() const override { return false; }

 private:
  bool pure_;
};

Contender world(const std::string& name, std::size_t count, const Setup& setup) {
  return {name, [=] { return std::make_unique<OneWorld>(count, setup); }};
}

Contender ensemble(const std::string& name, const Setup& setup) {
  return {name, [=] { return std::make_unique<Ensemble>(setup); }};
}

Contender handLoop(const std::string& name, std::size_t count, Loop loop) {
  return {name, [=] { return std::make_unique<HandLoop>(count, loop); }};
}

}  // namespace

Table swirlTable() {
  Table table{.key = "swirl",
              .title = "Swirl",
              .ratios = {{"step / stride-3 loop", "step", {"stride-3 loop"}},
                         {"step / memory floor", "step", {"memory floor"}},
                         {"advance / better loop", "advance", {"stride-3 loop", "per-axis loop"}},
                         {"advance / blocked loop", "advance", {"blocked loop"}},
                         {"advance, 2 threads / 1", "advance, 2 threads", {"advance"}}}};
  for (const auto& [name, size] : {std::pair<const char*, std::size_t>{"4,000", 4'000},
                                   {"100,000", 100'000},
                                   {"1,000,000", 1'000'000},
                                   {"10,000,000", 10'000'000}}) {
    const std::size_t count = size;
    table.contests.push_back(
        {name,
         {handLoop("stride-3 loop", count, Loop::Stride3), world("step", count, {}),
          handLoop("memory floor", count, Loop::MemoryFloor),
          handLoop("per-axis loop", count, Loop::PerAxis),
          world("advance", count, {.stepsPerCall = kLongCall}),
          world("advance, 2 threads", count, {.stepsPerCall = kLongCall, .threads = 2}),
          handLoop("blocked loop", count, Loop::Blocked),
          handLoop("divider floor", count, Loop::DividerFloor),
          handLoop("virtual calls", count, Loop::VirtualCalls)}});
#if defined(FIELDSTEP_BENCH_BULLET)
    if (count <= 100'000) {
      table.contests.back().contenders.push_back(
          {"Bullet", [=] { return makeBulletSwirl(count, BulletBodies::StillSpheres); }});
    }
#endif
  }
  return table;
}

Table variantTable() {
  Table table{.key = "variants",
              .title = "Variants of the swirl",
              .ratios = {{"own masses / built in", "own masses", {"built in"}},
                         {"pure custom / built in", "pure custom", {"built in"}},
                         {"impure custom / built in", "impure custom", {"built in"}}}};
  const ForceField pure(std::make_shared<CustomVortex>(true));
  const ForceField impure(std::make_shared<CustomVortex>(false));
  for (const auto& [name, count] :
       {std::pair<std::string, std::size_t>{"4,000", 4'000}, {"1,000,000", 1'000'000}}) {
    for (const int steps : {1, kLongCall}) {
      Contest& contest = table.contests.emplace_back(
          Contest{(steps == 1 ? "step, " : "advance, ") + name,
                  {world("built in", count, {.stepsPerCall = steps}),
                   world("own masses", count, {.stepsPerCall = steps, .ownMasses = true}),
                   world("pure custom", count, {.stepsPerCall = steps, .vortex = pure}),
                   world("impure custom", count, {.stepsPerCall = steps, .vortex = impure})}});
      for (const Isa isa : supportedIsas()) {
        if (isa == activeIsa()) continue;
        contest.contenders.push_back(
            world(std::string(isaName(isa)), count, {.stepsPerCall = steps, .isa = isa}));
      }
    }
  }
  return table;
}

Table ensembleTable() {
  Table table{.key = "ensemble",
              .title = "Ensemble",
              .ratios = {{"ensemble / one world", "ensemble", {"one world"}},
                         {"2 threads / 1", "ensemble, 2 threads", {"ensemble"}}}};
  for (const int steps : {1, kLongCall}) {
    table.contests.push_back(
        {steps == 1 ? "step" : "advance",
         {world("one world", kEnsembleWorlds * kEnsembleBodies, {.stepsPerCall = steps}),
          ensemble("ensemble", {.stepsPerCall = steps}),
          ensemble("ensemble, 2 threads", {.stepsPerCall = steps, .threads = 2})}});
  }
  return table;
}

}  // namespace fieldstep::bench
