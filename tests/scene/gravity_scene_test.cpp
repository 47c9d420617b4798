#include "fieldstep/scene.h"
#include "scene/src/scene_file.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

Scene sceneOf(const std::string& text) {
  const Warnings quiet;
  const TempFolder folder;
  folder.write("floor.OBJ", "v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\n");
  folder.write("ramp.txt", "0 1\n0 1\n");
  folder.write("rock.csv", "x,y,z,radius\n0,10,0,2\n");
  return loadScene(folder.write("s.toml", text));
}

bool near(Vec3 a, Vec3 b) { return length(a - b) < 1e-12; }

}  // namespace

TEST_CASE("the gravity fixture moves as the world that the API builds") {
  Scene scene = detail::SceneFile(sourceFile("tests/data/format1/gravity.toml"))
                    .load(defaultArenaMemory(), detail::DataReading::Literal)
                    .scene;

  World expected;
  for (const BodyHandle body : scene.namedBodies.at("cloud")) {
    expected.addBody({.position = scene.world.position(body), .groups = 3});
  }
  const BodyHandle comet = expected.addBody({{4, 5, 6}, {-1, 0, 2}});

  const Pose frame{{1, 2, 3}, {0, 1, 0, 0}};
  const std::vector<Vec3> wedge{{0, 0, 0}, {0, 0, 2}, {2, 0, 2}, {2, 0, 0}, {1, 1.5, 1}};
  const GravityHandle ground = expected.addGravityField(
      {.shape = GravityShape::Surface,
       .falloff = GravityFalloff::Linear,
       .radius = 0.5,
       .range = 4,
       .colliders = {{Sphere{1.5}, frame},
                     {Box{{1, 2, 0.5}}, {{-5, 0, 0}}},
                     {Plane{{0, 3, 1}}, {{0, -8, 0}}},
                     {Capsule{0.5, 2}, {{5, 5, -5}}},
                     {ConvexHull({{0, 6, 0}, {2, 6, 0}, {0, 8, 0}, {0, 6, 2}})},
                     {ConvexHull(wedge), {{-6, 5, 5}}},
                     {TriangleMesh(wedge, {{0, 1, 2}, {0, 2, 3}, {0, 1, 4}, {2, 3, 4}}),
                      {{5, -3, 5}}},
                     {Terrain(3, 2, {0.5, 1, 0.25, -1, 0, 2}, 2.5), {{-4, -4, -8}}}},
       .position = frame.position,
       .rotation = frame.rotation});
  CHECK(ground == scene.namedGravityFields.at("ground"));
  expected.addGravityField({.shape = GravityShape::Axis,
                            .strength = -3,
                            .falloff = GravityFalloff::InverseSquare,
                            .radius = 2,
                            .length = 6,
                            .groups = 2,
                            .position = {0, 2, 2.5},
                            .rotation = {0, 0, -1, 0}});
  expected.addGravityField({.shape = GravityShape::Direction,
                            .halfExtents = {3, 2, 0},
                            .direction = {1, 2, 0},
                            .priority = 2,
                            .position = {0, 4, 0},
                            .rotation = {0, 0, 1, 0}});
  expected.addGravityField({.shape = GravityShape::Path,
                            .falloff = GravityFalloff::Curve,
                            .combine = GravityCombine::Add,
                            .curve = {{0, 0.5}, {2, 1}, {6, 0}},
                            .points = {{-5, 0, 0}, {0, 1, 0}, {5, 0, 2}}});
  expected.addGravityField({.shape = GravityShape::Surface,
                            .range = 5,
                            .combine = GravityCombine::Add,
                            .colliders = {{Sphere{0.5}}},
                            .owner = comet});
  expected.addGravityField({.strength = 1000, .enabled = false});

  FieldList& fields = expected.fields();
  fields.add(quadraticDragField(0.05, {1, 0, -2}), Units::Force, {.wakesSleepingBodies = true});
  fields.add(springField({0, 1, 0}, 0.5, 3), Units::Acceleration);
  fields.add(magneticField({0, 1, 2}, -0.5), Units::Force);
  fields.add(buoyancyField({{0, -2, 0}, {0.1, 1, 0}, 12, 1.5, 0.75, {1, 0, 0}}),
             Units::Acceleration);
  fields.add(explosionField({{2, 2, 2}, 80, 7, 0.125, 0.25}), Units::Force);
  fields.add(gridField({{1, 2, 1}, {-6, -5, -4}, {6, 7, 8}, {{1, 2, 3}, {-4, 5, -6}}}, 0.5),
             Units::Acceleration);
  const VectorGrid gust({2, 1, 2}, {-8, -8, -8}, {8, 8, 8},
                        {{1, 0, 0}, {0, 2, 0}, {0, 0, 3}, {-1.5, 0.25, 4}});
  fields.add(gridWindField(gust, 0.3, 2), Units::Force);
  CHECK(expected.stateHash() == 0x8067A38222E12613);

  // That world has no radius or collider, but the comet meets nothing on its way.
  scene.world.advance(scene.steps);
  expected.advance(30);
  for (const BodyHandle body : expected.bodies()) {
    CHECK(scene.world.position(body) == Bits{expected.position(body)});
    CHECK(scene.world.velocity(body) == Bits{expected.velocity(body)});
  }
}

