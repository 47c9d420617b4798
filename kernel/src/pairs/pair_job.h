#pragma once

// Plain data that the per-ISA pair kernels read. A target is a body that feels a force, and a
// source one that exerts it. Each lane holds a target, and adds its sources one at a time.

#include "fields/src/expressions/pair_input.h"
#include "fields/src/field_op.h"
#include "fieldstep/pair_force.h"
#include "geometry/src/bounds.h"

namespace fieldstep::detail {

inline constexpr std::size_t kLeafPoints = 8;
/// The most targets that share one search for sources.
inline constexpr std::size_t kPatchPoints = 128;
inline constexpr std::size_t kGroupPoints = 64;  ///< Likewise at long range.

/// A vector and a number, which one wide load fetches.
struct alignas(32) Site {
  double x, y, z, w;
};

/// A box of a PointTree. Unless it is a leaf, its first child follows it, and the second follows
/// that one's subtree.
struct TreeNode {
  Bounds bounds;
  std::uint32_t begin = 0;  ///< Of its points.
  std::uint32_t end = 0;
  std::uint32_t after = 0;  ///< The first node that is not below it.
};

/// What kernels read of some bodies, by their place. Each column is padded to whole leaves.
struct MemberColumns {
  const Site* sites = nullptr;      ///< Where each is, and the first of its `numbers`.
  const Site* motions = nullptr;    ///< Its velocity, and its id.
  const double* numbers = nullptr;  ///< Column after column.
  const std::uint32_t* rows = nullptr;
  std::size_t count = 0;
  std::size_t paddedCount = 0;
};

/// One force, on all its targets.
struct PairJob {
  const PairForce* force = nullptr;
  double cutoff = 0;
  MemberColumns targets;
  MemberColumns sources;
  double time = 0;
  double h = 0;  ///< Seconds per substep.

  // Of a formula.
  FormulaCall call;
  const PairInput* inputs = nullptr;
  std::size_t inputCount = 0;
  std::uint64_t noiseSeed = 0;
  // A force that jumps is stepped as the spring that would stop a body at the same depth.
  double usualEnergy = 0;  ///< J
  double leastDepth = 0;   ///< m

  // At long range.
  double coupling = 0;         ///< Negative if like strengths attract.
  double greatestSource = 0;   ///< Of the strengths' magnitudes.
  double orbitStrictness = 1;  ///< How much more finely than a swing an orbit is stepped.
  bool watchesPasses = false;

  /// For each target: the force, and as w its stiffness in N/m. As `extras`, its drag in kg/s, or
  /// at long range the square of the rate at which it passes a source.
  Site* results = nullptr;
  double* extras = nullptr;
  /// If set, those two numbers are the sums of its pairs' energies and virials instead.
  bool wantsTotals = false;
};

/// A source, in one of its periodic images.
inline constexpr unsigned kImageBits = 5;
inline constexpr std::uint32_t kImageMask = (1U << kImageBits) - 1;
using Image = std::uint32_t;  ///< Its place, above those bits.

/// So many of a halo are copied into L1 at a time.
inline constexpr std::size_t kStagedSources = 1024;
/// So many targets, or a whole vector if that is more, share a list.
inline constexpr std::size_t kFewestOnList = 4;
inline constexpr std::size_t kLongestLists =
    kPatchPoints / kFewestOnList * (1 + kStagedSources) + 64;

/// Targets that lie together, and the sources that may be near them.
struct Patch {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  const Image* halo = nullptr;  ///< In registration order.
  std::size_t haloCount = 0;
  /// For each stage of the halo, and in that for the targets of each list: a count, and then that
  /// many offsets in bytes among the staged sources, of those that may be near it.
  const std::uint16_t* lists = nullptr;
  const Site* shifts = nullptr;  ///< By an image's low bits.
};

/// How a node's sources look from afar.
struct Multipole {
  Vec3 center;
  double opensWithin = 0;  ///< m^2
  double strength = 0;
  double weight = 0;  ///< The sum of the strengths' magnitudes.
  Vec3 dipole;
  Vec3 squares;   ///< The second moments xx, yy and zz,
  Vec3 products;  ///< and yz, zx and xy.
  double radius = 0;
};

struct SourceTree {
  const TreeNode* nodes = nullptr;
  const Multipole* multipoles = nullptr;
  bool hasDipoles = false;
};

/// The entry points of simd/near_kernels.cpp.
struct NearKernels {
  std::size_t lanes;
  /// Writes those of the `count` leaves' sources that are within `reach` of the box, and returns
  /// how many. A leaf is given as the image of its first source.
  std::size_t (*selectNear)(const MemberColumns& sources, const Site* shifts, const Image* leaves,
                            std::size_t count, const Bounds& box, double reach, Image* near);
  /// Writes the patch's lists for the stage that begins at `first`, and returns their length.
  std::size_t (*listStage)(const Site* targets, const Site* sources, double reach,
                           const Patch& patch, std::size_t first, std::uint16_t* lists);
  void (*sum)(const PairJob& job, const Patch& patch);
  /// For each source within the cutoff, moves the target's cursor on. If there are `rows`, it first
  /// writes the source's row there. Cursors are by the targets' rows.
  void (*neighbours)(const PairJob& job, const Patch& patch, std::uint64_t* cursors,
                     std::uint32_t* rows);
};

/// The entry points of simd/far_kernels.cpp. `begin` is at the start of a leaf.
struct FarKernels {
  void (*sumDirectly)(const PairJob& job, std::size_t begin, std::size_t end);
  /// For the targets of a node that has no more than kGroupPoints.
  void (*sumByTree)(const PairJob& job, const SourceTree& tree, const TreeNode& group);
};

const NearKernels& activeNearKernels();
const FarKernels& activeFarKernels();

}  // namespace fieldstep::detail
