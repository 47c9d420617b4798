#include <numbers>

#include "tests/physics/accuracy.h"
#include "tests/soft/measures.h"

namespace fieldstep::test {
namespace {

constexpr Quat kHangingDown{0, 0, -1, 1};  // Turns +X to -Y.
constexpr Quat kUpright{1, 0, 0, 1};       // Turns +Z to -Y.

TEST_CASE("a rigid rope keeps its length") {
  const Accuracy accuracy("Rigid rope");
  const double size = 2 * GENERATE(from_range(kScales));
  const double weight = GENERATE(1.0, 100.0, 2000.0);  // In particles.
  CAPTURE(size, weight);
  World world;
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{21, size / 20}),
                                                {.pose = {{}, kHangingDown}, .linearDamping = 1});
  pinInPlace(world, rope, {0});
  world.setMass(world.particles(rope).back(), weight);
  world.advance(300);
  accuracy.compare(-bottomOf(world, rope), size);
}

TEST_CASE("a rope stretches by its stated compliance, however many links it has") {
  const Accuracy accuracy("Springy rope");
  const std::size_t links = GENERATE(2, 20, 200);
  const double stretch = GENERATE(0.02, 0.2);
  CAPTURE(links, stretch);
  const auto count = static_cast<double>(links);
  const double compliance = stretch / (kGravity * count * (count + 1) / 2);
  World world;
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{links + 1, 2 / count}, {.compliance = compliance}),
                        {.pose = {{}, kHangingDown}, .linearDamping = 10});
  pinInPlace(world, rope, {0});
  world.advance(300);
  accuracy.compare(-bottomOf(world, rope) - 2, stretch);
}

TEST_CASE("rigid cloth that hangs by two corners keeps its length") {
  const Accuracy accuracy("Hung cloth");
  const double size = 2 * GENERATE(from_range(kScales));
  CAPTURE(size);
  World world;
  const SoftBodyHandle cloth =
      world.addSoftBody(SoftShape(Cloth{30, 30, size / 29}), {.pose = {{}, kUpright}});
  pinInPlace(world, cloth, {0, 29});
  world.advance(180);
  accuracy.compare(-bottomOf(world, cloth), size);
}

TEST_CASE("a pendulum keeps its energy for a minute") {
  const Accuracy accuracy("Pendulum");
  const double size = GENERATE(from_range(kScales));
  CAPTURE(size);
  World world;
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{2, size}));
  pinInPlace(world, rope, {0});
  world.advance(3600);
  const BodyHandle bob = world.particles(rope)[1];
  double sum = 0;  // Of the height that its energy would lift it to.
  for (int step = 0; step < 120; ++step) {
    world.step();
    const Vec3 velocity = world.velocity(bob);
    sum += size + world.position(bob).y + dot(velocity, velocity) / (2 * kGravity);
  }
  accuracy.compare(sum / 120, size);
}

TEST_CASE("a heavy bob on a rope of many links keeps its swing for a minute") {
  const Accuracy accuracy("Bob on a rope");
  const auto [links, bob] =
      GENERATE(std::pair<std::size_t, double>(10, 100), std::pair<std::size_t, double>(40, 1000));
  CAPTURE(links, bob);
  World world;
  const double spacing = 1 / static_cast<double>(links);
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{links + 1, spacing}),
                                                {.pose = {{}, {0, 0, 1 - std::sqrt(2.0), 1}}});
  pinInPlace(world, rope, {0});
  world.setMass(world.particles(rope).back(), bob);
  const auto swing = [&] {  // J, over that of hanging still.
    double energy = world.elasticEnergy();
    double depth = 0;
    for (const BodyHandle particle : world.particles(rope)) {
      const BodyDef one = world.body(particle);
      energy +=
          one.mass * (dot(one.velocity, one.velocity) / 2 + kGravity * (one.position.y + depth));
      depth += spacing;
    }
    return energy;
  };
  const double start = swing();
  world.advance(3600);
  accuracy.compare(swing(), start);
}

