#pragma once

#include <cstddef>

namespace fieldstep::detail {

/// An array whose items are left unset, where clearing them would cost more than their use.
template <class T, std::size_t kSize>
union Unset {
  Unset() {}  // NOLINT(modernize-use-equals-default): that would delete it.

  T items[kSize];
};

}  // namespace fieldstep::detail
