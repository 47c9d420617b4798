#pragma once

#include <map>
#include <string>

#include "fieldstep/scene.h"
#include "layouts/src/text.h"
#include "scene/src/section.h"

namespace fieldstep::detail {

/// Loads one [[bodies]] table. Returns whether any of its bodies has a radius.
bool loadBodies(const Section& section, Scene& scene);

/// Loads one [[field]] table.
void loadField(const Section& section, Scene& scene);

inline std::uint32_t readGroups(const Section& section) {
  return static_cast<std::uint32_t>(section.integer("groups", 0, kAllGroups, kAllGroups));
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