TEST_CASE("a stretched body holds the energy of its material") {
  constexpr double kStrain = 1e-3;
  const SoftProperties rubber{
      .youngsModulus = 1e4, .poissonsRatio = 0, .density = 1000, .thickness = 0.02};
  const auto [form, volume] =
      GENERATE(table<SoftForm, double>({{Rope{11, 0.1}, std::numbers::pi * 1e-4},
                                        {Cloth{6, 11, 0.1}, 0.5 * 0.02},
                                        {Block{3, 6, 11, 0.1}, 0.2 * 0.5}}));
  World world;
  const SoftBodyHandle body = world.addSoftBody(SoftShape(form, rubber));
  const double expected = rubber.youngsModulus * kStrain * kStrain * volume / 2;
  CHECK(std::abs(world.elasticEnergy()) < 1e-6 * expected);
  for (const BodyHandle particle : world.particles(body)) {
    const Vec3 place = world.position(particle);
    world.setPosition(particle, place + Vec3{place.x * kStrain, 0, 0});
  }
  CHECK(std::abs(world.elasticEnergy() / expected - 1) < 0.01);
}

TEST_CASE("a fold in a sheet is no strain") {
  World world;
  const SoftShape shape(Cloth{2, 2, 1}, {.youngsModulus = 1e6, .thickness = 0.001});
  const auto particles = world.particles(world.addSoftBody(shape));
  // The corner that the first triangle lacks goes onto the one across from it.
  const auto [a, b, c] = shape.triangles().front();
  const std::uint32_t lone = 6 - a - b - c;
  world.setPosition(particles[lone], world.position(particles[3 - lone]));
  CHECK(world.worstStrain() < 1e-12);
}

TEST_CASE("a body that maxSubsteps leaves too soft gives one warning") {
  const double compliance = GENERATE(0.0, 1e-7);
  const int most = GENERATE(0, 8);
  CAPTURE(compliance, most);
  const Warnings warnings;
  World world({.maxSubsteps = most});
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{101, 0.02}, {.compliance = compliance}),
                        {.pose = {{}, kHangingDown}, .linearDamping = 10});
  pinInPlace(world, rope, {0});
  world.advance(60);
  CHECK(warnings.messages.size() == (most == 0 ? 0 : 1));
  CHECK((-bottomOf(world, rope) < 2.02) == (most == 0));
}

TEST_CASE("a heap of jellies comes to rest and sleeps") {
  const SoftProperties jelly = GENERATE(SoftProperties{.compliance = 0.002},
                                        SoftProperties{.youngsModulus = 1e5, .density = 1000});
  World world;
  for (const Quat facing : {Quat{}, {0, 0, 1, 1}, {0, 0, -1, 1}, {1, 0, 0, 1}, {-1, 0, 0, 1}}) {
    world.addRigidBody(
        {.type = BodyType::Static, .pose = {Vec3{facing.z, 0, -facing.x} * 0.5, facing}},
        {{.shape = Plane{}}});
  }
  const SoftShape shape(Block{4, 4, 4, 0.1}, jelly);
  Random random(3);
  for (int made = 0; made < 16; ++made) {
    const int layer = made / 4;
    const Vec3 place{made % 2 * 0.5 - 0.4, 0.3 + 0.6 * layer, made % 4 < 2 ? -0.4 : 0.1};
    const Vec3 tilt = random.vector(0.1);
    world.addSoftBody(shape, {.pose = {place, {tilt.x, tilt.y, tilt.z, 1}},
                              .velocity = random.vector(1),
                              .particleMass = 0.1});
  }
  world.advance(1800);
  for (const SoftBodyHandle body : world.softBodies())
    CHECK(world.isSleeping(world.particles(body).front()));
}

TEST_CASE("a free block keeps its angular momentum") {
  const Accuracy accuracy("Spinning block");
  const double spin = GENERATE(0.1, 10.0, 100.0);
  const double compliance = GENERATE(0.0, 1e-5);
  CAPTURE(spin, compliance);
  World world({.gravity = {}});
  world.addSoftBody(SoftShape(Block{4, 4, 4}, {.compliance = compliance}),
                    {.angularVelocity = {0, spin, 0}});
  const double before = totalAngularMomentum(world).y;
  world.advance(600);
  accuracy.compare(totalAngularMomentum(world).y, before);
}

