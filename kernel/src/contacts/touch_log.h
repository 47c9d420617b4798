#pragma once

#include "kernel/src/contacts/touch.h"

namespace fieldstep::detail {

/// Gathers the touches of one kind over the substeps of a step.
class TouchLog {
 public:
  explicit TouchLog(std::pmr::memory_resource& memory) : logged_(memory), fresh_(memory) {}

  /// `before` are the touches at the start of the step, and must last through it.
  void beginStep(const Touches& before);

  /// Those from whose forces the next substep starts.
  const Touches& latest() const { return hasLogged_ ? logged_ : *before_; }

  /// Overwrite these with what touches now, and then call `logFresh`.
  Touches& fresh() { return fresh_; }
  /// Earlier touches that are not among them stay, with no force.
  void logFresh();
  /// Adds touches that are not in the log. `before` already has them.
  void logWoken(const Touches& touches);

  /// `active` becomes `previous`, and the log and the `others` become `active`.
  void endStep(std::initializer_list<const Touches*> others, Touches& previous, Touches& active);

 private:
  const Touches* before_ = nullptr;
  bool hasLogged_ = false;
  Touches logged_;
  Touches fresh_;
};

/// Finds the touches of keys that never fall.
class TouchCursor {
 public:
  using Key = decltype(Touch().key());

  TouchCursor(const Touches& touches, const Key& first)
      : next_(std::to_address(std::partition_point(
            touches.begin(), touches.end(), [&](const Touch& one) { return one.key() < first; }))),
        end_(touches.data() + touches.size()) {}

  std::span<const Touch> find(const Key& key) {
    while (next_ != end_ && next_->key() < key) ++next_;
    const Touch* last = next_;
    while (last != end_ && last->key() == key) ++last;
    return {next_, last};
  }

 private:
  const Touch* next_;
  const Touch* end_;
};

}  // namespace fieldstep::detail
