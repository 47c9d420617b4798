#include "scene/src/record/frame_series.h"

#include <utility>

#include "layouts/src/support/text.h"
#include "scene/src/input_file.h"
#include "scene/src/record/older_output.h"

namespace fieldstep::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kStampStart = "fieldstep frame at step ";

std::string topOf(const fs::path& frame) {
  std::string top(160, '\0');
  std::ifstream(frame, std::ios::binary).read(top.data(), std::ssize(top));
  return top;
}

std::optional<FrameSeries::Frame> readStamp(const fs::directory_entry& entry,
                                            std::uint64_t number) {
  std::error_code ignored;
  if (!fs::is_regular_file(entry.symlink_status(ignored))) return {};
  const std::string top = topOf(entry.path());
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

/// A series that was begun without rotations may gain them, and then cannot be compared.
bool showsAnotherState(const fs::path& frame, const fs::path& older) {
  const auto hasRotations = [](const fs::path& path) {
    return topOf(path).find(kRotationStamp) != std::string::npos;
  };
  if (hasRotations(frame) && !hasRotations(older)) return false;
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream first = openOlder(frame);
  std::ifstream second = openOlder(older);
  return !std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

void sortByNumber(std::vector<FrameSeries::Frame>& frames) {
  std::sort(frames.begin(), frames.end(), [](auto a, auto b) { return a.number < b.number; });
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
    : names_(std::move(names)),
      numbering_(numbering),
      schedule_(schedule),
      replacesFrom_(schedule.first) {
  const auto [inFolder, folder] = names_.hiddenTargets();
  std::error_code error;
  const bool hasFolder = fs::is_directory(folder, error);
  if (!hasFolder && fs::exists(folder, error)) {
    failToWrite(names_.pattern(), names_.folder.string() + " is not a folder");
  }
  for (const fs::path& target : {inFolder, folder}) {
    if (schedule.first == 0 || staging_) break;
    if (const auto kept = findKept(target, schedule.start())) takeOver(target, *kept);
  }
  const std::vector<std::uint64_t> strangers =
      hasFolder ? sortOlderFiles() : std::vector<std::uint64_t>();
  if (const std::vector<Frame> all = frames(); !all.empty()) nextNumber_ = all.back().number + 1;
  if (!continuesOlder_) warnOfLateStart(names_.pattern(), schedule);

  const bool byStep = numbering_ == Numbering::ByStep;
  const std::uint64_t lowest = byStep ? schedule.first : nextNumber_;
  const std::uint64_t highest = byStep ? schedule.last : lowest + frameCountOf(schedule) - 1;
  for (const std::uint64_t number : strangers) {
    if (number < lowest || number > highest) continue;
    failToWrite(placeOf(number),
                "something of that name is there, and it is not a frame of an earlier run");
  }
  for (const std::uint64_t number : stale_) replaceableTarget(placeOf(number));
  if (!staging_) {
    staging_.emplace(hasFolder ? inFolder : folder, HiddenFile::Kind::Folder, names_.pattern());
  }
}

fs::path FrameSeries::placeOf(std::uint64_t number) const {
  return names_.folder / names_.nameOf(number);
}

fs::path FrameSeries::stagedPlaceOf(std::uint64_t number) const {
  return staging_->path() / names_.nameOf(number);
}

/// Goes on in the hidden folder of a run that was killed.
void FrameSeries::takeOver(const fs::path& target, const KeptFile& kept) {
  continuesOlder_ = true;
  replacesFrom_ = std::min(kept.extent, schedule_.first);
  staging_.emplace(target, kept, names_.pattern());
  staging_->keep(schedule_.start(), replacesFrom_);
  std::vector<fs::path> unwanted;
  std::error_code error;
  for (fs::directory_iterator entry(staging_->path(), error), end; entry != end;
       entry.increment(error)) {
    const std::optional<std::uint64_t> number = names_.numberOf(entry->path().filename());
    const std::optional<Frame> frame = number ? readStamp(*entry, *number) : std::nullopt;
    if (frame && frame->step < schedule_.first) {
      staged_.push_back(*frame);
    } else {
      unwanted.push_back(entry->path());
    }
  }
  for (const fs::path& path : unwanted) {
    if (!error) fs::remove(path, error);
  }
  if (error) failToWrite(names_.pattern(), error.message());
  sortByNumber(staged_);
  synced_ = staged_.size();
}

/// Into those that stay and stale ones. Returns the numbers of those that only have a frame's name.
std::vector<std::uint64_t> FrameSeries::sortOlderFiles() {
  std::vector<std::uint64_t> strangers;
  const bool joinsFolder = schedule_.first != 0 && !staging_;
  const bool keepsFirst = !schedule_.isDue(schedule_.first) && !schedule_.wasCutShort;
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
    const bool isFirst = joinsFolder && frame->step == schedule_.first;
    if (isFirst) olderFirst_ = number;
    if (frame->step < replacesFrom_ || (isFirst && keepsFirst)) {
      older_.push_back(*frame);
    } else {
      stale_.push_back(*number);
    }
  }
  if (error) failToWrite(names_.pattern(), error.message());
  sortByNumber(older_);
  if (!older_.empty()) replacesFrom_ = std::max(replacesFrom_, older_.back().step + 1);
  if (joinsFolder && lastStep) {
    continuesOlder_ = true;
    warnOfBadJoin(names_.pattern(), *lastStep, schedule_);
  }
  return strangers;
}

std::vector<FrameSeries::Frame> FrameSeries::frames() const {
  std::vector<Frame> all = older_;
  all.insert(all.end(), staged_.begin(), staged_.end());
  return all;
}

void FrameSeries::add(const World& world, const std::function<void(FileWriter&)>& write) {
  const std::uint64_t step = world.stepCount();
  if (!older_.empty() && older_.back().step == step) return;
  const std::uint64_t number = numbering_ == Numbering::ByStep ? step : nextNumber_++;
  FileWriter file(stagedPlaceOf(number), placeOf(number));
  write(file);
  file.close();
  staged_.push_back({number, step, world.time()});
  if (step == schedule_.first && olderFirst_ &&
      showsAnotherState(stagedPlaceOf(number), placeOf(*olderFirst_))) {
    refuseAnotherRun(names_.pattern(), schedule_);
  }
}

void FrameSeries::keep(const RunPoint& point) {
  seal();
  staging_->keep(point, replacesFrom_);
}

/// Syncing each frame as it was written would make the run wait for the disk.
void FrameSeries::seal() {
  // A sync of the file system also waits for other programs' writes, so a few frames go singly.
  constexpr std::size_t kMostSingleSyncs = 32;
  if (staged_.size() - synced_ > kMostSingleSyncs && staging_->syncFileSystem())
    synced_ = staged_.size();
  for (; synced_ < staged_.size(); ++synced_) {
    syncToDisk(stagedPlaceOf(staged_[synced_].number), placeOf(staged_[synced_].number));
  }
  syncToDisk(staging_->path(), names_.pattern());
}

void FrameSeries::commit() {
  const fs::path folder = names_.hiddenTargets()[1];
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored)) return staging_->moveTo(folder);
  exchangeFrames();
  syncToDisk(folder, names_.pattern());
  staging_->remove();
}

