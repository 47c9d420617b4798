#include "tests/soft/measures.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {

TEST_CASE("a soft shape refuses a bad value by name") {
  const auto complaint = [](const SoftForm& form, const SoftProperties& properties = {}) {
    return refusal([&] { return SoftShape(form, properties); });
  };
  CHECK(complaint(Rope{.count = 1}) == Containing{"count"});
  CHECK(complaint(Cloth{.rows = 0}) == Containing{"rows"});
  CHECK(complaint(Cloth{.columns = 1}) == Containing{"columns"});
  CHECK(complaint(Block{.layers = 1}) == Containing{"layers"});
  for (const double bad : {0.0, -1.0, kInf, kNan, 1e308}) {
    CHECK(complaint(Rope{4, bad}) == Containing{"spacing"});
  }
  const std::size_t huge = std::size_t{1} << 32;  // Its square wraps to 0.
  CHECK_FALSE(complaint(Cloth{huge, huge}).empty());
  CHECK_FALSE(complaint(Block{huge, huge, 2}).empty());
  CHECK(complaint(TriangleMesh({{}, {1, 0, 0}, {}}, {{0, 1, 2}})) == Containing{"triangle"});

  for (const double bad : {-1.0, kNan}) {
    CHECK(complaint(Block{}, {.compliance = bad}) == Containing{"compliance"});
    CHECK(complaint(Block{}, {.shearCompliance = bad}) == Containing{"shearCompliance"});
    CHECK(complaint(Block{}, {.bendCompliance = bad}) == Containing{"bendCompliance"});
    CHECK(complaint(Block{}, {.volumeCompliance = bad}) == Containing{"volumeCompliance"});
  }
  for (const double bad : {-1.0, kNan, kInf}) {
    CHECK(complaint(octahedron(1), {.pressure = bad}) == Containing{"pressure"});
    CHECK(complaint(Cloth{}, {.drag = bad}) == Containing{"drag"});
    CHECK(complaint(Cloth{}, {.lift = bad}) == Containing{"lift"});
    CHECK(complaint(Cloth{}, {.airDensity = bad}) == Containing{"airDensity"});
  }
  CHECK(complaint(Cloth{}, {.pressure = 1}) == Containing{"pressure"});
  CHECK(complaint(Rope{}, {.iterations = 0}) == Containing{"iterations"});
  CHECK(refusal([] { SoftShape(Rope{}).particleOfVertex(2); }) == Containing{"vertex"});
}

TEST_CASE("a refused call on a soft body names the cause and changes nothing") {
  const SoftShape shape(Rope{3});
  const auto build = [&] {
    World world;
    world.addBody();
    pinInPlace(world, world.addSoftBody(shape), {0});
    return world;
  };
  World world = build();
  World untouched = build();
  const BodyHandle plain = world.bodies()[0];
  const BodyHandle particle = world.bodies()[1];

  const auto adding = [&](const SoftBodyDef& body) {
    return refusal([&] { world.addSoftBody(shape, body); });
  };
  CHECK(adding({.pose = {{kNan, 0, 0}}}) == Containing{"position"});
  CHECK(adding({.pose = {{}, {0, 0, 0, 0}}}) == Containing{"rotation"});
  CHECK(adding({.velocity = {kInf, 0, 0}}) == Containing{"velocity"});
  CHECK(adding({.angularVelocity = {kNan, 0, 0}}) == Containing{"angularVelocity"});
  CHECK(adding({.particleMass = 0}) == Containing{"particleMass"});
  CHECK(adding({.linearDamping = -1}) == Containing{"linearDamping"});
  CHECK(adding({.gravityScale = kNan}) == Containing{"gravityScale"});
  CHECK(adding({.radius = -1}) == Containing{"radius"});
  CHECK(adding({.contact = {.friction = -1}}) == Containing{"friction"});

  CHECK(refusal([&] { world.pin(particle, {kNan, 0, 0}); }) == Containing{"point"});
  CHECK(refusal([&] { world.pin(particle, {}, {kInf, 0, 0}); }) == Containing{"velocity"});
  refusal([&] { world.attach(particle, {}); }, ErrorCode::StaleHandle);
  const std::vector<std::function<void()>> wrongKinds{[&] { world.pin(plain, {}); },
                                                      [&] { world.attach(plain, plain); },
                                                      [&] { world.release(plain); },
                                                      [&] { world.attach(particle, world.bodies()[2]); },
                                                      [&] { world.removeBody(particle); },
                                                      [&] { world.removeBodies(std::vector{plain, particle}); },
                                                      [&] { world.setRadius(particle, 1); },
                                                      [&] { world.setContactProperties(particle, {}); }};
  for (const auto& call : wrongKinds) CHECK(refusal(call) == Containing{"soft body"});

  for (World* one : {&world, &untouched}) one->advance(5);
  CHECK(world.stateHash() == untouched.stateHash());
  CHECK(world.addSoftBody(shape) == untouched.addSoftBody(shape));
  CHECK(world.bodies() == untouched.bodies());
}

