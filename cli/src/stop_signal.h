#pragma once

#include <stdexcept>

namespace fieldstep::cli {

/// Ends a run that a signal has stopped, once it has kept what it can.
struct Stopped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// From here on, Ctrl-C, SIGTERM and SIGHUP only ask the run to stop. Another, a second or more
/// later, ends the process at once.
void catchStopSignals();

/// The number of the signal that asked for a stop, or 0.
int stopSignal();

}  // namespace fieldstep::cli
