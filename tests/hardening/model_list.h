#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "tests/hardening/arguments.h"

namespace fieldstep::test {

/// Bypasses operator new, so that a model is still kept while that is made to fail.
template <class T>
struct ModelAllocator {
  using value_type = T;

  ModelAllocator() = default;
  template <class U>
  ModelAllocator(const ModelAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(std::malloc(count * sizeof(T))); }
  void deallocate(T* block, std::size_t /*count*/) { std::free(block); }
  friend bool operator==(const ModelAllocator&, const ModelAllocator&) = default;
};

template <class T>
using ModelVector = std::vector<T, ModelAllocator<T>>;

/// What a model knows of one kind of object. An Entry has a `handle`.
template <class Entry>
class ModelList {
 public:
  using AnyHandle = decltype(Entry::handle);

  ModelVector<Entry> live;       ///< In the order of their making.
  ModelVector<AnyHandle> stale;  ///< The latest few.

  /// One that suits the call, or as a bad argument one that does not, or is not there at all.
  template <class Suits>
  Entry& pick(Arguments& arguments, Suits suits) {
    const bool isGood = !arguments.spoils();
    if (isGood || arguments.oneIn(2)) {
      const std::size_t start = arguments.below(live.size() + 1);
      for (std::size_t i = 0; i < live.size(); ++i) {
        Entry& entry = live[(start + i) % live.size()];
        if (suits(entry) == isGood) return entry;
      }
    }
    arguments.badIf(true);
    const std::size_t place = arguments.below(stale.size() + 3);
    const AnyHandle neverIssued[] = {{}, {0, 1'000'001}, {1U << 30, 1}};
    nobody_.handle = place < 3 ? neverIssued[place] : stale[place - 3];
    return nobody_;
  }
  Entry& pick(Arguments& arguments) {
    return pick(arguments, [](const Entry&) { return true; });
  }

  template <class Goes>
  void removeIf(Goes goes) {
    std::erase_if(live, [&](const Entry& entry) {
      if (!goes(entry)) return false;
      if (stale.size() == kMostStale) stale.erase(stale.begin());
      stale.push_back(entry.handle);
      return true;
    });
  }
  void remove(AnyHandle handle) {
    removeIf([&](const Entry& entry) { return entry.handle == handle; });
  }

 private:
  static constexpr std::size_t kMostStale = 8;

  Entry nobody_{};
};

}  // namespace fieldstep::test
