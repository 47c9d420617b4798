#include "kernel/src/pairs/near_search.h"

#include <bit>

#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(NearKernels, kNearKernels)

namespace {

/// The skin that makes a sampling cheapest is the root of this, times the cutoff and the stride.
constexpr double kSkinFactor = 5;
// In cutoffs.
constexpr double kThinnestSkin = 0.02;
constexpr double kThickestSkin = 0.5;
/// Of the reach, for rounding in the measures of how far members have strayed.
constexpr double kReachMargin = 1 + 1e-9;

/// Sorts by the upper halves, which are below `limit`. `spare` is as long. Returns the one of the
/// two that then holds them.
std::span<std::uint64_t> radixSort(std::span<std::uint64_t> keys, std::span<std::uint64_t> spare,
                                   std::size_t limit) {
  constexpr int kDigitBits = 8;
  constexpr std::size_t kDigits = 1 << kDigitBits;
  for (int shift = 32; (limit - 1) >> (shift - 32) != 0; shift += kDigitBits) {
    std::uint32_t starts[kDigits]{};
    for (const std::uint64_t key : keys) ++starts[(key >> shift) % kDigits];
    std::exclusive_scan(std::begin(starts), std::end(starts), starts, std::uint32_t{0});
    for (const std::uint64_t key : keys) spare[starts[(key >> shift) % kDigits]++] = key;
    std::swap(keys, spare);
  }
  return keys;
}

}  // namespace

bool NearSearch::follow(const PairSampling& sampling, Members& targets, Members& sources,
                        double cutoff) {
  const PeriodicSpace& space = sampling.space.space;
  if (reach_ == 0 || lanes_ != activeNearKernels().lanes || space.min != space_.min ||
      space.max != space_.max)
    return false;
  // A crowd that moves as one keeps its lists.
  const Vec3 drift = targets.drift(sampling);
  const double ofTargets = std::sqrt(targets.readSites(sampling, &drift));
  const double ofSources =
      &sources == &targets ? ofTargets : std::sqrt(sources.readSites(sampling, &drift));
  stride_ = (ofTargets + ofSources) / (2 * ++samplings_);
  const double rounding = (std::abs(drift.x) + std::abs(drift.y) + std::abs(drift.z)) * 1e-15;
  return (cutoff + ofTargets + ofSources + rounding) * kReachMargin <= reach_;
}

double NearSearch::beginBuild(const PairSampling& sampling, Members& targets, Members& sources,
                              double cutoff) {
  reach_ = 0;  // Until all are built.
  samplings_ = 0;
  space_ = sampling.space.space;
  lanes_ = activeNearKernels().lanes;
  for (Members* members : {&targets, &sources}) {
    members->sortIntoTree(sampling);
    members->readSites(sampling);
    if (&targets == &sources) break;
  }
  targets.tree().findPieces(kPatchPoints, pieces_);

  imageCount_ = 1;
  shifts_[0] = {};
  for (const auto axis : kAxes) {
    Vec3 period;
    period.*axis = sampling.space.periods.*axis;
    const std::size_t known = period == Vec3{} ? 0 : imageCount_;
    for (const Site& shift : std::span(shifts_, known)) {
      for (const Vec3 more : {period, -period})
        shifts_[imageCount_++] = {shift.x + more.x, shift.y + more.y, shift.z + more.z, 0};
    }
  }

  // Lists that would not last for two samplings need no skin.
  const double best = std::sqrt(kSkinFactor * stride_ / cutoff);
  const double skin = 4 * stride_ > kThickestSkin * cutoff
                          ? kThinnestSkin
                          : std::clamp(best, kThinnestSkin, kThickestSkin);
  return cutoff * (1 + skin);
}

void NearSearch::build(const Members& targets, const Members& sources, const TreeNode& node,
                       double reach, Run& run, Lists& lists) const {
  const NearKernels& kernels = activeNearKernels();
  run.leaves.clear();
  for (std::uint32_t image = 0; image < imageCount_; ++image) {
    const Vec3 shift{shifts_[image].x, shifts_[image].y, shifts_[image].z};
    const Bounds box = widened({node.bounds.min - shift, node.bounds.max - shift}, reach);
    sources.tree().forEachLeafIn(
        box, [&](const TreeNode& leaf) { run.leaves.push_back(leaf.begin << kImageBits | image); });
  }
  resizeAmply(run.found, kLeafPoints * run.leaves.size());
  const std::size_t count =
      kernels.selectNear(sources.columns(), shifts_, run.leaves.data(), run.leaves.size(),
                         node.bounds, reach, run.found.data());

  resizeAmply(run.keys, 2 * count);
  const std::span keys(run.keys);
  for (std::size_t at = 0; at < count; ++at)
    keys[at] = std::uint64_t{sources.rankAt(run.found[at] >> kImageBits)} << 32 | run.found[at];
  resizeAmply(lists.halo, count);
  std::ranges::transform(radixSort(keys.first(count), keys.last(count), sources.size()),
                         lists.halo.begin(), [](std::uint64_t key) { return Image(key); });

  const std::size_t vectors = (node.end - node.begin + lanes_ - 1) / lanes_;
  resizeAmply(lists.marks, vectors * ((count + 63) / 64));
  kernels.mark(targets.columns().sites, sources.columns().sites, reach, patchOf(node, lists));
}

void NearSearch::finishBuild(const Members& targets, double reach) {
  reach_ = reach;
  double halos = 0;
  for (const auto& run : runs_.runs()) {
    for (const Lists& lists : run.value.patches) halos += static_cast<double>(lists.halo.size());
  }
  constexpr double kWorkPerHalo = 6;
  workPerTarget_ = kWorkPerHalo * halos / static_cast<double>(targets.size());
}

}  // namespace fieldstep::detail
