#include "cli/src/stop_signal.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <initializer_list>

namespace fieldstep::cli {
namespace {

std::atomic<int> caughtSignal = 0;
std::atomic<std::int64_t> caughtAtMs = 0;

void onStopSignal(int number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t ms = std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
  std::int64_t first = 0;
  if (caughtAtMs.compare_exchange_strong(first, ms)) {
    caughtSignal = number;
  } else if (ms - first >= 1000) {  // `timeout` and job schedulers send two in a row.
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

void catchStopSignals() {
  struct sigaction action {};
  action.sa_handler = onStopSignal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  struct sigaction inherited {};  // nohup has it ignored.
  sigaction(SIGHUP, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

int stopSignal() { return caughtSignal; }

}  // namespace fieldstep::cli
