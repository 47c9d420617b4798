#include "fields/src/field_kinds.h"

#include <cstring>
#include <utility>

#include "fields/src/field_data.h"
#include "fields/src/grid_data.h"
#include "fields/src/simd/formula_dispatch.h"
#include "geometry/src/bounds.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

void checkParameter(const char* name, double value, Sign sign) {
  if (sign == Sign::Positive) return requirePositive(name, value);
  if (sign == Sign::NonNegative) return requireNonNegative(name, value);
  requireFinite(name, value);
}

void checkParameter(const char* name, Vec3 value, Sign /*sign*/) { requireFinite(name, value); }

void checkParameter(const char* name, const VectorGrid& grid, Sign /*sign*/) {
  if (GridData::layoutOf(grid) == nullptr) throw ParameterError(name, "has no samples");
}

template <class Parameters>
void compileInto(Formula& formula, const Parameters& parameters) {
  using Kind = BuiltInOf<Parameters>;
  const Kind constants = [&] {
    if constexpr (requires { Kind::make(parameters); }) {
      return Kind::make(parameters);
    } else {
      return Kind{parameters};
    }
  }();
  static_assert(std::is_trivially_copyable_v<Kind> && sizeof(Kind) <= sizeof(formula.constants));
  std::memcpy(formula.constants, &constants, sizeof(Kind));
  formula.isCostly = Kind::kCost == Cost::Heavy;
  formula.readsTime = Kind::kReads.time;
  if constexpr (requires { constants.linear(); }) formula.linear = constants.linear();
  if constexpr (requires { constants.drag(); }) formula.drag = constants.drag();
  if constexpr (requires { constants.springRate(); }) formula.springRate = constants.springRate();
  if constexpr (requires { constants.gyration(); }) formula.gyration = constants.gyration();
  formula.isQuadratic = scalar::kIsQuadratic<Kind>;
  formula.hasPotential = Kind::kReads.position && requires { &Kind::potential; };
  formula.isBounded = formula.drag != 0 && requires { &Kind::covers; };
}

constexpr std::uint32_t xorShift(std::uint32_t word, int bits) { return word ^ (word >> bits); }

/// The first three outputs of xorshift128, with its state filled by SplitMix32.
void deriveSalts(std::uint32_t seed, std::uint32_t (&salts)[3]) {
  std::uint32_t state[4];
  for (std::uint32_t& word : state) {
    seed += 0x9E3779B9;
    word = xorShift(xorShift(xorShift(seed, 16) * 0x21F0AAAD, 15) * 0x735A2D97, 15);
  }
  state[0] |= 1;  // The generator must not start at zero.
  std::uint32_t latest = state[3];
  for (int k = 0; k < 3; ++k) {
    latest = xorShift(latest, 19) ^ xorShift(state[k] ^ (state[k] << 11), 8);
    salts[k] = latest;
  }
}

}  // namespace

