#pragma once

// What the program needs of MPI. It is in a library of its own, which is loaded only under mpirun,
// so that the program starts where MPI is not installed.

namespace fieldstep::cli {

/// MPI itself ends the whole job if one of these fails.
struct MpiCalls {
  void (*join)(int* rank, int* size);
  /// These two fill their outputs on rank 0 alone.
  void (*gatherCounts)(int own, int* all);
  void (*gatherBytes)(const void* own, int count, void* all, const int* counts, const int* starts);
  /// From rank 0.
  void (*broadcast)(void* bytes, int count);
  void (*leave)();
};

/// The number rises when the struct changes, so that a stale library is not used.
inline constexpr const char* kMpiCallsSymbol = "fieldstep_mpi_calls_2";

}  // namespace fieldstep::cli
