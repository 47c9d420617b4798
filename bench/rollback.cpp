// Saving and restoring a world in memory, beside copying its positions and velocities.

#include <cstring>

#include "bench/contest.h"
#include "fieldstep/fieldstep.h"

namespace fieldstep::bench {
namespace {

constexpr std::size_t kBodies = 10'000;

/// The answer is the state after a save, a change and a restore.
class Copy final : public Trial {
 public:
  double run() override {
    copy(state_, saved_);
    copy(saved_, state_);
    return kBodies;
  }

  std::vector<double> answer() override {
    copy(state_, saved_);
    state_[0] += 1;
    copy(saved_, state_);
    return {state_.begin(), state_.end()};
  }

 private:
  static void copy(const Doubles& from, Doubles& to) {
    std::memcpy(to.data(), from.data(), from.size() * sizeof(double));
    asm volatile("" : : "r"(to.data()) : "memory");
  }

  Doubles state_ = scatter(2 * kBodies, 50, 1);
  Doubles saved_ = state_;
};

class Rollback final : public Trial {
 public:
  Rollback() {
    const Doubles state = scatter(2 * kBodies, 50, 1);
    world_.addBodies({{state.data(), kBodies}, {state.data() + 3 * kBodies, kBodies}});
    world_.fields().add(dragField(0.2), Units::Acceleration);
    world_.fields().add(vortexField({}, {0, 1, 0}, 6), Units::Acceleration);
  }

  double run() override {
    world_.saveSnapshot(snapshot_);
    world_.restoreSnapshot(snapshot_);
    return kBodies;
  }

  std::vector<double> answer() override {
    world_.saveSnapshot(snapshot_);
    world_.step();
    world_.restoreSnapshot(snapshot_);
    std::vector<double> state;
    for (const Vec3View view : {world_.positions(), world_.velocities()}) {
      state.insert(state.end(), view.data(), view.data() + 3 * kBodies);
    }
    return state;
  }

 private:
  World world_;
  Snapshot snapshot_;
};

}  // namespace

Table rollbackTable() {
  return {.key = "rollback",
          .title = "Rollback",
          .contests = {{"10,000",
                        {{"memcpy", [] { return std::make_unique<Copy>(); }},
                         {"snapshot", [] { return std::make_unique<Rollback>(); }}}}},
          .ratios = {{"snapshot / memcpy", "snapshot", {"memcpy"}}}};
}

}  // namespace fieldstep::bench
