// Arcade members that block each other: beside the all-pairs step, at two sizes, and as a batch.

#include "fieldstep/arcade.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "bench/contest.h"
#include "tests/arcade/all_pairs.h"

namespace fieldstep::bench {
namespace {

constexpr int kMemberPixels = 8;
constexpr int kSpacingPixels = 16;  // So 64 members fill the default screen.
constexpr int kStepsPerHeading = 16;
constexpr arcade::Flags kBlocks = 1;

enum class Level { Open, Ledges };

/// One member in each square of a lattice, in shuffled seats, so that seat order is no help.
arcade::World makeCast(std::size_t count, Level level, unsigned seed) {
  const auto side = static_cast<int>(std::ceil(std::sqrt(static_cast<double>(count))));
  const int rows = (static_cast<int>(count) + side - 1) / side;
  arcade::World world({.seats = count, .map = {2 * side, 2 * rows}});
  world.declareSolid(kBlocks);
  world.setCellFlags(1, kBlocks);
  std::mt19937 random(seed);
  std::vector<int> squares(count);
  std::iota(squares.begin(), squares.end(), 0);
  std::shuffle(squares.begin(), squares.end(), random);
  for (const int square : squares) {
    const int column = square % side;
    const int row = square / side;
    if (level == Level::Ledges && random() % 3 == 0) world.setTile(2 * column, 2 * row + 1, 1);
    (void)arcade::Member::builder(column * kSpacingPixels, row * kSpacingPixels, kMemberPixels,
                                  kMemberPixels)
        .wearing(1)
        .confinedTo(world.mapBounds())
        .enlist(world);
  }
  if (level == Level::Ledges) world.addForce(arcade::Gravity().withStrength(0.05));
  return world;
}

/// Being blocked stops a member, so a player gives each its velocity again before every step.
class Headings {
 public:
  explicit Headings(std::size_t count) : count_(count) {
    const Doubles numbers = scatter(count + kChoices, 1.5, 1);
    for (std::size_t i = 0; i < numbers.size(); i += 3)
      all_.push_back({numbers[i], numbers[i + 1]});
  }

  std::span<const arcade::Velocity> at(std::size_t step, std::size_t world = 0) const {
    return std::span(all_).subspan((step / kStepsPerHeading * 1'009 + world * 37) % kChoices,
                                   count_);
  }

 private:
  static constexpr std::size_t kChoices = 4'093;

  std::size_t count_;
  std::vector<arcade::Velocity> all_;
};

template <class Engine>
void appendState(const Engine& engine, std::size_t seats, std::vector<double>& numbers) {
  std::vector<arcade::MemberState> states(seats);
  engine.readStates(states);
  for (const arcade::MemberState& state : states) {
    numbers.insert(numbers.end(), {state.pos.x, state.pos.y, 1.0 * state.contacts.sides,
                                   1.0 * state.contacts.touched});
  }
}

/// Timing starts after these, when the lattice has melted.
constexpr int kMixingSteps = 64;

template <class Engine>
class Cast final : public Trial {
 public:
  Cast(std::size_t count, Level level, bool compared)
      : count_(count), compared_(compared), engine_(makeCast(count, level, 1)), headings_(count) {}

  double run() override {
    const std::size_t steps = 1 + 1'000 / count_;  // Enough to outlast a look at the clock.
    for (std::size_t i = 0; i < steps; ++i) step();
    return static_cast<double>(steps * count_);
  }

  std::vector<double> answer() override {
    while (steps_ < kMixingSteps) step();
    std::vector<double> numbers;
    if (compared_) appendState(engine_, count_, numbers);
    return numbers;
  }

 private:
  void step() {
    engine_.setVelocities(headings_.at(steps_++));
    engine_.step();
  }

  std::size_t count_;
  bool compared_;
  Engine engine_;
  Headings headings_;
  std::size_t steps_ = 0;
};

constexpr std::size_t kSmallCast = 32;

/// With no threads it steps all-pairs worlds, one after another.
class ManyCasts final : public Trial {
 public:
  ManyCasts(std::size_t worlds, std::size_t threads) {
    for (unsigned seed = 0; seed < worlds; ++seed) {
      arcade::World world = makeCast(kSmallCast, Level::Open, seed);
      if (threads == 0) {
        plain_.emplace_back(world);
      } else {
        batch_.add(std::move(world));
      }
    }
    batch_.setExecutor(makeExecutor(std::max<std::size_t>(threads, 1)));
  }

  double run() override {
    const auto play = [&](auto& world, std::size_t index) {
      world.setVelocities(headings_.at(steps_, index));
      world.step();
    };
    for (std::size_t index = 0; index < plain_.size(); ++index) play(plain_[index], index);
    for (const WorldError& error : batch_.forEach(play)) std::rethrow_exception(error.exception);
    ++steps_;
    return static_cast<double>((plain_.size() + batch_.size()) * kSmallCast);
  }

  std::vector<double> answer() override {
    while (steps_ < kMixingSteps) run();
    std::vector<double> numbers;
    for (const test::AllPairsWorld& world : plain_) appendState(world, kSmallCast, numbers);
    for (std::size_t i = 0; i < batch_.size(); ++i) appendState(batch_[i], kSmallCast, numbers);
    return numbers;
  }

 private:
  arcade::Batch batch_;
  std::vector<test::AllPairsWorld> plain_;
  Headings headings_{kSmallCast};
  std::size_t steps_ = 0;
};

template <class Engine>
Contender cast(const std::string& name, std::size_t count, Level level, bool compared) {
  return {name, [=] { return std::make_unique<Cast<Engine>>(count, level, compared); }};
}

Contest againstAllPairs(const std::string& name, std::size_t count, Level level) {
  return {name,
          {cast<arcade::World>("step", count, level, true),
           cast<test::AllPairsWorld>("all pairs", count, level, true)}};
}

Contest acrossSizes(const std::string& name, Level level) {
  return {name,
          {cast<arcade::World>("1,000", 1'000, level, false),
           cast<arcade::World>("10,000", 10'000, level, false),
           cast<arcade::World>("100,000", 100'000, level, false)}};
}

Contender manyCasts(const std::string& name, std::size_t threads) {
  return {name, [=] { return std::make_unique<ManyCasts>(4'096, threads); }};
}

}  // namespace

Table arcadeTable() {
  return {.key = "arcade",
          .title = "Arcade worlds",
          .contests = {againstAllPairs("64", 64, Level::Open),
                       againstAllPairs("64, with ledges", 64, Level::Ledges),
                       againstAllPairs("1,000", 1'000, Level::Open)},
          .ratios = {{"step / all pairs", "step", {"all pairs"}}}};
}

Table arcadeSizeTable() {
  return {.key = "arcade-size",
          .title = "Cost per member of an arcade world",
          .contests = {acrossSizes("open", Level::Open), acrossSizes("with ledges", Level::Ledges)},
          .ratios = {{"100,000 / 1,000", "100,000", {"1,000"}}}};
}

Table arcadeBatchTable() {
  return {.key = "arcade-batch",
          .title = "A batch of arcade worlds",
          .contests = {{"4,096 of 32",
                        {manyCasts("batch", 1), manyCasts("batch, 2 threads", 2),
                         manyCasts("all pairs", 0)}}},
          .ratios = {{"batch / all pairs", "batch", {"all pairs"}},
                     {"2 threads / 1", "batch, 2 threads", {"batch"}}}};
}

}  // namespace fieldstep::bench
