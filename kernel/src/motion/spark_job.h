#pragma once

// Plain data with which the fused step bounces sparks: particles that can meet only colliders.

#include "fields/src/field_op.h"
#include "geometry/src/shape_query.h"

namespace fieldstep::detail {

/// One side's ContactProperties. A pair's friction is the product of the two roots.
struct SparkSurface {
  double rootOfSliding = 0;
  double rootOfSticking = 0;
  double restitution = 0;
  std::uint32_t collisionGroups = 0;
  std::uint32_t collisionMask = 0;
};

struct SparkKind {
  SparkSurface surface;
  bool isSpark = false;
};

/// A collider as the lanes see it, or several as one.
struct LaneCollider {
  SparkSurface surface;
  /// If not, a spark that comes near it is swept by itself.
  bool isMetInLanes = false;
  ShapeQuery query;

  // Through the step it stays within `rounding` of this plane, or else of this box.
  bool isPlane = false;
  double offset = 0;  ///< Of a plane, along its normal.
  Vec3 center;
  Vec3 axes[3];  ///< A plane's normal is the first. A box has them only if it is rotated.
  Vec3 halfExtents;
  double rounding = 0;
};

/// What a tile's sparks are like, and what they have touched in this job. By row of the tile.
struct SparkTile {
  static constexpr std::size_t kWords = kTileRows / 64;

  std::size_t firstRow;  ///< With the job's `rowsBefore`.
  std::size_t rows;
  const double* masses;  ///< Null if all have `mass`.
  double mass;
  bool hasOtherTouches;  ///< SparkSweeper holds some that have no place here.
  std::uint64_t hasTouched[kWords];
  std::uint64_t isPushedOut[kWords];  ///< Of an overlap, which keeps it awake.
  std::uint64_t isSurveyed[kWords];   ///< SparkSweeper knows what is around it.
  std::uint64_t isDrowsy[kWords];     ///< Its sleep timer has run out.

  alignas(64) double radius[kTileRows];  ///< Minus infinity for a body that is no spark.

  // Of the first collider that it met in lanes.
  alignas(64) double collider[kTileRows];  ///< Its index in the job's list, or else -1.
  alignas(64) double impulse[kTileRows];   ///< N s along the normal, from all its hits.
  alignas(64) double substep[kTileRows];   ///< This and the rest are of the first hit.
  alignas(64) double normal[3][kTileRows];
  alignas(64) double point[3][kTileRows];
};

/// One hit of a spark on a collider.
struct SparkHit {
  Vec3 normal;  ///< Toward the spark.
  Vec3 point;
  double impulse = 0;  ///< N s
  int substep = 0;
};

/// The motion of one spark through one substep.
struct SparkFlight {
  Vec3 start;
  Vec3 end;
  Vec3 velocity;       ///< At the end.
  Vec3 kick;           ///< The velocity that forces have added.
  double seconds = 0;  ///< Less than a substep for a spark that is born in it.
  int substep = 0;
  const SparkSurface* surface = nullptr;
  /// The static plane on which lanes have settled it, if any. The motion is then that on the plane.
  int plane = -1;
  double pressed = 0;  ///< m/s that the plane has added along its normal.
};

/// What the lanes leave to scalar code. Threads call it at once, each with a tile of its own.
class SparkSweeper {
 public:
  /// Notes what is within `reach` of the spark's surface at its start, which speeds its sweeps.
  /// Returns whether that is nothing but static planes.
  virtual bool survey(const SparkFlight& flight, double reach, SparkTile& tile,
                      std::size_t row) const = 0;
  /// Corrects the flight's end and velocity for all that is in its way.
  virtual void sweep(SparkFlight& flight, SparkTile& tile, std::size_t row) const = 0;
  /// Takes a hit in lanes for which the tile has no room.
  virtual void keep(const SparkHit& hit, std::size_t collider, SparkTile& tile,
                    std::size_t row) const = 0;
  /// The tile has been stepped, and will not be again in this job.
  virtual void report(const SparkTile& tile) = 0;

 protected:
  ~SparkSweeper() = default;
};

struct SparkJob {
  /// The static planes come first.
  const LaneCollider* colliders = nullptr;
  std::size_t planeCount = 0;
  std::size_t colliderCount = 0;
  SparkSweeper* sweeper = nullptr;

  const SparkKind* kinds = nullptr;
  const std::uint32_t* kindOfRow = nullptr;  ///< Null if all have the first.
  const std::uint32_t* softSlots = nullptr;  ///< Optional. A soft body's particle is no spark.
  /// Positions are rounded to binary32 between steps. That could take a smaller spark through a
  /// surface, so each is as large as its position's rounding.
  bool isBinary32 = false;

  double* restTimes = nullptr;  ///< s. Null if sparks do not sleep.
  double stillSpeed = 0;        ///< m/s, up to which a spark's timer runs.
  double timeToSleep = 0;
};

}  // namespace fieldstep::detail
