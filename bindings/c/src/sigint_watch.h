#pragma once

#include <atomic>

namespace fieldstep::c {

/// While this lives, SIGINT sets its flag on the way to the process's own handler. The flag stays
/// clear if there is no such handler, or if another watch is alive.
class SigintWatch {
 public:
  SigintWatch();
  ~SigintWatch();
  SigintWatch(const SigintWatch&) = delete;
  SigintWatch& operator=(const SigintWatch&) = delete;

  const std::atomic<bool>& flag() const;

 private:
  bool isListening_ = false;
};

}  // namespace fieldstep::c
