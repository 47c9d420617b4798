#include "kernel/src/contacts/contact_batches.h"

#include "geometry/src/bounds.h"
#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(ContactKernels, kContactKernels)

namespace {

constexpr double kWorkPerBatch = 25;

}  // namespace

Grip gripBetween(const BallTraits& a, const BallTraits& b) {
  return {geometricMean(a.friction, b.friction), geometricMean(a.staticFriction, b.staticFriction),
          std::max(a.restitution, b.restitution),
          geometricMean(a.rollingFriction, b.rollingFriction)};
}

ContactBatches::ContactBatches(std::pmr::memory_resource& memory)
    : batches_(memory),
      frictions_(memory),
      bounces_(memory),
      rollings_(memory),
      tallies_(memory),
      flags_(memory),
      slots_(memory) {}

void ContactBatches::layOut(std::span<const std::uint8_t> colours,
                            const std::optional<Grip>& shared, const SolverBodies& solverBodies,
                            const Workers& workers) {
  std::array<std::uint32_t, kOverflow + 1> next{};
  for (const std::uint8_t colour : colours) ++next[colour];
  for (std::size_t colour = 0; colour <= kOverflow; ++colour) {
    const auto batches = static_cast<std::uint32_t>((next[colour] + kBatchSize - 1) / kBatchSize);
    firstBatches_[colour + 1] = firstBatches_[colour] + batches;
    next[colour] = firstBatches_[colour] * kBatchSize;
  }
  resizeAmply(slots_, colours.size());
  for (std::size_t index = 0; index < colours.size(); ++index)
    slots_[index] = next[colours[index]]++;

  const std::size_t count = firstBatches_.back();
  frictionVaries_ = !shared;
  mayBounce_ = solverBodies.mayBounce();
  resistsRolling_ = solverBodies.resistsRolling();
  const auto makeRoom = [](auto& list, std::size_t size) {
    resizeAmply(list, std::max(size, list.size()));
  };
  makeRoom(batches_, count);
  makeRoom(frictions_, frictionVaries_ ? count : 1);
  makeRoom(bounces_, mayBounce_ ? count : 0);
  makeRoom(rollings_, resistsRolling_ ? count : 0);
  makeRoom(tallies_, count);
  makeRoom(flags_, count);
  if (shared) {
    std::fill_n(frictions_.front().sliding, kBatchSize, shared->friction);
    std::fill_n(frictions_.front().sticking, kBatchSize, shared->staticFriction);
  }

  ContactBatch blank{};
  BatchTally untouched{};
  std::fill_n(blank.a, kBatchSize, solverBodies.spareLine() * kLineDoubles);
  std::fill_n(blank.b, kBatchSize, solverBodies.spareLine() * kLineDoubles);
  std::fill_n(blank.normal[1], kBatchSize, 1);
  std::fill_n(untouched.nearest, kBatchSize, kInfinity);
  workers.forEach(count, kWorkPerBatch, [&](std::size_t index) {
    batches_[index] = blank;
    tallies_[index] = untouched;
    flags_[index] = {};
    if (frictionVaries_) frictions_[index] = {};
    if (mayBounce_) bounces_[index] = {};
    if (resistsRolling_) rollings_[index] = {};
  });
}

void ContactBatches::setGeometry(std::size_t index, Vec3 normal, double gap) {
  const std::size_t at = slots_[index] / kBatchSize;
  const std::size_t lane = slots_[index] % kBatchSize;
  for (std::size_t axis = 0; axis < 3; ++axis)
    batches_[at].normal[axis][lane] = normal.*kAxes[axis];
  batches_[at].allowance[lane] = gap;
}

void ContactBatches::setRolling(std::size_t index, double friction, double radiusA, double radiusB,
                                Vec3 spin, Vec3 impulse) {
  BatchRolling& rolling = rollings_[slots_[index] / kBatchSize];
  const std::size_t lane = slots_[index] % kBatchSize;
  rolling.arm[lane] = friction * std::min(radiusA, radiusB);
  rolling.inverseRadius[0][lane] = 1 / radiusA;
  rolling.inverseRadius[1][lane] = 1 / radiusB;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    rolling.spin[axis][lane] = spin.*kAxes[axis];
    rolling.impulse[axis][lane] = impulse.*kAxes[axis];
  }
}

SolverJob ContactBatches::attach(SolverJob job) {
  job.batches = batches_.data();
  job.batchCount = firstBatches_.back();
  job.frictions = frictions_.data();
  job.frictionStride = frictionVaries_ ? 1 : 0;
  job.bounces = mayBounce_ ? bounces_.data() : nullptr;
  job.rollings = resistsRolling_ ? rollings_.data() : nullptr;
  job.tallies = tallies_.data();
  job.flags = flags_.data();
  return job;
}

void ContactBatches::addStages(Column<Stage>& stages, ContactPass ContactKernels::*pass,
                               const SolverJob& job) const {
  const ContactPass wide = activeContactKernels().*pass;
  // A colour is used only if all those before it are.
  for (std::size_t colour = 0; firstBatches_[colour] != firstBatches_.back(); ++colour) {
    const bool overflows = colour == kOverflow;
    stages.push_back({overflows ? scalar::kContactKernels.*pass : wide, &job, firstBatches_[colour],
                      firstBatches_[colour + 1], overflows ? 0 : kWorkPerBatch});
  }
}

}  // namespace fieldstep::detail
