#include "layouts/src/body_arena.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>

#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

/// Whether any per-body attribute array is given, besides positions and velocities.
bool hasOwnAttributes(const BodyArrays& arrays) {
  bool hasAny = false;
  forEachAttributeOf<BodyDef>([&]<class A>(A) { hasAny |= !A::arrayOf(arrays).empty(); });
  return hasAny;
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
      attributes_(memory),
      inverseMasses_(1 / kDefaultOf<attribute::Mass>, memory),
      queuedForces_({}, memory),
      restingForces_({}, memory),
      rigidRows_(kNotRigid, memory),
      ballTraits_(memory),
      softSlots_(kNotSoft, memory),
      particleRestTimes_(0, memory),
      births_(0, memory),
      crossings_({}, memory),
      slots_(memory),
      changes_(memory) {}

template <class Visit, class... Arenas>
void BodyArena::forEachColumn(Visit visit, Arenas&... arenas) {
  visit(arenas.positions_...);
  visit(arenas.velocities_...);
  visit(arenas.ids_...);
  visit(arenas.slotOfRow_...);
  forEachAttributeOf<BodyDef>(
      [&]<class A>(A) { visit(arenas.attributes_.AttributeColumn<A>::values...); });
  visit(arenas.inverseMasses_...);
  visit(arenas.queuedForces_...);
  visit(arenas.restingForces_...);
  visit(arenas.rigidRows_...);
  visit(arenas.ballTraits_.kindOfRow...);
  visit(arenas.softSlots_...);
  visit(arenas.particleRestTimes_...);
  visit(arenas.births_...);
  visit(arenas.crossings_...);
}

template <class Visit>
void BodyArena::forEachOwnColumn(Visit visit) {
  forEachColumn(visit, *this);
  for (LazyColumn<double>& column : ownAttributes_) visit(column);
}

void BodyArena::growTo(std::size_t capacity) {
  if (capacity <= capacity_) return;
  forEachOwnColumn([&](auto& column) { column.reserve(capacity); });
  capacity_ = capacity;
}

void BodyArena::reserve(std::size_t count) {
  if (count <= size()) return;
  slots_.reserveMore(count - size());
  ballTraits_.reserveForOneKind();
  growTo(count);
}

void BodyArena::reserveToCopy(const BodyArena& other) {
  slots_.reserveToCopy(other.slots_);
  ballTraits_.reserveToCopy(other.ballTraits_);
  growTo(grownCapacity(capacity_, other.size()));
  forEachColumn([&](auto& from, auto& to) { admitRows(from, to, size(), capacity_); }, other,
                *this);
  makeAttributeColumns(other.attributeNames().size());
  for (std::size_t index = 0; index < other.attributeNames().size(); ++index)
    admitRows(other.ownAttributes_[index], ownAttributes_[index], size(), capacity_);
  if (other.rigid_) editRigid().reserveToCopy(*other.rigid_);
}

void BodyArena::copyFrom(const BodyArena& other) {
  forEachColumn([&](auto& from, auto& to) { copyRows(from, to, other.size()); }, other, *this);
  attributeNames_ = other.attributeNames_;
  const LazyColumn<double> zeros(0, memory());
  for (std::size_t index = 0; index < ownAttributes_.size(); ++index) {
    copyRows(index < attributeNames().size() ? other.ownAttributes_[index] : zeros,
             ownAttributes_[index], other.size());
  }
  if (rigid_) rigid_->copyFrom(other.rigid());
  slots_ = other.slots_;
  ballTraits_.copyFrom(other.ballTraits_);
  changes_.noteAll();
  awakeCount_ = other.awakeCount_;
  lightestMassBound_ = other.lightestMassBound_;
  greatestDampingBound_ = other.greatestDampingBound_;
  hasQueuedForces_ = other.hasQueuedForces_;
  mayHaveUngrouped_ = other.mayHaveUngrouped_;
  mayHaveMassless_ = other.mayHaveMassless_;
  inIdOrder_ = other.inIdOrder_;
  nextId_ = other.nextId_;
  ballCount_ = other.ballCount_;
  softCount_ = other.softCount_;
  ++restingRevision_;
}

void BodyArena::makeRoom(std::size_t count, const BodyDef& first, double time) {
  slots_.reserveMore(count);
  growTo(grownCapacity(capacity_, size() + count));
  if (size() != 0) return admit(births_, time);
  births_.fill(time);
  forEachAttributeOf<BodyDef>([&]<class A>(A) { editColumn<A>().fill(A::of(first)); });
  inverseMasses_.fill(inverseOrZero(first.mass));
}

void BodyArena::noteAttributes(std::size_t row) noexcept {
  const double mass = masses()[row];
  if (inverseMasses_.varies()) inverseMasses_.set(row, inverseOrZero(mass));
  mayHaveMassless_ |= mass == 0;
  if (mass != 0) lightestMassBound_ = std::min(lightestMassBound_, mass);
  greatestDampingBound_ = std::max(greatestDampingBound_, linearDampings()[row]);
  mayHaveUngrouped_ |= groups()[row] == 0;
}

void BodyArena::admitLoads() {
  growTo(grownCapacity(capacity_, size() + 1));
  queuedForces_.separate(size(), capacity_);
  editRigid().admitTorques();
}

void BodyArena::admitAttributes(const BodyDef& body, const BallTraits& traits) {
  forEachAttributeOf<BodyDef>([&]<class A>(A) { admit<A>(A::of(body)); });
  admitBall({body.radius, traits});
}

void BodyArena::add(const BodyArrays& arrays, const BodyDef& shared, std::span<BodyHandle> handles,
                    double time) {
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

  const BallTraits traits = traitsOf(shared.contact, shared.ccd);
  const bool differ = hasOwnAttributes(arrays);
  const BodyDef first = bodyAt(arrays, 0, shared);
  makeRoom(count, first, time);
  for (std::size_t i = 0; i < (differ ? count : 1); ++i)
    admitAttributes(bodyAt(arrays, i, shared), traits);
  admitOwnAttributes(arrays.attributes);

  // Nothing below can fail.
  const std::size_t firstRow = append(count, first, traits, time);
  for (std::size_t i = 0, row = firstRow; i < count; ++i, ++row) {
    positions_[row] = arrays.positions[i];
    if (!arrays.velocities.empty()) velocities_[row] = arrays.velocities[i];
    if (!handles.empty()) handles[i] = handleAt(row);
    notePlaced(row);
    if (!differ) continue;
    const BodyDef body = bodyAt(arrays, i, shared);
    if (Ball{body.radius, traits}.collides() != isBall(row)) storeBall(row, {body.radius, traits});
    forEachAttributeOf<BodyDef>([&]<class A>(A) { editColumn<A>().set(row, A::of(body)); });
    noteAttributes(row);
  }
  for (const auto& [name, values] : arrays.attributes)
    std::ranges::copy(
        values, ownAttributes_[findAttribute(name).value_or(0)].rows().subspan(firstRow).begin());
}

std::size_t BodyArena::addAlike(std::size_t count, const BodyDef& body) {
  const BallTraits traits = traitsOf(body.contact, body.ccd);
  makeRoom(count, body, births_.shared());
  admitAttributes(body, traits);
  editBirths();
  return append(count, body, traits, 0);
}

// NOLINTNEXTLINE(bugprone-exception-escape): all the room has been made.
std::size_t BodyArena::append(std::size_t count, const BodyDef& body, const BallTraits& traits,
                              double time) noexcept {
  const std::size_t first = awakeCount_;
  const std::size_t resting = size() - first;
  const std::size_t end = size() + count;
  const std::size_t balls = Ball{body.radius, traits}.collides() ? count : 0;
  ballCount_ += balls;
  // Resizing with a value takes several times as long.
  for (const auto& [column, value] :
       {std::pair(&positions_, body.position), {&velocities_, body.velocity}}) {
    column->resize(end);
    std::ranges::fill(std::span(*column).last(count), value);
  }
  forEachAttributeOf<BodyDef>([&]<class A>(A) { editColumn<A>().resize(end, A::of(body)); });
  inverseMasses_.resize(end, inverseOrZero(body.mass));
  rigidRows_.resize(end, kNotRigid);
  ballTraits_.kindOfRow.resize(end, ballTraits_.enter(traits, count, balls));
  softSlots_.resize(end, kNotSoft);
  births_.resize(end, time);
  // The other columns start at zero. The first resting rows trade places with the last new ones.
  const std::size_t displaced = std::min(count, resting);
  forEachOwnColumn([&](auto& column) {
    column.resize(end);
    if (const auto rows = rowsOf(column); !rows.empty())
      std::ranges::swap_ranges(rows.subspan(first, displaced), rows.last(displaced));
  });
  for (std::size_t row = end - displaced; row < end; ++row) noteRow(row);
  std::iota(ids_.data() + first, ids_.data() + first + count, nextId_);
  nextId_ += count;
  slots_.acquire(first, std::span(slotOfRow_).subspan(first, count));
  awakeCount_ += count;
  inIdOrder_ &= resting == 0;
  noteAttributes(first);
  return first;
}

/// Copies rows onto others, in order. It gathers them, so as to take one column at a time.
class BodyArena::RowMoves {
 public:
  explicit RowMoves(BodyArena& arena) : arena_(arena) {}

  /// The slot table shows it at once.
  void move(std::size_t from, std::size_t to) {
    if (from == to) return;
    arena_.slots_.moveTo(arena_.slotOfRow_[to] = arena_.slotOfRow_[from], to);
    arena_.inIdOrder_ = false;
    moves_[count_++] = {static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(to)};
    if (count_ == std::size(moves_)) flush();
  }

  void flush() {
    const std::span moves(moves_, std::exchange(count_, 0));
    arena_.forEachOwnColumn([&](auto& column) {
      const auto rows = rowsOf(column);
      if (rows.empty() || static_cast<void*>(&column) == &arena_.slotOfRow_) return;
      for (const auto [from, to] : moves) rows[to] = rows[from];
    });
    if (!arena_.hasRigidBodies()) return;
    for (const Move move : moves) arena_.linkRigidRow(move.to);
  }

 private:
  struct Move {
    std::uint32_t from;
    std::uint32_t to;
  };

  BodyArena& arena_;
  std::size_t count_ = 0;
  Move moves_[256];
};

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

  removeUnchecked(bodies);
}

