#pragma once

#include <cstdint>
#include <optional>

#include "fieldstep/arcade/values.h"

namespace fieldstep::detail {
class ArcadeForceAccess;
}

namespace fieldstep::arcade {

/// A member as a force sees it.
class Subject {
 public:
  constexpr Subject(Position pos, Velocity velocity, double mass)
      : pos_(pos), velocity_(velocity), mass_(mass) {}

  /// The member's position before the step.
  constexpr Position pos() const { return pos_; }
  /// The velocity after the earlier forces in the world's list.
  constexpr Velocity velocity() const { return velocity_; }
  constexpr Velocity& velocityMut() { return velocity_; }
  /// The mass as the user set it, even if it is 0, negative or NaN.
  constexpr double mass() const { return mass_; }

 private:
  Position pos_;
  Velocity velocity_;
  double mass_;
};

/// The base of a custom force. The derived class must be copyable, since a world keeps a copy.
class Force {
 public:
  virtual ~Force() = default;

  /// Is called once a step for each member that is not a prop, in seat order. In a batch that may
  /// be on any thread. If it throws, the step has changed nothing.
  virtual void apply(Subject& subject) const = 0;

 protected:
  Force() = default;
  Force(const Force&) = default;
  Force& operator=(const Force&) = default;
};

/// A pull that ignores mass, with a top speed in its direction.
class Gravity final : public Force {
 public:
  [[nodiscard]] Gravity withStrength(double strength) const;
  [[nodiscard]] Gravity withTerminalVelocity(double speed) const;
  [[nodiscard]] Gravity withDirection(Direction direction) const;

  /// Pixels per update squared.
  double strength() const { return strength_; }
  double terminalVelocity() const { return terminalVelocity_; }
  Direction direction() const { return direction_; }

  void setStrength(double strength) { strength_ = strength; }
  void setTerminalVelocity(double speed) { terminalVelocity_ = speed; }
  void setDirection(Direction direction);

  void apply(Subject& subject) const override;

 private:
  double strength_ = 0.25;
  double terminalVelocity_ = 4;
  Direction direction_ = Direction::Down;
};

/// Air, which takes `density / mass` of a velocity in each update, and at most all of it.
class Atmosphere final : public Force {
 public:
  static Atmosphere vacuum();
  [[nodiscard]] Atmosphere withDensity(double density) const;

  double density() const { return density_; }
  /// Is clamped to [0, 1]. NaN becomes 0.
  void setDensity(double density);

  void apply(Subject& subject) const override;

 private:
  double density_ = 0.0625;
};

/// Eases the velocity along its path toward its own speed, by `exposure / mass` in each update.
class Wind final : public Force {
 public:
  struct Gusts {
    double low = 0;
    double high = 0;

    friend constexpr bool operator==(const Gusts&, const Gusts&) = default;
  };

  explicit Wind(double speed) : speed_(speed), baseSpeed_(speed) {}

  [[nodiscard]] Wind withExposure(double exposure) const;
  [[nodiscard]] Wind withDirection(Direction from) const;
  /// Lets the speed wander between two values, in either order. A NaN leaves the wind as it was.
  [[nodiscard]] Wind withGusts(double one, double other) const;
  [[nodiscard]] Wind withSeed(std::uint64_t seed) const;

  /// The current speed, gusts included, in pixels per update.
  double speed() const { return speed_; }
  double baseSpeed() const { return baseSpeed_; }
  double exposure() const { return exposure_; }
  /// The side that it comes from: by default the left, so that it blows to the right.
  Direction direction() const { return direction_; }
  std::optional<Gusts> gusts() const { return gusty_ ? std::optional(gusts_) : std::nullopt; }
  /// The velocity of the air.
  Velocity blow() const;

  /// Moves the speed, and the range of any gusts with it. A gusty wind ignores NaN.
  void setBaseSpeed(double speed);
  /// Is clamped to [0, 1]. NaN becomes 0.
  void setExposure(double exposure);
  void setDirection(Direction from);
  /// Restarts the random sequence that `update()` draws from. The default seed is 0.
  void setSeed(std::uint64_t seed);

  /// Moves the gusts on by one update, and does nothing to a steady wind. A step never calls it.
  void update();
  /// Like `update()`, with the caller's own random number in [0, 1).
  void update(double uniform);

  void apply(Subject& subject) const override;

 private:
  friend class detail::ArcadeForceAccess;

  double speed_;
  double baseSpeed_;
  double exposure_ = 0.05;
  Direction direction_ = Direction::Left;
  bool gusty_ = false;
  Gusts gusts_;
  double gustRate_ = 0;
  std::uint64_t seed_ = 0;
  std::uint64_t draws_ = 0;
};

}  // namespace fieldstep::arcade
