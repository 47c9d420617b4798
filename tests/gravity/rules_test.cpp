#include "tests/gravity/support.h"

namespace fieldstep::test {
namespace {

/// The gravity at `point` in a world that has just this field.
Vec3 pull(const GravityField& field, Vec3 point) {
  World world({.gravity = kAmbient});
  world.addGravityField(field);
  return world.gravityAt(point);
}

std::vector<GravityHandle> handlesOf(const std::vector<GravityTerm>& terms) {
  std::vector<GravityHandle> handles;
  handles.reserve(terms.size());
  for (const GravityTerm& term : terms) handles.push_back(term.field);
  return handles;
}

double scaleAt(const GravityField& field, double d) {
  if (field.falloff == Curve) {
    CurvePoint last = field.curve.front();
    if (d <= last.distance) return last.scale;
    for (const CurvePoint next : field.curve) {
      if (d < next.distance) {
        return std::lerp(last.scale, next.scale,
                         (d - last.distance) / (next.distance - last.distance));
      }
      last = next;
    }
    return last.scale;
  }
  if (field.falloff == Constant || d <= field.radius) return 1;
  if (field.falloff == InverseSquare) return (field.radius / d) * (field.radius / d);
  return field.range <= field.radius ? 1 : (field.range - d) / (field.range - field.radius);
}

/// What a field gives by a plain reading of the rules, or nothing where it does not reach.
std::optional<Vec3> expectedPull(const World& world, const GravityField& field, Vec3 point) {
  Pose frame;
  if (field.owner) {
    frame =
        world.isRigid(field.owner) ? world.pose(field.owner) : Pose{world.position(field.owner)};
  }
  if (field.shape != Surface) {
    frame = {toWorld(frame, field.position), frame.rotation * field.rotation};
  }
  const Vec3 p = toLocal(frame, point);
  Vec3 target = field.shape == Path ? field.points.front() : Vec3{};
  if (field.shape == Axis) {
    target.y = field.length > 0 ? std::clamp(p.y, -field.length / 2, field.length / 2) : p.y;
  }
  for (std::size_t i = 1; field.shape == Path && i < field.points.size(); ++i) {
    const Vec3 candidate = nearestOnSegment(field.points[i - 1], field.points[i], p);
    if (length(candidate - p) < length(target - p)) target = candidate;
  }
  double d = length(target - p);
  Vec3 u = unit(target - p);
  if (field.shape == Surface) {
    const NearestPoint found = nearestPoint(field.colliders, p);
    d = std::max(found.distance, 0.0);
    u = -found.normal;
  } else if (field.shape == Direction) {
    for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
      if (field.halfExtents.*axis > 0 && std::abs(p.*axis) > field.halfExtents.*axis) return {};
    }
    u = unit(field.direction);
    d = std::max(0.0, -dot(p, u));
  }
  if (!field.enabled || (field.range > 0 && d > field.range)) return {};
  return rotate(frame.rotation, u) * (field.strength * scaleAt(field, d));
}

}  // namespace

TEST_CASE("a default field pulls toward its position by 9.81 at any distance") {
  CHECK(pull({}, {0, 0.5, 0}) == about({0, -9.81, 0}));
  CHECK(pull({}, {-1e9, 0, 0}) == about({9.81, 0, 0}));
  CHECK(pull({.strength = 10, .position = {1, 2, 3}}, {4, 6, 3}) == about({-6, -8, 0}));
  CHECK(pull({.shape = Direction}, {50, -70, 90}) == about({0, -9.81, 0}));
}

TEST_CASE("a negative strength with a range drops what is inside onto a shell") {
  const GravityField shell{.strength = -10, .range = 5};
  CHECK(pull(shell, {0, 0, 1}) == about({0, 0, 10}));
  CHECK(pull(shell, {3, 4, 0}) == about({6, 8, 0}));
  CHECK(pull(shell, {5 + 1e-12, 0, 0}) == kAmbient);
}

TEST_CASE("an axis field pulls toward its Y line or a centred segment of it") {
  CHECK(pull({.shape = Axis, .strength = 10}, {3, 1000, 4}) == about({-6, 0, -8}));
  CHECK(pull({.shape = Axis, .strength = 10, .length = 4}, {3, 1, 4}) == about({-6, 0, -8}));
  CHECK(pull({.shape = Axis, .strength = 10, .length = 4}, {3, -6, 0}) == about({-6, 8, 0}));
  CHECK(pull({.shape = Axis, .strength = 10, .position = {1, 1, 1}, .rotation = {2, 2, 2, 2}},
             {4, 5, 90}) == about({-6, -8, 0}));

  const GravityField station{.shape = Axis, .strength = -9.81, .range = 50};
  CHECK(pull(station, {0, 1e6, -50}) == about({0, 0, -9.81}));
  CHECK(pull(station, {0, 0, -51}) == kAmbient);
}

