#pragma once

#include "fieldstep/world_settings.h"
#include "kernel/src/contacts/sag_watch.h"
#include "kernel/src/soft/awake_body.h"

namespace fieldstep::detail {

/// Whether the pin is on a dynamic body, which the particle can pull on while that body is awake.
bool isOnDynamicBody(const BodyArena& bodies, const Pin& pin);
bool isOnAwakeDynamicBody(const BodyArena& bodies, const Pin& pin);

/// Where the pin holds its particle, as things stand.
Vec3 presentAnchorOf(const BodyArena& bodies, const Pin& pin);

/// Whether the coming step moves the pin, by its own velocity or by a kinematic body's.
bool isDriven(const BodyArena& bodies, const Pin& pin);

// For the pins that are not on awake dynamic bodies, before a substep's cycles and after them.
void startPins(const AwakeBody& body, const BodyArena& bodies, const WorldSettings& settings,
               int substep);
void endPins(const AwakeBody& body, const BodyArena& bodies, const WorldSettings& settings,
             int substep);

/// A solid's manifolds and joints act after the cycles, and so open a gap at each of its pins,
/// which more substeps lessen. This comes after a step's last.
void watchPins(const WorldData& world, SagWatch& sags);

/// A ball joint between a particle and a guest.
class SoftJoint {
 public:
  SoftJoint(AwakeBody& body, const Pin& pin, SoftGuest& guest)
      : body_(&body), pin_(&pin), guest_(&guest) {}

  /// Once both sides are loaded.
  void start(const BodyArena& bodies);
  const AwakeBody& body() const { return *body_; }
  bool isOnSolid() const { return guest_->isSolid; }
  /// Once the body's forces have been found: takes its pull to be what would balance them.
  void foreseePull();
  /// As ContactSet::press, with that pull.
  void press(double seconds, double ago) const;
  /// Once they have moved through a cycle, after which that share of the substep is left. A gap
  /// that the contact solver has opened closes over the whole substep.
  void solve(double h, double shareLeft) const;

 private:
  AwakeBody* body_;
  const Pin* pin_;
  SoftGuest* guest_;
  Vec3 arm_;  // From the guest's centre, as the substep began.
  Vec3 gap_;
  Vec3 pull_;  // N on the particle
};

}  // namespace fieldstep::detail
