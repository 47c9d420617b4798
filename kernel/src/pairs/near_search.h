#pragma once

#include "kernel/src/pairs/members.h"

namespace fieldstep::detail {

/// Finds the sources that may be within the cutoff of each few targets, in registration order.
/// Those beyond it add zero, so when a search was made affects only the speed.
///
/// It keeps Verlet lists at two levels, as in Pall and others (2020). A patch's halo has a thick
/// skin, since it takes a tree and a sort. Its lists have a thin one, since each sampling goes
/// through them. Use it in the standard floating-point mode.
class NearSearch {
 public:
  explicit NearSearch(std::pmr::memory_resource& memory) : pieces_(memory) {}

  /// Call it when the members have changed.
  void forget() { kept_ = {}; }

  /// Reads the members' sites, and calls `visit(patch)` for patches that cover the targets. Neither
  /// is empty, and they may be the same. `prepare()` comes between, and may read more of them.
  template <class Prepare, class Visit>
  void forEachPatch(const PairSampling& sampling, Members& targets, Members& sources, double cutoff,
                    Prepare prepare, Visit visit) {
    const Reaches before = follow(sampling, targets, sources, cutoff);
    const Reaches reaches = renew(sampling, targets, sources, cutoff, before);
    prepare();
    runs_.run(sampling.workers, pieces_.size(), work_,
              [&](std::size_t begin, std::size_t end, Run& run) {
                if (run.patches.size() < end - begin) run.patches.resize(end - begin);
                for (std::size_t piece = begin; piece < end; ++piece) {
                  Found& found = run.patches[piece - begin];
                  const TreeNode& node = targets.tree().nodes()[pieces_[piece]];
                  if (before.halos == 0) findHalo(sources, node, reaches.halos, run, found);
                  if (before.lists == 0) list(targets, sources, node, reaches.lists, found);
                  visit(patchOf(node, found));
                }
              });
    if (before.halos == 0) weigh();
    kept_ = reaches;
  }

 private:
  /// m, when they were found. 0 is for none.
  struct Reaches {
    double halos = 0;
    double lists = 0;
  };
  /// As in a Patch.
  struct Found {
    std::vector<Image> halo;
    std::vector<std::uint16_t> lists;
  };
  struct Run {
    std::vector<Found> patches;
    // Scratch.
    std::vector<Image> leaves;
    std::vector<Image> near;
    std::vector<std::uint64_t> keys;
  };
  static constexpr std::size_t kPatchesPerRun = 4;
  static constexpr std::size_t kImages = 27;

  /// Reads the sites, if there are halos. Returns what still holds, and keeps nothing.
  Reaches follow(const PairSampling& sampling, Members& targets, Members& sources, double cutoff);
  /// Prepares to find the rest.
  Reaches renew(const PairSampling& sampling, Members& targets, Members& sources, double cutoff,
                Reaches holding);
  void listImages(const ExactPeriods& space);
  void findHalo(const Members& sources, const TreeNode& node, double reach, Run& run,
                Found& found) const;
  void list(const Members& targets, const Members& sources, const TreeNode& node, double reach,
            Found& found) const;
  void weigh();
  Patch patchOf(const TreeNode& node, const Found& found) const {
    return {node.begin,        node.end,           found.halo.data(),
            found.halo.size(), found.lists.data(), shifts_};
  }

  // What it was all found for.
  Reaches kept_;
  PeriodicSpace space_;
  std::size_t lanes_ = 0;

  Vec3 drift_;  // Of the crowd, since the halos were found.
  // m: the most by which two members have come nearer.
  double sinceListing_ = 0;
  double inLastSampling_ = 0;
  double inEachSampling_ = 0;  // Since the halos were found.
  double samplings_ = 0;       // Likewise.

  double work_ = 0;
  Site shifts_[kImages]{};
  std::size_t imageCount_ = 0;
  Column<std::uint32_t> pieces_;  // The targets' node for each patch.
  PerRun<Run> runs_{kPatchesPerRun};
};

}  // namespace fieldstep::detail
