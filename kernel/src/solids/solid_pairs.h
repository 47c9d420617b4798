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
    Vec3 apart;  // Zero, or a way in which they have been apart. It affects only the speed.
  };

  /// A candidate that has gained a manifold, or whose manifold has changed.
  struct Change {
    std::uint32_t candidate = 0;
    Manifold found;
  };

  /// Where `close` puts a manifold and its contact.
  struct Destination {
    std::uint32_t kept = kNone;
    std::uint32_t contact = kNone;
  };

  /// Sorts the search's fresh pairs into newcomers and those that are sensed.
  void takeCandidates(const JointList& joints);
  /// With the newcomers, to which the old ones lend their ways apart.
  void replaceCandidates();
  void linkKept(const ManifoldList& kept);
  KeptManifold::Stance stanceOf(MemberPair parts) const;
  ManifoldBatches::Setting settingOf(MemberPair parts) const;
  /// Returns false if its manifold of the last step no longer serves.
  bool loadAsItIs(Candidate& candidate, int substeps);
  /// Comes last in a round of looks.
  void takeChanges(const WorldData& world, const Workers& workers);
  void lookAgain(std::uint32_t index, int substeps, std::vector<Change>& changes);
  Manifold look(Candidate& candidate, int substeps, Vec3 hint) const;
  void sortByBodies(std::span<std::uint32_t> candidates) const;
  void replace(const Candidate& candidate, const Manifold& found);
  void addFound(const WorldData& world, const Change& change);

  SolidBodies& solids_;
  PartSearch search_;
  Column<Candidate> candidates_;  // By their parts.
  Column<Candidate> newcomers_;
  Column<MemberPair> sensed_;
  Column<const KeptManifold*> kept_;  // By manifold, in `open`.
  Column<std::uint32_t> touching_;    // Candidates, in `close`.
  Column<Destination> destinations_;  // By manifold, likewise.
  OrderedOutput<Change> changes_;
};

}  // namespace fieldstep::detail
