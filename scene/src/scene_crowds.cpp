#include "scene/src/scene_crowds.h"

#include "layouts/src/slot_table.h"
#include "scene/src/body_keys.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

constexpr const char* kCrowdForms =
    "crowd = { count = 100, spacing = 2 } or crowd = { file = \"poses.csv\" }";

/// The places along X, Y and Z, and how many of them are taken.
struct CrowdGrid {
  std::size_t x = 1;
  std::size_t y = 1;
  std::size_t z = 1;
  double count = 1;
};

CrowdGrid readCrowdGrid(const Section& crowd) {
  const auto readCount = [&] {
    return static_cast<double>(crowd.integer("count", 0, SlotTable::kMaxSlots));
  };
  if (!crowd.has("grid")) {
    const double count = readCount();
    const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(count)));
    return {side, 1, side, count};
  }
  const std::vector<std::int64_t> along = crowd.integers("grid", 1, SlotTable::kMaxSlots);
  if (along.size() != 3)
    crowd.fail("grid", "must be three whole numbers: the places along X, Y and Z");
  double places = 1;
  for (const std::int64_t count : along) places *= static_cast<double>(count);
  const double count = crowd.has("count") ? readCount() : places;
  if (count > places) {
    crowd.fail("count", "is " + std::to_string(static_cast<std::uint64_t>(count)) +
                            ", but 'grid' has only " +
                            std::to_string(static_cast<std::uint64_t>(places)) + " places");
  }
  return {static_cast<std::size_t>(along[0]), static_cast<std::size_t>(along[1]),
          static_cast<std::size_t>(along[2]), count};
}

Vec3 readCrowdSpacing(const Section& crowd) {
  const Vec3 spacing =
      crowd.hasList("spacing") ? crowd.vector("spacing") : Vec3{1, 1, 1} * crowd.number("spacing");
  crowd.restating([&] {
    for (const double step : {spacing.x, spacing.y, spacing.z}) requirePositive("spacing", step);
  });
  return spacing;
}

std::vector<Placement> placeOnGrid(const Section& crowd, const Placement& first, double bytesEach,
                                   const MemoryBudget& budget) {
  const CrowdGrid grid = readCrowdGrid(crowd);
  const Vec3 spacing = readCrowdSpacing(crowd);
  budget.check(crowd, crowd.has("count") ? "count" : "grid", grid.count * bytesEach);

  std::vector<Placement> placements(static_cast<std::size_t>(grid.count), first);
  for (std::size_t i = 0; i < placements.size(); ++i) {
    const std::size_t row = i / grid.x;
    const std::size_t layer = row / grid.z;
    Vec3& position = placements[i].pose.position;
    position +=
        Vec3{static_cast<double>(i % grid.x) * spacing.x, static_cast<double>(layer) * spacing.y,
             static_cast<double>(row % grid.z) * spacing.z};
    if (!isFinite(position)) crowd.fail("spacing", "is so large that a position overflows");
  }
  return placements;
}

void refuseCrowdKey(const Section& section, std::string_view key, const std::string& problem) {
  if (section.has(key)) section.fail(key, problem + "; for many bodies, write " + kCrowdForms);
}

}  // namespace

void refuseMisplacedCrowdKeys(const Section& section) {
  for (const char* key : {"grid", "instances", "copies", "poses"})
    refuseCrowdKey(section, key, "is not a key");
  if (!section.hasTable("crowd")) refuseCrowdKey(section, "crowd", "must be one table");
}

void refuseMisplacedSoftCrowdKeys(const Section& section) {
  refuseMisplacedCrowdKeys(section);
  if (!section.has("kind")) return;
  const std::string kind = section.text("kind");
  if (kind == "cloth" || kind == "block" || kind == "mesh" || kind == "solid")
    refuseCrowdKey(section, "count", "is only for a rope's particles");
  if (kind == "cloth" || kind == "block" || kind == "rope")
    refuseCrowdKey(section, "file", "is only for a mesh or a solid");
}

std::vector<Placement> readCrowd(const Section& section, const Placement& shared, double bytesEach,
                                 const MemoryBudget& budget) {
  if (!section.has("crowd")) return {shared};
  const Section crowd = section.table("crowd");
  crowd.allowOnly({"count", "grid", "spacing", "file", "columns", "frame"});
  const TableAdvice advice = readTableAdvice(crowd);
  if (!crowd.has("file")) return placeOnGrid(crowd, shared, bytesEach, budget);

  for (const char* key : {"count", "grid", "spacing"}) {
    if (crowd.has(key)) crowd.fail(key, "cannot go with 'file', which has a row for each member");
  }
  if (section.has("position")) {
    section.fail("position", "cannot go with the crowd's 'file', which holds the positions");
  }
  std::vector<Placement> placements =
      crowd.readFile("file", "a table of poses", [&](const auto& path) {
        return crowd.restating([&] { return readPoseTable(path, shared, advice); });
      });
  budget.check(crowd, "file", static_cast<double>(placements.size()) * bytesEach);
  return placements;
}

}  // namespace fieldstep::detail
