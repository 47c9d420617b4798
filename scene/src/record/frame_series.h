#pragma once

#include <functional>

#include "scene/src/output_file.h"
#include "scene/src/record/footprint.h"
#include "scene/src/record/recorder.h"

namespace fieldstep::detail {

/// Goes in a comment at the top of each frame. It tells a frame from a user's file of a like name,
/// and a resumed run which frames to keep.
std::string frameStampOf(const World& world);

/// A file for each recorded step. They gather in a hidden folder, and take the place of an older
/// series only on `commit`.
class FrameSeries {
 public:
  enum class Numbering { ByStep, Consecutive };

  struct Frame {
    std::uint64_t number = 0;
    std::uint64_t step = 0;
    double time = 0;
  };

  /// Refuses if a file that is not a frame has a name that this run may need.
  FrameSeries(FrameNames names, Numbering numbering, const Schedule& schedule);
  ~FrameSeries();
  FrameSeries(const FrameSeries&) = delete;
  FrameSeries& operator=(const FrameSeries&) = delete;

  const FrameNames& names() const { return names_; }
  /// The older frames that a resumed run adds to, in order.
  const std::vector<Frame>& kept() const { return kept_; }

  /// Has `write` fill a new frame, unless a kept one shows that step. Returns which it was.
  bool add(std::uint64_t step, const std::function<void(FileWriter&)>& write);
  void seal();
  void commit();

 private:
  std::vector<std::uint64_t> sortOlderFiles();
  void exchangeFrames();

  FrameNames names_;
  Numbering numbering_;
  Schedule schedule_;
  std::filesystem::path staging_;
  std::vector<Frame> kept_;
  std::vector<std::uint64_t> stale_;  // Frames' numbers, as the next are.
  std::vector<std::uint64_t> added_;
  std::optional<std::uint64_t> olderFirst_;  // The older frame of a resumed run's first step.
  std::uint64_t nextNumber_ = 0;
};

}  // namespace fieldstep::detail
