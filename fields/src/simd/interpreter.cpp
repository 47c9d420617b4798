// Runs a compiled formula over a tile. Built once per instruction set.

#include "fields/src/simd/field_pass.h"
#include "fields/src/simd/operations.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// Vectors in a wide block: half of the registers.
constexpr std::size_t kWideBlock = kLanes == 8 ? 16 : 8;

/// Scratch columns lie in threes, as the tile's own do, so that all have one stride.
constexpr std::size_t kColumnStride = 3;

/// Some vectors of a tile, from `first` on.
template <std::size_t kCount>
struct Block {
  const FormulaCall& call;
  FieldTile& tile;
  std::size_t first;
  double* uniforms;
  Real* spaces[4];

  FIELDSTEP_INLINE Real* column(ColumnPlace place) const {
    return spaces[place.space] + (kCount == 1
                                      ? place.index
                                      : place.index % kColumnStride +
                                            place.index / kColumnStride * (kColumnStride * kCount));
  }
};

/// Returns the first instruction that needs no running value. It calls nothing, so that the
/// compiler can leave that value in registers.
template <std::size_t kCount>
FIELDSTEP_FLATTEN const Instruction* runArithmetic(const Instruction* next,
                                                   const Block<kCount>& shared) {
  const Block<kCount> block = shared;  // A copy, which no store can alias.
  Real running[kCount];
  const auto each = [&](auto visit) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kCount; ++i) visit(running[i], kColumnStride * i);
  };
  each([](Real& value, std::size_t) { value = Real(0.0); });

  for (;; ++next) {
    Real* const a = block.column(next->a);
    const auto withColumn = [&](auto combine) {
      each([&](Real& value, std::size_t at) { value = combine(value, a[at]); });
    };
    const auto withUniform = [&](auto combine) {
      const Real uniform(block.uniforms[next->index]);
      each([&](Real& value, std::size_t) { value = combine(value, uniform); });
    };
    const auto withProduct = [&](auto combine) {
      const Real* const b = block.column(next->b);
      each([&](Real& value, std::size_t at) { value = combine(value, a[at] * b[at]); });
    };
    const auto withScaled = [&](auto combine) {
      const Real uniform(block.uniforms[next->index]);
      each([&](Real& value, std::size_t at) { value = combine(value, a[at] * uniform); });
    };
    const auto replace = [](Real, Real other) { return other; };
    const auto add = [](Real value, Real other) { return value + other; };
    const auto subtract = [](Real value, Real other) { return value - other; };
    const auto subtractFrom = [](Real value, Real other) { return other - value; };
    const auto multiply = [](Real value, Real other) { return value * other; };
    const auto divide = [](Real value, Real other) { return value / other; };
    const auto divideInto = [](Real value, Real other) { return other / value; };

    using enum Instruction::Code;
    switch (next->code) {
      case Load: withColumn(replace); break;
      case Add: withColumn(add); break;
      case Subtract: withColumn(subtract); break;
      case SubtractFrom: withColumn(subtractFrom); break;
      case Multiply: withColumn(multiply); break;
      case Divide: withColumn(divide); break;
      case DivideInto: withColumn(divideInto); break;
      case LoadUniform: withUniform(replace); break;
      case AddUniform: withUniform(add); break;
      case SubtractUniform: withUniform(subtract); break;
      case SubtractFromUniform: withUniform(subtractFrom); break;
      case MultiplyUniform: withUniform(multiply); break;
      case DivideUniform: withUniform(divide); break;
      case DivideIntoUniform: withUniform(divideInto); break;
      case AddProduct: withProduct(add); break;
      case SubtractProduct: withProduct(subtract); break;
      case AddScaled: withScaled(add); break;
      case SubtractScaled: withScaled(subtract); break;
      case Square: each([](Real& value, std::size_t) { value = value * value; }); break;
      case Negate: each([](Real& value, std::size_t) { value = negated(value); }); break;
      case Sqrt: each([](Real& value, std::size_t) { value = squareRoot(value); }); break;
      case Store: each([&](Real& value, std::size_t at) { a[at] = value; }); break;
      case StoreRate:
        each([rates = block.tile.valueRate + block.first](Real& value, std::size_t at) {
          rates[at / kColumnStride] = value;
        });
        break;
      case StoreUniform: {
        double lanes[kLanes];
        store(lanes, running[0]);
        block.uniforms[next->index] = lanes[0];
        break;
      }
      default: return next;
    }
  }
}

