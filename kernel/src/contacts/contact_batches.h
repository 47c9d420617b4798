#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "kernel/src/contacts/solver_bodies.h"
#include "kernel/src/threads/stages.h"
#include "layouts/src/ball.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// How two surfaces act on each other.
struct Grip {
  double friction = 0;
  double staticFriction = 0;
  double restitution = 0;
  double rollingFriction = 0;
};

Grip gripBetween(const BallTraits& a, const BallTraits& b);

/// Contacts, laid out for the kernels. Those of one colour share no ball, and so may be solved in
/// any order; colours are solved one after another.
class ContactBatches {
 public:
  /// For the contacts that found no free colour. They are solved one by one, last.
  static constexpr std::uint8_t kOverflow = 64;

  struct Constraint {
    std::uint32_t a = 0;  ///< Lines of the SolverBodies.
    std::uint32_t b = 0;
    Grip grip;
    Vec3 impulse;  ///< To start from.
  };

  struct Outcome {
    Vec3 normal;
    Vec3 impulse;  ///< Of the last substep.
    Vec3 pressed;
    Vec3 angularImpulse;
  };

  explicit ContactBatches(std::pmr::memory_resource& memory);

  /// Makes a blank contact for each colour given, with the friction of `shared` if they all have
  /// it. Spare lanes point at the spare solver body.
  void layOut(std::span<const std::uint8_t> colours, const std::optional<Grip>& shared,
              const SolverBodies& solverBodies, const Workers& workers);
  bool empty() const { return slots_.empty(); }
  std::size_t size() const { return slots_.size(); }

  // Different contacts may be set from different threads.

  void set(std::size_t index, const Constraint& constraint);
  /// Only if the solver bodies resist rolling. A collider's radius is infinite, and `spin` is its.
  void setRolling(std::size_t index, double friction, double radiusA, double radiusB, Vec3 spin,
                  Vec3 impulse);
  /// Without this the normal is +Y, which two balls keep only if their centres coincide.
  void setGeometry(std::size_t index, Vec3 normal, double gap);

  /// In any substep since it was laid out.
  bool hasTouched(std::size_t index) const;
  Outcome outcomeOf(std::size_t index) const;

  /// Calls `visit(a, b)` with the lines of each contact that has that flag in this substep.
  template <class Visit>
  void forEachWith(std::uint8_t BatchFlags::*flag, Visit visit) const {
    for (std::size_t at = 0; at < firstBatches_.back(); ++at) {
      for (unsigned lanes = flags_[at].*flag; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        visit(batches_[at].a[lane] / kLineDoubles, batches_[at].b[lane] / kLineDoubles);
      }
    }
  }
  bool anyHas(std::uint8_t BatchFlags::*flag) const {
    return std::any_of(flags_.data(), flags_.data() + firstBatches_.back(),
                       [&](const BatchFlags& flags) { return flags.*flag != 0; });
  }

  /// Multiplies each impulse by `shareOf(line)` of its side a.
  template <class ShareOf>
  void scaleImpulses(const Workers& workers, ShareOf shareOf) {
    workers.forEach(firstBatches_.back(), 15, [&](std::size_t at) {
      for (std::size_t lane = 0; lane < kBatchSize; ++lane) {
        const double share = shareOf(batches_[at].a[lane] / kLineDoubles);
        for (auto& part : batches_[at].impulse) part[lane] *= share;
        if (!resistsRolling_) continue;
        for (auto& part : rollings_[at].impulse) part[lane] *= share;
      }
    });
  }

  /// Points `job` at these batches.
  SolverJob attach(SolverJob job);
  /// Appends one stage for each colour.
  void addStages(Column<Stage>& stages, ContactPass ContactKernels::*pass,
                 const SolverJob& job) const;

 private:
  bool frictionVaries_ = false;
  bool mayBounce_ = false;
  bool resistsRolling_ = false;
  // These six never shrink.
  Column<ContactBatch> batches_;
  Column<BatchFriction> frictions_;
  Column<BatchBounce> bounces_;
  Column<BatchRolling> rollings_;
  Column<BatchTally> tallies_;
  Column<BatchFlags> flags_;
  Column<std::uint32_t> slots_;  // By contact: its batch times kBatchSize, plus its lane.
  std::array<std::uint32_t, kOverflow + 2> firstBatches_{};  // By colour.
};

inline void ContactBatches::set(std::size_t index, const Constraint& constraint) {
  const std::size_t lane = slots_[index] % kBatchSize;
  const std::size_t at = slots_[index] / kBatchSize;
  ContactBatch& batch = batches_[at];
  batch.a[lane] = constraint.a * kLineDoubles;
  batch.b[lane] = constraint.b * kLineDoubles;
  batch.impulse[0][lane] = constraint.impulse.x;
  batch.impulse[1][lane] = constraint.impulse.y;
  batch.impulse[2][lane] = constraint.impulse.z;
  if (mayBounce_) bounces_[at].restitution[lane] = constraint.grip.restitution;
  if (!frictionVaries_) return;
  frictions_[at].sliding[lane] = constraint.grip.friction;
  frictions_[at].sticking[lane] = constraint.grip.staticFriction;
}

inline bool ContactBatches::hasTouched(std::size_t index) const {
  return tallies_[slots_[index] / kBatchSize].nearest[slots_[index] % kBatchSize] <= 0;
}

inline ContactBatches::Outcome ContactBatches::outcomeOf(std::size_t index) const {
  const std::size_t at = slots_[index] / kBatchSize;
  const auto inLane = [lane = slots_[index] % kBatchSize](const auto& vectors) {
    return Vec3{vectors[0][lane], vectors[1][lane], vectors[2][lane]};
  };
  return {inLane(batches_[at].normal), inLane(batches_[at].impulse), inLane(tallies_[at].pressed),
          resistsRolling_ ? inLane(rollings_[at].impulse) : Vec3{}};
}

}  // namespace fieldstep::detail
