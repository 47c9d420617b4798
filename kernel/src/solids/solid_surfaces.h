#pragma once

#include "kernel/src/collision/obstacle_search.h"
#include "kernel/src/solids/lookout.h"
#include "kernel/src/solids/manifold_batches.h"

namespace fieldstep::detail {

/// The manifolds of solids with static and kinematic colliders.
class SolidSurfaces {
 public:
  SolidSurfaces(SolidBodies& solids, const Obstacles& obstacles, std::pmr::memory_resource& memory);

  ManifoldBatches batches;

  // As for SolidPairs.
  void open(const WorldData& world, const ManifoldList& kept, int substeps, const Workers& workers);
  void update(const WorldData& world, int substeps, const Workers& workers);
  void close(ManifoldList& kept, ContactList& contacts, const Workers& workers);

  /// Appends one for each manifold with a collider that moves.
  void listDrives(Column<Drive>& drives) const;
  /// After `close`.
  void listMoorings(Column<Mooring>& moorings);

 private:
  static constexpr std::uint32_t kNone = 0xFFFFFFFF;

  struct OfPart {
    Lookout lookout;
    std::uint32_t first = kNone;  // Of its manifolds.
  };

  struct OfManifold {
    std::uint32_t next = kNone;  // Of the same part.
    bool moves = false;
  };

  struct Found {
    Obstacle obstacle;
    KeptManifold manifold;
  };

  /// What the looks of a run of parts have found.
  struct Run {
    ObstacleSearch search;
    std::vector<std::pair<std::uint32_t, std::size_t>> parts;  // And how many of `found` each has.
    std::vector<Found> found;
  };

  void lookAround(const WorldData& world, const ManifoldList* kept, int substeps,
                  const Workers& workers);
  void look(const WorldData& world, const ManifoldList* kept, std::uint32_t index, int substeps,
            Run& run);
  void take(std::uint32_t index, std::span<const Found> found);

  SolidBodies& solids_;
  const Obstacles& obstacles_;
  Column<OfPart> ofParts_;
  Column<OfManifold> ofManifolds_;
  Column<std::uint32_t> changed_;  // Manifolds.
  ContactList ended_;              // Of manifolds whose lanes have gone to other colliders.
  Column<std::uint32_t> order_;
  PerRun<Run> runs_{256};
};

}  // namespace fieldstep::detail
