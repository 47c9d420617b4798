// Every layout of a host's arrays, against a World.

#include <cfenv>
#include <cstring>
#include <numeric>

#include "fieldstep/array_stepper.h"
#include "tests/support/allocations.h"
#include "tests/support/random_gravity.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

Vec3 asBinary32(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// A host's memory, in which each attribute is a packed array or a member of an unaligned struct.
/// Bits of the seed choose that, the precision, and whether each axis lies apart.
class HostMemory {
 public:
  enum Member {
    Position,
    Velocity,
    Force,
    Output,
    Render,
    Mass,
    Damping,
    Scale,
    Groups,
    MemberCount
  };

  HostMemory(std::size_t count, std::uint64_t seed)
      : count_(count), seed_(seed), bytes_(1 + count * kStruct, std::byte{0xFF}) {}

  HostArray array(Member member) {
    if (member == Groups) return {reinterpret_cast<std::uint32_t*>(at(member, 0, 0)), stride()};
    return isBinary32(member) ? arrayOf<float>(member) : arrayOf<double>(member);
  }

  Vec3 held(Member member, Vec3 v) const { return isBinary32(member) ? asBinary32(v) : v; }

  /// Returns what it then holds.
  Vec3 set(Member member, std::size_t row, Vec3 v) {
    const double wide[] = {v.x, v.y, v.z};
    for (std::size_t axis = 0; axis < widthOf(member); ++axis) {
      const auto narrow = static_cast<float>(wide[axis]);
      std::memcpy(at(member, row, axis),
                  isBinary32(member) ? static_cast<const void*>(&narrow) : &wide[axis],
                  sizeOf(member));
    }
    return held(member, v);
  }
  void setGroups(std::size_t row, std::uint32_t groups) {
    std::memcpy(at(Groups, row, 0), &groups, 4);
  }

  Vec3 get(Member member, std::size_t row) {
    const auto number = [&](std::size_t axis) {
      double wide = 0;
      float narrow = 0;
      std::memcpy(isBinary32(member) ? static_cast<void*>(&narrow) : &wide, at(member, row, axis),
                  sizeOf(member));
      return isBinary32(member) ? narrow : wide;
    };
    return {number(0), number(1), number(2)};
  }

  const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kStruct = MemberCount * sizeof(Vec3) + 3;

  /// In some memories, the velocities differ from the rest in that bit.
  bool has(std::uint64_t bit, Member member) const {
    return ((seed_ & bit) != 0) != (member == Velocity && seed_ % 7 == bit % 7);
  }
  bool isBinary32(Member member) const { return member == Render || has(2, member); }
  bool isPerAxis(Member member) const { return member < Mass && has(8, member); }
  std::size_t stride() const { return (seed_ & 1) != 0 ? kStruct : 0; }
  static std::size_t widthOf(Member member) { return member < Mass ? 3 : 1; }
  std::size_t sizeOf(Member member) const { return member == Groups || isBinary32(member) ? 4 : 8; }

  template <class Number>
  HostArray arrayOf(Member member) {
    const auto axis = [&](std::size_t i) { return reinterpret_cast<Number*>(at(member, 0, i)); };
    if (isPerAxis(member)) return {axis(0), axis(1), axis(2), stride()};
    return {axis(0), stride()};
  }

  std::byte* at(Member member, std::size_t row, std::size_t axis) {
    const std::size_t size = sizeOf(member);
    const std::size_t place = isPerAxis(member) ? 2 - axis : axis;
    if (stride() != 0) return &bytes_[1 + row * kStruct + member * sizeof(Vec3) + place * size];
    const std::size_t index =
        isPerAxis(member) ? place * count_ + row : row * widthOf(member) + place;
    return &bytes_[member * count_ * sizeof(Vec3) + index * size];
  }

  std::size_t count_;
  std::uint64_t seed_;
  std::vector<std::byte> bytes_;
};

/// One random scene, in a host's memory and in a World that holds just the picked rows.
struct Twins {
  Twins(std::uint64_t seed, std::size_t count)
      : scene(randomScene(seed, count)), memory(count, seed), world(scene.settings) {
    Random random(seed);
    picked.resize(count);
    std::iota(picked.begin(), picked.end(), 0);
    bodies = {count, memory.array(HostMemory::Position), memory.array(HostMemory::Velocity)};
    if ((seed & 4) != 0) {
      std::erase_if(picked, [&](std::uint32_t row) { return row != 0 && random.oneIn(3); });
      if (random.oneIn(2)) std::reverse(picked.begin(), picked.end());
      bodies.indices = picked;
    }
    if (random.oneIn(2)) bodies.masses = memory.array(HostMemory::Mass);
    if (random.oneIn(2)) bodies.linearDampings = memory.array(HostMemory::Damping);
    if (random.oneIn(2)) bodies.gravityScales = memory.array(HostMemory::Scale);
    if (random.oneIn(2)) bodies.groupMasks = memory.array(HostMemory::Groups);
    if (random.oneIn(3)) bodies.forces = memory.array(HostMemory::Force);
    if (random.oneIn(2)) {
      bodies.mass = 2.5;
      bodies.linearDamping = 0.25;
      bodies.gravityScale = -0.5;
      bodies.groups = 5;
    }
    if (random.oneIn(3)) bodies.renderPositions = memory.array(HostMemory::Render);
    for (const std::uint32_t row : picked) addBody(row, random);
    addFields(random);
  }

  void addBody(std::uint32_t row, Random& random) {
    const BodyDef& source = scene.bodies[row];
    const auto number = [&](HostMemory::Member member, const HostArray& array, double own,
                            double shared) {
      return array.data() != nullptr ? memory.set(member, row, {own}).x : shared;
    };
    memory.setGroups(row, source.groups);
    memory.set(HostMemory::Force, row, random.vector(4));
    handles.push_back(world.addBody(
        {memory.set(HostMemory::Position, row, source.position),
         memory.set(HostMemory::Velocity, row, source.velocity),
         number(HostMemory::Mass, bodies.masses, source.mass, bodies.mass),
         number(HostMemory::Damping, bodies.linearDampings, source.linearDamping,
                bodies.linearDamping),
         number(HostMemory::Scale, bodies.gravityScales, source.gravityScale, bodies.gravityScale),
         bodies.groupMasks.data() != nullptr ? source.groups : bodies.groups}));
  }

  void addFields(Random& random) {
    for (const FieldRecipe& recipe : scene.fields)
      world.fields().add(recipe.field(), recipe.units, recipe.options);
    const auto swirl = [](Vec3 p, Vec3 v, double t) noexcept { return Vec3{p.z, t, -v.x} * 0.125; };
    const CustomFieldOptions options{.pure = random.oneIn(2)};
    if (random.oneIn(3))
      world.fields().add(customField(swirl, options), Units::Acceleration, {.groups = 3});
    if (random.oneIn(3)) {
      world.fields().add(
          customField([=](Vec3 p, Vec3 v, double t) { return swirl(v, p, t); }, options),
          Units::Force);
    }
    if (random.oneIn(2)) world.fields().add(ForceField(randomEffect(random)), Units::Force);
    if (random.oneIn(2)) {
      world.addGravityField({.falloff = GravityFalloff::InverseSquare, .range = 5, .groups = 6});
    }
    world.setTime(0.25);
  }

  void stepWorld() {
    for (std::size_t at = 0; bodies.forces.data() != nullptr && at < picked.size(); ++at) {
      world.applyForce(handles[at], memory.get(HostMemory::Force, picked[at]));
    }
    world.step();
    for (const BodyHandle body : handles) {
      world.setPosition(body, memory.held(HostMemory::Position, world.position(body)));
      world.setVelocity(body, memory.held(HostMemory::Velocity, world.velocity(body)));
    }
  }

  SceneRecipe scene;
  HostMemory memory;
  World world;
  std::vector<std::uint32_t> picked;
  std::vector<BodyHandle> handles;
  HostBodies bodies;
};

std::size_t countFor(std::uint64_t seed) { return 1 + seed * 37 % 600; }

}  // namespace

