#pragma once

// For the formats in which a file shows one step.

#include "scene/src/record/frame_series.h"

namespace fieldstep::detail {

using WriteFrame = void(FileWriter& file, Rows& rows);

/// The final state alone.
class FrameRecorder final : public Recorder {
 public:
  FrameRecorder(const std::filesystem::path& path, const Schedule& schedule, WriteFrame* write)
      : Recorder(schedule), file_(path), write_(write) {}

  void record(Rows& rows) override { write_(file_, rows); }
  void seal() override { file_.seal(); }
  void finish() override { file_.commit(); }

 private:
  OutputFile file_;
  WriteFrame* write_;
};

class SeriesRecorder : public Recorder {
 public:
  SeriesRecorder(const FrameNames& names, FrameSeries::Numbering numbering,
                 const Schedule& schedule, WriteFrame* write)
      : Recorder(schedule), series_(names, numbering, schedule), write_(write) {}

  void record(Rows& rows) override { addFrame(rows); }
  void seal() override { series_.seal(); }
  void finish() override { series_.commit(); }

 protected:
  const FrameSeries& series() const { return series_; }
  bool addFrame(Rows& rows) {
    return series_.add(rows.world().stepCount(), [&](FileWriter& file) { write_(file, rows); });
  }

 private:
  FrameSeries series_;
  WriteFrame* write_;
};

}  // namespace fieldstep::detail
