#pragma once

#include "kernel/src/solids/lookout.h"
#include "kernel/src/solids/manifold_batches.h"
#include "kernel/src/solids/part_search.h"

namespace fieldstep::detail {

/// The manifolds of solids with each other and with balls.
class SolidPairs {
 public:
  SolidPairs(SolidBodies& solids, std::pmr::memory_resource& memory);

  ManifoldBatches batches;

  /// Comes after SolidBodies::open. `kept` are the last manifolds, and `substeps` are still to
  /// come.
  void open(const WorldData& world, const ManifoldList& kept, int substeps, const Workers& workers);
  /// Comes after SolidBodies::place.
  void update(const WorldData& world, int substeps, const Workers& workers);
  /// Replaces the lists with the manifolds and the contacts, by key.
  void close(ManifoldList& kept, ContactList& contacts, const Workers& workers);

  /// The parts that may meet, of which one is a sensor.
  std::span<const MemberPair> sensed() const { return sensed_; }

 private:
  static constexpr std::uint32_t kNone = 0xFFFFFFFF;

  struct Candidate {
    MemberPair parts;
    std::uint32_t manifold = kNone;
    Lookout lookout;
  };

  /// A candidate that has gained a manifold, or whose manifold has changed.
  struct Change {
    std::uint32_t candidate = 0;
    Manifold found;
  };

  /// Adds the pairs of the last search to the candidates.
  void takeCandidates();
  void linkKept(const ManifoldList& kept);
  KeptManifold::Stance stanceOf(MemberPair parts) const;
  ManifoldBatches::Setting settingOf(MemberPair parts) const;
  /// How far the sides have come since their manifold was found.
  std::pair<Travel, Travel> travelsSince(const KeptManifold::Stance& then, MemberPair parts) const;
  bool stillServes(Candidate& candidate, int substeps);
  Manifold look(Candidate& candidate, int substeps, Vec3 hint) const;
  void replace(const Candidate& candidate, const Manifold& found);
  void addFound(const WorldData& world, const Change& change);

  SolidBodies& solids_;
  PartSearch search_;
  Column<Candidate> candidates_;  // By their parts.
  Column<Candidate> spareCandidates_;
  Column<MemberPair> sensed_;
  Column<MemberPair> partsOf_;  // By manifold.
  Column<std::uint32_t> order_;
  OrderedOutput<Change> changes_;
};

}  // namespace fieldstep::detail
