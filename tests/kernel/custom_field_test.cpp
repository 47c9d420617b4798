#include <stdexcept>
#include <thread>

#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

/// A user's class with `sample` alone, which gives a built-in field's values.
class Mimic final : public CustomField {
 public:
  Mimic(const ForceField& field, bool pure) : field_(field), pure_(pure) {}
  Vec3 sample(Vec3 p, Vec3 v, double t) const override { return field_.sample(p, v, t); }
  bool isPure() const override { return pure_; }

 private:
  ForceField field_;
  bool pure_;
};

ForceField mimic(const ForceField& field, bool pure, bool batched) {
  if (!batched) return ForceField(std::make_shared<Mimic>(field, pure));
  return customField([=](Vec3 p, Vec3 v, double t) { return field.sample(p, v, t); },
                     {.pure = pure,
                      .sampleAll = [=](const double* p, const double* v, std::size_t n, double t,
                                       double* out) { field.sampleAll(p, v, n, t, out); }});
}

struct Call {
  std::vector<double> xs;
  double time;
  std::thread::id thread;
};

ForceField recorder(std::vector<Call>& calls, bool pure) {
  const auto record = [&calls](const double* p, const double*, std::size_t n, double t, double*) {
    Call& call = calls.emplace_back(Call{{}, t, std::this_thread::get_id()});
    for (std::size_t i = 0; i < n; ++i) call.xs.push_back(p[3 * i]);
  };
  return customField([](Vec3, Vec3, double) { return Vec3{}; }, {pure, record});
}

void addRow(World& world, int count) {
  for (int i = 0; i < count; ++i) world.addBody({.position = {double(i), 0, 0}});
}

}  // namespace

TEST_CASE("a custom field gives a built-in field's bits: pure or not, batched or not") {
  const Warnings quiet;
  for (std::uint64_t seed = 500; seed < 580; ++seed) {
    const SceneRecipe scene = randomScene(seed, seed % 8 == 0 ? 3001 : seed % 37 * 9 + 1);
    World builtIn = scene.build();
    builtIn.advance(8);

    const ScopedIsa forced(supportedIsas()[seed % supportedIsas().size()]);
    for (const bool pure : {false, true}) {
      World custom = SceneRecipe{scene.settings, {}, scene.bodies}.build();
      for (const FieldRecipe& recipe : scene.fields) {
        // Only built-in drag has a rate, which these options use.
        const bool needsRate =
            (scene.settings.stableDrag || scene.settings.integrator == Integrator::Leapfrog) &&
            (std::holds_alternative<DragParameters>(recipe.parameters) ||
             std::holds_alternative<WindParameters>(recipe.parameters));
        const ForceField inner(recipe.parameters);
        const bool stays = needsRate || custom.fields().size() % 3 == 2;
        custom.fields().add(recipe.confined(stays ? inner : mimic(inner, pure, seed % 2 == 0)),
                            recipe.units, recipe.options);
      }
      if (custom.bodyCount() > 9 && seed % 3 == 0) shuffleRows(custom, seed);
      custom.step();
      custom.advance(7);
      INFO("seed " << seed << (pure ? ", pure" : ", impure"));
      for (const BodyHandle body : builtIn.bodies()) {
        REQUIRE(custom.position(body) == Bits{builtIn.position(body)});
        REQUIRE(custom.velocity(body) == Bits{builtIn.velocity(body)});
      }
    }
  }
}

TEST_CASE("an impure field is called once per sampling, on the caller's thread, in id order") {
  WorldSettings settings = weightless(1, 2);
  std::vector<double> times{0, 0.5, 1, 1.5};
  SECTION("by default") {}
  SECTION("per step") {
    settings.fieldSampling = FieldSampling::PerStep;
    times = {0, 1};
  }
  SECTION("leapfrog") {
    settings.integrator = Integrator::Leapfrog;
    times = {0.25, 0.75, 1.25, 1.75};
  }
  std::vector<Call> calls;
  World world(settings);
  world.setExecutor(std::make_shared<PlainThreads>(4));
  world.fields().add(recorder(calls, false), Units::Force);
  addRow(world, 10000);
  world.removeBody(world.bodies()[3]);
  world.advance(2);

  REQUIRE(calls.size() == times.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    CHECK(calls[i].time == times[i]);
    CHECK(calls[i].thread == std::this_thread::get_id());
    CHECK(calls[i].xs.size() == 9999);
    CHECK(std::is_sorted(calls[i].xs.begin(), calls[i].xs.end()));
  }
}

