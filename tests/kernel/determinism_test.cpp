#include <algorithm>
#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "tests/support/reference.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

bool hasOverflowed(Vec3 position) { return position - position != Vec3{}; }

void requireSameBodies(const World& world, const std::vector<BodyDef>& expected) {
  const std::vector<BodyHandle> bodies = world.bodies();
  REQUIRE(bodies.size() == expected.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    INFO("body " << i);
    // Which of an overflowed body's numbers are NaN depends on the arithmetic that is left out.
    if (hasOverflowed(expected[i].position)) {
      REQUIRE(hasOverflowed(world.position(bodies[i])));
      continue;
    }
    REQUIRE(world.position(bodies[i]) == Bits{expected[i].position});
    REQUIRE(world.velocity(bodies[i]) == Bits{expected[i].velocity});
  }
}

/// Flush-to-zero, denormals-are-zero and upward rounding, for the length of a scope.
class HostileMode {
 public:
  HostileMode() : before_(read()) { write(before_ | kHostileBits); }
  ~HostileMode() { write(before_); }
  HostileMode(const HostileMode&) = delete;
  HostileMode& operator=(const HostileMode&) = delete;

  static bool isSet() { return (read() & kHostileBits) == kHostileBits; }

 private:
#if defined(__x86_64__)
  static constexpr unsigned kHostileBits = 0x8000 | 0x4000 | 0x40;
  static unsigned read() { return _mm_getcsr(); }
  static void write(unsigned mode) { _mm_setcsr(mode); }
#else
  static constexpr unsigned kHostileBits = 1U << 24 | 1U << 22;
  static unsigned read() {
    std::fenv_t environment;
    std::fegetenv(&environment);
    return environment.__fpcr;
  }
  static void write(unsigned mode) { asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{mode})); }
#endif
  unsigned before_;
};

/// A short list of the fields that share a pass with the integrator, among zeros of both
/// signs.
SceneRecipe shortListScene(std::uint64_t seed) {
  Random random(seed);
  const auto number = [&] { return random.oneIn(2) ? random.around(4) : random.around(1) * 0; };
  const auto vector = [&] { return Vec3{number(), number(), number()}; };
  const Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, -2, 3}};
  SceneRecipe scene{{.substeps = random.oneIn(2) ? 1 : 3, .gravity = vector()}, {}, {}};
  for (std::uint64_t left = random.oneIn(10) ? 9 : random.below(4); left > 0; --left) {
    const FieldParameters kinds[] = {UniformParameters{vector()}, DragParameters{number()},
                                     WindParameters{vector(), number()},
                                     RadialParameters{vector(), number()},
                                     VortexParameters{vector(), axes[random.below(4)], number()}};
    scene.fields.push_back({kinds[random.below(scene.fields.size() < 3 ? 5 : 3)],
                            {},
                            random.oneIn(2) ? Units::Force : Units::Acceleration});
  }
  const BodyDef shared{.mass = random.oneIn(3) ? 0.75 : 1,
                       .linearDamping = random.oneIn(4) ? 0.5 : 0,
                       .gravityScale = number()};
  const bool ownMasses = random.oneIn(4);
  scene.bodies.assign(seed % 16 == 0 ? 256 + random.below(40) : random.below(50), shared);
  for (BodyDef& body : scene.bodies) {
    body.position = vector();
    body.velocity = vector();
    if (ownMasses) body.mass = random.positive(4);
    if (ownMasses && seed % 2 == 0) body.gravityScale = number();
    if (seed % 3 == 0 && random.oneIn(20)) body.position = body.velocity = vector() * 0x1.ffp1021;
  }
  return scene;
}

}  // namespace

