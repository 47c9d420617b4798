#include <numbers>

#include "tests/physics/accuracy.h"
#include "tests/solids/support.h"

namespace fieldstep::test {
namespace {

/// Boxes in a row along X from the origin, each `step` long, of 1 kg but for the last.
std::vector<JointHandle> addRow(World& world, JointKind kind, int count, double step,
                                double lastMass) {
  std::vector<JointHandle> joints(count);
  BodyHandle last;
  for (int link = 0; link < count; ++link) {
    const BodyHandle body =
        addSolid(world, Box{Vec3{0.5, 0.1, 0.1} * step}, {.pose = {{(link + 0.5) * step, 0, 0}}},
                 link + 1 == count ? lastMass : 1);
    joints[link] = world.addJoint({kind, body, std::exchange(last, body), Vec3{link * step, 0, 0}});
  }
  return joints;
}

}  // namespace

TEST_CASE("a hinged bar keeps its energy, and pulls as it should") {
  const Accuracy accuracy("Hinged bar");
  for (const double size : kScales) {
    CAPTURE(size);
    World world;
    const BodyHandle bar =
        addSolid(world, Box{Vec3{0.5, 0.02, 0.02} * size}, {.pose = {{size / 2, 0, 0}}});
    const JointHandle hinge = world.addJoint({JointKind::Hinge, bar, {}, Vec3{}});
    world.advance(stepsFor(16, size));
    double top = -size;
    double pull = 0;
    for (auto left = stepsFor(4, size); left != 0; --left) {
      world.step();
      top = std::max(top, world.position(bar).y);
      pull = std::max(pull, world.jointState(hinge).force.y);
    }
    accuracy.compare(top, 0, size);
    // The smallest swings too fast for a step's mean to show its greatest pull.
    if (size >= 1) accuracy.compare(pull, 2.5 * kGravity, 5 * kGravity);
  }
}

TEST_CASE("a chain holds a heavy load as it swings") {
  const Accuracy accuracy("Laden chain");
  for (const double size : kScales) {
    CAPTURE(size);
    World world;
    const std::vector<JointHandle> joints = addRow(world, JointKind::Ball, 20, size / 5, 1000);
    for (auto left = stepsFor(2, size); left != 0; --left) {
      world.step();
      double gaps = 0;
      for (const JointHandle joint : joints) gaps += gapOf(world, joint);
      accuracy.compare(gaps, 0, 4 * size);
    }
    accuracy.compare(energyOf(world), 0, 1000 * kGravity * 4 * size);
  }
}

TEST_CASE("a welded beam stays straight, and reports its load") {
  const Accuracy accuracy("Welded beam");
  for (const double size : kScales) {
    CAPTURE(size);
    World world;
    const std::vector<JointHandle> joints = addRow(world, JointKind::Fixed, 10, size / 2, 1000);
    CHECK(sleepsWithin(world, 4));
    accuracy.compare(world.position(world.bodies().back()).y, 0, size);
    accuracy.compare(world.jointState(joints[0]).force.y, 1009 * kGravity);
    accuracy.compare(world.jointState(joints[0]).torque.z, (4750 + 20.25) * size * kGravity);
  }
}

TEST_CASE("a joint reports the whole of a blow, whenever in the step it comes") {
  const double length = GENERATE(1.0, 1.013, 1.04, 1.06);
  World world({.gravity = {}});
  const BodyHandle box = addSolid(world, cube(0.2), {.velocity = {0, -4, 0}}, 10);
  const JointHandle rope = world.addJoint({.kind = JointKind::Distance,
                                           .a = box,
                                           .anchor = Vec3{},
                                           .minLength = 0,
                                           .maxLength = length});
  double impulse = 0;
  for (int step = 0; step < 30; ++step) {
    world.step();
    impulse += world.jointState(rope).force.y * world.settings().dt;
  }
  CHECK(impulse == near(40, 1e-6));
}

TEST_CASE("welded boxes keep their spin") {
  const Accuracy accuracy("Spinning weld");
  const Vec3 spin = GENERATE(Vec3{0, 0, 30}, Vec3{0, 0, 100}, Vec3{20, 30, 10});
  World world({.gravity = {}});
  const auto add = [&](Vec3 half, Vec3 place) {
    return addSolid(world, Box{half},
                    {.pose = {place}, .velocity = cross(spin, place), .angularVelocity = spin});
  };
  const BodyHandle a = add({0.2, 0.05, 0.1}, {-0.25, 0, 0});
  world.addJoint({JointKind::Fixed, a, add({0.1, 0.3, 0.05}, {0.25, 0, 0}), Vec3{}});
  const double energy = energyOf(world);
  world.advance(600);
  accuracy.compare(energyOf(world), energy);
}

TEST_CASE("a gyroscope stays level, and precesses as its spin says") {
  const Accuracy accuracy("Gyroscope");
  const double spin = GENERATE(100.0, 300.0);
  World world;
  const BodyHandle disc = addSolid(world, Cylinder{0.1, 0.01},
                                   {.pose = {{0.1, 0, 0}, rotationAboutZ(-std::numbers::pi / 2)},
                                    .angularVelocity = {spin, 0, 0}});
  world.addJoint({.a = disc, .anchor = Vec3{}});
  double angle = 0;
  for (int step = 0; step < 600; ++step) {
    const Vec3 before = world.position(disc);
    world.step();
    const Vec3 after = world.position(disc);
    angle += std::atan2(cross(before, after).y, before.x * after.x + before.z * after.z);
    REQUIRE(std::abs(after.y) < 0.012);
  }
  accuracy.compare(angle / world.time(), 0.1 * kGravity / (0.005 * spin));
}

TEST_CASE("an arm whose brakes are just strong enough does not sag") {
  const double load = GENERATE(1.0, 100.0);
  World world;
  const std::vector<JointHandle> hinges = addRow(world, JointKind::Hinge, 4, 0.5, load);
  for (std::size_t at = 0; at < hinges.size(); ++at) {
    const auto links = static_cast<double>(hinges.size() - at);
    Joint hinge = world.joint(hinges[at]);
    hinge.maxMotorTorque = 1.1 * kGravity * (links * links / 4 + (load - 1) * (links / 2 - 0.25));
    world.setJoint(hinges[at], hinge);
  }
  world.advance(60);
  CHECK(world.position(world.bodies().back()) == near({1.75, 0, 0}, 1e-4));
}

TEST_CASE("a motor gives its torque until it has its speed, and counts whole turns") {
  const Accuracy accuracy("Motor");
  for (const double size : kScales) {
    CAPTURE(size);
    World world;
    const BodyHandle wheel = addSolid(world, Cylinder{size, size / 4}, {});
    const double moment = size * size / 2;
    Joint motor{.kind = JointKind::Hinge,
                .a = wheel,
                .axis = {0, 1, 0},
                .motorSpeed = 10,
                .maxMotorTorque = 10 * moment};
    const JointHandle hinge = world.addJoint(motor);
    world.advance(30);
    accuracy.compare(world.angularVelocity(wheel).y, 5);
    accuracy.compare(world.jointState(hinge).torque.y, 10 * moment);
    world.advance(90);
    accuracy.compare(world.angularVelocity(wheel).y, 10);
    CHECK(world.jointState(hinge).angle == near(15, 0.05));

    motor.motorSpeed = 0;
    world.setJoint(hinge, motor);
    CHECK(sleepsWithin(world, 2));
    CHECK(world.jointState(hinge).angle == near(20, 0.05));
  }
}

TEST_CASE("limits stop a hinge, a swing, a twist and a rope") {
  World world;
  const auto addBar = [&](double z) {
    return addSolid(world, Box{{0.5, 0.1, 0.1}}, {.pose = {{0.5, 0, z}}});
  };
  const JointHandle hinge = world.addJoint(
      {.kind = JointKind::Hinge, .a = addBar(0), .anchor = Vec3{}, .minAngle = -0.5});
  const BodyHandle limb = addBar(3);
  const JointHandle shoulder = world.addJoint(
      {.a = limb, .anchor = Vec3{0, 0, 3}, .axis = {1, 0, 0}, .maxAngle = 0.2, .coneAngle = 0.7});
  const BodyHandle bob = addBar(6);
  const JointHandle rope = world.addJoint({.kind = JointKind::Distance,
                                           .a = bob,
                                           .anchor = Vec3{0.5, 1, 6},
                                           .minLength = 0,
                                           .maxLength = 2});
  for (int step = 0; step < 120; ++step) {
    world.applyTorque(limb, world.jointState(shoulder).axis * 0.05);
    world.step();
  }
  CHECK(world.jointState(hinge).angle == near(-0.5, 0.001));
  CHECK(world.jointState(hinge).torque.z == near(kGravity * 0.5 * std::cos(0.5), 0.01));
  CHECK(world.jointState(shoulder).swing == near(0.7, 0.001));
  CHECK(world.jointState(shoulder).angle == near(0.2, 0.001));
  CHECK(gapOf(world, rope) == near(2, 0.001));
  CHECK(world.jointState(rope).force == near({0, kGravity, 0}, 0.001));
}

TEST_CASE("a ball on a rod has the period of a pendulum") {
  World world;
  const BodyHandle bob = addBall(world, Kind::Sphere,
                                 {.position = {std::sin(0.1), -std::cos(0.1), 0}, .radius = 0.05});
  world.addJoint({JointKind::Distance, bob, {}, Vec3{}});
  world.advance(1233);  // 10.25 periods, where the phase shows most.
  const double rate = std::sqrt(kGravity) / (1 + 0.1 * 0.1 / 16);
  CHECK(world.position(bob).x == near(std::sin(0.1) * std::cos(rate * world.time()), 0.001));
}

TEST_CASE("joined bodies pass through each other unless they are to collide") {
  const bool collide = GENERATE(false, true);
  const Shape shape = GENERATE(Shape(Sphere{0.5}), Shape(cube(1)));
  const bool isFixed = GENERATE(false, true);
  World world(kSpace);
  const BodyHandle a = addSolid(world, shape, {.pose = {{-2, 0, 0}}, .velocity = {2, 0, 0}});
  const BodyHandle b = isFixed ? addStatic(world, shape) : addSolid(world, shape, {});
  world.addJoint({.kind = JointKind::Distance,
                  .a = a,
                  .b = b,
                  .minLength = 0,
                  .maxLength = 9,
                  .collideConnected = collide});
  world.advance(90);
  CHECK((world.position(a).x < world.position(b).x) == collide);
}

TEST_CASE("joined bodies sleep and wake together, and follow a kinematic one") {
  World world;
  const BodyHandle crane =
      world.addRigidBody({.type = BodyType::KinematicVelocity, .pose = {{0, 2, 0}}});
  const BodyHandle hook = world.addRigidBody({.pose = {{0, 1, 0}}});
  const BodyHandle crate = addSolid(world, cube(1), {});
  world.addJoint({JointKind::Distance, hook, crane});
  const JointHandle sling = world.addJoint({JointKind::Distance, crate, hook});
  CHECK(sleepsWithin(world, 1));
  world.wake(hook);
  world.step();
  CHECK_FALSE(world.isSleeping(crate));
  CHECK(sleepsWithin(world, 1));

  world.setVelocity(crane, {0, 1, 0});
  world.advance(60);
  CHECK(world.position(crate) == near({0, 1, 0}, 0.002));
  world.setVelocity(crane, {});
  CHECK(sleepsWithin(world, 2));

  world.removeBody(hook);
  CHECK_FALSE(world.hasJoint(sling));
  CHECK(world.joints().empty());
  world.advance(60);
  CHECK(world.velocity(crate).y == near(-kGravity, 1e-9));
}

TEST_CASE("a bad joint is refused by name, and changes nothing") {
  World world;
  const BodyHandle a = addSolid(world, cube(1), {});
  const BodyHandle particle = world.addBody();
  const Joint good{JointKind::Hinge, a};
  const JointHandle hinge = world.addJoint(good);
  const std::uint64_t hash = world.stateHash();
  const std::pair<Joint, const char*> cases[] = {
      {{}, "a must be a body"},
      {{.a = a, .b = a}, "another body"},
      {{.a = a, .b = particle}, "particle"},
      {{.a = a, .anchor = Vec3{kNan}}, "anchor"},
      {{.a = a, .axis = {}}, "axis"},
      {{.a = a, .minAngle = 1, .maxAngle = 0}, "maxAngle"},
      {{.a = a, .coneAngle = 4}, "coneAngle"},
      {{.a = a, .motorSpeed = 1}, "only for hinges"},
      {{.kind = JointKind::Distance, .a = a}, "anchor must be given"},
      {{.kind = JointKind::Hinge, .a = a, .maxMotorTorque = -1}, "maxMotorTorque"}};
  for (const auto& one : cases)
    CHECK(refusal([&] { world.addJoint(one.first); }) == Containing{one.second});
  CHECK(refusal([&] { world.setJoint(hinge, {JointKind::Ball, a}); }) == Containing{"kind cannot"});
  CHECK(world.stateHash() == hash);
  CHECK(world.joint(hinge) == good);
  world.removeJoint(hinge);
  refusal([&] { world.jointState(hinge); }, ErrorCode::StaleHandle);
}

}  // namespace fieldstep::test
