#pragma once

#include <variant>
#include <vector>

#include "arcade/src/kernels.h"
#include "arcade/src/roster.h"
#include "fieldstep/arcade/world.h"

namespace fieldstep::detail {

class ArcadeForceAccess {
 public:
  /// Calls `stream` with all of a wind's state.
  template <class Stream, class Wind>
  static void streamWind(Stream& stream, Wind& wind) {
    stream(wind.speed_, wind.baseSpeed_, wind.exposure_, wind.direction_, wind.gusty_,
           wind.gusts_.low, wind.gusts_.high, wind.gustRate_, wind.seed_, wind.draws_);
  }
};

}  // namespace fieldstep::detail

namespace fieldstep::arcade {

ForceTerm termOf(const Gravity& gravity);
ForceTerm termOf(const Atmosphere& air);
ForceTerm termOf(const Wind& wind);

/// Holds the place of a user's force in the list.
struct CustomPlace {};

/// All that a snapshot keeps of a force. Snapshots store the variant's index, so keep this order.
using ForceSlot = std::variant<CustomPlace, Gravity, Atmosphere, Wind>;

/// A copy of a user's force.
class CustomForce {
 public:
  CustomForce(const Force& force, const detail::ArcadeForceClass& kind)
      : kind_(&kind), force_(kind.copy(force)) {}
  CustomForce(const CustomForce& other) : CustomForce(*other.force_, *other.kind_) {}
  CustomForce(CustomForce&&) noexcept = default;
  CustomForce& operator=(CustomForce&&) noexcept = default;

  Force* ifOfClass(const detail::ArcadeForceClass& kind) const {
    return &kind == kind_ ? force_.get() : nullptr;
  }
  void applyTo(Roster& roster) const;

 private:
  const detail::ArcadeForceClass* kind_;
  std::unique_ptr<Force> force_;
};

/// Is a CustomPlace unless the class is a built-in one.
ForceSlot slotFor(const Force& force, const detail::ArcadeForceClass& kind);
/// Null unless the slot holds a built-in force of that class.
Force* ifOfClass(ForceSlot& slot, const detail::ArcadeForceClass& kind);
/// How many users' forces come before this index.
std::size_t customsBefore(std::span<const ForceSlot> slots, std::size_t index);

/// `customs` has a force for each CustomPlace, in order.
void applyForces(std::span<const ForceSlot> slots, std::span<const CustomForce> customs,
                 const detail::ArcadeKernels& kernels, Roster& roster);

}  // namespace fieldstep::arcade
