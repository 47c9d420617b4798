#include <array>

#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

/// A body on a node in a world under a system, any of which can be destroyed first.
struct Parts {
  Parts() {
    node->attach(*body);
    system->track(*world).addBody(*node);
    system->addField(uniformGravityField({4, 0, 0}), Units::Force);
  }

  void frame() const {
    if (system) system->fixedUpdate(0);
    if (world) world->step(0.25);
    if (world) world->dispatchEvents();
  }

  void destroy(int part) {
    if (part == 0) body.reset();
    if (part == 1) node.reset();
    if (part == 2) world.reset();
    if (part == 3) system.reset();
  }

  /// Whatever is left must agree on what is left.
  void checkLinks() const {
    const std::size_t registered = body && node && world ? 1 : 0;
    if (body) CHECK(body->host() == node.get());
    if (body) CHECK(body->registeredWorldCount() == registered);
    if (node) CHECK(node->body() == body.get());
    if (world) CHECK(world->size() == registered);
    if (system) CHECK(system->worlds().size() == (world ? 1 : 0));
  }

  std::unique_ptr<RigidBody> body = std::make_unique<RigidBody>(ball());
  std::unique_ptr<Node> node = std::make_unique<Node>();
  std::unique_ptr<PhysicsWorld> world = std::make_unique<PhysicsWorld>(makeWorld(plain()));
  std::unique_ptr<ForceFieldSystem> system = std::make_unique<ForceFieldSystem>();
};

}  // namespace

TEST_CASE("body and node and world and system can be destroyed in any order") {
  std::array order{0, 1, 2, 3};
  do {
    INFO("order " << order[0] << order[1] << order[2] << order[3]);
    Parts parts;
    parts.frame();
    const RigidBodyCommands commands = parts.body->commands();
    const Unsubscribe unsubscribe = parts.body->on(BodyEventType::Wake, [](const BodyEvent&) {});
    for (const int part : order) {
      parts.destroy(part);
      parts.checkLinks();
      if (parts.body) CHECK(parts.body->linearVelocity() == Vec3{1, 0, 0});
      if (parts.body) parts.body->applyTorque(1);
      parts.frame();
      // Only if the system went first is the body still moving.
      const bool moved = order[0] == 3;
      if (parts.node) CHECK(parts.node->position() == Vec3{moved ? 0.5 : 0.25, 0, 0});
    }
    unsubscribe();
    CHECK(isEmpty(commands));
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_CASE("a node has at most one body and a body at most one node") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world);
  RigidBody spare(ball());
  Node other;
  refusal([&] { actor.node.attach(spare); }, InvalidSceneGraph);
  refusal([&] { other.attach(actor.body); }, InvalidSceneGraph);
  refusal([&] { other.attach(std::move(actor.body)); }, InvalidSceneGraph);
  CHECK(actor.body.host() == &actor.node);
  CHECK(spare.host() == nullptr);

  actor.body.applyForce({1, 0, 0});
  actor.node.detach();
  actor.node.detach();
  CHECK(world.size() == 0);
  CHECK(actor.node.body() == nullptr);
  CHECK_FALSE(actor.body.disposed());
  CHECK(&other.attach(actor.body) == &actor.body);
  CHECK(actor.body.commands().force() == Vec3{1, 0, 0});
}

TEST_CASE("a node keeps a body that is moved into it until it is detached or destroyed") {
  PhysicsWorld world = makeWorld(plain());
  auto token = std::make_shared<int>();
  auto node = std::make_unique<Node>();
  RigidBody& body = node->attach(RigidBody(ball(2)));
  body.on(BodyEventType::Wake, [token](const BodyEvent&) {});
  CHECK(&world.addBody(*node) == &body);
  node = std::make_unique<Node>(std::move(*node));
  CHECK(body.host() == node.get());
  CHECK(token.use_count() == 2);

  GENERATE(false, true) ? node->detach() : node.reset();
  CHECK(token.use_count() == 1);
  CHECK(world.size() == 0);
}

TEST_CASE("every link follows an object that is moved") {
  Parts parts;
  const RigidBodyCommands commands = parts.body->commands();
  const RigidBody* heard = nullptr;
  parts.body->on(BodyEventType::Sleep, [&](const BodyEvent& event) { heard = &event.body; });
  putToSleep(*parts.world, *parts.body);
  parts.body->setLinearVelocity({0, 1, 0});

  parts.body = std::make_unique<RigidBody>(std::move(*parts.body));
  parts.node = std::make_unique<Node>(std::move(*parts.node));
  parts.world = std::make_unique<PhysicsWorld>(std::move(*parts.world));
  parts.system = std::make_unique<ForceFieldSystem>(std::move(*parts.system));
  parts.checkLinks();
  CHECK(parts.system->worlds() == std::vector{parts.world.get()});
  CHECK(activeNodes(*parts.world) == Nodes{parts.node.get()});
  parts.body->applyImpulse({0, 0, 1});
  CHECK(commands.impulse() == Vec3{0, 0, 1});
  parts.frame();
  CHECK(heard == parts.body.get());
  CHECK(parts.node->position() == Vec3{0.25, 0.25, 0.25});
}

