#pragma once

#include <array>
#include <vector>

#include "fieldstep/joint.h"
#include "fieldstep/memory.h"
#include "fieldstep/rotation.h"
#include "layouts/src/slot_table.h"

namespace fieldstep::detail {

class BodyArena;

/// The most ways in which one joint holds or drives its bodies: those of a hinge with limits and a
/// motor.
inline constexpr std::size_t kJointRows = 7;

/// What a step leaves of a joint.
struct JointHistory {
  double angle = 0;                        ///< rad, with its whole turns
  std::array<double, kJointRows> loads{};  ///< N or N m, from which the next substep starts
  Vec3 force;                              ///< As in a JointState, and so is the next.
  Vec3 torque;
};

/// A world's joints, each linked to the slots of its bodies.
class JointList {
 public:
  struct Entry {
    Joint definition;
    /// In the frame of each body, or of the world. Their Z is the axis.
    Pose frameA;
    Pose frameB;
    double startLength = 0;  ///< m
    JointHistory history;
    std::uint64_t id = 0;  ///< Its place in registration order.
    std::uint32_t slot = 0;
    std::uint32_t next[2]{};  ///< The slots of the next older joints of a and of b.

    /// The body at its other end.
    BodyHandle partnerOf(BodyHandle body) const {
      return body == definition.a ? definition.b : definition.a;
    }
    /// m: the least and the greatest of a distance joint.
    std::pair<double, double> lengths() const;
  };

  bool empty() const { return entries_.empty(); }
  bool wasUsed() const { return slots_.size() != 0; }
  bool contains(JointHandle joint) const { return slots_.contains(joint); }
  JointHandle handleOf(const Entry& entry) const {
    return slots_.handleAt<JointHandle>(entry.slot);
  }
  /// These throw StaleHandle.
  const Entry& at(JointHandle joint) const { return entries_[slots_.rowOf(joint, "joint")]; }
  Entry& at(JointHandle joint) { return entries_[slots_.rowOf(joint, "joint")]; }
  Entry& atSlot(std::uint32_t slot) { return entries_[slots_.rowAt(slot)]; }
  std::vector<const Entry*> inOrder() const;

  bool holds(BodyHandle body) const { return firstOf(body) != kNone; }
  /// Calls `visit(entry)` for the body's joints, from the newest.
  template <class Visit>
  void forEachOf(BodyHandle body, Visit visit) const {
    for (std::uint32_t slot = firstOf(body); slot != kNone;) {
      const Entry& entry = entries_[slots_.rowAt(slot)];
      slot = entry.next[body == entry.definition.a ? 0 : 1];
      visit(entry);
    }
  }
  /// Whether a joint keeps the two from colliding.
  bool keepsApart(BodyHandle a, BodyHandle b) const;

  /// It sets the entry's id and links. If it throws, nothing has changed.
  JointHandle add(Entry entry);
  void remove(JointHandle joint) noexcept;

  void write(ByteWriter& out) const;
  /// Into an empty list.
  void read(ByteReader& in, const BodyArena& bodies);
  /// All of one that a step depends on, but its bodies.
  static void writeEntry(ByteWriter& out, const Entry& entry);

  void reserveToCopy(const JointList& other);

 private:
  static constexpr std::uint32_t kNone = 0xFFFFFFFF;

  std::uint32_t firstOf(BodyHandle body) const {
    return body.index < firsts_.size() ? firsts_[body.index] : kNone;
  }
  void makeRoomFor(const Joint& joint);
  void link(Entry& entry) noexcept;

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> firsts_;  // By a body's slot.
  SlotTable slots_{defaultArenaMemory()};
  std::uint64_t nextId_ = 0;
};

/// Throws ParameterError or StaleHandle. Call it in the standard floating-point mode.
void checkJoint(const Joint& joint, const BodyArena& bodies);

/// Wakes the bodies at the other ends of the body's joints.
void wakeJoined(const JointList& joints, BodyArena& bodies, BodyHandle body);

}  // namespace fieldstep::detail
