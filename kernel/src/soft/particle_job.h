#pragma once

// Plain data that the per-ISA passes over soft bodies' particles read. They take runs of rows that
// follow each other in the arenas.

#include "fieldstep/vec3.h"
#include "kernel/src/soft/constraint_job.h"

namespace fieldstep::detail {

/// The most particles in a run.
inline constexpr std::size_t kRunParticles = 64;

/// Copies between interleaved nodes and the arena, with one run of rows for each lane.
struct NodeCopyJob {
  double* nodes = nullptr;
  std::size_t count = 0;  ///< Of particles in each run: a multiple of kSoftLanes.
  std::size_t runs = 0;   ///< Lanes in use. The others repeat the last run.
  double* positions = nullptr;
  double* velocities = nullptr;
  const double* inverseMasses = nullptr;
  std::uint32_t offsets[kSoftLanes]{};  ///< Into `positions` and `velocities`, in doubles.
  std::uint32_t massOffsets[kSoftLanes]{};
  double origins[3][kSoftLanes]{};
};

struct ParticleRun {
  double* positions = nullptr;
  double* velocities = nullptr;
  std::size_t count = 0;
};

/// The bounds and top speed of a run of particles, ignoring NaNs.
struct RunExtent {
  Vec3 min;
  Vec3 max;
  double squaredSpeed = 0;  ///< The greatest.
};

/// A motionless plane, for particles that have just moved through a substep.
struct FloorJob {
  Vec3 origin;
  Vec3 normal;
  double friction = 0;
  double staticFriction = 0;
  double radius = 0;
  double reach = 0;     ///< A particle that ends higher than this has not touched the plane.
  double mostPush = 0;  ///< m: the most that a substep pushes a particle out of an overlap
  double h = 0;
};

/// By particle. Only those whose bit is in `touching` are set.
struct FloorContacts {
  std::uint64_t touching;
  double stopped[kRunParticles];  ///< How far the floor moved the particle.
  double points[3][kRunParticles];
};

/// The entry points of simd/particle_kernels.cpp.
struct ParticleKernels {
  void (*readNodes)(const NodeCopyJob& job);
  /// Returns false if a velocity may not be finite.
  bool (*writeNodes)(const NodeCopyJob& job, double inverseH);
  /// Covers each particle's position, and where its velocity takes it in `seconds`.
  RunExtent (*measure)(const ParticleRun& run, double seconds);
  void (*stopAtFloor)(const ParticleRun& run, const FloorJob& job, FloorContacts& contacts);
};

const ParticleKernels& activeParticleKernels();

}  // namespace fieldstep::detail
