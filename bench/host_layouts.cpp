// The swirl in a host's own arrays, one step per call, in each layout that ArrayStepper takes.

#include <algorithm>

#include "bench/swirl_trial.h"
#include "bench/swirl_world.h"
#include "fieldstep/array_stepper.h"
#include "fieldstep/executor.h"

namespace fieldstep::bench {
namespace {

// Each layout holds the swirl's start, and can describe itself and step itself by a hand loop.

template <class Number>
struct PackedLayout {
  explicit PackedLayout(const Doubles& start)
      : positions(start.begin(), start.end(), defaultArenaMemory()),
        velocities(start.size(), defaultArenaMemory()) {}

  HostBodies bodies() {
    return {.count = positions.size() / 3,
            .positions = positions.data(),
            .velocities = velocities.data()};
  }
  void stepByHand() { swirlStride3(positions.data(), velocities.data(), positions.size() / 3); }
  const Number* position(std::size_t body) const { return &positions[3 * body]; }

  detail::Column<Number> positions;
  detail::Column<Number> velocities;
};

template <class Number>
struct StructLayout {
  explicit StructLayout(const Doubles& start) : particles(start.size() / 3, defaultArenaMemory()) {
    for (std::size_t i = 0; i < start.size(); ++i) {
      particles[i / 3].position[i % 3] = static_cast<Number>(start[i]);
    }
  }

  HostBodies bodies() {
    constexpr std::size_t kStride = sizeof(HostParticle<Number>);
    return {.count = particles.size(),
            .positions = {particles.front().position, kStride},
            .velocities = {particles.front().velocity, kStride}};
  }
  void stepByHand() { swirlStructs<Number>(particles); }
  const Number* position(std::size_t body) const { return particles[body].position; }

  detail::Column<HostParticle<Number>> particles;
};

/// Twice as many rows as bodies, with the odd ones asleep.
struct IndexedLayout {
  explicit IndexedLayout(const Doubles& start)
      : all(Doubles(2 * start.size(), defaultArenaMemory())) {
    for (std::size_t body = 0; body < start.size() / 3; ++body) {
      rows.push_back(static_cast<std::uint32_t>(2 * body));
      std::copy_n(&start[3 * body], 3, &all.positions[6 * body]);
    }
  }

  HostBodies bodies() {
    HostBodies picked = all.bodies();
    picked.indices = rows;
    return picked;
  }
  void stepByHand() { swirlIndexed(all.positions.data(), all.velocities.data(), rows); }
  const double* position(std::size_t body) const { return all.position(rows[body]); }

  PackedLayout<double> all;
  detail::Column<std::uint32_t> rows{defaultArenaMemory()};
};

struct MassLayout {
  explicit MassLayout(const Doubles& start) : state(start) {
    for (std::size_t body = 0; body < start.size() / 3; ++body) masses.push_back(ownMass(body));
  }

  HostBodies bodies() {
    HostBodies weighed = state.bodies();
    weighed.masses = masses.data();
    return weighed;
  }
  void stepByHand() { swirlWithMasses(state.positions.data(), state.velocities.data(), masses); }
  const double* position(std::size_t body) const { return state.position(body); }

  PackedLayout<double> state;
  Doubles masses{defaultArenaMemory()};
};

template <class Layout>
class HostTrial final : public SwirlTrial {
 public:
  HostTrial(std::size_t bodies, bool byHand)
      : SwirlTrial(bodies, 1), byHand_(byHand), layout_(swirlStart(bodies)) {
    stepper_.setExecutor(makeExecutor(1));
  }

 private:
  void call() override { byHand_ ? layout_.stepByHand() : stepper_.step(layout_.bodies()); }

  Vec3 position(std::size_t body) const override {
    const auto* p = layout_.position(body);
    return {p[0], p[1], p[2]};
  }

  bool byHand_;
  Layout layout_;
  ArrayStepper stepper_{makeSwirl({})};
};

/// How the bodies of a layout differ from a plain world's.
enum class Difference { None, Rounded, OwnMasses };

class WorldBesideHost final : public SwirlTrial {
 public:
  WorldBesideHost(std::size_t bodies, Difference difference)
      : SwirlTrial(bodies, 1),
        difference_(difference),
        world_(makeSwirl({swirlStart(bodies).data(), bodies})) {
    world_.setExecutor(makeExecutor(1));
    if (difference == Difference::OwnMasses) giveOwnMasses(world_);
  }

  /// A world does not round its bodies, so beside binary32 it is only timed.
  std::vector<double> answer() override {
    return difference_ == Difference::Rounded ? std::vector<double>() : SwirlTrial::answer();
  }

 private:
  void call() override { world_.step(); }
  Vec3 position(std::size_t body) const override { return world_.positions()[body]; }

  Difference difference_;
  World world_;
};

template <class Layout>
Contest layoutContest(const std::string& name, std::size_t count, Difference difference) {
  return {name,
          {{"hand loop", [=] { return std::make_unique<HostTrial<Layout>>(count, true); }},
           {"borrowed", [=] { return std::make_unique<HostTrial<Layout>>(count, false); }},
           {"world", [=] { return std::make_unique<WorldBesideHost>(count, difference); }}}};
}

}  // namespace

Table hostLayoutTable() {
  Table table{.key = "layouts",
              .title = "Host layouts",
              .ratios = {{"borrowed / world", "borrowed", {"world"}},
                         {"borrowed / hand loop", "borrowed", {"hand loop"}}}};
  for (const auto& [size, count] :
       {std::pair<std::string, std::size_t>{"4,000", 4'000}, {"1,000,000", 1'000'000}}) {
    table.contests.insert(
        table.contests.end(),
        {layoutContest<PackedLayout<double>>("packed binary64, " + size, count, Difference::None),
         layoutContest<PackedLayout<float>>("packed binary32, " + size, count, Difference::Rounded),
         layoutContest<StructLayout<double>>("binary64 structs, " + size, count, Difference::None),
         layoutContest<StructLayout<float>>("binary32 structs, " + size, count,
                                            Difference::Rounded),
         layoutContest<IndexedLayout>("every second row, " + size, count, Difference::None),
         layoutContest<MassLayout>("own masses, " + size, count, Difference::OwnMasses)});
  }
  return table;
}

}  // namespace fieldstep::bench
