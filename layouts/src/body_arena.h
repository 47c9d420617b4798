#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "fieldstep/body.h"
#include "layouts/src/ball.h"
#include "layouts/src/body_attributes.h"
#include "layouts/src/change_log.h"
#include "layouts/src/column.h"
#include "layouts/src/rigid_arena.h"
#include "layouts/src/slot_table.h"
#include "layouts/src/traits_column.h"

namespace fieldstep::detail {

template <class A>
struct AttributeColumn {
  explicit AttributeColumn(std::pmr::memory_resource& memory) : values(kDefaultOf<A>, memory) {}
  LazyColumn<ValueOf<A>> values;
};

template <class Attributes>
struct AttributeColumns;
template <class... Attributes>
struct AttributeColumns<std::tuple<Attributes...>> : AttributeColumn<Attributes>... {
  explicit AttributeColumns(std::pmr::memory_resource& memory)
      : AttributeColumn<Attributes>(memory)... {}
};

/// The bodies of one world, one column per attribute, with the awake dynamic rows first. A
/// rigid body also has a row in the RigidArena.
///
/// Rows move when a body is removed, sleeps or wakes; handles and ids stay. A call that throws has
/// changed nothing. Call whatever takes a double in the standard floating-point mode.
class BodyArena {
 public:
  explicit BodyArena(std::pmr::memory_resource& memory);

  std::size_t size() const { return ids_.size(); }
  std::size_t awakeCount() const { return awakeCount_; }
  void reserve(std::size_t count);

  /// Appends awake bodies, born at that time. `handles` is empty, or receives one handle for each.
  /// The names of their attributes are not checked.
  void add(const BodyArrays& arrays, const BodyDef& shared, std::span<BodyHandle> handles,
           double time = 0);
  /// Appends that many awake bodies like `body`, which is not checked, and returns the first of
  /// their rows. Their positions, velocities and births are for the caller to set. No change is
  /// logged, so it is for within a step.
  std::size_t addAlike(std::size_t count, const BodyDef& body);
  /// It must be above every body's.
  void setNextId(std::uint64_t id) { nextId_ = id; }
  void remove(std::span<const BodyHandle> bodies);
  /// The same for handles that are known to be valid and to differ.
  void removeUnchecked(std::span<const BodyHandle> bodies) noexcept;
  /// Removes the last bodies to be added, so that the next ones get their handles.
  void takeBack(std::span<const BodyHandle> newestFirst) noexcept;
  void setAwake(std::size_t row, bool awake);

  /// The values are not checked, and the mass may be 0. The radius is the ball's.
  BodyHandle addRigid(BodyDef body, const RigidRow& rigid, const Ball& ball, double time = 0);
  /// Removes the newest body, and gives its id back.
  void undoAdd(BodyHandle body);
  /// Sets the type and sleep state, and moves the body's rows to match. A particle stays dynamic.
  void setMode(std::size_t row, BodyType type, bool asleep);
  bool isRigid(std::size_t row) const { return rigidRows_[row] != kNotRigid; }
  std::size_t rigidRowOf(std::size_t row) const { return rigidRows_[row]; }
  /// A particle is dynamic.
  BodyType typeOf(std::size_t row) const {
    return isRigid(row) ? rigid_->modes[rigidRows_[row]].type : BodyType::Dynamic;
  }
  /// Zero for a particle.
  Vec3 spinOf(std::size_t row) const {
    return isRigid(row) ? rigid_->spins[rigidRows_[row]] : Vec3{};
  }
  std::pmr::memory_resource& memory() const { return *ids_.get_allocator().memory; }
  bool hasRigidBodies() const { return rigid_ && rigid_->size() != 0; }
  const RigidArena& rigid() const { return rigid_ ? *rigid_ : noRigidBodies(); }
  RigidArena& editRigid() { return rigid_ ? *rigid_ : makeRigidArena(); }

