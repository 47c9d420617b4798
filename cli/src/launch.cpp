#include "cli/src/launch.h"

#include <cstdlib>
#include <initializer_list>

namespace fieldstep::cli {
namespace {

/// Of the first of those variables that is set.
std::optional<std::size_t> countIn(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::strtoul(value, nullptr, 10);
  }
  return std::nullopt;
}

}  // namespace

Launch Launch::ofThisProcess() {
  const std::size_t rank =
      countIn({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}).value_or(0);
  if (const auto size = countIn({"OMPI_COMM_WORLD_SIZE"})) return {By::Mpirun, rank, size};
  if (const auto size = countIn({"PMI_SIZE"})) {
    return {countIn({"MPI_LOCALNRANKS"}) ? By::Mpirun : By::Pmi, rank, size};
  }
  if (countIn({"PMIX_RANK"}))
    return {By::Pmix, rank, countIn({"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"})};
  const std::size_t tasks = countIn({"SLURM_STEP_NUM_TASKS"}).value_or(1);
  return tasks > 1 ? Launch{By::Slurm, rank, tasks} : Launch{};
}

}  // namespace fieldstep::cli
