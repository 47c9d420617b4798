#include <set>

#include "tests/support/support.h"

namespace fieldstep::test {

TEST_CASE("bodies added in bulk take their arrays, and the shared definition for the rest") {
  const std::vector<Vec3> positions{{1, 0, 0}, {2, 0, 0}, {3, 0, 0}};
  const std::vector<double> masses{4, 5, 6};
  World world;
  world.addBody();
  std::vector<BodyHandle> handles(3);
  world.addBodies({.positions = positions, .masses = masses}, {.velocity = {0, 7, 0}, .groups = 2},
                  handles);

  const BodyDef body = world.body(handles[1]);
  CHECK(body.position == Vec3{2, 0, 0});
  CHECK(body.velocity == Vec3{0, 7, 0});
  CHECK(body.mass == 5);
  CHECK(body.groups == 2);
  CHECK(world.bodyId(handles[1]) == 2);

  world.removeBodies(std::span(handles).first(1));
  const BodyHandle last = world.addBody();
  CHECK(world.bodyId(last) == 4);
  CHECK(world.bodies() == std::vector{world.bodyAtRow(0), handles[1], handles[2], last});
  CHECK(world.positions()[world.rowOf(handles[2])] == Vec3{3, 0, 0});
}

TEST_CASE("a stale handle fails every use and spares its slot's new body, after 70,000 reuses") {
  World world;
  const BodyHandle stale = world.addBody();
  BodyHandle current = stale;
  for (int reuse = 0; reuse < 70000; ++reuse) {
    world.removeBody(current);
    current = world.addBody({.position = {1, 2, 3}});
    if (world.contains(stale)) FAIL("the handle came back at reuse " << reuse);
  }
  REQUIRE(current.index == stale.index);

  const std::uint64_t before = world.stateHash();
  for (const std::function<void()>& use : std::vector<std::function<void()>>{
           [&] { world.body(stale); }, [&] { world.bodyId(stale); }, [&] { world.position(stale); },
           [&] { world.velocity(stale); }, [&] { world.rowOf(stale); },
           [&] { world.setPosition(stale, {}); },
           [&] {
             world.setVelocity(stale, {1, 0, 0});
           },
           [&] { world.setMass(stale, 2); }, [&] { world.setLinearDamping(stale, 2); },
           [&] { world.setGravityScale(stale, 2); }, [&] { world.setGroups(stale, 2); },
           [&] {
             world.applyForce(stale, {1, 0, 0});
           },
           [&] { world.removeBody(stale); },
           [&] {
             world.removeBodies(std::vector{current, stale});
           }}) {
    CHECK(refusal(use, ErrorCode::StaleHandle) == Containing{"stale"});
  }
  CHECK(world.stateHash() == before);
}

TEST_CASE("a refused call names its cause and changes nothing") {
  World world;
  const BodyHandle body = world.addBody();
  world.applyForce(body, {1e308, 0, 0});
  const std::uint64_t before = world.stateHash();
  const std::vector<Vec3> three(3);
  const std::vector<double> masses{1, 2, 0};
  std::vector<BodyHandle> two(2);

  const std::pair<std::string, std::function<void()>> cases[] = {
      {"force must be finite, but is (nan, 0, 0)",
       [&] {
         world.applyForce(body, {kNan, 0, 0});
       }},
      {"force must be finite",
       [&] {
         world.applyForce(body, {0, -kInf, 0});
       }},
      {"queued total",
       [&] {
         world.applyForce(body, {1e308, 0, 0});
       }},
      {"position",
       [&] {
         world.setPosition(body, {0, 0, kInf});
       }},
      {"velocity",
       [&] {
         world.setVelocity(body, {0, kNan, 0});
       }},
      {"mass must be greater than 0, but is 0", [&] { world.setMass(body, 0); }},
      {"finite inverse", [&] { world.setMass(body, 1e-320); }},
      {"linearDamping", [&] { world.setLinearDamping(body, -1); }},
      {"gravityScale", [&] { world.setGravityScale(body, kNan); }},
      {"mass", [&] { world.addBody({.mass = -1}); }},
      {"body 2: mass", [&] { world.addBodies({.positions = three, .masses = masses}); }},
      {"masses has 2 items",
       [&] {
         world.addBodies({.positions = three, .masses = {masses.data(), 2}});
       }},
      {"handles", [&] { world.addBodies({.positions = three}, {}, two); }},
      {"own rows", [&] { world.addBodies({.positions = world.positions()}); }},
      {"body 0 twice",
       [&] {
         world.removeBodies(std::vector{body, body});
       }},
      {"dt", [&] { world.setSettings({.dt = 0}); }},
      {"substeps", [&] { world.setSettings({.dt = 1, .substeps = 0}); }},
      {"gravity",
       [&] {
         world.setSettings({.gravity = {kNan, 0, 0}});
       }},
      {"integrator", [&] { world.setSettings({.integrator = Integrator(7)}); }},
      {"time", [&] { world.setTime(kInf); }},
      {"steps", [&] { world.advance(std::uint64_t(-1)); }},
      {"limit", [&] { world.reserve(std::size_t(-1)); }},
      {"row", [&] { world.bodyAtRow(1); }},
      {"executor", [&] { world.setExecutor(nullptr); }},
  };
  for (const auto& [cause, call] : cases) {
    CHECK(refusal(call) == Containing{cause});
    CHECK(world.stateHash() == before);
    CHECK(world.bodyId(body) == 0);
  }
}

TEST_CASE("time is the origin plus steps times dt, and a new dt counts on from the present") {
  World world({.dt = 0.1});
  for (int i = 0; i < 10; ++i) world.step();
  CHECK(world.time() == 1);  // A running sum would fall short.
  world.setSettings({.dt = 0.25});
  world.advance(2);
  CHECK(world.time() == 1.5);
  world.setTime(-3);
  world.advance(0);
  world.step();
  CHECK(world.time() == -2.75);
  CHECK(world.stepCount() == 13);
  world.setSettings({.dt = 1e308});
  CHECK(refusal([&] { world.advance(2); }) == Containing{"time past the largest double"});
}

TEST_CASE("a change between steps takes effect at the next") {
  World world(weightless(1));
  const FieldHandle entry = world.fields().add(uniformGravityField({1, 0, 0}), Units::Acceleration);
  const BodyHandle body = world.addBody();
  const auto gain = [&] {
    world.setVelocity(body, {});
    world.step();
    return world.velocity(body).x;
  };
  CHECK(gain() == 1);
  world.fields().setParameters(entry, UniformParameters{{2, 0, 0}});
  CHECK(gain() == 2);
  world.setMass(body, 4);
  CHECK(gain() == 2);
  world.setGroups(body, 0);
  CHECK(gain() == 0);
  world.setGroups(body, 1);
  FieldList other;
  other.add(uniformGravityField({2, 0, 0}), Units::Force);
  world.fields() = other;
  CHECK(gain() == 0.5);
}

TEST_CASE("the hash sees every value that the next step depends on") {
  using Change = std::function<void(World&, BodyHandle, FieldHandle)>;
  const auto set = [](WorldSettings settings) -> Change {
    return [=](World& w, BodyHandle, FieldHandle) { w.setSettings(settings); };
  };
  const Change changes[] = {
      [](World&, auto, auto) {},
      [](World& w, auto body, auto) {
        w.setPosition(body, {0, 5e-324, 0});
      },
      [](World& w, auto body, auto) {
        w.setVelocity(body, {-0.0, 0, 0});
      },
      [](World& w, auto body, auto) { w.setMass(body, 2); },
      [](World& w, auto, auto) { w.setMass(w.bodyAtRow(0), 2); },
      [](World& w, auto body, auto) { w.setLinearDamping(body, 2); },
      [](World& w, auto body, auto) { w.setGravityScale(body, 2); },
      [](World& w, auto body, auto) { w.setGroups(body, 2); },
      [](World& w, auto body, auto) {
        w.applyForce(body, {2, 0, 0});
      },
      [](World& w, auto body, auto) { w.removeBody(body); },
      [](World& w, auto, auto) { w.setTime(1); },
      [](World& w, auto, auto field) { w.fields().setParameters(field, DragParameters{2}); },
      [](World& w, auto, auto field) { w.fields().setVolume(field, {.radius = 2}); },
      [](World& w, auto, auto field) { w.fields().setEnabled(field, false); },
      [](World& w, auto, auto field) { w.fields().setGroups(field, 1); },
      [](World& w, auto, auto field) { w.fields().setTimeWindow(field, 0, kInf); },
      [](World& w, auto, auto field) { w.fields().setTimeWindow(field, -kInf, 0); },
      [](World& w, auto, auto) { w.fields().add(dragField(1), Units::Force); },
      [](World& w, auto, auto) { w.fields().add(dragField(1), Units::Acceleration); },
      set({.dt = 1}),
      set({.substeps = 1}),
      set({.gravity = {}}),
      set({.fieldSampling = FieldSampling::PerStep}),
      set({.integrator = Integrator::Leapfrog}),
      set({.stableDrag = true}),
  };
  std::set<std::uint64_t> hashes;
  for (const Change& change : changes) {
    World world;
    world.addBody();
    const BodyHandle body = world.addBody();
    change(world, body, world.fields().add(volumeField(dragField(1), {.radius = 1}), Units::Force));
    hashes.insert(world.stateHash());
  }
  CHECK(hashes.size() == std::size(changes));
}

TEST_CASE("the hash does not see how a state came about") {
  World direct;
  direct.addBody({.mass = 2});
  World roundabout;
  const BodyHandle gone = roundabout.addBody({.linearDamping = 1, .groups = 3});
  const BodyHandle body = roundabout.addBody({.gravityScale = 5});
  roundabout.removeBody(gone);
  roundabout.setMass(body, 2);
  roundabout.setGravityScale(body, 1);
  roundabout.applyForce(body, {1, 0, 0});
  roundabout.applyForce(body, {-1, 0, 0});
  roundabout.fields().remove(roundabout.fields().add(dragField(1), Units::Force));
  CHECK(roundabout.stateHash() == direct.stateHash());
}

TEST_CASE("handles follow a moved world, and the one moved from refuses to be used") {
  World first;
  const BodyHandle body = first.addBody({.mass = 2});
  const World second = std::move(first);
  CHECK(second.body(body).mass == 2);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK(refusal([&] { first.step(); }, ErrorCode::InvalidState) == Containing{"moved"});
}

}  // namespace fieldstep::test
