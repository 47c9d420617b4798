#pragma once

#include "kernel/src/solids/solid_pairs.h"
#include "kernel/src/solids/solid_sensors.h"
#include "kernel/src/solids/solid_surfaces.h"
#include "kernel/src/solids/solid_watch.h"
#include "kernel/src/solids/strained_islands.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// All that one step does for solids and joints, as part of a ContactStep. In a world with neither,
/// each call does nothing.
class SolidContacts final : public FurtherConstraints {
 public:
  SolidContacts(WorldState& world, const Obstacles& obstacles, SolverBodies& solverBodies,
                Sleepers& sleepers);

  /// Opens each attempt at the step.
  void begin(const Workers& workers);
  // Before each SolverBodies::enlist, and after it.
  void close();
  void enlist();

  // Before each substep's free motion.

  /// Comes after SolverBodies::readPlaces, in each substep but the first.
  void place();
  /// Notes the sleeping solids that restless colliders may reach.
  void noteStirred();
  /// Notes the sleepers that the members may reach.
  void noteReached();
  /// Comes once no more are noted. Returns whether the links have changed.
  bool findManifolds(int substep);
  /// Pairs of members. One that holds on to something fixed is paired with itself.
  std::span<const MemberPair> links() const { return links_; }
  void noteIslands() { strained_.forget(); }

  // After it.

  /// Comes after SolverBodies::readMotions.
  void readSpins();
  bool empty() const override { return links_.empty(); }
  const SolidLines& attach(const SolverJob& job) override;
  void addStages(Column<Stage>& stages, SolverPass pass) override;
  std::span<const Drive> findDrives() override;
  void scaleImpulses(std::span<const double> shares, const Workers& workers) override;
  void refine(const Islands& islands, const Workers& workers) override;
  /// Comes after SolverBodies::write.
  void write(int substep, OverlapWatch& overlaps, SagWatch& sags);
  /// Adds the sensors' contacts of the substep, in any order.
  void sense(ContactLists& contacts);

  // After the last `close`.

  const ContactList& pairContacts() const { return pairLog_.latest(); }
  const ContactList& surfaceContacts() const { return surfaceLog_.latest(); }
  std::span<const Mooring> moorings() const { return moorings_; }
  /// Makes the attempt part of the state.
  void commit() noexcept;

 private:
  void listLinks();

  WorldState& world_;
  const Obstacles& obstacles_;
  Sleepers& sleepers_;
  Workers workers_;
  bool isUsed_ = false;
  bool isOpen_ = false;
  bool hasClosed_ = false;  // In this attempt.

  SolidBodies solids_;
  JointBatches joints_;
  SolidPairs pairs_;
  SolidSurfaces surfaces_;
  StrainedIslands strained_;
  SolidSensors sensors_;
  SolidLines lines_;

  ManifoldList keptPairs_;  // When it last closed, as is the next.
  ManifoldList keptSurfaces_;
  ContactList noContacts_;
  ContactLog pairLog_;
  ContactLog surfaceLog_;
  Column<Lookout> sleeperLookouts_;  // By part.
  OrderedOutput<BodyHandle> reached_;
  ObstacleSearch search_;
  Column<MemberPair> links_;
  Column<std::uint8_t> hasManifold_;  // By member.
  Column<std::uint32_t> linked_;      // The members that have a manifold or a joint.
  Column<Mooring> moorings_;
  Column<Drive> drives_;
};

}  // namespace fieldstep::detail
