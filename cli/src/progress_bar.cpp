#include "cli/src/progress_bar.h"

#include <cstdio>
#include <string>

#include <unistd.h>

#include "cli/src/console.h"

namespace fieldstep::cli {
namespace {

constexpr std::size_t kWidth = 24;
constexpr const char* kEraseLine = "\r\x1B[K";

}  // namespace

ProgressBar::ProgressBar(std::uint64_t totalSteps)
    : totalSteps_(totalSteps), visible_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::show(std::uint64_t steps, double seconds) const {
  if (!visible_) return;
  const double done = static_cast<double>(steps) / static_cast<double>(totalSteps_);
  std::string bar(static_cast<std::size_t>(done * kWidth), '#');
  bar.resize(kWidth, '.');
  std::fprintf(stderr, "%s[%s] %3.0f%%  step %s of %s, %.0f s left", kEraseLine, bar.c_str(),
               100 * done, withCommas(steps).c_str(), withCommas(totalSteps_).c_str(),
               seconds * (1 - done) / done);
}

}  // namespace fieldstep::cli
