#pragma once

// Plain data that the per-ISA passes over soft bodies read.

#include "fieldstep/vec3.h"
#include "kernel/src/state/element_batches.h"

namespace fieldstep::detail {

// The solver's copy of a particle is a node. Each of its numbers lies in a plane of its own.

inline constexpr std::size_t kPosition = 0;
inline constexpr std::size_t kVelocity = 3;
inline constexpr std::size_t kForce = 6;
inline constexpr std::size_t kKick = 9;  ///< What fields add to the velocity in a substep.
inline constexpr std::size_t kInverseMass = 12;
inline constexpr std::size_t kSwelling = 13;  ///< Of the solid around it, times a factor.
inline constexpr std::size_t kNodePlanes = 14;

/// What one chunk's passes have found, by body. One body alone has the first lane.
struct alignas(64) PackTally {
  double energy[kStiffnessGroups][kSoftLanes];  ///< J
  double strain[kStiffnessGroups][kSoftLanes];  ///< The greatest of any link, either way.
  /// By how much deformation has multiplied the stiffness of a triangle or a tetrahedron, at most.
  double growth[kSoftLanes];

  // Sums over the nodes, of the elements' forces f.
  double power[kSoftLanes];     ///< f . v
  double response[kSoftLanes];  ///< f . f / m
  double force[kSoftLanes];     ///< |f|, but for pins

  double squaredSpread[kSoftLanes];  ///< The greatest, of a velocity about PackJob::drift.
};

/// One body, with its nodes along the lanes, or kSoftLanes bodies of one shape, a body to a lane.
/// Both give the same bits. One body alone has its values in every lane of the arrays.
struct alignas(64) PackJob {
  double stiffness[kStiffnessGroups][kSoftLanes]{};
  double viscosity[kStiffnessGroups][kSoftLanes]{};
  double forceScale[kSoftLanes]{};  ///< On all the elements' forces.
  double drift[3][kSoftLanes]{};

  /// They are evenly spaced, but a pointer to each spares the passes much address arithmetic.
  double* planes[kNodePlanes]{};
  std::size_t stride = 0;  ///< From plane to plane.
  const ElementBatch* batches = nullptr;
  const SingleElement* singles = nullptr;
  const std::uint32_t* scatteredEnds = nullptr;
  const double* constants = nullptr;
  double h = 0;  ///< Seconds per cycle.
  /// Of a cycle's kick and forces, by body: the part that this pass gives the nodes.
  double part[kSoftLanes]{};
  bool endsCycle = true;      ///< If not, the nodes stay where they are, and keep their forces.
  double kickShare = 0;       ///< Of one cycle.
  bool measuresLinks = true;  ///< If not, the tally goes without their energy and strain.
};

/// The entry points of simd/soft_kernels.cpp, for one of the two layouts. Ranges of nodes begin
/// and end at multiples of kSoftLanes.
struct PackKernels {
  /// For the runs of solids, before any forces.
  void (*addSwelling)(const PackJob& job, const ElementRun& run);
  void (*addForces)(const PackJob& job, const ElementRun& run, PackTally& tally);
  void (*sumForces)(const PackJob& job, std::size_t begin, std::size_t end, PackTally& tally);
  /// As they would be after the whole kick.
  void (*findSpreads)(const PackJob& job, std::size_t begin, std::size_t end, PackTally& tally);
  /// One cycle of semi-implicit Euler. It clears the forces.
  void (*advance)(const PackJob& job, std::size_t begin, std::size_t end, PackTally& tally);
};

/// Particles whose rows follow each other, and the nodes of one body alone.
struct NodeCopyJob {
  double* planes = nullptr;
  std::size_t stride = 0;
  std::size_t count = 0;
  const double* startPositions = nullptr;
  const double* startVelocities = nullptr;
  const double* inverseMasses = nullptr;
  double* positions = nullptr;
  double* velocities = nullptr;  ///< After the kick.
};

/// Where kSoftLanes facets are.
struct alignas(64) FacetBlock {
  double corner[3][kSoftLanes];
  double sides[6][kSoftLanes];     ///< From that corner to the other two.
  double inverses[4][kSoftLanes];  ///< Of the squares of its three edges, and of twice its area.
};

/// The bounds of kSoftLanes branches of a tree.
struct alignas(64) BoxBlock {
  double min[3][kSoftLanes];
  double max[3][kSoftLanes];
};

struct SoftKernels {
  PackKernels alone;
  PackKernels sideBySide;
  // These take whole vectors, and return how many particles those were.
  std::size_t (*readNodes)(const NodeCopyJob& job);
  std::size_t (*writeNodes)(const NodeCopyJob& job, bool& areFinite);

  void (*prepareFacets)(FacetBlock* blocks, std::size_t count);  ///< Finds their inverses.
  /// Gives the point's distance from each, and returns a bit for each that is within reach.
  unsigned (*measureFacets)(const FacetBlock& block, const Vec3& point, double squaredReach,
                            double* squaredDistances);
  /// The same, for the box from `min` to `max`.
  unsigned (*measureBoxes)(const BoxBlock& block, const Vec3& min, const Vec3& max,
                           double squaredReach, double* squaredDistances);
};

const SoftKernels& activeSoftKernels();

}  // namespace fieldstep::detail