TEST_CASE("a cantilever sags as beam theory says") {
  const Accuracy accuracy("Cantilever");
  const double size = GENERATE(from_range(kScales));
  CAPTURE(size);
  constexpr std::size_t kAcross = 5;
  constexpr std::size_t kAlong = 41;
  const double modulus = 1e7 * size;
  World world;
  const SoftBodyHandle beam =
      world.addSoftBody(SoftShape(Block{kAcross, kAcross, kAlong, size / 40},
                                  {.youngsModulus = modulus, .density = 1000}),
                        {.linearDamping = 20 / std::sqrt(size)});
  for (std::size_t row = 0; row < kAcross * kAcross; ++row) pinInPlace(world, beam, {row * kAlong});
  world.advance(static_cast<int>(std::max(60 * std::sqrt(size), 20.0)));
  const BodyHandle tip = world.particles(beam)[(kAcross * kAcross / 2 + 1) * kAlong - 1];
  accuracy.compare(size / 20 - world.position(tip).y,
                   1.5 * 1000 * kGravity * 100 * size * size / modulus);
}

TEST_CASE("a jelly that is dropped on another ends outside it") {
  const double size = 0.3 * GENERATE(0.1, 1.0, 10.0);
  const double offset = GENERATE(0.0, 0.07, 0.16);
  CAPTURE(size, offset);
  World world;
  addStatic(world, Plane{});
  const SoftShape jelly(Block{4, 4, 4, size / 3}, {.compliance = 0.06 * size});
  const SoftBodyHandle lower =
      world.addSoftBody(jelly, {.pose = {{0, size / 6, 0}}, .particleMass = 0.1});
  const SoftBodyHandle upper =
      world.addSoftBody(jelly, {.pose = {Vec3{offset, 5, offset / 2} * size}, .particleMass = 0.1});
  world.advance(300);
  CHECK(length(centerOf(world, upper) - centerOf(world, lower)) > size);
}

TEST_CASE("a heavy ball dents a foam as Hertz says, however fine the foam is") {
  const std::size_t count = GENERATE(7, 11);
  CAPTURE(count);
  constexpr double kRadius = 0.1;
  constexpr double kMass = 5;
  constexpr SoftProperties kFoam{.youngsModulus = 1e5, .density = 50};
  constexpr double kSkin = 0.005;
  World world;
  world.addRigidBody({.type = BodyType::Static}, {{.shape = Plane{}}});
  world.addSoftBody(
      SoftShape(Block{count, count, count, 0.2 / static_cast<double>(count - 1)}, kFoam),
      {.pose = {{-0.1, kSkin, -0.1}}, .radius = kSkin});
  const double start = 0.2 + 2 * kSkin + kRadius;
  const BodyHandle ball =
      world.addBody({.position = {0, start, 0}, .mass = kMass, .radius = kRadius});
  double deepest = 0;
  for (int step = 0; step < 30; ++step) {
    world.step();
    deepest = std::max(deepest, start - world.position(ball).y);
  }
  // Its fall has then all gone into the dent.
  const double modulus = kFoam.youngsModulus / (1 - kFoam.poissonsRatio * kFoam.poissonsRatio);
  const double dent = std::pow(15 * kMass * kGravity / (8 * modulus * std::sqrt(kRadius)), 2.0 / 3);
  CHECK(std::abs(deepest / dent - 1) < 0.25);
}

TEST_CASE("a block that a plate squeezes holds the energy of its material") {
  const double modulus = GENERATE(1e6, 1e8, 1e10);
  CAPTURE(modulus);
  constexpr ContactProperties kSlippery{.friction = 0};
  World world({.gravity = {}});
  world.addRigidBody({.type = BodyType::Static}, {{.shape = Plane{}, .contact = kSlippery}});
  world.addRigidBody(
      {.type = BodyType::KinematicVelocity, .pose = {{0, 0.27, 0}}, .velocity = {0, -0.02, 0}},
      {{.shape = Box{{1, 0.05, 1}}, .contact = kSlippery}});
  world.addSoftBody(SoftShape(Block{3, 3, 3, 0.1}, {.youngsModulus = modulus, .density = 1000}),
                    {.pose = {{0, 0.01, 0}}, .radius = 0.01});
  world.advance(30);
  CHECK(std::abs(world.elasticEnergy() / (modulus * 0.05 * 0.05 * 0.008 / 2) - 1) < 0.1);
}

TEST_CASE("a cape goes along when its wearer is posed through it") {
  const double jump = GENERATE(0.3, 0.5);
  World world;
  const BodyHandle wearer =
      world.addRigidBody({.type = BodyType::KinematicPosition}, {{.shape = Capsule{0.2, 0.6}}});
  const SoftBodyHandle cape =
      world.addSoftBody(SoftShape(Cloth{21, 11, 0.05}, {.compliance = 1e-4}),
                        {.pose = {{-0.25, 0.6, 0.25}, kUpright}, .particleMass = 0.001});
  for (const BodyHandle particle : world.particles(cape).first(11)) world.attach(particle, wearer);
  world.advance(10);
  world.setPose(wearer, {{0, 0, jump}});
  world.advance(10);
  CHECK(world.worstStrain() < 0.01);
}

