#pragma once

#include <algorithm>

#include "fields/src/field_op.h"
#include "kernel/src/host/host_rows.h"

namespace fieldstep::detail {

inline HostColumn columnOver(Vec3* vectors) {
  return {reinterpret_cast<std::byte*>(vectors), sizeof(Vec3)};
}

/// Some of a host's rows as the kernels take them. Packed arrays stay where they are; anything
/// else passes through here, a tile at a time, and stays in the first-level cache.
class HostTile {
 public:
  enum Slot { Positions, Velocities, Output };
  enum NumberSlot { Masses, LinearDampings, GravityScales, Radii };

  static bool copiesVectors(const HostRows& rows) {
    return copies(rows.positions, 3) || copies(rows.velocities, 3) || copies(rows.output, 3);
  }

  static bool copiesNumbers(const HostRows& rows) {
    return copies(rows.mass.column, 1) || copies(rows.linearDamping.column, 1) ||
           copies(rows.gravityScale.column, 1) || copies(rows.radius.column, 1) ||
           rows.groupMasks.first != nullptr;
  }

  /// Calls `visit(tile)` for tiles that cover [begin, end). Without `cuts` there is a single tile,
  /// through which nothing may be copied.
  template <class Visit>
  static void forEach(std::size_t begin, std::size_t end, bool cuts, Visit visit) {
    HostTile tile;
    for (tile.first = begin; tile.first < end; tile.first += tile.count) {
      tile.count = cuts ? std::min(kTileRows, end - tile.first) : end - tile.first;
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
    if (!isPacked(column)) kernels_.readVectors(column, first, count, vectors_[slot]);
    return room(column, slot);
  }

  void write(const HostColumn& column, Slot slot) const {
    if (!isPacked(column)) kernels_.writeVectors(vectors_[slot], first, count, column);
  }

  Attribute read(const HostAttribute& attribute, NumberSlot slot) {
    if (!attribute.varies()) return {nullptr, attribute.shared};
    if (isPacked(attribute.column, 1))
      return {reinterpret_cast<const double*>(attribute.column.first) + first};
    kernels_.readNumbers(attribute.column, first, count, numbers_[slot]);
    return {numbers_[slot]};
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

  static bool copies(const HostColumn& column, std::size_t width) {
    return column.first != nullptr && !isPacked(column, width);
  }

  const HostKernels& kernels_ = activeHostKernels();
  alignas(64) double vectors_[3][3 * kTileRows];
  double numbers_[4][kTileRows];
  std::uint32_t groups_[kTileRows];
};

}  // namespace fieldstep::detail
