#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "fieldstep/scene.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/text.h"
#include "scene/src/section.h"

namespace fieldstep::detail {

/// What a gravity field needs to know of its owner, and the world does not keep. Both go by name.
struct Owners {
  /// Each offset is a pose in the world.
  std::map<std::string, std::vector<Collider>> colliders;
  /// Of the [[bodies]] tables that hold one body.
  std::map<std::string, double> radii;
};

/// Loads one [[bodies]] table. Returns whether any of its bodies has a radius.
bool loadBodies(const Section& section, Scene& scene, Owners& owners);

/// Checks one [[collider]] table, and keeps it if it has a name.
void loadCollider(const Section& section, Owners& owners);

/// Loads one [[gravity_field]] table, after every body and collider.
void loadGravityField(const Section& section, Scene& scene, const Owners& owners);

/// Loads one [[field]] table.
void loadField(const Section& section, Scene& scene);

inline std::uint32_t readGroups(const Section& section) {
  return static_cast<std::uint32_t>(section.integer("groups", 0, kAllGroups, kAllGroups));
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