// NOLINTNEXTLINE(bugprone-exception-escape): columns only shrink.
void BodyArena::removeUnchecked(std::span<const BodyHandle> bodies) noexcept {
  for (const BodyHandle body : bodies) {
    const std::size_t row = rowOfSlot(body.index);
    const bool wasBall = ballCount_ != 0 && isBall(row);
    ballCount_ -= wasBall ? 1 : 0;
    ballTraits_.leave(row, wasBall);
    if (isSoft(row)) --softCount_;
    if (row < awakeCount_ && !isRigid(row)) continue;
    if (row >= awakeCount_) notePlaced(row);
    const std::uint64_t revision = restingRevision_ + (row < awakeCount_ ? 0 : 1);
    if (isRigid(row)) removeRigidRow(body);
    restingRevision_ = revision;
  }

  // The last awake rows fill the holes among the awake, and the last of all fill the others.
  constexpr std::size_t kGone = SlotTable::kMaxSlots;
  RowMoves moves(*this);
  const std::size_t firstResting = awakeCount_;
  for (const BodyHandle body : bodies) {
    if (const std::size_t row = rowOfSlot(body.index); row < firstResting) {
      moves.move(--awakeCount_, row);
      slots_.moveTo(body.index, kGone);
    }
  }
  std::size_t end = size();
  if (firstResting - awakeCount_ != bodies.size()) {
    for (const BodyHandle body : bodies) {
      if (const std::size_t row = rowOfSlot(body.index); row != kGone) moves.move(--end, row);
    }
  }
  slots_.release(bodies);
  // They keep their order, so that this undoes an append.
  const std::size_t fillers = std::min(firstResting - awakeCount_, end - firstResting);
  for (std::size_t at = 0; at < fillers; ++at) moves.move(end - fillers + at, awakeCount_ + at);
  moves.flush();
  forEachOwnColumn([rows = size() - bodies.size()](auto& column) { column.resize(rows); });
  inIdOrder_ |= size() <= 1;
}

