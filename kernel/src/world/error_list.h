#pragma once

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "fieldstep/world_error.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

/// The failures of a batch's worlds, from any threads.
class ErrorList {
 public:
  /// Runs `work` for one world in the standard floating-point mode, and keeps what it throws.
  template <class Work>
  void guard(std::size_t world, Work work) {
    guardInMode(world, [&] { inStandardFloatMode(work); });
  }

  /// The same for a caller that is in that mode. Even reading it shows in a small world's step.
  template <class Work>
  void guardInMode(std::size_t world, Work work) {
    try {
      work();
    } catch (const std::exception& error) {
      add({world, error.what(), std::current_exception()});
    } catch (...) {
      add({world, "an exception that is not a std::exception", std::current_exception()});
    }
  }

  std::vector<WorldError> takeInOrder() {
    std::sort(errors_.begin(), errors_.end(),
              [](const WorldError& a, const WorldError& b) { return a.world < b.world; });
    return std::move(errors_);
  }

 private:
  void add(WorldError error) {
    const std::scoped_lock lock(mutex_);
    errors_.push_back(std::move(error));
  }

  std::mutex mutex_;
  std::vector<WorldError> errors_;
};

}  // namespace fieldstep::detail
