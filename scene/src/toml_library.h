#pragma once

// toml++, with one search replaced. Its parser lists every table that a dotted key has made, and
// every array of tables, and searches those lists from the front for each later key. A scene that
// writes `box.min` and `box.max` in n tables would take n² steps. What it seeks is nearly always at
// one end, and it prefers these overloads to its own template.

#include <vector>

namespace toml {
inline namespace v3 {

class array;
class table;

namespace impl {

template <class Iterator, class Node>
Node** findFromBothEnds(Iterator first, Iterator last, Node* wanted) {
  for (; first != last; ++first) {
    if (*first == wanted) return &*first;
    if (--last == first) break;
    if (*last == wanted) return &*last;
  }
  return nullptr;
}

inline table** find(std::vector<table*>::iterator first, std::vector<table*>::iterator last,
                    table* wanted) {
  return findFromBothEnds(first, last, wanted);
}

inline array** find(std::vector<array*>::iterator first, std::vector<array*>::iterator last,
                    array* wanted) {
  return findFromBothEnds(first, last, wanted);
}

}  // namespace impl
}  // namespace v3
}  // namespace toml

#include <toml++/toml.h>
