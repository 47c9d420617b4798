#pragma once

// For the formats in which a file shows one step.

#include "scene/src/record/frame_series.h"

namespace fieldstep::detail {

using WriteFrame = void(FileWriter& file, Rows& rows);

/// The final state alone.
class FrameRecorder final : public FileRecorder {
 public:
  FrameRecorder(const std::filesystem::path& path, const Schedule& schedule, WriteFrame* write)
      : FileRecorder(path, schedule), write_(write) {}

  void record(Rows& rows) override { write_(file(), rows); }

 private:
  WriteFrame* write_;
};

class SeriesRecorder : public Recorder {
 public:
  SeriesRecorder(const std::filesystem::path& path, FindFootprint* footprint,
                 FrameSeries::Numbering numbering, const Schedule& schedule, WriteFrame* write)
      : Recorder(schedule),
        series_(footprint(path, true).frames.value(), numbering, schedule),
        footprint_(footprint),
        write_(write) {
    if (series_.continuesOlder()) joinOlderOutput();
  }

  void record(Rows& rows) final {
    series_.add(rows.world(), [&](FileWriter& file) { write_(file, rows); });
  }
  void keep(const RunPoint& point) final { series_.keep(point); }
  void seal() override { series_.seal(); }
  void finish() override { series_.commit(); }
  void finishAs(const std::filesystem::path& path) override {
    series_.commitAs(footprint_(path, true).frames.value());
  }

 protected:
  const FrameSeries& series() const { return series_; }

 private:
  FrameSeries series_;
  FindFootprint* footprint_;
  WriteFrame* write_;
};

}  // namespace fieldstep::detail
