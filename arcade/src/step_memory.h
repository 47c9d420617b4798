#pragma once

#include <cstddef>

#include "layouts/src/column.h"

namespace fieldstep::arcade {

/// Hands out aligned arrays from one block, uninitialised. With no block it only adds up their
/// size.
class StepMemory {
 public:
  explicit StepMemory(std::byte* block = nullptr) : block_(block) {}

  template <class T>
  T* take(std::size_t count) {
    constexpr std::size_t kLine = detail::kColumnAlignment;
    const std::size_t start = used_;
    used_ += (count * sizeof(T) + kLine - 1) / kLine * kLine;
    return block_ == nullptr ? nullptr : reinterpret_cast<T*>(block_ + start);
  }

  std::size_t used() const { return used_; }

 private:
  std::byte* block_;
  std::size_t used_ = 0;
};

}  // namespace fieldstep::arcade
