#pragma once

#include <cstdint>
#include <span>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

/// A changing set of keys, in grids or trees that can only be built whole. Each such `Layer` holds
/// a sixteenth as many as the one above it. New keys go into the lowest, and a full layer spills
/// into the next, so on average a change costs a few dozen keys' building, however many there are.
///
/// Searches find the same keys whatever the history, but not in the same order. If a call throws,
/// `clear` must come next.
template <class Layer>
class LayeredIndex {
 public:
  explicit LayeredIndex(std::pmr::memory_resource& memory) : depths_(memory), loose_(memory) {}

  std::size_t size() const { return size_; }
  bool contains(std::uint32_t key) const { return key < depths_.size() && depths_[key] != kAbsent; }
  /// At least how many have been inserted since the last `settle`.
  std::size_t looseCount() const { return loose_.size(); }

  void clear() noexcept {
    for (Tier& tier : tiers_) tier.empty();
    depths_.clear();
    loose_.clear();
    size_ = 0;
  }

  /// `key` is absent, and below `keyCount`. Searches miss it until the next `settle`.
  void insert(std::uint32_t key, std::size_t keyCount) {
    if (depths_.size() < keyCount) resizeAmply(depths_, keyCount);
    loose_.push_back(key);
    depths_[key] = kLoose;
    ++size_;
  }

  /// It may be absent.
  void erase(std::uint32_t key) noexcept {
    if (!contains(key)) return;
    if (depths_[key] != kLoose) --tiers_[depths_[key] - kTop].live;
    depths_[key] = kAbsent;
    --size_;
  }

  /// Calls `build(layer, keys)` for at most one layer. It allocates only if the set has grown.
  template <class Build>
  void settle(Build build);

  /// `search(layer, found)` calls `found(index)` with indices into the keys that the layer was
  /// built from. This passes those that are still there to `visit(key)`.
  template <class Search, class Visit>
  void forEach(Search search, Visit visit) const {
    for (const Tier& tier : tiers_) {
      if (tier.live == 0) continue;
      search(tier.layer, [&](std::uint32_t index) {
        const std::uint32_t key = tier.keys[index];
        if (depths_[key] == tier.depth) visit(key);
      });
    }
  }

 private:
  static constexpr std::uint8_t kAbsent = 0;
  static constexpr std::uint8_t kLoose = 1;
  static constexpr std::uint8_t kTop = 2;
  static constexpr std::size_t kRatio = 16;
  static constexpr std::size_t kLeastRoom = 4;

  struct Tier {
    Tier(std::pmr::memory_resource& memory, std::size_t index)
        : layer(memory), keys(memory), depth(static_cast<std::uint8_t>(kTop + index)) {}

    void empty() {
      keys.clear();
      live = 0;
    }

    Layer layer;
    Column<std::uint32_t> keys;  // Some may since have been erased, or have gone lower.
    std::size_t live = 0;
    std::size_t room = 0;
    std::uint8_t depth;
  };

  void makeRoom();

  std::vector<Tier> tiers_;      // The largest first.
  Column<std::uint8_t> depths_;  // By key: its tier's depth, or one of the above.
  Column<std::uint32_t> loose_;
  std::size_t size_ = 0;
};

template <class Layer>
void LayeredIndex<Layer>::makeRoom() {
  if (!tiers_.empty() && size_ <= tiers_.front().room) return;
  std::size_t room = size_ + size_ / 4 + kLeastRoom;
  loose_.reserve(room);
  for (std::size_t index = 0; room >= kLeastRoom; ++index, room /= kRatio) {
    if (index == tiers_.size()) tiers_.emplace_back(*loose_.get_allocator().memory, index);
    tiers_[index].layer.reserve(room);
    tiers_[index].keys.reserve(room);
    tiers_[index].room = room;
  }
}

template <class Layer>
template <class Build>
void LayeredIndex<Layer>::settle(Build build) {
  // The layers from `first` down are built again as one. So is any that has lost half of its keys.
  const auto isSparse = [](const Tier& tier) { return 2 * tier.live < tier.keys.size(); };
  if (loose_.empty() && std::none_of(tiers_.begin(), tiers_.end(), isSparse)) return;
  makeRoom();
  std::size_t first = 0;
  for (std::size_t below = size_; first + 1 < tiers_.size() && !isSparse(tiers_[first]); ++first) {
    below -= tiers_[first].live;
    if (below > tiers_[first + 1].room) break;
  }

  Tier& merged = tiers_[first];
  std::erase_if(merged.keys, [&](std::uint32_t key) { return depths_[key] != merged.depth; });
  const auto take = [&](const Column<std::uint32_t>& keys, std::uint8_t depth) {
    for (const std::uint32_t key : keys) {
      if (depths_[key] != depth) continue;
      depths_[key] = merged.depth;
      merged.keys.push_back(key);
    }
  };
  for (Tier& lower : std::span(tiers_).subspan(first + 1)) {
    take(lower.keys, lower.depth);
    lower.empty();
  }
  take(loose_, kLoose);
  loose_.clear();
  merged.live = merged.keys.size();
  build(merged.layer, std::span<const std::uint32_t>(merged.keys));
}

}  // namespace fieldstep::detail
