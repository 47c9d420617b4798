// Moves tiles between a host's layouts and ours. Built once per instruction set.

#include "kernel/src/host/simd/host_layouts.h"
#include "layouts/src/simd/overflow_watch.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

extern const StepKernels kStepKernels;

namespace {

/// An array of more bytes than this has outgrown the second-level cache.
constexpr std::size_t kCachedBytes = std::size_t{1} << 19;

FIELDSTEP_INLINE std::size_t offsetOfRow(const HostColumn& column, std::size_t row) {
  return (column.indices != nullptr ? column.indices[row] : row) * column.stride;
}

template <class Number, class Own>
FIELDSTEP_FLATTEN void readAs(const HostColumn& from, std::size_t begin, std::size_t count,
                              Own* __restrict to) {
  const HostColumn column = from;  // A copy, which no store can alias.
  if (column.indices == nullptr && column.stride == sizeof(Number)) {
    for (std::size_t i = 0; i < count; ++i)  // Contiguous, so this loop vectorises.
      to[i] = numberAt<Number>(column.first + (begin + i) * sizeof(Number));
    return;
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i)
    to[i] = numberAt<Number>(column.first + offsetOfRow(column, begin + i));
}

void readNumbers(const HostColumn& from, std::size_t begin, std::size_t count, double* to) {
  (from.isBinary32 ? readAs<float, double> : readAs<double, double>)(from, begin, count, to);
}

/// Where one number of a vector lies.
std::byte* placeOf(const HostColumn& column, std::size_t row, std::size_t axis) {
  std::byte* const axes[] = {column.first, column.y, column.z};
  const std::size_t size = column.isBinary32 ? sizeof(float) : sizeof(double);
  return (column.y != nullptr ? axes[axis] : column.first + axis * size) + offsetOfRow(column, row);
}

/// Fewer than kLanes vectors. Spare lanes mirror the last.
[[gnu::noinline]] void loadFew(const HostColumn& from, std::size_t begin, std::size_t count,
                               Real3& lanes) {
  double numbers[3][kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::byte* place = placeOf(from, begin + (lane < count ? lane : count - 1), axis);
      numbers[axis][lane] = from.isBinary32 ? numberAt<float>(place) : numberAt<double>(place);
    }
  }
  assign(lanes, {load(numbers[0]), load(numbers[1]), load(numbers[2])});
}

[[gnu::noinline]] void storeFew(const Real3& lanes, std::size_t begin, std::size_t count,
                                const HostColumn& to) {
  double numbers[3 * kLanes];
  store3(numbers, lanes);
  for (std::size_t i = 0; i < 3 * count; ++i) {
    std::byte* place = placeOf(to, begin + i / 3, i % 3);
    to.isBinary32 ? setNumber(place, static_cast<float>(numbers[i])) : setNumber(place, numbers[i]);
  }
}

bool isLarge(const HostColumn& column) { return column.count * column.stride > kCachedBytes; }

/// Which of the rows kTileRows further on a move prefetches. Rows that are loaded and then stored
/// share that work, so that memory is busy through both.
enum class Fetch { All, FirstHalf, SecondHalf };

/// Calls `move(layout, i, row)` for each whole vector of those rows.
template <class Move>
FIELDSTEP_INLINE void forWholeVectors(const HostColumn& column, std::size_t begin,
                                      std::size_t count, Fetch fetch, Move move) {
  const std::size_t whole = count / kLanes;
  const bool fetches = isLarge(column) && begin + count + kTileRows <= column.count;
  const std::size_t firstFetch = fetch == Fetch::SecondHalf ? whole / 2 : 0;
  const std::size_t endFetch = !fetches ? 0 : fetch == Fetch::FirstHalf ? whole / 2 : whole;
  withLayout(column, [&](const auto layout) {
    for (std::size_t i = 0; i < whole; ++i) {
      const std::size_t row = begin + i * kLanes;
      if (i < endFetch && i >= firstFetch) layout.prefetch(row + kTileRows);
      move(layout, i, row);
    }
  });
}

FIELDSTEP_FLATTEN void loadLanes(const HostColumn& from, std::size_t begin, std::size_t count,
                                 Real3* lanes, Fetch fetch) {
  forWholeVectors(from, begin, count, fetch,
                  [=](const auto& layout, std::size_t i, std::size_t row) {
                    assign(lanes[i], layout.load(row));
                  });
  if (const std::size_t rest = count % kLanes; rest != 0)
    loadFew(from, begin + count - rest, rest, lanes[count / kLanes]);
}

/// Returns false if a number may have overflowed binary32.
FIELDSTEP_FLATTEN bool storeLanes(const Real3* lanes, std::size_t begin, std::size_t count,
                                  const HostColumn& to, Fetch fetch) {
  LaneNumbers<float>::Type sum{};
  forWholeVectors(to, begin, count, fetch,
                  [&]<class Layout>(const Layout& layout, std::size_t i, std::size_t row) {
                    Real3 vectors{lanes[i].x, lanes[i].y, lanes[i].z};
                    if (Layout::kRounds) sum += sumInBinary32(vectors);
                    layout.store(row, vectors);
                  });
  if (const std::size_t rest = count % kLanes; rest != 0) {
    if (to.isBinary32) sum += sumInBinary32(lanes[count / kLanes]);
    storeFew(lanes[count / kLanes], begin + count - rest, rest, to);
  }
  return !OverflowWatch{widened<float>(sum)}.alarmed();
}

