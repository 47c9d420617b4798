#pragma once

// Which objects were in a world at each save, so that a rollback can undo additions and removals.
// Use these in the standard floating-point mode.

#include <list>

#include "facade/src/event_queue.h"

namespace fieldstep::detail {

/// A world's objects, which it does not keep alive. All the snapshots that are saved between two
/// changes of them share one.
struct Roster {
  struct Member {
    std::weak_ptr<BodyState> body;
    std::uint64_t node;  ///< Its serial.
    std::uint64_t id;
    bool inPlane;
  };

  std::uint64_t world;   ///< The source of its stamps.
  std::uint64_t madeAt;  ///< A serial.
  std::vector<Member> members;
  std::vector<EventQueue::Leaver> leavers;
};

/// What a snapshot holds of objects beside its bytes.
struct SavedObjects {
  std::shared_ptr<const Roster> roster;
  std::uint64_t savedAt = 0;  ///< A serial.
};

/// What a world may change of a body and its node, as it was before they joined.
struct Arrival {
  explicit Arrival(BodyState& joining);

  /// Gives it all back, unless the body is gone, on another node, or in a world. Commands that it
  /// took since `savedAt` are dropped, since they will be given again.
  void undo(std::uint64_t savedAt) noexcept;

  std::weak_ptr<BodyState> body;
  std::uint64_t node;
  std::uint64_t at = 0;  ///< A serial.
  Commands commands;
  std::shared_ptr<EarlyCommands> early;
  BodyProperties properties;
  std::vector<Collider> colliders;
  Pose pose;
  Vec3 linearVelocity;
  Vec3 angularVelocity;
  bool hasStartingSpin;
  bool sleeping;
};

/// A world's rosters, and the arrivals that a rollback to one of them would undo.
class Rosters {
 public:
  const std::shared_ptr<const Roster>& current(const PhysicsState& world);
  bool isCurrent(const Roster& roster) const { return &roster == current_.get(); }

  /// Does all that can fail of noteArrival. Empty if no rollback could need the arrival.
  std::optional<Arrival> admit(BodyState& body);
  void noteArrival(std::optional<Arrival> arrival) noexcept;
  void noteDeparture() noexcept { current_.reset(); }

  /// After this, that many arrivals can be noted.
  void makeRoom(std::size_t count);
  /// Undoes the arrivals since the save, notes those that it takes to get there, and adopts its
  /// roster.
  void goBackTo(const SavedObjects& saved, std::span<Arrival> returning) noexcept;

 private:
  void forgetNeedless();

  std::shared_ptr<const Roster> current_;            // Null from a change until the next save.
  std::vector<std::weak_ptr<const Roster>> issued_;  // From the oldest.
  std::vector<Arrival> arrivals_;                    // Likewise.
};

/// Gives a world the objects of one of its rosters, around a restore of its kernel. At once
/// `inOrder` lists them, with no handle for those that return. Without `commit`, that is undone.
class Regrouping {
 public:
  /// Throws InvalidSnapshot if an object is gone.
  Regrouping(PhysicsState& world, const SavedObjects& saved);
  ~Regrouping();
  Regrouping(const Regrouping&) = delete;
  Regrouping& operator=(const Regrouping&) = delete;

  /// Call it once the kernel is restored, and then give each registration its handle.
  void commit() noexcept;

 private:
  PhysicsState& world_;
  const SavedObjects& saved_;
  bool isCommitted_ = false;
  std::list<Registration> leaving_;
  std::vector<Registration*> returning_;
  std::vector<Arrival> arrivals_;
};

}  // namespace fieldstep::detail
