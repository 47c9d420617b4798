#include "fieldstep/character_controller.h"

#include <string>

#include "facade/src/character/stride.h"
#include "facade/src/physics_state.h"
#include "geometry/src/collider_checks.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/state/contact_data.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;

/// Names a body, without keeping it or its world alive.
struct detail::CharacterLink {
  std::weak_ptr<WorldState> world;
  BodyHandle handle{};                ///< In a kernel World.
  std::weak_ptr<BodyState> object{};  ///< In a PhysicsWorld, where a restore may change the handle.
  mutable StrideScratch scratch{};
};

namespace {

constexpr double kSteepestLimit = 1.5;
/// The limit on lengths and speeds. Casts square them, which must not overflow.
constexpr double kLargest = 1e50;

/// A character's body, for the length of a call.
struct Found {
  WorldState& world;
  BodyHandle body;
  const Registration* registration = nullptr;  ///< Null in a kernel World.

  std::size_t row() const { return world.bodies.rowOf(body); }

  [[noreturn]] void refuse(ErrorCode code, const char* problem) const {
    throw Error(
        code, "the character, body " + std::to_string(world.bodies.ids()[row()]) + ", " + problem);
  }

  CharacterState state() const {
    CharacterState own = world.characters->of(world.bodies, body);
    if (!world.bodies.contains(own.ground)) own = {.velocity = own.velocity};
    return own;
  }

  /// Wakes any ground that the character leaves, which may move rows.
  void store(const CharacterState& next) const {
    const BodyHandle ground = state().ground;
    world.characters.edit().set(world.bodies, body, next);
    if (ground && ground != next.ground) wake(world.bodies, ground);
  }
};

Found find(const CharacterLink& link) {
  const std::shared_ptr<WorldState> world = link.world.lock();
  if (!world) throw Error(ErrorCode::InvalidState, "the character's world was destroyed");
  if (world->bodies.contains(link.handle)) return {*world, link.handle};
  if (const std::shared_ptr<BodyState> object = link.object.lock()) {
    for (const Registration* in : object->registrations) {
      if (&in->world->store == world.get()) return {*world, in->handle, in};
    }
  }
  throw Error(ErrorCode::StaleHandle, "the character's body is not in its world");
}

/// Throws `code` unless the body can be a character.
const Collider& capsuleOf(const Found& found, ErrorCode code) {
  if (found.world.bodies.typeOf(found.row()) != BodyType::KinematicPosition) {
    found.refuse(code, "must be a rigid body of type KinematicPosition");
  }
  if (found.registration != nullptr &&
      found.registration->body->node->authority != TransformAuthority::Physics) {
    found.refuse(code, "must have a node under Physics authority, which then shows where it walks");
  }
  const auto colliders = collidersOf(found.world, found.body);
  const auto isSolid = [](const Collider& one) { return collides(one) && !one.contact.sensor; };
  const auto solid = std::find_if(colliders.begin(), colliders.end(), isSolid);
  if (std::count_if(solid, colliders.end(), isSolid) != 1 ||
      !std::holds_alternative<Capsule>(solid->shape)) {
    found.refuse(code, "must have one Capsule, and beside it only sensors and colliders of mask 0");
  }
  return *solid;
}

/// Calls `edit(found, capsule)` in the standard floating-point mode.
template <class Edit>
auto editCharacter(const CharacterLink& link, Edit edit) {
  const Found found = find(link);
  if (found.registration != nullptr) requireNotSolving(*found.registration->world);
  if (FieldListAccess::beingStepped(found.world.fields)) {
    found.refuse(ErrorCode::InvalidState, "cannot change while its world is stepping");
  }
  return inStandardFloatMode(
      [&] { return edit(found, capsuleOf(found, ErrorCode::InvalidState)); });
}

void requireModerate(const char* name, double value) {
  if (value > kLargest) refuse(name, "at most 1e50", value);
}

void checkMotion(const char* name, const Found& found, Vec3 velocity) {
  requireFinite(name, velocity);
  if (lengthOf(velocity) > kLargest) refuse(name, "at most 1e50 long", velocity);
  if (found.registration != nullptr && found.registration->world->dimension == Dimension::Two) {
    requireInPlane(name, velocity);
  }
}

void checkCharacter(const CharacterLink& link, const CharacterSettings& settings) {
  inStandardFloatMode([&] {
    requireNonNegative("slopeLimit", settings.slopeLimit);
    if (settings.slopeLimit > kSteepestLimit) {
      refuse("slopeLimit", "in radians, and at most 1.5", settings.slopeLimit);
    }
    requireNonNegative("stepHeight", settings.stepHeight);
    requireModerate("stepHeight", settings.stepHeight);
    checkMass(settings.mass);
    requireModerate("mass", settings.mass);
    requireNonNegative("strength", settings.strength);
    requireModerate("strength", settings.strength);
    capsuleOf(find(link), ErrorCode::InvalidArgument);
  });
}

/// The shortest rotation between unit vectors. A half turn is about Z if possible, for 2d worlds.
Quat rotationBetween(Vec3 from, Vec3 to) {
  if (!areParallel(from, to)) {
    const Vec3 halfway = from + to;
    return unitRotation("turn", quatOf(cross(from, halfway), dot(halfway, halfway) / 2));
  }
  if (dot(from, to) > 0) return {};
  const Vec3 axis = std::fabs(from.z) < 0.5 ? Vec3{0, 0, 1} : Vec3{1, 0, 0};
  return quatOf(unitVector("turn", across(axis, from)), 0);
}

/// The body's pose after a move. It rotates about its capsule's centre, at `offset` in the body.
Pose poseAfter(const Pose& start, const Pose& offset, const StrideEnd& end) {
  Quat rotation = composed(end.rotation, start.rotation);
  const Vec3 axis = rotated(composed(rotation, offset.rotation), {0, 1, 0});
  rotation = composed(rotationBetween(axis, end.up), rotation);
  if (rotation == start.rotation) return {start.position + end.shift, start.rotation};

  rotation = unitRotation("rotation", rotation);
  const Vec3 swing = rotated(start.rotation, offset.position) - rotated(rotation, offset.position);
  return {start.position + end.shift + swing, rotation};
}

}  // namespace

