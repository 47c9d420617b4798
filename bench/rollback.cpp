// Saving and restoring a world in memory, beside copying its poses and velocities.

#include <cstring>

#include "bench/objects.h"
#include "bench/swirl_trial.h"

namespace fieldstep::bench {
namespace {

constexpr std::size_t kBodies = 10'000;

/// The answer is the state after a save, a change and a restore.
class Copy final : public Trial {
 public:
  explicit Copy(const std::vector<double>& state)
      : state_(state.begin(), state.end(), defaultArenaMemory()) {}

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

  Doubles state_;
  Doubles saved_ = state_;
};

class ParticleRollback final : public Trial {
 public:
  ParticleRollback() {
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
    return state();
  }

  std::vector<double> state() const {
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

class ObjectRollback final : public Trial {
 public:
  ObjectRollback() { swirl_.step(); }

  double run() override {
    swirl_.world.saveSnapshot(snapshot_);
    swirl_.world.restoreSnapshot(snapshot_);
    return kBodies;
  }

  std::vector<double> answer() override {
    swirl_.world.saveSnapshot(snapshot_);
    swirl_.step();
    swirl_.world.restoreSnapshot(snapshot_);
    return state();
  }

  std::vector<double> state() const {
    std::vector<double> state;
    for (const Node& node : swirl_.nodes) {
      const auto [p, q] = node.pose();
      const Vec3 v = node.body()->linearVelocity();
      const Vec3 w = node.body()->angularVelocity();
      state.insert(state.end(), {p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z});
    }
    return state;
  }

 private:
  ObjectSwirl swirl_{kBodies, Box{kBoxHalfExtents}, 1};
  Snapshot snapshot_;
};

template <class Rollback>
Contest contest(const char* name) {
  return {name,
          {{"memcpy", [] { return std::make_unique<Copy>(Rollback().state()); }},
           {"snapshot", [] { return std::make_unique<Rollback>(); }}}};
}

}  // namespace

Table rollbackTable() {
  return {.key = "rollback",
          .title = "Rollback",
          .contests = {contest<ParticleRollback>("10,000 particles"),
                       contest<ObjectRollback>("10,000 RigidBody objects")},
          .ratios = {{"snapshot / memcpy", "snapshot", {"memcpy"}}}};
}

}  // namespace fieldstep::bench
