#pragma once

// The ways in which a host's vectors may lie. Each has the calls of PackedAxes, for the picked
// rows.

#include "kernel/src/host/host_job.h"
#include "kernel/src/host/simd/gathers.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

inline constexpr std::size_t kLineBytes = 64;

// Each of these gives the offsets in bytes of the rows from `row` on, by lane.

struct EveryRow {
  std::size_t stride;

  FIELDSTEP_INLINE std::size_t start(std::size_t row) const { return row * stride; }
  FIELDSTEP_INLINE auto from(std::size_t /*row*/) const {
    return [bytes = stride](std::size_t lane) { return lane * bytes; };
  }
};

struct ListedRows {
  std::size_t stride;
  const std::uint32_t* indices;

  FIELDSTEP_INLINE static std::size_t start(std::size_t /*row*/) { return 0; }
  FIELDSTEP_INLINE auto from(std::size_t row) const {
    return [bytes = stride, rows = indices + row](std::size_t lane) { return rows[lane] * bytes; };
  }
};

template <class Rows>
FIELDSTEP_INLINE void prefetchRows(const std::byte* first, Rows rows, std::size_t row) {
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    prefetchLine(first, rows.start(row) + rows.from(row)(lane));
}

/// x0 y0 z0 x1 ...
template <class Number>
struct PackedVectors {
  static constexpr bool kRounds = kIsBinary32<Number>;
  static constexpr std::size_t kStride = 3 * sizeof(Number);
  std::byte* first;

  FIELDSTEP_INLINE Real3 load(std::size_t row) const {
    if constexpr (kIsBinary32<Number>) return loadPacked32(first + row * kStride);
    return load3(reinterpret_cast<const double*>(first + row * kStride));
  }
  FIELDSTEP_INLINE void store(std::size_t row, const Real3& lanes) const {
    if constexpr (kIsBinary32<Number>) return storePacked32(first + row * kStride, lanes);
    store3(reinterpret_cast<double*>(first + row * kStride), lanes);
  }
  FIELDSTEP_INLINE void prefetch(std::size_t row) const {
    for (std::size_t byte = 0; byte < kLanes * kStride; byte += kLineBytes)
      prefetchLine(first, row * kStride + byte);
  }
};

/// Members of structs, or rows of a list, with x, y and z side by side.
template <class Number, class Rows>
struct ScatteredVectors {
  static constexpr bool kRounds = kIsBinary32<Number>;
  std::byte* first;
  Rows rows;

  FIELDSTEP_INLINE Real3 load(std::size_t row) const {
    return gatherVectors<Number>(first + rows.start(row), rows.from(row));
  }
  FIELDSTEP_INLINE void store(std::size_t row, const Real3& lanes) const {
    scatterVectors<Number>(first + rows.start(row), rows.from(row), lanes);
  }
  FIELDSTEP_INLINE void prefetch(std::size_t row) const { prefetchRows(first, rows, row); }
};

/// Each number by itself.
template <class Number, class Rows>
struct ScatteredAxes {
  static constexpr bool kRounds = kIsBinary32<Number>;
  std::byte* x;
  std::byte* y;
  std::byte* z;
  Rows rows;

  FIELDSTEP_INLINE Real3 load(std::size_t row) const {
    const std::size_t at = rows.start(row);
    return {gatherNumbers<Number>(x + at, rows.from(row)),
            gatherNumbers<Number>(y + at, rows.from(row)),
            gatherNumbers<Number>(z + at, rows.from(row))};
  }
  FIELDSTEP_INLINE void store(std::size_t row, const Real3& lanes) const {
    const std::size_t at = rows.start(row);
    scatterNumbers<Number>(x + at, rows.from(row), lanes.x);
    scatterNumbers<Number>(y + at, rows.from(row), lanes.y);
    scatterNumbers<Number>(z + at, rows.from(row), lanes.z);
  }
  FIELDSTEP_INLINE void prefetch(std::size_t row) const {
    prefetchRows(x, rows, row);
    prefetchRows(y, rows, row);
    prefetchRows(z, rows, row);
  }
};

template <class Number, class Use>
FIELDSTEP_INLINE void withLayoutOf(const HostColumn& column, Use use) {
  const auto [x, stride, isBinary32, indices, count, y, z] = column;
  if (y != nullptr) {
    if (indices != nullptr)
      return use(ScatteredAxes<Number, ListedRows>{x, y, z, {stride, indices}});
    if (stride == sizeof(Number)) return use(PackedAxes<Number>{x, y, z});
    return use(ScatteredAxes<Number, EveryRow>{x, y, z, {stride}});
  }
  if (indices != nullptr) return use(ScatteredVectors<Number, ListedRows>{x, {stride, indices}});
  if (stride == 3 * sizeof(Number) && reinterpret_cast<std::uintptr_t>(x) % sizeof(Number) == 0)
    return use(PackedVectors<Number>{x});
  use(ScatteredVectors<Number, EveryRow>{x, {stride}});
}

/// Calls `use(layout)` with the quickest layout that describes the column.
template <class Use>
FIELDSTEP_INLINE void withLayout(const HostColumn& column, Use use) {
  column.isBinary32 ? withLayoutOf<float>(column, use) : withLayoutOf<double>(column, use);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