TEST_CASE("the handles of a removed soft body stay stale when their slots are used again") {
  World world;
  const SoftShape shape(Rope{});
  const SoftBodyHandle old = world.addSoftBody(shape);
  const BodyHandle particle = world.particles(old)[0];
  world.pin(particle, {});
  world.removeSoftBody(old);
  const SoftBodyHandle fresh = world.addSoftBody(shape);
  const std::vector<std::function<void()>> calls{
      [&] { world.removeSoftBody(old); }, [&] { world.particles(old); },
      [&] { world.softShape(old); },      [&] { world.softBodyOf(particle); },
      [&] { world.pin(particle, {}); },   [&] { world.release(particle); },
      [&] { world.isHeld(particle); },    [&] { world.particles({}); }};
  for (const auto& call : calls) refusal(call, ErrorCode::StaleHandle);
  CHECK(world.softBodies() == std::vector{fresh});
  for (const BodyHandle one : world.particles(fresh)) CHECK_FALSE(world.isHeld(one));
}

TEST_CASE("a soft body and a dynamic body that cannot collide are refused in either order") {
  const std::vector<Collider> sheet{{TriangleMesh({{}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}})}};
  World world;
  const BodyHandle loose = world.addRigidBody({}, sheet);
  const std::uint64_t hash = world.stateHash();
  refusal([&] { world.addSoftBody(SoftShape(Rope{})); }, ErrorCode::UnsupportedContact);
  CHECK(world.stateHash() == hash);
  world.removeBody(loose);
  world.addSoftBody(SoftShape(Rope{}));
  refusal([&] { world.addRigidBody({}, sheet); }, ErrorCode::UnsupportedContact);
}

TEST_CASE("a soft body for which memory runs out is not added at all") {
  const SoftShape shape(Cloth{20, 20});
  for (std::size_t allowed = 0;; ++allowed) {
    CountingMemory memory;
    World world({}, memory);
    world.addSoftBody(SoftShape(Rope{}), {.particleMass = 2});
    const std::uint64_t hash = world.stateHash();
    memory.allocationsLeft = allowed;
    try {
      world.addSoftBody(shape);
      CHECK(allowed > 0);
      break;
    } catch (const std::bad_alloc&) {
      CHECK(world.stateHash() == hash);
      CHECK(world.softBodies().size() == 1);
    }
  }
}

TEST_CASE("a soft body that overflows is reported, harms no other, and can be removed") {
  const Warnings quiet;
  const SoftShape shape(Block{}, {.drag = 1});
  World world;
  World alone;
  for (World* one : {&world, &alone}) {
    addStatic(*one, Plane{});
    one->addSoftBody(shape, {.pose = {{0, 0.1, 0}}});
    one->advance(3);
  }
  const SoftBodyHandle doomed =
      world.addSoftBody(shape, {.pose = {{5, 5, 5}}, .particleMass = 1e-3});
  world.applyForce(world.particles(doomed)[3], {1e308, 0, 0});
  refusal([&] { world.advance(5); }, ErrorCode::NonFiniteState);
  const StepFailure failure = world.failure().value_or(StepFailure{});
  CHECK(failure.step == 3);
  CHECK(world.softBodyOf(failure.body) == doomed);
  refusal([&] { world.step(); }, ErrorCode::NonFiniteState);

  world.removeSoftBody(doomed);
  world.advance(2);
  alone.advance(7);
  CHECK(pointsOf(world, world.softBodies()[0]) == pointsOf(alone, alone.softBodies()[0]));
}

}  // namespace fieldstep::test
