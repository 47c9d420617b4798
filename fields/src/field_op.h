#pragma once

// Plain data that the per-ISA kernels read.

#include <cstddef>
#include <cstdint>

#include "fieldstep/field_parameters.h"

namespace fieldstep {
class CustomField;
}

namespace fieldstep::detail {

/// Bodies per tile. A tile's state, sums and attributes take 28 KiB at most, which fits L1.
inline constexpr std::size_t kTileRows = 256;

enum class FieldKind : std::uint8_t {
  // Light: few enough instructions and registers to run in the integrator's own loop.
  Uniform,
  Drag,
  Wind,
  Radial,
  Vortex,
  // Each of these takes a pass over the tile.
  QuadraticDrag,
  Spring,
  Magnetic,
  Buoyancy,
  Explosion,
  // As do these, which cost far more.
  Grid,
  Turbulence,
  PureCustom,
  Precomputed,  ///< Values from `FieldOp::values`: an impure field's, or the queued forces.
};

/// Two coordinates below this have a finite difference.
inline constexpr double kAlignedReach = 0x1p1022;

enum class AlignedAxis : std::uint8_t { None, X, Y, Z };

struct TurbulenceConstants {
  std::uint32_t salts[3];  ///< For the x, y and z components of the potential.
  double frequency;
  double quarterAmplitude;
  Vec3 scroll;
};

/// A VectorGrid's samples. Along an axis with one, the last three members are 0.
struct GridLayout {
  const double* values = nullptr;  ///< Stride 3.
  Vec3 min;
  Vec3 max;
  bool isCellCentered = false;
  Vec3 cellsPerMetre{};
  Vec3 lastCell{};
  std::size_t strides[3]{};  ///< In doubles.
};

struct GridConstants {
  const GridLayout* layout;
  double scale;
  double coefficient;
  bool isWind;
};

/// A field's parameters in the form that its kernel wants.
struct Formula {
  FieldKind kind = FieldKind::Uniform;
  AlignedAxis alignedAxis = AlignedAxis::None;  ///< For a vortex; see AlignedVortexFormula.
  union {
    UniformParameters uniform{};
    DragParameters drag;
    WindParameters wind;
    RadialParameters radial;
    VortexParameters vortex;  ///< With a unit axis.
    TurbulenceConstants turbulence;
    QuadraticDragParameters quadraticDrag;
    SpringParameters spring;
    Vec3 chargedField;
    BuoyancyParameters buoyancy;  ///< As BuoyancyFormula wants them.
    ExplosionParameters explosion;
    GridConstants grid;
  };
};

/// One term of the sum.
struct FieldOp {
  Formula formula;
  bool byMass = false;         ///< Units of acceleration, and some mass is not 1.
  bool skipsMassless = false;  ///< By mass, and some mass may be unknown.
  bool masked = false;         ///< `groups` reaches some bodies and perhaps not others.
  bool gyrates = false;        ///< See FieldProgram::gyration.
  bool timed = false;          ///< The window opens or closes during this call.
  std::uint32_t groups = 0;
  double startTime = 0;
  double stopTime = 0;
  const Volume* volumes = nullptr;  ///< Innermost first.
  std::size_t volumeCount = 0;
  const CustomField* custom = nullptr;
  const double* values = nullptr;  ///< Stride 3, by row.
};

/// The terms in order. Those from `light` on are light, with nothing to test per body or time.
struct FieldProgram {
  const FieldOp* begin = nullptr;
  const FieldOp* light = nullptr;
  const FieldOp* end = nullptr;
  /// Seconds between samplings, if the magnetic ops are to act together as a rotation over that
  /// long, after all the others. Otherwise 0.
  double gyration = 0;
};

/// A number for each row, or one for all.
struct Attribute {
  const double* perRow = nullptr;
  double shared = 0;
};

/// What fields read of a run of bodies.
struct SampledBodies {
  const double* positions = nullptr;
  const double* velocities = nullptr;
  const std::uint32_t* groups = nullptr;  ///< Needed only if an op is masked.
  std::size_t count = 0;
  std::size_t rowsBefore = 0;  ///< In the ops' `values`, if these are a part of the planned bodies.
};

/// The entry points of simd/field_kernels.cpp.
struct FieldKernels {
  /// For built-in fields.
  void (*sampleAll)(const FieldOp& op, const SampledBodies& bodies, double time, double* out);
  /// For the rows from `first` on.
  void (*sumForces)(const FieldProgram& program, const SampledBodies& bodies, std::size_t first,
                    const Attribute& masses, double time, double* out);
};

const FieldKernels& activeFieldKernels();

}  // namespace fieldstep::detail