  bool isAsleep(std::size_t row) const {
    return row >= awakeCount_ && typeOf(row) == BodyType::Dynamic;
  }
  bool canSleep(std::size_t row) const {
    return isRigid(row) ? typeOf(row) == BodyType::Dynamic : isBall(row) || isSoft(row);
  }
  /// No more bodies than this can sleep.
  std::size_t mostSleepers() const { return rigid().size() + ballCount_ + softCount_; }
  /// Seconds for which the body has been slow and steady.
  double restTime(std::size_t row) const {
    return isRigid(row) ? rigid_->restTimes[rigidRows_[row]] : particleRestTimes_[row];
  }
  /// Of a body that can sleep.
  void setRestTime(std::size_t row, double seconds) noexcept;
  /// By row. They are empty until a particle can sleep.
  std::span<const double> particleRestTimes() const {
    return {particleRestTimes_.data(), particleRestTimes_.varies() ? size() : 0};
  }
  std::span<double> editParticleRestTimes() { return particleRestTimes_.rows(); }
  /// Changes whenever the set of bodies that are not awake does, or the type of one of them.
  std::uint64_t restingRevision() const { return restingRevision_; }
  /// The bodies that have been added, placed, steered or reshaped, have slept or woken, or were
  /// removed while they were not awake. What a step does to awake bodies is left out.
  const ChangeLog& changes() const { return changes_; }

  /// Newtons that force fields gave a sleeper as it fell asleep. Others have none.
  const LazyColumn<Vec3>& restingForces() const { return restingForces_; }
  /// After this, setting any cannot fail.
  void admitRestingForces() { restingForces_.separate(size(), capacity_); }
  void setRestingForce(std::size_t row, Vec3 force) noexcept { restingForces_.set(row, force); }

  std::size_t ballCount() const { return ballCount_; }
  bool isBall(std::size_t row) const { return radii()[row] > 0 && meetsAnything(ballTraits_[row]); }
  std::size_t solidCount() const { return ballTraits_.solidCount(); }
  bool isSolid(std::size_t row) const { return ballTraits_[row].form == BallTraits::Form::Solid; }
  Ball ballAt(std::size_t row) const { return {radii()[row], ballTraits_[row]}; }
  const LazyColumn<double>& radii() const { return column<attribute::Radius>(); }
  const TraitsColumn& ballTraits() const { return ballTraits_; }
  /// After `admitBall`, `storeBall` of that ball cannot fail. Neither checks its values.
  void admitBall(const Ball& ball);
  void storeBall(std::size_t row, const Ball& ball) noexcept;

  /// Whether the row is a soft body's particle, and the index of that soft body's handle.
  bool isSoft(std::size_t row) const { return softSlots_[row] != kNotSoft; }
  std::uint32_t softSlotOf(std::size_t row) const { return softSlots_[row]; }
  /// Those indices, or kNotSoft.
  const LazyColumn<std::uint32_t>& softSlots() const { return softSlots_; }
  std::size_t softCount() const { return softCount_; }
  static constexpr std::uint32_t kNotSoft = 0xFFFFFFFF;
  /// After this, `makeSoft` cannot fail, even for that many particles that are yet to be added.
  void admitSoftParticles(std::size_t more = 0);
  void makeSoft(std::size_t row, std::uint32_t slot) noexcept;

  /// After this, queuing a force or torque cannot fail, even on a rigid body that is added next.
  void admitLoads();

  /// After this, `copyFrom(other)` cannot fail.
  void reserveToCopy(const BodyArena& other);
  void copyFrom(const BodyArena& other);

  /// `read` and then `readRigid` fill a new arena, which is of no use if one throws.
  void write(ByteWriter& out) const;
  void read(ByteReader& in);
  void writeRigid(ByteWriter& out) const;
  void readRigid(ByteReader& in);

