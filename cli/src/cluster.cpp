#include "cli/src/cluster.h"

#include <algorithm>
#include <climits>
#include <functional>

#include <dlfcn.h>

#include "cli/src/launch.h"
#include "cli/src/mpi_plugin.h"
#include "fieldstep/error.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::cli {
namespace {

[[noreturn]] void refuseCluster(const std::string& cause) {
  throw Error(ErrorCode::InvalidState,
              "cannot share the sweep among MPI ranks: " + cause + ". --shard I/N needs no MPI");
}

}  // namespace

Cluster::Cluster(const std::optional<Shard>& shard) {
  const Launch launch = Launch::ofThisProcess();
  if (launch.by == Launch::By::Slurm && !shard && launch.rank == 0) {
    detail::warn(
        "srun has started several tasks without MPI, so each runs the whole sweep. To share "
        "it, use srun --mpi=pmix, or give each task its --shard");
  }
  if (!launch.offersMpi() || (shard && launch.by != Launch::By::Mpirun)) return;
  const std::optional<std::string> fault = join(launch);
  const bool mayBeAlone = shard || (!launch.size && launch.rank == 0);
  if (fault && !mayBeAlone) refuseCluster(*fault);
  if (!fault && (!shard || allHave(*shard))) return;
  leave();
  mpi_ = nullptr;
  rank_ = 0;
  size_ = 1;
}

std::optional<std::string> Cluster::join(const Launch& launch) {
  // Open MPI's own plugins look for its symbols among the global ones.
  void* library = dlopen(FIELDSTEP_MPI_PLUGIN, RTLD_NOW | RTLD_GLOBAL);
  if (library != nullptr) mpi_ = static_cast<const MpiCalls*>(dlsym(library, kMpiCallsSymbol));
  if (mpi_ == nullptr) {
    return std::string("MPI, or fieldstep's part for it, is not installed (") + dlerror() + ')';
  }
  mpi_->join(&rank_, &size_);
  if (size() == launch.size.value_or(size()) && size() > launch.rank) return std::nullopt;
  return "this launcher does not suit the MPI that fieldstep was built with";
}

bool Cluster::allHave(const Shard& shard) const {
  const auto all = gather(std::as_bytes(std::span(&shard, 1)));
  const bool areSame = std::adjacent_find(all.begin(), all.end(), std::not_equal_to()) == all.end();
  return !broadcast(std::vector<std::byte>(areSame ? 1 : 0)).empty();
}

std::vector<std::byte> Cluster::broadcast(std::vector<std::byte> bytes) const {
  if (mpi_ == nullptr) return bytes;
  auto count = static_cast<int>(bytes.size());
  mpi_->broadcast(&count, sizeof count);
  bytes.resize(count);
  mpi_->broadcast(bytes.data(), count);
  return bytes;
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
