#pragma once

#include <algorithm>
#include <deque>
#include <ostream>

#include "tests/facade/solver_under_test.h"
#include "tests/support/support.h"

namespace fieldstep::test {

using enum BodyType;
using enum ErrorCode;

inline constexpr Mat3 kUnitTensor = diagonalMatrix(1, 1, 1);
/// Takes X to Y, Y to Z and Z to X, and has length 1 exactly.
inline constexpr Quat kCycleAxes{0.5, 0.5, 0.5, 0.5};

/// One substep and no sleeping, so that results can be worked out on paper.
inline PhysicsWorldOptions plain(Vec3 gravity = {}, Dimension dimension = Dimension::Three) {
  return {.dimension = dimension, .gravity = gravity, .sleep = {.enabled = false}, .substeps = 1};
}

/// A body at rest with a unit tensor.
inline RigidBodyDescriptor ball(double mass = 1, BodyType type = Dynamic) {
  return {.type = type, .mass = mass, .inertiaTensor = kUnitTensor};
}

/// A body on a node, perhaps added to a world.
struct Actor {
  explicit Actor(const RigidBodyDescriptor& descriptor = ball(), const Pose& start = {})
      : body(descriptor), node(start) {
    node.attach(body);
  }
  explicit Actor(PhysicsWorld& world, const RigidBodyDescriptor& descriptor = ball(),
                 const Pose& start = {})
      : Actor(descriptor, start) {
    world.addBody(node);
  }

  Pose solved() const { return body.pose().value(); }

  RigidBody body;
  Node node;
};

inline void putToSleep(PhysicsWorld& world, RigidBody& body) {
  body.sleep();
  world.step(0.25);
  REQUIRE(body.sleeping());
}

inline Snapshot saved(const PhysicsWorld& world, bool throughBytes = false) {
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  return throughBytes ? Snapshot::fromBytes(snapshot.toBytes()) : std::move(snapshot);
}

using Nodes = std::vector<const Node*>;

inline Nodes activeNodes(PhysicsWorld& world) {
  Nodes nodes;
  world.forEachActiveBody([&](RigidBody&, Node& node, Vec3) { nodes.push_back(&node); });
  return nodes;
}

inline Nodes sleepingNodes(PhysicsWorld& world) {
  Nodes nodes;
  world.forEachSleepingDynamicBody([&](RigidBody&, Node& node, Vec3) { nodes.push_back(&node); });
  return nodes;
}

/// The centre of mass of the last awake body.
inline Vec3 visitedCenter(PhysicsWorld& world) {
  Vec3 last{kNan, kNan, kNan};
  world.forEachActiveBody([&](RigidBody&, Node&, Vec3 center) { last = center; });
  return last;
}

/// One load of each kind.
inline void applyEveryLoad(RigidBody& body) {
  body.applyForce({1, 0, 0});
  body.applyTorque(2);
  body.applyImpulse({0, 3, 0});
  body.applyAngularImpulse(4);
  body.applyForceAtPoint({5, 0, 0}, {0, 1, 0});
  body.applyImpulseAtPoint({0, 6, 0}, {1, 0, 0});
}

inline bool isEmpty(const RigidBodyCommands& commands) {
  return commands.force() == Vec3{} && commands.torque() == Vec3{} &&
         commands.impulse() == Vec3{} && commands.angularImpulse() == Vec3{} &&
         commands.pointForceCount() == 0 && commands.pointImpulseCount() == 0 &&
         !commands.sleepCommand();
}

using Log = std::vector<std::string>;

/// Writes "<name> sleeps" and "<name> wakes" as those events arrive.
inline void logSleep(RigidBody& body, const std::string& name, Log& log) {
  body.on(BodyEventType::Sleep,
          [&log, name](const BodyEvent&) { log.push_back(name + " sleeps"); });
  body.on(BodyEventType::Wake, [&log, name](const BodyEvent&) { log.push_back(name + " wakes"); });
}

/// Equal to any value within 1e-12 of it.
template <class Value>
struct About {
  Value value;

  friend bool operator==(const Value& actual, const About& expected) {
    if constexpr (std::is_same_v<Value, Vec3>) {
      return length(actual - expected.value) <= 1e-12;
    } else {
      return std::abs(actual - expected.value) <= 1e-12;
    }
  }
  friend std::ostream& operator<<(std::ostream& out, const About& expected) {
    return out << "about " << expected.value;
  }
};

inline About<double> about(double value) { return {value}; }
inline About<Vec3> about(Vec3 value) { return {value}; }

/// How far apart two rotations' quaternions are, whichever sign each has.
inline double gap(Quat a, Quat b) {
  const auto to = [&](double sign) {
    return length(Vec3{a.x, a.y, a.z} - Vec3{b.x, b.y, b.z} * sign) + std::abs(a.w - b.w * sign);
  };
  return std::min(to(1), to(-1));
}

/// From the system's sine and cosine, not the library's.
inline Quat turnAboutZ(double angle) { return {0, 0, std::sin(angle / 2), std::cos(angle / 2)}; }

}  // namespace fieldstep::test
