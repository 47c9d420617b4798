// Turns an error into a message and an exit status.

#include <csignal>

#include "cli/src/console.h"
#include "cli/src/options.h"
#include "cli/src/stop_signal.h"
#include "fieldstep/error.h"

int main(int argc, char** argv) {
  using namespace fieldstep;
  using namespace fieldstep::cli;
  constexpr int kSignalled = 128;  // Plus the signal's number, as shells have it.
  std::signal(SIGXFSZ, SIG_IGN);   // Past a file size limit, fail the write and clean up.
  guardStandardStreams();
  const auto report = [](const char* message, int status) {
    if (*message != '\0') tell(message);
    return status;
  };
  try {
    return dispatch(argc, argv);
  } catch (const Stopped& stop) {
    return report(stop.what(), kSignalled + stop.signal);
  } catch (const Error& error) {
    const bool failed =
        error.code() == ErrorCode::NonFiniteState || error.code() == ErrorCode::StepTooLong;
    return report(error.what(), failed ? kSimulationFailed : kBadInput);
  } catch (const std::bad_alloc&) {
    return report("out of memory: the input is too large for this machine", kBadInput);
  } catch (const std::exception& error) {
    return report(error.what(), kSimulationFailed);
  }
}
