#include "fieldstep/scene.h"

#include "tests/support/support.h"

namespace fieldstep::test {

TEST_CASE("an empty scene has the API's defaults") {
  const TempFolder folder;
  const Scene scene = loadScene(folder.write("s.toml", "# " + std::string(300, '.')));
  CHECK(scene.world.stateHash() == World().stateHash());
  CHECK(scene.steps == 600);
}

TEST_CASE("the format 1 fixture is the world that the API builds") {
  Scene scene = loadScene(sourceFile("tests/data/format1/scene.toml"));
  CHECK(scene.steps == 25);

  World expected({.dt = 0.02,
                  .substeps = 3,
                  .gravity = {0.5, -9, 0},
                  .integrator = Integrator::Leapfrog,
                  .stableDrag = true});
  REQUIRE(scene.namedBodies.at("cloud").size() == 300);
  for (const BodyHandle body : scene.namedBodies.at("cloud")) {
    expected.addBody({.position = scene.world.position(body), .velocity = {1, 0, 0}, .groups = 1});
  }
  expected.addBody({{1.5, 2.25, -3}, {0.1, 0, -0.25}, 2, 0.25});
  expected.addBody({{-4, 0.5, 6.125}, {0, 1.75, 0}, 0.5, 0.25});
  expected.addBody({{1234.5, 1e-3, 0}, {2, -1, 0.5}, 1, 0.25});
  expected.addBody({{3, 0, 0}, {0, 0, 5.7}, 2, 0.1, -0.5, 6});
  FieldList& fields = expected.fields();
  fields.add(uniformGravityField({0, 2, 0}), Units::Force, {.groups = 2});
  CHECK(fields.add(dragField(0.2), Units::Acceleration) == scene.namedFields.at("air"));
  fields.add(volumeField(windField({4, 0, 1}, 0.5),
                         {.shape = VolumeShape::Box, .extents = {4, 3, 5}, .falloff = 1}),
             Units::Force, {.startTime = 0.1, .stopTime = 0.3});
  fields.add(radialField({0, 1, 0}, -20, 0.5), Units::Acceleration);
  fields.add(
      volumeField(volumeField(vortexField({}, {1, 2, 0}, 6, 0.2), {.radius = 6, .falloff = 2}),
                  {.shape = VolumeShape::Box, .center = {1, 0, 0}, .extents = {3, 9, 9}}),
      Units::Acceleration);
  fields.add(turbulenceField({3, 0.7, 4, {0, 1, 0}}), Units::Force);
  fields.add(dragField(100), Units::Force, {.enabled = false});
  CHECK(scene.world.stateHash() == expected.stateHash());

  scene.world.advance(scene.steps);
  CHECK(scene.world.stateHash() == 0xE4100C55219BD445);
}

TEST_CASE("generated bodies follow SplitMix64's published sequence") {
  const TempFolder folder;
  const Scene scene = loadScene(folder.write(
      "s.toml",
      "[[bodies]]\ncount = 1e0\nseed = 1234567\nbox = {min = [0, 0, -1], max = [1, 2, 0]}"));
  const auto unit = [](std::uint64_t bits) { return double(bits >> 11) * 0x1p-53; };
  CHECK(scene.world.positions()[0] == Vec3{unit(6457827717110365317U),
                                           2 * unit(3203168211198807973U),
                                           unit(9817491932198370423U) - 1});
}

TEST_CASE("a table is found beside its scene, and each of its columns beats a key") {
  const TempFolder folder;
  folder.write("sub/dust.csv", "x,y,z,vy,mass\n1,2,3,4,5\n");
  const Scene scene = loadScene(folder.write(
      "sub/s.toml",
      "[[bodies]]\nfile = 'dust.csv'\nvelocity = [7, 8, 9]\nmass = 2\ngravity_scale = 3"));
  const BodyDef body = scene.world.body(scene.world.bodyAtRow(0));
  CHECK(body.velocity == Vec3{7, 4, 9});
  CHECK(body.mass == 5);
  CHECK(body.gravityScale == 3);
}

TEST_CASE("a malformed scene is refused with its line and key") {
  const std::string drag = "[[field]]\nkind = 'drag'\nunits = 'force'\ncoefficient = 1\n";
  const std::string box = "box = {min = [0, 0, 0], max = [1, 1, 1]}\n";
  std::string deepKey = "a";
  for (int i = 0; i < 100000; ++i) deepKey += ".a";
  const TempFolder folder;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"[world]\ndt = 1/60", ":2: not valid TOML at 'dt = 1/60'"},
           {deepKey + " = 1", ":1: keys are nested too deeply"},
           {"format = 2\nnovelty = 1", ":1: 'format' is 2, but this version reads only up to 1"},
           {"\n[[feild]]", ":2: unknown key 'feild'; did you mean 'field'?"},
           {"[[world]]", ":1: 'world' must be one table"},
           {"bodies = [1]", ":1: 'bodies' must hold tables"},
           {"[world]\nsubstep = 1",
            ":2: unknown key 'substep' in [world]; did you mean 'substeps'?"},
           {"[world]\ndt = -1", ":2: 'dt' in [world] must be greater than 0, but is -1"},
           {"[world]\ndt = '1/0'", ":2: 'dt' in [world] must be finite"},
           {"[world]\ndt = 'fast'", ":2: 'dt' in [world] must be a number, or a fraction"},
           {"[world]\nsubsteps = 1.5", ":2: 'substeps' in [world] must be a whole number"},
           {"[world]\nsteps = -1", ":2: 'steps' in [world] must be a whole number"},
           {"[world]\ngravity = [0, 1]", ":2: 'gravity' in [world] must be three numbers"},
           {"[world]\ngravity = [0, '1', 2]", ":2: 'gravity' in [world] must hold numbers"},
           {"[world]\ngravity = [0, nan, 2]", ":2: 'gravity' in [world] must be finite"},
           {"[world]\nstable_drag = 1", ":2: 'stable_drag' in [world] must be true or false"},
           {"[world]\nintegrator = 'leapfrg'",
            ":2: 'integrator' in [world] cannot be 'leapfrg'; did you mean 'leapfrog'?"},
           {"[[bodies]]\ndamping = 1", "did you mean 'linear_damping'?"},
           {"[[bodies]]\n\nlinear_damping = -1",
            ":3: 'linear_damping' in [[bodies]] must be 0 or more"},
           {"[[bodies]]\nmass = true", ":2: 'mass' in [[bodies]] must be a number, but is true"},
           {"[[bodies]]\nradius = -1", ":2: 'radius' in [[bodies]] must be 0 or more"},
           {"[[bodies]]\nccd_mode = 'on'", ":2: 'ccd_mode'"},
           {"\n[[bodies]]\ncount = 5", ":2: 'box' in [[bodies]] is missing"},
           {"[[bodies]]\n" + box, ":1: 'count' in [[bodies]] is missing"},
           {"[[bodies]]\ncount = 1e12\n" + box, ":2: 'count' in [[bodies]] must be a whole number"},
           {"[[bodies]]\ncount = 1\nbox = {min = [0, 2, 0], max = [1, 1, 1]}",
            ":3: 'max' of box in [[bodies]] must be at least min"},
           {"[[bodies]]\ncount = 1\nposition = [0, 0, 0]",
            ":3: 'position' in [[bodies]] cannot go with 'count'"},
           {"[[bodies]]\nfile = 'none.csv'",
            ":2: 'file' in [[bodies]] names a table, but fieldstep cannot read"},
           {"[[bodies]]\nname = 'a'\n[[bodies]]\nname = 'a'", ":4: 'name' in [[bodies]] repeats"},
           {"[[field]]\nknid = 'drag'",
            ":2: unknown key 'knid' in [[field]]; did you mean 'kind'?"},
           {"[[field]]\nkind = 'votrex'", "did you mean 'vortex'?"},
           {"[[field]]\nkind = 'volume'",
            ":2: 'kind' in [[field]] cannot be 'volume': give the inner"},
           {drag + "[[field]]\nkind = 'uniform'",
            ":5: 'units' in [[field]] is missing: it must be \"force\" or"},
           {"[[field]]\nkind = 'drag'\nunits = 'force'",
            ":1: 'coefficient' in [[field]] is missing"},
           {drag + "strength = 1", ":5: unknown key 'strength'"},
           {drag + "start_time = 2\nstop_time = 1",
            ":6: 'stop_time' in [[field]] must be no earlier"},
           {drag + "volume = {shape = 'sphere', center = [0, 0, 0], radius = 0}",
            ":5: 'radius' of volume in [[field]] must be greater than 0"},
           {drag + "volume = {shape = 'box', center = [0, 0, 0], radius = 1}",
            ":5: 'radius' of volume in [[field]] is for a sphere"},
           {"[[field]]\nkind = 'radial'\ncenter = [0, 0, 0]\nstrength = 1\nmin_distance = 0",
            ":5: 'min_distance' in [[field]] must be greater than 0"},
       }) {
    const auto path = folder.write("s.toml", text);
    const std::string said = refusal([&] { loadScene(path); }, ErrorCode::InvalidFile);
    CHECK(said.starts_with(path.string() + ':'));
    CHECK(said == Containing{message});
  }
}

}  // namespace fieldstep::test
