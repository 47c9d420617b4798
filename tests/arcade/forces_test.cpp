#include <algorithm>

#include "tests/arcade/support.h"

namespace fieldstep::arcade {
namespace {

template <class... F>
Velocity velocityAfter(int steps, Velocity start, double mass, const F&... forces) {
  World world = World::mapless(1).withForces(forces...);
  const Member member = seat(world, squareAt(0, 0).moving(start.dx, start.dy).weighing(mass));
  for (int step = 0; step < steps; ++step) world.step();
  return member.velocity();
}

std::vector<double> gustsOf(Wind wind, int updates) {
  std::vector<double> speeds;
  for (; updates > 0; --updates) {
    wind.update();
    speeds.push_back(wind.speed());
  }
  return speeds;
}

template <class F>
void checkApplyEqualsStep(const F& force) {
  std::vector<Subject> subjects;
  World start = World::mapless(64).withForces(force);
  for (const double mass : {1.0, 0.3, 7.0, 0.0, -2.0, 1e-310, kNan, kInf}) {
    for (const Velocity v : {Velocity{}, {0.1, -0.7}, {9, 11}, {-9, -0.0}, {kNan, 1}, {2, kInf}}) {
      seat(start, squareAt(0, 0).moving(v.dx, v.dy).weighing(mass));
      force.apply(subjects.emplace_back(Position{}, v, mass));
    }
  }
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    World world = start;
    world.step();
    INFO(isaName(isa));
    CHECK(std::equal(subjects.begin(), subjects.end(), statesOf(world).begin(),
                     [](const Subject& subject, const MemberState& state) {
                       return identical(subject.velocity(), state.velocity);
                     }));
  }
}

}  // namespace

TEST_CASE("the built-in forces follow their closed forms") {
  const double slant = std::sqrt(0.5);
  const double kept = std::pow(1 - 0.0625 / 2, 20);
  const double gained = 1 - std::pow(1 - 0.05 / 4, 30);
  const Gravity fall;
  const Atmosphere air;
  const struct {
    const char* name;
    Velocity got;
    Velocity wanted;
  } cases[] = {{"a fall ignores mass", velocityAfter(10, {1, 0}, 50, fall), {1, 2.5}},
               {"a fall is capped", velocityAfter(99, {}, 1, fall), {0, 4}},
               {"a faster one is cut at once", velocityAfter(1, {30, 30}, 1, fall), {30, 4}},
               {"a rise is not", velocityAfter(100, {}, 1, fall.withStrength(-1)), {0, -100}},
               {"a slanting fall",
                velocityAfter(99, {1, 1}, 1, fall.withDirection(Direction::DownLeft)),
                {1 - 4 * slant, 1 + 4 * slant}},
               {"air", velocityAfter(20, {3, -5}, 2, air), {3 * kept, -5 * kept}},
               {"air stops a feather, and no more", velocityAfter(1, {3, -5}, 0.001, air), {0, 0}},
               {"a bad mass counts as 1", velocityAfter(1, {16, 0}, kNan, air), {15, 0}},
               {"vacuum", velocityAfter(20, {3, -5}, 1, Atmosphere::vacuum()), {3, -5}},
               {"air, then gravity", velocityAfter(900, {}, 1, air, fall), {0, 4}},
               {"gravity, then air", velocityAfter(900, {}, 1, fall, air), {0, 3.75}},
               {"wind", velocityAfter(30, {0, 7}, 4, Wind(2)), {2 * gained, 7}},
               {"wind slows what is faster", velocityAfter(900, {9, 0}, 1, Wind(2)), {2, 0}},
               {"a slanting wind",
                velocityAfter(30, {}, 4, Wind(2).withDirection(Direction::UpRight)),
                {-2 * gained * slant, 2 * gained * slant}},
               {"the air's velocity", Wind(3).withDirection(Direction::Down).blow(), {0, -3}}};
  for (const auto& [name, got, wanted] : cases) {
    INFO(name << ": " << got.dx << ", " << got.dy);
    CHECK(std::hypot(got.dx - wanted.dx, got.dy - wanted.dy) < 1e-12);
  }
}

TEST_CASE("a force along one axis leaves the other alone") {
  for (const double odd : {-0.0, kInf, kNan}) {
    CHECK(identical(velocityAfter(1, {odd, 9}, 1, Gravity()), {odd, 4}));
    CHECK(identical(velocityAfter(1, {0, odd}, 1, Wind(2).withExposure(0.5)), {1, odd}));
  }
  CHECK(identical(velocityAfter(1, {3, 0}, 1, Gravity().withStrength(kNan)), {3, kNan}));
  CHECK(identical(velocityAfter(1, {0, 3}, 1, Wind(kInf)), {kInf, 3}));
}

TEST_CASE("apply gives what a step does") {
  checkApplyEqualsStep(Atmosphere().withDensity(0.4));
  for (int index = 0; index < 8; ++index) {
    const auto direction = static_cast<Direction>(index);
    checkApplyEqualsStep(Gravity().withStrength(0.3).withDirection(direction));
    checkApplyEqualsStep(Wind(-1.7).withDirection(direction));
  }
}

