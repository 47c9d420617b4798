#pragma once

// Work on scratch lists that allocates nothing once they have grown.

#include "layouts/src/column.h"

namespace fieldstep::detail {

/// Leaves room to spare, since counts of contacts creep up for a long time.
template <class List>
void resizeAmply(List& list, std::size_t size) {
  if (size > list.capacity()) list.reserve(size + size / 2 + 16);
  list.resize(size);
}

/// Both lists are sorted.
template <class List, class Less>
void mergeInto(List& list, const List& more, Less less) {
  std::size_t own = list.size();
  std::size_t other = more.size();
  resizeAmply(list, own + other);
  while (other != 0) {
    const std::size_t place = own + other - 1;
    const bool takesOwn = own != 0 && less(more[other - 1], list[own - 1]);
    list[place] = takesOwn ? list[--own] : more[--other];
  }
}

}  // namespace fieldstep::detail