void BodyArena::takeBack(std::span<const BodyHandle> newestFirst) noexcept {
  removeUnchecked(newestFirst);
  for (const BodyHandle body : newestFirst) slots_.forgetUse(body.index);
  changes_.noteAll();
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
  forEachOwnColumn([&](auto& column) { swapRows(column, a, b); });
  noteRow(a);
  noteRow(b);
  inIdOrder_ = false;
}

void BodyArena::noteRow(std::size_t row) noexcept {
  slots_.moveTo(slotOfRow_[row], row);
  linkRigidRow(row);
}

void BodyArena::linkRigidRow(std::size_t row) noexcept {
  if (isRigid(row)) rigid_->bodyRows[rigidRows_[row]] = static_cast<std::uint32_t>(row);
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
  crossings_.set(row, {});
  notePlaced(row);
}

BodyDef BodyArena::definitionAt(std::size_t row) const {
  BodyDef body{.position = positions_[row],
               .velocity = velocities_[row],
               .contact = ballTraits_[row].contact(),
               .ccd = ballTraits_[row].ccd()};
  forEachAttributeOf<BodyDef>([&]<class A>(A) { A::of(body) = column<A>()[row]; });
  return body;
}

void BodyArena::admitBall(const Ball& ball) {
  admit<attribute::Radius>(ball.radius);
  ballTraits_.admit(ball.traits, size(), capacity_);
  if (!ball.collides()) return;
  particleRestTimes_.separate(size(), capacity_);
  changes_.makeRoom(capacity_);
}

void BodyArena::storeBall(std::size_t row, const Ball& ball) noexcept {
  const bool wasBall = isBall(row);
  const std::size_t balls = ball.collides() ? 1 : 0;
  ballCount_ = ballCount_ - (wasBall ? 1 : 0) + balls;
  editColumn<attribute::Radius>().set(row, ball.radius);
  const std::uint32_t kind = ballTraits_.enter(ball.traits, 1, balls);
  ballTraits_.leave(row, wasBall);
  ballTraits_.kindOfRow.set(row, kind);
  notePlaced(row);
  if (row >= awakeCount_) ++restingRevision_;
}

void BodyArena::admitSoftParticles(std::size_t more) {
  growTo(grownCapacity(capacity_, size() + more));
  softSlots_.separate(size(), capacity_);
  changes_.makeRoom(capacity_);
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
  admit(queuedForces_, force);
  queuedForces_.set(row, force);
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

}  // namespace fieldstep::detail
