#pragma once

// A compiled formula, as plain data that the per-ISA interpreter reads. The interpreter takes a
// block of vectors through each instruction, and keeps its running value for them in registers.

#include <cstddef>
#include <cstdint>

namespace fieldstep::detail {

enum class Operation : std::uint8_t {
  // With no operands.
  Number,
  Constant,
  Time,  ///< One of the ClockUniform values.
  Position,
  Velocity,
  Mass,
  Inertia,  ///< What turns an acceleration into the field's units: the mass, or 1.
  Input,    ///< A radius, a time of birth or an attribute.
  // With one.
  Negate,
  Sqrt,
  Abs,
  Floor,
  Sin,
  Cos,
  Tan,
  Exp,
  Log,
  Tanh,
  // With two. A comparison gives 1 or 0.
  Add,
  Subtract,
  Multiply,
  Divide,
  Min,
  Max,
  Less,
  LessOrEqual,
  Equal,
  Unequal,
  Power,
  Atan2,
  // With three.
  If,
};

/// The first uniforms: the time, and the two members of its SamplingSpan.
enum ClockUniform : std::uint8_t { TimeUniform, LeadUniform, LengthUniform, ClockUniformCount };

/// Where a column lies: three columns to a Real3, as a tile's positions do.
struct ColumnPlace {
  enum Space : std::uint8_t { Positions, Velocities, Values, Scratch };

  Space space = Scratch;
  std::uint16_t index = 0;
};

struct Instruction {
  /// `a` and `b` are columns, and `u` is the uniform number `index`.
  enum class Code : std::uint8_t {
    Load,  ///< running = a
    Add,
    Subtract,
    SubtractFrom,  ///< running = a - running
    Multiply,
    Divide,
    DivideInto,
    // The same with u in place of a, in the same order.
    LoadUniform,
    AddUniform,
    SubtractUniform,
    SubtractFromUniform,
    MultiplyUniform,
    DivideUniform,
    DivideIntoUniform,

    AddProduct,  ///< running += a * b
    SubtractProduct,
    AddScaled,  ///< running += a * u
    SubtractScaled,
    Square,
    Negate,
    Sqrt,
    Store,  ///< a = running
    StoreRate,
    StoreUniform,

    // These lose the running value.
    Apply,          ///< target = operation(a, b, c), or the input `index`
    SineAndCosine,  ///< target = sin(a), and b = cos(a)
    End,
  };

  Code code = Code::End;
  Operation operation = Operation::Number;
  std::uint16_t index = 0;
  ColumnPlace a{};
  ColumnPlace b{};
  ColumnPlace c{};
  ColumnPlace target{};
};

inline constexpr std::size_t kMostUniforms = 2048;
inline constexpr std::size_t kMostScratchColumns = 1536;

/// It gives each body a vector and perhaps a drag rate. Its uniform numbers are the time, the
/// constants, the literals, and then those that its prelude works out from them.
struct Routine {
  const Instruction* prelude = nullptr;
  const Instruction* body = nullptr;
  const double* literals = nullptr;
  std::size_t constantCount = 0;
  std::size_t literalCount = 0;
  std::size_t scratchColumns = 0;
};

}  // namespace fieldstep::detail
