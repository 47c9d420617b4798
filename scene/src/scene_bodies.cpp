#include <algorithm>
#include <limits>

#include <unistd.h>

#include "fieldstep/body_table.h"
#include "layouts/src/slot_table.h"
#include "layouts/src/split_mix.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

/// The system would grant the memory, and then kill the process while it was being filled.
void refuseIfPastMemory(const Section& section, std::size_t bodyCount) {
  constexpr double kBytesPerBody = 100;
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  const double needed = static_cast<double>(bodyCount) * kBytesPerBody;
  if (memory > 0 && needed > memory) {
    section.fail("count", "needs about " + toText(std::ceil(needed / 1e9)) +
                              " GB, but this machine has " + toText(std::floor(memory / 1e9)));
  }
}

std::vector<Vec3> generatePositions(const Section& section, std::size_t earlierBodies) {
  using Limits = std::numeric_limits<std::int64_t>;
  const auto count = static_cast<std::size_t>(section.integer("count", 0, SlotTable::kMaxSlots));
  UniformNumbers numbers(section.integer("seed", Limits::min(), Limits::max(), 0));
  if (!section.has("box")) {
    section.fail("box", "is missing: it must be { min = [x, y, z], max = [x, y, z] }");
  }
  const Section box = section.table("box");
  box.allowOnly({"min", "max"});
  const Vec3 low = box.vector("min");
  const Vec3 high = box.vector("max");
  box.restating([&] {
    requireFinite("min", low);
    requireFinite("max", high);
    if (high.x < low.x || high.y < low.y || high.z < low.z) {
      refuse("max", "at least min on every axis", high);
    }
    if (!isFinite(high - low)) refuse("max", "a finite distance from min", high);
  });
  refuseIfPastMemory(section, earlierBodies + count);

  std::vector<Vec3> positions(count);
  for (Vec3& position : positions) {
    position = {numbers.between(low.x, high.x), numbers.between(low.y, high.y),
                numbers.between(low.z, high.z)};
  }
  return positions;
}

/// The three forms are told apart by their keys, which must not be mixed.
void checkForm(const Section& section) {
  const Keys formKeys{"file", "count", "box", "seed", "position"};
  const auto formOf = [](std::string_view key) {
    return key == "box" || key == "seed" ? "count" : key;
  };
  std::string_view first;
  for (const std::string_view key : formKeys) {
    if (!section.has(key)) continue;
    if (first.empty()) first = key;
    if (formOf(key) != formOf(first)) {
      section.fail(key, "cannot go with " + quote(first) +
                            ": bodies come from a file, a count and a box, or one position");
    }
  }
}

BodyDef readSharedKeys(const Section& section) {
  constexpr BodyDef kDefaults;
  const BodyDef shared{.position = section.vector("position", kDefaults.position),
                       .velocity = section.vector("velocity", kDefaults.velocity),
                       .mass = section.number("mass", kDefaults.mass),
                       .linearDamping = section.number("linear_damping", kDefaults.linearDamping),
                       .gravityScale = section.number("gravity_scale", kDefaults.gravityScale),
                       .groups = readGroups(section)};
  section.restating([&] {
    checkBody(shared);
    // Only checked: these concern contacts.
    for (const char* key : {"radius", "friction", "restitution"}) {
      requireNonNegative(key, section.number(key, 0));
    }
  });
  section.choice("ccd_mode", {"disabled", "speculative", "swept"}, 0);
  return shared;
}

}  // namespace

bool loadBodies(const Section& section, Scene& scene, Owners& owners) {
  section.allowOnly({"name", "position", "count", "seed", "box", "file", "velocity", "mass",
                     "radius", "friction", "restitution", "linear_damping", "gravity_scale",
                     "ccd_mode", "groups"});
  checkForm(section);
  const BodyDef shared = readSharedKeys(section);
  std::vector<BodyHandle>* named = claimName(section, scene.namedBodies);

  BodyTable table;
  if (section.has("file")) {
    table = section.readFile(
        "file", "a table", [&](const auto& path) { return readBodyTable(path, shared.velocity); });
  } else if (section.has("count") || section.has("box") || section.has("seed")) {
    table.positions = generatePositions(section, scene.world.bodyCount());
  } else {
    table.positions = {shared.position};
  }

  if (named != nullptr) named->resize(table.positions.size());
  scene.world.addBodies(table.arrays(), shared,
                        named != nullptr ? std::span(*named) : std::span<BodyHandle>());
  const double radius = section.number("radius", 0);
  if (named != nullptr && named->size() == 1) {
    owners.radii[section.text("name")] = table.radii.empty() ? radius : table.radii.front();
  }
  if (table.radii.empty()) return !table.positions.empty() && radius > 0;
  return std::any_of(table.radii.begin(), table.radii.end(), [](double r) { return r > 0; });
}

}  // namespace fieldstep::detail
