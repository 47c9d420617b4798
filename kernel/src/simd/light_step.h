#pragma once

// Semi-implicit Euler under LightFields and LightGravity, with the bits of a tile's. It leaves to
// the tiles whatever is ragged or turns non-finite.

#include "kernel/src/simd/integrators.h"
#include "kernel/src/simd/light_fields.h"
#include "kernel/src/simd/light_gravity.h"
#include "kernel/src/simd/overflow_watch.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// One substep of a vector of bodies, whose state is laid out as `Arrange` says. kIsPlain is for
/// bodies that `arePlain`.
template <class Arrange, bool kIsPlain>
class LightEuler {
 public:
  struct Term {
    WindFormula wind;
    bool isUniform;
    bool byMass;
  };
  using Terms = Term[LightFields::kMostTerms];

  /// `room` is kept apart, so that all else can live in registers.
  FIELDSTEP_INLINE LightEuler(const StepJob& job, const LightFields& fields, Terms& room)
      : lead_(arranged(fields.lead)),
        terms_(room),
        afterCentral_(room + fields.centralAt),
        termsEnd_(room + fields.termCount),
        hasLead_(fields.hasLead),
        centralByMass_(fields.central != nullptr && fields.central->byMass),
        mass_(job.mass),
        inverseMass_(job.inverseMass),
        gravityScale_(job.gravityScale),
        gravityVaries_(job.mayHaveMassless || job.gravityScale.perRow != nullptr),
        h_(job.h),
        retained_(retainedByEuler(h_, Real(job.linearDamping.shared))),
        gravity_(Arrange{}(job.settings.gravity)) {
    for (std::size_t i = 0; i < fields.termCount; ++i) room[i] = arranged(fields.terms[i]);
    if (kIsPlain || !gravityVaries_) assign(gravity_, gravity_ * Real(gravityScale_.shared));
    // Gravity that is never -0 does for a sum's sign of zero what starting it at +0 would.
    if (kIsPlain) gravity_ += zero3();
  }

  /// Under the world's gravity.
  FIELDSTEP_INLINE void kick(std::size_t row, const Real3& central, Real3& velocity) const {
    kickBy(row, central, velocity, [&](Real mass, const Real3& fromFields) {
      if (!kIsPlain && gravityVaries_) return fromFields + scaled(row, mass, gravity_);
      return fromFields + gravity_;
    });
  }

  /// Under a sum of gravity fields.
  FIELDSTEP_INLINE void kick(std::size_t row, const Real3& central, const Real3& gravity,
                             Real3& velocity) const {
    kickBy(row, central, velocity, [&](Real mass, const Real3& fromFields) {
      if (!kIsPlain) return fromFields + scaled(row, mass, gravity);
      return fromFields + (gravity * Real(gravityScale_.shared) + zero3());
    });
  }

  FIELDSTEP_INLINE Real3 drift(const Real3& position, const Real3& velocity) const {
    return position + velocity * h_;
  }

 private:
  FIELDSTEP_INLINE Real3 scaled(std::size_t row, Real mass, const Real3& gravity) const {
    const Real scale = zeroWhere(mass == Real(0.0), valuesOf(gravityScale_, row));
    return byComponent(gravity, Arrange::perBody(scale));
  }

  template <class AddGravity>
  FIELDSTEP_INLINE void kickBy(std::size_t row, const Real3& central, Real3& velocity,
                               AddGravity addGravity) const {
    const Real mass = kIsPlain ? Real(1.0) : valuesOf(mass_, row);
    const auto weighted = [&](bool byMass, const Real3& value) {
      return !kIsPlain && byMass ? byComponent(value, Arrange::perBody(mass))
                                 : Real3{value.x, value.y, value.z};
    };
    Real3 sum = zero3();
    if (kIsPlain) {
      assign(sum, lead_.wind({}, velocity));
    } else if (hasLead_) {
      sum += weighted(lead_.byMass, lead_.wind({}, velocity));
    }
    const auto add = [&](const Term* term, const Term* end) {
      for (; term != end; ++term) {
        Real3 value = term->wind({}, velocity);
        if (term->isUniform) assign(value, term->wind.vector);
        sum += weighted(term->byMass, value);
      }
    };
    const auto addCentral = [&] { sum += weighted(centralByMass_, central); };
    if (terms_ == termsEnd_) [[likely]] {
      addCentral();
    } else {
      add(terms_, afterCentral_);
      addCentral();
      add(afterCentral_, termsEnd_);
    }

    if constexpr (kIsPlain) {
      velocity += addGravity(mass, sum) * h_;
    } else {
      const Real3 acceleration =
          addGravity(mass, byComponent(sum, Arrange::perBody(valuesOf(inverseMass_, row))));
      assign(velocity, (velocity + acceleration * h_) * retained_);
    }
  }

