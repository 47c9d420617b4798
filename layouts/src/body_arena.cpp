#include "layouts/src/body_arena.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>

#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

constexpr BodyDef kDefaults;

/// Otherwise the bodies differ only in their positions and velocities.
bool hasOwnAttributes(const BodyArrays& arrays) {
  return !arrays.masses.empty() || !arrays.linearDampings.empty() ||
         !arrays.gravityScales.empty() || !arrays.groups.empty() || !arrays.radii.empty();
}

void checkEach(const BodyArrays& arrays, const BodyDef& shared) {
  const std::size_t count = arrays.positions.size();
  std::size_t index = 0;
  try {
    for (const bool differ = hasOwnAttributes(arrays); index < count; ++index) {
      const bool isLikeFirst = index != 0 && !differ && isFinite(arrays.positions[index]) &&
                               (arrays.velocities.empty() || isFinite(arrays.velocities[index]));
      if (!isLikeFirst) checkBody(bodyAt(arrays, index, shared));
    }
  } catch (const Error& error) {
    if (count == 1) throw;
    throw Error(error.code(), "body " + std::to_string(index) + ": " + error.what());
  }
}

}  // namespace

BodyArena::BodyArena(std::pmr::memory_resource& memory)
    : lightestMassBound_(std::numeric_limits<double>::infinity()),
      positions_(memory),
      velocities_(memory),
      ids_(memory),
      slotOfRow_(memory),
      masses_(kDefaults.mass, memory),
      inverseMasses_(1 / kDefaults.mass, memory),
      linearDampings_(kDefaults.linearDamping, memory),
      gravityScales_(kDefaults.gravityScale, memory),
      groups_(kDefaults.groups, memory),
      queuedForces_({}, memory),
      rigidRows_(kNotRigid, memory),
      radii_(0, memory),
      ballTraits_({}, memory),
      softSlots_(kNotSoft, memory),
      particleRestTimes_(0, memory),
      slots_(memory) {}

template <class Visit>
void BodyArena::forEachColumn(Visit visit) {
  visit(&BodyArena::positions_);
  visit(&BodyArena::velocities_);
  visit(&BodyArena::ids_);
  visit(&BodyArena::slotOfRow_);
  visit(&BodyArena::masses_);
  visit(&BodyArena::inverseMasses_);
  visit(&BodyArena::linearDampings_);
  visit(&BodyArena::gravityScales_);
  visit(&BodyArena::groups_);
  visit(&BodyArena::queuedForces_);
  visit(&BodyArena::rigidRows_);
  visit(&BodyArena::radii_);
  visit(&BodyArena::ballTraits_);
  visit(&BodyArena::softSlots_);
  visit(&BodyArena::particleRestTimes_);
}

template <class T>
void BodyArena::admit(LazyColumn<T>& column, const T& value) {
  column.admit(value, size(), capacity_);
}

template <class T>
void BodyArena::assign(LazyColumn<T>& column, std::size_t row, const T& value) {
  admit(column, value);
  column.set(row, value);
}

void BodyArena::growTo(std::size_t capacity) {
  if (capacity <= capacity_) return;
  forEachColumn([&](auto column) { (this->*column).reserve(capacity); });
  capacity_ = capacity;
}

void BodyArena::reserve(std::size_t count) {
  if (count <= size()) return;
  slots_.reserveMore(count - size());
  growTo(count);
}

void BodyArena::reserveToCopy(const BodyArena& other) {
  slots_.reserveToCopy(other.slots_);
  growTo(grownCapacity(capacity_, other.size()));
  forEachColumn([&](auto column) { admitRows(other.*column, this->*column, size(), capacity_); });
  if (other.rigid_) editRigid().reserveToCopy(*other.rigid_);
}

void BodyArena::copyFrom(const BodyArena& other) {
  forEachColumn([&](auto column) { copyRows(other.*column, this->*column, other.size()); });
  if (rigid_) rigid_->copyFrom(other.rigid());
  slots_ = other.slots_;
  awakeCount_ = other.awakeCount_;
  lightestMassBound_ = other.lightestMassBound_;
  hasQueuedForces_ = other.hasQueuedForces_;
  mayHaveUngrouped_ = other.mayHaveUngrouped_;
  mayHaveMassless_ = other.mayHaveMassless_;
  inIdOrder_ = other.inIdOrder_;
  nextId_ = other.nextId_;
  ballCount_ = other.ballCount_;
  softCount_ = other.softCount_;
  ++restingRevision_;
}

void BodyArena::makeRoom(std::size_t count, const BodyDef& first, const Ball& ball) {
  slots_.reserveMore(count);
  growTo(grownCapacity(capacity_, size() + count));
  if (size() != 0) return;
  masses_.fill(first.mass);
  inverseMasses_.fill(inverseOrZero(first.mass));
  linearDampings_.fill(first.linearDamping);
  gravityScales_.fill(first.gravityScale);
  groups_.fill(first.groups);
  radii_.fill(ball.radius);
  ballTraits_.fill(ball.traits);
}