TEST_CASE("a direction field fills its turned box and measures height against its pull") {
  GravityField zone{.shape = Direction,
                    .strength = 2,
                    .halfExtents = {1, 2, 0},
                    .direction = {0, 5, 0},
                    .position = {10, 0, 0}};
  CHECK(pull(zone, {11, -2, 1e9}) == about({0, 2, 0}));
  CHECK(pull(zone, {11.001, 0, 0}) == kAmbient);
  CHECK(pull(zone, {10, -2.001, 0}) == kAmbient);
  zone.rotation = kCycleAxes;
  CHECK(pull(zone, {-1e9, 1, 2}) == about({0, 0, 2}));
  CHECK(pull(zone, {10, 1.5, 0}) == kAmbient);

  const GravityField floor{.shape = Direction, .strength = 8, .falloff = Linear, .range = 5};
  CHECK(pull(floor, {70, 4, 0}) == about({0, -2, 0}));
  CHECK(pull(floor, {70, -400, 0}) == about({0, -8, 0}));
  CHECK(pull(floor, {0, 6, 0}) == kAmbient);
}

TEST_CASE("a path field pulls toward its line, and a tie goes to the earlier segment") {
  GravityField track{.shape = Path, .strength = 10, .points = {{0, 0, 0}}};
  CHECK(pull(track, {3, 4, 0}) == about({-6, -8, 0}));
  track.points = {{0, 0, 0}, {8, 0, 0}, {8, 0, 0}, {8, 8, 0}, {0, 8, 0}};
  CHECK(pull(track, {6, 2, 0}) == about({0, -10, 0}));
  CHECK(pull(track, {-4, 3, 0}) == about({8, -6, 0}));
  track.points.push_back(track.points.front());
  CHECK(pull(track, {-4, 3, 0}) == about({10, 0, 0}));

  for (const double side : {-1.0, 1.0}) {
    track.points.clear();  // A hairpin of 2000 points.
    for (int x = 0; x < 1000; ++x) track.points.push_back({1.0 * x, side, 0});
    for (int x = 999; x >= 0; --x) track.points.push_back({1.0 * x, -side, 0});
    World world;
    world.addGravityField(track);
    for (int x = 0; x < 990; x += 7) {
      REQUIRE(world.gravityAt({x + 0.5, 0, 0}) == about({0, 10 * side, 0}));
      REQUIRE(world.gravityAt({x + 0.5, -0.25 * side, 0}) == about({0, -10 * side, 0}));
    }
  }
}

TEST_CASE("a surface field pulls onto its colliders and never flings a sunken body out") {
  GravityField field{.shape = Surface, .strength = 10, .falloff = InverseSquare, .range = 5};
  field.position = {100, 0, 0};  // Plays no part.
  field.colliders = {{Box{{2, 3, 4}}}};
  CHECK(pull(field, {1, 5, 1}) == about({0, -2.5, 0}));
  CHECK(pull(field, {5, 7, 0}) == about({-0.24, -0.32, 0}));
  CHECK(pull(field, {0, 8.5, 0}) == kAmbient);
  CHECK(pull(field, {1, 3, 1}) == about({0, -10, 0}));
  CHECK(pull(field, {-0.5, 0, 0}) == about({10, 0, 0}));
  field.colliders = {{Plane{}}};
  CHECK(pull(field, {1e6, -100, 0}) == about({0, -10, 0}));
  field.colliders = {{Sphere{20}}, {Capsule{1, 2}, {{50, 0, 0}}}};
  CHECK(pull(field, {0, 0, 1}) == about({0, 0, -10}));
  CHECK(pull(field, {}) == Vec3{});
  CHECK(pull(field, {50, 1, 0}) == Vec3{});
  field.colliders = {{Terrain(2, 2, {0, 0, 0, 0}, 4)}};
  CHECK(pull(field, {1, 2, 2}) == about({0, -2.5, 0}));
  CHECK(pull(field, {1, -2, 2}) == about({0, 2.5, 0}));
  CHECK(pull(field, {1, 0, 2}) == about({0, -10, 0}));
}

