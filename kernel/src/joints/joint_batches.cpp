#include "kernel/src/joints/joint_batches.h"

#include "layouts/src/checks.h"
#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(JointKernels, kJointKernels)

namespace {

static_assert(kJointRows == kBatchJointRows);

constexpr double kWorkPerJointBatch = 80;
constexpr double kWorkPerJoint = 50;

std::uint8_t rowCountOf(const Joint& joint) {
  if (joint.maxMotorTorque != 0) return kJointRows;
  const bool turnsFreely =
      joint.kind == JointKind::Distance ||
      (joint.kind == JointKind::Ball && !joint.coneAngle && !joint.minAngle && !joint.maxAngle);
  return static_cast<std::uint8_t>(turnsFreely ? kLinearRows : kMotorRow);
}

/// Each lane holds nothing.
JointShapes blankJoints() {
  JointShapes blank{};
  for (BatchNumbers* ones : {&blank.a.w, &blank.b.w, &blank.isDistance, &blank.size})
    std::fill_n(*ones, kBatchSize, 1);
  for (BatchNumbers* endless : {&blank.maxLength, &blank.coneAngle, &blank.maxAngle})
    std::fill_n(*endless, kBatchSize, kInfinity);
  std::fill_n(blank.minAngle, kBatchSize, -kInfinity);
  return blank;
}

bool isAwakeAndDynamic(const BodyArena& bodies, BodyHandle body) {
  return body && bodies.rowOfSlot(body.index) < bodies.awakeCount();
}

}  // namespace

JointBatches::JointBatches(SolidBodies& solids, std::pmr::memory_resource& memory)
    : solids_(solids),
      colouring_(memory),
      seats_(memory),
      entries_(memory),
      memberOfRow_(memory),
      ends_(memory),
      solved_(memory),
      shapes_(memory),
      rows_(memory),
      flags_(memory) {}

void JointBatches::noteStirred(const WorldData& world, Sleepers& sleepers) {
  const BodyArena& bodies = world.bodies;
  const RigidArena& rigid = bodies.rigid();
  if (world.joints->empty() || rigid.movingCount == rigid.size()) return;
  for (std::size_t at = 0; at < rigid.movingCount; ++at) {
    const BodyHandle body = bodies.handleAt(rigid.bodyRows[at]);
    if (!world.joints->holds(body) ||
        (at >= rigid.awakeCount && !willMove(bodies, rigid.bodyRows[at])))
      continue;
    world.joints->forEachOf(body, [&](const JointList::Entry& entry) {
      const BodyHandle partner = entry.partnerOf(body);
      if (partner && bodies.isAsleep(bodies.rowOfSlot(partner.index))) sleepers.note(partner);
    });
  }
}

std::uint32_t JointBatches::lineOf(const WorldData& world, BodyHandle body, std::uint32_t other,
                                   int substep) {
  const BodyArena& bodies = world.bodies;
  if (isAwakeAndDynamic(bodies, body)) return memberOfRow_[bodies.rowOfSlot(body.index)];
  FixedEnd end{solids_.addLine(), other, body};
  if (body) {
    const std::size_t row = bodies.rowOfSlot(body.index);
    const std::size_t at = bodies.rigidRowOf(row);
    end.moves = bodies.rigid().modes[at].isKinematic() && willMove(bodies, row);
    end.center = end.moves ? kinematicCenterAt(bodies, at, world.ofStep, substep, false)
                           : Pose{bodies.positions()[row], bodies.rigid().rotation(at)};
  }
  solids_.setLine(end.line, end.center, {}, {});
  return ends_.emplace_back(end).line;
}

