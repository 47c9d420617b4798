#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

using enum BodyEventType;

/// A body whose listeners each write a letter.
struct Speaker {
  BodyListener say(char letter) {
    return [this, letter](const BodyEvent&) { heard += letter; };
  }
  std::string hear(BodyEventType type) {
    heard.clear();
    body.emit(type);
    return heard;
  }

  RigidBody body{ball()};
  std::string heard;
};

[[noreturn]] void raiseError(const BodyEvent& /*event*/) { throw std::domain_error("listener"); }

}  // namespace

TEST_CASE("listeners of one type run in registration order and get the type and the body") {
  const BodyEventType type = GENERATE(Sleep, Wake, CollisionStart, CollisionStay, CollisionEnd);
  Speaker speaker;
  RigidBody& body = speaker.body;
  body.on(type, speaker.say('a'));
  body.on(type, [&](const BodyEvent& event) {
    speaker.heard += event.type == type && &event.body == &body ? 'b' : '?';
  });
  body.on(type, speaker.say('c'));
  for (const BodyEventType other : {Sleep, Wake, CollisionStart, CollisionStay, CollisionEnd}) {
    CHECK(speaker.hear(other) == (other == type ? "abc" : ""));
  }
  CHECK_FALSE(body.sleeping());
}

TEST_CASE("each registration of one listener is its own and off removes the earliest") {
  Speaker speaker;
  RigidBody& body = speaker.body;
  const BodyListener a = speaker.say('a');
  const Unsubscribe first = body.on(Wake, a);
  body.on(Wake, speaker.say('b'));
  body.on(Wake, a);
  const Unsubscribe last = body.on(Wake, a);
  body.off(Sleep, a);
  body.off(Wake, speaker.say('a'));
  CHECK(speaker.hear(Wake) == "abaa");

  body.off(Wake, a);
  first();
  CHECK(speaker.hear(Wake) == "baa");
  last();
  last();
  CHECK(speaker.hear(Wake) == "ba");
}

TEST_CASE("listeners are counted and removed by type or all together") {
  Speaker speaker;
  RigidBody& body = speaker.body;
  const Unsubscribe old = body.on(Wake, speaker.say('a'));
  body.once(Wake, speaker.say('b'));
  body.on(Sleep, speaker.say('c'));
  CHECK(body.listenerCount(Wake) == 2);
  CHECK(body.listenerCount(CollisionEnd) == 0);
  CHECK(body.listenerCountAll() == 3);

  body.removeAllListeners(Wake);
  CHECK(body.listenerCountAll() == 1);
  body.on(Wake, speaker.say('d'));
  old();
  CHECK(speaker.hear(Wake) == "d");
  CHECK(speaker.hear(Sleep) == "c");
  body.removeAllListeners();
  CHECK(body.listenerCountAll() == 0);
  CHECK(speaker.hear(Sleep).empty());
}

TEST_CASE("a once listener is gone by the time it runs and can be removed before that") {
  Speaker speaker;
  RigidBody& body = speaker.body;
  body.once(Wake, [&](const BodyEvent&) {
    speaker.heard += std::to_string(body.listenerCount(Wake));
    body.emit(Wake);
  });
  const BodyListener b = speaker.say('b');
  body.once(Wake, speaker.say('a'))();
  body.once(Wake, b);
  body.off(Wake, b);
  CHECK(speaker.hear(Wake) == "0");
  CHECK(speaker.hear(Wake).empty());
}

TEST_CASE("a listener added during a delivery misses it") {
  Speaker speaker;
  speaker.body.once(Wake, [&](const BodyEvent& event) {
    for (int i = 0; i < 40; ++i) event.body.once(Wake, speaker.say('n'));
    speaker.heard += 'a';
  });
  speaker.body.on(Wake, speaker.say('b'));
  CHECK(speaker.hear(Wake) == "ab");
  CHECK(speaker.hear(Wake) == "b" + std::string(40, 'n'));
}

