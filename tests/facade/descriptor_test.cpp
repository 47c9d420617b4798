#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

struct BadDescriptor {
  const char* word;
  RigidBodyDescriptor descriptor;
};

}  // namespace

TEST_CASE("a descriptor with only a type gives a body with every default") {
  const RigidBody body({.type = Dynamic});
  CHECK(body.type() == Dynamic);
  CHECK(body.space() == SpaceMode::World);
  CHECK_FALSE(body.mass());
  CHECK_FALSE(body.derivedMass());
  CHECK_FALSE(body.inertiaTensor());
  CHECK_FALSE(body.initialPosition());
  CHECK_FALSE(body.initialRotation());
  CHECK_FALSE(body.pose());
  CHECK(body.centerOfMass() == Vec3{});
  CHECK(body.linearVelocity() == Vec3{});
  CHECK(body.angularVelocity() == Vec3{});
  CHECK(body.linearDamping() == 0);
  CHECK(body.angularDamping() == 0);
  CHECK(body.gravityScale() == 1);
  CHECK(body.ccdMode() == CcdMode::Disabled);
  CHECK_FALSE(body.ccdPredictionDistance());
  CHECK(body.normalizedWeights() == BlendWeights{1, 0});
  CHECK_FALSE(body.sleeping());
  CHECK_FALSE(body.disposed());
  CHECK(body.host() == nullptr);
  CHECK(body.registeredWorldCount() == 0);
  CHECK(body.pendingSolverWrites() == 0);
  CHECK(isEmpty(body.commands()));

  RigidBodyDescriptor emitted = body.toDescriptor();
  CHECK_FALSE(emitted.continuousCollisionDetection.value_or(false));
  emitted.continuousCollisionDetection.reset();
  CHECK(emitted == RigidBodyDescriptor{.type = Dynamic});
}

TEST_CASE("everything that a descriptor authors comes back from toDescriptor") {
  const RigidBodyDescriptor authored{.type = KinematicVelocity,
                                     .mass = 3,
                                     .centerOfMass = Vec3{1, 2, 3},
                                     .inertiaTensor = Mat3{{4, 1, 0}, {1, 5, 0}, {0, 0, 6}},
                                     .position = Vec3{7, 8, 9},
                                     .rotation = kCycleAxes,
                                     .linearVelocity = {10, 11, 12},
                                     .angularVelocity = {13, 14, 15},
                                     .linearDamping = 0.25,
                                     .angularDamping = 0.5,
                                     .gravityScale = -2,
                                     .ccdMode = CcdMode::Speculative,
                                     .ccdPredictionDistance = 0.75,
                                     .space = SpaceMode::LocalPlane};
  const RigidBody body(authored);
  RigidBodyDescriptor emitted = body.toDescriptor();
  CHECK(RigidBody(emitted).toDescriptor() == emitted);
  CHECK(emitted.continuousCollisionDetection.value_or(true));
  emitted.continuousCollisionDetection.reset();
  CHECK(emitted == authored);
  CHECK(body.initialPosition() == Vec3{7, 8, 9});
  CHECK(body.initialRotation() == kCycleAxes);
  CHECK(body.pendingSolverWrites() == 0);
}

TEST_CASE("toDescriptor has the present velocities but the authored position") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  const Actor actor(world,
                    {.type = Dynamic, .mass = 1, .position = Vec3{1, 2, 3}, .angularVelocity = 2});
  world.step(0.25);
  const RigidBodyDescriptor emitted = actor.body.toDescriptor();
  CHECK(emitted.linearVelocity == Vec3{0, -2, 0});
  CHECK(Vec3(emitted.angularVelocity) == about({0, 0, 2}));
  CHECK(emitted.position == Vec3{1, 2, 3});
  CHECK_FALSE(emitted.rotation);
}

