#pragma once

#include <functional>

#include "scene/src/record/older_output.h"

namespace fieldstep::detail {

/// For the formats in which each step adds lines to one file.
class TextRecorder : public FileRecorder {
 public:
  TextRecorder(const std::filesystem::path& path, const Schedule& schedule)
      : FileRecorder(path, schedule), path_(path) {}

  void record(Rows& rows) final;

 protected:
  using TakeLine = std::function<void(std::string&)>;

  const std::filesystem::path& path() const { return path_; }

  /// The present step's lines, without their ends.
  virtual void forEachLine(Rows& rows, const TakeLine& take) = 0;
  /// Reads what forEachLine gave as one line, and sets its step. Returns false at the end.
  virtual bool readOlderLine(OlderOutput& older, std::string& line, std::uint64_t& step) = 0;

  /// Whether an older line tells of the same state as one of the present step.
  virtual bool agree(std::string_view older, std::string_view present) const {
    return older == present;
  }

  /// Writes the rest of its lines, up to the step at which this run starts.
  void keepOlderLines(OlderOutput& older, Rows& rows);

 private:
  std::filesystem::path path_;
};

}  // namespace fieldstep::detail
