// Lists of fields at the default settings, each beside a hand loop that was written for it alone.

#include "bench/lists/hand_loops.h"
#include "bench/peers/field_loops.h"
#include "bench/swirl_trial.h"
#include "fieldstep/fieldstep.h"

namespace fieldstep::bench {
namespace {

constexpr std::size_t kListBodies = 10'000;
constexpr std::size_t kDrawnLists = 24;

struct ListStart {
  Doubles positions = scatter(kListBodies, kListReach, 1);
  Doubles velocities = scatter(kListBodies, 5, 2);
  Doubles masses = scatter(kListBodies, 1, 3);

  ListStart() {
    for (double& mass : masses) mass += 1.5;
  }
};

// Both contenders go back to the start every kLongCall steps, before bodies fall out of the
// volumes.

class ListWorld final : public SwirlTrial {
 public:
  ListWorld(const FieldListCase& list, int steps)
      : SwirlTrial(kListBodies, steps), world_({.integrator = list.integrator}) {
    world_.setExecutor(makeExecutor(1));
    if (list.polynomial == Polynomial::AsLambda)
      world_.fields().add(makePolynomialLambda(), Units::Force);
    if (list.polynomial == Polynomial::AsFormula)
      world_.fields().add(formulaField({{"x*(0.1 - 1e-4*x^2)", "1e-3*(x*z) - 0.2*y", "-0.1*z"}}),
                          Units::Force);
    for (const auto& [parameters, units, volume] : list.fields) {
      const ForceField field(parameters);
      world_.fields().add(volume ? volumeField(field, *volume) : field, units);
    }
    for (const GravityField& planet : list.planets) world_.addGravityField(planet);
    const ListStart start;
    world_.addBodies({.positions = {start.positions.data(), count},
                      .velocities = {start.velocities.data(), count}});
    for (std::size_t row = 0; list.ownMasses && row < count; ++row) {
      world_.setMass(world_.bodyAtRow(row), start.masses[row]);
    }
    world_.saveSnapshot(start_);
  }

 private:
  void call() override {
    if (world_.stepCount() == kLongCall) world_.restoreSnapshot(start_);
    world_.advance(stepsPerCall);
  }
  Vec3 position(std::size_t body) const override { return world_.positions()[body]; }

  World world_;
  Snapshot start_;
};

class ListLoop final : public SwirlTrial {
 public:
  ListLoop(hand::Loop loop, int steps) : SwirlTrial(kListBodies, steps), loop_(loop) {
    const ListStart start;
    bodies_ = {{}, {}, &start_[6 * count], &start_[7 * count], count};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      bodies_.positions[axis] = &state_[axis * count];
      bodies_.velocities[axis] = &state_[(3 + axis) * count];
      for (std::size_t i = 0; i < count; ++i) {
        start_[axis * count + i] = start.positions[3 * i + axis];
        start_[(3 + axis) * count + i] = start.velocities[3 * i + axis];
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      start_[6 * count + i] = start.masses[i];
      start_[7 * count + i] = 1 / start.masses[i];
    }
  }

 private:
  void call() override {
    if (taken_ % kLongCall == 0) std::copy_n(start_.data(), state_.size(), state_.data());
    loop_(bodies_, stepsPerCall * WorldSettings{}.substeps);
    taken_ += stepsPerCall;
  }
  Vec3 position(std::size_t body) const override {
    return {state_[body], state_[count + body], state_[2 * count + body]};
  }

  hand::Loop loop_;
  Doubles start_ = Doubles(8 * count, defaultArenaMemory());
  Doubles state_ = Doubles(6 * count, defaultArenaMemory());
  hand::Bodies bodies_{};
  std::uint64_t taken_ = 0;
};

Table listTable(const char* key, const char* title, const std::vector<FieldListCase>& lists) {
  Table table{.key = key,
              .title = title,
              .ratios = {{"step / hand loop", "step", {"hand loop, by step"}},
                         {"advance / hand loop", "advance", {"hand loop"}}}};
  // Building takes seconds, so it waits until one of the table's rows is run.
  const auto built = std::make_shared<std::vector<hand::Loop>>();
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const auto byHand = [=](int steps) {
      if (built->empty()) *built = buildHandLoops(lists);
      return std::make_unique<ListLoop>((*built)[i], steps);
    };
    table.contests.push_back(
        {std::to_string(i + 1) + ". " + describe(lists[i]),
         {{"step", [list = lists[i]] { return std::make_unique<ListWorld>(list, 1); }},
          {"hand loop, by step", [=] { return byHand(1); }},
          {"advance", [list = lists[i]] { return std::make_unique<ListWorld>(list, kLongCall); }},
          {"hand loop", [=] { return byHand(kLongCall); }}}});
  }
  return table;
}

}  // namespace

Table drawnListTable(unsigned seed) {
  Table table = listTable("drawn", "Drawn lists", drawLists(seed, kDrawnLists));
  table.hasMean = true;
  return table;
}

Table commonListTable() {
  const ListedField drag{DragParameters{0.2}};
  const WindParameters wind{{4, 0, 1}, 0.3};
  const Volume box{.shape = VolumeShape::Box, .extents = {40, 30, 40}};
  return listTable(
      "common", "Common lists",
      {{{{QuadraticDragParameters{0.02}}}},
       {{{SpringParameters{{1, 2, 3}, 0.5}}, {wind}}},
       {{{RadialParameters{{9, 1, 2}, -500, 1}}, {RadialParameters{{-9, 2, 1}, -300, 1}}, drag}},
       {{{wind, Units::Force, box}}},
       {{drag, {VortexParameters{.strength = 6}}}, false},
       {.fields = {drag}, .polynomial = Polynomial::AsLambda},
       {.fields = {drag}, .polynomial = Polynomial::AsFormula}});
}

}  // namespace fieldstep::bench
