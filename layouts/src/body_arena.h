#pragma once

#include <cstdint>
#include <span>

#include "fieldstep/body.h"
#include "layouts/src/column.h"
#include "layouts/src/slot_table.h"

namespace fieldstep::detail {

/// The bodies of one world, one column per attribute, with the awake rows first.
///
/// Rows move when a body is removed, sleeps or wakes; handles and ids stay. A call that throws has
/// changed nothing. Call whatever takes a double in the standard floating-point mode.
class BodyArena {
 public:
  explicit BodyArena(std::pmr::memory_resource& memory);

  std::size_t size() const { return ids_.size(); }
  std::size_t awakeCount() const { return awakeCount_; }
  void reserve(std::size_t count);

  /// Appends awake bodies. `handles` is empty, or receives one handle for each.
  void add(const BodyArrays& arrays, const BodyDef& shared, std::span<BodyHandle> handles);
  void remove(std::span<const BodyHandle> bodies);
  void setAwake(std::size_t row, bool awake);

  /// After this, `copyFrom(other)` cannot fail.
  void reserveToCopy(const BodyArena& other);
  void copyFrom(const BodyArena& other);

  /// `read` fills a new arena, which is of no use if it throws.
  void write(ByteWriter& out) const;
  void read(ByteReader& in);

  bool contains(BodyHandle body) const { return slots_.contains(body); }
  std::size_t rowOf(BodyHandle body) const { return slots_.rowOf(body, "body"); }
  BodyHandle handleAt(std::size_t row) const {
    return slots_.handleAt<BodyHandle>(slotOfRow_[row]);
  }

  /// Whether the rows are known to be in registration order.
  bool inIdOrder() const { return inIdOrder_; }
  /// Fills `rows` with the first `rows.size()` rows, in registration order.
  void sortRowsById(std::span<std::uint32_t> rows) const;

  MutableVec3View positions() { return positions_; }
  MutableVec3View velocities() { return velocities_; }
  Vec3View positions() const { return positions_; }
  Vec3View velocities() const { return velocities_; }
  const std::uint64_t* ids() const { return ids_.data(); }
  const LazyColumn<double>& masses() const { return masses_; }
  const LazyColumn<double>& inverseMasses() const { return inverseMasses_; }
  const LazyColumn<double>& linearDampings() const { return linearDampings_; }
  const LazyColumn<double>& gravityScales() const { return gravityScales_; }
  const LazyColumn<std::uint32_t>& groups() const { return groups_; }
  const LazyColumn<Vec3>& queuedForces() const { return queuedForces_; }

  void setPosition(std::size_t row, Vec3 position);
  void setVelocity(std::size_t row, Vec3 velocity);
  void setMass(std::size_t row, double mass);
  void setLinearDamping(std::size_t row, double linearDamping);
  void setGravityScale(std::size_t row, double gravityScale);
  void setGroups(std::size_t row, std::uint32_t groups);

  void queueForce(std::size_t row, Vec3 force);
  bool hasQueuedForces() const { return hasQueuedForces_; }
  void clearQueuedForces();

  /// No body is lighter. Loose once the lightest has gone, until `findLightestMass`.
  double lightestMassBound() const { return lightestMassBound_; }
  double findLightestMass();
  /// False if every body is in at least one group.
  bool mayHaveUngrouped() const { return mayHaveUngrouped_; }

 private:
  template <class Visit>
  static void forEachColumn(Visit visit);  // With a pointer to each member.
  template <class T>
  void admit(LazyColumn<T>& column, const T& value);
  template <class T>
  void assign(LazyColumn<T>& column, std::size_t row, const T& value);

  void growTo(std::size_t capacity);
  void admitAttributes(const BodyDef& body);
  BodyHandle append(const BodyDef& body);
  void exchangeRows(std::size_t a, std::size_t b);

  // What a step reads comes first, to share cache lines.
  std::size_t awakeCount_ = 0;
  double lightestMassBound_;
  bool hasQueuedForces_ = false;
  bool mayHaveUngrouped_ = false;
  bool inIdOrder_ = true;

  // 68 bytes per body, with its slot.
  Column<Vec3> positions_;
  Column<Vec3> velocities_;
  Column<std::uint64_t> ids_;
  Column<std::uint32_t> slotOfRow_;

  LazyColumn<double> masses_;
  LazyColumn<double> inverseMasses_;  // Stored, since the divider is what limits a step.
  LazyColumn<double> linearDampings_;
  LazyColumn<double> gravityScales_;
  LazyColumn<std::uint32_t> groups_;
  LazyColumn<Vec3> queuedForces_;

  SlotTable slots_;
  std::size_t capacity_ = 0;
  std::uint64_t nextId_ = 0;
};

}  // namespace fieldstep::detail
