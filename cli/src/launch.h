#pragma once

#include <cstddef>
#include <optional>

namespace fieldstep::cli {

/// What the environment tells of how this process was started.
struct Launch {
  enum class By {
    Shell,
    Mpirun,  ///< Open MPI's, or MPICH's.
    Pmi,     ///< As under `srun --mpi=pmi2`.
    Pmix,    ///< As under `srun --mpi=pmix`.
    Slurm,   ///< As one task of several, with no MPI.
  };

  static Launch ofThisProcess();

  bool offersMpi() const { return by != By::Shell && by != By::Slurm && size != 1; }

  By by = By::Shell;
  std::size_t rank = 0;
  std::optional<std::size_t> size = 1;  ///< Under PMIx, it may be that only MPI can tell.
};

}  // namespace fieldstep::cli
