#pragma once

#include <functional>

namespace fieldstep {

/// Removes one registration of a listener or a hook. Calling it twice, or after the object that
/// issued it is gone, is harmless.
using Unsubscribe = std::function<void()>;

}  // namespace fieldstep