  /// The handle must be valid.
  std::size_t rowOfSlot(std::uint32_t index) const { return slots_.rowAt(index); }
  /// An upper bound on the handles' indices, exclusive.
  std::size_t slotCount() const { return slots_.size(); }
  /// The body in that slot. It is stale if there is none.
  BodyHandle handleOfSlot(std::uint32_t index) const { return slots_.handleAt<BodyHandle>(index); }
  bool contains(BodyHandle body) const { return slots_.contains(body); }
  std::size_t rowOf(BodyHandle body) const { return slots_.rowOf(body, "body"); }
  BodyHandle handleAt(std::size_t row) const {
    return slots_.handleAt<BodyHandle>(slotOfRow_[row]);
  }

  /// Whether the rows are known to be in registration order.
  bool inIdOrder() const { return inIdOrder_; }
  /// Fills `rows` with the first `rows.size()` rows, in registration order.
  void sortRowsById(std::span<std::uint32_t> rows) const;
  /// Puts any rows in registration order.
  void sortById(std::span<std::uint32_t> rows) const;

  MutableVec3View positions() { return positions_; }
  MutableVec3View velocities() { return velocities_; }
  Vec3View positions() const { return positions_; }
  Vec3View velocities() const { return velocities_; }
  std::uint64_t nextId() const { return nextId_; }
  const std::uint64_t* ids() const { return ids_.data(); }
  const LazyColumn<double>& masses() const { return column<attribute::Mass>(); }
  const LazyColumn<double>& inverseMasses() const { return inverseMasses_; }
  const LazyColumn<double>& linearDampings() const { return column<attribute::LinearDamping>(); }
  const LazyColumn<double>& gravityScales() const { return column<attribute::GravityScale>(); }
  const LazyColumn<std::uint32_t>& groups() const { return column<attribute::Groups>(); }
  const LazyColumn<Vec3>& queuedForces() const { return queuedForces_; }
  BodyDef definitionAt(std::size_t row) const;

  void setPosition(std::size_t row, Vec3 position);
  /// Call it after a body has been moved or rotated other than by a step, or a kinematic one has
  /// been given another course.
  void notePlaced(std::size_t row) noexcept { changes_.note(slotOfRow_[row]); }

  template <class A>
  const LazyColumn<ValueOf<A>>& column() const {
    return attributes_.AttributeColumn<A>::values;
  }
  /// After this, storing that value cannot fail.
  template <class A>
  void admit(ValueOf<A> value) {
    admit(editColumn<A>(), value);
    if constexpr (std::is_same_v<A, attribute::Mass>) admit(inverseMasses_, inverseOrZero(value));
  }
  /// The value is not checked. Only a rigid body may have mass 0. Use `storeBall` for a radius.
  template <class A>
  void store(std::size_t row, ValueOf<A> value) {
    admit<A>(value);
    editColumn<A>().set(row, value);
    noteAttributes(row);
  }

  /// The world's time when each was added.
  const LazyColumn<double>& births() const { return births_; }
  void setBirth(std::size_t row, double time);
  /// Gives every row room for one.
  std::span<double> editBirths();
  /// Keeps their ages when the clock is moved on by that many seconds.
  void shiftBirths(double seconds) noexcept;

  /// How many periods each has been wrapped back along each axis.
  const LazyColumn<Vec3>& crossings() const { return crossings_; }
  /// Gives every row room for them.
  std::span<Vec3> editCrossings();

  // The user's attributes, which are 0 until they are set.

  std::span<const std::string> attributeNames() const {
    return attributeNames_ ? std::span(*attributeNames_) : std::span<const std::string>{};
  }
  std::optional<std::size_t> findAttribute(std::string_view name) const;
  const LazyColumn<double>& attribute(std::size_t index) const { return ownAttributes_[index]; }
  /// Adds those that are new, all or none. Setting any of them then cannot fail.
  void admitOwnAttributes(std::span<const AttributeArray> attributes);
  void setAttribute(std::size_t index, std::size_t row, double value) {
    admit(ownAttributes_[index], value);
    ownAttributes_[index].set(row, value);
  }

  void queueForce(std::size_t row, Vec3 force);
  /// Replaces the total, which must be finite.
  void setQueuedForce(std::size_t row, Vec3 force);
  /// Gives every row room for a force.
  std::span<Vec3> editQueuedForces();
  bool hasQueuedForces() const { return hasQueuedForces_; }
  /// Forces and torques.
  void clearQueuedLoads();

