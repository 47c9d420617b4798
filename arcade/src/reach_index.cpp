#include "arcade/src/reach_index.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "arcade/src/rect.h"

namespace fieldstep::arcade {
namespace {

/// Up to this many, scanning them all costs less than sorting them.
constexpr std::uint32_t kMostInOneRun = 128;
constexpr std::uint32_t kMostInOneBucket = 32;
constexpr std::uint32_t kNoSeat = UINT32_MAX;

std::uint32_t extentOf(const Rect& rect) {
  return std::max(rect.right - rect.left, rect.bottom - rect.top);
}

}  // namespace

/// Queues scans for the kernel, and calls `found(query, entry)` for each overlap.
template <class Found>
class ReachIndex::Scanner {
 public:
  Scanner(const ReachIndex& index, Found found) : index_(index), found_(found) {}

  void scan(std::uint32_t query, std::uint32_t begin, std::uint32_t end) {
    for (; end - begin > Scan::kMost; begin += Scan::kMost) add({query, begin, Scan::kMost});
    add({query, begin, end - begin});
  }

  void scanBuckets(std::uint32_t query, std::uint32_t begin, std::uint32_t end) {
    scan(query, index_.firstEntry_[begin], index_.firstEntry_[end]);
  }

  void finish() {
    const std::size_t kept = index_.kernels_->scan(index_.edges_, scans_, count_);
    for (const Scan& hit : std::span(scans_, kept)) {
      std::uint64_t bits = hit.bits;
      do {
        found_(hit.query, hit.first + std::countr_zero(bits));
      } while ((bits &= bits - 1) != 0);
    }
    count_ = 0;
  }

 private:
  void add(const Scan& next) {
    scans_[count_++] = next;
    if (count_ == std::size(scans_)) finish();
  }

