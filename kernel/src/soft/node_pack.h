#pragma once

#include "kernel/src/soft/soft_nodes.h"
#include "kernel/src/state/soft_elements.h"
#include "kernel/src/threads/workers.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// The nodes of one body, or of up to kSoftLanes bodies of one shape, and the passes over them. It
/// does not allocate from the world's memory resource.
class NodePack {
 public:
  /// With fewer, most lanes would be idle.
  static constexpr std::size_t kFewestSideBySide = 3;

  /// The caller then gives each node its position, velocity, kick and inverse mass.
  void layOut(const SoftElements& elements, std::size_t particles, std::size_t bodies);
  SoftNodes nodesOf(std::size_t body) { return {planes_.data() + body, width_, job_.stride}; }

  void setGroup(std::size_t body, std::size_t group, double stiffness, double viscosity);
  void setForceScale(std::size_t body, double scale) { set(job_.forceScale, body, scale); }
  void setMeasuresLinks(bool measures) { job_.measuresLinks = measures; }
  void setDrift(std::size_t body, Vec3 velocity);

  /// Starts the tally afresh.
  void findSpreads(const Workers& workers);

  // The passes of a cycle. The first starts the tally afresh, and each adds its own part.

  void findForces(const Workers& workers, bool ofFlex = false);
  void sumForces(const Workers& workers);
  /// With `dampsFlexing`, the kFlex hinges act as well, for half of the cycle.
  void advance(double h, double kickShare, bool dampsFlexing, const Workers& workers);
  /// In place of `advance`.
  void clearForces() { clear(kForce, 3); }
  const PackTally& tally() const { return tallies_.front(); }

  /// Of one cycle, in the units of kWorkPerTask.
  double work() const;

 private:
  void set(double (&lanes)[kSoftLanes], std::size_t body, double value) const;
  void clear(std::size_t plane, std::size_t count);
  const PackKernels& kernels() const;
  /// Calls `visit(run, tally)`, in the order that gives every node its forces in the same order.
  template <class Visit>
  void forEachRun(const Workers& workers, Visit visit);
  /// Calls `visit(begin, end, tally)` with each chunk's nodes.
  template <class Visit>
  void forEachChunk(const Workers& workers, Visit visit);
  void advance(const Workers& workers);
  /// Moves the other chunks' tallies into the first.
  void gatherTallies();

  PackJob job_;
  const SoftElements* elements_ = nullptr;
  std::size_t particles_ = 0;
  std::size_t width_ = 1;
  Column<double> planes_{defaultArenaMemory()};
  std::vector<PackTally> tallies_;  // By chunk.
};

}  // namespace fieldstep::detail
