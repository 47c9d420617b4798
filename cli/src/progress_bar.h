#pragma once

#include <cstdint>

namespace fieldstep::cli {

/// One line on standard error, if that is a terminal. It erases itself at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::uint64_t totalSteps);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(std::uint64_t steps, double seconds) const;

 private:
  std::uint64_t totalSteps_;
  bool visible_;
};

}  // namespace fieldstep::cli