TEST_CASE("a descriptor that breaks a rule is refused by the name of the value") {
  const BadDescriptor cases[] = {
      {"type", {}},
      {"mass", {.type = Dynamic, .mass = 0}},
      {"mass", {.type = Dynamic, .mass = -1}},
      {"mass", {.type = Static, .mass = -1}},
      {"inertiaTensor", {.type = Dynamic, .mass = 1, .inertiaTensor = diagonalMatrix(1, -1, 1)}},
      {"linearDamping", {.type = Dynamic, .linearDamping = -1}},
      {"angularDamping", {.type = Dynamic, .angularDamping = -1}},
      {"continuousCollisionDetection",
       {.type = Dynamic, .ccdMode = CcdMode::Swept, .continuousCollisionDetection = false}},
      {"ccdPredictionDistance", {.type = Dynamic, .ccdPredictionDistance = 1}},
      {"ccdPredictionDistance",
       {.type = Dynamic, .continuousCollisionDetection = true, .ccdPredictionDistance = 1}},
      {"ccdPredictionDistance",
       {.type = Dynamic, .ccdMode = CcdMode::Speculative, .ccdPredictionDistance = 0}}};
  for (const BadDescriptor& bad : cases) {
    CHECK(refusal([&] { const RigidBody body(bad.descriptor); }) == Containing{bad.word});
  }
}

TEST_CASE("a descriptor's numbers must be finite") {
  const double x = GENERATE(as<double>{}, kNan, kInf, -kInf);
  const BadDescriptor cases[] = {
      {"mass", {.type = Dynamic, .mass = x}},
      {"mass", {.type = Static, .mass = x}},
      {"centerOfMass", {.type = Dynamic, .mass = 1, .centerOfMass = Vec3{0, x, 0}}},
      {"inertiaTensor", {.type = Dynamic, .mass = 1, .inertiaTensor = Mat3{.y = {0, 0, x}}}},
      {"position", {.type = Dynamic, .position = Vec3{0, 0, x}}},
      {"linearVelocity", {.type = Dynamic, .linearVelocity = {x, 0, 0}}},
      {"angularVelocity", {.type = Dynamic, .angularVelocity = x}},
      {"linearDamping", {.type = Dynamic, .linearDamping = x}},
      {"angularDamping", {.type = Dynamic, .angularDamping = x}},
      {"gravityScale", {.type = Dynamic, .gravityScale = x}},
      {"ccdPredictionDistance",
       {.type = Dynamic, .ccdMode = CcdMode::Speculative, .ccdPredictionDistance = x}}};
  for (const BadDescriptor& bad : cases) {
    CHECK(refusal([&] { const RigidBody body(bad.descriptor); }) == Containing{bad.word});
  }
}

TEST_CASE("a body that is not dynamic may have a mass of zero") {
  PhysicsWorld world = makeWorld(plain());
  const Actor actor(world,
                    {.type = GENERATE(Static, KinematicPosition, KinematicVelocity), .mass = 0});
  CHECK(actor.body.mass() == 0.0);
  CHECK(actor.body.massAuthored());
  CHECK_FALSE(actor.body.derivedMass());
}

TEST_CASE("a descriptor's quaternion is kept as given until a world takes the body") {
  PhysicsWorld world = makeWorld(plain());
  const Actor stretched(world, {.type = Dynamic, .rotation = Quat{2, 2, 2, 2}});
  CHECK(stretched.body.initialRotation() == Quat{2, 2, 2, 2});
  CHECK(gap(stretched.solved().rotation, kCycleAxes) < 1e-15);

  for (const Quat rotation : {Quat{0, 0, 0, 0}, Quat{kNan, 0, 0, 1}}) {
    Actor actor({.type = Dynamic, .rotation = rotation});
    CHECK(refusal([&] { world.addBody(actor.node); }) == Containing{"rotation"});
  }
}

