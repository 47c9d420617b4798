#pragma once

// Runs one pass of a field program over a tile: one tight loop, with its constants in registers and
// no test for each vector. The loop hands each sum to a sink, which stores it or integrates it.
//
// Each formula has a few loops for each sink, which differ in the work that they do. A pass takes
// the first that does all it needs. Whatever more that does is neutral: it adds 0, or multiplies
// by 1.
//
// A sink has:
//
//   Layout                  That of its `state`, and of the sums that it takes.
//   state                   The bodies.
//   rounds                  How many times to go over the tile.
//   kLoops, kLinearLoops    The work of its loops: for formulas, and for linear fields and columns.
//   beginRound(isLast), take(i, sum, dragRate), and finish(original) for the copy that took them.
//
// A zero in a sum may be -0 where the same sum from +0 would be +0.

#include <utility>

#include "fields/src/simd/field_tile.h"
#include "fields/src/simd/formula_dispatch.h"
#include "layouts/src/simd/staggered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Fills the tile's `skipped` for an op that may miss some bodies, and decides on `isSparse`.
void findReached(const FieldOp& op, double time, FieldTile& tile);
/// The same among only the vectors that are in the tile's `reached`. It leaves the tile sparse.
void narrowReached(const FieldOp& op, double time, FieldTile& tile);
/// Fills the tile's `values` and `valueRate`, at least for the vectors that a pass will visit.
void runRoutine(const FormulaCall& call, double time, FieldTile& tile);
/// Fills the tile's `weight` and `values`, as far as the op uses them.
void preparePass(const FieldOp& op, double time, FieldTile& tile);
/// Runs a pass into the tile's sums. It has had its findReached.
void addPass(const FieldPass& pass, double time, FieldTile& tile);
/// The same for the program's passes before `end`, which are all of them or all but the last.
void sumPasses(const FieldProgram& program, const FieldPass* end, double time, FieldTile& tile);

template <unsigned... kWork>
using Loops = std::integer_sequence<unsigned, kWork...>;

/// A loop may do more than the work, but must not visit fewer vectors.
FIELDSTEP_INLINE bool suits(unsigned loop, unsigned work) {
  return (work & ~loop) == 0 && (loop & ~work & kIsSparse) == 0;
}

/// Calls `use` with the first loop that does `work`, as its template argument, if there is one.
template <unsigned... kWork, class Use>
FIELDSTEP_INLINE bool withLoop(Loops<kWork...> /*loops*/, [[maybe_unused]] unsigned work,
                               [[maybe_unused]] Use use) {
  return ((suits(kWork, work) && (use.template operator()<kWork>(), true)) || ...);
}

FIELDSTEP_INLINE bool hasLinearLoops(const FieldOp& op) {
  return op.isColumn || op.formula.linear.form != Linear::Form::None;
}

template <class Sink>
bool canRun(const FieldPass& pass, unsigned work) {
  const auto nothing = []<unsigned>() {};
  return hasLinearLoops(*pass.op) ? withLoop(Sink::kLinearLoops, work, nothing)
                                  : withLoop(Sink::kLoops, work, nothing);
}

/// Any Linear as (target - source) * coefficient, which may differ in the signs of zeros.
template <class Layout>
struct LinearTerm {
  using State = typename Layout::State;

  Real3 target;
  Real coefficient;
  decltype(State::positions) source;

  FIELDSTEP_INLINE static LinearTerm of(const Linear& linear, State state) {
    using enum Linear::Form;
    const auto source = linear.form == TowardPosition ? state.positions : state.velocities;
    return {Layout::arrange(spread(linear.target)),
            Real(linear.form == OfVelocity ? -linear.coefficient : linear.coefficient),
            linear.form == Constant ? State::over(const_cast<double*>(kNeutral.zeros)) : source};
  }

  FIELDSTEP_INLINE Real3 operator()(std::size_t i) const {
    return (target - State::vectorAt(source, i)) * coefficient;
  }
};

/// Does a pass's work on its formula's values, and hands the sums to the sink.
template <unsigned kWork, class Sink>
struct PassLoop {
  using Layout = typename Sink::Layout;
  static constexpr bool does(unsigned work) { return (kWork & work) != 0; }
  static_assert(!does(kSkips) || does(kResumes));