TEST_CASE("move assignment ends the old object as its destructor would") {
  Parts from;
  Parts to;
  SECTION("a body") {
    *to.body = std::move(*from.body);
    CHECK(to.world->size() == 0);
    CHECK(to.node->body() == nullptr);
    CHECK(from.node->body() == to.body.get());
  }
  SECTION("a node") {
    *to.node = std::move(*from.node);
    CHECK(to.world->size() == 0);
    CHECK(to.body->host() == nullptr);
    CHECK(from.world->has(*to.node));
  }
  SECTION("a world") {
    *to.world = std::move(*from.world);
    CHECK(to.body->registeredWorldCount() == 0);
    CHECK(to.system->worlds().empty());
    CHECK(from.system->worlds() == std::vector{to.world.get()});
  }
  SECTION("a system") {
    *to.system = std::move(*from.system);
    CHECK(to.system->worlds() == std::vector{from.world.get()});
  }
}

TEST_CASE("a moved-from object refuses calls until it is assigned to") {
  Parts parts;
  RigidBody body = std::move(*parts.body);
  Node node = std::move(*parts.node);
  PhysicsWorld world = std::move(*parts.world);
  ForceFieldSystem system = std::move(*parts.system);
  refusal([&] { parts.body->mass(); }, InvalidState);
  refusal([&] { parts.body->wake(); }, InvalidState);
  refusal([&] { parts.node->position(); }, InvalidState);
  refusal([&] { parts.world->step(0.25); }, InvalidState);
  refusal([&] { parts.system->fixedUpdate(0); }, InvalidState);
  refusal([&] { world.addBody(*parts.node); }, InvalidState);
  refusal([&] { system.track(*parts.world); }, InvalidState);

  *parts.body = std::move(body);
  *parts.node = std::move(node);
  *parts.world = std::move(world);
  *parts.system = std::move(system);
  parts.frame();
  CHECK(parts.node->position() == Vec3{0.25, 0, 0});
}

TEST_CASE("an event whose body was destroyed is dropped") {
  Parts parts;
  Actor other(*parts.world);
  Log log;
  logSleep(*parts.body, "gone", log);
  logSleep(other.body, "other", log);
  other.body.sleep();
  putToSleep(*parts.world, *parts.body);
  parts.body.reset();
  parts.world->dispatchEvents();
  CHECK(log == Log{"other sleeps"});
}

TEST_CASE("a listener may destroy any of the objects") {
  const int part = GENERATE(0, 1, 2, 3);
  Parts parts;
  Actor other(*parts.world);
  Log log;
  parts.body->on(BodyEventType::Sleep, [&](const BodyEvent&) {
    parts.destroy(part);
    log.emplace_back("destroyed");
  });
  logSleep(*parts.body, "it", log);
  logSleep(other.body, "other", log);
  parts.body->sleep();
  if (part != 2) other.body.sleep();
  parts.frame();

  Log expected{"destroyed"};
  if (part != 0) expected.emplace_back("it sleeps");
  if (part != 2) expected.emplace_back("other sleeps");
  CHECK(log == expected);
  other.node.detach();
  parts.checkLinks();
}

TEST_CASE("a visitor may destroy bodies and the visit goes on with the rest") {
  PhysicsWorld world = makeWorld(plain());
  std::array<std::unique_ptr<Actor>, 5> actors;
  for (std::size_t i = 0; i < actors.size(); ++i) {
    actors[i] = std::make_unique<Actor>(world, ball(), Pose{{double(i), 0, 0}});
  }
  std::vector<double> seen;
  world.forEachActiveBody([&](RigidBody&, Node&, Vec3 center) {
    seen.push_back(center.x);
    if (center.x != 1) return;
    for (const std::size_t i : {0, 1, 3}) actors[i].reset();
  });
  CHECK(seen == std::vector<double>{0, 1, 2, 4});
  world.step(0.25);
  CHECK(activeNodes(world) == Nodes{&actors[2]->node, &actors[4]->node});
}

TEST_CASE("a visitor may destroy its world and that ends the visit") {
  Parts parts;
  const Actor other(*parts.world);
  int visits = 0;
  parts.world->forEachActiveBody([&](RigidBody&, Node&, Vec3) {
    ++visits;
    parts.world.reset();
  });
  CHECK(visits == 1);
  CHECK(other.body.registeredWorldCount() == 0);
  parts.checkLinks();
}

TEST_CASE("a system's custom field may destroy any object without misdirecting a force") {
  const int part = GENERATE(0, 1, 2, 3);
  Parts parts;
  Actor other(*parts.world, ball(), {{0, 7, 0}});
  const auto wreck = [&](Vec3 p, Vec3, double) {
    parts.destroy(part);
    return p;
  };
  parts.system->addField(customField(wreck), Units::Force);
  parts.system->fixedUpdate(0);

  // If the world or the system is gone, the update may stop short.
  const Vec3 force = other.body.commands().force();
  CHECK((force == Vec3{4, 7, 0} || (part >= 2 && force == Vec3{})));
  other.node.detach();
  parts.checkLinks();
}

TEST_CASE("a world's custom field may destroy a body in the middle of a step") {
  const int part = GENERATE(0, 1);
  Parts parts;
  Actor other(*parts.world, ball(), {{0, 4, 0}});
  const auto wreck = [&](Vec3 p, Vec3, double) {
    parts.destroy(part);
    return p;
  };
  parts.world->fields().add(customField(wreck), Units::Force);
  parts.world->step(0.25);
  CHECK(other.body.linearVelocity() == Vec3{0, 1, 0});
  CHECK(activeNodes(*parts.world) == Nodes{&other.node});
  other.node.detach();
  parts.checkLinks();
}

}  // namespace fieldstep::test
