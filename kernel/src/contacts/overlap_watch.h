#pragma once

#include "kernel/src/contacts/contact_batches.h"
#include "kernel/src/contacts/sleepers.h"

namespace fieldstep::detail {

/// Measures how far one attempt at a step lets balls sink into each other, or pass through. That is
/// the error by which the step's substeps are chosen.
class OverlapWatch {
 public:
  /// As a share of the smaller radius. An attempt that makes a deeper overlap is not good enough.
  static constexpr double kTolerance = 0.08;

  struct Overlap {
    double depth = 0;      ///< As a share of the smaller radius.
    double error = 0;      ///< How much it has grown, over how much it may.
    std::uint64_t id = 0;  ///< The lower of the two.
  };

  explicit OverlapWatch(std::pmr::memory_resource& memory) : startDepths_(memory) {}

  void beginAttempt(const JointList& joints);
  /// For two that are not both balls. `depth` is a share of the smaller size, as the substep began.
  void see(const BodyArena& bodies, std::size_t rowA, std::size_t rowB, double depth);
  /// Comes last, after each substep has been written.
  void measure(const BodyArena& bodies, const SolverBodies& solverBodies,
               const ContactBatches& pairs, BroadPhase& broadPhase, const Sleepers& sleepers,
               bool isLast, const Workers& workers);

  /// Of the notable overlaps that the attempt has made or deepened: the greatest depth, and the
  /// greatest error.
  Overlap worst() const { return worst_; }
  /// The furthest that the solver has changed a ball's move in one substep, in radii.
  double greatestDeflection() const { return std::sqrt(squaredDeflection_); }

 private:
  /// A crowd that was made overlapping shoves the balls around it, which then count as part of it.
  void excuseNeighbours(const SolverBodies& solverBodies, std::span<const MemberPair> pairs);
  void followDeflected(const BodyArena& bodies, const SolverBodies& solverBodies,
                       BroadPhase& broadPhase, const Sleepers& sleepers, double leastDeflection,
                       const Workers& workers);
  /// A depth of 0 if it does not count.
  Overlap overlapOf(const BodyArena& bodies, std::size_t rowA, std::size_t rowB, Vec3 offset) const;
  Overlap overlapAt(const BodyArena& bodies, std::size_t rowA, std::size_t rowB,
                    double depth) const;
  double startDepthOf(std::size_t row) const {
    return row < startDepths_.size() ? startDepths_[row] : 0;
  }
  void include(const Overlap& overlap);

  const JointList* joints_ = nullptr;
  bool isFirstSubstep_ = true;
  Overlap worst_;
  double squaredDeflection_ = 0;
  Column<double> startDepths_;  // By row: each ball's deepest as the step began. It may be empty.
  OrderedOutput<Overlap> found_;
};

/// How deeply two balls overlap whose centres are that far apart, as a share of the smaller radius.
inline double overlapShare(Vec3 offset, double radiusA, double radiusB) {
  return (radiusA + radiusB - lengthOf(offset)) / std::min(radiusA, radiusB);
}

}  // namespace fieldstep::detail
