#include "cli/src/progress_bar.h"

#include <cstdio>
#include <string>

#include <unistd.h>

#include "cli/src/console.h"

namespace fieldstep::cli {
namespace {

constexpr std::size_t kWidth = 24;
constexpr double kSecondsPerDrawing = 0.2;
constexpr const char* kEraseLine = "\r\x1B[K";

}  // namespace

ProgressBar::ProgressBar(const char* unit, std::uint64_t total)
    : unit_(unit), total_(total), visible_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::show(std::uint64_t count) {
  if (!visible_ || count == 0 || stopwatch_.seconds() < nextDrawing_) return;
  const double seconds = stopwatch_.seconds();
  nextDrawing_ = seconds + kSecondsPerDrawing;
  const double done = static_cast<double>(count) / static_cast<double>(total_);
  std::string bar(static_cast<std::size_t>(done * kWidth), '#');
  bar.resize(kWidth, '.');
  std::fprintf(stderr, "%s[%s] %3.0f%%  %s %s of %s, %.0f s left", kEraseLine, bar.c_str(),
               100 * done, unit_, withCommas(count).c_str(), withCommas(total_).c_str(),
               seconds * (1 - done) / done);
}

}  // namespace fieldstep::cli
