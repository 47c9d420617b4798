#pragma once

// Work on scratch lists that allocates nothing once they have grown.

#include "layouts/src/column.h"

namespace fieldstep::detail {

/// Leaves room to spare, since counts of contacts creep up for a long time.
template <class List>
std::size_t ampleCapacity(const List& list, std::size_t size) {
  return size > list.capacity() ? size + size / 2 + 16 : list.capacity();
}

template <class List>
void resizeAmply(List& list, std::size_t size) {
  list.reserve(ampleCapacity(list, size));
  list.resize(size);
}

template <class... Lists>
void resizeAllAmply(std::size_t size, Lists&... lists) {
  (resizeAmply(lists, size), ...);
}

/// Merges `more` into `list`. Both must be sorted by `less`.
template <class List, class More, class Less>
void mergeInto(List& list, const More& more, Less less) {
  if (more.empty()) return;
  if (list.empty() || !less(more.front(), list.back())) {
    list.reserve(ampleCapacity(list, list.size() + more.size()));
    list.insert(list.end(), more.begin(), more.end());
    return;
  }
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
