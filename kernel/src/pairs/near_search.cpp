#include "kernel/src/pairs/near_search.h"

#include <numeric>

#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(NearKernels, kNearKernels)

namespace {

// The skin that makes a sampling cheapest is the root of one of these, times the cutoff and the
// way by which two members may come nearer in a sampling.
constexpr double kHaloSkinFactor = 6;
constexpr double kListSkinFactor = 0.65;
// In cutoffs.
constexpr double kThinnestSkin = 0.01;
constexpr double kThickestSkin = 0.5;
/// For rounding in the measures of how far members have gone.
constexpr double kReachMargin = 1 + 1e-9;
constexpr double kWorkPerHalo = 6;
constexpr double kWorkPerTarget = 50;

double reachFor(double cutoff, double approach, double factor) {
  const double skin = std::min(std::sqrt(factor * approach / cutoff), kThickestSkin);
  // One that would not last for another sampling is of no use.
  return cutoff * (1 + (skin * cutoff > approach ? std::max(skin, kThinnestSkin) : kThinnestSkin));
}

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

NearSearch::Reaches NearSearch::follow(const PairSampling& sampling, Members& targets,
                                       Members& sources, double cutoff) {
  Reaches holding = std::exchange(kept_, {});
  const PeriodicSpace& space = sampling.space.space;
  if (holding.halos == 0 || lanes_ != activeNearKernels().lanes || space.min != space_.min ||
      space.max != space_.max)
    return {};
  // A crowd that moves as one keeps its lists.
  const Vec3 before = std::exchange(drift_, targets.drift(sampling));
  const Members::Ways ofTargets = targets.followSites(sampling, drift_, before);
  const Members::Ways ofSources =
      &sources == &targets ? ofTargets : sources.followSites(sampling, drift_, before);
  const double rounding = (std::abs(drift_.x) + std::abs(drift_.y) + std::abs(drift_.z)) * 1e-15;
  const double sinceHalos = ofTargets.fromHome + ofSources.fromHome + rounding;
  inEachSampling_ = sinceHalos / ++samplings_;
  inLastSampling_ = ofTargets.fromLastSite + ofSources.fromLastSite + rounding;
  sinceListing_ += inLastSampling_;
  if ((cutoff + sinceHalos) * kReachMargin > holding.halos) return {};
  if ((cutoff + sinceListing_) * kReachMargin > holding.lists) holding.lists = 0;
  return holding;
}

NearSearch::Reaches NearSearch::renew(const PairSampling& sampling, Members& targets,
                                      Members& sources, double cutoff, Reaches holding) {
  if (holding.lists == 0) {
    holding.lists = reachFor(cutoff, inLastSampling_, kListSkinFactor);
    sinceListing_ = 0;
  }
  if (holding.halos != 0) return holding;
  samplings_ = 0;
  drift_ = {};
  space_ = sampling.space.space;
  lanes_ = activeNearKernels().lanes;
  targets.sortIntoTree(sampling);
  if (&sources != &targets) sources.sortIntoTree(sampling);
  targets.tree().findPieces(kPatchPoints, pieces_);
  listImages(sampling.space);
  work_ = std::max(work_, kWorkPerTarget * static_cast<double>(targets.size()));
  return {reachFor(cutoff, inEachSampling_, kHaloSkinFactor), holding.lists};
}

void NearSearch::listImages(const ExactPeriods& space) {
  imageCount_ = 1;
  for (const auto axis : kAxes) {
    Vec3 period;
    period.*axis = space.periods.*axis;
    for (const Site& shift : std::span(shifts_, period == Vec3{} ? 0 : imageCount_)) {
      for (const Vec3 more : {period, -period})
        shifts_[imageCount_++] = {shift.x + more.x, shift.y + more.y, shift.z + more.z, 0};
    }
  }
}

void NearSearch::findHalo(const Members& sources, const TreeNode& node, double reach, Run& run,
                          Found& found) const {
  const NearKernels& kernels = activeNearKernels();
  run.leaves.clear();
  for (std::uint32_t image = 0; image < imageCount_; ++image) {
    const Vec3 shift{shifts_[image].x, shifts_[image].y, shifts_[image].z};
    const Bounds box = widened({node.bounds.min - shift, node.bounds.max - shift}, reach);
    sources.tree().forEachLeafIn(
        box, [&](const TreeNode& leaf) { run.leaves.push_back(leaf.begin << kImageBits | image); });
  }
  resizeAmply(run.near, kLeafPoints * run.leaves.size());
  const std::size_t count =
      kernels.selectNear(sources.columns(), shifts_, run.leaves.data(), run.leaves.size(),
                         node.bounds, reach, run.near.data());

  resizeAmply(run.keys, 2 * count);
  const std::span keys(run.keys);
  for (std::size_t at = 0; at < count; ++at)
    keys[at] = std::uint64_t{sources.rankAt(run.near[at] >> kImageBits)} << 32 | run.near[at];
  resizeAmply(found.halo, count);
  std::ranges::transform(radixSort(keys.first(count), keys.last(count), sources.size()),
                         found.halo.begin(), [](std::uint64_t key) { return Image(key); });
}

void NearSearch::list(const Members& targets, const Members& sources, const TreeNode& node,
                      double reach, Found& found) const {
  found.lists.clear();
  for (std::size_t first = 0; first < found.halo.size(); first += kStagedSources) {
    std::uint16_t lists[kLongestLists];
    const std::size_t length =
        activeNearKernels().listStage(targets.columns().sites, sources.columns().sites, reach,
                                      patchOf(node, found), first, lists);
    found.lists.reserve(ampleCapacity(found.lists, found.lists.size() + length));
    found.lists.insert(found.lists.end(), lists, lists + length);
  }
}

void NearSearch::weigh() {
  work_ = 0;
  for (const auto& run : runs_.runs()) {
    for (const Found& found : run.value.patches)
      work_ += kWorkPerHalo * static_cast<double>(found.halo.size());
  }
}

}  // namespace fieldstep::detail
