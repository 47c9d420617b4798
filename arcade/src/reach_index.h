#pragma once

// Finds the members whose reaches overlap. It is built anew in each step.
//
// Members are sorted into layers by their size, and by whom they ignore, so that neither a giant
// nor a heap of bullets makes it quadratic. Each layer is a grid with cells as large as its largest
// reach, in which a member lies by its top left corner. The grid's rows are wrapped into a table of
// buckets, so that a world may be of any extent, and cells that are side by side are one run of
// rectangles for the vector scan. A small world or layer is a single run.

#include <span>

#include "arcade/src/kernels.h"
#include "arcade/src/step_memory.h"

namespace fieldstep::arcade {

/// Whether either of two members, or groups of them, takes notice of the other.
inline bool canMeet(Role a, Role b) { return ((a.worn & b.mask) | (b.worn & a.mask)) != 0; }

/// Tells a member of another that it may meet within its reach.
inline void introduce(const Plan& plan, std::uint32_t seat, std::uint32_t other) {
  Mover& mover = plan.movers[seat];
  if (mover.nearCount < Mover::kMostNear) mover.near[mover.nearCount] = other;
  ++mover.nearCount;
  plan.busy[seat / 64] |= std::uint64_t{1} << (seat % 64);
}

class ReachIndex {
 public:
  ReachIndex(StepMemory& memory, std::size_t seats);

  /// Sorts the members, and introduces each to all that it may meet within its reach.
  void build(const detail::ArcadeKernels& kernels, const Plan& plan);

  /// The others that `seat` can meet and whose reaches, or bounds if they strayed, overlap `area`.
  /// They come once each, in any order, and last until the next query.
  std::span<std::uint32_t> query(std::uint32_t seat, const Rect& area);

  /// Notes that a member's bounds have ended up outside its reach.
  void addStray(std::uint32_t seat);

 private:
  static constexpr std::uint32_t kSizeClasses = 14;
  static constexpr std::uint32_t kCamps = 6;
  static constexpr std::uint32_t kMostLayers = kCamps * kSizeClasses;

  /// A list of nodes for each bucket. Node `seat` is a reach, and `seats_ + seat` a stray's bounds.
  struct Chains {
    std::uint32_t* first;  // by bucket
    std::uint32_t* next;   // by node

    void add(std::uint32_t bucket, std::uint32_t node) const;
  };

  struct Layer {
    std::uint32_t count;
    std::uint32_t largest;  // pixels
    Role flags;             // of all its members together
    bool hasStrays;
    bool hasBands;
    int cellShift;
    std::uint32_t firstBucket;
    std::uint32_t bucketCount;  // a power of two
    std::uint32_t rowStride;    // buckets

    /// The cells in which something may lie that overlaps an area, by axis.
    struct Cells {
      std::int64_t first[2];
      std::int64_t count[2];

      /// Of looking at them all, in buckets.
      std::int64_t cost() const { return count[kY] * (count[kX] + 8); }
    };
    Cells cellsOver(const Rect& area) const;

    std::uint32_t bucketOfBand(std::int64_t band) const;
    std::uint32_t bucketOfCell(std::int64_t column, std::int64_t row) const;
    std::uint32_t bucketOf(const Rect& rect) const;
    template <class Visit>
    void forBuckets(std::uint32_t first, std::uint32_t buckets, Visit visit) const;
    template <class Visit>
    void forBucketsOf(const Cells& cells, Visit visit) const;
  };

  template <class Found>
  class Scanner;

  bool isOneRun() const;
  void makeOneRun();
  void makeLayers();
  void sortIntoBuckets();
  void setEntry(std::uint32_t entry, const Rect& rect);
  Rect entryAt(std::uint32_t entry) const;
  void introducePairs();
  template <class Pairs>
  void pairWithin(const Layer& layer, Pairs& pairs) const;
  template <class Pairs>
  void pairAcross(const Layer& one, const Layer& other, Pairs& pairs) const;

  const Rect& rectOfNode(std::uint32_t node) const;
  void addToBands(const Layer& layer, std::uint32_t node);
  void makeBands(Layer& layer);

  std::uint32_t seats_;
  const detail::ArcadeKernels* kernels_ = nullptr;
  Plan plan_{};

  // By entry, which is a member's place in the order of the buckets. A query goes in at `seats_`.
  EdgeColumns edges_;
  std::uint32_t* seatOfEntry_;
  std::uint32_t* firstEntry_;  // By bucket.
  std::uint32_t* bucketOfSeat_;
  std::uint8_t* kindOfSeat_;  // Its size class and camp.
  Chains strays_;
  // A very fast member's probe crosses too many cells to look at each. So for those, everybody is
  // also listed by column alone and by row alone, once the first such probe comes.
  Chains bands_[2];

  std::uint32_t* found_;
  std::uint32_t queries_ = 0;
  std::uint32_t bucketCount_ = 0;
  std::uint32_t layerCount_ = 0;
  Layer layers_[kMostLayers];  // Those in use.
  std::uint8_t layerOfKind_[kMostLayers];
};

}  // namespace fieldstep::arcade