void FrameSeries::commitAs(const FrameNames& names) const {
  FrameSeries copy(names, numbering_, {.last = schedule_.last, .every = schedule_.every});
  copy.staged_ = frames();
  for (const Frame& one : older_) linkOrCopy(placeOf(one.number), copy.stagedPlaceOf(one.number));
  for (const Frame& one : staged_) {
    linkOrCopy(stagedPlaceOf(one.number), copy.stagedPlaceOf(one.number));
  }
  copy.seal();
  copy.commit();
}

/// Moves the stale frames out and the new ones in. If one cannot be moved, all go back.
void FrameSeries::exchangeFrames() {
  const auto endsOf = [&](std::size_t move) -> std::pair<fs::path, fs::path> {
    if (move < stale_.size()) {
      return {placeOf(stale_[move]), staging_->path() / std::to_string(stale_[move])};
    }
    const std::uint64_t number = staged_[move - stale_.size()].number;
    return {stagedPlaceOf(number), placeOf(number)};
  };
  const std::optional<RunPoint> keptAt = staging_->keptAt();
  for (std::size_t move = 0; move < stale_.size() + staged_.size(); ++move) {
    // After a kill from here on, the frames in the folder are this run's.
    if (keptAt && move == stale_.size()) staging_->keep(*keptAt, keptAt->step);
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
    if (keptAt) staging_->keep(*keptAt, replacesFrom_);
    if (isUndone) failToWrite(names_.pattern(), error.message());
    failToWrite(names_.pattern(),
                error.message() + ". Some older frames are now in " + staging_->release().string());
  }
}

}  // namespace fieldstep::detail
