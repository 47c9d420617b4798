#pragma once

#include <cstdint>

namespace fieldstep {

/// Names one object of the container that issued it, wherever that object moves. Once the object
/// is removed, every use of the handle is an error. A default handle is null.
template <class Tag>
struct Handle {
  std::uint32_t index = 0;
  std::uint32_t generation = 0;

  constexpr explicit operator bool() const { return generation != 0; }
  friend constexpr bool operator==(const Handle&, const Handle&) = default;
};

}  // namespace fieldstep
