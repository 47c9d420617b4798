#pragma once

namespace fieldstep::bench {

/// Prints a table of the processor, and of the versions that were built with.
void printMachine();

}  // namespace fieldstep::bench