TEST_CASE("each falloff scales the strength by its own rule") {
  const auto scale = [](GravityFalloff falloff, double radius, double range, double d) {
    GravityField field{.strength = -1, .falloff = falloff, .radius = radius, .range = range};
    field.curve = {{1, 2}, {3, -2}, {7, 4}};
    return pull(field, {d, 0, 0}).x;
  };
  CHECK(scale(Constant, 2, 10, 9) == about(1));
  CHECK(scale(Linear, 2, 10, 1) == about(1));
  CHECK(scale(Linear, 2, 10, 8) == about(0.25));
  CHECK(scale(Linear, 0, 10, 8) == about(0.2));
  CHECK(scale(Linear, 2, 10, 10) == about(0));
  CHECK(scale(Linear, 2, 0, 500) == about(1));
  CHECK(scale(Linear, 2, 2, 2) == about(1));
  CHECK(scale(Linear, 4, 2, 1.5) == about(1));
  CHECK(scale(InverseSquare, 2, 0, 0.5) == about(1));
  CHECK(scale(InverseSquare, 2, 0, 8) == about(0.0625));
  CHECK(scale(Curve, 5, 0, 0.5) == about(2));
  CHECK(scale(Curve, 5, 0, 2.5) == about(-1));
  CHECK(scale(Curve, 5, 0, 3) == about(-2));
  CHECK(scale(Curve, 5, 0, 6) == about(2.5));
  CHECK(scale(Curve, 5, 0, 70) == about(4));
  CHECK(scale(Curve, 5, 60, 70) == kAmbient.x);
}

TEST_CASE("a field gives zero on its point, axis or path and stays finite just beside it") {
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    for (const GravityShape shape : {Point, Axis, Path}) {
      for (const GravityFalloff falloff : {Constant, Linear, InverseSquare, Curve}) {
        World world({.dt = 1, .substeps = 1});
        world.addGravityField({.shape = shape,
                               .falloff = falloff,
                               .range = 5,
                               .curve = {{0, 1}},
                               .points = {{0, 0, -1}, {0, 0, 1}}});
        const BodyHandle centred = world.addBody();
        const BodyHandle beside = world.addBody({.position = {1e-200, 0, 0}});
        const BodyHandle denormal = world.addBody({.position = {1e-160, 0, 0}});
        world.step();
        CHECK(world.velocity(centred) == Vec3{});
        CHECK(length(world.velocity(beside)) < 10);
        CHECK(length(world.velocity(denormal)) < 10);
      }
    }
  }
}

TEST_CASE("the highest priority replaces the world's vector and add fields go on top") {
  World world({.gravity = kAmbient});
  const GravityHandle wind = world.addGravityField(everywhere({0, 0, 1}, 9, Add));
  CHECK(world.gravityAt({}) == kAmbient + Vec3{0, 0, 1});
  const GravityHandle low = world.addGravityField(everywhere({2, 0, 0}, -3));
  CHECK(world.gravityAt({}) == Vec3{2, 0, 1});
  const GravityHandle high = world.addGravityField(everywhere({0, 4, 0}, 0.5));
  const GravityHandle beam = world.addGravityField(everywhere({0, 0, 8}, -9, Add));
  CHECK(world.gravityAt({}) == Vec3{0, 4, 9});
  const GravityHandle rival = world.addGravityField(everywhere({0, -4, 0}, 0.5));
  CHECK(world.gravityAt({}) == Vec3{0, 0, 9});
  CHECK(handlesOf(world.gravityFieldsAt({})) == std::vector{wind, high, beam, rival});
  CHECK(world.gravityFieldsAt({}).back().acceleration == Vec3{0, -4, 0});

  world.setGravityFieldEnabled(high, false);
  CHECK(world.gravityAt({}) == Vec3{0, -4, 9});
  world.removeGravityField(rival);
  CHECK(handlesOf(world.gravityFieldsAt({})) == std::vector{wind, low, beam});
  CHECK(world.gravityFields() == std::vector{wind, low, high, beam});
}

TEST_CASE("gravity fields are summed in registration order, which edits and reused slots keep") {
  const GravityCombine combine = GENERATE(Priority, Add);
  World world({.gravity = {}});
  const GravityHandle dropped = world.addGravityField({});
  const GravityHandle first = world.addGravityField({});
  for (const double x : {1.0, -0x1p54}) world.addGravityField(everywhere({x, 0, 0}, 0, combine));
  world.removeGravityField(dropped);
  world.addGravityField(everywhere({1, 0, 0}, 0, combine));
  world.setGravityField(first, everywhere({0x1p54, 0, 0}, 0, combine));
  CHECK(world.gravityAt({}) == Vec3{1, 0, 0});
  CHECK(world.gravityFields().front() == first);
}

