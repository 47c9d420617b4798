#include "arcade/src/reach_index.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "arcade/src/rect.h"
#include "layouts/src/support/prefetch.h"

namespace fieldstep::arcade {
namespace {

/// Up to this many seats, testing every pair costs less than sorting into buckets.
constexpr std::uint32_t kMostInOneRun = 128;
constexpr std::uint32_t kMostInOneBucket = 32;
constexpr std::uint32_t kNoNode = UINT32_MAX;

std::uint32_t extentOf(const Rect& rect) {
  return std::max(rect.right - rect.left, rect.bottom - rect.top);
}

/// The first class is up to 32 pixels, and each next one four times as large.
std::uint32_t sizeClassOf(std::uint32_t extent) {
  return (std::bit_width((extent - 1) >> 5) + 1) / 2;
}

Role joined(Role a, Role b) {
  return std::bit_cast<Role>(std::bit_cast<std::uint32_t>(a) | std::bit_cast<std::uint32_t>(b));
}

/// A camp is a group of members that all ignore one another. Adds `role` to the first camp that it
/// fits and returns that index, or `camps.size()` if it fits none.
std::uint32_t joinCamp(std::span<Role> camps, Role role) {
  std::size_t camp = canMeet(role, role) ? camps.size() : 0;
  while (camp < camps.size() && canMeet(role, camps[camp])) ++camp;
  if (camp < camps.size()) camps[camp] = joined(camps[camp], role);
  return static_cast<std::uint32_t>(camp);
}

}  // namespace

void ReachIndex::Chains::add(std::uint32_t bucket, std::uint32_t node) const {
  next[node] = std::exchange(first[bucket], node);
}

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
    if (index_.seats_ > kMostSeatsInCache) prefetchMovers(std::span(scans_, kept));
    for (const Scan& hit : std::span(scans_, kept)) {
      std::uint64_t bits = hit.bits;
      do {
        found_(hit.query, hit.first + std::countr_zero(bits));
      } while ((bits &= bits - 1) != 0);
    }
    count_ = 0;
  }

 private:
  void prefetchMovers(std::span<const Scan> hits) const {
    const auto fetch = [&](std::uint32_t entry) {
      detail::prefetchBytes(&index_.plan_.movers[index_.seatOfEntry_[entry]], sizeof(Mover));
    };
    for (const Scan& hit : hits) {
      if (hit.query != index_.seats_) fetch(hit.query);
      fetch(hit.first + std::countr_zero(hit.bits));
    }
  }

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

/// Calls `visit(begin, end)` for a run of the layer's buckets: twice if the run wraps around.
template <class Visit>
void ReachIndex::Layer::forBuckets(std::uint32_t first, std::uint32_t buckets, Visit visit) const {
  const std::uint32_t end = first + buckets;
  visit(firstBucket + first, firstBucket + std::min(end, bucketCount));
  if (end > bucketCount) visit(firstBucket, firstBucket + end - bucketCount);
}

std::uint32_t ReachIndex::Layer::bucketOfBand(std::int64_t band) const {
  const std::uint64_t mixed = static_cast<std::uint64_t>(band) * 0x9E3779B97F4A7C15 >> 32;
  return firstBucket + static_cast<std::uint32_t>(mixed * bucketCount >> 32);
}

ReachIndex::Layer::Cells ReachIndex::Layer::cellsOver(const Rect& area) const {
  const std::int64_t column = (std::int64_t{area.left} - largest + 1) >> cellShift;
  const std::int64_t row = (std::int64_t{area.top} - largest + 1) >> cellShift;
  return {
      {column, row},
      {((area.right - 1) >> cellShift) - column + 1, ((area.bottom - 1) >> cellShift) - row + 1}};
}

