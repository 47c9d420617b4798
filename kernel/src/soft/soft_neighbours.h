#pragma once

#include "kernel/src/contacts/sleepers.h"
#include "kernel/src/soft/bearings.h"
#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Finds, once in a step, what each awake soft body may meet in it.
class SoftNeighbours {
 public:
  struct Guest {
    std::uint64_t id = 0;
    std::uint32_t row = 0;
    bool isAttached = false;
    bool mayTouch = false;
  };

  /// Members are the roster's bodies, and after them the guests.
  struct Meeting {
    std::uint32_t body = 0;
    std::uint32_t other = 0;
    const Pin* pin = nullptr;  ///< Null unless it is by a joint.

    friend bool operator==(const Meeting&, const Meeting&) = default;
  };

  SoftNeighbours(const SparkKinds& sparks, std::pmr::memory_resource& memory);

  /// Comes first, after each change to the roster.
  void measure(const BodyArena& bodies, const SoftRoster& roster, const Obstacles& obstacles,
               const WorldSettings& settings, const Workers& workers);
  /// Notes the sleepers that awake soft bodies may reach, and the sleeping soft bodies that awake
  /// balls and solids may.
  void noteReached(const WorldData& world, const SoftRoster& roster, Sleepers& sleepers);
  void find(const WorldData& world, const SoftRoster& roster);

  std::span<const Guest> guests() const { return guests_; }  ///< By id.
  /// Among those, if the body is one.
  std::optional<std::uint32_t> guestOf(const BodyArena& bodies, BodyHandle body) const;
  std::span<const GuestTie> ties() const { return ties_.all(); }
  std::span<const Meeting> meetings() const { return meetings_; }
  /// Whether a sensor may notice that body, or it is one.
  bool isSensed(const AwakeBody& body, const Obstacles& obstacles) const;

 private:
  struct Extent {
    Bounds bounds;     // Of where it may be in the step, with its radius.
    double reach = 0;  // m from its surface as it is now
    bool isFitted = false;
  };

  struct Sleeper {
    SoftSurface surface;
    bool isFitted = false;
  };

  /// Calls `visit(row, reach)` for each awake ball that is solid, and neither a spark nor a soft
  /// body's.
  template <class Visit>
  void forEachBall(const BodyArena& bodies, const SoftRoster& roster, Visit visit) const;
  /// Calls `visit(rank, row, part, reach)` for each part of an awake solid, and each item whose
  /// bounds it may reach. The reach is from its surface.
  template <class Visit>
  void forEachSolidPart(const WorldData& world, const BoundsTree& tree,
                        std::span<const BoundsTree::Item> items, Visit visit) const;
  const SoftSurface& surfaceOf(const BodyArena& bodies, AwakeBody& body);
  const SoftSurface& surfaceOfSleeper(const BodyArena& bodies, const SoftBodyList::Entry& entry);
  bool reaches(const BodyArena& bodies, AwakeBody& body, Vec3 center, double reach);
  bool reaches(const BodyArena& bodies, AwakeBody& body, const GuestPart& part, double reach);
  void inviteBearers(const WorldData& world);
  void listSleepers(const BodyArena& bodies, const SoftBodyList& soft);

  const SparkKinds& sparks_;
  double seconds_ = 0;  // How far it looks ahead.
  double fall_ = 0;     // m, under gravity in that time
  bool hasSensorBalls_ = false;
  Column<Extent> extents_;
  Column<BoundsTree::Item> items_;
  BoundsTree tree_;
  Column<Guest> guests_;
  Column<Meeting> meetings_;
  GuestTies ties_;

  std::optional<std::uint64_t> restingRevision_;
  std::vector<Sleeper> sleepers_;  // By slot.
  Column<BoundsTree::Item> sleeperItems_;
  BoundsTree sleeperTree_;
};

}  // namespace fieldstep::detail
