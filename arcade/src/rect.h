#pragma once

// These join their tests with & where && would branch, for the answers cannot be predicted.

#include <algorithm>

#include "arcade/src/seat_block.h"

namespace fieldstep::arcade {

inline bool isNowhere(const Rect& rect) { return rect.left >= rect.right; }

inline bool overlap(const Rect& a, const Rect& b) {
  return (int{a.left < b.right} & int{b.left < a.right} & int{a.top < b.bottom} &
          int{b.top < a.bottom}) != 0;
}

inline bool contains(const Rect& outer, const Rect& inner) {
  return (int{outer.left <= inner.left} & int{inner.right <= outer.right} &
          int{outer.top <= inner.top} & int{inner.bottom <= outer.bottom}) != 0;
}

inline Rect hull(const Rect& a, const Rect& b) {
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
          std::max(a.bottom, b.bottom)};
}

inline Rect shifted(const Rect& rect, std::int32_t x, std::int32_t y) {
  return {rect.left + x, rect.top + y, rect.right + x, rect.bottom + y};
}

}  // namespace fieldstep::arcade
