#include <numbers>

#include "layouts/src/trigonometry.h"
#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

Quat inverse(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }

double angleBetween(Quat a, Quat b) {
  const Quat turn = a * inverse(b);
  return 2 * std::atan2(length({turn.x, turn.y, turn.z}), std::abs(turn.w));
}

Vec3 momentumOf(const RigidDef& body) {
  const Quat q = body.pose.rotation;
  return rotate(q, times(body.massProperties.inertia, rotate(inverse(q), body.angularVelocity)));
}

double energyOf(const RigidDef& body) { return dot(momentumOf(body), body.angularVelocity) / 2; }

/// The tensor that has these moments along the axes of `frame`.
Mat3 tensorAlong(Quat frame, Vec3 moments) {
  const auto column = [&](Vec3 axis) {
    const Mat3 diagonal = diagonalMatrix(moments.x, moments.y, moments.z);
    return rotate(frame, times(diagonal, rotate(inverse(frame), axis)));
  };
  return {column({1, 0, 0}), column({0, 1, 0}), column({0, 0, 1})};
}

RigidDef after(int steps, const WorldSettings& settings, const RigidDef& start, Vec3 torque = {}) {
  World world(settings);
  const BodyHandle body = world.addRigidBody(start);
  for (int step = 0; step < steps; ++step) {
    world.applyTorque(body, torque);
    world.step();
  }
  return world.rigidBody(body);
}

}  // namespace

TEST_CASE("our own sine and arc tangent agree with the system's") {
  Random random(1);
  for (int i = 0; i < 4000; ++i) {
    const double angle = random.around(i % 2 == 0 ? 8 : 524288);
    const auto [sine, cosine] = detail::sineCosine(angle);
    REQUIRE(std::abs(sine - std::sin(angle)) < 3e-16);
    REQUIRE(std::abs(cosine - std::cos(angle)) < 3e-16);
    const double opposite = random.positive(i % 3 == 0 ? 0x1p-30 : 1);
    const double adjacent = random.positive(1);
    REQUIRE(std::abs(detail::angleOf(opposite, adjacent) / std::atan2(opposite, adjacent) - 1) <
            1e-15);
  }
  CHECK(rotationAboutZ(0) == Quat{});
  CHECK(std::abs(length(rotate(rotationAboutZ(1e300), {1, 0, 0})) - 1) < 1e-15);
  CHECK(length(rotate(rotationAbout({2, 2, 2}, 2 * std::numbers::pi / 3), {1, 0, 0}) -
               Vec3{0, 1, 0}) < 1e-15);
  CHECK(refusal([] { rotationAbout({}, 1); }) == Containing{"axis"});
}

TEST_CASE("a tumble about the middle axis keeps its energy and momentum for a minute") {
  const int substeps = GENERATE(1, 4);
  WorldSettings settings = weightless(1.0 / 60, substeps);
  settings.integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  World world(settings);
  const BodyHandle body = world.addRigidBody(
      {.angularVelocity = {1, 20, 1}, .massProperties = {.inertia = diagonalMatrix(1, 2, 3)}});
  double lowestSpinY = kInf;
  for (int step = 0; step < 3600; ++step) {
    world.step();
    const RigidDef now = world.rigidBody(body);
    REQUIRE(std::abs(energyOf(now) - 402) < 1e-8);
    REQUIRE(length(momentumOf(now) - Vec3{1, 40, 3}) < 0.4 / (substeps * substeps));
    lowestSpinY = std::min(lowestSpinY, rotate(inverse(now.pose.rotation), now.angularVelocity).y);
  }
  CHECK(lowestSpinY < -19.9);  // It flips over, as such a body does.
}

TEST_CASE("no tensor or spin gains energy even in steps that are far too long") {
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    const Vec3 moments{random.positive(1), random.positive(i % 2 == 0 ? 1 : 0x1p-12),
                       random.positive(4)};
    const RigidDef start{
        .pose = {.rotation = randomRotation(random)},
        .angularVelocity = random.vector(i % 3 == 0 ? 4096 : 16),
        .massProperties = {.inertia = tensorAlong(randomRotation(random), moments)}};
    const double energy = energyOf(after(0, {}, start));
    INFO("case " << i);
    REQUIRE(std::abs(energyOf(after(50, weightless(0.25), start)) / energy - 1) < 1e-6);
  }
}

TEST_CASE("a free top follows its closed form to second order whichever way its axes lie") {
  // With moments (a, a, c), it turns about its momentum at |L| / a, and about its own axis besides.
  const Quat frame = GENERATE(Quat{}, Quat{0.5, 0.5, 0.5, 0.5}, rotationAbout({1, -2, 3}, 1));
  const double c = GENERATE(0.5, 3.5);
  const Vec3 axis = rotate(frame, {0, 0, 1});
  const RigidDef start{.angularVelocity = {3, -1, 4},
                       .massProperties = {.inertia = tensorAlong(frame, {2, 2, c})}};
  const Vec3 momentum = momentumOf(start);
  const Quat exact = rotationAbout(momentum, length(momentum) / 2) *
                     rotationAbout(axis, dot(momentum, axis) * (1 / c - 1 / 2.0));
  const double coarse =
      angleBetween(after(64, weightless(1.0 / 64, 2), start).pose.rotation, exact);
  const double fine = angleBetween(after(64, weightless(1.0 / 64, 4), start).pose.rotation, exact);
  CHECK(fine < 1e-4);
  CHECK(std::abs(coarse / fine - 4) < 0.1);
}