TEST_CASE("short lists match a plain loop to the sign of a zero, and through an overflow") {
  const Warnings quiet;
  int overflows = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    const SceneRecipe scene = shortListScene(seed);
    const std::uint64_t steps = seed % 5 < 3 ? 1 : 4;
    const Reference reference(scene);
    std::vector<BodyDef> expected = scene.bodies;
    for (BodyDef& body : expected) {
      for (std::uint64_t step = 0; step < steps; ++step) reference.step(body, step);
    }
    const bool overflowed = std::any_of(expected.begin(), expected.end(), [](const BodyDef& body) {
      return hasOverflowed(body.position);
    });
    overflows += overflowed ? 1 : 0;
    std::optional<std::uint64_t> hash;
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      INFO("seed " << seed << ", " << isaName(isa));
      World world = scene.build();
      if (overflowed) {
        refusal([&] { world.advance(steps); }, ErrorCode::NonFiniteState);
      } else {
        world.advance(steps);
      }
      requireSameBodies(world, expected);
      REQUIRE(world.stateHash() == hash.value_or(world.stateHash()));
      hash = world.stateHash();
    }
  }
  REQUIRE(overflows > 20);
}

TEST_CASE("random scenes match a plain loop on every ISA, by advance and by single steps") {
  constexpr std::uint64_t kSteps = 9;
  constexpr std::size_t kCounts[] = {1, 2, 7, 16, 17, 33, 255, 256, 257, 272, 531};
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 220; ++seed) {
    const SceneRecipe scene = randomScene(seed, kCounts[seed % std::size(kCounts)]);
    const Vec3 queued = seed % 5 == 0 ? Vec3{3, -1, 0.5} : Vec3{};
    const Reference reference(scene);
    std::vector<BodyDef> expected = scene.bodies;
    for (BodyDef& body : expected) {
      for (std::uint64_t step = 0; step < kSteps; ++step) {
        reference.step(body, step, step == 0 && &body == &expected.back() ? queued : Vec3{});
      }
    }

    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      INFO("seed " << seed << ", " << isaName(isa));
      World blocked = scene.build();
      World single = scene.build();
      for (World* world : {&blocked, &single}) world->applyForce(world->bodies().back(), queued);
      blocked.advance(kSteps);
      for (std::uint64_t step = 0; step < kSteps; ++step) single.step();
      requireSameBodies(blocked, expected);
      REQUIRE(single.stateHash() == blocked.stateHash());
    }
  }
}

TEST_CASE("every ISA and thread count gives scalar's hash on one thread") {
  const Warnings quiet;
  const auto hostThreads = std::make_shared<PlainThreads>(5);
  const std::shared_ptr<Executor> executors[] = {makeExecutor(2), makeExecutor(3), makeExecutor(8),
                                                 hostThreads};
  for (std::uint64_t seed = 300; seed < 312; ++seed) {
    const SceneRecipe scene = randomScene(seed, 9000 + seed);
    const auto hashWith = [&](Isa isa, const std::shared_ptr<Executor>& executor) {
      const ScopedIsa forced(isa);
      World world = scene.build();
      world.setExecutor(executor);
      world.step();
      world.advance(8);
      return world.stateHash();
    };
    const std::uint64_t expected = hashWith(Isa::Scalar, makeExecutor(1));
    const std::size_t tasksBefore = hostThreads->tasksRun;
    for (const Isa isa : supportedIsas()) {
      for (const auto& executor : executors) {
        INFO("seed " << seed << ", " << isaName(isa) << ", " << executor->threadCount());
        REQUIRE(hashWith(isa, executor) == expected);
      }
    }
    REQUIRE(hostThreads->tasksRun > tasksBefore);
  }
}

TEST_CASE("shuffling the rows between steps changes nothing") {
  const Warnings quiet;
  for (std::uint64_t seed = 400; seed < 420; ++seed) {
    const SceneRecipe scene = randomScene(seed, 300);
    World ordered = scene.build();
    World shuffled = scene.build();
    Random random(seed);
    for (int step = 0; step < 6; ++step) {
      shuffleRows(shuffled, random.below(1000));
      REQUIRE(shuffled.stateHash() == ordered.stateHash());
      ordered.step();
      shuffled.step();
    }
    REQUIRE(shuffled.stateHash() == ordered.stateHash());
    REQUIRE(shuffled.bodies() == ordered.bodies());
  }
}

