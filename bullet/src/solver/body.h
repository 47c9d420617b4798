#pragma once

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include "fieldstep/solver.h"
#include "geometry/src/convex.h"
#include "geometry/src/shape_query.h"
#include "layouts/src/ball.h"

namespace fieldstep::detail {
class BodyArena;
class TriangleTree;
}  // namespace fieldstep::detail

namespace fieldstep::detail::bullet {

struct Body;

/// One collider of a body.
struct Part {
  Part(Body& owner, std::uint32_t place, const Collider& own);

  Body* body;
  std::uint32_t index;
  Collider collider;  ///< The members below point into it.
  Convex convex;
  const TriangleTree* triangles;  ///< Of a mesh or a terrain.

  ShapeQuery query;  ///< In the world, at the start of the substep.
  Mat3 axes;
  double radius = 0;  ///< m from the body's centre of mass to its furthest point; 0 for a plane
  btDbvtNode* leaf = nullptr;

  /// Otherwise it counts for mass only.
  bool collides() const { return meetsAnything(collider.contact); }
  bool isPlane() const { return convex.kind == Convex::Kind::Plane; }
  bool isSolid() const { return triangles == nullptr && !isPlane(); }
  Vec3 position() const { return query.pose.position; }
  PlacedConvex placed() const { return {&convex, position(), axes}; }
  /// About half of the least width, in metres. Infinite for a plane, mesh or terrain.
  double size() const { return convex.innerRadius; }
  /// The furthest, in metres, that its body's spin moves its surface in that time.
  double swing(double seconds) const;
};

struct Motion {
  btVector3 velocity{0, 0, 0};
  btVector3 spin{0, 0, 0};

  btVector3 at(const btVector3& arm) const { return velocity + spin.cross(arm); }
  friend bool operator==(const Motion&, const Motion&) = default;
};

/// All that decides where a body's parts are, and what they do to others.
struct Stance {
  Pose center;  ///< The centre of mass, with the body's rotation.
  Vec3 localCenter;
  double mass = 0;
  BodyType type = BodyType::Static;

  friend bool operator==(const Stance&, const Stance&) = default;
};

Stance stanceOf(const BodyArena& bodies, BodyHandle body);

/// What contacts need of one of the kernel's bodies.
struct Body : std::enable_shared_from_this<Body> {
  enum class State {
    Still,   ///< Static, or kinematic and at rest.
    Driven,  ///< Kinematic and moving.
    Awake,   ///< Awake and Asleep are for dynamic bodies.
    Asleep,
    Removed,  ///< A removed body is kept until its contacts have ended.
  };

  BodyHandle handle;
  std::uint64_t id = 0;
  std::vector<Part> parts;
  Ccd ccd;

  State state = State::Still;
  Stance stance;             ///< At the start of the substep.
  Stance settled;            ///< At the end of the last step.
  bool isDisturbed = true;   ///< Added, removed, moved or changed since the last step.
  bool isReweighed = false;  ///< Its mass or its centre changed, which may upset its balance.
  bool isLost = false;       ///< Its numbers have overflowed, or are about to.
  bool mustLook = false;     ///< Needs a search for new contacts in this substep.

  Motion start;     ///< At the start of the substep.
  Motion free;      ///< After the substep's loads.
  Motion solved;    ///< After the substep's loads and contacts.
  Motion push;      ///< Undoes overlaps: it moves the body in this substep, and is not kept.
  int member = -1;  ///< Index among the dynamic bodies in contact, during a substep.
  int proxy = -1;   ///< Index among the solver bodies, while its island is solved.

  bool isDynamic() const { return stance.type == BodyType::Dynamic; }
  bool isKinematic() const { return stance.type >= BodyType::KinematicPosition; }
  bool moves() const { return state == State::Awake || state == State::Driven; }
  btVector3 armTo(const btVector3& point) const;
  /// Sets the stance, and updates the parts' poses and radii.
  void place(const Stance& now);
};

}  // namespace fieldstep::detail::bullet
