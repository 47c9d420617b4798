// Moves tiles between a host's layouts and ours. Built once per instruction set.

#include "kernel/src/host/host_job.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// How many rows ahead to prefetch. The hardware prefetcher cannot follow an index list.
constexpr std::size_t kRowsAhead = 16;
/// An array that goes on past this has outgrown the second-level cache.
constexpr std::size_t kCachedBytes = std::size_t{1} << 19;

template <class Number>
struct Numbers {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias.
  typedef Number Two __attribute__((vector_size(2 * sizeof(Number))));
};

/// Converts one number or three. Neither `from` nor `to` need be aligned.
template <class From, class To, std::size_t kWidth>
FIELDSTEP_INLINE void convert(const void* from, void* to) {
  if constexpr (kWidth == 1) {
    From number;
    __builtin_memcpy(&number, from, sizeof(number));
    const auto converted = static_cast<To>(number);
    __builtin_memcpy(to, &converted, sizeof(converted));
  } else {
    typename Numbers<From>::Two two;
    __builtin_memcpy(&two, from, sizeof(two));
    const auto converted = __builtin_convertvector(two, typename Numbers<To>::Two);
    __builtin_memcpy(to, &converted, sizeof(converted));
    convert<From, To, 1>(static_cast<const std::byte*>(from) + sizeof(two),
                         static_cast<std::byte*>(to) + sizeof(converted));
  }
}

/// Calls `visit.operator()<count>(host bytes, index in our packed array)` to cover all the numbers.
/// With kFetches it also prefetches the next `count` strided rows, for the next tile.
template <class Number, std::size_t kWidth, bool kFetches, class Visit>
FIELDSTEP_INLINE void forNumbers(const HostColumn column, std::size_t begin, std::size_t count,
                                 Visit visit) {
  if (column.indices != nullptr) {
    const std::uint32_t* indices = column.indices + begin;
    for (std::size_t at = 0; at < count; ++at) {
      if (at + kRowsAhead < count)
        __builtin_prefetch(column.first + indices[at + kRowsAhead] * column.stride);
      visit.template operator()<kWidth>(column.first + indices[at] * column.stride, at * kWidth);
    }
    return;
  }
  std::byte* const first = column.first + begin * column.stride;
  if (column.stride == kWidth * sizeof(Number)) {
    for (std::size_t i = 0; i < count * kWidth; ++i)  // Contiguous, so this loop vectorises.
      visit.template operator()<1>(first + i * sizeof(Number), i);
    return;
  }
  const bool fetches = kFetches && begin * column.stride >= kCachedBytes;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < count; ++at) {
    std::byte* const row = first + at * column.stride;
    if (fetches) prefetchLine(row, count * column.stride);
    visit.template operator()<kWidth>(row, at * kWidth);
  }
}

template <class Number, std::size_t kWidth, class Own>
FIELDSTEP_FLATTEN void readAs(const HostColumn& from, std::size_t begin, std::size_t count,
                              Own* __restrict to) {
  forNumbers<Number, kWidth, false>(
      from, begin, count, [to]<std::size_t kMany>(const std::byte* bytes, std::size_t own) {
        convert<Number, Own, kMany>(bytes, to + own);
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
  forNumbers<Number, 3, true>(to, begin, count,
                              [from]<std::size_t kMany>(std::byte* bytes, std::size_t own) {
                                convert<double, Number, kMany>(from + own, bytes);
                              });
}

void writeVectors(const double* from, std::size_t begin, std::size_t count, const HostColumn& to) {
  (to.isBinary32 ? writeAs<float> : writeAs<double>)(from, begin, count, to);
}

template <bool kRounds>
FIELDSTEP_FLATTEN bool fitBinary32(double* numbers, std::size_t count) {
  Mask fit = Real(0.0) == Real(0.0);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < count; at += kLanes) {
    const Real number = load(numbers + at);
    fit = both(fit, magnitude(number) < Real(0x1p127));
    if (kRounds) store(numbers + at, nearestBinary32(number));
  }
  return allLanes(fit);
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
  Real least(__builtin_inf());
  Real greatest(0.0);
  for (std::size_t at = 0; at < count; at += kLanes) {
    const Real number = load(numbers + at);
    const Mask isZero = number == Real(0.0);
    allFit =
        both(allFit, either(isZero, both(number > Real(floor), number < Real(__builtin_inf()))));
    hasZero = either(hasZero, isZero);
    least = choose(isZero, least, atMost(least, number));
    greatest = atLeast(greatest, number);
  }
  NumberSurvey found{allLanes(allFit), anyLane(hasZero)};
  double lanes[2][kLanes];
  store(lanes[0], least);
  store(lanes[1], greatest);
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    if (lanes[0][lane] < found.least) found.least = lanes[0][lane];
    if (lanes[1][lane] > found.greatest) found.greatest = lanes[1][lane];
  }
  return found;
}

}  // namespace

extern constinit const HostKernels kHostKernels{read<3>,
                                                read<1>,
                                                readAs<std::uint32_t, 1, std::uint32_t>,
                                                writeVectors,
                                                fitBinary32<false>,
                                                fitBinary32<true>,
                                                invert,
                                                survey};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