TEST_CASE("keys that are left out have the API's defaults") {
  const Scene scene = sceneOf(R"(
gravity_field = [{}]
field = [
  {kind = 'quadratic_drag', units = 'force', coefficient = 1},
  {kind = 'spring', units = 'force', center = [1, 2, 3], stiffness = 2},
  {kind = 'magnetic', units = 'force', field = [1, 2, 3]},
  {kind = 'buoyancy', units = 'force', strength = 3},
  {kind = 'explosion', units = 'force', center = [1, 2, 3], strength = 4},
])");
  World expected;
  expected.addGravityField({});
  for (const ForceField& field :
       {quadraticDragField(1), springField({1, 2, 3}, 2), magneticField({1, 2, 3}),
        buoyancyField({.strength = 3}), explosionField({{1, 2, 3}, 4})}) {
    expected.fields().add(field, Units::Force);
  }
  CHECK(scene.world.stateHash() == expected.stateHash());
}

TEST_CASE("a field stands in the frame of the first collider with its owner's name") {
  // A quarter turn about Z takes X to Y, and one about X takes Y to Z.
  const std::string owner = R"(
collider = [
  {name = 'c', shape = 'sphere', radius = 1, position = [10, 0, 0], rotation = [0, 0, 5, 5]},
  {name = 'c', shape = 'sphere', radius = 1, position = [-50, 0, 0]},
]
[[gravity_field]]
owner = 'c'
strength = 1
)";
  CHECK(near(sceneOf(owner + "position = [2, 0, 0]").world.gravityAt({10, 2, 5}), {0, 0, -1}));
  CHECK(near(sceneOf(owner + "shape = 'direction'\ndirection = [0, 0, 1]\nrotation = [1, 0, 0, 1]")
                 .world.gravityAt({}),
             {1, 0, 0}));
  const Scene surface = sceneOf(owner + "shape = 'surface'");
  CHECK(near(surface.world.gravityAt({10, 4, 0}), {0, -1, 0}));
  CHECK(near(surface.world.gravityAt({-40, 0, 0}), {-1, 0, 0}));
}

TEST_CASE("a terrain is a grid of heights, or a mesh if its file is an OBJ") {
  const std::string field =
      "gravity_field = [{shape = 'surface', owner = 't', strength = 1}]\n"
      "[[collider]]\nname = 't'\nshape = 'terrain'\n";
  CHECK(near(sceneOf(field + "file = 'floor.OBJ'").world.gravityAt({1, 3, 1}), {0, -1, 0}));
  CHECK(near(sceneOf(field + "file = 'ramp.txt'").world.gravityAt({0, 1, 0.5}),
             Vec3{1, -1, 0} * std::sqrt(0.5)));
}

TEST_CASE("a body carries its field, and its surface is the radius that its row gives") {
  Scene scene = sceneOf(R"(
world = {gravity = [0, 0, 0], dt = 1}
bodies = [{name = 'rock', file = 'rock.csv', radius = 9, velocity = [4, 0, 0]}]
gravity_field = [{shape = 'surface', owner = 'rock', strength = 1, range = 1}]
)");
  scene.world.step();
  CHECK(scene.world.positions()[0] == Vec3{4, 10, 0});
  CHECK(near(scene.world.gravityAt({4, 12.9, 0}), {0, -1, 0}));
  CHECK(scene.world.gravityAt({4, 13.1, 0}) == Vec3{});
}

TEST_CASE("each key that has no effect gives a warning") {
  const TempFolder folder;
  const Warnings warnings;
  loadScene(folder.write(
      "s.toml", "[[gravity_field]]\nlength = 0\nhalf_extents = [1, 1, 1]\ncurve = [[0, 1]]"));
  const std::vector<std::string>& said = warnings.messages;
  REQUIRE(said.size() == 2);
  CHECK(said[0] ==
        Containing{":3: 'half_extents' in [[gravity_field]] has no effect without shape"});
  CHECK(said[1] == Containing{":4: 'curve' in [[gravity_field]] has no effect without falloff"});
}