TEST_CASE("a body takes the fields of its groups times its gravityScale, whatever its mass") {
  World world({.dt = 1, .gravity = kAmbient});
  GravityField field = everywhere({4, 0, 0});
  field.groups = 0x80000002;
  const GravityHandle handle = world.addGravityField(field);
  const std::pair<BodyHandle, Vec3> cases[] = {
      {world.addBody({.mass = 50}), {4, 0, 0}},
      {world.addBody({.gravityScale = -0.5, .groups = 0x80000000}), {-2, 0, 0}},
      {world.addBody({.gravityScale = 2, .groups = 5}), kAmbient * 2},
      {world.addBody({.groups = 0}), kAmbient},
      {world.addRigidBody({.gravityScale = 3, .groups = 3}), {12, 0, 0}},
      {world.addRigidBody({.massProperties = {.mass = 0}}), {}}};
  const BodyHandle kinematic = world.addRigidBody({.type = KinematicVelocity});
  world.step();
  for (const auto& [body, gravity] : cases) {
    CHECK(world.effectiveGravity(body) == gravity);
    CHECK(world.velocity(body) == gravity);
  }
  CHECK(world.velocity(kinematic) == Vec3{});
  CHECK(world.gravityAt({}, 5) == kAmbient);
  CHECK(world.gravityFieldsAt({}, 5).empty());
  CHECK(world.upAt({}, 5) == about(unit(-kAmbient)));

  world.setGravityFieldEnabled(handle, false);
  world.step();
  CHECK(world.velocity(cases[0].first) == Vec3{4, 0, 0} + kAmbient);
}

TEST_CASE("random gravity fields match a plain reading of the rules") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    World world({.gravity = kAmbient});
    addRandomGravityFields(world, seed, seed < 12 ? 5 : 30);
    world.advance(seed % 3);
    Random random(seed + 100);
    for (int i = 0; i < 80; ++i) {
      const Vec3 point = random.vector(i % 4 == 0 ? 16 : 8);
      const std::uint32_t groups = i % 2 == 0 ? kAllGroups : 2;
      std::vector<GravityTerm> terms;
      double top = -kInf;
      for (const GravityHandle handle : world.gravityFields()) {
        const GravityField field = world.gravityField(handle);
        const std::optional<Vec3> value = expectedPull(world, field, point);
        if (!value || (field.groups & groups) == 0) continue;
        terms.push_back({handle, *value});
        if (field.combine == Priority) top = std::max(top, field.priority);
      }
      std::erase_if(terms, [&](const GravityTerm& term) {
        const GravityField field = world.gravityField(term.field);
        return field.combine == Priority && field.priority < top;
      });
      INFO("seed " << seed << " at " << point);
      const std::vector<GravityTerm> found = world.gravityFieldsAt(point, groups);
      REQUIRE(handlesOf(found) == handlesOf(terms));
      Within total{top == -kInf ? kAmbient : Vec3{}, 1e-12};
      for (std::size_t k = 0; k < terms.size(); ++k) {
        const double tolerance = 1e-12 * (1 + length(terms[k].acceleration));
        REQUIRE(found[k].acceleration == Within{terms[k].acceleration, tolerance});
        total = {total.value + terms[k].acceleration, total.tolerance + tolerance};
      }
      REQUIRE(world.gravityAt(point, groups) == total);
    }
  }
}

TEST_CASE("up is against gravity, or else against the world's vector, or else along Y") {
  World world({.gravity = {0, 0, 3}});
  world.addGravityField(planet());
  CHECK(world.upAt({-30, 40, 0}) == about({-0.6, 0.8, 0}));
  CHECK(world.upAt({100, 0, 0}) == about({0, 0, -1}));
  CHECK(world.upAt({}) == about({0, 0, -1}));
  world.setGravity({});
  CHECK(world.settings().gravity == Vec3{});
  CHECK(world.upAt({}) == Vec3{0, 1, 0});
  for (const double size : {1e-200, 1e200}) {
    world.setGravity({size, 0, 0});
    CHECK(world.upAt({100, 0, 0}) == about({-1, 0, 0}));
  }
}