TEST_CASE("a step over any layout has a World's bits, and writes nothing else") {
  const Warnings quiet;
  const std::vector<Isa> isas = supportedIsas();
  for (std::uint64_t seed = 0; seed < 512; ++seed) {
    CAPTURE(seed);
    Twins twins(seed, countFor(seed));
    ArrayStepper stepper(twins.world);
    HostMemory expected = twins.memory;
    for (int step = 0; step < 4; ++step) twins.stepWorld();
    for (std::size_t at = 0; at < twins.picked.size(); ++at) {
      expected.set(HostMemory::Position, twins.picked[at], twins.world.position(twins.handles[at]));
      expected.set(HostMemory::Velocity, twins.picked[at], twins.world.velocity(twins.handles[at]));
      if (twins.bodies.renderPositions.data() != nullptr)
        expected.set(HostMemory::Render, twins.picked[at], twins.world.position(twins.handles[at]));
    }

    const ScopedIsa forced(isas[seed / 16 % isas.size()]);
    stepper.step(twins.bodies);
    stepper.advance(twins.bodies, 3);
    const bool same = twins.memory.bytes() == expected.bytes();
    REQUIRE(same);
    REQUIRE(stepper.time() == twins.world.time());
  }
}

TEST_CASE("forces and gravity over any layout have the bits of a World's") {
  for (std::uint64_t seed = 0; seed < 96; ++seed) {
    CAPTURE(seed);
    Twins twins(seed, countFor(seed));
    ArrayStepper stepper(twins.world);
    HostMemory forces = twins.memory;
    HostMemory gravities = twins.memory;
    const bool hasOwn = twins.bodies.forces.data() != nullptr;
    const HostMemory::Member output =
        hasOwn && seed % 32 < 16 ? HostMemory::Force : HostMemory::Output;
    if (seed % 5 == 0) twins.bodies.velocities = {};
    for (std::size_t at = 0; at < twins.picked.size(); ++at) {
      const std::size_t row = twins.picked[at];
      BodyDef body = twins.world.body(twins.handles[at]);
      if (seed % 5 == 0) body.velocity = {};
      Vec3 force;
      twins.world.fields().sumForces({.positions = {&body.position.x, 1},
                                      .velocities = {&body.velocity.x, 1},
                                      .masses = {&body.mass, 1},
                                      .groups = {&body.groups, 1}},
                                     0.5, {&force.x, 1});
      if (hasOwn) force += twins.memory.get(HostMemory::Force, row);
      forces.set(output, row, force);
      gravities.set(output, row, twins.world.gravityAt(body.position, body.groups));
    }

    stepper.sumForces(twins.bodies, 0.5, twins.memory.array(output));
    const bool sameForces = twins.memory.bytes() == forces.bytes();
    REQUIRE(sameForces);
    stepper.gravityAt(twins.bodies, twins.memory.array(output));
    const bool sameGravities = twins.memory.bytes() == gravities.bytes();
    REQUIRE(sameGravities);
  }
}