  FIELDSTEP_INLINE static Term arranged(const ComponentTerm& term) {
    return {{Arrange{}(term.vector), Real(term.coefficient)}, term.isUniform, term.byMass};
  }

  FIELDSTEP_INLINE static Real valuesOf(const Attribute& attribute, std::size_t row) {
    return attribute.perRow != nullptr ? load(attribute.perRow + row) : Real(attribute.shared);
  }

  const Term lead_;
  const Term* const terms_;
  const Term* const afterCentral_;
  const Term* const termsEnd_;
  const bool hasLead_;
  const bool centralByMass_;
  const Attribute mass_;
  const Attribute inverseMass_;
  const Attribute gravityScale_;
  const bool gravityVaries_;
  const Real h_;
  const Real retained_;
  Real3 gravity_;
};

class LightStep {
 public:
  /// The pipeline reads two vectors ahead, and must not lap the one being stepped.
  static constexpr std::size_t kFewestRows = 3 * kLanes;

  LightStep(const StepJob& job, RowRange rows)
      : job_(job), substeps_(job.steps * (job.endSubstep - job.firstSubstep)) {
    const bool alwaysSamples =
        job.settings.fieldSampling == FieldSampling::PerSubstep || job.endSubstep == 1;
    suits_ = alwaysSamples && job.steps != 0 && job.steps <= kMostSteps &&
             job.settings.integrator == Integrator::SemiImplicitEuler &&
             dragModeOf(job) == DragMode::Explicit && job.linearDamping.perRow == nullptr &&
             fields_.read(job.program) && gravity_.read(job, rows);
  }

  bool suits() const { return suits_; }
  /// Without planets, one substep does not repay transposing, so the state stays in memory order.
  bool worksInPlace() const { return substeps_ == 1 && gravity_.count == 0; }

  /// For a multiple of kLanes, and at least kFewestRows. Returns the end of those that it stepped.
  std::size_t take(std::size_t begin, std::size_t end) const {
    const auto with = [&]<class Central>(const Central& central) {
      if constexpr (!requires { Central::kPerComponent; }) {
        end = arePlain(job_) ? takeWith<true>(central, begin, end)
                             : takeWith<false>(central, begin, end);
      }
    };
    fields_.central == nullptr ? with(NoCentralField{})
                               : withLightTerm(fields_.central->formula, with);
    return end;
  }

 private:
  /// So that the count of substeps fits.
  static constexpr std::uint64_t kMostSteps = std::uint64_t{1} << 32;

  template <bool kIsPlain, class Central>
  std::size_t takeWith(const Central& central, std::size_t begin, std::size_t end) const {
    if (worksInPlace()) return inPlace<kIsPlain>(central, begin, end);
    return gravity_.count != 0 ? inLanes<kIsPlain, true>(central, begin, end)
                               : inLanes<kIsPlain, false>(central, begin, end);
  }

