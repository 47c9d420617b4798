#pragma once

#include <algorithm>

#include "fields/src/field_op.h"
#include "kernel/src/host/host_rows.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

inline HostColumn columnOver(Vec3* vectors) {
  return {reinterpret_cast<std::byte*>(vectors), sizeof(Vec3)};
}

/// Some of a host's rows as the kernels take them. Packed vectors stay where they are; anything
/// else passes through here, a tile at a time, and stays in the first-level cache.
class HostTile {
 public:
  enum Slot { Positions, Velocities, Output };
  enum NumberSlot { Masses, LinearDampings, GravityScales };

  /// Calls `visit(tile)` for tiles that cover [begin, end): a single tile if nothing needs copying.
  template <class Visit>
  static void forEach(const HostRows& rows, std::size_t begin, std::size_t end, Visit visit) {
    const auto isInPlace = [](const HostColumn& one) {
      return one.first == nullptr || isPacked(one);
    };
    const bool copies = !isInPlace(rows.positions) || !isInPlace(rows.velocities) ||
                        !isInPlace(rows.output) || rows.mass.varies() ||
                        rows.linearDamping.varies() || rows.gravityScale.varies() ||
                        rows.groupMasks.first != nullptr;
    HostTile tile;
    for (tile.first = begin; tile.first < end; tile.first += tile.count) {
      tile.count = copies ? std::min(kTileRows, end - tile.first) : end - tile.first;
      visit(tile);
    }
  }

  /// Where the kernels find the tile's vectors: in the host's array if packed, or else in a buffer.
  double* room(const HostColumn& column, Slot slot) {
    return isPacked(column) ? reinterpret_cast<double*>(column.first) + 3 * first : vectors_[slot];
  }

  /// The host's row after the tile's last, for prefetching. The column has no index list.
  const double* following(const HostColumn& column) const {
    const auto address =
        reinterpret_cast<std::uintptr_t>(column.first) + (first + count) * column.stride;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array.
    return reinterpret_cast<const double*>(address);
  }

  double* read(const HostColumn& column, Slot slot) {
    if (!isPacked(column)) {
      kernels_.readVectors(column, first, count, vectors_[slot]);
      padToRegisters(vectors_[slot], 3 * count);
    }
    return room(column, slot);
  }

  void write(const HostColumn& column, Slot slot) const {
    if (!isPacked(column)) kernels_.writeVectors(vectors_[slot], first, count, column);
  }

  /// False if the column is binary32, and a value may not be finite in that format.
  bool fit(const HostColumn& column, Slot slot) {
    return !column.isBinary32 || kernels_.fitBinary32(vectors_[slot], 3 * count);
  }

  /// Rounds to the column's precision. Returns false if a value may no longer be finite.
  bool round(const HostColumn& column, Slot slot) {
    return !column.isBinary32 || kernels_.roundToBinary32(vectors_[slot], 3 * count);
  }

  Attribute read(const HostAttribute& attribute, NumberSlot slot) {
    if (!attribute.varies()) return {nullptr, attribute.shared};
    return {tileOfNumbers(attribute.column, first, count, numbers_[slot])};
  }

  Attribute inverseOf(const Attribute& masses) {
    if (masses.perRow == nullptr) return {nullptr, inverseOrZero(masses.shared)};
    kernels_.invert(masses.perRow, count, inverses_);
    return {inverses_};
  }

  const std::uint32_t* readGroups(const HostColumn& column) {
    if (column.first == nullptr) return nullptr;
    kernels_.readGroups(column, first, count, groups_);
    return groups_;
  }

  std::size_t first = 0;  ///< Among the picked rows.
  std::size_t count = 0;

 private:
  HostTile() {}  // NOLINT(modernize-use-equals-default): that would clear the arrays.

  const HostKernels& kernels_ = activeHostKernels();
  alignas(64) double vectors_[3][3 * kTileRows];
  double numbers_[3][kTileRows];
  double inverses_[kTileRows];
  std::uint32_t groups_[kTileRows];
};

}  // namespace fieldstep::detail
