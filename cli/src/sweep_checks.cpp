#include "cli/src/sweep_checks.h"

#include <algorithm>

#include "fieldstep/version.h"
#include "kernel/src/state/hash_bytes.h"
#include "layouts/src/bytes.h"
#include "scene/src/section.h"

namespace fieldstep::cli {
namespace {

/// What came of loading one world.
struct Trial {
  std::optional<std::uint64_t> stateHash;
  std::string fault;
  bool isUnknownKey = false;
};

/// With no `world`, it is the scene apart from its sweep.
Trial tryLoading(const detail::SceneFile& file, const detail::Sweep& sweep,
                 std::optional<std::uint64_t> world) {
  try {
    detail::SceneFile chosen = file.fresh();
    world ? sweep.choose(*world, chosen) : sweep.chooseNone(chosen);
    return {.stateHash = chosen.load().scene.world.stateHash()};
  } catch (const detail::UnknownKey& error) {
    return {.fault = error.what(), .isUnknownKey = true};
  } catch (const Error& error) {
    return {.fault = error.what()};
  } catch (const std::bad_alloc&) {
    return {.fault = "out of memory"};
  }
}

/// Returns the state hash of a world that loads, or 0 if the swept values may be why none did.
std::uint64_t refuseBrokenScene(const detail::SceneFile& file, const detail::Sweep& sweep) {
  // A bad value hides any later fault, and is most often at an end of its range.
  std::vector<Trial> trials;
  for (const std::uint64_t world :
       {std::uint64_t{0}, sweep.worldCount() / 2, sweep.worldCount() - 1}) {
    const Trial& trial = trials.emplace_back(tryLoading(file, sweep, world));
    if (trial.stateHash) return *trial.stateHash;
  }
  // The scene alone may fail sooner, for want of a key that only the sweep gives.
  const Trial alone = tryLoading(file, sweep, std::nullopt);
  for (const Trial& trial : trials) {
    const auto isSame = [&](const Trial& other) { return other.fault == trial.fault; };
    const bool heedsNoValue = !alone.stateHash && !sweep.isBlamedIn(trial.fault) &&
                              std::all_of(trials.begin(), trials.end(), isSame);
    if (trial.isUnknownKey || isSame(alone) || heedsNoValue) {
      throw Error(ErrorCode::InvalidFile, trial.fault);
    }
  }
  return 0;
}

}  // namespace

void checkSweep(const SweepTask& asked) {
  const auto& [options, file, sweep, dataFiles, cluster] = asked;
  detail::ByteWriter task;
  task(refuseBrokenScene(file, sweep), options.steps.value_or(UINT64_MAX));
  task.counted<char>(version());
  task.counted<char>(file.text());
  for (const std::string& setting : options.settings) task.counted<char>(setting);

  // A stale copy on one machine would mix two sweeps in one table, or leave a rank waiting.
  const std::uint64_t hash = detail::hashBytes(task.bytes);
  const auto hashes = cluster.gather(std::as_bytes(std::span(&hash, 1)));
  for (std::size_t rank = 1; rank < hashes.size(); ++rank) {
    if (hashes[rank] == hashes[0]) continue;
    throw Error(ErrorCode::InvalidArgument,
                "rank " + std::to_string(rank) +
                    " has another sweep than rank 0. All need the same scene, data files, --set, "
                    "--steps and version of fieldstep");
  }
}

}  // namespace fieldstep::cli
