#include "scene/src/record/frame_series.h"

#include <utility>

#include "layouts/src/text.h"
#include "scene/src/input_file.h"
#include "scene/src/record/older_output.h"

namespace fieldstep::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kStampStart = "fieldstep frame at step ";

std::optional<FrameSeries::Frame> readStamp(const fs::directory_entry& entry,
                                            std::uint64_t number) {
  std::error_code ignored;
  if (!fs::is_regular_file(entry.symlink_status(ignored))) return {};
  std::string top(160, '\0');
  std::ifstream(entry.path(), std::ios::binary).read(top.data(), std::ssize(top));
  const std::size_t start = top.find(kStampStart);
  if (start == std::string::npos) return {};
  std::string_view rest = std::string_view(top).substr(start + kStampStart.size());
  rest = rest.substr(0, rest.find('\n'));
  const std::optional<std::uint64_t> step = leadingCount(takeWord(rest));
  const bool hasTime = takeWord(rest) == "time";
  const std::optional<double> time = parseNumber(takeWord(rest));
  if (!step || !hasTime || !time) return {};
  return FrameSeries::Frame{number, *step, *time};
}

bool haveSameBytes(const fs::path& a, const fs::path& b) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream first = openOlder(a);
  std::ifstream second = openOlder(b);
  return std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

std::uint64_t frameCountOf(const Schedule& schedule) {
  if (schedule.every == 0 || schedule.first == schedule.last) return 1;
  return (schedule.last - 1) / schedule.every - schedule.first / schedule.every + 2;
}

}  // namespace

std::string frameStampOf(const World& world) {
  return std::string(kStampStart) + std::to_string(world.stepCount()) + ", time " +
         toText(world.time());
}

FrameSeries::FrameSeries(FrameNames names, Numbering numbering, const Schedule& schedule)
    : names_(std::move(names)), numbering_(numbering), schedule_(schedule) {
  std::error_code error;
  const fs::path folder = names_.folder.empty() ? "." : names_.folder;
  const bool hasFolder = fs::is_directory(folder, error);
  if (!hasFolder && fs::exists(fs::symlink_status(folder, error))) {
    failToWrite(names_.pattern(), folder.string() + " is not a folder");
  }
  const std::vector<std::uint64_t> strangers =
      hasFolder ? sortOlderFiles() : std::vector<std::uint64_t>();
  if (!kept_.empty()) nextNumber_ = kept_.back().number + 1;
  if (kept_.empty() && stale_.empty()) warnOfLateStart(names_.pattern(), schedule);

  const bool byStep = numbering_ == Numbering::ByStep;
  const std::uint64_t lowest = byStep ? schedule.first : nextNumber_;
  const std::uint64_t highest = byStep ? schedule.last : lowest + frameCountOf(schedule) - 1;
  for (const std::uint64_t number : strangers) {
    if (number < lowest || number > highest) continue;
    failToWrite(names_.folder / names_.nameOf(number),
                "something of that name is there, and it is not a frame of an earlier run");
  }

  // Within the folder if there is one, for it may be on another disk than its parent.
  staging_ = temporaryIn(hasFolder ? folder : folder.parent_path());
  if (!fs::create_directory(staging_, error)) failToWrite(names_.pattern(), error.message());
}

FrameSeries::~FrameSeries() {
  std::error_code ignored;
  if (!staging_.empty()) fs::remove_all(staging_, ignored);
}

/// Into kept and stale frames. Returns the numbers of those that only have a frame's name.
std::vector<std::uint64_t> FrameSeries::sortOlderFiles() {
  std::vector<std::uint64_t> strangers;
  const bool isResumed = schedule_.first != 0;
  std::optional<std::uint64_t> lastStep;
  std::error_code error;
  for (fs::directory_iterator entry(names_.folder / ".", error), end; entry != end;
       entry.increment(error)) {
    const std::optional<std::uint64_t> number = names_.numberOf(entry->path().filename());
    if (!number) continue;
    const std::optional<Frame> frame = readStamp(*entry, *number);
    if (!frame) {
      strangers.push_back(*number);
      continue;
    }
    lastStep = std::max(lastStep.value_or(0), frame->step);
    const bool isFirst = isResumed && frame->step == schedule_.first;
    if (isFirst) olderFirst_ = number;
    if (frame->step < schedule_.first || (isFirst && !schedule_.isDue(schedule_.first))) {
      kept_.push_back(*frame);
    } else {
      stale_.push_back(*number);
    }
  }
  if (error) failToWrite(names_.pattern(), error.message());
  std::sort(kept_.begin(), kept_.end(),
            [](const Frame& a, const Frame& b) { return a.number < b.number; });
  if (isResumed && lastStep) warnOfBadJoin(names_.pattern(), *lastStep, schedule_);
  return strangers;
}

bool FrameSeries::add(std::uint64_t step, const std::function<void(FileWriter&)>& write) {
  if (!kept_.empty() && kept_.back().step == step) return false;
  added_.push_back(numbering_ == Numbering::ByStep ? step : nextNumber_++);
  const std::string name = names_.nameOf(added_.back());
  FileWriter file(staging_ / name, names_.folder / name);
  write(file);
  file.close();
  if (step == schedule_.first && olderFirst_ &&
      !haveSameBytes(staging_ / name, names_.folder / names_.nameOf(*olderFirst_))) {
    refuseAnotherRun(names_.pattern(), schedule_);
  }
  return true;
}

/// Syncing each frame as it was written would make the run wait for the disk.
void FrameSeries::seal() {
  for (const std::uint64_t number : added_) {
    const std::string name = names_.nameOf(number);
    syncToDisk(staging_ / name, names_.folder / name);
  }
}

void FrameSeries::commit() {
  std::error_code error;
  if (fs::is_directory(names_.folder / ".", error)) {
    exchangeFrames();
  } else {
    fs::rename(staging_, names_.folder, error);
    if (error) failToWrite(names_.pattern(), error.message());
  }
  syncToDisk(names_.folder, names_.pattern());
}

/// Moves the stale frames out and the new ones in. If one cannot be moved, all go back.
void FrameSeries::exchangeFrames() {
  const auto endsOf = [&](std::size_t move) -> std::pair<fs::path, fs::path> {
    if (move < stale_.size()) {
      return {names_.folder / names_.nameOf(stale_[move]), staging_ / std::to_string(stale_[move])};
    }
    const std::string name = names_.nameOf(added_[move - stale_.size()]);
    return {staging_ / name, names_.folder / name};
  };
  for (std::size_t move = 0; move < stale_.size() + added_.size(); ++move) {
    const auto [from, to] = endsOf(move);
    std::error_code error;
    fs::rename(from, to, error);
    // The user may have cleared the older frames away during the run.
    if (!error || (move < stale_.size() && error == std::errc::no_such_file_or_directory)) continue;

    bool isUndone = true;
    while (move-- > 0) {
      const auto [origin, place] = endsOf(move);
      std::error_code undoing;
      fs::rename(place, origin, undoing);
      if (undoing && undoing != std::errc::no_such_file_or_directory) isUndone = false;
    }
    if (isUndone) failToWrite(names_.pattern(), error.message());
    failToWrite(names_.pattern(), error.message() + ". Some older frames are now in " +
                                      std::exchange(staging_, {}).string());
  }
}

}  // namespace fieldstep::detail
