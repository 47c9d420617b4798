#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

BodyHandle findJoinedBody(const Section& section, std::string_view key, const Scene& scene) {
  const BodyHandle body = findNamedBody(section, key, scene);
  if (!scene.world.isRigid(body))
    section.fail(key, "is " + quote(section.text(key)) + ", a particle; give it rigid = true");
  return body;
}

Joint readJoint(const Section& section, const Scene& scene) {
  const auto point = [&](const char* key) {
    return section.has(key) ? std::optional(section.vector(key)) : std::nullopt;
  };
  const auto limit = [&](const char* key) {
    return section.has(key) ? std::optional(section.number(key)) : std::nullopt;
  };
  constexpr Joint kDefaults;
  return {.kind = JointKind(section.choice("kind", {"ball", "hinge", "distance", "fixed"})),
          .a = findJoinedBody(section, "a", scene),
          .b = section.has("b") ? findJoinedBody(section, "b", scene) : BodyHandle{},
          .anchor = point("anchor"),
          .anchorA = point("anchor_a"),
          .axis = section.vector("axis", kDefaults.axis),
          .minAngle = limit("min_angle"),
          .maxAngle = limit("max_angle"),
          .coneAngle = limit("cone_angle"),
          .minLength = limit("min_length"),
          .maxLength = limit("max_length"),
          .motorSpeed = section.number("motor_speed", kDefaults.motorSpeed),
          .maxMotorTorque = section.number("max_motor_torque", kDefaults.maxMotorTorque),
          .collideConnected = section.boolean("collide_connected", kDefaults.collideConnected)};
}

void warnOfIdleJoint(const Section& section, const Joint& joint, const World& world) {
  const auto isDynamic = [&](BodyHandle body) {
    return body && world.type(body) == BodyType::Dynamic;
  };
  if (!isDynamic(joint.a) && !isDynamic(joint.b))
    section.warn("a", "names a collider, and no joint moves one. Make it one of the [[bodies]]");
  if (joint.motorSpeed != 0 && joint.maxMotorTorque == 0)
    section.warn("motor_speed", "has no effect without 'max_motor_torque'");
}

}  // namespace

void loadJoint(const Section& section, Scene& scene) {
  section.allowOnly({"name", "kind", "a", "b", "anchor", "anchor_a", "axis", "min_angle",
                     "max_angle", "cone_angle", "min_length", "max_length", "motor_speed",
                     "max_motor_torque", "collide_connected"});
  const Joint joint = readJoint(section, scene);
  JointHandle* named = claimName(section, scene.namedJoints);
  try {
    scene.joints.push_back(scene.world.addJoint(joint));
  } catch (const ParameterError& error) {
    // The problem may name another member, as in "must be at least minAngle".
    section.fail(toSnakeCase(error.name()), toSnakeCase(error.problem()));
  }
  if (named != nullptr) *named = scene.joints.back();
  warnOfIdleJoint(section, joint, scene.world);
}

}  // namespace fieldstep::detail