  /// No body of known mass is lighter, and none is more damped. They may be of bodies now gone.
  double lightestMassBound() const { return lightestMassBound_; }
  double greatestDampingBound() const { return greatestDampingBound_; }
  /// False if every body is in at least one group.
  bool mayHaveUngrouped() const { return mayHaveUngrouped_; }

  /// False if every mass is known.
  bool mayHaveMassless() const { return mayHaveMassless_; }

 private:
  static constexpr std::uint32_t kNotRigid = 0xFFFFFFFF;
  class RowMoves;

  static const RigidArena& noRigidBodies();
  RigidArena& makeRigidArena();
  /// Calls `visit` with the same column of each arena.
  template <class Visit, class... Arenas>
  static void forEachColumn(Visit visit, Arenas&... arenas);
  /// The same for one arena, with the user's attributes too.
  template <class Visit>
  void forEachOwnColumn(Visit visit);
  template <class A>
  LazyColumn<ValueOf<A>>& editColumn() {
    return attributes_.AttributeColumn<A>::values;
  }
  template <class T>
  void admit(LazyColumn<T>& column, const T& value) {
    column.admit(value, size(), capacity_);
  }

  void growTo(std::size_t capacity);
  void makeRoom(std::size_t count, const BodyDef& first, double time);
  void makeAttributeColumns(std::size_t count);
  void admitAttributes(const BodyDef& body, const BallTraits& traits);
  /// Keeps what is derived from the row's attributes up to date.
  void noteAttributes(std::size_t row) noexcept;
  /// Returns the first of their rows.
  std::size_t append(std::size_t count, const BodyDef& body, const BallTraits& traits,
                     double time) noexcept;
  void exchangeRows(std::size_t a, std::size_t b);
  /// Points its slot and its rigid row at a row that has moved.
  void noteRow(std::size_t row) noexcept;
  void linkRigidRow(std::size_t row) noexcept;
  void makeRigid(std::size_t row, const RigidRow& rigid);
  void removeRigidRow(BodyHandle body);
  void exchangeRigidRows(std::size_t a, std::size_t b);

  // What a step reads comes first, to share cache lines.
  std::size_t awakeCount_ = 0;
  std::size_t ballCount_ = 0;
  double lightestMassBound_;
  double greatestDampingBound_ = 0;
  bool hasQueuedForces_ = false;
  bool mayHaveUngrouped_ = false;
  bool mayHaveMassless_ = false;
  bool inIdOrder_ = true;
  std::unique_ptr<RigidArena> rigid_;  // Null until there is a rigid body.

  // 68 bytes per body, with its slot.
  Column<Vec3> positions_;
  Column<Vec3> velocities_;
  Column<std::uint64_t> ids_;
  Column<std::uint32_t> slotOfRow_;

  AttributeColumns<attribute::OfBodies> attributes_;
  LazyColumn<double> inverseMasses_;  // Cached, since division is a step's bottleneck.
  LazyColumn<Vec3> queuedForces_;
  LazyColumn<Vec3> restingForces_;
  LazyColumn<std::uint32_t> rigidRows_;
  TraitsColumn ballTraits_;
  LazyColumn<std::uint32_t> softSlots_;
  LazyColumn<double> particleRestTimes_;  // Per row once a particle can sleep.
  LazyColumn<double> births_;
  LazyColumn<Vec3> crossings_;
  std::shared_ptr<const std::vector<std::string>> attributeNames_;  // Null for none.
  std::vector<LazyColumn<double>> ownAttributes_;  // There may be spare ones, which hold zeros.

  SlotTable slots_;
  ChangeLog changes_;
  std::size_t capacity_ = 0;
  std::size_t softCount_ = 0;
  std::uint64_t nextId_ = 0;
  std::uint64_t restingRevision_ = 0;
};

}  // namespace fieldstep::detail
