#pragma once

#include <algorithm>
#include <memory>

#include "scene/src/output_file.h"
#include "scene/src/record/rows.h"

namespace fieldstep::detail {

/// The step counts at which something is done during a run.
struct Schedule {
  std::uint64_t first = 0;  ///< Where the run starts: not 0 if it was resumed.
  std::uint64_t last = 0;
  /// With 0, only `last` is due. Otherwise so are `first` and each multiple of this.
  std::uint64_t every = 0;
  std::uint64_t sceneHash = 0;  ///< As RunMark::startHash.
  bool wasCutShort = false;     ///< The run that this one resumes had not reached its end.
  bool skipsFirst = false;      ///< `first` is due only if it is a multiple.

  RunPoint start() const { return {sceneHash, first}; }
  bool isDue(std::uint64_t step) const {
    return step == last || (every != 0 && ((step == first && !skipsFirst) || step % every == 0));
  }
  std::uint64_t nextAfter(std::uint64_t step) const {
    return every == 0 ? last : std::min(last, step - step % every + every);
  }
};

/// Writes one output as a run goes, in memory that does not grow with the run's length. Nothing
/// older is replaced before `finish`. Destroying it before then leaves only what was kept.
class Recorder {
 public:
  explicit Recorder(const Schedule& schedule) : schedule_(schedule) {}
  virtual ~Recorder() = default;

  const Schedule& schedule() const { return schedule_; }

  /// Is called once at each step that is due. A run that is stopped early calls it at that step.
  virtual void record(Rows& rows) = 0;
  /// Is called before a checkpoint is saved, for a run that resumes it to add to.
  virtual void keep(const RunPoint& point) = 0;
  /// Writes what is left. Every recorder is sealed before any finishes, so that a full disk
  /// replaces none of the older files.
  virtual void seal() = 0;
  virtual void finish() = 0;
  /// In place of `finish`, for a run that has failed: as if `path` had been the output's name.
  virtual void finishAs(const std::filesystem::path& path) = 0;

 protected:
  /// The place at which a run was cut short leaves no trace in the output that goes on from it.
  void joinOlderOutput() { schedule_.skipsFirst = schedule_.wasCutShort; }

 private:
  Schedule schedule_;
};

/// One that writes a single file.
class FileRecorder : public Recorder {
 public:
  FileRecorder(const std::filesystem::path& path, const Schedule& schedule)
      : Recorder(schedule), file_(path) {}

  void keep(const RunPoint& point) final { file_.keep(point); }
  void seal() override { file_.seal(); }
  void finish() final { file_.commit(); }
  void finishAs(const std::filesystem::path& path) final { file_.commitAs(path); }

 protected:
  OutputFile& file() { return file_; }

 private:
  OutputFile file_;
};

/// Each kind of output has such a function. `rows` shows the scene as the run starts.
using MakeRecorder = std::unique_ptr<Recorder>(const std::filesystem::path& path,
                                               const Schedule& schedule, Rows& rows);

MakeRecorder makeNpyRecorder;
MakeRecorder makeObjRecorder;
MakeRecorder makeTableRecorder;
MakeRecorder makeVtkRecorder;
MakeRecorder makeXyzRecorder;
// These record every step, unless the schedule has an interval.
MakeRecorder makeJointRecorder;
MakeRecorder makeStatsRecorder;

}  // namespace fieldstep::detail
