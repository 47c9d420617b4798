#include "kernel/src/step/contact_substeps.h"

namespace fieldstep::detail {
namespace {

/// Far enough under 1 that few steps are taken twice.
constexpr double kAimedError = 0.4;

/// The worst of a large crowd's brief overlaps may be this bad with any number of substeps.
constexpr double kNoisyError = 2;
/// It triples the substeps.
constexpr double kErrorOfRattling = 5;

// Deflections in one substep, in radii.

/// With no more, hits are resolved. An error that more substeps do not lessen has another cause.
constexpr double kResolvedDeflection = 0.1;
/// With more, gravity alone would keep a bed of small balls trembling.
constexpr double kCalmDeflection = 0.05;

}  // namespace

SubstepNeed ContactSubsteps::review(const OverlapWatch& watch, std::optional<std::uint64_t> rattler,
                                    int substeps) {
  const bool rattles = rattler && watch.worst().error < kErrorOfRattling;
  const double error = rattles ? kErrorOfRattling : watch.worst().error;
  const Attempt before = std::exchange(last_, {substeps, error, watch.greatestDeflection()});
  if (first_.substeps == 0) first_ = last_;
  // While there are hits, the count falls slowly, since another as hard may come.
  const double ofHits = last_.deflection / kCalmDeflection;
  const double ofSag = std::sqrt(watch.greatestSag() / kCalmDeflection);
  const double least = std::min(std::max(ofSag, std::clamp(ofHits, 0.25, 0.9)), 1.0);
  next_ = static_cast<int>(std::lround(substeps * std::clamp(error / kAimedError, least, 1.25)));
  if (!(error > 1)) return {};

  // A hit's deflection shrinks with the substep. One that does not comes from being crushed.
  const double deflection =
      std::min(last_.deflection, first_.deflection * first_.substeps / substeps);
  const bool isFutile = substeps >= 4 * first_.substeps && error > 0.9 * before.error &&
                        deflection < kResolvedDeflection;
  if (deflection < kResolvedDeflection && error < kNoisyError && wasRepeated() &&
      error > 0.75 * before.error) {
    next_ = substeps;
    return {};
  }
  if (!isFutile) {
    // At the limit the count goes into a message, and should then be enough.
    const double factor = substeps < kMostSubsteps
                              ? std::clamp(std::sqrt(error) * 1.3, 1.5, 4.0)
                              : std::clamp(deflection / kResolvedDeflection, 4.0, 1e300);
    if (rattles) return {substeps * factor, *rattler, "to follow its bounces between colliders"};
    return {substeps * factor, watch.worst().id, "to keep from sinking into another"};
  }
  next_ = first_.substeps;
  return {};
}

}  // namespace fieldstep::detail
