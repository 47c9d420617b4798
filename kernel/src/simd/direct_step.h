#pragma once

// One substep straight from the arenas and back, with the bits of a tile's. A job that short does
// not repay transposing. So state stays in memory order, and only a field that mixes x, y and z,
// of which there may be one, goes through lanes.

#include "kernel/src/simd/integrators.h"
#include "kernel/src/simd/overflow_watch.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

FIELDSTEP_INLINE Real valuesOf(const Attribute& attribute, std::size_t row) {
  return attribute.perRow != nullptr ? load(attribute.perRow + row) : Real(attribute.shared);
}

class DirectStep {
 public:
  explicit DirectStep(const StepJob& job) : job_(job) {
    const bool samples =
        job.settings.fieldSampling == FieldSampling::PerSubstep || job.firstSubstep == 0;
    suits_ = job.steps == 1 && job.endSubstep == job.firstSubstep + 1 && samples &&
             job.settings.integrator == Integrator::SemiImplicitEuler &&
             job.program.light == job.program.begin && job.program.gyration == 0 &&
             job.gravity == nullptr && dragModeOf(job) == DragMode::Explicit &&
             job.linearDamping.perRow == nullptr;
    for (const FieldOp* op = job.program.begin; suits_ && op != job.program.end; ++op) add(*op);
  }

  bool suits() const { return suits_; }

  /// For a multiple of kLanes. Returns whether a position may be non-finite.
  bool take(std::size_t begin, std::size_t end) const {
    bool alarmed = false;
    const auto with = [&]<class Functor>(const Functor& mixing) {
      if constexpr (std::is_same_v<Functor, NoField> || !requires { Functor::kPerComponent; }) {
        alarmed = PlainEuler::suits(job_) ? sweep<true>(mixing, begin, end)
                                          : sweep<false>(mixing, begin, end);
      }
    };
    mixing_ == nullptr ? with(NoField{}) : withLightTerm(mixing_->formula, with);
    return alarmed;
  }

 private:
  static constexpr std::size_t kMostTerms = 8;

  struct NoField {};

  /// A field that treats x, y and z alike. Drag is a wind of zero, but for the sign of a zero.
  struct Term {
    WindFormula wind;  // A uniform field has only the vector.
    bool isUniform;
    bool byMass;
  };

  void add(const FieldOp& op) {
    const Formula& formula = op.formula;
    if (formula.kind > FieldKind::Wind) {
      suits_ = mixing_ == nullptr;
      mixing_ = &op;
      termsBefore_ = termCount_;
      return;
    }
    suits_ = termCount_ < kMostTerms;
    if (!suits_) return;
    Term& term = terms_[termCount_++];
    term.isUniform = formula.kind == FieldKind::Uniform;
    term.byMass = op.byMass;
    term.wind.coefficient = Real(dragCoefficient(formula));
    assign(term.wind.vector,
           formula.kind == FieldKind::Drag
               ? zero3()
               : Interleaved{}(term.isUniform ? formula.uniform.acceleration : formula.wind.wind));
  }

  /// Null if there is nothing worth prefetching.
  UpcomingRows upcomingRows(std::size_t begin, std::size_t end) const {
    if (end - begin < kStreamingRows)
      return end - begin <= 2 * kTileRows ? job_.afterLastRow : UpcomingRows{};
    return {job_.positions + 3 * begin + kPrefetchDoubles,
            job_.velocities + 3 * begin + kPrefetchDoubles};
  }

  template <bool kIsPlain, class Mixing>
  FIELDSTEP_FLATTEN bool sweep(const Mixing mixing, std::size_t begin, std::size_t end) const {
    // Locals, which no store can alias.
    double* const positions = job_.positions;
    double* const velocities = job_.velocities;
    const Term* const middle = terms_ + termsBefore_;
    const Term* const last = terms_ + termCount_;
    const bool mixingByMass = mixing_ != nullptr && mixing_->byMass;
    const Attribute masses = job_.mass;
    const Attribute inverseMasses = job_.inverseMass;
    const Attribute gravityScales = job_.gravityScale;
    const bool mayHaveMassless = job_.mayHaveMassless;
    const Real h(job_.h);
    const Real retained = retainedByEuler(h, Real(job_.linearDamping.shared));
    const Real3 gravity = Interleaved{}(job_.settings.gravity);
    const Real3 sharedGravity = gravity * Real(gravityScales.shared);

    const UpcomingRows upcoming = upcomingRows(begin, end);

    OverflowWatch watch;
    for (std::size_t row = begin; row < end; row += kLanes) {
      if (upcoming.positions != nullptr) {
        prefetch(upcoming.positions, 3 * (row - begin), 3 * kLanes);
        prefetch(upcoming.velocities, 3 * (row - begin), 3 * kLanes);
      }
      const Real3 position = loadInterleaved(positions + 3 * row);
      Real3 velocity = loadInterleaved(velocities + 3 * row);
      const Real mass = kIsPlain ? Real(1.0) : valuesOf(masses, row);
      const Real3 massThrice = thrice(mass);

      Real3 sum = zero3();
      const auto addTerms = [&](const Term* term, const Term* stop) {
        for (; term != stop; ++term) {
          Real3 value = term->wind(position, velocity);
          if (term->isUniform) assign(value, term->wind.vector);
          if (!kIsPlain && term->byMass) assign(value, byComponent(value, massThrice));
          sum += value;
        }
      };
      addTerms(terms_, middle);
      if constexpr (!std::is_same_v<Mixing, NoField>) {
        Real3 value = mixing(load3(positions + 3 * row), zero3());
        if (!kIsPlain && mixingByMass) assign(value, value * mass);
        sum += interleave(value);
      }
      addTerms(middle, last);

      if constexpr (kIsPlain) {
        velocity += (sum + sharedGravity) * h;
      } else {
        Real3 acceleration = byComponent(sum, thrice(valuesOf(inverseMasses, row)));
        if (mayHaveMassless || gravityScales.perRow != nullptr) {
          acceleration += byComponent(
              gravity, thrice(zeroWhere(mass == Real(0.0), valuesOf(gravityScales, row))));
        } else {
          acceleration += sharedGravity;
        }
        assign(velocity, (velocity + acceleration * h) * retained);
      }
      const Real3 moved = position + velocity * h;
      storeInterleaved(velocities + 3 * row, velocity);
      storeInterleaved(positions + 3 * row, moved);
      watch.see(moved);
    }
    return watch.alarmed();
  }

  const StepJob& job_;
  bool suits_;
  const FieldOp* mixing_ = nullptr;
  std::size_t termsBefore_ = 0;  // That one.
  std::size_t termCount_ = 0;
  Term terms_[kMostTerms];
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
