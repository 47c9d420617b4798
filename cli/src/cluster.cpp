#include "cli/src/cluster.h"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include <dlfcn.h>

#include "cli/src/mpi_plugin.h"
#include "fieldstep/error.h"

namespace fieldstep::cli {
namespace {

[[noreturn]] void refuseCluster(const std::string& cause) {
  throw Error(ErrorCode::InvalidState,
              "cannot share the sweep among MPI ranks: " + cause + ". --shard I/N needs no MPI");
}

}  // namespace

std::size_t Cluster::launchedRanks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::max(std::strtol(size, nullptr, 10), 1L);
  }
  return 1;
}

Cluster::Cluster() {
  if (launchedRanks() == 1) return;
  // Open MPI's own plugins look for its symbols among the global ones.
  void* library = dlopen(FIELDSTEP_MPI_PLUGIN, RTLD_NOW | RTLD_GLOBAL);
  if (library != nullptr) mpi_ = static_cast<const MpiCalls*>(dlsym(library, kMpiCallsSymbol));
  if (mpi_ == nullptr) {
    refuseCluster(std::string("MPI, or fieldstep's part for it, is not installed (") + dlerror() +
                  ')');
  }
  mpi_->join(&rank_, &size_);
  if (size() != launchedRanks())
    refuseCluster("this mpirun is not of the MPI that fieldstep was built with");
}

std::vector<std::vector<std::byte>> Cluster::gather(std::span<const std::byte> own) const {
  if (mpi_ == nullptr) return {{own.begin(), own.end()}};
  if (own.size() > INT_MAX / size()) refuseCluster("its rows are too long");
  std::vector<int> counts(size());
  mpi_->gatherCounts(static_cast<int>(own.size()), counts.data());
  std::vector<int> starts{0};
  for (const int count : counts) starts.push_back(starts.back() + count);
  std::vector<std::byte> all(starts.back());
  mpi_->gatherBytes(own.data(), static_cast<int>(own.size()), all.data(), counts.data(),
                    starts.data());

  std::vector<std::vector<std::byte>> ofRanks;
  for (int rank = 0; rank_ == 0 && rank < size_; ++rank) {
    ofRanks.emplace_back(all.begin() + starts[rank], all.begin() + starts[rank + 1]);
  }
  return ofRanks;
}

void Cluster::leave() const {
  if (mpi_ != nullptr) mpi_->leave();
}

}  // namespace fieldstep::cli
