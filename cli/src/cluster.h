#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace fieldstep::cli {

struct MpiCalls;

/// The processes that mpirun started together, or else this one alone.
class Cluster {
 public:
  /// As the launcher's environment tells.
  static std::size_t launchedRanks();

  /// Throws if there are several, but MPI cannot be loaded.
  Cluster();

  std::size_t rank() const { return rank_; }
  std::size_t size() const { return size_; }

  /// Every rank calls it. Rank 0 gets each one's bytes, and the others nothing.
  std::vector<std::vector<std::byte>> gather(std::span<const std::byte> own) const;

  /// A rank that exits without this makes mpirun end the others, which would wait for it.
  void leave() const;

 private:
  const MpiCalls* mpi_ = nullptr;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace fieldstep::cli
