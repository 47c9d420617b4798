#pragma once

#include <functional>

#include "scene/src/output_file.h"
#include "scene/src/record/footprint.h"
#include "scene/src/record/recorder.h"

namespace fieldstep::detail {

/// Goes in a comment at the top of each frame. It tells a frame from a user's file of a like name,
/// and a resumed run which frames to keep.
std::string frameStampOf(const World& world);
/// Follows it in a frame that shows rotations.
inline constexpr const char* kRotationStamp = " with rotations";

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

  const FrameNames& names() const { return names_; }
  /// Whether a resumed run has found older frames.
  bool continuesOlder() const { return continuesOlder_; }
  /// In order, with the older ones that a resumed run adds to.
  std::vector<Frame> frames() const;

  /// Has `write` fill a frame of the present step, unless an older one shows it.
  void add(const World& world, const std::function<void(FileWriter&)>& write);
  void keep(const RunPoint& point);
  void seal();
  void commit();
  /// Makes the frames a series of those names too.
  void commitAs(const FrameNames& names) const;

 private:
  void takeOver(const std::filesystem::path& target, const KeptFile& kept);
  std::vector<std::uint64_t> sortOlderFiles();
  void exchangeFrames();
  std::filesystem::path placeOf(std::uint64_t number) const;
  std::filesystem::path stagedPlaceOf(std::uint64_t number) const;

  FrameNames names_;
  Numbering numbering_;
  Schedule schedule_;
  std::optional<HiddenFile> staging_;
  std::uint64_t replacesFrom_;  // The step from which older frames are stale.
  std::vector<Frame> older_;    // Those in the folder that stay.
  std::vector<Frame> staged_;
  std::size_t synced_ = 0;                   // Of the staged ones.
  std::vector<std::uint64_t> stale_;         // Frames' numbers, as the next are.
  std::optional<std::uint64_t> olderFirst_;  // The older frame of a resumed run's first step.
  std::uint64_t nextNumber_ = 0;
  bool continuesOlder_ = false;
};

}  // namespace fieldstep::detail
