#pragma once

#include <cstdint>
#include <optional>

namespace fieldstep {

/// Two sets of groups match when they share a bit.
inline constexpr std::uint32_t kAllGroups = 0xFFFFFFFF;

/// How a particle or a collider meets others. Two meet if each one's mask matches the other's
/// groups. They take the geometric mean of their frictions, and the greater restitution.
struct ContactProperties {
  double friction = 0.5;                   ///< >= 0, while sliding
  std::optional<double> staticFriction{};  ///< >= friction, which is its default
  double restitution = 0;                  ///< From 0 to 1.
  std::uint32_t collisionGroups = kAllGroups;
  std::uint32_t collisionMask = kAllGroups;  ///< With 0, a collider counts for mass only.
  bool sensor = false;                       ///< Emits events, and stops nothing.
  /// >= 0. Spinning against each other, two feel a torque of up to this times the smaller radius
  /// and the force between them.
  double rollingFriction = 0;

  friend constexpr bool operator==(const ContactProperties&, const ContactProperties&) = default;
};

/// How far along its path a dynamic body looks for other dynamic bodies, under the Bullet solver.
/// The kernel's own bodies always look all the way.
enum class CcdMode {
  Disabled,     ///< Two radii per substep.
  Speculative,  ///< The prediction distance, if that is further.
  Swept,        ///< All the way.
};

/// Continuous collision detection.
struct Ccd {
  CcdMode mode = CcdMode::Disabled;
  double predictionDistance = 1;  ///< m, > 0

  friend constexpr bool operator==(const Ccd&, const Ccd&) = default;
};

}  // namespace fieldstep
