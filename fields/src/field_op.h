#pragma once

// Plain data that the per-ISA kernels read.

#include <cstddef>
#include <cstdint>

#include "fields/src/expressions/routine.h"
#include "fieldstep/field_parameters.h"

namespace fieldstep {
class CustomField;
}

namespace fieldstep::detail {

/// Bodies per tile. Their state takes 12 KiB, which leaves room in L1 for attributes and terms.
inline constexpr std::size_t kTileRows = 256;

/// A formula's kind is its index in FieldParameters, or one of the three that follow.
inline constexpr std::uint8_t kBuiltInKinds = std::variant_size_v<FieldParameters>;
/// A user's formula, from `FieldOp::call`.
inline constexpr std::uint8_t kRoutineKind = kBuiltInKinds;
inline constexpr std::uint8_t kPureCustomKind = kBuiltInKinds + 1;
/// Values from `FieldOp::values`: an impure field's, the pair forces or the queued ones.
inline constexpr std::uint8_t kPrecomputedKind = kBuiltInKinds + 2;

/// Whether a user must give a parameter. Otherwise it has the default of its C++ struct.
enum class Need { Required, RequiredInScenes, Optional };
/// What a number must be, besides finite.
enum class Sign { Any, Positive, NonNegative };

/// What a formula spends most of its time on, which decides the loop that it gets.
enum class Cost {
  Linear,      ///< It always has a Linear form.
  Arithmetic,  ///< Sums and products alone.
  Divider,     ///< One square root or division, which gives the scale of a Scaled or Masked value.
  Heavy,       ///< More than that, so it fills a column first.
};

/// A formula that treats x, y and z alike, and so also runs on stride-3 memory as it lies.
struct Linear {
  enum class Form : std::uint8_t {
    None,
    Constant,        ///< target
    OfVelocity,      ///< velocity * coefficient
    TowardVelocity,  ///< (target - velocity) * coefficient
    TowardPosition,  ///< (target - position) * coefficient
  };

