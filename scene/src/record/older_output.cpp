#include "scene/src/record/older_output.h"

#include <charconv>

#include "layouts/src/support/warn.h"
#include "scene/src/output_file.h"

namespace fieldstep::detail {

std::optional<OlderOutput> OlderOutput::find(const std::filesystem::path& path,
                                             const Schedule& schedule) {
  if (schedule.first == 0) return std::nullopt;
  return open(path, findKept(followLinks(path), schedule.start()));
}

std::optional<OlderOutput> OlderOutput::open(const std::filesystem::path& path,
                                             const std::optional<KeptFile>& kept) {
  OlderOutput older;
  std::error_code absent;
  older.bytesLeft_ = kept ? kept->extent : std::filesystem::file_size(path, absent);
  if (absent || older.bytesLeft_ == 0) return std::nullopt;
  older.shownAs_ = path;
  older.file_ = openOlder(kept ? kept->path : path);
  older.wasKept_ = kept.has_value();
  return older;
}

bool OlderOutput::read(void* bytes, std::size_t count) {
  if (count > bytesLeft_) return false;
  if (!file_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(count))) {
    refuseToContinue(shownAs_, "it cannot be read");
  }
  bytesLeft_ -= count;
  return true;
}

bool OlderOutput::readLine(std::string& line) {
  if (bytesLeft_ == 0) return false;
  if (!std::getline(file_, line)) refuseToContinue(shownAs_, "it cannot be read");
  bytesLeft_ -= std::min<std::uint64_t>(line.size() + 1, bytesLeft_);
  return true;
}

void OlderOutput::checkJoin(std::uint64_t lastStep, const Schedule& schedule) const {
  warnOfBadJoin(shownAs_, wasKept_ ? std::max(lastStep, schedule.first) : lastStep, schedule);
}

std::ifstream openOlder(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) refuseToContinue(path, "it cannot be read");
  return file;
}

void refuseToContinue(const std::filesystem::path& path, const std::string& reason) {
  failToWrite(path, "a resumed run adds to the steps that are already recorded, but " + reason +
                        ". Remove the older output, or choose another name");
}

void refuseAnotherRun(const std::filesystem::path& path, const Schedule& schedule) {
  refuseToContinue(path, "they are of another run: step " + std::to_string(schedule.first) +
                             " is not as in the checkpoint");
}

void warnOfLostTrajectory(const std::filesystem::path& path) {
  warn(path.string() +
       " holds a trajectory, which the final state will replace. With --every, a resumed run adds "
       "to it");
}

void warnOfLateStart(const std::filesystem::path& path, const Schedule& schedule) {
  if (schedule.first == 0 || schedule.every == 0) return;
  warn(path.string() + " has no earlier steps to add to, so it will start at step " +
       std::to_string(schedule.first));
}

void warnOfBadJoin(const std::filesystem::path& path, std::uint64_t lastOlderStep,
                   const Schedule& schedule) {
  const std::string older = path.string() + " ends at step " + std::to_string(lastOlderStep);
  if (lastOlderStep < schedule.first) {
    warn(older + ", and this run starts at " + std::to_string(schedule.first) +
         ": the steps between them will be missing");
  } else if (lastOlderStep > schedule.last) {
    warn(older + ", and this run at " + std::to_string(schedule.last) +
         ": the steps after that will be dropped");
  }
}

std::optional<std::uint64_t> leadingCount(std::string_view text) {
  std::uint64_t count = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc{}) return {};
  return count;
}

}  // namespace fieldstep::detail