TEST_CASE("a pure field sees one tile through all its steps before the next") {
  std::vector<Call> calls;
  World world(weightless(1));
  world.setExecutor(makeExecutor(1));
  world.fields().add(recorder(calls, true), Units::Force);
  addRow(world, 2000);
  world.advance(3);
  REQUIRE(calls.size() > 6);
  CHECK(calls[2].time == 2);
  CHECK(calls[2].xs == calls[0].xs);
  CHECK(calls[3].time == 0);
  CHECK(calls[3].xs.front() == calls[0].xs.back() + 1);
}

TEST_CASE("a custom field is not consulted outside its volume, groups or time") {
  std::vector<Call> calls;
  World world(weightless(1));
  world.fields().add(
      volumeField(recorder(calls, GENERATE(false, true)), {.center = {3, 0, 0}, .radius = 2}),
      Units::Force, {.groups = 1, .startTime = 1, .stopTime = 2});
  addRow(world, 8);
  world.setGroups(world.bodies()[3], 2);
  world.advance(3);
  REQUIRE(calls.size() == 1);
  CHECK(calls[0].xs == std::vector<double>{2, 4});
}

TEST_CASE("a custom field in a volume samples as a built-in one does") {
  const Volume volume{.radius = 2, .falloff = 1.5};
  const ForceField wind = windField({1, 2, 3}, 0.7);
  const ForceField custom = volumeField(mimic(wind, false, false), volume);
  for (const Vec3 p : {Vec3{}, Vec3{1, 0.3, 0}, Vec3{2, 0, 0}}) {
    const Vec3 expected = volumeField(wind, volume).sample(p, p, 0);
    Vec3 out;
    custom.sampleAll(&p.x, &p.x, 1, 0, &out.x);
    CHECK(custom.sample(p, p, 0) == Bits{expected});
    CHECK(out == Bits{expected});
  }
}

TEST_CASE("a custom field that throws leaves the world at a whole step, able to go on") {
  const bool pure = GENERATE(false, true);
  const Integrator integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  bool armed = false;
  const auto build = [&] {
    World world({.dt = 1, .integrator = integrator});
    world.setExecutor(makeExecutor(3));
    const auto sample = [&armed](Vec3 p, Vec3, double t) {
      if (armed && t > 2.4 && p.x > 4000) throw std::runtime_error("out of range");
      return Vec3{0, 0, t};
    };
    world.fields().add(customField(sample, {.pure = pure}), Units::Force);
    addRow(world, 5000);
    return world;
  };

  World world = build();
  World expected = build();
  armed = true;
  CHECK_THROWS_AS(world.advance(5), std::runtime_error);
  armed = false;
  CHECK(world.stepCount() == (pure ? 0 : 2));
  expected.advance(world.stepCount());
  CHECK(world.stateHash() == expected.stateHash());
  world.step();
  expected.step();
  CHECK(world.stateHash() == expected.stateHash());
}

TEST_CASE("a custom field cannot change the world that is calling it") {
  World world;
  std::function<void()> meddle;
  const auto sample = [&](Vec3, Vec3, double) {
    meddle();
    return Vec3{};
  };
  const FieldHandle entry = world.fields().add(customField(sample), Units::Force);
  world.addBody();
  const std::uint64_t before = world.stateHash();
  for (const std::function<void()>& attempt : std::vector<std::function<void()>>{
           [&] { world.addBody(); }, [&] { world.step(); }, [&] { world.fields().remove(entry); },
           [&] { world.fields() = FieldList(); }}) {
    meddle = attempt;
    CHECK(refusal([&] { world.step(); }, ErrorCode::InvalidState) == Containing{"stepping"});
    CHECK(world.stateHash() == before);
  }
}

}  // namespace fieldstep::test