TEST_CASE("a net stops a ball that is heavy, or smaller than its cells") {
  const double speed = GENERATE(2.0, 20.0, 100.0);
  const double radius = GENERATE(0.01, 0.11);
  CAPTURE(speed, radius);
  constexpr std::size_t kSide = 15;
  World world({.gravity = {}});
  const SoftBodyHandle net = world.addSoftBody(SoftShape(Cloth{kSide, kSide, 0.1}),
                                               {.particleMass = 0.001, .radius = 0.005});
  for (std::size_t at = 0; at < kSide; ++at)
    pinInPlace(world, net, {at, kSide * (kSide - 1) + at, kSide * at, kSide * at + kSide - 1});
  const BodyHandle ball = world.addBody(
      {.position = {0.73, 0.2, 0.76}, .velocity = {0, -speed, 0}, .mass = 0.43, .radius = radius});
  world.advance(30);
  CHECK(world.position(ball).y > -0.25);
  CHECK(world.velocity(ball).y > -0.01 * speed);
}

TEST_CASE("a thin rod holds a rope that falls on it between two particles") {
  const double radius = GENERATE(0.0005, 0.005);
  const double height = GENERATE(0.03, 1.0);
  CAPTURE(radius, height);
  World world;
  addStatic(world, Capsule{radius, 3}, {{}, kUpright});
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{40, 0.05}),
                        {.pose = {{-0.975, height, 0}}, .particleMass = 0.01, .radius = 0.005});
  world.advance(120);
  CHECK(topOf(world, rope) > -0.05);
}

TEST_CASE("two pads grip cloth") {
  World world({.gravity = {}});
  const SoftBodyHandle cloth = world.addSoftBody(SoftShape(Cloth{8, 8, 0.05}),
                                                 {.pose = {{}, kUpright}, .particleMass = 0.001});
  std::vector<BodyHandle> pads;
  for (const double side : {-1.0, 1.0}) {
    pads.push_back(
        addMoving(world, Box{{0.1, 0.1, 0.05}}, {{0.175, 0, 0.085 * side}}, {0, 0, -0.015 * side}));
  }
  world.advance(60);
  for (const BodyHandle pad : pads) world.setVelocity(pad, {});
  const double height = centerOf(world, cloth).y;
  world.setGravity({0, -kGravity, 0});
  world.advance(120);
  CHECK(centerOf(world, cloth).y == near(height, 0.005));
}

TEST_CASE("a rope tears under the load that strains it so far, and not under less") {
  const double mass = GENERATE(from_range(kScales));
  const double load = GENERATE(0.9, 1.1);
  CAPTURE(mass, load);
  World world;
  const double compliance = 0.05 * load / (mass * kGravity);
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{2, 0.1}, {.compliance = compliance, .tearStrain = 0.5}),
                        {.pose = {{}, kHangingDown}, .particleMass = mass, .linearDamping = 40});
  pinInPlace(world, rope, {0});
  std::vector<TearEvent> events;
  std::size_t tears = 0;
  for (int step = 0; step < 120; ++step) {
    world.step();
    world.tearEvents(events);
    tears += events.size();
  }
  CHECK(tears == (load > 1 ? 1 : 0));
  CHECK(world.tornLinks(rope).size() == tears);
  CHECK((bottomOf(world, rope) < -0.3) == (load > 1));
}

TEST_CASE("a rigid body that is put out of shape returns to it, and is not flung") {
  const SoftForm form =
      GENERATE(SoftForm(Rope{21}), SoftForm(Cloth{8, 8}), SoftForm(Block{3, 3, 3}));
  const double distance = GENERATE(0.1, 10.0);
  CAPTURE(form.index(), distance);
  World world({.gravity = {}});
  const SoftBodyHandle body = world.addSoftBody(SoftShape(form));
  const BodyHandle moved = world.particles(body)[2];
  world.setPosition(moved, world.position(moved) + Vec3{0, -distance, 0});
  world.advance(120);
  CHECK(world.worstStrain() < 0.1);
  CHECK(topSpeed(world, world.bodies()) < 3);
}

}  // namespace
}  // namespace fieldstep::test