CharacterController::CharacterController(World& world, BodyHandle body,
                                         const CharacterSettings& settings)
    : settings_(settings) {
  world.rowOf(body);
  link_.pointer = std::make_shared<CharacterLink>(CharacterLink{WorldAccess::share(world), body});
  checkCharacter(*link_.pointer, settings);
}

CharacterController::CharacterController(PhysicsWorld& world, Node& node,
                                         const CharacterSettings& settings)
    : settings_(settings) {
  PhysicsState& objects = FacadeAccess::inside(world);
  if (!objects.isNative) refuseForSolver(objects, "the character controller");
  BodyState& body = *requireHere(FacadeAccess::read(node), objects).body;
  link_.pointer = std::make_shared<CharacterLink>(
      CharacterLink{.world = WorldAccess::share(objects.kernel), .object = body.weak_from_this()});
  checkCharacter(*link_.pointer, settings);
}

void CharacterController::move(Vec3 walkVelocity, double dt) {
  editCharacter(*link_.pointer, [&](const Found& found, const Collider& capsule) {
    checkMotion("walkVelocity", found, walkVelocity);
    requirePositive("dt", dt);
    requireModerate("dt", dt);
    if (found.registration == nullptr && dt != found.world.settings.dt) {
      refuse("dt", "that of the world's settings", dt);
    }
    BodyArena& bodies = found.world.bodies;
    RigidArena& rigid = bodies.editRigid();
    const std::size_t at = bodies.rigidRowOf(found.row());
    if (rigid.modes[at].hasTarget) {
      found.refuse(ErrorCode::InvalidState, "already has a target: move it once before each step");
    }

    const Pose start = poseAt(bodies, found.row());
    const Pose offset = checkedPose(capsule.offset);
    const StrideEnd end = strideOf(
        {found.world, found.registration != nullptr ? found.registration->world : nullptr, dt},
        {found.body, capsule, composed(start, offset).position, settings_, found.state(),
         link_.pointer->scratch},
        walkVelocity);
    const Pose target = poseAfter(start, offset, end);
    const auto overflows = [](const Push& push) { return !isFinite(push.impulse + push.force); };
    if (!isFinite(target.position) || !isFinite(end.state.velocity) ||
        std::ranges::any_of(end.pushes, overflows)) {
      found.refuse(ErrorCode::NonFiniteState, "would not stay finite");
    }

    if (!end.pushes.empty()) bodies.admitLoads();
    rigid.assign(rigid.targets, at, target);
    found.store(end.state);
    rigid.modes[bodies.rigidRowOf(found.row())].hasTarget = true;
    bodies.notePlaced(found.row());
    for (const Push& push : end.pushes) apply(push, bodies);
  });
}

bool CharacterController::jump(double speed) {
  return editCharacter(*link_.pointer, [&](const Found& found, const Collider& capsule) {
    requirePositive("speed", speed);
    requireModerate("speed", speed);
    const CharacterState state = found.state();
    if (!state.ground) return false;
    const Pose pose = composed(poseAt(found.world.bodies, found.row()), capsule.offset);
    const Vec3 up = upFor(found.world, found.body, pose.position);
    Vec3 velocity = state.velocity;
    if (const auto ground = DynamicBody::of(found.world, state.ground)) {
      // Along up, the state holds the speed with which it weighs on that ground.
      const auto [radius, halfHeight] = std::get<Capsule>(capsule.shape);
      const Vec3 foot = pose.position - up * halfHeight - state.groundNormal * radius;
      velocity = across(velocity, up) + up * dot(ground->velocityAt(foot), up);
    }
    found.store({.velocity = velocity + up * speed});
    return true;
  });
}

void CharacterController::launch(Vec3 velocity) {
  editCharacter(*link_.pointer, [&](const Found& found, const Collider&) {
    checkMotion("velocity", found, velocity);
    found.store({.velocity = velocity});
  });
}

std::optional<CharacterGround> CharacterController::ground() const {
  const Found found = find(*link_.pointer);
  const CharacterState state = found.state();
  if (!state.ground) return {};
  const BodyArena& bodies = found.world.bodies;
  return CharacterGround{bodies.ids()[bodies.rowOf(state.ground)], state.groundNormal};
}

}  // namespace fieldstep