TEST_CASE("a vortex about a coordinate axis gives the general formula's bits at the extremes") {
  const double sizes[] = {0, -0.0, 1e-200, -1e-160, 0.003, 2, -1e154, 1e200, 1.7e308};
  for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    for (const VortexParameters& vortex :
         {VortexParameters{{}, axis, 6}, VortexParameters{{}, axis, 1e200, 1e-100},
          VortexParameters{{-1e308, -1e308, -1e308}, axis, -6}}) {
      for (std::size_t i = 0; i < 729; ++i) {
        const SceneRecipe scene{weightless(0.5, 2),
                                {{vortex}},
                                {{.position = {sizes[i % 9], sizes[i / 9 % 9], sizes[i / 81]},
                                  .velocity = {-0.0, -0.0, -0.0}}}};
        std::vector<BodyDef> expected = scene.bodies;
        Reference(scene).step(expected[0], 0);
        for (const Isa isa : supportedIsas()) {
          const ScopedIsa forced(isa);
          WorldBatch batch;  // Which reports an overflow without throwing.
          batch.add(scene.build());
          const Vec3 end = expected[0].position;
          const bool finite = std::isfinite(end.x) && std::isfinite(end.y) && std::isfinite(end.z);
          REQUIRE(batch.advance(1).empty() == finite);
          requireSameBodies(batch[0], expected);
        }
      }
    }
  }
}

TEST_CASE("no multiply and add are fused") {
  const double a = 1 + 0x1p-27;  // a * a - (1 + 2^-26) is 0, or 2^-54 if fused.
  const double b = -(1 + 0x1p-26);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    World world(weightless(a));
    const BodyHandle body = world.addBody({.position = {b, b, b}, .velocity = {a, a, a}});
    world.step();
    CHECK(world.position(body) == Bits{});

    const Vec3 velocity{a, a, a};
    Vec3 out{b, b, b};
    dragField(-a).sampleAll(&velocity.x, &velocity.x, 1, 0, &out.x);
    CHECK(out == Bits{});
  }
}

TEST_CASE("each body sums its fields in registration order, whatever the lane count") {
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    for (int count = 1; count <= 17; ++count) {
      World world(weightless(1));
      for (const double force : {1e16, 1.0, -1e16, 1.0}) {
        world.fields().add(uniformGravityField({force, force, force}), Units::Force);
      }
      for (int i = 0; i < count; ++i) world.addBody();
      world.step();
      for (const BodyHandle body : world.bodies()) REQUIRE(world.velocity(body) == Vec3{1, 1, 1});
    }
  }
}

TEST_CASE("the caller's floating-point mode changes no bit, and is back on return") {
  const Warnings quiet;
  SceneRecipe scene = randomScene(7, 20000);
  scene.settings.gravity = {};
  scene.fields.push_back({VortexParameters{{}, {1, 2, 3}, 5, 1e-310}});
  scene.fields.push_back({TurbulenceParameters{.amplitude = 1e-309}});
  scene.bodies.push_back({.velocity = {1e-310, 0, 0}, .mass = 3, .groups = 0});
  const auto run = [&](std::size_t threads) {
    WorldBatch batch;
    batch.setExecutor(makeExecutor(threads));  // TBB's arena captures the hostile mode.
    World& world = batch.add(scene.build());
    batch.add(scene.build());
    world.setExecutor(makeExecutor(threads));
    world.advance(7);
    REQUIRE(batch.advance(3).empty());
    world.setSettings(weightless(0.1));
    world.step();
    const Vec3 sampled = scene.fields.back().field().sample({0.1, 0.2, 0.3}, {}, 0);
    return std::tuple(world.stateHash(), world.velocity(world.bodies().back()), sampled);
  };

  const auto [hash, slowVelocity, sampled] = run(1);
  CHECK(slowVelocity == Bits{{1e-310, 0, 0}});
  for (const std::size_t threads : {1, 2, 8}) {
    std::tuple<std::uint64_t, Vec3, Vec3> result;
    {
      const HostileMode mode;
      result = run(threads);
      CHECK(HostileMode::isSet());
    }
    CHECK(std::get<0>(result) == hash);
    CHECK(std::get<2>(result) == Bits{sampled});
  }

  const HostileMode mode;
  World world(weightless(10));
  refusal([&] { world.addBody({.mass = -1}); });
  CHECK(HostileMode::isSet());
  world.addBody({.velocity = {1e308, 0, 0}});
  refusal([&] { world.step(); }, ErrorCode::NonFiniteState);
  CHECK(HostileMode::isSet());
}

}  // namespace fieldstep::test
