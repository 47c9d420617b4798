#pragma once

#include "kernel/src/contacts/colouring.h"
#include "kernel/src/contacts/constraint_row.h"
#include "kernel/src/contacts/contact_batches.h"
#include "kernel/src/contacts/contact_log.h"
#include "kernel/src/contacts/further_constraints.h"
#include "kernel/src/contacts/solid_bodies.h"
#include "kernel/src/solids/manifold_job.h"

namespace fieldstep::detail {

/// Manifolds, each with its lane of a batch. It keeps that while it is found anew, even with no
/// points.
class ManifoldBatches {
 public:
  /// What goes with a manifold, for as long as the members stay the same.
  struct Setting {
    Grip grip;
    double size = 0;           ///< m, of the smaller side
    double rollingRadius = 0;  ///< m
    bool mayStack = false;     ///< Its dynamic sides have flat faces.
    Vec3 center;               ///< Of a's mass, when it was found.

    // Since then, for its event.
    Vec3 pressed;
    Vec3 normal;
    Vec3 point;
  };

  ManifoldBatches(SolidBodies& solids, std::pmr::memory_resource& memory);

  void clear();
  std::size_t size() const { return seats_.size(); }
  /// Makes room for one with that many points, and returns its index. The caller fills in it and
  /// its setting. Its lane comes with the next `seatNew`.
  std::uint32_t add(std::uint32_t lineA, std::uint32_t lineB, std::size_t points);
  /// Returns the index of the first that was new.
  std::size_t seatNew(const Workers& workers);
  /// Comes after a manifold has been loaded with more points than it had.
  void makeRoomFor(std::size_t index);

  KeptManifold& operator[](std::size_t index) { return manifolds_[index]; }
  Setting& settingOf(std::size_t index) { return settings_[index]; }
  std::span<const Colouring::Seat> seats() const { return seats_; }
  /// These two need no `unload`.
  bool hasPoints(std::size_t index) const { return summaries_[index].points != 0; }
  bool hasTouched(std::size_t index) const {
    const BatchSlot slot = seats_[index].slot;
    return summaries_[index].hasTouched || slot.of(tallies_[slot.batch].nearest) <= 0;
  }
  /// Whether it lies between the flat faces of two dynamic bodies.
  bool isStacked(std::size_t index) const { return summaries_[index].isStacked; }
  /// For when its lane goes to another collider.
  void forgetTouch(std::size_t index) {
    summaries_[index].hasTouched = false;
    settings_[index].pressed = {};
  }

  // Different manifolds may be loaded and unloaded from different threads.

  /// Puts it in its lane. Its gaps are those of sides that have since come by `a` and `b`, beyond
  /// their Travel.
  void load(std::size_t index, const Travel& a, const Travel& b);
  /// For one that has just been found.
  void load(std::size_t index);
  /// Takes its forces and its tally out of its lane.
  void unload(std::size_t index);
  /// Of one that is unloaded and has touched.
  Contact contactOf(std::size_t index) const;

  void attach(const SolidLines& lines);
  void addStages(Column<Stage>& stages, SolverPass pass) const;
  void scaleImpulses(std::span<const double> shares, const Workers& workers);

  /// Calls `visit(slot, line a, line b)` for those that have that flag in this substep.
  template <class Visit>
  void forEachWith(std::uint8_t ManifoldFlags::*flag, Visit visit) const {
    for (std::uint32_t batch = 0; batch < colouring_.batchCount(); ++batch)
      colouring_.forEachLane(batch, flags_[batch].*flag, visit);
  }
  bool isStrained(BatchSlot slot) const {
    return (flags_[slot.batch].strained >> slot.lane & 1) != 0;
  }
  /// As a share of the size, when the substep began.
  double leastGapAt(BatchSlot slot) const { return slot.of(tallies_[slot.batch].leastGap); }
  /// As ManifoldTally::straying, of one that is bouncing.
  double strayingAt(BatchSlot slot) const { return slot.of(tallies_[slot.batch].straying); }
  /// J that its side b does on a with the present impulses, once they are prepared.
  double workOf(std::size_t index) const;
  /// Appends a row for each point, and then the three of friction.
  void appendRows(std::size_t index, std::vector<ConstraintRow>& rows);
  /// Counts a change to its impulses along the normal that came after the last pass.
  void notePressed(std::size_t index, double impulse);

 private:
  /// What is asked of all the manifolds in turn.
  struct Summary {
    std::uint8_t points = 0;
    bool isStacked = false;
    bool hasTouched = false;  // Before it was last loaded.
  };

  bool hasFixedSide(std::size_t index) const {
    return seats_[index].b >= solids_.solverBodies().size();
  }

  SolidBodies& solids_;
  Colouring colouring_;
  std::size_t seated_ = 0;
  std::atomic<bool> resistsRolling_ = false;
  // By manifold. The first two never shrink.
  Column<KeptManifold> manifolds_;
  Column<Setting> settings_;
  Column<Colouring::Seat> seats_;
  Column<Summary> summaries_;
  // By batch. They never shrink.
  Column<ManifoldShapes> shapes_;
  Column<ManifoldRows> rows_;
  Column<ManifoldRolling> rollings_;
  Column<ManifoldTally> tallies_;
  Column<ManifoldFlags> flags_;
  ManifoldJob job_;
};

/// Gives `kept` the points of `found`, whose part has that arm, and no forces. `share` says how far
/// they lie on the way from a's surface to b's.
void takePoints(const Manifold& found, Vec3 arm, double share, KeptManifold& kept);
/// Adds the forces of `old`, each at the nearest point.
void inheritLoads(const KeptManifold& old, KeptManifold& kept);
/// For a manifold that has none from the last step, as after a sleep: its contact's, if it had one.
void restoreLoads(const ContactList& contacts, double size, KeptManifold& kept);

/// The cosine of the greatest turn of a normal over which a manifold keeps its forces.
inline constexpr double kSameManifold = 0.8;

}  // namespace fieldstep::detail