TEST_CASE("a world copies its positions to any layout, and writes nothing else") {
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    for (std::uint64_t seed = 0; seed < 16; ++seed) {
      CAPTURE(seed);
      const World world = randomScene(seed, countFor(seed)).build();
      HostMemory memory(world.bodyCount() + 2, seed);
      HostMemory expected = memory;
      for (std::size_t row = 0; row < world.bodyCount(); ++row)
        expected.set(HostMemory::Output, row, world.positions()[row]);
      world.copyPositions(memory.array(HostMemory::Output), world.bodyCount() + 2);
      const bool same = memory.bytes() == expected.bytes();
      REQUIRE(same);
    }
  }
}

TEST_CASE("single substeps under light fields, from any address, have the bits of many at once") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    ArrayStepper stepper({.substeps = 1, .gravity = random.vector(8)});
    for (auto left = random.below(seed % 10 == 0 ? 12 : 4); left > 0; --left) {
      const Vec3 axes[] = {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, random.vector(1)};
      const ForceField fields[] = {
          uniformGravityField(random.vector(4)), dragField(random.around(1)),
          windField(random.vector(4), random.positive(1)), radialField({}, random.around(8)),
          vortexField({}, axes[random.below(4)], random.around(8))};
      stepper.fields().add(fields[random.below(5)],
                           random.oneIn(2) ? Units::Force : Units::Acceleration);
    }
    const std::size_t count = 1 + random.below(1400);
    const std::size_t offset = random.below(8);
    std::vector<double> start(offset + 6 * count);
    std::vector<double> masses(count);
    std::vector<double> scales(count);
    for (double& number : start) number = random.oneIn(4) ? -0.0 : random.around(4);
    for (double& mass : masses) mass = seed % 4 == 0 && random.oneIn(9) ? 0 : random.positive(4);
    for (double& scale : scales) scale = random.around(2);
    HostBodies bodies{.count = count};
    if (random.oneIn(2)) bodies.masses = masses.data();
    if (random.oneIn(4)) bodies.gravityScales = scales.data();
    if (random.oneIn(3)) bodies.mass = 3, bodies.linearDamping = 0.5, bodies.gravityScale = -2;

    const auto stateAfter = [&](int calls, std::uint64_t steps) {
      std::vector<double> state = start;
      bodies.positions = &state[offset];
      bodies.velocities = &state[offset + 3 * count];
      for (; calls > 0; --calls) stepper.advance(bodies, steps);
      return state;
    };
    const std::vector<double> expected = stateAfter(1, 3);
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      REQUIRE(std::memcmp(stateAfter(3, 1).data(), expected.data(),
                          expected.size() * sizeof(double)) == 0);
    }
  }
}