void JointBatches::open(const WorldData& world, int substep, const Workers& workers) {
  const BodyArena& bodies = world.bodies;
  const SolverBodies& solverBodies = solids_.solverBodies();
  colouring_.clear(solverBodies.spareLine());
  seats_.clear();
  entries_.clear();
  ends_.clear();
  hasRun_ = false;
  dt_ = world.ofStep.dt;
  if (world.joints->empty()) return;

  resizeAmply(memberOfRow_, bodies.awakeCount());
  for (std::uint32_t member = 0; member < solverBodies.size(); ++member)
    memberOfRow_[solverBodies[member].row] = member;
  for (std::uint32_t member = 0; member < solverBodies.size(); ++member) {
    const BodyHandle body = solverBodies[member].body;
    world.joints->forEachOf(body, [&](const JointList::Entry& entry) {
      const Joint& joint = entry.definition;
      if (body != joint.a && isAwakeAndDynamic(bodies, joint.a)) return;  // That one lists it.
      const std::uint32_t a = lineOf(world, joint.a, member, substep);
      const std::uint32_t b = lineOf(world, joint.b, member, substep);
      seats_.push_back(
          {.a = a, .b = b, .kind = static_cast<std::uint8_t>((rowCountOf(joint) - 1) / 2)});
      entries_.push_back(&entry);
    });
  }
  colouring_.extend(seats_);

  const std::size_t batches = colouring_.batchCount();
  resizeAmply(shapes_, std::max(batches, shapes_.size()));
  resizeAmply(rows_, shapes_.size());
  resizeAmply(flags_, shapes_.size());
  const JointShapes blank = blankJoints();
  workers.forEach(batches, kWorkPerJointBatch, [&](std::size_t batch) {
    shapes_[batch] = blank;
    flags_[batch] = {};
    for (BatchVectors& direction : rows_[batch].directions) {
      for (BatchNumbers& part : direction) std::fill_n(part, kBatchSize, 0);
    }
    std::fill_n(rows_[batch].mostOfMotor, kBatchSize, 0);
    for (JointRows::Row& row : rows_[batch].rows) std::fill_n(row.impulse, kBatchSize, 0);
  });
  for (std::size_t joint = 0; joint < seats_.size(); ++joint) {
    std::uint8_t& rows = flags_[seats_[joint].slot.batch].rows;
    rows = std::max(rows, rowCountOf(entries_[joint]->definition));
  }
  std::ranges::sort(solved_, {}, &Solved::slot);
  workers.forEach(seats_.size(), kWorkPerJoint,
                  [&](std::size_t joint) { load(bodies, joint, substep); });
}

void JointBatches::load(const BodyArena& bodies, std::size_t joint, int substep) {
  const JointList::Entry& entry = *entries_[joint];
  const Joint& own = entry.definition;
  const Colouring::Seat& seat = seats_[joint];
  const BatchSlot slot = seat.slot;
  JointShapes& shapes = shapes_[slot.batch];
  const auto setFrame = [&](JointShapes::Frame& frame, BodyHandle body, const Pose& pose) {
    const Vec3 center =
        body ? bodies.rigid().centers[bodies.rigidRowOf(bodies.rowOfSlot(body.index))] : Vec3{};
    slot.set(frame.arm, pose.position - center);
    slot.set(frame.xyz, xyzOf(pose.rotation));
    slot.of(frame.w) = pose.rotation.w;
  };
  setFrame(shapes.a, own.a, entry.frameA);
  setFrame(shapes.b, own.b, entry.frameB);

  const auto [minLength, maxLength] = entry.lengths();
  // A distance of 0 has no direction, and is a ball joint.
  slot.of(shapes.isDistance) = maxLength != 0 ? 1 : 0;
  slot.of(shapes.minLength) = minLength;
  slot.of(shapes.maxLength) = maxLength;
  const bool isFixed = own.kind == JointKind::Fixed;
  slot.of(shapes.coneAngle) =
      isFixed || own.kind == JointKind::Hinge ? 0 : own.coneAngle.value_or(kInfinity);
  slot.of(shapes.minAngle) = isFixed ? 0 : own.minAngle.value_or(-kInfinity);
  slot.of(shapes.maxAngle) = isFixed ? 0 : own.maxAngle.value_or(kInfinity);
  slot.of(shapes.motorSpeed) = own.motorSpeed;
  const SolverBodies& solverBodies = solids_.solverBodies();
  const auto radiusOf = [&](std::uint32_t line) {
    return line < solverBodies.size() ? solverBodies[line].radius : kInfinity;
  };
  slot.of(shapes.size) = std::min(radiusOf(seat.a), radiusOf(seat.b));

  const auto solved = std::ranges::lower_bound(solved_, entry.slot, {}, &Solved::slot);
  const bool hasSolved = solved != solved_.end() && solved->slot == entry.slot;
  const JointHistory& history = hasSolved ? solved->history : entry.history;
  // One that has only now woken has borne its old load so far.
  const double seconds = hasSolved ? dt_ : substep * solids_.h();
  slot.set(shapes.borneImpulse, history.force * seconds);
  slot.set(shapes.borneAngularImpulse, history.torque * seconds);
  JointRows& rows = rows_[slot.batch];
  slot.of(shapes.angle) = history.angle;
  slot.of(rows.mostOfMotor) = own.maxMotorTorque * solids_.h();
  for (std::size_t row = 0; row < rowCountOf(own); ++row)
    slot.of(rows.rows[row].impulse) = history.loads[row] * solids_.h();
}

void JointBatches::moveEnds(const WorldData& world, int substep) {
  const BodyArena& bodies = world.bodies;
  const double perSecond = 1 / solids_.h();
  for (FixedEnd& end : ends_) {
    if (!end.moves) continue;
    const Pose start = end.center;
    end.center = nextKinematicCenter(bodies, bodies.rigidRowOf(bodies.rowOfSlot(end.body.index)),
                                     world.ofStep, substep + 1, start);
    solids_.setLine(end.line, start, (end.center.position - start.position) * perSecond,
                    spinBetween(start.rotation, end.center.rotation, perSecond));
  }
}