TEST_CASE("a bad collider, gravity field or effect is refused with its line and key") {
  const Warnings quiet;
  const TempFolder folder;
  folder.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 1 0 1\nf 1 2 3\n");
  folder.write("h.csv", "1,2\n3,4\n");
  const std::string shape = "[[collider]]\nshape = ";
  const std::string field = "[[gravity_field]]\n";
  const std::string grid = "[[field]]\nkind = 'grid'\nunits = 'force'\n";
  const std::string box = "min = [0, 0, 0]\nmax = [1, 1, 1]\n";
  const std::string cast = R"(
[[collider]]
name = 'planet'
shape = 'plane'
[[collider]]
name = 'twin'
shape = 'plane'
[[bodies]]
name = 'twin'
[[bodies]]
name = 'speck'
[[bodies]]
name = 'dust'
count = 2
box = {min = [0, 0, 0], max = [1, 1, 1]}
)";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[[collider]]", ":1: 'shape' in [[collider]] is missing"},
      {"[[collider]]\nshap = 'box'",
       ":2: unknown key 'shap' in [[collider]]; did you mean 'shape'?"},
      {shape + "'spere'", "did you mean 'sphere'?"},
      {shape + "'sphere'\nradius = 0", ":3: 'radius' in [[collider]] must be greater than 0"},
      {shape + "'box'\nradius = 1", ":3: unknown key 'radius'"},
      {shape + "'box'\nhalf_extents = [1, -1, 1]", ":3: 'half_extents' in [[collider]] must"},
      {shape + "'plane'\nnormal = [0, 0, 0]", ":3: 'normal' in [[collider]] must"},
      {shape + "'plane'\nrotation = [0, 0, 0, 0]",
       ":3: 'rotation' in [[collider]] must be finite and"},
      {shape + "'plane'\nrotation = [0, 90, 0]",
       ":3: 'rotation' in [[collider]] must be a quaternion"},
      {shape + "'plane'\nfriction = -1", ":3: 'friction' in [[collider]] must be 0 or more"},
      {shape + "'capsule'\nradius = 1\nhalf_height = -1", ":4: 'half_height' in [[collider]] must"},
      {shape + "'hull'\npoints = [[0, 0, 0]]", ":3: 'points' in [[collider]] must"},
      {shape + "'hull'\nfile = 'flat.obj'", ":3: 'file' in [[collider]] names a hull whose points"},
      {shape + "'hull'\nfile = 'flat.obj'\npoints = []",
       ":4: 'points' in [[collider]] cannot go with"},
      {shape + "'mesh'\nfile = 'none.obj'", ":3: 'file' in [[collider]] names a mesh, but"},
      {shape + "'terrain'\nfile = 'h.csv'\nspacing = 0", ":4: 'spacing' in [[collider]] must"},
      {shape + "'terrain'\nfile = 'flat.obj'\nspacing = 2",
       ":4: 'spacing' in [[collider]] is for a grid"},
      {field + "halfExtents = [1, 1, 1]", "did you mean 'half_extents'?"},
      {field + "falloff = 'inverseSquare'", "did you mean 'inverse_square'?"},
      {field + "falloff = 'inverse_square'\nradius = 0", ":3: 'radius' in [[gravity_field]] must"},
      {field + "strength = nan", ":2: 'strength' in [[gravity_field]] must be finite"},
      {field + "range = -1", ":2: 'range' in [[gravity_field]] must"},
      {field + "shape = 'direction'\ndirection = [0, 0, 0]",
       ":3: 'direction' in [[gravity_field]]"},
      {field + "shape = 'path'", ":1: 'points' in [[gravity_field]] is missing"},
      {field + "shape = 'path'\npoints = []", ":3: 'points' in [[gravity_field]] must"},
      {field + "points = [\n[0, 0, 0],\n[1, 1],\n]",
       ":4: 'points' in [[gravity_field]] must be a list"},
      {field + "falloff = 'curve'\ncurve = [[1, 1], [1, 0]]",
       ":3: 'curve' in [[gravity_field]] must"},
      {field + "curve = [[1, 'a']]", ":2: 'curve' in [[gravity_field]] must hold numbers"},
      {field + "name = 'a'\n" + field + "name = 'a'", ":4: 'name' in [[gravity_field]] repeats"},
      {field + "shape = 'surface'", ":1: 'owner' in [[gravity_field]] is missing"},
      {field + "owner = 'sun'", ":2: 'owner' in [[gravity_field]] is 'sun', which names no body"},
      {field + "owner = 'plant'" + cast, "did you mean 'planet'?"},
      {field + "owner = 'twin'" + cast, "names both a body and a collider"},
      {field + "owner = 'dust'" + cast, "names 2 bodies"},
      {field + "owner = 'speck'\nshape = 'surface'" + cast, "has no surface"},
      {grid, ":1: 'file' in [[field]] is missing"},
      {grid + "file = 'none.fga'", ":4: 'file' in [[field]] names a grid, but"},
      {grid + "file = 'a.fga'\ncounts = [1, 1, 1]",
       ":5: 'counts' in [[field]] cannot go with 'file'"},
      {grid + "counts = [1, 1.5, 1]", ":4: 'counts' in [[field]] must be whole numbers"},
      {grid + box + "counts = [2, 1, 1]\nvalues = [[0, 0, 0]]", ":7: 'values' in [[field]] must"},
      {"[[field]]\nkind = 'spring'\ncenter = [0, 0, 0]\nstiffness = 1\nrest_length = -1",
       ":5: 'rest_length' in [[field]] must be 0 or more"},
  };
  for (const auto& [text, message] : cases) {
    INFO(text);
    const auto path = folder.write("s.toml", text);
    const std::string said = refusal([&] { loadScene(path); }, ErrorCode::InvalidFile);
    CHECK(said.starts_with(path.string() + ':'));
    CHECK(said == Containing{message});
  }
}

}  // namespace fieldstep::test