  Form form;
  Vec3 target;
  double coefficient;
};

/// What a formula reads of its Sample.
struct StateUse {
  bool position;
  bool velocity;
  bool time;  ///< Other than through a window that the plan knows.
};

/// A VectorGrid's samples. Along an axis with one, the last three members are 0.
struct GridLayout {
  const double* values = nullptr;  ///< Stride 3.
  Vec3 min;
  Vec3 max;
  bool isCellCentered = false;
  double greatest = 0;  ///< Of the samples' lengths.
  Vec3 cellsPerMetre{};
  Vec3 lastCell{};
  std::size_t strides[3]{};  ///< In doubles.
};

/// A field's parameters in the form that its kernel wants.
struct Formula {
  std::uint8_t kind = 0;
  bool isCostly = false;  ///< Heavy or custom.
  bool readsTime = false;
  bool isBounded = false;     ///< Its drag acts only where it `covers`.
  bool isQuadratic = false;   ///< Its drag grows with the speed through its air.
  bool hasPotential = false;  ///< And one that is not simply a slope.
  double drag = 0;            ///< The coefficient of a drag-like field, or infinity if that varies.
  double springRate = 0;      ///< The most by which its pull grows for each metre.
  double gyration = 0;        ///< A magnetic field's strength, times its charge.
  Linear linear{};
  alignas(double) std::byte constants[14 * sizeof(double)]{};  ///< A BuiltIn of simd/formulas.h.
};

/// A number for each row, or one for all.
struct Attribute {
  const double* perRow = nullptr;
  double shared = 0;
};

class CompiledFormula;

/// One routine of a user's formula, with what it reads.
struct FormulaCall {
  const Routine* routine = nullptr;
  const CompiledFormula* source = nullptr;
  const double* constants = nullptr;
  const Attribute* inputs = nullptr;  ///< Their rows are those of an op's `values`.
  double clockOffset = 0;             ///< s that the formula's time is ahead of the step's
  bool isForce = false;               ///< As its units.
  bool isNonlinearForce = false;
};

/// One term of the sum.
struct FieldOp {
  Formula formula;
  bool byMass = false;         ///< Units of acceleration, and some mass is not 1.
  bool skipsMassless = false;  ///< By mass, and some mass may be unknown.
  bool masked = false;         ///< `groups` reaches some bodies and perhaps not others.
  bool gyrates = false;        ///< See FieldProgram::gyrates.
  bool timed = false;          ///< The window opens or closes during this call.
  bool isBrief = false;        ///< That window is so short that a sampling takes its share of it.
  bool isLimited = false;      ///< It may miss some bodies.
  bool isColumn = false;       ///< Its values are found for the whole tile before its pass.
  std::uint32_t groups = 0;
  double startTime = 0;
  double stopTime = 0;
  const Volume* volumes = nullptr;  ///< Innermost first.
  std::size_t volumeCount = 0;
  const Volume* lastSoftVolume = nullptr;  ///< Of those with a falloff that a pass has to apply.
  double innerSquare = 0;                  ///< The squareOnSphere of the innermost.
  FormulaCall call{};
  std::uint32_t entry = 0;  ///< Its place in the list.
  const CustomField* custom = nullptr;
  bool readsIds = false;
  bool isSampledInZone = false;    ///< So its `values` are stale for the rows that it misses.
  const double* values = nullptr;  ///< Stride 3, by row.
};

// The bits of a pass's work: what it does besides taking its formula's value.
inline constexpr unsigned kResumes = 1;       ///< Adds to the sum of the passes before it.
inline constexpr unsigned kCarries = 2;       ///< Adds its rider first.
inline constexpr unsigned kScalesByMass = 4;  ///< Its op, its rider or both.
inline constexpr unsigned kSkips = 8;         ///< Leaves out the bodies that the op misses.
inline constexpr unsigned kWeighs = 16;       ///< By its last soft volume, or a brief window.
inline constexpr unsigned kSumsRates = 32;    ///< Of drag.
inline constexpr unsigned kIsSparse = 64;     ///< Visits only the vectors that the op reaches.

/// The time that one sampling stands for: from `lead` seconds before it, for `length`.
struct SamplingSpan {
  double lead = 0;
  double length = 0;
};

/// One loop over a tile.
struct FieldPass {
  const FieldOp* op;
  /// A linear op that reaches every body, and fills the waits of `op` for the divider.
  const FieldOp* rider;
  unsigned work;
};

inline constexpr FieldOp kOpOfNothing{.formula = {.linear = {Linear::Form::Constant}}};
inline constexpr FieldPass kPassOfNothing{&kOpOfNothing, &kOpOfNothing, 0};

struct ZoneTable;

struct FieldProgram {
  /// The ops that gyrate, and then the terms of the sum, each in order.
  const FieldOp* begin = nullptr;
  const FieldOp* end = nullptr;
  /// The same as passes. The last is always of the sum.
  const FieldPass* passes = &kPassOfNothing;
  const FieldPass* passesEnd = &kPassOfNothing + 1;
  /// If given, it has a zone for each pass but the last, outside which that pass adds nothing.
  const ZoneTable* zones = nullptr;
  /// There is one pass, not limited, not a column, and the same at all times.
  bool isOneLoop = true;
  /// There are magnetic ops, which act together as a rotation after all the others.
  bool gyrates = false;
  bool readsMass = false;
  bool hasRoutines = false;
};

/// What fields read of a run of bodies.
struct SampledBodies {
  const double* positions = nullptr;
  const double* velocities = nullptr;
  const std::uint32_t* groups = nullptr;  ///< Needed only if an op is masked.
  std::size_t count = 0;
  std::size_t rowsBefore = 0;  ///< In the ops' `values`, if these are a part of the planned bodies.
  const std::uint64_t* ids = nullptr;  ///< Without them, an id is `rowsBefore` plus the row.
};

struct RoutineValue {
  Vec3 vector;
  double rate = 0;
};

/// The entry points of simd/field_kernels.cpp.
struct FieldKernels {
  /// For built-in fields and formulas.
  void (*sampleAll)(const FieldOp& op, const SampledBodies& bodies, double time, double* out);
  /// For the rows from `first` on. Magnetic ops that gyrate do so for `interval` seconds.
  void (*sumForces)(const FieldProgram& program, const SampledBodies& bodies, std::size_t first,
                    const Attribute& masses, double time, double interval, double* out);
  /// For one body, whose inputs are shared.
  RoutineValue (*runOnce)(const FormulaCall& call, const Vec3& position, const Vec3& velocity,
                          double mass, double time);
  /// Widens `least` and `greatest` to hold that many stride-3 vectors.
  void (*findBounds)(const double* vectors, std::size_t count, Vec3& least, Vec3& greatest);
};

const FieldKernels& activeFieldKernels();

}  // namespace fieldstep::detail
