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
  /// Searches again for the parts that may leave their boxes in the coming substep.
  void followStrays(const WorldData& world, int substeps, const Workers& workers);

  /// The pairs that the last call has found and no earlier one since `search`, sorted.
  std::span<const MemberPair> fresh() const { return isFirst_ ? pairs_ : fresh_; }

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

  void predict(const WorldData& world, std::size_t index, int substeps);
  bool strays(std::size_t index) const;
  bool meet(MemberPair pair) const;

  const SolidBodies& solids_;
  // By part.
  Column<Room> rooms_;
  Column<Box> boxes_;
  Column<BallGrid::Sphere> spheres_;
  Column<std::uint8_t> kinds_;
  Column<std::uint8_t> isStray_;

  NeighbourList neighbours_;
  BallGrid grid_;
  OrderedOutput<MemberPair> found_;
  Column<std::uint32_t> counts_;
  Column<std::uint32_t> strays_;
  Column<MemberPair> pairs_;  // Sorted, as is the next.
  Column<MemberPair> fresh_;
  bool isFirst_ = true;
};

}  // namespace fieldstep::detail
