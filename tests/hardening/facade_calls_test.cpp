// Calls of PhysicsWorld, Node and RigidBody, with good arguments and bad. `s` is the subject, and
// `a` the arguments.

#include <array>

#include "tests/hardening/call_sequence.h"
#include "tests/hardening/model_list.h"

namespace fieldstep::test {
namespace {

constexpr std::size_t kNodeCount = 8;

struct NodeModel {
  std::optional<std::uint64_t> id{};  ///< While it is in the world.
  BodyType type = BodyType::Dynamic;
  std::optional<double> mass = 1;
  double linearDamping = 0;
  std::size_t colliders = 0;
};

struct FacadeModel {
  struct Gravity {
    GravityHandle handle{};
    const Node* owner = nullptr;
    bool isSurface = false;
  };

  std::array<NodeModel, kNodeCount> nodes;
  ModelList<Gravity> gravityFields;
  std::uint64_t nextId = 0;
  std::uint64_t stepCount = 0;
};

struct FacadeSubject {
  explicit FacadeSubject(std::uint64_t seed)
      : world({.dimension = Dimension::Three,
               .gravity = {0, seed % 3 == 0 ? 0.0 : -8.0, 0},
               .sleep = {true, 1, 1, 0.03},
               .substeps = 2,
               .maxSubsteps = 16}) {
    for (Node& node : nodes) node.attach(RigidBody({.type = BodyType::Dynamic, .mass = 1}));
    system.track(world);
    system.addField(vortexField({}, {0, 1, 0}, 1, 1), Units::Force);
  }

  /// The index of a node that is in the world, or outside it; as a bad argument, the opposite.
  std::size_t pick(Arguments& a, bool inside) const {
    const bool wanted = inside != a.oneIn(8);
    std::size_t index = a.below(kNodeCount);
    for (auto left = kNodeCount; left > 0 && model.nodes[index].id.has_value() != wanted; --left) {
      index = (index + 1) % kNodeCount;
    }
    a.badIf(model.nodes[index].id.has_value() != inside);
    return index;
  }
  RigidBody& anyBody(Arguments& a) { return *nodes[a.below(kNodeCount)].body(); }

  void noteRemoval(std::size_t index) {
    model.nodes[index].id.reset();
    model.gravityFields.removeIf([&](const auto& field) { return field.owner == &nodes[index]; });
  }

  void reload() { restoreState(world, savedState(world)); }

  void checkModel() const {
    std::size_t inside = 0;
    for (std::size_t i = 0; i < kNodeCount; ++i) {
      const NodeModel& expected = model.nodes[i];
      const RigidBody& body = *nodes[i].body();
      inside += expected.id ? 1 : 0;
      expect(body.host() == &nodes[i], "a body and its node know each other");
      expect(world.has(nodes[i]) == expected.id.has_value() &&
                 body.registeredWorldCount() == (expected.id ? 1 : 0),
             "a body and its world know each other");
      expect(!expected.id || world.bodyId(nodes[i]) == expected.id, "ids count in order");
      expect(body.type() == expected.type && body.linearDamping() == expected.linearDamping &&
                 body.toDescriptor().mass == expected.mass,
             "properties are kept");
      expect(nodes[i].colliders().size() == expected.colliders, "colliders are kept");
    }
    expect(world.size() == inside, "bodies are counted");
    expect(world.stepCount() == model.stepCount, "steps are counted");
    expect(world.gravityFields().size() == model.gravityFields.live.size(), "fields are counted");
  }

