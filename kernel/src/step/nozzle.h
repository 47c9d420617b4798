#pragma once

#include "kernel/src/state/emitter_list.h"
#include "layouts/src/support/split_mix.h"

namespace fieldstep::detail {

struct WorldState;

/// Where an emitter's particles start in the coming step, and how they are scattered. A particle's
/// scatter follows from the seed and its serial number alone. Use it in the standard floating-point
/// mode.
class Nozzle {
 public:
  struct Particle {
    Vec3 position;
    Vec3 velocity;
    double lifetime = 0;
  };

  /// The emitter's owner, if it has one, must be there.
  Nozzle(const WorldState& world, const EmitterList::Entry& entry);

  /// For one that is born after that share of the step. A burst does not trail a moved emitter.
  Particle draw(std::uint64_t serial, double share, bool isOfBurst) const;

 private:
  /// The motion of the emitter's owner.
  struct Carrier {
    Pose center;
    Vec3 localCenter;
    Vec3 velocity;
    Vec3 spin;
    double secondsToHit = kInfinity;  // It is taken to stop there.
  };

  static Carrier carrierOf(const WorldState& world, BodyHandle body);
  Vec3 inSphere(UniformNumbers& numbers) const;
  /// It also gives the normal, at any length.
  Vec3 onMesh(UniformNumbers& numbers, Vec3& outward) const;
  Vec3 inCone(UniformNumbers& numbers) const;

  const EmitterList::Entry& entry_;
  const Emitter& emitter_;
  double dt_;
  std::optional<Carrier> carrier_;
  double capHeight_ = 0;  // 1 - cos(coneAngle)
  Vec3 sideways_[2];      // Across the velocity, and as long.
};

}  // namespace fieldstep::detail
