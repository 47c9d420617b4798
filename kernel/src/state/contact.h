#pragma once

#include <cstdint>
#include <tuple>

#include "fieldstep/body.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// Two colliders that touched in a step. A ball may touch a mesh in several places.
struct Contact {
  // Of two balls, `a` has the lower id. Otherwise it is the ball, or else the kinematic body that
  // meets a sensor.
  std::uint64_t idA = 0;
  std::uint64_t idB = 0;
  BodyHandle a;
  BodyHandle b;
  std::uint32_t colliderA = 0;
  std::uint32_t colliderB = 0;
  bool sensor = false;

  Vec3 normal;  ///< From b toward a.
  Vec3 force;   ///< N on a in the last substep, from which the next one starts.

  // Only events read these, so they are not stored or hashed.
  Vec3 pressed;  ///< N s on a over the step, without friction.
  Vec3 point;

  Vec3 torque{};  ///< N m on a from rolling friction, kept as `force` is.

  auto key() const { return std::tuple(idA, idB, colliderA, colliderB); }
};

inline constexpr auto kByKey = [](const Contact& a, const Contact& b) { return a.key() < b.key(); };

/// By key.
using ContactList = Column<Contact>;

struct ContactLists {
  explicit ContactLists(std::pmr::memory_resource& memory) : pairs(memory), fixed(memory) {}

  ContactList pairs;  ///< Of two balls.
  ContactList fixed;  ///< With a static or kinematic collider.

  bool empty() const { return pairs.empty() && fixed.empty(); }
  void clear() {
    pairs.clear();
    fixed.clear();
  }
};

inline constexpr ContactList ContactLists::*kContactKinds[] = {&ContactLists::pairs,
                                                               &ContactLists::fixed};

}  // namespace fieldstep::detail
