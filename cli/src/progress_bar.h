#pragma once

#include <cstdint>

#include "cli/src/pacer.h"

namespace fieldstep::cli {

/// One line on standard error, if that is a terminal. It erases itself at the end.
class ProgressBar {
 public:
  /// `unit` is a string literal: "step".
  ProgressBar(const char* unit, std::uint64_t total);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// Redraws only a few times a second.
  void show(std::uint64_t count);

 private:
  const char* unit_;
  std::uint64_t total_;
  bool visible_;
  Stopwatch stopwatch_;
  double nextDrawing_ = 0;  // s
};

}  // namespace fieldstep::cli
