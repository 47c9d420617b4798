#pragma once

#include <algorithm>
#include <memory>

#include "scene/src/record/rows.h"

namespace fieldstep::detail {

/// The step counts at which something is done during a run.
struct Schedule {
  std::uint64_t first = 0;  ///< Where the run starts: not 0 if it was resumed.
  std::uint64_t last = 0;
  /// With 0, only `last` is due. Otherwise so are `first` and each multiple of this.
  std::uint64_t every = 0;

  bool isDue(std::uint64_t step) const {
    return step == last || (every != 0 && (step == first || step % every == 0));
  }
  std::uint64_t nextAfter(std::uint64_t step) const {
    return every == 0 ? last : std::min(last, step - step % every + every);
  }
};

/// Writes one output as a run goes, in memory that does not grow with the run's length. Nothing
/// older is replaced before `finish`, and destroying it before then leaves nothing behind.
class Recorder {
 public:
  explicit Recorder(const Schedule& schedule) : schedule_(schedule) {}
  virtual ~Recorder() = default;

  const Schedule& schedule() const { return schedule_; }

  /// Is called once at each step that is due. A run that is stopped early calls it at that step.
  virtual void record(Rows& rows) = 0;
  /// Writes what is left. Every recorder is sealed before any finishes, so that a full disk
  /// replaces none of the older files.
  virtual void seal() {}
  virtual void finish() = 0;

 private:
  Schedule schedule_;
};

/// Each kind of output has such a function. `rows` shows the scene as the run starts.
using MakeRecorder = std::unique_ptr<Recorder>(const std::filesystem::path& path,
                                               const Schedule& schedule, Rows& rows);

MakeRecorder makeNpyRecorder;
MakeRecorder makeObjRecorder;
/// Records every step, unless the schedule has an interval.
MakeRecorder makeStatsRecorder;
MakeRecorder makeTableRecorder;
MakeRecorder makeVtkRecorder;

}  // namespace fieldstep::detail
