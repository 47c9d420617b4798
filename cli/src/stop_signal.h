#pragma once

#include <atomic>
#include <stdexcept>
#include <string>

namespace fieldstep::cli {

/// Ends a run that a signal has stopped, once it has kept what it can. The message may be empty.
struct Stopped : std::runtime_error {
  Stopped(int number, const std::string& message) : std::runtime_error(message), signal(number) {}

  int signal;
};

/// From here on, Ctrl-C, SIGTERM, SIGHUP and the signals by which schedulers warn only ask the run
/// to stop. Another of the first three, a second or more later, ends the process at once.
void catchStopSignals();

/// As if that signal had come, as it has to another rank.
void requestStop(int signal);

const std::atomic<bool>& stopFlag();
/// The number of the signal that asked for a stop, or 0.
int stopSignal();

}  // namespace fieldstep::cli
