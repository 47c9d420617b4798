#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cli/src/commands.h"

namespace fieldstep::cli {

struct Launch;
struct MpiCalls;

/// The processes that share a sweep, or else this one alone.
class Cluster {
 public:
  /// Those that a launcher started together. One with a `shard` works alone, unless mpirun has
  /// given them all the same one. Throws if there are several without one, but MPI cannot join
  /// them.
  explicit Cluster(const std::optional<Shard>& shard);

  std::size_t rank() const { return rank_; }
  std::size_t size() const { return size_; }

  /// Every rank calls it. Rank 0 gets each one's bytes, and the others nothing.
  std::vector<std::vector<std::byte>> gather(std::span<const std::byte> own) const;

  /// Every rank calls it, and gets the bytes of rank 0.
  std::vector<std::byte> broadcast(std::vector<std::byte> bytes) const;

  /// A rank that exits without this makes mpirun end the others, which would wait for it.
  void leave() const;

 private:
  /// Returns why it could not, if so.
  std::optional<std::string> join(const Launch& launch);
  bool allHave(const Shard& shard) const;

  const MpiCalls* mpi_ = nullptr;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace fieldstep::cli