TEST_CASE("orbitVelocity uses the inward gravity and falls back on other axes") {
  World world({.gravity = {}});
  const Vec3 center{1, 2, 3};
  const GravityHandle star = world.addGravityField({.strength = 9, .position = center});
  const auto orbit = [&](Vec3 r, Vec3 axis) {
    return world.orbitVelocity(center + r, center, axis);
  };
  CHECK(world.orbitVelocity(center + Vec3{4, 0, 0}, center) == about({0, 0, -6}));
  CHECK(orbit({4, 0, 0}, {5, 0, 5}) == about({0, 6, 0}));
  CHECK(orbit({0, 4, 0}, {0, -2, 0}) == about({0, 0, 6}));
  CHECK(orbit({4, 0, 0}, {1, 0, 0}) == about({0, 6, 0}));
  CHECK(orbit({}, {0, 1, 0}) == Vec3{});
  world.addGravityField(everywhere({5, 7, 0}, 0, Add));
  CHECK(orbit({4, 0, 0}, {0, 1, 0}) == about({0, 0, -4}));
  world.removeGravityField(star);
  CHECK(orbit({4, 0, 0}, {0, 1, 0}) == Vec3{});
}

TEST_CASE("a bad gravity field is refused by name and changes nothing") {
  World world;
  const GravityHandle kept = world.addGravityField(planet());
  const std::uint64_t before = world.stateHash();
  const auto checkRefused = [&](const std::string& name, const GravityField& field) {
    CHECK(refusal([&] { world.addGravityField(field); }) == Containing{name});
    CHECK(refusal([&] { world.setGravityField(kept, field); }) == Containing{name});
    CHECK(world.stateHash() == before);
  };
  for (const double bad : {-1.0, kNan, kInf}) {
    checkRefused("radius", {.radius = bad});
    checkRefused("range", {.range = bad});
    checkRefused("length", {.shape = Axis, .length = bad});
    checkRefused("halfExtents", {.shape = Direction, .halfExtents = {1, 1, bad}});
  }
  checkRefused("shape", {.shape = static_cast<GravityShape>(7)});
  checkRefused("strength", {.strength = kInf});
  checkRefused("priority", {.priority = kNan});
  checkRefused("position", {.position = {0, kNan, 0}});
  checkRefused("rotation", {.rotation = {0, 0, 0, 0}});
  checkRefused("radius", {.falloff = InverseSquare, .radius = 0});
  checkRefused("direction", {.shape = Direction, .direction = {}});
  checkRefused("points", {.shape = Path});
  checkRefused("points", {.shape = Path, .points = {{0, 0, 0}, {kInf, 0, 0}}});
  checkRefused("curve", {.falloff = Curve});
  checkRefused("curve", {.falloff = Curve, .curve = {{1, 1}, {1, 2}}});
  checkRefused("curve", {.falloff = Curve, .curve = {{2, 1}, {1, 2}}});
  checkRefused("curve", {.falloff = Curve, .curve = {{1, kNan}}});
  checkRefused("colliders", {.shape = Surface});
  checkRefused("radius", {.shape = Surface, .colliders = {{Sphere{-1}}}});

  const Vec3 nowhere{0, kNan, 0};
  const std::vector<Vec3> points(3);
  std::vector<Vec3> tooFew(2);
  refusal([&] { world.setGravity(nowhere); });
  refusal([&] { world.setGravityFieldPose(kept, {nowhere}); });
  refusal([&] { world.gravityAt(nowhere); });
  refusal([&] { world.gravityAt(points, tooFew); });
  refusal([&] { world.upAt(nowhere); });
  refusal([&] { world.gravityFieldsAt(nowhere); });
  refusal([&] { world.orbitVelocity(nowhere, {}); });
  refusal([&] { world.orbitVelocity({1, 0, 0}, nowhere); });
  CHECK(world.stateHash() == before);
}

TEST_CASE("stale gravity handles and stale owners are refused") {
  World world;
  const BodyHandle gone = world.addBody();
  world.removeBody(gone);
  const GravityHandle removed = world.addGravityField({});
  world.removeGravityField(removed);
  const GravityHandle successor = world.addGravityField({});
  const std::uint64_t before = world.stateHash();
  for (const GravityHandle stale : {removed, GravityHandle{}}) {
    CHECK_FALSE(world.hasGravityField(stale));
    refusal([&] { world.gravityField(stale); }, StaleHandle);
    refusal([&] { world.removeGravityField(stale); }, StaleHandle);
    refusal([&] { world.setGravityField(stale, {}); }, StaleHandle);
    refusal([&] { world.setGravityFieldEnabled(stale, false); }, StaleHandle);
    refusal([&] { world.setGravityFieldPose(stale, {}); }, StaleHandle);
  }
  refusal([&] { world.addGravityField({.owner = gone}); }, StaleHandle);
  refusal([&] { world.setGravityField(successor, {.owner = gone}); }, StaleHandle);
  refusal([&] { world.effectiveGravity(gone); }, StaleHandle);
  CHECK(world.stateHash() == before);
}

}  // namespace fieldstep::test
