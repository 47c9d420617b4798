#include "cli/src/stop_signal.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <initializer_list>

namespace fieldstep::cli {
namespace {

std::atomic<bool> isStopping = false;
std::atomic<int> caughtSignal = 0;
std::atomic<std::int64_t> firstOrderMs = 0;

void onOrderToStop(int number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t ms = std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
  requestStop(number);
  // `timeout` and job schedulers send two in a row.
  if (std::int64_t first = 0;
      !firstOrderMs.compare_exchange_strong(first, ms) && ms - first >= 1000) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

void catchStopSignals() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = requestStop;  // SIGXCPU comes again each second, so these never insist.
  for (const int number : {SIGUSR1, SIGUSR2, SIGXCPU}) sigaction(number, &action, nullptr);
  action.sa_handler = onOrderToStop;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  struct sigaction inherited {};  // nohup has it ignored.
  sigaction(SIGHUP, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

void requestStop(int signal) {
  int none = 0;
  caughtSignal.compare_exchange_strong(none, signal);
  isStopping = true;
}

const std::atomic<bool>& stopFlag() { return isStopping; }

int stopSignal() { return caughtSignal; }

}  // namespace fieldstep::cli
