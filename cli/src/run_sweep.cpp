// Shares a sweep's worlds among ranks, which send their rows to the first.

#include <set>

#include "cli/src/console.h"
#include "cli/src/progress_bar.h"
#include "cli/src/runs.h"
#include "cli/src/stop_signal.h"
#include "cli/src/sweep_checks.h"
#include "cli/src/sweep_table.h"
#include "cli/src/sweep_worker.h"

namespace fieldstep::cli {
namespace {

/// Ranks wait for one another, and rows are held in memory, only for a round of this many worlds.
constexpr std::uint64_t kWorldsPerRound = 16'384;
/// Well within the second that mpirun leaves between SIGTERM and SIGKILL.
constexpr std::chrono::milliseconds kTimeBetweenReports{200};

/// Every world would repeat the scene's warnings.
void warnOnceEach() {
  constexpr std::size_t kMostWarnings = 100;
  setWarningSink([given = std::make_shared<std::set<std::string>>()](std::string_view message) {
    if (given->size() < kMostWarnings && given->emplace(message).second) {
      tell("warning: " + std::string(message));
    }
  });
}

template <class T>
T ofFirstRank(const Cluster& cluster, const T& own) {
  detail::ByteWriter out;
  out(own);
  return detail::ByteReader(cluster.broadcast(std::move(out.bytes))).read<T>();
}

class SweepRun {
 public:
  SweepRun(const SweepTask& task, SweepTable* table, const std::shared_ptr<Executor>& executor)
      : task_(task),
        cluster_(task.cluster),
        table_(table),
        worker_(task, ofFirstRank(cluster_, table != nullptr ? table->steps() : std::nullopt),
                executor),
        progress_("world", task.endWorld() - task.firstWorld()) {}

  /// Returns the signal that stopped it on any rank, or 0.
  int go() {
    const std::uint64_t end = task_.endWorld();
    for (std::uint64_t first = task_.firstWorld(); first < end; first += kWorldsPerRound) {
      worker_.start(ownWorlds(first, std::min(end, first + kWorldsPerRound)));
      Status status;
      while (!status.isDone) status = report();
      if (status.signal != 0) return status.signal;
    }
    return 0;
  }

 private:
  struct Status {
    int signal = 0;
    bool isDone = false;
  };

  /// Ranks are dealt in turn those that no checkpoint has.
  std::vector<std::uint64_t> ownWorlds(std::uint64_t first, std::uint64_t end) {
    std::vector<std::byte> isFinished(end - first);
    if (table_ != nullptr) {
      for (const std::uint64_t world : table_->recall(end))
        isFinished.at(world - first) = std::byte{1};
    }
    isFinished = cluster_.broadcast(std::move(isFinished));
    std::vector<std::uint64_t> own;
    std::size_t dealt = 0;
    for (std::uint64_t world = first; world < end; ++world) {
      if (isFinished[world - first] != std::byte{0}) continue;
      if (dealt++ % cluster_.size() == cluster_.rank()) own.push_back(world);
    }
    return own;
  }

  /// Every rank hands in its new rows, and learns how all stand.
  Status report() {
    const auto [rows, isDone] = worker_.collect(kTimeBetweenReports);
    detail::ByteWriter own;
    own(stopSignal(), isDone);
    writeRows(own, rows);

    Status all{.isDone = true};
    std::vector<SweepRow> allRows;
    for (const std::vector<std::byte>& ofRank : cluster_.gather(own.bytes)) {
      detail::ByteReader in(ofRank);
      all.signal = std::max(all.signal, in.read<int>());
      all.isDone &= in.read<bool>();
      for (SweepRow& row : readRows(in)) allRows.push_back(std::move(row));
    }
    if (table_ != nullptr) {
      table_->add(std::move(allRows));
      progress_.show(table_->count());
    }
    all = ofFirstRank(cluster_, all);
    if (all.signal != 0) requestStop(all.signal);
    return all;
  }

  const SweepTask& task_;
  const Cluster& cluster_;
  SweepTable* table_;  // Null on all ranks but the first.
  SweepWorker worker_;
  ProgressBar progress_;
};

}  // namespace

std::optional<Summary> runSweep(const SweepTask& task, const std::shared_ptr<Executor>& executor) {
  warnOnceEach();
  checkSweep(task);
  catchStopSignals();
  std::optional<SweepTable> table;
  if (task.cluster.rank() == 0) table.emplace(task);
  const Stopwatch stopwatch;
  const int signal = SweepRun(task, table ? &*table : nullptr, executor).go();

  const bool isWhole = table && table->count() == task.endWorld() - task.firstWorld();
  if (signal != 0 && !ofFirstRank(task.cluster, isWhole)) {
    if (table) tell(table->stop());  // Now, since mpirun ends every rank once one has exited.
    task.cluster.leave();
    throw Stopped(signal, "");
  }
  std::optional<Summary> summary;
  if (table) {
    summary = table->finish();
    summary->threads = executor->threadCount();
    summary->timing.seconds = stopwatch.seconds();
  }
  task.cluster.leave();
  return summary;
}

}  // namespace fieldstep::cli
