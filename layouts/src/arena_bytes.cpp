// How slot tables and arenas are stored. docs/snapshots.md gives the layout, which is frozen.

#include <algorithm>

#include "layouts/src/body_arena.h"
#include "layouts/src/bytes.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

template <class T>
void writeLazy(ByteWriter& out, const LazyColumn<T>& column, std::size_t rows, T ofNone) {
  // Decide by the values, not by how the column stores them, so that a rollback leaves no trace.
  const bool perRow = rows > 1 && column.varies() &&
                      std::memcmp(column.data(), column.data() + 1, (rows - 1) * sizeof(T)) != 0;
  out(perRow);
  out.array(std::span(rows == 0 ? &ofNone : &column[0], perRow ? rows : 1));
}

/// One value for all rows, or one for each.
template <class T>
std::vector<T> readLazy(ByteReader& in, std::size_t rows) {
  std::vector<T> values;
  const bool perRow = in.read<bool>();
  in.array(values, perRow ? rows : 1);
  return values;
}

/// Moves a value that all rows share out of its array.
template <class T>
std::span<const T> perRowOr(const std::vector<T>& values, T& shared) {
  if (values.size() != 1) return values;
  shared = values[0];
  return {};
}

}  // namespace

void SlotTable::write(ByteWriter& out) const {
  out(static_cast<std::uint32_t>(slots_.size()), freeCount_);
  for (const Slot& slot : slots_) out(slot.generation);
  std::uint32_t index = firstFree_;
  for (std::uint32_t left = freeCount_; left > 0; --left, index = slots_[index].row) out(index);
}

void SlotTable::read(ByteReader& in, std::span<const std::uint32_t> slotOfRow) {
  std::uint32_t slotCount = 0;
  std::vector<std::uint32_t> generations;
  std::vector<std::uint32_t> freeList;
  in(slotCount, freeCount_);
  in.array(generations, slotCount);
  in.array(freeList, freeCount_);

  // A slot that neither list claims is retired, and keeps generation 0.
  slots_.assign(slotCount, {});
  const auto claim = [&](std::uint32_t index, bool inUse, std::size_t row) {
    requireIntact(index < slotCount && slots_[index].generation == 0 && generations[index] != 0 &&
                      (generations[index] % 2 == 1) == inUse,
                  "handles");
    slots_[index] = {static_cast<std::uint32_t>(row), generations[index]};
  };
  for (std::size_t row = 0; row < slotOfRow.size(); ++row) claim(slotOfRow[row], true, row);
  firstFree_ = 0;
  for (auto index = freeList.rbegin(); index != freeList.rend(); ++index) {
    claim(*index, false, firstFree_);
    firstFree_ = *index;
  }
  const auto retired =
      static_cast<std::size_t>(std::count(generations.begin(), generations.end(), 0U));
  requireIntact(slotOfRow.size() + freeList.size() + retired == slotCount, "handles");
}

void BodyArena::write(ByteWriter& out) const {
  out(std::uint64_t{size()}, std::uint64_t{awakeCount_}, nextId_);
  out.array<Vec3>(positions_);
  out.array<Vec3>(velocities_);
  out.array<std::uint64_t>(ids_);
  out.array<std::uint32_t>(slotOfRow_);
  constexpr BodyDef kNone;
  writeLazy(out, masses(), size(), kNone.mass);
  writeLazy(out, linearDampings(), size(), kNone.linearDamping);
  writeLazy(out, gravityScales(), size(), kNone.gravityScale);
  writeLazy(out, groups(), size(), kNone.groups);
  writeLazy(out, queuedForces_, size(), Vec3{});
  slots_.write(out);
}

void BodyArena::read(ByteReader& in) {
  std::uint64_t rows = 0;
  std::uint64_t awakeCount = 0;
  std::uint64_t nextId = 0;
  in(rows, awakeCount, nextId);
  std::vector<Vec3> positions;
  in.array(positions, rows);

  // Add the bodies normally, so that their attributes are checked and derived values filled in.
  // They start at rest at the origin, since a failed world's saved state may not be finite.
  const std::vector<Vec3> origins(rows);
  ByteReader columns(in.take(rows, sizeof(Vec3) + sizeof(std::uint64_t) + sizeof(std::uint32_t)));
  const auto storedMasses = readLazy<double>(in, rows);
  auto masses = storedMasses;
  std::replace(masses.begin(), masses.end(), 0.0, 1.0);  // `add` takes only known masses.
  const auto linearDampings = readLazy<double>(in, rows);
  const auto gravityScales = readLazy<double>(in, rows);
  const auto groups = readLazy<std::uint32_t>(in, rows);
  const auto forces = readLazy<Vec3>(in, rows);
  BodyDef shared;
  const BodyArrays arrays{.positions = origins,
                          .masses = perRowOr(masses, shared.mass),
                          .linearDampings = perRowOr(linearDampings, shared.linearDamping),
                          .gravityScales = perRowOr(gravityScales, shared.gravityScale),
                          .groups = perRowOr(groups, shared.groups)};
  add(arrays, shared, {});
  for (std::size_t row = 0; row < rows; ++row) {
    const Vec3 force = forces[forces.size() == 1 ? 0 : row];
    if (force != Vec3{}) queueForce(row, force);
    if (storedMasses[masses.size() == 1 ? 0 : row] == 0) store<attribute::Mass>(row, 0);
  }

  std::copy(positions.begin(), positions.end(), positions_.begin());
  columns.array(velocities_, rows);
  columns.array(ids_, rows);
  columns.array(slotOfRow_, rows);
  slots_.read(in, slotOfRow_);

  std::vector<std::uint64_t> sorted(ids_.begin(), ids_.end());
  inIdOrder_ = std::is_sorted(sorted.begin(), sorted.end());
  std::sort(sorted.begin(), sorted.end());
  requireIntact(std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end() &&
                    (sorted.empty() || sorted.back() < nextId) && nextId < std::uint64_t{1} << 62,
                "body ids");
  requireIntact(awakeCount <= rows, "awake count");
  awakeCount_ = awakeCount;
  nextId_ = nextId;
}

}  // namespace fieldstep::detail