TEST_CASE("density and exposure are clamped") {
  for (const auto& [given, kept] : {std::pair(-1.0, 0.0), {0.25, 0.25}, {kInf, 1.0}, {kNan, 0.0}}) {
    CHECK(Atmosphere().withDensity(given).density() == kept);
    CHECK(Wind(1).withExposure(given).exposure() == kept);
  }
}

TEST_CASE("gusts follow their seed, and wander gently through their range") {
  const Wind wind = Wind(9).withGusts(4, -5).withSeed(7);
  CHECK(wind.gusts() == Wind::Gusts{-5, 4});
  CHECK(wind.baseSpeed() == 4);
  const std::vector<double> speeds = gustsOf(wind, 4000);
  CHECK(speeds == gustsOf(wind, 4000));
  CHECK(speeds != gustsOf(wind.withSeed(8), 4000));
  const auto [least, most] = std::minmax_element(speeds.begin(), speeds.end());
  CHECK((*least >= -5 && *least < -1.5 && *most <= 4));
  const auto isJump = [](double one, double next) { return std::abs(next - one) > 0.1 + 1e-12; };
  CHECK(std::adjacent_find(speeds.begin(), speeds.end(), isJump) == speeds.end());

  CHECK(gustsOf(Wind(2), 3) == std::vector{2.0, 2.0, 2.0});
  Wind steady = Wind(2).withGusts(kNan, 1);
  steady.setBaseSpeed(-3);
  CHECK((!steady.gusts() && steady.speed() == -3 && steady.baseSpeed() == -3));
}

TEST_CASE("updateWinds moves the gusts on, and a step does not") {
  const Wind wind = Wind(1).withGusts(0, 2).withSeed(3);
  World world = World(1).withForces(Gravity(), wind, wind.withSeed(4));
  for (int update = 0; update < 500; ++update) {
    world.updateWinds();
    world.step();
  }
  CHECK(world.force<Wind>(1).speed() == gustsOf(wind, 500).back());
  CHECK(world.force<Wind>(2).speed() == gustsOf(wind.withSeed(4), 500).back());
}

TEST_CASE("custom forces act in list order, on each member but the props, in seat order") {
  std::vector<double> seen;
  const Scripted doubling([&](Subject& subject) {
    seen.insert(seen.end(), {subject.pos().x, subject.velocity().dy, subject.mass()});
    subject.velocityMut().dy *= 2;
  });
  const Scripted lifting([](Subject& subject) { subject.velocityMut().dy -= 3; });
  World world = World(5).withForces(Gravity(), doubling, Gravity(), lifting);
  const Member first = seat(world, squareAt(10, 0).moving(1, 1).weighing(-2));
  const Member prop = seat(world, squareAt(20, 0).moving(1, 1).prop());
  MemberMut gone = seat(world, squareAt(30, 0));
  seat(world, squareAt(40, 0));
  gone.retire();
  world.step();
  CHECK(seen == std::vector<double>{10, 1.25, -2, 40, 0.25, 1});
  CHECK(first.velocity() == Velocity{1, -0.25});
  CHECK((prop.velocity() == Velocity{1, 1} && prop.pos() == Position{20, 0}));

  world.removeForce(1);
  world.forceMut<Gravity>(1).setStrength(1);
  world.step();
  CHECK(first.velocity() == Velocity{1, -2});
  world.forceMut<Scripted>(2) = doubling;
  world.step();
  CHECK(first.velocity() == Velocity{1, -1.5});
}

TEST_CASE("a step in which a force throws, or tries to edit the world, changes nothing") {
  for (const std::size_t seats : {20, 900}) {
    World world = RandomCast(5, seats).build();
    MemberMut member = world.memberMut(world.memberAt(0));
    std::function<void()> mischief;
    int calls = 0;
    world.addForce(Gravity());
    world.addForce(Scripted([&](Subject& subject) {
      subject.velocityMut().dx += 1;
      if (++calls == 5 && mischief) mischief();
    }));
    world.step();
    World twin = world;
    Snapshot snapshot;
    world.saveSnapshot(snapshot);
    const std::function<void()> attempts[] = {
        [] { throw Error(ErrorCode::InvalidState, "gave up while it is stepping"); },
        [&] { world.step(); },
        [&] { seat(world, squareAt(0, 0)); },
        [&] { member.retire(); },
        [&] { member.setPos(1, 2); },
        [&] { world.removeForce(0); },
        [&] { world.addForce(Gravity()); },
        [&] { world.declareSolid(9); },
        [&] { world.updateWinds(); },
        [&] { world.restoreSnapshot(snapshot); },
        [&] { world = twin; }};
    for (const auto& attempt : attempts) {
      INFO("attempt " << &attempt - attempts);
      calls = 0;
      mischief = attempt;
      CHECK(refusal([&] { world.step(); }, ErrorCode::InvalidState) == Containing{"stepping"});
      REQUIRE(world.stateHash() == twin.stateHash());
    }
    mischief = nullptr;
    CHECK(play(world, 1) == play(twin, 1));
  }
}

}  // namespace fieldstep::arcade
