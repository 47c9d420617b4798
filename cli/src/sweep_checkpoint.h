#pragma once

// A sweep's checkpoint: a head, and then blocks of finished rows. docs/snapshots.md gives the
// layout.

#include <deque>

#include "cli/src/sweep_row.h"
#include "cli/src/sweep_task.h"
#include "scene/src/input_file.h"
#include "scene/src/output_file.h"

namespace fieldstep::cli {

/// What a checkpoint must share with the sweep that resumes it.
struct SweepMark {
  /// Reads all the data files.
  static SweepMark of(const SweepTask& task);

  static constexpr std::uint64_t kScenesSteps = UINT64_MAX;

  /// Of the values that were typed and the data files' bytes, and so of no default.
  std::uint64_t sceneHash = 0;
  Shard shard;
  std::uint64_t steps = kScenesSteps;  ///< Those of --steps.
};

/// Its calls throw FileAccess or InvalidFile.
class SweepCheckpointReader {
 public:
  /// Refuses one that does not go with `wanted`, which takes its steps if it has none.
  SweepCheckpointReader(const std::filesystem::path& path, SweepMark& wanted, std::size_t keyCount);

  /// The next block's rows. None at the end, or where a kill has torn a block.
  std::vector<SweepRow> readBlock();
  /// The rows that are next in the file, while they are of worlds before `end`.
  std::vector<SweepRow> readBefore(std::uint64_t end);

 private:
  detail::InputFile file_;
  std::size_t keyCount_;
  std::deque<SweepRow> ahead_;
  bool hasEnded_ = false;
};

class SweepCheckpointWriter {
 public:
  /// An older file stays until `save` is first called.
  SweepCheckpointWriter(std::filesystem::path path, const SweepMark& mark);

  void add(std::span<const SweepRow> rows);
  /// Waits until all that was added is on the disk.
  void save();

 private:
  std::filesystem::path path_;
  std::optional<detail::OutputFile> beginning_;
  std::optional<detail::FileWriter> rest_;
};

}  // namespace fieldstep::cli