  template <bool kIsPlain, class Central>
  FIELDSTEP_FLATTEN std::size_t inPlace(const Central& central, std::size_t begin,
                                        std::size_t end) const {
    constexpr std::size_t kAhead = (CentralPipeline<Central>::kDepth + 1) * kLanes;
    // Locals, which no store can alias.
    double* const positions = job_.positions;
    double* const velocities = job_.velocities;
    typename LightEuler<Interleaved, kIsPlain>::Terms room;
    const LightEuler<Interleaved, kIsPlain> euler(job_, fields_, room);
    CentralPipeline pipeline(central, load3(positions + 3 * begin),
                             load3(positions + 3 * (begin + kLanes)));
    Real3 value = interleave(pipeline.next(load3(positions + 3 * (begin + 2 * kLanes))));
    UpcomingRows upcoming{positions + 3 * begin + kPrefetchDoubles,
                          velocities + 3 * begin + kPrefetchDoubles};
    if (end - begin < kStreamingRows) {
      upcoming = end - begin <= 2 * kTileRows ? job_.afterLastRow : UpcomingRows{};
    }

    for (std::size_t row = begin; row < end; row += kLanes) {
      if (upcoming.positions != nullptr) {
        prefetch(upcoming.positions, 3 * (row - begin), 3 * kLanes);
        prefetch(upcoming.velocities, 3 * (row - begin), 3 * kLanes);
      }
      const std::size_t ahead = row + kAhead < end ? row + kAhead : begin;
      Real3 velocity = loadInterleaved(velocities + 3 * row);
      euler.kick(row, value, velocity);
      const Real3 position = euler.drift(loadInterleaved(positions + 3 * row), velocity);
      if (mayBeNonFinite(position)) [[unlikely]] {
        return row;
      }
      storeInterleaved(velocities + 3 * row, velocity);
      storeInterleaved(positions + 3 * row, position);
      assign(value, interleave(pipeline.next(load3(positions + 3 * ahead))));
    }
    return end;
  }

  template <bool kIsPlain, bool kHasPlanets, class Central>
  FIELDSTEP_FLATTEN std::size_t inLanes(const Central& central, std::size_t begin,
                                        std::size_t end) const {
    PlanetPipeline::Planets roomForPlanets;
    const PlanetPipeline planets(gravity_, roomForPlanets);
    typename LightEuler<InLanes, kIsPlain>::Terms room;
    const LightEuler<InLanes, kIsPlain> euler(job_, fields_, room);
    const std::uint64_t substeps = substeps_;
    Real3 positions[kTileVectors];
    Real3 velocities[kTileVectors];

    std::size_t first = begin;
    while (end - first >= kFewestRows) {
      const std::size_t rows = end - first < kTileRows ? end - first : kTileRows;
      const std::size_t vectors = rows / kLanes;
      double* const storedPositions = job_.positions + 3 * first;
      double* const storedVelocities = job_.velocities + 3 * first;
      for (std::size_t i = 0; i < vectors; ++i) {
        assign(positions[i], load3(storedPositions + 3 * kLanes * i));
        assign(velocities[i], load3(storedVelocities + 3 * kLanes * i));
      }
      const UpcomingRows upcoming =
          first + rows == end && job_.afterLastRow.positions != nullptr
              ? job_.afterLastRow
              : UpcomingRows{storedPositions + 3 * rows, storedVelocities + 3 * rows};

      // The pipelines run on from the end of one substep into the start of the next.
      CentralPipeline pipeline(central, positions[0], positions[1]);
      if (kHasPlanets) planets.start(positions[0], positions[1]);
      for (std::uint64_t substep = 0; substep < substeps && !job_.abandon.isSet(); ++substep) {
        const double* const toFetch = substep == 0 ? upcoming.positions : upcoming.velocities;
        for (std::size_t i = 0; i < vectors; ++i) {
          if (substep < 2) prefetch(toFetch, 3 * kLanes * i, 3 * kLanes);
          if (kHasPlanets && substeps == 1)
            prefetch(upcoming.velocities, 3 * kLanes * i, 3 * kLanes);
          const auto ahead = [&](std::size_t depth) -> const Real3& {
            return positions[i + depth < vectors ? i + depth : i + depth - vectors];
          };
          const std::size_t row = first + i * kLanes;
          const Real3 value = pipeline.next(ahead(CentralPipeline<Central>::kDepth));
          Real3 velocity{velocities[i].x, velocities[i].y, velocities[i].z};
          if constexpr (kHasPlanets) {
            euler.kick(row, value, planets.next(positions[i], ahead(PlanetPipeline::kDepth)),
                       velocity);
          } else {
            euler.kick(row, value, velocity);
          }
          assign(positions[i], euler.drift(positions[i], velocity));
          assign(velocities[i], velocity);
        }
      }

      for (std::size_t i = 0; i < vectors; ++i) {
        if (mayBeNonFinite(positions[i])) [[unlikely]] {
          return first + i * kLanes;
        }
        store3(storedPositions + 3 * kLanes * i, positions[i]);
        store3(storedVelocities + 3 * kLanes * i, velocities[i]);
      }
      first += rows;
    }
    return first;
  }

  const StepJob& job_;
  std::uint64_t substeps_;
  LightFields fields_;
  LightGravity gravity_;
  bool suits_;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
