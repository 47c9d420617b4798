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

/// Whether either of two members, or groups of members, heeds or is stopped by the other's flags.
inline bool canMeet(Role a, Role b) { return ((a.worn & b.mask) | (b.worn & a.mask)) != 0; }

/// Adds `other` to the neighbours of `seat`, and marks `seat` as busy.
inline void introduce(const Plan& plan, std::uint32_t seat, std::uint32_t other) {
  Mover& mover = plan.movers[seat];
  if (mover.nearCount < Mover::kMostNear) mover.near[mover.nearCount] = other;
  ++mover.nearCount;
  plan.busy[seat / 64] |= std::uint64_t{1} << (seat % 64);
}

class ReachIndex {
 public:
  ReachIndex(StepMemory& memory, std::size_t seats);

  /// Sorts the members into layers and buckets, and lists each member's neighbours in its Mover.
  void build(const detail::ArcadeKernels& kernels, const Plan& plan);

  /// The members that `seat` can meet whose reaches overlap `area`, or whose bounds do if they left
  /// their reach. Each comes once, in any order. The span lasts until the next query.
  std::span<std::uint32_t> query(std::uint32_t seat, const Rect& area);

  /// Records a stray: a member whose bounds have ended up outside its reach.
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

      /// The cost of scanning all these cells, in buckets.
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
  std::uint8_t* kindOfSeat_;  // A seat's size class and camp (see joinCamp).
  Chains strays_;
  // A very fast member's probe crosses too many cells to scan. The first such probe makes a layer
  // also list its members in bands: by column alone, and by row alone.
  Chains bands_[2];

  std::uint32_t* found_;
  std::uint32_t queries_ = 0;
  std::uint32_t bucketCount_ = 0;
  std::uint32_t layerCount_ = 0;
  Layer layers_[kMostLayers];  // The first `layerCount_` are in use.
  std::uint8_t layerOfKind_[kMostLayers];
};

}  // namespace fieldstep::arcade
