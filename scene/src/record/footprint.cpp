#include "scene/src/record/footprint.h"

#include "layouts/src/support/text.h"
#include "scene/src/record/older_output.h"

namespace fieldstep::detail {

namespace fs = std::filesystem;

std::string FrameNames::nameOf(std::uint64_t number) const {
  constexpr std::size_t kLeastDigits = 6;
  const std::string digits = std::to_string(number);
  const std::string zeros(kLeastDigits - std::min(kLeastDigits, digits.size()), '0');
  return stem + '_' + zeros + digits + extension;
}

std::optional<std::uint64_t> FrameNames::numberOf(const std::string& name) const {
  if (name.size() <= stem.size()) return {};
  const auto number = leadingCount(std::string_view(name).substr(stem.size() + 1));
  return number && nameOf(*number) == name ? number : std::nullopt;
}

std::array<fs::path, 2> FrameNames::hiddenTargets() const {
  const fs::path place = followLinks(folder.empty() ? "." : folder);
  return {place / pattern().filename(), place};
}

std::vector<fs::path> Footprint::hiddenTargets() const {
  std::vector<fs::path> targets;
  std::transform(files.begin(), files.end(), std::back_inserter(targets), followLinks);
  if (!frames) return targets;
  for (const fs::path& target : frames->hiddenTargets()) targets.push_back(target);
  return targets;
}

Footprint npyFootprint(const fs::path& path, bool /*isTrajectory*/) {
  return {.files = {path, fs::path(path).replace_extension(".rows.npy")}};
}

Footprint objFootprint(const fs::path& path, bool isTrajectory) {
  if (!isTrajectory) return {.files = {path}};
  return {.frames = FrameNames{path.parent_path(), path.stem(), path.extension()}};
}

Footprint vtkFootprint(const fs::path& path, bool isTrajectory) {
  const bool isIndex = toLower(path.extension().string()) == ".pvd";
  if (!isIndex && !isTrajectory) return {.files = {path}};
  const std::string stem = path.stem();
  return {.files = {isIndex ? path : fs::path(path).replace_extension(".pvd")},
          .frames = FrameNames{path.parent_path() / (stem + "_frames"), stem, ".vtp"}};
}

}  // namespace fieldstep::detail
