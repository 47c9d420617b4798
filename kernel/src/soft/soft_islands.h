#pragma once

#include "kernel/src/contacts/islands.h"
#include "kernel/src/soft/soft_neighbours.h"
#include "kernel/src/soft/soft_pair.h"
#include "kernel/src/soft/soft_pins.h"

namespace fieldstep::detail {

/// Soft bodies that may touch in a step, and their guests. They take the same cycles.
struct SoftIsland {
  std::span<AwakeBody* const> bodies;  ///< In registration order.
  std::span<SoftGuest> guests;
  std::span<SoftPair> pairs;
  std::span<SoftJoint> joints;
  std::span<Bearing> bearings;

  bool isLone() const { return bodies.size() == 1 && guests.empty() && pairs.empty(); }
};

/// One island, or up to kSoftLanes lone bodies of one shape. Grouping changes no result.
using IslandGroup = std::span<const SoftIsland>;

/// Sorts the awake soft bodies into islands, and keeps their pairs' contacts through a step.
class SoftIslands {
 public:
  explicit SoftIslands(std::pmr::memory_resource& memory);

  void beginStep(const SoftBodyList& soft);
  /// Is called again if more bodies wake within the step.
  void form(const WorldData& world, const SoftRoster& roster, const SoftNeighbours& neighbours);
  std::span<const SoftIsland> all() const { return all_; }
  /// Before the fused step, in each substep.
  void realignJoints(const WorldData& world);
  /// Call it after a change to the bodies' courses.
  void regroup();
  /// Those that go with the rest of the world, and the others.
  std::span<const IslandGroup> groups() const { return std::span(groups_).first(firstIsolated_); }
  std::span<const IslandGroup> isolatedGroups() const {
    return std::span(groups_).subspan(firstIsolated_);
  }

  /// Ends the step. After this, `contacts` and `forces` have those of all its pairs, in order.
  void close(const BodyArena& bodies);
  const ContactList& contacts() const { return contacts_; }
  std::span<const SoftForce> forces() const { return forces_; }

 private:
  void closePairs(const BodyArena& bodies);
  void openPair(const BodyArena& bodies, AwakeBody& body, AwakeBody* other, SoftGuest* guest);
  void listParts(const WorldData& world, std::span<const SoftNeighbours::Guest> guests);
  void listSupports(const WorldData& world, std::span<const SoftNeighbours::Guest> guests);

  Islands islands_;
  Column<MemberPair> links_;
  Column<std::uint32_t> order_;
  Column<std::uint32_t> guestOf_;  // By the neighbours' guests.
  Column<AwakeBody*> bodies_;
  Column<SoftGuest> guests_;
  Column<std::pair<std::uint32_t, Vec3>> borne_;
  Column<SoftGuest::Support> supports_;
  Column<GuestPart> parts_;
  Column<Bearing> bearings_;
  Column<std::pair<GuestTie, std::span<Bearing>>> ofJoints_;
  Column<Bearing> realigned_;
  Column<SoftJoint> joints_;
  std::vector<SoftPair> pairs_;  // It never shrinks, so that pairs keep their memory.
  std::size_t pairCount_ = 0;
  Column<SoftIsland> all_;
  Column<IslandGroup> groups_;
  std::size_t firstIsolated_ = 0;
  ContactList contacts_;
  ContactList unsorted_;
  Column<SoftForce> forces_;
};

}  // namespace fieldstep::detail
