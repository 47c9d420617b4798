#include "cli/src/sweep_table.h"

#include <fstream>

#include "cli/src/console.h"
#include "cli/src/outputs.h"
#include "kernel/src/state/hash_bytes.h"

namespace fieldstep::cli {
namespace {

/// Removes the table of a stopped sweep, if the whole one has each of its lines.
void removeIfSuperseded(const std::filesystem::path& partial, const std::filesystem::path& whole) {
  std::ifstream part(partial);
  std::ifstream all(whole);
  std::string wanted;
  if (!std::getline(part, wanted)) return;
  for (std::string line; std::getline(all, line);) {
    if (line != wanted || std::getline(part, wanted)) continue;
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    return;
  }
}

}  // namespace

SweepTable::SweepTable(const SweepTask& task) : task_(task), nextWorld_(task.firstWorld()) {
  const RunOptions& options = task.options;
  mark_.steps = options.steps.value_or(SweepMark::kScenesSteps);
  if (options.save || options.resume) mark_ = SweepMark::of(task);
  if (options.resume) resumed_.emplace(*options.resume, mark_, task.sweep.keys().size());
  clearLeftovers(options, detail::Leftovers::Unkept);
  if (options.save) checkpoint_.emplace(*options.save, mark_);
  if (checkpoint_ && options.resume) {
    SweepCheckpointReader older(*options.resume, mark_, task.sweep.keys().size());
    for (std::vector<SweepRow> rows; !(rows = older.readBlock()).empty();) checkpoint_->add(rows);
  }
  for (const std::string& out : options.outs) files_.emplace_back(out);
  write(sweepHeader(task.sweep));
}

std::optional<std::uint64_t> SweepTable::steps() const {
  return mark_.steps != SweepMark::kScenesSteps ? std::optional(mark_.steps) : std::nullopt;
}

std::vector<std::uint64_t> SweepTable::recall(std::uint64_t end) {
  std::vector<std::uint64_t> worlds;
  if (!resumed_) return worlds;
  for (SweepRow& row : resumed_->readBefore(end)) {
    worlds.push_back(row.world);
    row.counts.bodySteps = 0;  // The throughput is this run's.
    place(std::move(row));
  }
  return worlds;
}

void SweepTable::add(std::vector<SweepRow> rows) {
  if (checkpoint_) {
    checkpoint_->add(rows);
    unsaved_ += rows.size();
    const Interval interval = task_.options.saveEvery.value_or(Interval{});
    if (unsaved_ != 0 && unsaved_ >= interval.steps && sinceSave_.seconds() >= interval.seconds)
      save();
  }
  for (SweepRow& row : rows) place(std::move(row));
}

void SweepTable::save() {
  if (checkpoint_) checkpoint_->save();
  unsaved_ = 0;
  sinceSave_ = {};
}

void SweepTable::place(SweepRow row) {
  ++count_;
  failed_ += row.counts.failed;
  summary_.bodies += row.counts.bodies;
  summary_.steps = std::max(summary_.steps, row.counts.steps);
  summary_.timing.bodySteps += row.counts.bodySteps;
  waiting_.emplace(row.world, std::move(row.line));
  for (; !waiting_.empty() && waiting_.begin()->first == nextWorld_; ++nextWorld_) {
    write(waiting_.extract(waiting_.begin()).mapped());
  }
}

void SweepTable::write(std::string_view line) {
  summary_.hash = detail::hashBytes(std::as_bytes(std::span(line)), summary_.hash);
  for (detail::OutputFile& file : files_) file.write(line);
  if (files_.empty() && !task_.options.json) print(line);
}

Summary SweepTable::finish() {
  const RunOptions& options = task_.options;
  save();
  for (detail::OutputFile& file : files_) file.seal();  // A full disk must replace none.
  for (detail::OutputFile& file : files_) file.commit();
  for (const std::string& out : options.outs) {
    if (options.resume) removeIfSuperseded(partialNameOf(out, options, task_.dataFiles), out);
  }
  summary_.files = filesToWrite(options);
  summary_.sweep = {count_, failed_, task_.cluster.size()};
  return summary_;
}

std::string SweepTable::stop() {
  const RunOptions& options = task_.options;
  save();
  recall(task_.endWorld());
  for (const auto& [world, line] : waiting_) write(line);
  std::string message = "stopped with " + withCommas(count_) + " of " +
                        withCommas(task_.endWorld() - task_.firstWorld()) + " worlds finished";
  for (std::size_t i = 0; i < files_.size() && count_ != 0; ++i) {
    const std::filesystem::path partial = partialNameOf(options.outs[i], options, task_.dataFiles);
    files_[i].commitAs(partial);
    message += (i == 0 ? ". Their rows are in " : ", ") + partial.string();
  }
  return message + (options.save ? ". To go on, add --resume " + *options.save
                                 : ". With --save FILE, a stopped sweep can be resumed");
}

}  // namespace fieldstep::cli
