// Before-step hooks on both kinds of world.

#include <thread>

#include "tests/gravity/support.h"

namespace fieldstep::test {
namespace {

void takeStep(World& world) { world.step(); }
void takeStep(PhysicsWorld& world) { world.step(0.25); }

template <class AnyWorld>
void checkHookOrder(AnyWorld world) {
  std::string log;
  Unsubscribe offA;
  Unsubscribe offC;
  offA = world.onBeforeStep([&](AnyWorld& stepped) {
    offA();
    stepped.onBeforeStep([&](AnyWorld&) { log += 'd'; });
    log += 'a';
  });
  const Unsubscribe offB = world.onBeforeStep([&](AnyWorld& stepped) {
    log += 'b' + std::to_string(stepped.stepCount());
    if (stepped.stepCount() == 2) offC();
  });
  offC = world.onBeforeStep([&](AnyWorld&) { log += 'c'; });
  for (int i = 0; i < 3; ++i) takeStep(world);
  CHECK(log == "ab0cb1cdb2d");

  log.clear();
  offA();
  {
    AnyWorld moved = std::move(world);
    takeStep(moved);
    offB();
    takeStep(moved);
  }
  offB();
  CHECK(log == "b3dd");
}

template <class AnyWorld>
void checkFailingHooks(AnyWorld& world) {
  const Unsubscribe offStepper = world.onBeforeStep(
      [](AnyWorld& stepped) { refusal([&] { takeStep(stepped); }, InvalidState); });
  takeStep(world);
  CHECK(world.stepCount() == 1);
  offStepper();

  const std::uint64_t before = world.stateHash();
  const Unsubscribe offThrower =
      world.onBeforeStep([](AnyWorld&) { throw std::domain_error("from a hook"); });
  CHECK_THROWS_AS(takeStep(world), std::domain_error);
  CHECK(world.stateHash() == before);
  offThrower();
  takeStep(world);
  CHECK(world.stepCount() == 2);
  refusal([&] { world.onBeforeStep({}); });
}

}  // namespace

TEST_CASE("hooks run in order, and may add and remove hooks") {
  checkHookOrder(World());
  checkHookOrder(makeWorld(plain()));
}

TEST_CASE("a hook cannot step its world, and one that throws leaves it at a whole step") {
  World world;
  world.addBody();
  checkFailingHooks(world);

  PhysicsWorld objects = makeWorld(plain(kAmbient));
  const Actor actor(objects);
  checkFailingHooks(objects);
}

TEST_CASE("what a hook changes counts in that step, also within advance", "[native]") {
  const auto meddle = [](World& world) {
    const double x = static_cast<double>(world.stepCount());
    world.applyForce(world.addBody({.position = {x, 1, 0}}), {0, 0, 3});
    if (world.stepCount() == 2) world.addGravityField({.owner = world.bodies().back()});
    if (world.stepCount() == 3) world.fields().add(dragField(1), Units::Force);
    if (world.stepCount() == 4) world.setSettings({.dt = 0.125, .gravity = kAmbient});
    if (world.stepCount() == 6) world.removeBody(world.bodies()[2]);
  };
  World hooked;
  hooked.onBeforeStep(meddle);
  hooked.advance(0);
  hooked.advance(9);
  World byHand;
  for (int i = 0; i < 9; ++i) {
    meddle(byHand);
    byHand.step();
  }
  CHECK(hooked.bodyCount() == 8);
  CHECK(hooked.stateHash() == byHand.stateHash());
}

TEST_CASE("a batch runs hooks on the calling thread, and one that throws stops only its world",
          "[native]") {
  WorldBatch batch;
  batch.setExecutor(std::make_shared<PlainThreads>(3));
  std::atomic<int> callsHere = 0;
  const std::thread::id here = std::this_thread::get_id();
  for (int i = 0; i < 6; ++i) {
    World world;
    world.addBody();
    if (i % 2 == 1) {
      world.onBeforeStep([&, i](World& stepped) {
        if (std::this_thread::get_id() == here) ++callsHere;
        if (i == 3 && stepped.stepCount() == 2) stepped.step();
      });
    }
    batch.add(std::move(world));
  }
  const std::vector<WorldError> errors = batch.advance(5);
  REQUIRE(errors.size() == 1);
  CHECK(errors[0].world == 3);
  refusal([&] { std::rethrow_exception(errors[0].exception); }, InvalidState);
  CHECK(callsHere == 13);
  CHECK(batch[3].stepCount() == 2);
  CHECK(batch[5].stateHash() == batch[0].stateHash());
}

TEST_CASE("a hook's commands act in the step that called it") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, ball(2));
  Actor newcomer;
  const Unsubscribe off = world.onBeforeStep([&](PhysicsWorld& stepped) {
    actor.body.applyForce({8, 0, 0});
    actor.body.applyImpulse({0, 6, 0});
    stepped.setGravity({0, 0, 4});
    stepped.addBody(newcomer.node);
  });
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{1, 3, 1});
  CHECK(newcomer.body.linearVelocity() == Vec3{0, 0, 1});
  CHECK(isEmpty(actor.body.commands()));
}

}  // namespace fieldstep::test