/// Calls `visit(begin, end)` for the buckets of these cells. A bucket may come twice.
template <class Visit>
void ReachIndex::Layer::forBucketsOf(const Cells& cells, Visit visit) const {
  if (cells.cost() >= bucketCount) return forBuckets(0, bucketCount, visit);
  for (std::int64_t row = 0; row < cells.count[kY]; ++row) {
    forBuckets(bucketOfCell(cells.first[kX], cells.first[kY] + row),
               static_cast<std::uint32_t>(cells.count[kX]), visit);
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
  for (Chains* chains : {&strays_, &bands_[kX], &bands_[kY]}) {
    const bool isUsed = chains == &strays_ || !isOneRun();
    *chains = {memory.take<std::uint32_t>(isUsed ? mostBuckets : 0),
               memory.take<std::uint32_t>(isUsed ? 2 * seats : 0)};
  }
  bucketOfSeat_ = memory.take<std::uint32_t>(isOneRun() ? 0 : seats);
  kindOfSeat_ = memory.take<std::uint8_t>(isOneRun() ? 0 : seats);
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
  Role flags{};
  for (std::uint32_t seat = 0; seat < seats; ++seat) {
    setEntry(seat, plan_.reaches[seat]);
    seatOfEntry_[seat] = seat;
    flags = joined(flags, plan_.movers[seat].role);
  }
  layers_[0] = {.count = seats, .largest = 1, .flags = flags, .bucketCount = 1};
  layerCount_ = bucketCount_ = 1;
  firstEntry_[0] = 0;
  firstEntry_[1] = seats;
}

void ReachIndex::makeLayers() {
  struct Census {
    std::uint32_t count;
    std::uint32_t largest;
    Role flags;
  } census[kMostLayers]{};
  Role camps[kCamps - 1]{};
  for (std::uint32_t seat = 0; seat < seats_; ++seat) {
    // A member beyond kPixelLimit gets no entry, but needs a layer in case it returns as a stray.
    bucketOfSeat_[seat] = isNowhere(plan_.movers[seat].bounds) ? kNoNode : 0;
    if (isNowhere(plan_.reaches[seat])) continue;
    const Role role = plan_.movers[seat].role;
    const std::uint32_t extent = extentOf(plan_.reaches[seat]);
    const std::uint32_t kind = kCamps * sizeClassOf(extent) + joinCamp(camps, role);
    census[kind] = {census[kind].count + 1, std::max(census[kind].largest, extent),
                    joined(census[kind].flags, role)};
    kindOfSeat_[seat] = static_cast<std::uint8_t>(kind);
  }
  for (std::uint32_t kind = 0; kind < kMostLayers; ++kind) {
    const auto [count, largest, flags] = census[kind];
    if (count == 0) continue;
    const std::uint32_t buckets = count <= kMostInOneBucket ? 1 : std::bit_ceil(count);
    layerOfKind_[kind] = static_cast<std::uint8_t>(layerCount_);
    // A stride of the golden ratio spreads a region of any shape evenly over the table.
    layers_[layerCount_++] = {.count = count,
                              .largest = largest,
                              .flags = flags,
                              .cellShift = static_cast<int>(std::bit_width((largest - 1) | 1)),
                              .firstBucket = bucketCount_,
                              .bucketCount = buckets,
                              .rowStride = static_cast<std::uint32_t>(buckets * 0.381966) | 1};
    bucketCount_ += buckets;
  }
}

void ReachIndex::sortIntoBuckets() {
  // Counting sort. Counts go two slots up, so that filling leaves each bucket's start in place.
  const std::uint32_t seats = seats_;
  std::fill_n(firstEntry_, bucketCount_ + 2, 0);
  for (std::uint32_t seat = 0; seat < seats; ++seat) {
    if (bucketOfSeat_[seat] == kNoNode) continue;
    const std::uint32_t bucket =
        layers_[layerOfKind_[kindOfSeat_[seat]]].bucketOf(plan_.reaches[seat]);
    bucketOfSeat_[seat] = bucket;
    ++firstEntry_[bucket + 2];
  }
  std::partial_sum(firstEntry_, firstEntry_ + bucketCount_ + 2, firstEntry_);
  for (std::uint32_t seat = 0; seat < seats; ++seat) {
    const std::uint32_t bucket = bucketOfSeat_[seat];
    if (bucket != kNoNode) seatOfEntry_[firstEntry_[bucket + 1]++] = seat;
  }
  const std::uint32_t entries = firstEntry_[bucketCount_];
  constexpr std::uint32_t kEntriesAhead = 48;
  for (std::uint32_t entry = 0; entry < entries; ++entry) {
    __builtin_prefetch(&plan_.reaches[seatOfEntry_[std::min(entry + kEntriesAhead, entries - 1)]]);
    setEntry(entry, plan_.reaches[seatOfEntry_[entry]]);
  }
}

/// Tests each entry against the rest of its cell, the cell to its right and the three cells below.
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

/// Tests one layer's entries against the other's grid, whichever way scans fewer rows of cells.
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
    asked.forBucketsOf(
        asked.cellsOver(entryAt(entry)),
        [&](std::uint32_t first, std::uint32_t past) { pairs.scanBuckets(entry, first, past); });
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
  const auto walk = [&](const Chains& chains, std::uint32_t bucket) {
    for (std::uint32_t node = chains.first[bucket]; node != kNoNode; node = chains.next[node]) {
      if (Area(area).overlaps(rectOfNode(node))) add(node < seats_ ? node : node - seats_);
    }
  };
  setEntry(seats_, area);
  for (Layer& layer : std::span(layers_, layerCount_)) {
    if (!canMeet(role, layer.flags)) continue;
    const Layer::Cells cells = layer.cellsOver(area);
    const int thinAxis = cells.count[kX] < cells.count[kY] ? kX : kY;
    // A band holds about the square root of the layer's member count.
    const std::int64_t bandCost = cells.count[thinAxis] << std::bit_width(layer.count) / 2;
    if (bandCost < std::min<std::int64_t>(cells.cost(), layer.bucketCount)) {
      if (!layer.hasBands) makeBands(layer);
      for (std::int64_t band = 0; band < cells.count[thinAxis]; ++band) {
        walk(bands_[thinAxis], layer.bucketOfBand(cells.first[thinAxis] + band));
      }
      continue;
    }
    layer.forBucketsOf(cells, [&](std::uint32_t first, std::uint32_t past) {
      scanner.scanBuckets(seats_, first, past);
      for (std::uint32_t bucket = first; layer.hasStrays && bucket < past; ++bucket) {
        walk(strays_, bucket);
      }
    });
  }
  scanner.finish();
  return {found_, count};
}

