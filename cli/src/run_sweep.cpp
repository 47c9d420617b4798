// Shares a sweep's worlds among ranks and threads, and writes their rows in order.

#include <deque>
#include <mutex>
#include <set>

#include "cli/src/console.h"
#include "cli/src/outputs.h"
#include "cli/src/progress_bar.h"
#include "cli/src/runs.h"
#include "cli/src/stop_signal.h"
#include "cli/src/sweep_checks.h"
#include "cli/src/sweep_row.h"
#include "kernel/src/error_list.h"
#include "kernel/src/hash_bytes.h"
#include "kernel/src/parallel.h"
#include "layouts/src/bytes.h"
#include "scene/src/output_file.h"

namespace fieldstep::cli {
namespace {

/// Ranks wait for one another, and rows are held in memory, only for a round of this many worlds.
constexpr std::uint64_t kWorldsPerRound = 16'384;

/// Every world would repeat the scene's warnings.
void warnOnceEach() {
  constexpr std::size_t kMostWarnings = 100;
  setWarningSink([given = std::make_shared<std::set<std::string>>()](std::string_view message) {
    if (given->size() < kMostWarnings && given->emplace(message).second) {
      tell("warning: " + std::string(message));
    }
  });
}

/// The table, on its way to the files or to standard output.
class ResultTable {
 public:
  explicit ResultTable(const RunOptions& options)
      : isPrinted_(options.outs.empty() && !options.json) {
    for (const std::string& out : options.outs) files_.emplace_back(out);
  }

  void add(std::string_view line) {
    hash_ = detail::hashBytes(std::as_bytes(std::span(line)), hash_);
    for (detail::OutputFile& file : files_) file.write(line);
    if (isPrinted_) print(line);
  }

  void commit() {
    for (detail::OutputFile& file : files_) file.seal();  // A full disk must replace none.
    for (detail::OutputFile& file : files_) file.commit();
  }

  std::uint64_t hash() const { return hash_; }

 private:
  bool isPrinted_;
  std::deque<detail::OutputFile> files_;
  std::uint64_t hash_ = 0;
};

/// This process's part of the work.
class SweepWorker {
 public:
  SweepWorker(const RunOptions& options, const detail::SceneFile& file, const detail::Sweep& sweep,
              std::shared_ptr<Executor> executor, std::uint64_t total)
      : steps_(options.steps),
        file_(file),
        sweep_(sweep),
        executor_(std::move(executor)),
        progress_("world", total) {}

  /// The rows of every `stride`th world from `first` to `end`, as bytes.
  std::vector<std::byte> run(std::uint64_t first, std::uint64_t end, std::uint64_t stride) {
    std::vector<SweepRow> rows(first < end ? (end - first + stride - 1) / stride : 0);
    // Too few worlds to go round take turns, and each is split among the threads.
    const bool isSplit = rows.size() < executor_->threadCount();
    const std::shared_ptr<Executor> serial = makeExecutor(1);
    detail::ErrorList errors;
    const auto runRange = [&](std::size_t begin, std::size_t past) noexcept {
      errors.guard(begin, [&] {
        detail::SceneFile file = takeFile();
        for (std::size_t i = begin; i < past && stopSignal() == 0; ++i) {
          rows[i] =
              runSweptWorld(sweep_, first + i * stride, file, steps_, isSplit ? executor_ : serial);
          const std::scoped_lock lock(mutex_);
          progress_.show(++done_);
        }
        const std::scoped_lock lock(mutex_);
        spareFiles_.push_back(std::move(file));
      });
    };
    detail::forEachRange(isSplit ? *serial : *executor_, rows.size(), rows.size(), runRange);
    for (const WorldError& error : errors.takeInOrder()) std::rethrow_exception(error.exception);

    detail::ByteWriter out;
    for (const SweepRow& row : rows) {
      out(row.counts);
      out.counted<char>(row.line);
    }
    return std::move(out.bytes);
  }

 private:
  /// To parse a long list of values again in each round would take quadratic time.
  detail::SceneFile takeFile() {
    const std::scoped_lock lock(mutex_);
    if (spareFiles_.empty()) return file_.fresh();
    detail::SceneFile file = std::move(spareFiles_.back());
    spareFiles_.pop_back();
    return file;
  }

  std::optional<std::uint64_t> steps_;
  const detail::SceneFile& file_;
  const detail::Sweep& sweep_;
  std::shared_ptr<Executor> executor_;
  std::mutex mutex_;
  std::vector<detail::SceneFile> spareFiles_;
  ProgressBar progress_;
  std::uint64_t done_ = 0;
};

/// Ranks are dealt their worlds in turn, so their rows are taken in turn.
void addRows(const std::vector<std::vector<std::byte>>& ofRanks, std::uint64_t count,
             ResultTable& table, Summary& summary, Summary::OfSweep& ofSweep) {
  std::vector<detail::ByteReader> readers(ofRanks.begin(), ofRanks.end());
  for (std::uint64_t i = 0; i < count; ++i) {
    detail::ByteReader& in = readers[i % readers.size()];
    const auto counts = in.read<SweepRow::Counts>();
    const std::vector<char> line = in.counted<char>();
    table.add({line.data(), line.size()});
    ofSweep.failed += counts.failed;
    summary.bodies += counts.bodies;
    summary.steps = std::max(summary.steps, counts.steps);
    summary.timing.bodySteps += counts.bodySteps;
  }
}

}  // namespace

std::optional<Summary> runSweep(const RunOptions& options, const detail::SceneFile& file,
                                const detail::Sweep& sweep,
                                const std::shared_ptr<Executor>& executor, const Cluster& cluster) {
  warnOnceEach();
  checkSweep(options, file, sweep, cluster);
  const Shard shard = options.shard.value_or(Shard{});
  const std::uint64_t begin = sweep.worldCount() * shard.index / shard.count;
  const std::uint64_t end = sweep.worldCount() * (shard.index + 1) / shard.count;

  catchStopSignals();
  std::optional<ResultTable> table;
  if (cluster.rank() == 0) table.emplace(options).add(sweepHeader(sweep));
  Summary summary{.threads = executor->threadCount(), .files = filesToWrite(options)};
  Summary::OfSweep ofSweep{.worlds = end - begin, .ranks = cluster.size()};
  const Stopwatch stopwatch;
  {
    SweepWorker worker(options, file, sweep, executor,
                       (end - begin + cluster.size() - 1) / cluster.size());
    for (std::uint64_t first = begin; first < end; first += kWorldsPerRound) {
      const std::uint64_t past = std::min(end, first + kWorldsPerRound);
      const std::vector<std::byte> own = worker.run(first + cluster.rank(), past, cluster.size());
      if (stopSignal() != 0)
        throw Stopped("stopped before the sweep's end, so no file was written");
      const std::vector<std::vector<std::byte>> ofRanks = cluster.gather(own);
      if (table) addRows(ofRanks, past - first, *table, summary, ofSweep);
    }
  }
  if (!table) return std::nullopt;
  table->commit();
  summary.timing.seconds = stopwatch.seconds();
  summary.hash = table->hash();
  summary.sweep = ofSweep;
  return summary;
}

}  // namespace fieldstep::cli