TEST_CASE("a descriptor's CCD switch and mode resolve to one mode") {
  const auto modeOf = [](CcdMode mode, std::optional<bool> enabled) {
    return RigidBody({.type = Dynamic, .ccdMode = mode, .continuousCollisionDetection = enabled})
        .ccdMode();
  };
  CHECK(modeOf(CcdMode::Disabled, true) == CcdMode::Swept);
  CHECK(modeOf(CcdMode::Disabled, false) == CcdMode::Disabled);
  CHECK(modeOf(CcdMode::Speculative, true) == CcdMode::Speculative);
  CHECK(modeOf(CcdMode::Speculative, std::nullopt) == CcdMode::Speculative);
}

TEST_CASE("the prediction distance is emitted only while the mode is speculative") {
  RigidBody body({.type = Dynamic, .ccdMode = CcdMode::Speculative, .ccdPredictionDistance = 2});
  body.setCcdMode(CcdMode::Swept);
  CHECK(body.ccdPredictionDistance() == 2.0);
  CHECK_FALSE(body.toDescriptor().ccdPredictionDistance);
  body.setCcdMode(CcdMode::Speculative);
  CHECK(body.toDescriptor().ccdPredictionDistance == 2.0);
}

TEST_CASE("two dimensions refuse a descriptor that leaves the plane and three accept it") {
  const BadDescriptor cases[] = {
      {"position", {.type = Dynamic, .position = Vec3{0, 0, 1e-300}}},
      {"centerOfMass", {.type = Dynamic, .mass = 1, .centerOfMass = Vec3{0, 0, 1}}},
      {"linearVelocity", {.type = Dynamic, .linearVelocity = {0, 0, -1}}},
      {"angularVelocity", {.type = Dynamic, .angularVelocity = {1, 0, 0}}},
      {"angularVelocity", {.type = Dynamic, .angularVelocity = {0, 1, 0}}},
      {"rotation", {.type = Dynamic, .rotation = Quat{1, 0, 0, 0}}},
      {"rotation", {.type = Dynamic, .rotation = Quat{0, 1, 0, 0}}}};
  PhysicsWorld flat = makeWorld(plain({}, Dimension::Two));
  for (const BadDescriptor& bad : cases) {
    Actor actor(bad.descriptor);
    CHECK_NOTHROW(actor.body.validateFor(Dimension::Three));
    CHECK(refusal([&] { actor.body.validateFor(Dimension::Two); }) == Containing{bad.word});
    CHECK(refusal([&] { flat.addBody(actor.node); }) == Containing{bad.word});
  }
  CHECK(flat.size() == 0);
}

TEST_CASE("validateFor judges the values that a body has now") {
  RigidBody body({.type = Dynamic, .linearVelocity = {0, 0, 1}});
  body.setLinearVelocity({1, 2, -0.0});
  CHECK_NOTHROW(body.validateFor(Dimension::Two));
  body.setAngularVelocity({1, 0, 0});
  refusal([&] { body.validateFor(Dimension::Two); });
  body.setLinearDamping(-1);
  CHECK(refusal([&] { body.validateFor(Dimension::Three); }) == Containing{"linearDamping"});
}

TEST_CASE("a tensor must be symmetric and semi-definite in three dimensions alone") {
  const Mat3 lopsided{{2, 1, 0}, {0, 2, 0}, {0, 0, 2}};
  const Mat3 indefinite{{1, 3, 0}, {3, 1, 0}, {0, 0, 2}};
  for (const Mat3& tensor : {lopsided, indefinite}) {
    PhysicsWorld solid = makeWorld(plain());
    PhysicsWorld flat = makeWorld(plain({}, Dimension::Two));
    Actor actor({.type = Dynamic, .mass = 1, .inertiaTensor = tensor});
    CHECK(refusal([&] { actor.body.validateFor(Dimension::Three); }) == Containing{"inertia"});
    CHECK(refusal([&] { solid.addBody(actor.node); }) == Containing{"inertia"});

    flat.addBody(actor.node);
    actor.body.applyAngularImpulse(6);
    flat.step(0.25);
    CHECK(actor.body.angularVelocity() == about({0, 0, 3}));
  }
}

}  // namespace fieldstep::test
