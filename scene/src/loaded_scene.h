#pragma once

#include <algorithm>

#include "fieldstep/scene.h"
#include "kernel/src/state/emitter_list.h"
#include "scene/src/memory_budget.h"

namespace fieldstep::detail {

/// The bodies that one table of a scene makes.
struct Group {
  std::string name;           ///< The table's, or else its place, as in "bodies.0".
  std::size_t instances = 0;  ///< Its bodies, or its soft bodies. An emitter starts with none.
  std::size_t bodiesEach = 0;
  /// The shape that its bodies share, about their centre of mass. Empty unless they are solids.
  std::vector<Collider> solid{};
};

struct LoadedScene {
  Scene scene;
  /// Each [[bodies]] table, then each [[soft_body]], then each [[emitter]].
  std::vector<Group> groups{};
  MemoryBudget budget{};
  std::vector<EmitterList::Entry> emitters{};  ///< As they were before the first step.
  std::vector<std::string> jointNames{};       ///< For each of Scene::joints, made as a group's is.

  bool hasSolids() const {
    return std::ranges::any_of(groups, [](const Group& group) { return !group.solid.empty(); });
  }
  bool hasFixedBodies() const { return scene.emitters.empty() && scene.sinks.empty(); }

  /// To the program's users, a collider is not a body.
  std::size_t bodyCount() const { return scene.world.bodyCount() - scene.colliders.size(); }
};

}  // namespace fieldstep::detail
