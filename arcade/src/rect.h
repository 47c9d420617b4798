#pragma once

#include <bit>

#include "arcade/src/seat_block.h"
#include "layouts/src/simd/quad.h"

namespace fieldstep::arcade {

inline bool isNowhere(const Rect& rect) { return rect.left >= rect.right; }

/// A rectangle in one register. Its right and bottom are complemented, so that every edge grows
/// inward, and one comparison tests all four without a branch.
class Area {
 public:
  Area(const Rect& rect) : edges_(std::bit_cast<detail::Quad>(rect) ^ kFarEdges) {}

  Rect rect() const { return std::bit_cast<Rect>(edges_ ^ kFarEdges); }

  bool overlaps(Area other) const {
    return detail::allFour(edges_ <
                           ~__builtin_shufflevector(other.edges_, other.edges_, 2, 3, 0, 1));
  }
  bool contains(Area other) const { return detail::allFour(edges_ <= other.edges_); }

  /// Shifts are unsigned: one of up to twice kPixelLimit wraps, but the wrapped sum is correct.
  Area shifted(std::uint32_t x, std::uint32_t y) const {
    using Words = std::uint32_t __attribute__((vector_size(16)));
    const Words sum = std::bit_cast<Words>(edges_ ^ kFarEdges) + Words{x, y, x, y};
    return Area(std::bit_cast<detail::Quad>(sum) ^ kFarEdges);
  }
  Area grown(std::int32_t margin) const { return Area(edges_ - margin); }
  Area hullWith(Area other) const { return Area(edges_ < other.edges_ ? edges_ : other.edges_); }

 private:
  static constexpr detail::Quad kFarEdges{0, 0, -1, -1};

  explicit Area(detail::Quad edges) : edges_(edges) {}

  detail::Quad edges_;
};

}  // namespace fieldstep::arcade
