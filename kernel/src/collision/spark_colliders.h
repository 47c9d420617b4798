#pragma once

#include "fieldstep/world_settings.h"
#include "kernel/src/collision/obstacles.h"
#include "kernel/src/motion/spark_job.h"

namespace fieldstep::detail {

SparkSurface sparkSurfaceOf(const ContactProperties& contact);

/// The substeps in which no kinematic collider rotates too far for a spark to see it move straight.
int substepsToFollowRotation(const BodyArena& bodies, const Obstacles& obstacles, double dt);

/// A world's obstacles, as its sparks or a host's meet them in one step. What becomes of the hits
/// is left to `report`.
class SparkColliders : public SparkSweeper {
 public:
  /// One or more hits of a spark on a collider.
  struct Touch {
    SparkHit hit;
    const PlacedCollider* collider = nullptr;
    std::size_t row = 0;  ///< In its tile.
    bool isSwept = false;
  };

  /// Comes after the obstacles' `beginStep`, with the same settings. It fills in the job's
  /// colliders and sweeper.
  void beginStep(const BodyArena& bodies, const Obstacles& obstacles, const WorldSettings& settings,
                 SparkJob& job);

  bool survey(const SparkFlight& flight, double reach, SparkTile& tile,
              std::size_t row) const final;
  void sweep(SparkFlight& flight, SparkTile& tile, std::size_t row) const final;
  void keep(const SparkHit& hit, std::size_t collider, SparkTile& tile,
            std::size_t row) const final;

 protected:
  ~SparkColliders() = default;

  /// For `report`. One spark's touches of one collider come in order, and those that were swept
  /// come after the one that the tile holds.
  template <class Visit>
  void forEachTouch(const SparkTile& tile, Visit visit) const {
    forEachRow(tile.hasTouched, [&](std::size_t row) {
      const auto vectorIn = [&](const auto& axes) {
        return Vec3{axes[0][row], axes[1][row], axes[2][row]};
      };
      visit(Touch{{vectorIn(tile.normal), vectorIn(tile.point), tile.impulse[row],
                   static_cast<int>(tile.substep[row])},
                  listed_[static_cast<std::size_t>(static_cast<int>(tile.collider[row]))].collider,
                  row});
    });
    if (tile.hasOtherTouches) std::ranges::for_each(otherTouches(), visit);
  }

  template <class Visit>
  static void forEachRow(std::span<const std::uint64_t, SparkTile::kWords> words, Visit visit) {
    for (std::size_t word = 0; word < words.size(); ++word) {
      for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
        visit(64 * word + std::countr_zero(bits));
    }
  }

 private:
  class Sweep;

  /// A moving collider.
  struct Mover {
    Pose offset;            // From its body's centre.
    std::size_t first = 0;  // Of its stages: one for each substep, and the end.
  };
  struct Stage {
    Pose center;
    Vec3 spin;  // rad/s until the next
  };

  /// This thread's, for the tile that it is stepping.
  static std::vector<Touch>& otherTouches();
  static void add(const Touch& touch, SparkTile& tile);

  void followMovers(const BodyArena& bodies, const WorldSettings& settings);
  const Mover& moverOf(const Obstacle& obstacle) const {
    return movers_[obstacle.collider - obstacles_->kinematic(0).collider];
  }
  LaneCollider describe(const Obstacle& obstacle) const;

  const Obstacles* obstacles_ = nullptr;
  double h_ = 0;
  int substeps_ = 0;
  double separationSpeed_ = 0;
  Vec3 gravity_;
  std::vector<Obstacle> listed_;
  std::size_t planeCount_ = 0;
  std::vector<LaneCollider> lanes_;
  std::vector<Mover> movers_;  // By kinematic collider.
  std::vector<Stage> stages_;
};

/// Lanes meet these however many other colliders there are.
inline bool isStaticPlane(const Obstacle& obstacle) {
  return obstacle.collider->isPlane() && obstacle.movement == nullptr && !obstacle.contact().sensor;
}

}  // namespace fieldstep::detail
