#include "cli/src/mpi_plugin.h"

#include <mpi.h>

namespace {

void join(int* rank, int* size) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, size);
}

void gatherCounts(int own, int* all) {
  MPI_Gather(&own, 1, MPI_INT, all, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

void gatherBytes(const void* own, int count, void* all, const int* counts, const int* starts) {
  MPI_Gatherv(own, count, MPI_BYTE, all, counts, starts, MPI_BYTE, 0, MPI_COMM_WORLD);
}

void broadcast(void* bytes, int count) { MPI_Bcast(bytes, count, MPI_BYTE, 0, MPI_COMM_WORLD); }

void leave() { MPI_Finalize(); }

}  // namespace

extern "C" const fieldstep::cli::MpiCalls fieldstep_mpi_calls_2{join, gatherCounts, gatherBytes,
                                                                broadcast, leave};