void ReachIndex::addStray(std::uint32_t seat) {
  Layer& layer = layers_[isOneRun() ? 0 : layerOfKind_[kindOfSeat_[seat]]];
  if (!layer.hasStrays) std::fill_n(strays_.first + layer.firstBucket, layer.bucketCount, kNoNode);
  layer.hasStrays = true;
  strays_.add(layer.bucketOf(plan_.movers[seat].bounds), seats_ + seat);
  if (layer.hasBands) addToBands(layer, seats_ + seat);
}

const Rect& ReachIndex::rectOfNode(std::uint32_t node) const {
  return node < seats_ ? plan_.reaches[node] : plan_.movers[node - seats_].bounds;
}

void ReachIndex::addToBands(const Layer& layer, std::uint32_t node) {
  bands_[kX].add(layer.bucketOfBand(rectOfNode(node).left >> layer.cellShift), node);
  bands_[kY].add(layer.bucketOfBand(rectOfNode(node).top >> layer.cellShift), node);
}

void ReachIndex::makeBands(Layer& layer) {
  layer.hasBands = true;
  for (const Chains& bands : bands_) {
    std::fill_n(bands.first + layer.firstBucket, layer.bucketCount, kNoNode);
  }
  for (std::uint32_t bucket = layer.firstBucket; bucket < layer.firstBucket + layer.bucketCount;
       ++bucket) {
    for (std::uint32_t entry = firstEntry_[bucket]; entry < firstEntry_[bucket + 1]; ++entry) {
      addToBands(layer, seatOfEntry_[entry]);
    }
    if (!layer.hasStrays) continue;
    for (std::uint32_t node = strays_.first[bucket]; node != kNoNode; node = strays_.next[node]) {
      addToBands(layer, node);
    }
  }
}

}  // namespace fieldstep::arcade
