#pragma once

#include "kernel/src/collision/neighbour_list.h"
#include "kernel/src/contacts/solid_bodies.h"

namespace fieldstep::detail {

/// The broad phase of solids: finds the pairs of awake parts that may meet in the rest of a step. A
/// pair has at least one solid.
class PartSearch {
 public:
  PartSearch(const SolidBodies& solids, std::pmr::memory_resource& memory);

  /// `substeps` are still to come.
  void search(const WorldData& world, int substeps, const Workers& workers);
  /// Whether every part stays within its box through the coming substep.
  bool holds(const Workers& workers) const;

  /// Sorted.
  std::span<const MemberPair> pairs() const { return pairs_; }

 private:
  /// How far a part may come, as in PartMotion.
  struct Room {
    Path way;
    double leeway = 0;  // m beyond that, which its swing takes from
  };

  struct alignas(64) Box {
    Bounds bounds;
    std::uint32_t member = 0;
    std::uint32_t collisionGroups = 0;
    std::uint32_t collisionMask = 0;
  };

  void predict(std::size_t index, int substeps, double fall);

  const SolidBodies& solids_;
  // By part.
  Column<Room> rooms_;
  Column<Box> boxes_;
  Column<BallGrid::Sphere> spheres_;
  Column<std::uint8_t> kinds_;

  NeighbourList neighbours_;
  BallGrid grid_;
  OrderedOutput<MemberPair> found_;
  Column<std::uint32_t> counts_;
  Column<MemberPair> pairs_;
};

}  // namespace fieldstep::detail
