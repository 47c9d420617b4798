// Moves tiles between a host's layouts and ours. Built once per instruction set.

#include "kernel/src/host/host_job.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// Rows ahead of the one being read. Hardware does not foresee an index list.
constexpr std::size_t kRowsAhead = 16;

template <class Number>
FIELDSTEP_INLINE Number loadAt(const std::byte* first, std::size_t index) {
  Number number;
  __builtin_memcpy(&number, first + index * sizeof(Number), sizeof(Number));
  return number;
}

/// Calls `visit(the host's bytes, which number of those, which of ours)` for each number.
template <class Number, std::size_t kWidth, class Visit>
FIELDSTEP_INLINE void forNumbers(const HostColumn column, std::size_t begin, std::size_t count,
                                 Visit visit) {
  const auto visitRow = [&](std::byte* row, std::size_t at) {
    for (std::size_t i = 0; i < kWidth; ++i) visit(row, i, at * kWidth + i);
  };
  if (column.indices != nullptr) {
    const std::uint32_t* indices = column.indices + begin;
    for (std::size_t at = 0; at < count; ++at) {
      if (at + kRowsAhead < count)
        __builtin_prefetch(column.first + indices[at + kRowsAhead] * column.stride);
      visitRow(column.first + indices[at] * column.stride, at);
    }
    return;
  }
  std::byte* first = column.first + begin * column.stride;
  if (column.stride == kWidth * sizeof(Number)) {
    for (std::size_t i = 0; i < count * kWidth; ++i) visit(first, i, i);  // This one vectorises.
  } else {
    for (std::size_t at = 0; at < count; ++at) visitRow(first + at * column.stride, at);
  }
}

template <class Number, std::size_t kWidth, class Own>
FIELDSTEP_FLATTEN void readAs(const HostColumn& from, std::size_t begin, std::size_t count,
                              Own* __restrict to) {
  forNumbers<Number, kWidth>(from, begin, count,
                             [to](const std::byte* bytes, std::size_t index, std::size_t own) {
                               to[own] = loadAt<Number>(bytes, index);
                             });
}

template <std::size_t kWidth>
void read(const HostColumn& from, std::size_t begin, std::size_t count, double* to) {
  (from.isBinary32 ? readAs<float, kWidth, double> : readAs<double, kWidth, double>)(from, begin,
                                                                                     count, to);
}

template <class Number>
FIELDSTEP_FLATTEN void writeAs(const double* __restrict from, std::size_t begin, std::size_t count,
                               const HostColumn& to) {
  forNumbers<Number, 3>(to, begin, count,
                        [from](std::byte* bytes, std::size_t index, std::size_t own) {
                          const auto number = static_cast<Number>(from[own]);
                          __builtin_memcpy(bytes + index * sizeof(Number), &number, sizeof(Number));
                        });
}

void writeVectors(const double* from, std::size_t begin, std::size_t count, const HostColumn& to) {
  (to.isBinary32 ? writeAs<float> : writeAs<double>)(from, begin, count, to);
}

FIELDSTEP_FLATTEN bool roundToBinary32(double* numbers, std::size_t count) {
  Real sum(0.0);
  for (std::size_t at = 0; at < count; at += kLanes) {
    const Real rounded = nearestBinary32(load(numbers + at));
    store(numbers + at, rounded);
    sum = sum + rounded;
  }
  return allLanes(magnitude(sum) < Real(__builtin_inf()));
}

FIELDSTEP_FLATTEN void invert(const double* numbers, std::size_t count, double* inverses) {
  for (std::size_t at = 0; at < count; at += kLanes) {
    const Real number = load(numbers + at);
    store(inverses + at, zeroWhere(number == Real(0.0), Real(1.0) / number));
  }
}

FIELDSTEP_FLATTEN NumberSurvey survey(const double* numbers, std::size_t count, double floor) {
  Mask allFit = Real(0.0) == Real(0.0);
  Mask hasZero = Real(0.0) == Real(1.0);
  for (std::size_t at = 0; at < count; at += kLanes) {
    const Real number = load(numbers + at);
    const Mask isZero = number == Real(0.0);
    allFit =
        both(allFit, either(isZero, both(number > Real(floor), number < Real(__builtin_inf()))));
    hasZero = either(hasZero, isZero);
  }
  return {allLanes(allFit), anyLane(hasZero)};
}

}  // namespace

extern constinit const HostKernels kHostKernels{
    read<3>, read<1>, readAs<std::uint32_t, 1, std::uint32_t>, writeVectors, roundToBinary32,
    invert,  survey};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