/// Calls `visit(rows before, rows, room for their lanes)` for each tile of `count` rows.
template <class Visit>
FIELDSTEP_INLINE void forTilesOfLanes(std::size_t count, Visit visit) {
  Real3 lanes[kTileRows / kLanes];
  for (std::size_t done = 0; done < count; done += kTileRows)
    visit(done, count - done < kTileRows ? count - done : kTileRows, lanes);
}

void readVectors(const HostColumn& from, std::size_t begin, std::size_t count, double* to) {
  forTilesOfLanes(count, [&](std::size_t done, std::size_t rows, Real3* lanes) {
    loadLanes(from, begin + done, rows, lanes, Fetch::All);
    storeRows(lanes, rows, to + 3 * done);
  });
}

bool writeVectors(const double* from, std::size_t begin, std::size_t count, const HostColumn& to) {
  bool fits = true;
  forTilesOfLanes(count, [&](std::size_t done, std::size_t rows, Real3* lanes) {
    loadRows(from + 3 * done, rows, lanes);
    fits &= storeLanes(lanes, begin + done, rows, to, Fetch::All);
  });
  return fits;
}

/// As StateTransfer::axisBytes.
std::size_t axisBytesOf(const HostColumn& column) {
  const std::size_t size = column.isBinary32 ? sizeof(float) : sizeof(double);
  return column.y != nullptr && column.indices == nullptr && column.stride == size ? size : 0;
}

class HostTransfer : public StateTransfer {
 public:
  /// The job's rows begin at `rowsBefore` among the picked ones.
  HostTransfer(const HostState& state, std::size_t rowsBefore)
      : StateTransfer{loadTile, storeTile}, state_(state), rowsBefore_(rowsBefore) {}

  void offerInPlace() {
    const std::size_t bytes = axisBytesOf(state_.positions);
    if (bytes == 0 || bytes != axisBytesOf(state_.velocities)) return;
    axisBytes = bytes;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      positionAxes[axis] = placeOf(state_.positions, rowsBefore_, axis);
      velocityAxes[axis] = placeOf(state_.velocities, rowsBefore_, axis);
    }
  }

 private:
  static void loadTile(StateTransfer& base, std::size_t first, std::size_t rows, double* positions,
                       double* velocities) {
    const auto& self = static_cast<HostTransfer&>(base);
    const auto take = [&](const HostColumn& from, double* lanes) {
      loadLanes(from, self.rowsBefore_ + first, rows, reinterpret_cast<Real3*>(lanes),
                Fetch::FirstHalf);
    };
    take(self.state_.positions, positions);
    take(self.state_.velocities, velocities);
  }

  static void storeTile(StateTransfer& base, std::size_t first, std::size_t rows, double* positions,
                        double* velocities) {
    auto& self = static_cast<HostTransfer&>(base);
    const auto give = [&](const double* lanes, const HostColumn& to, Fetch fetch) {
      return storeLanes(reinterpret_cast<const Real3*>(lanes), self.rowsBefore_ + first, rows, to,
                        fetch);
    };
    self.mayHaveOverflowed |= !give(positions, self.state_.positions, Fetch::SecondHalf);
    self.mayHaveOverflowed |= !give(velocities, self.state_.velocities, Fetch::SecondHalf);
    if (self.state_.renderPositions.first != nullptr)
      give(positions, self.state_.renderPositions, Fetch::All);
  }

  const HostState& state_;
  std::size_t rowsBefore_;
};

/// Memory idles while a tile is stepped. Rows that span much of it go in tiles short enough for the
/// prefetches that are under way to fill that gap.
std::size_t tileRowsFor(const StepJob& job, const HostState& state) {
  if (job.steps > 1 || !isLarge(state.positions)) return kTileRows;
  if (state.positions.indices != nullptr) return kTileRows / 4;
  return state.positions.stride + state.renderPositions.stride >= kLineBytes ? kTileRows / 2
                                                                             : kTileRows;
}

bool advanceHostRows(const StepJob& job, const HostState& state, std::size_t count,
                     Overflow& earliest) {
  HostTransfer transfer(state, job.rowsBefore);
  transfer.tileRows = tileRowsFor(job, state);
  if (state.renderPositions.first == nullptr) transfer.offerInPlace();
  StepJob own = job;
  own.transfer = &transfer;
  kStepKernels.advanceRows(own, 0, count, earliest);
  return !transfer.mayHaveOverflowed;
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

extern constinit const HostKernels kHostKernels{
    readVectors,  readNumbers,     readAs<std::uint32_t, std::uint32_t>,
    writeVectors, advanceHostRows, survey};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