  FIELDSTEP_INLINE PassLoop(const FieldPass& pass, const FieldTile& ownTile, const Sink& ownSink)
      : sink(ownSink),
        tile(ownTile),
        count(does(kIsSparse) ? tile.reachedCount : tile.vectors),
        sums((pass.work & kResumes) == 0 ? zeroVectors()
             : pass.op->gyrates          ? tile.magnetic
                                         : tile.force),
        rates((pass.work & kResumes) != 0 && tile.sumsRates ? tile.dragRate : zeros()),
        weights((pass.work & kWeighs) != 0 ? tile.weight : ones()),
        masses(pass.op->byMass ? tile.mass : ones()),
        rider(LinearTerm<Layout>::of(pass.rider->formula.linear, sink.state)),
        riderMasses(pass.rider->byMass ? tile.mass : ones()),
        riderRate(pass.rider->formula.drag) {}

  /// The nth vector that the loop visits.
  FIELDSTEP_INLINE std::size_t vectorAt(std::size_t n) const {
    return does(kIsSparse) ? tile.reached[n] : n;
  }

  /// `value` is the formula's for vector `i`, in the sink's layout, and `rate` its drag rate.
  FIELDSTEP_INLINE void give(std::size_t i, const Real3& value, Real rate) {
    Real3 sum = valueOf(value);
    if constexpr (does(kWeighs)) {
      assign(sum, sum * weights[i]);
      rate = rate * weights[i];
    }
    if constexpr (does(kScalesByMass)) {
      assign(sum, byComponent(sum, Layout::perBody(masses[i])));
      rate = rate * masses[i];
    }
    if constexpr (does(kResumes) || does(kCarries)) {
      Real3 before = does(kCarries) ? rider(i) : valueOf(sums[i]);
      Real rateBefore = does(kCarries) ? riderRate : rates[i];
      if constexpr (does(kCarries) && does(kScalesByMass)) {
        assign(before, byComponent(before, Layout::perBody(riderMasses[i])));
        rateBefore = rateBefore * riderMasses[i];
      }
      if constexpr (does(kCarries) && does(kResumes)) {
        assign(before, sums[i] + before);
        rateBefore = rates[i] + rateBefore;
      }
      assign(sum, does(kSkips) ? sumUnless(tile.skipped[i], before, sum) : before + sum);
      rate = does(kSkips) ? sumUnless(tile.skipped[i], rateBefore, rate) : rateBefore + rate;
    }
    sink.template take<does(kSumsRates)>(i, sum, rate);
  }

  Sink sink;  ///< A copy, which no store can alias.
  const FieldTile& tile;
  std::size_t count;
  const Real3* sums;
  const Real* rates;
  const Real* weights;
  const Real* masses;
  LinearTerm<Layout> rider;
  const Real* riderMasses;
  Real riderRate;
};

/// `termAt(i, rate)` gives a value in the sink's layout, and sets its drag rate.
template <unsigned kWork, class Sink, class TermAt>
FIELDSTEP_INLINE void runDirectly(const FieldPass& pass, const FieldTile& tile, Sink& sink,
                                  TermAt termAt) {
  PassLoop<kWork, Sink> loop(pass, tile, sink);
  for (std::size_t rounds = sink.rounds; rounds != 0; --rounds) {
    loop.sink.beginRound(rounds == 1);
    for (std::size_t n = 0; n < loop.count; ++n) {
      const std::size_t i = loop.vectorAt(n);
      Real rate(0.0);
      Real3 value = termAt(i, rate);
      loop.give(i, value, rate);
    }
  }
  loop.sink.finish(sink);
}

template <unsigned kWork, class Sink>
FIELDSTEP_FLATTEN void runLinear(const FieldPass& pass, const FieldTile& tile, Sink& sink) {
  auto term = LinearTerm<typename Sink::Layout>::of(pass.op->formula.linear, sink.state);
  const double drag = pass.op->formula.drag;
  if (pass.op->formula.linear.form == Linear::Form::Constant)
    return runDirectly<kWork>(pass, tile, sink,
                              [&](std::size_t, Real&) { return valueOf(term.target); });
  runDirectly<kWork>(pass, tile, sink, [&](std::size_t i, Real& rate) {
    rate = Real(drag);
    return term(i);
  });
}