  PhysicsWorld world;
  ForceFieldSystem system;
  std::array<Node, kNodeCount> nodes;
  FacadeModel model;
  Snapshot snapshot;
  FacadeModel modelOfSnapshot;
  // Since the save.
  std::array<bool, kNodeCount> replaced{};
  std::array<std::optional<NodeModel>, kNodeCount> firstArrivals;
};

Collider colliderFor(BodyType type, Arguments& a) {
  Collider collider = a.collider(type == BodyType::Dynamic && !a.oneIn(8));
  collider.contact.collisionGroups |= 1;
  collider.contact.collisionMask |= 1;
  a.doubtfulIf(!std::holds_alternative<Sphere>(collider.shape));  // It may have no mass.
  return collider;
}

/// Destroys the old one, in the world or not.
void replaceANode(FacadeSubject& s, Arguments& a) {
  const BodyType type = a.oneIn(2) ? BodyType::Dynamic : a.bodyType();
  const RigidBodyDescriptor descriptor{.type = type,
                                       .mass = a.spoils() ? -1 : 1 + a.positive(2),
                                       .linearVelocity = a.motion(),
                                       .angularVelocity = a.motion(),
                                       .linearDamping = a.atLeastZero(1),
                                       .gravityScale = a.finite(2)};
  Node node(a.pose());
  RigidBody& body = node.attach(RigidBody(descriptor));
  node.addCollider(colliderFor(type, a));
  body.on(BodyEventType::CollisionStart, [](const BodyEvent& event) {
    expect(event.collision.other != &event.body, "a body does not meet itself");
  });

  const std::size_t index = a.below(kNodeCount);
  s.nodes[index] = std::move(node);
  s.replaced[index] = true;
  s.firstArrivals[index].reset();
  s.noteRemoval(index);
  s.model.nodes[index] = {{}, type, descriptor.mass, descriptor.linearDamping, 1};
}

void restoreBodies(FacadeSubject& s, Arguments& a) {
  a.badIf(s.snapshot.empty());
  const bool throughBytes = a.oneIn(2);
  for (std::size_t i = 0; i < kNodeCount; ++i) {
    const std::optional<std::uint64_t> id = s.modelOfSnapshot.nodes[i].id;
    a.badIf(throughBytes ? s.model.nodes[i].id != id : id && s.replaced[i]);
  }
  throughBytes ? s.world.restoreSnapshot(Snapshot::fromBytes(s.snapshot.toBytes()))
               : s.world.restoreSnapshot(s.snapshot);
  const FacadeModel present = std::exchange(s.model, s.modelOfSnapshot);
  for (std::size_t i = 0; i < kNodeCount; ++i) {
    if (s.model.nodes[i].id) continue;
    s.model.nodes[i] = present.nodes[i];
    if (!throughBytes && s.firstArrivals[i]) s.model.nodes[i] = *s.firstArrivals[i];
  }
  if (!throughBytes) s.firstArrivals = {};
}

void stepBodies(FacadeSubject& s, Arguments& a) {
  try {
    s.world.step(a.aboveZero(0x1p-6));
  } catch (const Error& error) {
    if (error.what() == Containing{"commands were dropped"}) return;  // Their effect overflowed.
    if (s.world.stepCount() == s.model.stepCount) throw;              // Or else a body overflowed.
  }
  ++s.model.stepCount;
}

void stepWithABadCommand(FacadeSubject& s, Arguments& a) {
  Node& node = s.nodes[s.pick(a, true)];
  s.world.bodyId(node);
  node.body()->applyImpulse({kNan, 0, 0});
  try {
    s.world.step(0x1p-6);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::InvalidArgument) {
      return expect(node.body()->commands().impulse() == Vec3{}, "a bad command is dropped");
    }
  }
  expect(s.world.stepCount() == s.model.stepCount, "a bad command stops the step");
}

const Call<FacadeSubject> kFacadeCalls[] = {
    {"step", stepBodies, 8, CallKind::Step},
    {"step, with a bad command", stepWithABadCommand, 1, CallKind::Step},
    {"dispatchEvents", [](FacadeSubject& s, Arguments&) { s.world.dispatchEvents(); }  // namespace
     ,
     2, CallKind::NeverRefused}  // namespace fieldstep::test
    ,
    {"fixedUpdate", [](FacadeSubject& s, Arguments& a) { s.system.fixedUpdate(a.finite(1)); }, 2},
    {"saveSnapshot",
     [](FacadeSubject& s, Arguments&) {
       Snapshot snapshot;
       s.world.saveSnapshot(snapshot);
       s.snapshot = std::move(snapshot);
       s.modelOfSnapshot = s.model;
       s.replaced = {};
       s.firstArrivals = {};
     },
     3, CallKind::NeverRefused},
    {"restoreSnapshot", restoreBodies, 3},

    {"Node", replaceANode},
    {"addBody",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = s.pick(a, false);
       s.world.addBody(s.nodes[index]);
       if (!s.firstArrivals[index]) s.firstArrivals[index] = s.model.nodes[index];
       s.model.nodes[index].id = s.model.nextId++;
     },
     4},
    {"removeBody",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = a.below(kNodeCount);
       const bool wasHere = s.world.removeBody(s.nodes[index]);
       expect(wasHere == s.model.nodes[index].id.has_value(), "removeBody tells the truth");
       s.noteRemoval(index);
     },
     1, CallKind::NeverRefused},
    {"setBodyControlMode",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = s.pick(a, true);
       const BodyType type = a.bodyType();
       s.world.setBodyControlMode(s.nodes[index], type, {.wake = a.oneIn(2)});
       s.model.nodes[index].type = type;
     }},
    {"PhysicsWorld::setLinearVelocity",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = s.pick(a, true);
       const BodyType type = s.model.nodes[index].type;
       a.badIf(type == BodyType::Static || type == BodyType::KinematicPosition);
       s.world.setLinearVelocity(s.nodes[index], a.motion());
     }},
    {"setGravity", [](FacadeSubject& s, Arguments& a) { s.world.setGravity(a.point(8)); }},
    {"addGravityField",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = s.pick(a, true);
       const GravityField field = a.gravityField();
       const bool isSurface = field.shape == GravityShape::Surface;
       a.badIf(isSurface && s.model.nodes[index].colliders == 0);
       const GravityHandle handle = s.world.addGravityField(s.nodes[index], field);
       s.model.gravityFields.live.push_back({handle, &s.nodes[index], isSurface});
     },
     2},
    {"removeGravityField",
     [](FacadeSubject& s, Arguments& a) {
       const GravityHandle field = s.model.gravityFields.pick(a).handle;
       s.world.removeGravityField(field);
       s.model.gravityFields.remove(field);
     }},
    {"castRay", [](FacadeSubject& s, Arguments& a) { s.world.castRay(a.ray()); }},
    {"bodiesWithin",
     [](FacadeSubject& s, Arguments& a) {
       for (const RigidBody* body : s.world.bodiesWithin(a.point(), a.atLeastZero(4))) {
         expect(s.world.has(*body->host()), "a find is in the world");
       }
     }},

    {"setPose",
     [](FacadeSubject& s, Arguments& a) { s.nodes[a.below(kNodeCount)].setPose(a.pose()); }},
    {"addCollider",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = a.below(kNodeCount);
       s.nodes[index].addCollider(colliderFor(s.model.nodes[index].type, a));
       ++s.model.nodes[index].colliders;
     },
     2},
    {"removeCollider",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = a.below(kNodeCount);
       const std::size_t count = s.model.nodes[index].colliders;
       const std::size_t place = a.below(count + 1);
       a.badIf(place == count);
       for (const auto& field : s.model.gravityFields.live) {
         a.badIf(count == 1 && field.isSurface && field.owner == &s.nodes[index]);
       }
       s.nodes[index].removeCollider(place);
       --s.model.nodes[index].colliders;
     },
     2},

    {"setMass",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = a.below(kNodeCount);
       const double mass = a.spoils() ? kNan : 1 + a.positive(2);
       s.nodes[index].body()->setMass(mass);
       s.model.nodes[index].mass = mass;
     }},
    {"setLinearDamping",
     [](FacadeSubject& s, Arguments& a) {
       const std::size_t index = a.below(kNodeCount);
       const double damping = a.positive(1);
       s.nodes[index].body()->setLinearDamping(damping);
       s.model.nodes[index].linearDamping = damping;
     },
     1, CallKind::NeverRefused},
    {"setCcdMode",
     [](FacadeSubject& s, Arguments& a) {
       s.anyBody(a).setCcdMode(a.choice(CcdMode::Disabled, CcdMode::Swept));
     }},
    {"setGroups", [](FacadeSubject& s, Arguments& a) { s.anyBody(a).setGroups(a.groups()); }, 1,
     CallKind::NeverRefused},
    {"RigidBody::setLinearVelocity",
     [](FacadeSubject& s, Arguments& a) {
       RigidBody& body = s.anyBody(a);
       a.doubtfulIf(body.type() == BodyType::Static);
       body.setLinearVelocity(a.motion());
     }},
    {"applyTorque", [](FacadeSubject& s, Arguments& a) { s.anyBody(a).applyTorque(a.finite(1)); }},
    {"applyForce", [](FacadeSubject& s, Arguments& a) { s.anyBody(a).applyForce(a.vector(2)); }, 1,
     CallKind::NeverRefused},
    {"applyImpulseAtPoint",
     [](FacadeSubject& s, Arguments& a) {
       s.anyBody(a).applyImpulseAtPoint(a.vector(2), a.vector(2));
     },
     1, CallKind::NeverRefused},
    {"applyForceAtPoint",
     [](FacadeSubject& s, Arguments& a) {
       s.anyBody(a).applyForceAtPoint(a.vector(2), a.vector(2));
     },
     1, CallKind::NeverRefused},
    {"sleep or wake",
     [](FacadeSubject& s, Arguments& a) {
       a.oneIn(3) ? s.anyBody(a).wake() : s.anyBody(a).sleep();
     },
     2, CallKind::NeverRefused},
};

}  // namespace

TEST_CASE(
    "random calls leave a PhysicsWorld as its model says, and a refused one changes nothing") {
  CallSequences<FacadeSubject>(kFacadeCalls).run(0, 8, 1000);
}

TEST_CASE("so do many more random calls of a PhysicsWorld", "[.soak]") {
  CallSequences<FacadeSubject>(kFacadeCalls).run(100, 400, 2000);
}

}  // namespace fieldstep::test
