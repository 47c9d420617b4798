// The swirl in a host's own arrays, one step per call, in each layout that ArrayStepper takes.

#include <algorithm>
#include <random>

#include "bench/swirl_trial.h"
#include "bench/swirl_world.h"
#include "fieldstep/array_stepper.h"
#include "fieldstep/executor.h"

namespace fieldstep::bench {
namespace {

template <class Number>
Vec3 vectorAt(const Number* x, std::size_t spacing = 1) {
  return {x[0], x[spacing], x[2 * spacing]};
}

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
  Vec3 position(std::size_t body) const { return vectorAt(&positions[3 * body]); }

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
  Vec3 position(std::size_t body) const { return vectorAt(particles[body].position); }

  detail::Column<HostParticle<Number>> particles;
};

template <class Number>
struct AxisLayout {
  explicit AxisLayout(const Doubles& start) : count(start.size() / 3) {
    for (std::size_t i = 0; i < start.size(); ++i)
      positions[i % 3 * count + i / 3] = static_cast<Number>(start[i]);
  }

  HostBodies bodies() {
    return {.count = count,
            .positions = {positions.data(), &positions[count], &positions[2 * count]},
            .velocities = {velocities.data(), &velocities[count], &velocities[2 * count]}};
  }
  void stepByHand() { swirlPerAxis(positions.data(), velocities.data(), count, count); }
  Vec3 position(std::size_t body) const { return vectorAt(&positions[body], count); }

  std::size_t count;
  detail::Column<Number> positions{3 * count, defaultArenaMemory()};
  detail::Column<Number> velocities{3 * count, defaultArenaMemory()};
};

/// Twice as many rows as bodies, of which the rest are asleep.
struct AwakeRows {
  enum Pick { EverySecond, RandomHalf, Shuffled };

  AwakeRows(const Doubles& start, Pick pick) : allRows(2 * start.size(), defaultArenaMemory()) {
    const auto count = static_cast<std::uint32_t>(start.size() / 3);
    for (std::uint32_t row = 0; row < 2 * count; row += pick == EverySecond ? 2 : 1)
      rows.push_back(row);
    std::shuffle(rows.begin(), rows.end(), std::mt19937(1));
    rows.resize(count);
    if (pick != Shuffled) std::sort(rows.begin(), rows.end());
    for (std::size_t body = 0; body < count; ++body)
      std::copy_n(&start[3 * body], 3, &allRows[3 * std::size_t{rows[body]}]);
  }

  Doubles allRows;
  detail::Column<std::uint32_t> rows{defaultArenaMemory()};
};

template <class Layout, AwakeRows::Pick kPick>
struct IndexedLayout : AwakeRows {
  explicit IndexedLayout(const Doubles& start) : AwakeRows(start, kPick), all(allRows) {}

  HostBodies bodies() {
    HostBodies picked = all.bodies();
    picked.indices = rows;
    return picked;
  }
  void stepByHand() {
    if constexpr (std::is_same_v<Layout, AxisLayout<float>>) {
      swirlIndexedAxes(all.positions.data(), all.velocities.data(), all.count, rows);
    } else {
      swirlIndexed(all.positions.data(), all.velocities.data(), rows);
    }
  }
  Vec3 position(std::size_t body) const { return all.position(rows[body]); }

  Layout all;
};

/// Packed binary64, with each step's positions also written to a renderer's vertices.
struct DrawnLayout {
  explicit DrawnLayout(const Doubles& start)
      : state(start), vertices(start.size() / 3, defaultArenaMemory()) {}

  HostBodies bodies() {
    HostBodies drawn = state.bodies();
    drawn.renderPositions = {vertices.front().position, sizeof(HostVertex)};
    return drawn;
  }
  void stepByHand() {
    swirlIntoVertices(state.positions.data(), state.velocities.data(), vertices);
  }
  Vec3 position(std::size_t body) const { return vectorAt(vertices[body].position); }

  PackedLayout<double> state;
  detail::Column<HostVertex> vertices;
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
  Vec3 position(std::size_t body) const { return state.position(body); }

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

  Vec3 position(std::size_t body) const override { return layout_.position(body); }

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
         layoutContest<AxisLayout<double>>("binary64 axes, " + size, count, Difference::None),
         layoutContest<AxisLayout<float>>("binary32 axes, " + size, count, Difference::Rounded),
         layoutContest<IndexedLayout<PackedLayout<double>, AwakeRows::EverySecond>>(
             "every second row, " + size, count, Difference::None),
         layoutContest<IndexedLayout<PackedLayout<double>, AwakeRows::Shuffled>>(
             "shuffled rows, " + size, count, Difference::None),
         layoutContest<IndexedLayout<AxisLayout<float>, AwakeRows::RandomHalf>>(
             "half of binary32 axes, " + size, count, Difference::Rounded),
         layoutContest<DrawnLayout>("into vertices, " + size, count, Difference::Rounded),
         layoutContest<MassLayout>("own masses, " + size, count, Difference::OwnMasses)});
  }
  return table;
}

}  // namespace fieldstep::bench
