#pragma once

namespace fieldstep::cli {

inline constexpr int kSimulationFailed = 1;
inline constexpr int kBadInput = 2;

/// Reads the command line and runs its subcommand. Returns the exit status, unless that throws.
int dispatch(int argc, char** argv);

}  // namespace fieldstep::cli
