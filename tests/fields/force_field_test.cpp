#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

#include "fields/src/field_kinds.h"
#include "fields/src/simd/turbulence.h"
#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

/// Vectors that end where the process's memory does, so that one byte too many is a crash.
/// Their start is then aligned to no more than a double, for most counts.
class GuardedArray {
 public:
  explicit GuardedArray(std::size_t count)
      : pageBytes_(sysconf(_SC_PAGESIZE)),
        pages_(static_cast<char*>(mmap(nullptr, 2 * pageBytes_, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        view_(reinterpret_cast<double*>(pages_ + pageBytes_) - 3 * count, count) {
    REQUIRE(mprotect(pages_ + pageBytes_, pageBytes_, PROT_NONE) == 0);
  }
  ~GuardedArray() { munmap(pages_, 2 * pageBytes_); }
  GuardedArray(const GuardedArray&) = delete;
  GuardedArray& operator=(const GuardedArray&) = delete;

  MutableVec3View filled(Random& random) const {
    for (std::size_t i = 0; i < view_.size(); ++i) view_.set(i, random.vector(8));
    return view_;
  }

 private:
  std::size_t pageBytes_;
  char* pages_;
  MutableVec3View view_;
};

}  // namespace

TEST_CASE("ragged and unaligned arrays give sample's bits, and nothing past them is touched") {
  Random random(2);
  for (std::size_t trial = 0; trial < 300; ++trial) {
    const std::size_t count = trial % 43;
    const ForceField field = randomField(random).field();
    FieldList list;
    list.add(field, Units::Force);
    const GuardedArray arrays[] = {GuardedArray(count), GuardedArray(count), GuardedArray(count)};
    const Vec3View p = arrays[0].filled(random);
    const Vec3View v = arrays[1].filled(random);
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      INFO("trial " << trial << ", " << isaName(isa));
      const MutableVec3View out = arrays[2].filled(random);
      std::vector<Vec3> expected(count);
      for (std::size_t i = 0; i < count; ++i) expected[i] = out[i] + field.sample(p[i], v[i], 0.3);
      field.sampleAll(p.data(), v.data(), count, 0.3, out.data());
      for (std::size_t i = 0; i < count; ++i) REQUIRE(out[i] == Bits{expected[i]});

      list.sumForces({p, v}, 0.3, out);
      for (std::size_t i = 0; i < count; ++i) REQUIRE(out[i] == field.sample(p[i], v[i], 0.3));
    }
  }
}

TEST_CASE("turbulence's shared lattice values give the bits of its twelve separate noises") {
  Random random(3);
  const TurbulenceParameters parameters{.seed = 1, .amplitude = 4};
  const auto formula = detail::BuiltInOf<TurbulenceParameters>::make(parameters);
  const std::uint32_t* salts = formula.salts;
  CHECK(std::vector(salts, salts + 3) ==
        std::vector<std::uint32_t>{0x8522FCB5, 0xB531D7F9, 0x129789EB});

  // Half of the coordinates lie within an ulp or two of a cell's edge or middle.
  const auto coordinate = [&] {
    const double any = random.around(std::ldexp(1, random.oneIn(8) ? int(random.below(70)) : 2));
    if (random.oneIn(2)) return any;
    double near = std::round(2 * any) / 2;
    while (random.oneIn(2)) near = std::nextafter(near, random.around(0x1p80));
    return near;
  };
  const ForceField field(parameters);
  for (int trial = 0; trial < 4000; ++trial) {
    const Vec3 p{coordinate(), coordinate(), coordinate()};
    const auto [x, y, z] = detail::scalar::curlAnywhere(salts, {p.x, p.y, p.z});
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      Vec3 out{-0.0, -0.0, -0.0};
      field.sampleAll(&p.x, &p.x, 1, 0, &out.x);
      INFO(isaName(isa) << " at " << p);
      REQUIRE(out == Bits{{x, y, z}});
    }
  }
}

TEST_CASE("a body on a centre or an axis gets zero, and one beside it a finite value") {
  const Vec3 center{1, 2, 3};
  CHECK(radialField(center, -5).sample(center, {}, 0) == Bits{});
  CHECK(vortexField(center, {0, 1, 0}, 5).sample({1, -7, 3}, {}, 0) == Bits{});

  for (const ForceField& field : {radialField({}, -5), vortexField({}, {0, 1, 0}, 5)}) {
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      World world(weightless(0.01));
      world.fields().add(field, Units::Force);
      const BodyHandle on = world.addBody();
      const BodyHandle underflows = world.addBody({.position = {1e-200, 0, 0}});
      const BodyHandle denormal = world.addBody({.position = {1e-160, 0, 0}});
      world.step();
      CHECK(world.velocity(on) == Bits{});
      CHECK(world.velocity(underflows) == Bits{});
      CHECK(std::isfinite(length(world.velocity(denormal))));
      CHECK(length(world.velocity(denormal)) > 0);
    }
  }
}

TEST_CASE("in a long array too, a body at a centre adds +0") {
  const std::vector<Vec3> points(40, {-1e-200, 0, 1e-200});
  for (const ForceField& field : {radialField({}, -5), vortexField({}, {0, 1, 0}, 5)}) {
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      std::vector<Vec3> out(points.size(), {-0.0, -0.0, -0.0});
      field.sampleAll(&points[0].x, &points[0].x, points.size(), 0, &out[0].x);
      for (const Vec3& sum : out) REQUIRE(sum == Bits{});
    }
  }
}

TEST_CASE("a field's refusal names the parameter, its rule and its value") {
  CHECK(refusal([] { radialField({}, 1, -2); }) == "minDistance must be greater than 0, but is -2");
  CHECK(refusal([] { windField({0, kInf, 0}, 1); }) == "wind must be finite, but is (0, inf, 0)");
  CHECK(refusal([] { volumeField(dragField(1), {}); }) == Containing{"radius"});
  CHECK(refusal([] { ForceField{std::shared_ptr<CustomField>()}; }) == Containing{"null"});
}

TEST_CASE("sampleAll refuses null and overlapping arrays") {
  const ForceField field = dragField(1);
  double numbers[15] = {};
  CHECK(refusal([&] { field.sampleAll(nullptr, numbers, 1, 0, numbers + 3); }) ==
        "positions is a null pointer");
  CHECK(refusal([&] { field.sampleAll(numbers, numbers, 1, 0, nullptr); }) ==
        "out is a null pointer");
  CHECK(refusal([&] { field.sampleAll(numbers, numbers, 2, 0, numbers + 5); }) ==
        Containing{"overlaps"});
  CHECK_NOTHROW(field.sampleAll(numbers, numbers, 2, 0, numbers + 6));
  CHECK_NOTHROW(field.sampleAll(nullptr, nullptr, 0, 0, nullptr));
}

TEST_CASE("only a custom field outside any volume has a torque") {
  const ForceField twist = customField(
      [](Vec3, Vec3, double) {
        return Vec3{1, 0, 0};
      },
      {.sampleTorque = [](Vec3, Vec3, Vec3 spin, double) { return -spin; }});
  CHECK(twist.sampleTorque({}, {}, {1, 2, 3}, 0) == Vec3{-1, -2, -3});
  CHECK(volumeField(twist, {.radius = 9}).sampleTorque({}, {}, {1, 2, 3}, 0) == Bits{});
  CHECK(dragField(1).sampleTorque({}, {}, {1, 2, 3}, 0) == Bits{});
}

}  // namespace fieldstep::test
