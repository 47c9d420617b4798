#include "fields/src/field_data.h"

#include "fields/src/grid_data.h"
#include "fields/src/simd/turbulence.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

Formula compile(const UniformParameters& uniform) {
  requireFinite("acceleration", uniform.acceleration);
  return {.kind = FieldKind::Uniform, .uniform = uniform};
}

Formula compile(const DragParameters& drag) {
  requireFinite("coefficient", drag.coefficient);
  return {.kind = FieldKind::Drag, .drag = drag};
}

Formula compile(const WindParameters& wind) {
  requireFinite("wind", wind.wind);
  requireFinite("coefficient", wind.coefficient);
  return {.kind = FieldKind::Wind, .wind = wind};
}

Formula compile(const RadialParameters& radial) {
  requireFinite("center", radial.center);
  requireFinite("strength", radial.strength);
  requirePositive("minDistance", radial.minDistance);
  return {.kind = FieldKind::Radial, .radial = radial};
}

AlignedAxis alignedAxisOf(const VortexParameters& vortex) {
  constexpr double kLeastDistance = 0x1p-537;  // The root of the least positive double.
  if (!isFinite(vortex.strength / (vortex.minDistance * kLeastDistance))) return AlignedAxis::None;
  if (!(scalar::length(scalar::spread(vortex.center)) < kAlignedReach)) return AlignedAxis::None;
  if (vortex.axis == Vec3{1, 0, 0}) return AlignedAxis::X;
  if (vortex.axis == Vec3{0, 1, 0}) return AlignedAxis::Y;
  return vortex.axis == Vec3{0, 0, 1} ? AlignedAxis::Z : AlignedAxis::None;
}

Formula compile(VortexParameters vortex) {
  requireFinite("center", vortex.center);
  requireFinite("axis", vortex.axis);
  requireFinite("strength", vortex.strength);
  requirePositive("minDistance", vortex.minDistance);
  const Vec3 axis = vortex.axis;
  const double axisLength = scalar::length(scalar::spread(axis));
  if (axisLength == 0) refuse("axis", "a vector whose length is not 0", axis);
  vortex.axis = {axis.x / axisLength, axis.y / axisLength, axis.z / axisLength};
  return {.kind = FieldKind::Vortex, .alignedAxis = alignedAxisOf(vortex), .vortex = vortex};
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

Formula compile(const TurbulenceParameters& turbulence) {
  requireFinite("seed", turbulence.seed);
  requirePositive("frequency", turbulence.frequency);
  requireFinite("amplitude", turbulence.amplitude);
  requireFinite("scroll", turbulence.scroll);
  TurbulenceConstants constants{.frequency = turbulence.frequency,
                                .quarterAmplitude = turbulence.amplitude / 4,
                                .scroll = turbulence.scroll};
  deriveSalts(scalar::wrap(std::trunc(turbulence.seed)).low, constants.salts);
  return {.kind = FieldKind::Turbulence, .turbulence = constants};
}

Formula compile(const QuadraticDragParameters& drag) {
  requireFinite("coefficient", drag.coefficient);
  requireFinite("wind", drag.wind);
  return {.kind = FieldKind::QuadraticDrag, .quadraticDrag = drag};
}

Formula compile(const SpringParameters& spring) {
  requireFinite("center", spring.center);
  requireFinite("stiffness", spring.stiffness);
  requireNonNegative("restLength", spring.restLength);
  return {.kind = FieldKind::Spring, .spring = spring};
}

Formula compile(const MagneticParameters& magnetic) {
  requireFinite("field", magnetic.field);
  requireFinite("charge", magnetic.charge);
  const Vec3 charged = magnetic.field * magnetic.charge;
  if (!isFinite(charged))
    refuse("charge", "small enough to keep charge * field finite", magnetic.charge);
  return {.kind = FieldKind::Magnetic, .chargedField = charged};
}

Formula compile(BuoyancyParameters water) {
  requireFinite("point", water.point);
  water.normal = unitVector("normal", water.normal);
  requireFinite("strength", water.strength);
  requireNonNegative("depth", water.depth);
  requireFinite("drag", water.drag);
  requireFinite("flow", water.flow);
  water.depth = inverseOrZero(water.depth);
  return {.kind = FieldKind::Buoyancy, .buoyancy = water};
}

Formula compile(const ExplosionParameters& blast) {
  requireFinite("center", blast.center);
  requireFinite("strength", blast.strength);
  requirePositive("radius", blast.radius);
  requireFinite("time", blast.time);
  requirePositive("duration", blast.duration);
  return {.kind = FieldKind::Explosion, .explosion = blast};
}

Formula compileGrid(const VectorGrid& grid, double scale, double coefficient, bool isWind) {
  const GridLayout* layout = GridData::layoutOf(grid);
  if (layout == nullptr) throw ParameterError("grid", "has no samples");
  requireFinite("scale", scale);
  requireFinite("coefficient", coefficient);
  return {.kind = FieldKind::Grid, .grid = {layout, scale, coefficient, isWind}};
}

Formula compile(const GridParameters& force) {
  return compileGrid(force.grid, force.scale, 0, false);
}
Formula compile(const GridWindParameters& wind) {
  return compileGrid(wind.grid, wind.scale, wind.coefficient, true);
}

}  // namespace

Formula compileFormula(const FieldParameters& parameters) {
  return inStandardFloatMode(
      [&] { return std::visit([](const auto& kind) { return compile(kind); }, parameters); });
}

void checkVolume(const Volume& volume) {
  inStandardFloatMode([&] {
    requireFinite("center", volume.center);
    if (volume.shape == VolumeShape::Sphere) {
      requirePositive("radius", volume.radius);
    } else if (volume.shape == VolumeShape::Box) {
      const Vec3 extents = volume.extents;
      requireFinite("extents", extents);
      if (extents.x <= 0 || extents.y <= 0 || extents.z <= 0) {
        refuse("extents", "greater than 0 on every axis", extents);
      }
    } else {
      throw ParameterError("shape", "must be Sphere or Box");
    }
    requireNonNegative("falloff", volume.falloff);
  });
}

}  // namespace fieldstep::detail
