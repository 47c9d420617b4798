#pragma once

#include "kernel/src/contacts/colouring.h"
#include "kernel/src/contacts/constraint_row.h"
#include "kernel/src/contacts/further_constraints.h"
#include "kernel/src/contacts/sleepers.h"
#include "kernel/src/contacts/solid_bodies.h"
#include "kernel/src/joints/joint_job.h"

namespace fieldstep::detail {

/// The joints of the awake bodies through one step, laid out for the kernels.
class JointBatches {
 public:
  JointBatches(SolidBodies& solids, std::pmr::memory_resource& memory);

  /// Notes the sleepers that are joined to a body which moves.
  static void noteStirred(const WorldData& world, Sleepers& sleepers);

  void beginAttempt() { solved_.clear(); }
  /// Comes after SolidBodies::open.
  void open(const WorldData& world, int substep, const Workers& workers);
  /// Comes before each substep, and moves the ends that are kinematic.
  void moveEnds(const WorldData& world, int substep);
  /// Comes before the members change, and at the end of an attempt.
  void close(const Workers& workers);
  /// Makes the attempt part of the state.
  void commit(JointList& joints) const noexcept;

  /// A seat's lines are those of the joint's a and b.
  std::span<const Colouring::Seat> seats() const { return seats_; }
  void listMoorings(Column<Mooring>& moorings) const;

  void attach(const SolidLines& lines);
  void addStages(Column<Stage>& stages, SolverPass pass) const;
  /// Calls `visit(slot, line a, line b)` for those that have that flag in this substep.
  template <class Visit>
  void forEachWith(std::uint8_t JointFlags::*flag, Visit visit) const {
    for (std::uint32_t batch = 0; batch < colouring_.batchCount(); ++batch)
      colouring_.forEachLane(batch, flags_[batch].*flag, visit);
  }
  bool isStrained(BatchSlot slot) const {
    return (flags_[slot.batch].strained >> slot.lane & 1) != 0;
  }
  /// As a share of the smaller body's size, when the substep began.
  double errorAt(BatchSlot slot) const { return slot.of(shapes_[slot.batch].error); }
  /// rad by which a distance joint's pull sways its sides in this substep, or 0
  double swayAt(BatchSlot slot) const;
  JointSpan spanOf(std::size_t joint) const;
  /// Appends those that can act.
  void appendRows(std::size_t joint, std::vector<ConstraintRow>& rows);

 private:
  struct Solved {
    std::uint32_t slot = 0;
    JointHistory history;
  };

  /// A static or kinematic body, or the world.
  struct FixedEnd {
    std::uint32_t line = 0;
    std::uint32_t member = 0;  // At the other end.
    BodyHandle body;
    bool moves = false;
    Pose center;
  };

  std::uint32_t lineOf(const WorldData& world, BodyHandle body, std::uint32_t other, int substep);
  void load(const BodyArena& bodies, std::size_t joint, int substep);
  JointHistory historyOf(std::size_t joint) const;

  SolidBodies& solids_;
  Colouring colouring_;
  Column<Colouring::Seat> seats_;
  Column<const JointList::Entry*> entries_;  // By seat.
  Column<std::uint32_t> memberOfRow_;
  Column<FixedEnd> ends_;
  Column<Solved> solved_;  // When it was last closed. `open` sorts them by slot.
  Column<JointShapes> shapes_;
  Column<JointRows> rows_;
  Column<JointFlags> flags_;
  JointJob job_;
  double dt_ = 0;
  bool hasRun_ = false;  // Since `open`.
};

}  // namespace fieldstep::detail