TEST_CASE("one array for each axis, from any address, has the bits of vectors side by side") {
  const auto compare = []<class Number>(std::uint64_t seed, Number /*type*/) {
    Random random(seed);
    ArrayStepper stepper({.substeps = seed % 3 == 0 ? 3 : 1, .gravity = random.vector(8)});
    const ForceField fields[] = {uniformGravityField(random.vector(4)),
                                 dragField(random.positive(1)), springField(random.vector(1), 2),
                                 radialField({}, random.around(8)),
                                 vortexField({}, random.vector(1), random.around(8))};
    for (auto left = random.below(3); left > 0; --left)
      stepper.fields().add(fields[random.below(5)],
                           random.oneIn(2) ? Units::Force : Units::Acceleration);
    const std::size_t count = 1 + random.below(1400);
    const std::size_t offset = random.below(16);
    std::vector<Number> vectors(6 * count);
    std::vector<double> masses(count);
    for (Number& number : vectors) number = static_cast<Number>(random.around(4));
    for (double& mass : masses) mass = 0.5 + random.positive(4);
    const auto transposed = [&] {
      std::vector<Number> axes(offset + 6 * count);
      for (std::size_t i = 0; i < 6 * count; ++i) axes[offset + i % 6 * count + i / 6] = vectors[i];
      return axes;
    };
    const std::vector<Number> start = transposed();
    HostBodies bodies{
        count, {vectors.data(), 6 * sizeof(Number)}, {&vectors[3], 6 * sizeof(Number)}};
    if (random.oneIn(3)) bodies.masses = masses.data();
    if (random.oneIn(3)) bodies.mass = 3, bodies.linearDamping = 0.5;
    stepper.advance(bodies, 3);

    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      std::vector<Number> axes = start;
      const auto axis = [&](std::size_t i) { return &axes[offset + i * count]; };
      bodies.positions = {axis(0), axis(1), axis(2)};
      bodies.velocities = {axis(3), axis(4), axis(5)};
      stepper.step(bodies);
      stepper.advance(bodies, 2);
      REQUIRE(std::memcmp(axes.data(), transposed().data(), axes.size() * sizeof(Number)) == 0);
    }
  };
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    compare(seed, 0.0);
    compare(seed, 0.0F);
  }
}

TEST_CASE("a host's threads and rounding mode change no bit") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    CAPTURE(seed);
    Twins alone(seed, 20'000);
    Twins shared(seed, 20'000);
    ArrayStepper serial(alone.world);
    serial.setExecutor(makeExecutor(1));
    serial.advance(alone.bodies, 2);

    ArrayStepper parallel(shared.world);
    const auto threads = std::make_shared<PlainThreads>(3);
    parallel.setExecutor(threads);
    std::fesetround(FE_UPWARD);
    parallel.advance(shared.bodies, 2);
    const int modeAfter = std::fegetround();
    std::fesetround(FE_TONEAREST);
    const bool same = alone.memory.bytes() == shared.memory.bytes();
    CHECK(same);
    CHECK(modeAfter == FE_UPWARD);
    CHECK(threads->tasksRun > 0);
  }
}

TEST_CASE("a warm call over a host's arrays allocates nothing") {
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    Twins twins(seed, 300);
    ArrayStepper stepper(twins.world);
    const auto callAll = [&] {
      stepper.step(twins.bodies);
      stepper.sumForces(twins.bodies, 0.25, twins.memory.array(HostMemory::Output));
      stepper.gravityAt(twins.bodies, twins.memory.array(HostMemory::Output));
      stepper.setTime(0.25);
    };
    callAll();
    const std::size_t warm = allocationCount();
    callAll();
    const std::size_t after = allocationCount();
    CHECK(after == warm);
  }
}

}  // namespace fieldstep::test