TEST_CASE("a steady spin turns by its angle and stays on its axis") {
  const Mat3 inertia = GENERATE(Mat3{}, diagonalMatrix(2, 2, 2), diagonalMatrix(1, 3, 2));
  const RigidDef end =
      after(600, {}, {.angularVelocity = {0, 0, 7}, .massProperties = {.inertia = inertia}});
  CHECK(angleBetween(end.pose.rotation, rotationAboutZ(70)) < 1e-10);
  CHECK(std::abs(end.angularVelocity.z - 7) < 1e-11);
  CHECK(end.angularVelocity.x == 0);
  CHECK(end.pose.rotation.y == 0);
}

TEST_CASE("a body that does not spin keeps the bits of its rotation") {
  Random random(3);
  for (int i = 0; i < 100; ++i) {
    const RigidDef start{.pose = {.rotation = randomRotation(random)},
                         .massProperties = {.inertia = randomInertia(random)}};
    REQUIRE(after(5, {}, start).pose.rotation == after(0, {}, start).pose.rotation);
  }
}

TEST_CASE("a torque changes the momentum by torque times time and an impulse does so at once") {
  Random random(4);
  for (int i = 0; i < 40; ++i) {
    const RigidDef start{
        .pose = {.rotation = randomRotation(random)},
        .angularVelocity = random.vector(2),
        .massProperties = {.inertia = tensorAlong(randomRotation(random), {2, 3, 4})}};
    const Vec3 load = random.vector(4);
    const Vec3 expected = momentumOf(after(0, {}, start)) + load;
    REQUIRE(length(momentumOf(after(60, weightless(1.0 / 60, 4), start, load)) - expected) < 1e-3);

    World world;
    const BodyHandle body = world.addRigidBody(start);
    world.applyAngularImpulse(body, load);
    REQUIRE(length(momentumOf(world.rigidBody(body)) - expected) < 1e-13);
  }
}

TEST_CASE("leapfrog turns a body under a steady torque by exactly half a t squared") {
  WorldSettings settings = weightless(0.125, 2);
  settings.integrator = Integrator::Leapfrog;
  const Mat3 inertia = GENERATE(diagonalMatrix(2, 2, 2), diagonalMatrix(1, 3, 2));
  const RigidDef end = after(8, settings, {.massProperties = {.inertia = inertia}}, {0, 0, 3});
  CHECK(angleBetween(end.pose.rotation, rotationAboutZ(0.75)) < 1e-10);
}

TEST_CASE("nothing changes the spin about an axis without inertia") {
  const Quat frame = rotationAbout({3, 1, -2}, 0.7);
  const Vec3 rod = rotate(frame, {1, 0, 0});
  const Vec3 across = rotate(frame, {0, 1, 0});
  const RigidDef start{.massProperties = {.inertia = tensorAlong(frame, {0, 2, 2})}};
  CHECK(length(after(1, weightless(0.5), start, rod * 8 + across * 4).angularVelocity - across) <
        1e-14);
  CHECK(after(3, {}, {.angularVelocity = {1, 2, 3}}, {5, 5, 5}).angularVelocity == Vec3{1, 2, 3});
}

TEST_CASE("a spin about a locked axis keeps the energy of the other two") {
  const Mat3 inertia =
      GENERATE(diagonalMatrix(0, 1, 10), diagonalMatrix(2, 1, 0), diagonalMatrix(0, 0, 3));
  const RigidDef start{.angularVelocity = {GENERATE(5.0, 1000.0), 1, 7},
                       .massProperties = {.inertia = inertia}};
  CHECK(std::abs(energyOf(after(100, {}, start)) / energyOf(start) - 1) < 1e-9);
}

TEST_CASE("angular damping divides the spin in each substep") {
  const Mat3 inertia = GENERATE(diagonalMatrix(2, 2, 2), diagonalMatrix(1, 3, 2));
  const RigidDef start{
      .angularVelocity = {16, 0, 0}, .massProperties = {.inertia = inertia}, .angularDamping = 4};
  CHECK(std::abs(after(2, weightless(0.5, 2), start).angularVelocity.x - 1) < 1e-14);
}

TEST_CASE("a body with an offset centre turns about that centre") {
  World world(weightless(0.25, 16));
  const BodyHandle body = world.addRigidBody({.pose = {{1, 0, 0}},
                                              .angularVelocity = {0, 0, std::numbers::pi},
                                              .massProperties = {.centerOfMass = {2, 0, 0}}});
  world.advance(2);
  CHECK(world.position(body) == Vec3{3, 0, 0});
  CHECK(length(world.pose(body).position - Vec3{3, -2, 0}) < 1e-10);
}

TEST_CASE("a tensor that no body could have is refused with the reason") {
  World world;
  const auto add = [&](const Mat3& inertia) {
    return refusal([&] { world.addRigidBody({.massProperties = {.inertia = inertia}}); });
  };
  CHECK(add({{1, 0.5, 0}, {0, 1, 0}, {0, 0, 1}}) == Containing{"symmetric"});
  CHECK(add({{1, 2, 0}, {2, 1, 0}, {0, 0, 1}}) == Containing{"positive semi-definite"});
  CHECK(add(diagonalMatrix(1, -1, 1)) == Containing{"diagonal"});
  CHECK(add({{1, kNan, 0}, {}, {}}) == Containing{"finite"});
  CHECK(world.bodyCount() == 0);
}

}  // namespace fieldstep::test