void BodyArena::noteMass(double mass) {
  mayHaveMassless_ |= mass == 0;
  if (mass != 0) lightestMassBound_ = std::min(lightestMassBound_, mass);
}

void BodyArena::admitMass(double mass) {
  admit(masses_, mass);
  admit(inverseMasses_, inverseOrZero(mass));
}

void BodyArena::admitGroups(std::uint32_t groups) { admit(groups_, groups); }

void BodyArena::admitLoads() {
  growTo(grownCapacity(capacity_, size() + 1));
  queuedForces_.separate(size(), capacity_);
  editRigid().admitTorques();
}

void BodyArena::admitAttributes(const BodyDef& body) {
  admitMass(body.mass);
  admit(linearDampings_, body.linearDamping);
  admit(gravityScales_, body.gravityScale);
  admitGroups(body.groups);
}

void BodyArena::add(const BodyArrays& arrays, const BodyDef& shared,
                    std::span<BodyHandle> handles) {
  const std::size_t count = arrays.positions.size();
  checkLengths(arrays);
  if (!handles.empty() && handles.size() != count) {
    throw ParameterError("handles", "has room for " + std::to_string(handles.size()) +
                                        ", but there are " + std::to_string(count) + " bodies");
  }
  for (const Vec3View view : {arrays.positions, arrays.velocities}) {
    if (overlap(numbersOf(view), numbersOf(positions_)) ||
        overlap(numbersOf(view), numbersOf(velocities_))) {
      throw ParameterError("arrays", "view this world's own rows, which adding moves; copy them");
    }
  }
  checkEach(arrays, shared);
  if (count == 0) return;

  Ball ball{0, traitsOf(shared.contact, shared.ccd)};
  const auto ballOf = [&](std::size_t i) -> const Ball& {
    ball.radius = arrays.radii.empty() ? shared.radius : arrays.radii[i];
    return ball;
  };
  const bool differ = hasOwnAttributes(arrays);
  BodyDef body = bodyAt(arrays, 0, shared);
  makeRoom(count, body, ballOf(0));
  for (std::size_t i = 0; i < (differ ? count : 1); ++i) {
    admitAttributes(bodyAt(arrays, i, shared));
    admitBall(ballOf(i));
  }

  // Nothing below can fail.
  for (std::size_t i = 0; i < count; ++i) {
    if (differ) {
      body = bodyAt(arrays, i, shared);
    } else {
      body.position = arrays.positions[i];
      if (!arrays.velocities.empty()) body.velocity = arrays.velocities[i];
    }
    const BodyHandle handle = append(body, ballOf(i));
    if (!handles.empty()) handles[i] = handle;
  }
}

BodyHandle BodyArena::append(const BodyDef& body, const Ball& ball) {
  const std::size_t row = size();
  positions_.push_back(body.position);
  velocities_.push_back(body.velocity);
  ids_.push_back(nextId_++);
  slotOfRow_.push_back(slots_.acquire(row));
  masses_.push_back(body.mass);
  inverseMasses_.push_back(inverseOrZero(body.mass));
  linearDampings_.push_back(body.linearDamping);
  gravityScales_.push_back(body.gravityScale);
  groups_.push_back(body.groups);
  queuedForces_.push_back({});
  rigidRows_.push_back(kNotRigid);
  radii_.push_back(ball.radius);
  ballTraits_.push_back(ball.traits);
  softSlots_.push_back(kNotSoft);
  particleRestTimes_.push_back(0);
  ballCount_ += ball.collides() ? 1 : 0;
  noteMass(body.mass);
  mayHaveUngrouped_ |= body.groups == 0;

  const BodyHandle handle = handleAt(row);
  setAwake(row, true);
  return handle;
}

void BodyArena::remove(std::span<const BodyHandle> bodies) {
  for (const BodyHandle body : bodies) rowOf(body);

  // Finds a repeated handle without allocating, by marking ids in a bit that they never reach.
  constexpr std::uint64_t kMark = std::uint64_t{1} << 63;
  const auto repeated = std::find_if(bodies.begin(), bodies.end(), [&](BodyHandle body) {
    return ((ids_[rowOf(body)] ^= kMark) & kMark) == 0;
  });
  for (const BodyHandle body : bodies) ids_[rowOf(body)] &= ~kMark;
  if (repeated != bodies.end()) {
    throw ParameterError("bodies",
                         "lists body " + std::to_string(ids_[rowOf(*repeated)]) + " twice");
  }

  for (const BodyHandle body : bodies) {
    ballCount_ -= isBall(rowOf(body)) ? 1 : 0;
    softCount_ -= isSoft(rowOf(body)) ? 1 : 0;
    const std::uint64_t revision = restingRevision_ + (rowOf(body) < awakeCount_ ? 0 : 1);
    if (isRigid(rowOf(body))) removeRigidRow(body);
    restingRevision_ = revision;
    setAwake(rowOf(body), false);
    exchangeRows(rowOf(body), size() - 1);
    forEachColumn([&](auto column) { (this->*column).pop_back(); });
    slots_.release(body.index);
  }
  inIdOrder_ |= size() <= 1;
}