TEST_CASE("a listener removed during a delivery is skipped at once") {
  Speaker speaker;
  RigidBody& body = speaker.body;
  const BodyListener c = speaker.say('c');
  const Unsubscribe earlier = body.on(Wake, speaker.say('a'));
  Unsubscribe itself;
  itself = body.on(Wake, [&](const BodyEvent&) {
    earlier();
    itself();
    body.off(Wake, c);
    speaker.heard += std::to_string(body.listenerCount(Wake));
  });
  body.on(Wake, c);
  body.on(Wake, speaker.say('d'));
  CHECK(speaker.hear(Wake) == "a1d");
  CHECK(speaker.hear(Wake) == "d");
}

TEST_CASE("removing every listener or disposing the body ends a delivery") {
  const bool dispose = GENERATE(false, true);
  Speaker speaker;
  speaker.body.on(Wake, [&](const BodyEvent& event) {
    dispose ? event.body.dispose() : event.body.removeAllListeners();
    speaker.heard += 'a';
  });
  speaker.body.on(Wake, speaker.say('b'));
  CHECK(speaker.hear(Wake) == "a");
}

TEST_CASE("emitting the type being delivered waits its turn while other types nest") {
  Speaker speaker;
  RigidBody& body = speaker.body;
  body.once(Wake, [&](const BodyEvent&) {
    speaker.heard += '(';
    body.emit(Wake);
    body.emit(Sleep);
    body.on(Wake, speaker.say('n'));
    speaker.heard += ')';
  });
  body.on(Wake, speaker.say('w'));
  body.on(Sleep, [&](const BodyEvent&) {
    body.emit(Wake);
    speaker.heard += 's';
  });
  CHECK(speaker.hear(Wake) == "(s)wwnwn");
}

TEST_CASE("a listener's exception ends the delivery and drops the emissions that were waiting") {
  Speaker speaker;
  RigidBody& body = speaker.body;
  body.on(Wake, speaker.say('a'));
  body.once(Wake, [&](const BodyEvent& event) {
    body.emit(Wake);
    raiseError(event);
  });
  body.on(Wake, speaker.say('b'));
  CHECK_THROWS_AS(body.emit(Wake), std::domain_error);
  CHECK(speaker.heard == "a");
  CHECK(speaker.hear(Wake) == "ab");
}

TEST_CASE("steps queue events and dispatchEvents delivers them once by step and then by id") {
  PhysicsWorld world = makeWorld(plain());
  Actor gone(world);
  Actor a(world);
  Actor b(world);
  world.removeBody(gone.node);
  Log log;
  logSleep(a.body, "a", log);
  logSleep(b.body, "b", log);
  b.body.sleep();
  a.body.sleep();
  world.step(0.25);
  b.body.wake();
  world.step(0.25);
  a.body.wake();
  world.step(0.25);
  world.removeBody(b.node);
  CHECK(log.empty());

  world.dispatchEvents();
  world.dispatchEvents();
  CHECK(log == Log{"a sleeps", "b sleeps", "b wakes", "a wakes"});
}

TEST_CASE("events after the one whose listener throws stay queued") {
  PhysicsWorld world = makeWorld(plain());
  std::deque<Actor> actors;
  Log log;
  for (const char* name : {"a", "b", "c"}) {
    RigidBody& body = actors.emplace_back(world).body;
    logSleep(body, name, log);
    body.sleep();
  }
  actors[1].body.on(Sleep, raiseError);
  world.step(0.25);
  CHECK_THROWS_AS(world.dispatchEvents(), std::domain_error);
  CHECK(log == Log{"a sleeps", "b sleeps"});
  world.dispatchEvents();
  CHECK(log == Log{"a sleeps", "b sleeps", "c sleeps"});
}

TEST_CASE("a listener may add and remove bodies and queue commands") {
  PhysicsWorld world = makeWorld(plain());
  Actor a(world);
  Actor b(world);
  Actor late;
  Log log;
  logSleep(b.body, "b", log);
  a.body.on(Sleep, [&](const BodyEvent& event) {
    world.removeBody(b.node);
    world.addBody(late.node);
    event.body.wake();
  });
  a.body.sleep();
  b.body.sleep();
  world.step(0.25);
  world.dispatchEvents();
  world.step(0.25);
  CHECK(log == Log{"b sleeps"});
  CHECK(activeNodes(world) == Nodes{&a.node, &late.node});
}

}  // namespace fieldstep::test