JointHistory JointBatches::historyOf(std::size_t joint) const {
  const BatchSlot slot = seats_[joint].slot;
  const JointShapes& shapes = shapes_[slot.batch];
  const JointRows& rows = rows_[slot.batch];
  JointHistory history{.angle = slot.of(shapes.angle),
                       .force = slot.of(shapes.borneImpulse) / dt_,
                       .torque = slot.of(shapes.borneAngularImpulse) / dt_};
  for (std::size_t row = 0; row < rowCountOf(entries_[joint]->definition); ++row) {
    const double impulse = slot.of(rows.rows[row].impulse);
    history.loads[row] = impulse / solids_.h();
    if (row < kLinearRows) history.force += slot.of(rows.directions[row]) * (impulse / dt_);
    if (row >= kLinearRows)
      history.torque += slot.of(shapes.axes[row - kLinearRows]) * (impulse / dt_);
  }
  return history;
}

void JointBatches::close(const Workers& workers) {
  if (!std::exchange(hasRun_, false)) return;
  resizeAmply(solved_, seats_.size());
  workers.forEach(seats_.size(), kWorkPerJoint, [&](std::size_t joint) {
    solved_[joint] = {entries_[joint]->slot, historyOf(joint)};
  });
}

void JointBatches::commit(JointList& joints) const noexcept {
  for (const auto& [slot, history] : solved_) {
    // A body that has overflowed must not spoil its joints for when it is mended.
    JointHistory& kept = joints.atSlot(slot).history;
    kept = isFinite(history.angle) ? history : JointHistory{};
    if (!(lengthOf(kept.force) + lengthOf(kept.torque) < kMostKeptLoad)) kept = {kept.angle};
  }
}

void JointBatches::listMoorings(Column<Mooring>& moorings) const {
  for (const FixedEnd& end : ends_) moorings.push_back({end.member, end.moves, true});
}

void JointBatches::attach(const SolidLines& lines) {
  job_ = {lines,          colouring_.order(), colouring_.sides(),
          shapes_.data(), rows_.data(),       flags_.data()};
  hasRun_ = true;
}

void JointBatches::addStages(Column<Stage>& stages, SolverPass pass) const {
  constexpr ContactPass JointKernels::*kPasses[] = {
      &JointKernels::prepare, &JointKernels::warmStart, &JointKernels::aim, &JointKernels::relax,
      &JointKernels::relaxAndRecord};
  const auto own = kPasses[static_cast<std::size_t>(pass)];
  if (pass == SolverPass::Aim)
    return stages.push_back(
        colouring_.stageOfAll(activeJointKernels().*own, &job_, kWorkPerJointBatch * 2));
  colouring_.addStages(stages, activeJointKernels().*own, scalar::kJointKernels.*own, &job_,
                       kWorkPerJointBatch * (pass == SolverPass::Prepare ? 5 : 1));
}

double JointBatches::swayAt(BatchSlot slot) const {
  const JointShapes& shapes = shapes_[slot.batch];
  const double pull = std::abs(slot.of(rows_[slot.batch].rows[0].impulse));
  return slot.of(shapes.length) > 0 ? std::sqrt(pull * slot.of(shapes.swing)) : 0;
}

JointSpan JointBatches::spanOf(std::size_t joint) const {
  const BatchSlot slot = seats_[joint].slot;
  const JointShapes& shapes = shapes_[slot.batch];
  return {lengthOf(slot.of(shapes.a.arm)), lengthOf(slot.of(shapes.b.arm)), slot.of(shapes.length)};
}

void JointBatches::appendRows(std::size_t joint, std::vector<ConstraintRow>& rows) {
  const BatchSlot slot = seats_[joint].slot;
  JointRows& all = rows_[slot.batch];
  for (std::size_t index = 0; index < rowCountOf(entries_[joint]->definition); ++index) {
    JointRows::Row& row = all.rows[index];
    if (slot.of(row.mass) == 0 ||
        (slot.of(row.low) == -kInfinity && slot.of(row.high) == kInfinity))
      continue;
    rows.push_back({index < kLinearRows ? slot.of(all.directions[index]) : Vec3{},
                    slot.of(row.leverA), slot.of(row.leverB), slot.of(row.low), slot.of(row.high),
                    index == kMotorRow ? slot.of(all.mostOfMotor) : kInfinity,
                    slot.of(shapes_[slot.batch].lacks[index]), &slot.of(row.impulse),
                    slot.of(shapes_[slot.batch].bends[index])});
  }
}

}  // namespace fieldstep::detail
