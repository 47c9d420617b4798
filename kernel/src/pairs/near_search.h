#pragma once

#include "kernel/src/pairs/members.h"

namespace fieldstep::detail {

/// Verlet lists for vectors of targets. Each names, in registration order, every source that may be
/// within the cutoff of one of its lanes. The others add zero, so when the lists were built affects
/// only their speed. Use it in the standard floating-point mode.
class NearSearch {
 public:
  explicit NearSearch(std::pmr::memory_resource& memory) : pieces_(memory) {}

  /// Call it when the members have changed.
  void forget() { reach_ = 0; }

  /// Reads the members' sites, and calls `visit(patch)` for patches that cover the targets. Neither
  /// is empty, and they may be the same. `prepare()` comes between, and may read more of them.
  template <class Prepare, class Visit>
  void forEachPatch(const PairSampling& sampling, Members& targets, Members& sources, double cutoff,
                    Prepare prepare, Visit visit) {
    const bool builds = !follow(sampling, targets, sources, cutoff);
    const double reach = builds ? beginBuild(sampling, targets, sources, cutoff) : reach_;
    prepare();
    const double work = static_cast<double>(targets.size()) * workPerTarget_;
    runs_.run(sampling.workers, pieces_.size(), work,
              [&](std::size_t begin, std::size_t end, Run& run) {
                if (builds) run.patches.resize(end - begin);
                for (std::size_t piece = begin; piece < end; ++piece) {
                  Lists& lists = run.patches[piece - begin];
                  const TreeNode& node = targets.tree().nodes()[pieces_[piece]];
                  if (builds) build(targets, sources, node, reach, run, lists);
                  visit(patchOf(node, lists));
                }
              });
    if (builds) finishBuild(targets, reach);
  }

 private:
  struct Lists {
    std::vector<Image> halo;
    std::vector<std::uint64_t> marks;
  };
  struct Run {
    std::vector<Lists> patches;
    // Scratch.
    std::vector<Image> leaves;
    std::vector<Image> found;
    std::vector<std::uint64_t> keys;
  };
  static constexpr std::size_t kPatchesPerRun = 4;
  static constexpr std::size_t kImages = 27;

  /// Reads the sites, if there are lists. Returns whether those still hold.
  bool follow(const PairSampling& sampling, Members& targets, Members& sources, double cutoff);
  /// Returns how far the new lists should reach.
  double beginBuild(const PairSampling& sampling, Members& targets, Members& sources,
                    double cutoff);
  void build(const Members& targets, const Members& sources, const TreeNode& node, double reach,
             Run& run, Lists& lists) const;
  void finishBuild(const Members& targets, double reach);
  Patch patchOf(const TreeNode& node, Lists& lists) const {
    return {node.begin,        node.end,           lists.halo.data(),
            lists.halo.size(), lists.marks.data(), shifts_};
  }

  // What the lists were built for.
  double reach_ = 0;  // m. 0 if there are none.
  PeriodicSpace space_;
  std::size_t lanes_ = 0;

  double samplings_ = 0;  // Since then.
  double stride_ = 0;     // m that the quickest member has strayed in each, as last seen.
  double workPerTarget_ = 100;
  Site shifts_[kImages]{};
  std::size_t imageCount_ = 0;
  Column<std::uint32_t> pieces_;  // The targets' node for each patch.
  PerRun<Run> runs_{kPatchesPerRun};
};

}  // namespace fieldstep::detail
