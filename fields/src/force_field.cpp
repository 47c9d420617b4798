#include "fieldstep/force_field.h"

#include <utility>

#include "fields/src/body_loads.h"
#include "fields/src/formula_inputs.h"
#include "fieldstep/custom_field.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/isa_dispatch.h"

namespace fieldstep {

namespace detail {
FIELDSTEP_DISPATCH(FieldKernels, kFieldKernels)
}

using namespace detail;

ForceField::ForceField(const FieldParameters& parameters) {
  auto data = std::make_shared<FieldData>();
  data->setParameters(parameters);
  data_ = std::move(data);
}

ForceField::ForceField(const FormulaParameters& formula) {
  auto data = std::make_shared<FieldData>();
  data->setFormula(formula);
  data_ = std::move(data);
}

ForceField::ForceField(std::shared_ptr<const CustomField> custom) {
  if (!custom) throw ParameterError("custom", "is a null pointer");
  const std::uint8_t kind = custom->isPure() ? kPureCustomKind : kPrecomputedKind;
  const bool mayThrow = custom->mayThrow();
  const bool readsIds = custom->readsIds();
  data_ = std::make_shared<FieldData>(FieldData{.formula = {.kind = kind, .isCostly = true},
                                                .custom = std::move(custom),
                                                .mayThrow = mayThrow,
                                                .readsIds = readsIds});
}

bool ForceField::operator==(const ForceField& other) const {
  const auto bare = [](const FieldData& data) {
    return data.volumes.empty() ? data.custom.get() : nullptr;
  };
  return data_ == other.data_ || (bare(*data_) != nullptr && bare(*data_) == bare(*other.data_));
}

Vec3 ForceField::sample(Vec3 position, Vec3 velocity, double time) const {
  return inStandardFloatMode([&] {
    return sampleOnce(data_->op(), {position, velocity, {}, 1}, time);
  });
}

void ForceField::sampleAll(const double* positions, const double* velocities, std::size_t count,
                           double time, double* out) const {
  if (count == 0) return;
  const BodyArrays bodies{.positions = {positions, count}, .velocities = {velocities, count}};
  const MutableVec3View sums(out, count);
  checkLengths(bodies);
  checkOutput("out", sums, numbersOf(bodies.positions));
  checkOutput("out", sums, numbersOf(bodies.velocities));

  inStandardFloatMode([&] {
    FieldOp op = data_->op();
    std::optional<SingleCall> bound;
    if (data_->compiled) op.call = bound.emplace(op.call, FormulaInputs(), 0).call;
    if (op.custom == nullptr) {
      activeFieldKernels().sampleAll(op, {positions, velocities, nullptr, count}, time, out);
    } else if (op.volumeCount == 0 && !op.readsIds) {
      op.custom->sampleAll(positions, velocities, count, time, out);
    } else {
      std::size_t row = 0;
      addSamples(
          [&](Vec3 p, Vec3 v, double t) {
            return sampleOnce(op, {.position = p, .velocity = v, .row = row++}, t);
          },
          bodies.positions, bodies.velocities, time, sums);
    }
  });
}

Vec3 ForceField::sampleTorque(Vec3 position, Vec3 velocity, Vec3 angularVelocity,
                              double time) const {
  return inStandardFloatMode(
      [&] { return data_->sampleTorque(position, velocity, angularVelocity, time); });
}

ForceField uniformGravityField(Vec3 acceleration) {
  return ForceField(UniformParameters{acceleration});
}

ForceField dragField(double coefficient) { return ForceField(DragParameters{coefficient}); }

ForceField windField(Vec3 wind, double coefficient) {
  return ForceField(WindParameters{wind, coefficient});
}

ForceField radialField(Vec3 center, double strength, double minDistance) {
  return ForceField(RadialParameters{center, strength, minDistance});
}

ForceField vortexField(Vec3 center, Vec3 axis, double strength, double minDistance) {
  return ForceField(VortexParameters{center, axis, strength, minDistance});
}

ForceField turbulenceField(const TurbulenceParameters& parameters) {
  return ForceField(parameters);
}

ForceField quadraticDragField(double coefficient, Vec3 wind) {
  return ForceField(QuadraticDragParameters{coefficient, wind});
}

ForceField springField(Vec3 center, double stiffness, double restLength) {
  return ForceField(SpringParameters{center, stiffness, restLength});
}

ForceField magneticField(Vec3 field, double charge) {
  return ForceField(MagneticParameters{field, charge});
}

ForceField buoyancyField(const BuoyancyParameters& parameters) { return ForceField(parameters); }

ForceField explosionField(const ExplosionParameters& parameters) { return ForceField(parameters); }

ForceField gridField(const VectorGrid& grid, double scale) {
  return ForceField(GridParameters{grid, scale});
}

ForceField gridWindField(const VectorGrid& grid, double coefficient, double scale) {
  return ForceField(GridWindParameters{grid, coefficient, scale});
}

ForceField gridMagneticField(const VectorGrid& grid, double charge, double scale) {
  return ForceField(GridMagneticParameters{grid, charge, scale});
}

ForceField formulaField(const FormulaParameters& formula) { return ForceField(formula); }

ForceField thermalField(const Expression& kt, const Expression& coefficient, std::uint64_t seed) {
  return formulaField({.actsAs = ActsAs::Wind, .coefficient = coefficient, .kt = kt, .seed = seed});
}

ForceField volumeField(const ForceField& inner, const Volume& volume) {
  checkVolume(volume);
  auto data = std::make_shared<FieldData>(*inner.data_);
  data->volumes.push_back(volume);
  ForceField confined = inner;
  confined.data_ = std::move(data);
  return confined;
}

}  // namespace fieldstep
