#pragma once

#include <vector>

#include "fieldstep/arcade/world.h"
#include "fieldstep/fieldstep_c.h"

namespace fieldstep::c {

/// The world that a fieldstep_arcade_def describes, from which each of a batch's starts.
class ArcadeStart {
 public:
  explicit ArcadeStart(const fieldstep_arcade_def& def);

  const arcade::World& world() const { return world_; }
  /// The seed of a batch's world, unless a reset gives it another.
  std::uint64_t seedOf(std::size_t index) const { return firstSeed_ + index; }
  /// `copy` is a copy of `world()`.
  void seedWinds(arcade::World& copy, std::uint64_t seed) const;

 private:
  arcade::World world_;
  std::vector<std::size_t> winds_;  // Their indices among the forces.
  std::uint64_t firstSeed_;
};

}  // namespace fieldstep::c
