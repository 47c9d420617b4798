// Each field's sampleAll, on each instruction set.

#include "bench/contest.h"
#include "bench/peers/field_loops.h"
#include "fieldstep/force_field.h"
#include "tests/support/scoped_isa.h"

namespace fieldstep::bench {
namespace {

constexpr double kTime = 1.5;

using AddAll = std::function<void(const double* positions, const double* velocities,
                                  std::size_t count, double* out)>;

struct Arrays {
  Doubles positions;
  Doubles velocities;
  Doubles out;
};

/// Contenders share their arrays, since where memory happens to lie changes its speed.
std::shared_ptr<Arrays> arraysFor(std::size_t count) {
  static std::weak_ptr<Arrays> last;
  std::shared_ptr<Arrays> arrays = last.lock();
  if (!arrays || arrays->out.size() != 3 * count) {
    last = arrays = std::make_shared<Arrays>(
        Arrays{scatter(count, 50, 1), scatter(count, 10, 2), scatter(count, 1, 3)});
  }
  return arrays;
}

class FieldTrial final : public Trial {
 public:
  FieldTrial(std::size_t count, AddAll addAll, bool isFloor)
      : count_(count), arrays_(arraysFor(count)), addAll_(std::move(addAll)), isFloor_(isFloor) {}

  double run() override {
    // Several calls, so that reading the clock costs nothing beside them.
    const std::size_t calls = 1 + 64'000 / count_;
    for (std::size_t i = 0; i < calls; ++i) addOnto(arrays_->out.data());
    return static_cast<double>(calls * count_);
  }

  std::vector<double> answer() override {
    std::vector<double> sums(isFloor_ ? 0 : 3 * count_, 1.0);
    if (!isFloor_) addOnto(sums.data());
    return sums;
  }

 private:
  void addOnto(double* out) const {
    addAll_(arrays_->positions.data(), arrays_->velocities.data(), count_, out);
  }

  std::size_t count_;
  std::shared_ptr<Arrays> arrays_;
  AddAll addAll_;
  bool isFloor_;
};

/// What a field cannot do without.
enum class Needs { Nothing, OneArray, OneArrayAndDivider };

struct Case {
  std::string name;
  Needs needs;
  FieldParameters parameters;
  std::optional<Volume> volume;
};

VectorGrid randomGrid() {
  constexpr std::size_t kSide = 16;
  const Doubles numbers = scatter(kSide * kSide * kSide, 5, 5);
  const Vec3View values(numbers.data(), numbers.size() / 3);
  return {{kSide, kSide, kSide}, {-50, -50, -50}, {50, 50, 50}, {values.begin(), values.end()}};
}

Contest contestFor(const Case& field, const std::string& sizeName, std::size_t count) {
  Contest contest{field.name + ", " + sizeName};
  const auto enter = [&](const std::string& name, const AddAll& addAll, bool isFloor = false) {
    contest.contenders.push_back(
        {name, [=] { return std::make_unique<FieldTrial>(count, addAll, isFloor); }});
  };

  const std::shared_ptr<PlainField> plain = makePlainField(field.parameters, field.volume);
  enter("virtual calls", [=](const double* p, const double* v, std::size_t n, double* out) {
    addByVirtualCalls(*plain, p, v, n, kTime, out);
  });
  const ForceField inner(field.parameters);
  const ForceField ours = field.volume ? volumeField(inner, *field.volume) : inner;
  for (const Isa isa : supportedIsas()) {
    enter(std::string(isaName(isa)),
          [=](const double* p, const double* v, std::size_t n, double* out) {
            const ScopedIsa forced(isa);
            ours.sampleAll(p, v, n, kTime, out);
          });
  }
  enter("plain loop", [=](const double* p, const double* v, std::size_t n, double* out) {
    plain->addInOneLoop(p, v, n, kTime, out);
  });

  const Needs needs = field.needs;
  const auto memoryFloor = [=](const double* p, const double*, std::size_t n, double* out) {
    addArray(needs == Needs::Nothing ? nullptr : p, n, out);
  };
  const auto dividerFloor = [](const double*, const double*, std::size_t n, double*) {
    rootAndDivide(n);
  };
  enter("memory floor", memoryFloor, true);
  if (needs == Needs::OneArrayAndDivider) enter("divider floor", dividerFloor, true);
  return contest;
}

}  // namespace

Table fieldTable() {
  const WindParameters wind{{3, 0, 1}, 0.4};
  const Case cases[] = {
      {"uniform", Needs::Nothing, UniformParameters{}},
      {"drag", Needs::OneArray, DragParameters{0.2}},
      {"wind", Needs::OneArray, wind},
      {"radial", Needs::OneArrayAndDivider, RadialParameters{{1, 2, 3}, -40}},
      {"vortex", Needs::OneArrayAndDivider, VortexParameters{{1, 2, 3}, {0, 1, 0}, 6}},
      {"turbulence", Needs::OneArray, TurbulenceParameters{1, 0.1, 8, {0, 1, 0}}},
      {"volume", Needs::OneArrayAndDivider, wind, Volume{.radius = 50, .falloff = 10}},
      {"quadratic drag", Needs::OneArray, QuadraticDragParameters{0.2, {3, 0, 1}}},
      {"spring", Needs::OneArrayAndDivider, SpringParameters{{1, 2, 3}, 4, 10}},
      {"magnetic", Needs::OneArray, MagneticParameters{{1, 2, 3}, 2}},
      {"buoyancy", Needs::OneArray, BuoyancyParameters{.strength = 20, .depth = 2, .drag = 0.5}},
      {"explosion", Needs::OneArrayAndDivider, ExplosionParameters{{1, 2, 3}, 80, 50, 1, 1}},
      {"grid", Needs::OneArray, GridParameters{randomGrid()}}};

  const std::string ours(isaName(activeIsa()));
  Table table{.key = "fields",
              .title = "Field table",
              .ratios = {{"ours / virtual calls", ours, {"virtual calls"}},
                         {"ours / plain loop", ours, {"plain loop"}},
                         {"ours / memory floor", ours, {"memory floor"}},
                         {"ours / divider floor", ours, {"divider floor"}}}};
  for (const Case& field : cases) table.contests.push_back(contestFor(field, "4,000", 4'000));
  for (const Case& field : cases) {
    table.contests.push_back(contestFor(field, "1,000,000", 1'000'000));
  }
  return table;
}

}  // namespace fieldstep::bench