template <unsigned kWork, class Sink>
FIELDSTEP_FLATTEN void runColumn(const FieldPass& pass, const FieldTile& tile, Sink& sink,
                                 const Real3* values, const Real* rates) {
  runDirectly<kWork>(pass, tile, sink, [&](std::size_t i, Real& rate) {
    rate = rates[i];
    return valueOf(values[i]);
  });
}

template <class Layout>
FIELDSTEP_INLINE Sample sampleOf(const typename Layout::State& state, std::size_t i, double time) {
  return {Layout::lanesOf(state.positions, i), Layout::lanesOf(state.velocities, i), time};
}

/// With more than one round, the tile has more than kStagger vectors.
template <unsigned kWork, class Sink, class Functor>
FIELDSTEP_FLATTEN void runFormula(const FieldPass& pass, const FieldTile& tile, Sink& sink,
                                  const Functor& shared, double time) {
  using Layout = typename Sink::Layout;
  Functor formula = shared;  // A copy, which no store can alias.
  auto state = sink.state;
  if constexpr (Functor::kCost == Cost::Divider) {
    PassLoop<kWork, Sink> loop(pass, tile, sink);
    // In place, a run may be longer than a tile.
    constexpr bool kInPlace = !std::is_same_v<Layout, InLanes>;
    constexpr bool kKeeps = Layout::kKeepsSamples;
    const auto slotOf = [](std::size_t n) { return kInPlace ? n % kTileVectors : n; };
    const auto readOf = [](Sample& at) -> Real3& {
      return Functor::kReads.position ? at.position : at.velocity;
    };
    Real3 kept[kKeeps ? kTileVectors : 1];
    Real peak(0.0);
    forStaggered(
        loop.count, sink.rounds,
        [&](std::size_t n) {
          Sample at = sampleOf<Layout>(state, loop.vectorAt(n), time);
          tile.scales[slotOf(n)] = scaleOf(formula(at));
          if (kKeeps) assign(kept[slotOf(n)], readOf(at));
        },
        [&](std::size_t n) {
          const std::size_t i = loop.vectorAt(n);
          const Real scale = tile.scales[slotOf(n)];
          if (kIsQuadratic<Functor>) peak = atLeast(peak, scale);
          Sample at = sampleOf<Layout>(state, i, time);
          if (kKeeps) assign(readOf(at), kept[slotOf(n)]);
          loop.give(i, Layout::arrange(valueWith(formula, at, scale)), rateOf(formula, scale));
        },
        [&](bool isLast) { loop.sink.beginRound(isLast); });
    loop.sink.finish(sink);
    if (kIsQuadratic<Functor> && pass.op->formula.drag > 0)
      tile.fastest = atLeast(tile.fastest, peak / Real(pass.op->formula.drag));
  } else {
    runDirectly<kWork>(pass, tile, sink, [&](std::size_t i, Real& rate) {
      auto value = formula(sampleOf<Layout>(state, i, time));
      rate = rateOf(formula, scaleOf(value));
      return Layout::arrange(valueOf(value));
    });
  }
}

/// The sink canRun that `work`, and the op has had its preparePass.
template <class Sink>
void runPass(const FieldPass& pass, unsigned work, const FieldTile& tile, Sink& sink, double time) {
  if (hasLinearLoops(*pass.op)) {
    withLoop(Sink::kLinearLoops, work, [&]<unsigned kWork>() {
      if constexpr (std::is_same_v<typename Sink::Layout, InLanes>) {
        if (pass.op->isColumn)
          return runColumn<kWork>(pass, tile, sink, tile.values,
                                  pass.op->formula.drag != 0 ? tile.valueRate : zeros());
      }
      runLinear<kWork>(pass, tile, sink);
    });
    return;
  }
  withFormula(pass.op->formula, [&]<class Functor>(const Functor& formula) {
    if constexpr (Functor::kCost == Cost::Arithmetic || Functor::kCost == Cost::Divider) {
      withSimplest(formula, tile.simplifies, [&](const auto& simplest) {
        withLoop(Sink::kLoops, work, [&]<unsigned kWork>() {
          runFormula<kWork>(pass, tile, sink, simplest, timeWithin(*pass.op, time));
        });
      });
    }
  });
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