/// The columns of an instruction that goes from memory to memory.
struct Operands {
  const Real* a;
  Real* b;
  const Real* c;
  Real* target;
  std::size_t end;
};

template <class Function>
FIELDSTEP_FLATTEN void applyToEach(Function function, const Operands own) {
  for (std::size_t at = 0; at != own.end; at += kColumnStride)
    own.target[at] = function(own.a[at], own.b[at], own.c[at]);
}

FIELDSTEP_FLATTEN void findSinesAndCosines(const Operands own) {
  for (std::size_t at = 0; at != own.end; at += kColumnStride) {
    const Angle angle(own.a[at]);
    own.target[at] = angle.sine();
    own.b[at] = angle.cosine();
  }
}

void apply(const Instruction& instruction, const FormulaCall& call, const FieldTile& tile,
           std::size_t first, const Operands& own) {
  const auto fill = [&](auto valueAt) {
    for (std::size_t at = 0; at != own.end; at += kColumnStride) own.target[at] = valueAt(first++);
  };
  switch (instruction.operation) {
    case Operation::Mass: return fill([&](std::size_t i) { return tile.mass[i]; });
    case Operation::Inertia:
      return fill([&](std::size_t i) { return call.isForce ? tile.mass[i] : Real(1.0); });
    case Operation::Input:
      return fill([&tile, input = call.inputs[instruction.index]](std::size_t i) {
        return input.perRow != nullptr ? tile.vectorOf(input.perRow + tile.firstValue, i)
                                       : Real(input.shared);
      });
    default:
      return withOperation(instruction.operation,
                           [&](auto function) { applyToEach(function, own); });
  }
}

template <std::size_t kCount>
void runBlock(const Instruction* next, const FormulaCall& call, FieldTile& tile, std::size_t first,
              double* uniforms, Real* scratch) {
  const Block<kCount> block{
      call,
      tile,
      first,
      uniforms,
      {&tile.position[first].x, &tile.velocity[first].x, &tile.values[first].x, scratch}};
  for (;; ++next) {
    if (next->code < Instruction::Code::Apply) next = runArithmetic(next, block);
    if (next->code == Instruction::Code::End) return;
    const Operands operands{block.column(next->a), block.column(next->b), block.column(next->c),
                            block.column(next->target), kColumnStride * kCount};
    if (next->code == Instruction::Code::Apply) {
      apply(*next, call, tile, first, operands);
    } else {
      findSinesAndCosines(operands);
    }
  }
}

}  // namespace

void runRoutine(const FormulaCall& call, double time, FieldTile& tile) {
  const Routine& routine = *call.routine;
  double uniforms[kMostUniforms];
  uniforms[TimeUniform] = time + call.clockOffset;
  uniforms[LeadUniform] = tile.span.lead;
  uniforms[LengthUniform] = tile.span.length;
  for (std::size_t at = 0; at < routine.constantCount; ++at)
    uniforms[ClockUniformCount + at] = call.constants[at];
  for (std::size_t at = 0; at < routine.literalCount; ++at)
    uniforms[ClockUniformCount + routine.constantCount + at] = routine.literals[at];
  Real scratch[kMostScratchColumns];
  if (routine.prelude->code != Instruction::Code::End)
    runBlock<1>(routine.prelude, call, tile, 0, uniforms, scratch);

  const bool fitsWide =
      (routine.scratchColumns + kColumnStride) * kWideBlock <= kMostScratchColumns;
  const std::size_t count = tile.isSparse ? tile.reachedCount : tile.vectors;
  const auto vectorAt = [&](std::size_t n) -> std::size_t {
    return tile.isSparse ? tile.reached[n] : n;
  };
  for (std::size_t n = 0; n < count;) {
    const std::size_t first = vectorAt(n);
    // A wide block pays if at least half of it is wanted.
    const std::size_t middle = n + kWideBlock / 2 - 1;
    if (fitsWide && first + kWideBlock <= tile.vectors && middle < count &&
        vectorAt(middle) < first + kWideBlock) {
      runBlock<kWideBlock>(routine.body, call, tile, first, uniforms, scratch);
      if (!tile.isSparse) n += kWideBlock;
      while (n < count && vectorAt(n) < first + kWideBlock) ++n;
    } else {
      runBlock<1>(routine.body, call, tile, first, uniforms, scratch);
      ++n;
    }
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
