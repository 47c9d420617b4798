#pragma once

#include <map>

#include "cli/src/summary.h"
#include "cli/src/sweep_checkpoint.h"

namespace fieldstep::cli {

/// Takes a sweep's rows in any order, and puts them in its table and its checkpoint. Only rank 0
/// has one.
class SweepTable {
 public:
  explicit SweepTable(const SweepTask& task);

  /// Those of --steps, or of the sweep that it resumes.
  std::optional<std::uint64_t> steps() const;
  /// Of the rows that it has.
  std::uint64_t count() const { return count_; }

  /// Takes the rows before `end` from the checkpoint that it resumes, and returns their worlds.
  std::vector<std::uint64_t> recall(std::uint64_t end);
  void add(std::vector<SweepRow> rows);

  /// Once it has every row. The summary lacks the threads and the seconds.
  Summary finish();
  /// Keeps the rows that it has, and returns a message that says where.
  std::string stop();

 private:
  void place(SweepRow row);
  void write(std::string_view line);
  void save();

  const SweepTask& task_;
  SweepMark mark_;
  std::optional<SweepCheckpointReader> resumed_;
  std::optional<SweepCheckpointWriter> checkpoint_;
  std::deque<detail::OutputFile> files_;
  std::map<std::uint64_t, std::string> waiting_;  // Lines that come after a missing one.
  std::uint64_t nextWorld_;
  std::uint64_t count_ = 0;
  std::uint64_t unsaved_ = 0;
  Stopwatch sinceSave_;
  Summary summary_;
  std::uint64_t failed_ = 0;
};

}  // namespace fieldstep::cli
