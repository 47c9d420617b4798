#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "fieldstep/world.h"

namespace fieldstep {

/// A scene file, ready to step. docs/scenes.md describes the format.
struct Scene {
  World world;
  std::uint64_t steps = 600;  ///< How long the file asks to run.
  /// The static and kinematic bodies that the [[collider]] tables made, in registration order.
  std::vector<BodyHandle> colliders;
  std::vector<EmitterHandle> emitters;
  /// The tables that have a `name`.
  std::map<std::string, std::vector<BodyHandle>> namedBodies;
  std::map<std::string, FieldHandle> namedFields;
  std::map<std::string, GravityHandle> namedGravityFields;
  std::map<std::string, BodyHandle> namedColliders;
  std::map<std::string, EmitterHandle> namedEmitters;
  /// One soft body, or the members of a crowd in order.
  std::map<std::string, std::vector<SoftBodyHandle>> namedSoftBodies;
  std::map<std::string, PairForceHandle> namedPairForces;
  std::map<std::string, SinkHandle> namedSinks;
  std::vector<SinkHandle> sinks;  ///< Named or not.
  std::map<std::string, JointHandle> namedJoints;
  std::vector<JointHandle> joints;  ///< Named or not.
};

/// Throws FileAccess, or InvalidFile with the file, line and key. `memory` is the world's.
Scene loadScene(const std::filesystem::path& path,
                std::pmr::memory_resource& memory = defaultArenaMemory());

}  // namespace fieldstep