namespace scalar {

BuiltIn<VortexParameters> BuiltIn<VortexParameters>::make(const VortexParameters& p) {
  const double axisLength = length(spread(p.axis));
  if (axisLength == 0) refuse("axis", "a vector whose length is not 0", p.axis);
  BuiltIn vortex{p, Alignment::None};
  vortex.axis = p.axis / axisLength;

  constexpr double kLeastDistance = 0x1p-537;  // The root of the least positive double.
  constexpr double kNearOrigin = 0x1p500;      // No finite position's offset from it overflows.
  if (isFinite(p.strength / (p.minDistance * kLeastDistance)) &&
      length(spread(p.center)) < kNearOrigin) {
    if (vortex.axis == Vec3{1, 0, 0}) vortex.alignment = Alignment::X;
    if (vortex.axis == Vec3{0, 1, 0}) vortex.alignment = Alignment::Y;
    if (vortex.axis == Vec3{0, 0, 1}) vortex.alignment = Alignment::Z;
  }
  return vortex;
}

BuiltIn<TurbulenceParameters> BuiltIn<TurbulenceParameters>::make(const TurbulenceParameters& p) {
  Turbulence turbulence{
      .frequency = p.frequency, .quarterAmplitude = p.amplitude / 4, .scroll = p.scroll};
  deriveSalts(wrap(std::trunc(p.seed)).low, turbulence.salts);
  return {turbulence};
}

BuiltIn<MagneticParameters> BuiltIn<MagneticParameters>::make(const MagneticParameters& p) {
  const Vec3 charged = p.field * p.charge;
  if (!isFinite(charged)) refuse("charge", "small enough to keep charge * field finite", p.charge);
  return {charged};
}

BuiltIn<BuoyancyParameters> BuiltIn<BuoyancyParameters>::make(const BuoyancyParameters& p) {
  const Vec3 up = unitVector("normal", p.normal);
  return {p.point, up, up * p.strength, p.flow, inverseOrZero(p.depth), p.drag};
}

BuiltIn<GridParameters> BuiltIn<GridParameters>::make(const GridParameters& p) {
  return {{GridData::layoutOf(p.grid), p.scale, 0, ActsAs::Force}};
}

BuiltIn<GridWindParameters> BuiltIn<GridWindParameters>::make(const GridWindParameters& p) {
  return {{GridData::layoutOf(p.grid), p.scale, p.coefficient, ActsAs::Wind}};
}

BuiltIn<GridMagneticParameters> BuiltIn<GridMagneticParameters>::make(
    const GridMagneticParameters& p) {
  if (!isFinite(p.scale * p.charge))
    refuse("charge", "small enough to keep charge * scale finite", p.charge);
  return {{GridData::layoutOf(p.grid), p.scale * p.charge, 0, ActsAs::Magnetic}};
}

}  // namespace scalar

Formula compileFormula(const FieldParameters& parameters) {
  return inStandardFloatMode([&] {
    forEachParameter(parameters, [](const char* name, const auto& value, Need, Sign sign) {
      checkParameter(name, value, sign);
    });
    Formula formula{.kind = static_cast<std::uint8_t>(parameters.index())};
    std::visit([&](const auto& kind) { compileInto(formula, kind); }, parameters);
    return formula;
  });
}

FieldParameters defaultParameters(std::size_t kind) {
  return [&]<std::size_t... kKinds>(std::index_sequence<kKinds...>) {
    FieldParameters parameters;
    ((kind == kKinds ? void(parameters.emplace<kKinds>()) : void()), ...);
    return parameters;
  }
  (std::make_index_sequence<kBuiltInKinds>());
}

std::string_view kindNameOf(const FieldParameters& parameters) {
  return std::visit([](const auto& kind) { return BuiltInOf<decltype(kind)>::kName; }, parameters);
}

std::optional<FieldParameters> airOf(const FieldParameters& parameters) {
  const auto air = []<class Kind>(const Kind& kind) -> std::optional<FieldParameters> {
    if constexpr (requires { BuiltInOf<Kind>::air(kind); }) return BuiltInOf<Kind>::air(kind);
    return {};
  };
  return std::visit(air, parameters);
}

std::optional<FieldParameters> carrierOf(const FieldParameters& parameters) {
  const auto carrier = []<class Kind>(const Kind& kind) -> std::optional<FieldParameters> {
    if constexpr (requires { BuiltInOf<Kind>::carrier(kind); })
      return BuiltInOf<Kind>::carrier(kind);
    return {};
  };
  return std::visit(carrier, parameters);
}

void wrapGrid(Formula& formula, Vec3 periods) {
  scalar::withFormula(formula, [&]<class Kind>(const Kind& known) {
    if constexpr (std::is_base_of_v<scalar::GridFormula, Kind>) {
      Kind own = known;
      const GridLayout& grid = *own.layout;
      for (std::size_t index = 0; index < 3; ++index) {
        const auto axis = kAxes[index];
        // It has a cell for each sample, or one fewer if its last samples repeat its first.
        const double cells = periods.*axis * grid.cellsPerMetre.*axis;
        own.wraps[index] = std::abs(cells / (grid.lastCell.*axis + 2) - 1) < 1e-5;
      }
      std::memcpy(formula.constants, &own, sizeof(Kind));
    }
  });
}

}  // namespace fieldstep::detail
