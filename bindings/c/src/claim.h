#pragma once

#include <atomic>
#include <thread>

#include "bindings/c/src/registry.h"

namespace fieldstep::c {

enum class Access {
  Read,    ///< Beside other readers, or from a callback on the thread that is stepping.
  Share,   ///< Beside other readers.
  Change,  ///< Alone.
  Step,    ///< Alone, but for its own callbacks' reads.
};

/// Who is using an object.
class Usage {
 public:
  explicit Usage(Kind kind) : kind_(kind) {}

 private:
  friend class Claim;
  static constexpr int kChanging = -1;

  Kind kind_;
  std::atomic<int> readers_ = 0;
  std::atomic<std::thread::id> steppingThread_{};
};

/// One call's use of an object. It throws InvalidState where a lock would wait, so that calls which
/// collide can neither race nor deadlock.
class Claim {
 public:
  /// A null `usage` claims nothing.
  Claim(Usage* usage, Access access);
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

 private:
  bool isExclusive() const { return access_ == Access::Change || access_ == Access::Step; }

  Usage* usage_;
  Access access_;
};

}  // namespace fieldstep::c
