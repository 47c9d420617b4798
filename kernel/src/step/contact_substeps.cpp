#include "kernel/src/step/contact_substeps.h"

namespace fieldstep::detail {
namespace {

/// Far enough under 1 that few steps are taken twice.
constexpr double kAimedError = 0.4;

/// The worst of a large crowd's brief overlaps may be this bad with any number of substeps.
constexpr double kNoisyError = 2;
/// It triples the substeps.
constexpr double kErrorOfRattling = 5;

/// A step starts over only for a sag that passes its tolerance by this factor.
constexpr double kSpareSag = 1.5;

// Deflections in one substep, in radii.

/// With no more, hits are resolved. An error that more substeps do not lessen has another cause.
constexpr double kResolvedDeflection = 0.1;
/// With more, a hit as hard as the last may well come.
constexpr double kCalmDeflection = 0.05;

/// The count that brings a sag, seen with that many substeps, to its tolerance.
double countFor(double sag, int substeps) {
  return substeps * std::sqrt(sag / SagWatch::kTolerance);
}

}  // namespace

SubstepNeed ContactSubsteps::review(const Findings& findings) {
  const auto& [substeps, overlap, greatestDeflection, rattler, sag] = findings;
  const bool rattles = rattler && overlap.error < kErrorOfRattling;
  const double error = rattles ? kErrorOfRattling : overlap.error;
  const Attempt before = std::exchange(last_, {substeps, error, greatestDeflection});
  if (!(before.error > 1)) first_ = last_;
  wasStrained_ = before.substeps != 0 || overlap.depth != 0;

  sag_ = sag.share;
  SubstepNeed need;
  if (sag.share > SagWatch::kTolerance * kSpareSag) {
    need = {countFor(sag.share, substeps), sag.id, sag.cause};
  }
  // A hit's deflection shrinks with the substep. One that does not comes from being crushed.
  const double deflection =
      std::min(last_.deflection, first_.deflection * first_.substeps / substeps);
  futileAbove_ = error > 1 ? countIfFutile(before, deflection) : 0;
  if (!(error > 1) || futileAbove_ != 0) return need;

  // At the limit the count goes into a message, and should then be enough.
  const double factor = substeps < kMostSubsteps
                            ? std::clamp(std::sqrt(error) * 1.3, 1.5, 4.0)
                            : std::clamp(deflection / kResolvedDeflection, 4.0, 1e300);
  need.include(
      {substeps * factor, rattles ? *rattler : overlap.id,
       rattles ? "to follow its bounces between colliders" : "to keep from sinking into another"});
  return need;
}

int ContactSubsteps::countIfFutile(const Attempt& before, double deflection) const {
  if (last_.substeps == first_.substeps || !(deflection < kResolvedDeflection)) return 0;
  if (last_.error < 0.75 * before.error) return 0;
  const bool isCrush = last_.substeps >= 4 * first_.substeps || last_.substeps == kMostSubsteps;
  return isCrush ? (first_.substeps + 1) / 2 : last_.error < kNoisyError ? first_.substeps : 0;
}

int ContactSubsteps::next(double greatestSag) const {
  if (futileAbove_ != 0) return futileAbove_;
  // While there are hits, the count falls slowly, since another as hard may come.
  const double ofHits = std::clamp(last_.deflection / kCalmDeflection, 0.25, 0.9);
  const double ofOverlaps = last_.substeps * std::clamp(last_.error / kAimedError, ofHits, 1.25);
  const double ofSag =
      std::min<double>(countFor(std::max(greatestSag, sag_), last_.substeps), last_.substeps);
  return static_cast<int>(std::max(std::round(ofOverlaps), std::ceil(ofSag)));
}

}  // namespace fieldstep::detail