  const ReachIndex& index_;
  Found found_;
  std::size_t count_ = 0;
  Scan scans_[256];
};

std::uint32_t ReachIndex::Layer::bucketOfCell(std::int64_t column, std::int64_t row) const {
  return static_cast<std::uint32_t>(column + row * rowStride) & (bucketCount - 1);
}

std::uint32_t ReachIndex::Layer::bucketOf(const Rect& rect) const {
  return firstBucket + bucketOfCell(rect.left >> cellShift, rect.top >> cellShift);
}

/// Calls `visit(begin, end)` for some of its buckets in a row, which may wrap around.
template <class Visit>
void ReachIndex::Layer::forBuckets(std::uint32_t first, std::uint32_t buckets, Visit visit) const {
  const std::uint32_t end = first + buckets;
  visit(firstBucket + first, firstBucket + std::min(end, bucketCount));
  if (end > bucketCount) visit(firstBucket, firstBucket + end - bucketCount);
}

/// The same for all buckets that may hold something which overlaps `area`, some perhaps twice.
template <class Visit>
void ReachIndex::Layer::forBucketsOver(const Rect& area, Visit visit) const {
  const std::int64_t firstColumn = (std::int64_t{area.left} - largest + 1) >> cellShift;
  const std::int64_t firstRow = (std::int64_t{area.top} - largest + 1) >> cellShift;
  const std::int64_t columns = ((area.right - 1) >> cellShift) - firstColumn + 1;
  const std::int64_t rows = ((area.bottom - 1) >> cellShift) - firstRow + 1;
  constexpr std::int64_t kRowCost = 8;  // in buckets
  if (rows * (columns + kRowCost) >= bucketCount) return forBuckets(0, bucketCount, visit);
  for (std::int64_t row = firstRow; row < firstRow + rows; ++row) {
    forBuckets(bucketOfCell(firstColumn, row), static_cast<std::uint32_t>(columns), visit);
  }
}

ReachIndex::ReachIndex(StepMemory& memory, std::size_t seats)
    : seats_(static_cast<std::uint32_t>(seats)) {
  for (std::int32_t** edge : {&edges_.left, &edges_.top, &edges_.right, &edges_.bottom}) {
    *edge = memory.take<std::int32_t>(seats + kEdgePadding);
  }
  seatOfEntry_ = memory.take<std::uint32_t>(seats);
  const std::size_t mostBuckets = isOneRun() ? 1 : 2 * seats;
  firstEntry_ = memory.take<std::uint32_t>(mostBuckets + 2);
  firstStray_ = memory.take<std::uint32_t>(mostBuckets);
  bucketOfSeat_ = memory.take<std::uint32_t>(seats);
  nextStray_ = memory.take<std::uint32_t>(seats);
  found_ = memory.take<std::uint32_t>(seats);
}

bool ReachIndex::isOneRun() const { return seats_ <= kMostInOneRun; }

void ReachIndex::build(const detail::ArcadeKernels& kernels, const Plan& plan) {
  kernels_ = &kernels;
  plan_ = plan;
  if (isOneRun()) {
    makeOneRun();
  } else {
    makeLayers();
    sortIntoBuckets();
  }
  const std::uint32_t entries = firstEntry_[bucketCount_];
  for (std::uint32_t i = 0; i < kEdgePadding; ++i) setEntry(entries + i, kNowhere);
  introducePairs();
}

void ReachIndex::setEntry(std::uint32_t entry, const Rect& rect) {
  const Rect copy = rect;
  edges_.left[entry] = copy.left;
  edges_.top[entry] = copy.top;
  edges_.right[entry] = copy.right;
  edges_.bottom[entry] = copy.bottom;
}

Rect ReachIndex::entryAt(std::uint32_t entry) const {
  return {edges_.left[entry], edges_.top[entry], edges_.right[entry], edges_.bottom[entry]};
}

void ReachIndex::makeOneRun() {
  const std::uint32_t seats = seats_;
  std::uint32_t roles = 0;
  for (std::uint32_t seat = 0; seat < seats; ++seat) {
    setEntry(seat, plan_.reaches[seat]);
    seatOfEntry_[seat] = seat;
    roles |= std::bit_cast<std::uint32_t>(plan_.movers[seat].role);
  }
  layers_[0] = {
      .count = seats, .largest = 1, .flags = std::bit_cast<Role>(roles), .bucketCount = 1};
  layerCount_ = bucketCount_ = 1;
  firstEntry_[0] = 0;
  firstEntry_[1] = seats;
}

/// The first size class is up to 32 pixels, and each next one four times as large.
std::uint32_t ReachIndex::layerOf(std::uint32_t seat) const {
  const Role role = plan_.movers[seat].role;
  const std::uint32_t kind = (role.worn != 0 ? 1 : 0) + (canMeet(role, role) ? 1 : 0);
  const std::uint32_t sizeClass = std::bit_width((extentOf(plan_.reaches[seat]) - 1) >> 4 | 1) / 2;
  return 3 * sizeClass + kind;
}

void ReachIndex::makeLayers() {
  struct Census {
    std::uint32_t count;
    std::uint32_t largest;
    std::uint32_t roles;
  } census[kMostLayers]{};
  for (std::uint32_t seat = 0; seat < seats_; ++seat) {
    std::uint32_t layer = kNoSeat;
    if (!isNowhere(plan_.reaches[seat])) {
      layer = layerOf(seat);
      Census& kind = census[layer];
      ++kind.count;
      kind.largest = std::max(kind.largest, extentOf(plan_.reaches[seat]));
      kind.roles |= std::bit_cast<std::uint32_t>(plan_.movers[seat].role);
    }
    // One that is off the plane gets no entry, but has a layer, for it may come back as a stray.
    bucketOfSeat_[seat] = isNowhere(plan_.movers[seat].bounds) ? kNoSeat : layer;
  }
  for (std::uint32_t layer = 0; layer < kMostLayers; ++layer) {
    const auto [count, largest, roles] = census[layer];
    if (count == 0) continue;
    const std::uint32_t buckets = count <= kMostInOneBucket ? 1 : std::bit_ceil(count);
    layerIndex_[layer] = static_cast<std::uint8_t>(layerCount_);
    // A stride of the golden ratio spreads a region of any shape evenly over the table.
    layers_[layerCount_++] = {.count = count,
                              .largest = largest,
                              .flags = std::bit_cast<Role>(roles),
                              .cellShift = static_cast<int>(std::bit_width((largest - 1) | 1)),
                              .firstBucket = bucketCount_,
                              .bucketCount = buckets,
                              .rowStride = static_cast<std::uint32_t>(buckets * 0.381966) | 1};
    bucketCount_ += buckets;
  }
}

void ReachIndex::sortIntoBuckets() {
  // Counts go two places up, so that filling a bucket turns its start into the next one's.
  const std::uint32_t seats = seats_;
  std::fill_n(firstEntry_, bucketCount_ + 2, 0);
  for (std::uint32_t seat = 0; seat < seats; ++seat) {
    std::uint32_t& bucket = bucketOfSeat_[seat];
    if (bucket == kNoSeat) continue;
    bucket = layers_[layerIndex_[bucket]].bucketOf(plan_.reaches[seat]);
    ++firstEntry_[bucket + 2];
  }
  std::partial_sum(firstEntry_, firstEntry_ + bucketCount_ + 2, firstEntry_);
  for (std::uint32_t seat = 0; seat < seats; ++seat) {
    const std::uint32_t bucket = bucketOfSeat_[seat];
    if (bucket != kNoSeat) seatOfEntry_[firstEntry_[bucket + 1]++] = seat;
  }
  const std::uint32_t entries = firstEntry_[bucketCount_];
  for (std::uint32_t entry = 0; entry < entries; ++entry) {
    setEntry(entry, plan_.reaches[seatOfEntry_[entry]]);
  }
}

/// Each looks at the later ones in its own cell, the cell to its right, and the three below.
template <class Pairs>
void ReachIndex::pairWithin(const Layer& layer, Pairs& pairs) const {
  const std::uint32_t begin = firstEntry_[layer.firstBucket];
  const std::uint32_t end = firstEntry_[layer.firstBucket + layer.bucketCount];
  if (layer.bucketCount == 1) {
    for (std::uint32_t entry = begin; entry < end; ++entry) pairs.scan(entry, entry + 1, end);
    return;
  }
  const std::uint32_t last = layer.bucketCount - 1;
  const std::uint32_t* firstEntry = firstEntry_ + layer.firstBucket;
  for (std::uint32_t entry = begin; entry < end; ++entry) {
    const auto scanBuckets = [&](std::uint32_t first, std::uint32_t past) {
      pairs.scanBuckets(entry, first, past);
    };
    const std::uint32_t own = layer.bucketOf(entryAt(entry)) - layer.firstBucket;
    pairs.scan(entry, entry + 1, firstEntry[std::min(own + 1, last) + 1]);
    if (own == last) layer.forBuckets(0, 1, scanBuckets);
    layer.forBuckets((own + layer.rowStride - 1) & last, 3, scanBuckets);
  }
}

/// Whichever layer has fewer rows of cells to look at in the other does the looking.
template <class Pairs>
void ReachIndex::pairAcross(const Layer& one, const Layer& other, Pairs& pairs) const {
  const auto cost = [](const Layer& asking, const Layer& asked) {
    return std::uint64_t{asking.count} * ((asking.largest >> asked.cellShift) + 2);
  };
  const bool oneAsks = cost(one, other) < cost(other, one);
  const Layer& asking = oneAsks ? one : other;
  const Layer& asked = oneAsks ? other : one;
  const std::uint32_t end = firstEntry_[asking.firstBucket + asking.bucketCount];
  for (std::uint32_t entry = firstEntry_[asking.firstBucket]; entry < end; ++entry) {
    asked.forBucketsOver(entryAt(entry), [&](std::uint32_t first, std::uint32_t past) {
      pairs.scanBuckets(entry, first, past);
    });
  }
}

void ReachIndex::introducePairs() {
  Scanner pairs(*this, [&](std::uint32_t oneEntry, std::uint32_t otherEntry) {
    const std::uint32_t one = seatOfEntry_[oneEntry];
    const std::uint32_t other = seatOfEntry_[otherEntry];
    if (!canMeet(plan_.movers[one].role, plan_.movers[other].role)) return;
    introduce(plan_, one, other);
    introduce(plan_, other, one);
  });
  for (const Layer& layer : std::span(layers_, layerCount_)) {
    if (canMeet(layer.flags, layer.flags)) pairWithin(layer, pairs);
    for (const Layer* earlier = layers_; earlier != &layer; ++earlier) {
      if (canMeet(layer.flags, earlier->flags)) pairAcross(layer, *earlier, pairs);
    }
  }
  pairs.finish();
}

std::span<std::uint32_t> ReachIndex::query(std::uint32_t seat, const Rect& area) {
  const Role role = plan_.movers[seat].role;
  std::size_t count = 0;
  plan_.movers[seat].lastQuery = ++queries_;
  const auto add = [&](std::uint32_t other) {
    Mover& mover = plan_.movers[other];
    if (mover.lastQuery == queries_ || !canMeet(role, mover.role)) return;
    mover.lastQuery = queries_;
    found_[count++] = other;
  };
  Scanner scanner(*this,
                  [&](std::uint32_t /*query*/, std::uint32_t entry) { add(seatOfEntry_[entry]); });
  setEntry(seats_, area);
  for (const Layer& layer : std::span(layers_, layerCount_)) {
    if (!canMeet(role, layer.flags)) continue;
    layer.forBucketsOver(area, [&](std::uint32_t first, std::uint32_t past) {
      scanner.scanBuckets(seats_, first, past);
      for (std::uint32_t bucket = first; layer.hasStrays && bucket < past; ++bucket) {
        for (auto stray = firstStray_[bucket]; stray != kNoSeat; stray = nextStray_[stray]) {
          if (Area(area).overlaps(plan_.movers[stray].bounds)) add(stray);
        }
      }
    });
  }
  scanner.finish();
  return {found_, count};
}

void ReachIndex::addStray(std::uint32_t seat) {
  Layer& layer = layers_[isOneRun() ? 0 : layerIndex_[layerOf(seat)]];
  if (!layer.hasStrays) std::fill_n(firstStray_ + layer.firstBucket, layer.bucketCount, kNoSeat);
  layer.hasStrays = true;
  nextStray_[seat] = std::exchange(firstStray_[layer.bucketOf(plan_.movers[seat].bounds)], seat);
}

}  // namespace fieldstep::arcade