void BodyArena::undoAdd(BodyHandle body) {
  remove({&body, 1});
  --nextId_;
}

void BodyArena::setAwake(std::size_t row, bool awake) {
  if (awake == (row < awakeCount_)) return;
  exchangeRows(row, awake ? awakeCount_++ : --awakeCount_);
}

void BodyArena::exchangeRows(std::size_t a, std::size_t b) {
  if (a == b) return;
  forEachColumn([&](auto column) { swapRows(this->*column, a, b); });
  for (const std::size_t row : {a, b}) {
    slots_.moveTo(slotOfRow_[row], row);
    if (isRigid(row)) rigid_->bodyRows[rigidRows_[row]] = static_cast<std::uint32_t>(row);
  }
  inIdOrder_ = false;
}

void BodyArena::sortRowsById(std::span<std::uint32_t> rows) const {
  std::iota(rows.begin(), rows.end(), 0);
  if (!inIdOrder_) sortById(rows);
}

void BodyArena::sortById(std::span<std::uint32_t> rows) const {
  std::sort(rows.begin(), rows.end(),
            [&](std::uint32_t a, std::uint32_t b) { return ids_[a] < ids_[b]; });
}

void BodyArena::setPosition(std::size_t row, Vec3 position) {
  requireFinite("position", position);
  positions_[row] = position;
}

void BodyArena::setMass(std::size_t row, double mass) {
  checkMass(mass);
  storeMass(row, mass);
}

void BodyArena::storeMass(std::size_t row, double mass) {
  admitMass(mass);
  inverseMasses_.set(row, inverseOrZero(mass));
  masses_.set(row, mass);
  noteMass(mass);
}

void BodyArena::setLinearDamping(std::size_t row, double linearDamping) {
  requireNonNegative("linearDamping", linearDamping);
  assign(linearDampings_, row, linearDamping);
}

void BodyArena::setGravityScale(std::size_t row, double gravityScale) {
  requireFinite("gravityScale", gravityScale);
  assign(gravityScales_, row, gravityScale);
}

void BodyArena::setGroups(std::size_t row, std::uint32_t groups) {
  assign(groups_, row, groups);
  mayHaveUngrouped_ |= groups == 0;
}

void BodyArena::admitBall(const Ball& ball) {
  admit(radii_, ball.radius);
  admit(ballTraits_, ball.traits);
  if (ball.collides()) particleRestTimes_.separate(size(), capacity_);
}

void BodyArena::storeBall(std::size_t row, const Ball& ball) noexcept {
  ballCount_ = ballCount_ - (isBall(row) ? 1 : 0) + (ball.collides() ? 1 : 0);
  radii_.set(row, ball.radius);
  ballTraits_.set(row, ball.traits);
  if (row >= awakeCount_) ++restingRevision_;
}

void BodyArena::admitSoftParticles(std::size_t more) {
  growTo(grownCapacity(capacity_, size() + more));
  softSlots_.separate(size(), capacity_);
  particleRestTimes_.separate(size(), capacity_);
}

void BodyArena::makeSoft(std::size_t row, std::uint32_t slot) noexcept {
  softSlots_.set(row, slot);
  ++softCount_;
}

void BodyArena::setRestTime(std::size_t row, double seconds) noexcept {
  if (isRigid(row)) {
    rigid_->restTimes[rigidRows_[row]] = seconds;
  } else {
    particleRestTimes_.set(row, seconds);
  }
}

void BodyArena::queueForce(std::size_t row, Vec3 force) {
  setQueuedForce(row, checkedSum("force", queuedForces_[row], force));
}

void BodyArena::setQueuedForce(std::size_t row, Vec3 force) {
  assign(queuedForces_, row, force);
  hasQueuedForces_ |= force != Vec3{};
}

std::span<Vec3> BodyArena::editQueuedForces() {
  queuedForces_.separate(size(), capacity_);
  hasQueuedForces_ = true;
  return queuedForces_.rows();
}

void BodyArena::clearQueuedLoads() {
  if (rigid_) rigid_->clearQueuedTorques();
  if (hasQueuedForces_) queuedForces_.fill({});
  hasQueuedForces_ = false;
}

double BodyArena::findLightestMass() {
  lightestMassBound_ = std::numeric_limits<double>::infinity();
  for (std::size_t row = 0; row < size(); ++row) noteMass(masses_[row]);
  return lightestMassBound_;
}

}  // namespace fieldstep::detail
