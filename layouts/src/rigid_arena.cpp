#include "layouts/src/rigid_arena.h"

#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

RigidArena::RigidArena(std::pmr::memory_resource& memory)
    : bodyRows(memory),
      modes(memory),
      rotationXyz(memory),
      rotationW(memory),
      spins(memory),
      restTimes(memory),
      centers({}, memory),
      moments({}, memory),
      inverseMoments({}, memory),
      axesXyz({}, memory),
      axesW(1, memory),
      dampings(0, memory),
      queuedTorques({}, memory),
      targets({}, memory) {}

template <class Visit>
void RigidArena::forEachColumn(Visit visit) {
  using Self = RigidArena;
  [&](auto... columns) { (visit(columns), ...); }(
      &Self::bodyRows, &Self::modes, &Self::rotationXyz, &Self::rotationW, &Self::spins,
      &Self::restTimes, &Self::centers, &Self::moments, &Self::inverseMoments, &Self::axesXyz,
      &Self::axesW, &Self::dampings, &Self::queuedTorques, &Self::targets);
}

template <class Visit>
void RigidArena::forEachLazyValue(const RigidRow& value, Visit visit) {
  visit(centers, value.center);
  visit(moments, value.inertia.moments);
  visit(inverseMoments, inverseMomentsOf(value.inertia.moments));
  visit(axesXyz, xyzOf(value.inertia.axes));
  visit(axesW, value.inertia.axes.w);
  visit(dampings, value.damping);
  visit(targets, value.target);
}

PrincipalInertia RigidArena::inertia(std::size_t row) const {
  return {moments[row], quatOf(axesXyz[row], axesW[row])};
}

RigidRow RigidArena::at(std::size_t row) const {
  return {modes[row],    rotation(row),  spins[row],         centers[row], inertia(row),
          dampings[row], restTimes[row], queuedTorques[row], targets[row]};
}

void RigidArena::growTo(std::size_t capacity) {
  if (capacity <= capacity_) return;
  forEachColumn([&](auto column) { (this->*column).reserve(capacity); });
  capacity_ = capacity;
}

void RigidArena::admit(const RigidRow& value) {
  forEachLazyValue(value,
                   [&](auto& column, const auto& item) { column.admit(item, size(), capacity_); });
  queuedTorques.admit(value.queuedTorque, size(), capacity_);
}

void RigidArena::admitOneMore(const RigidRow& value) {
  growTo(grownCapacity(capacity_, size() + 1));
  if (size() == 0)
    forEachLazyValue(value, [](auto& column, const auto& item) { column.fill(item); });
  admit(value);
}

void RigidArena::admitTorques() {
  growTo(grownCapacity(capacity_, size() + 1));
  queuedTorques.separate(size(), capacity_);
}

void RigidArena::store(std::size_t row, const RigidRow& value) {
  modes[row].hasTarget = value.mode.hasTarget;
  setRotation(row, value.rotation);
  spins[row] = value.spin;
  restTimes[row] = value.restTime;
  forEachLazyValue(value, [&](auto& column, const auto& item) { column.set(row, item); });
  setQueuedTorque(row, value.queuedTorque);
}

void RigidArena::append(std::size_t bodyRow, const RigidRow& value) {
  forEachColumn([&](auto column) { (this->*column).push_back({}); });
  bodyRows.back() = static_cast<std::uint32_t>(bodyRow);
  modes.back() = value.mode;
  store(size() - 1, value);
}

void RigidArena::setQueuedTorque(std::size_t row, Vec3 torque) {
  assign(queuedTorques, row, torque);
  hasQueuedTorques |= torque != Vec3{};
}

std::span<Vec3> RigidArena::editQueuedTorques() {
  queuedTorques.separate(size(), capacity_);
  hasQueuedTorques = true;
  return queuedTorques.rows();
}

void RigidArena::clearQueuedTorques() {
  if (hasQueuedTorques) queuedTorques.fill({});
  hasQueuedTorques = false;
}

void RigidArena::clearTargets() {
  for (std::size_t row = awakeCount; row < movingCount; ++row) modes[row].hasTarget = false;
}

void RigidArena::exchange(std::size_t a, std::size_t b) {
  forEachColumn([&](auto column) { swapRows(this->*column, a, b); });
}

void RigidArena::popBack() {
  forEachColumn([&](auto column) { (this->*column).pop_back(); });
}

void RigidArena::reserveToCopy(const RigidArena& other) {
  growTo(grownCapacity(capacity_, other.size()));
  forEachColumn([&](auto column) { admitRows(other.*column, this->*column, size(), capacity_); });
}

void RigidArena::copyFrom(const RigidArena& other) {
  forEachColumn([&](auto column) { copyRows(other.*column, this->*column, other.size()); });
  awakeCount = other.awakeCount;
  movingCount = other.movingCount;
  hasQueuedTorques = other.hasQueuedTorques;
  mayHaveUnreportedSleep = other.mayHaveUnreportedSleep;
}

}  // namespace fieldstep::detail
