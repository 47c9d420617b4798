#pragma once

#include "facade/src/objects.h"
#include "fieldstep/contact_event.h"

namespace fieldstep::detail {

struct PhysicsState;

/// A world's events, from the step that finds them until they are dispatched.
class EventQueue {
 public:
  /// A body that was removed, and whose contacts the solver has yet to end.
  struct Leaver {
    std::weak_ptr<BodyState> body;
    std::uint64_t id;
    BodyHandle handle;
  };

  /// So that a step can report each body's sleep without allocating.
  void makeRoom(std::size_t bodyCount);

  /// Call it when a body may have gained a collision listener, or joined with one.
  void noteListener(const Registration& in) noexcept;
  /// Call it while the registration still has its body.
  void noteLeaving(const Registration& in) noexcept;
  const std::vector<Leaver>& leavers() const { return leavers_; }
  /// After this, noteRestore can take those leavers.
  void admit(std::span<const Leaver> leavers) { leavers_.reserve(leavers.size()); }
  void noteRestore(const PhysicsState& world, std::span<const Leaver> leavers) noexcept;

  /// Collisions first, and then sleep and wake.
  void addStep(PhysicsState& world);
  /// The caller keeps the world alive until this returns.
  void dispatch();

 private:
  struct Queued {
    std::weak_ptr<BodyState> body;
    std::uint64_t bodyId;
    Delivery delivery;
  };

  bool hasListener(const PhysicsState& world);
  std::shared_ptr<BodyState> bodyOf(const PhysicsState& world, const ContactSide& side) const;
  void addCollisions(PhysicsState& world);
  void addSleep(PhysicsState& world);
  void noteSolvedIds(const PhysicsState& world) noexcept;

  std::vector<Queued> queued_;
  std::size_t next_ = 0;

  /// A body with a collision listener, or null if none has one. Replaced once it stops listening.
  BodyHandle listener_;
  std::vector<ContactEvent> contacts_;
  std::vector<Leaver> leavers_;
  std::uint64_t firstUnsolvedId_ = 0;  ///< Bodies from this id on have not been stepped yet.
};

}  // namespace fieldstep::detail
