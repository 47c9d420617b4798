#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "fields/src/expressions/parser.h"
#include "fieldstep/scene.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/support/text.h"
#include "scene/src/input_limits.h"
#include "scene/src/memory_budget.h"
#include "scene/src/section.h"

namespace fieldstep::detail {

/// The [[collider]] tables that share a name, or one that has none.
struct ColliderBody {
  std::optional<std::string> name;
  RigidDef body;
  std::vector<Collider> colliders;
};

/// Takes the memory for a [[bodies]] table's `count`. Call it for them all before any is loaded.
void budgetGeneratedBodies(const Section& section, MemoryBudget& budget);

/// Loads one [[bodies]] table, and returns what Group::solid holds.
std::vector<Collider> loadBodies(const Section& section, Scene& scene, MemoryBudget& budget);

/// Loads one [[emitter]] table.
void loadEmitter(const Section& section, Scene& scene, MemoryBudget& budget);
/// The rest of it, after every body and collider.
void loadEmitterOwner(const Section& section, EmitterHandle handle, Scene& scene);
/// Loads one [[sink]] table, before any emitter.
void loadSink(const Section& section, Scene& scene);

std::vector<ColliderBody> readColliders(const std::vector<Section>& sections, MemoryBudget& budget);
void addCollider(const ColliderBody& collider, Scene& scene);

/// Loads one [[joint]] table, after every body and collider.
void loadJoint(const Section& section, Scene& scene);

/// Loads one [[gravity_field]] table, after every body and collider.
void loadGravityField(const Section& section, Scene& scene);

/// Loads one [[field]] table.
void loadField(const Section& section, Scene& scene);

/// After every body is loaded: fails if one of those tables has a formula that reads an unknown
/// name.
void checkFormulaInputs(const std::vector<Section>& sections, const World& world);

/// Loads one [[pair_force]] table.
void loadPairForce(const Section& section, Scene& scene);
/// As checkFormulaInputs.
void checkPairInputs(const std::vector<Section>& sections, const World& world);

/// "minDistance" gives "min_distance". The text lasts for good.
std::string_view sceneKeyOf(std::string_view name);

/// Of a table that holds a formula.
FormulaConstants readConstants(const Section& section);
void warnOfUnreadConstant(const Section& section, std::string_view name);

/// The caller says which of its keys are allowed.
Volume readVolume(const Section& section);

/// The collider, or the one body of a [[bodies]] table, whose name is the value of `key`. One of
/// several is "name[index]".
BodyHandle findNamedBody(const Section& section, std::string_view key, const Scene& scene);

inline std::uint32_t readGroups(const Section& section, const char* key = "groups",
                                std::uint32_t fallback = kAllGroups) {
  return static_cast<std::uint32_t>(section.integer(key, 0, kAllGroups, fallback));
}

inline double readNonNegative(const Section& section, const char* key, double fallback) {
  const double value = section.number(key, fallback);
  section.restating([&] { requireNonNegative(key, value); });
  return value;
}

/// Zero, if it is absent.
inline Vec3 readFiniteVector(const Section& section, const char* key) {
  const Vec3 value = section.vector(key, Vec3{});
  section.restating([&] { requireFinite(key, value); });
  return value;
}

/// The table's `position` and `rotation`, normalised.
inline Pose readPose(const Section& section) {
  return section.restating([&] {
    return checkedPose({section.vector("position", Vec3{}), section.rotation("rotation")});
  });
}

/// The one of `varieties` whose `name` is the value of `key`. Checks that the table has only its
/// `keys` and the `common` ones.
template <class Variety>
const Variety& readVariety(const Section& section, std::string_view key,
                           const std::vector<Variety>& varieties, const Keys& common) {
  Keys names;
  Keys ofAny = common;
  for (const Variety& variety : varieties) {
    names.push_back(variety.name);
    for (const std::string_view own : variety.keys) {
      if (std::count(ofAny.begin(), ofAny.end(), own) == 0) ofAny.push_back(own);
    }
  }
  if (!section.has(key)) section.allowOnly(ofAny);  // It may only be misspelt.

  const Variety& variety = varieties[section.choice(key, names)];
  Keys allowed = variety.keys;
  allowed.insert(allowed.end(), common.begin(), common.end());
  section.allowOnly(allowed);
  return variety;
}

/// The slot for the table's `name`, or null if it has none.
template <class Value>
Value* claimName(const Section& section, std::map<std::string, Value>& names) {
  if (!section.has("name")) return nullptr;
  const auto [entry, isNew] = names.try_emplace(section.text("name"));
  if (!isNew) section.fail("name", "repeats the earlier name " + quote(entry->first));
  return &entry->second;
}

}  // namespace fieldstep::detail
