#include "fieldstep/scene.h"
#include "tests/scene/bad_files.h"

namespace fieldstep::test {
namespace {

/// `poses` becomes the file p.csv.
Scene loadSoftScene(const std::string& text, const std::string& poses = "") {
  const TempFolder folder;
  folder.write("p.csv", poses);
  folder.write("open.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 5 5\nf 1 2 3\n");
  folder.write("point.obj", "v 0 0 0\nv 0 0 0\nv 0 0 0\nf 1 2 3\n");
  folder.write("closed.obj",
               "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  return loadScene(folder.write("s.toml", text));
}

std::string softRefusal(const std::string& text, const std::string& poses = "") {
  return refusal([&] { loadSoftScene(text, poses); }, ErrorCode::InvalidFile);
}

/// Where that particle of each soft body is.
std::vector<Vec3> placesOf(const Scene& scene, std::size_t particle) {
  std::vector<Vec3> places;
  for (const SoftBodyHandle body : scene.world.softBodies()) {
    places.push_back(scene.world.position(scene.world.particles(body)[particle]));
  }
  return places;
}

constexpr const char* kPosedRopes = R"([[soft_body]]
kind = 'rope'
spacing = 1
rotation = [0, 1, 0, 0]
velocity = [7, 8, 9]
crowd = {file = 'p.csv'}
)";

}  // namespace

TEST_CASE("the soft fixture is the world that the API builds") {
  const Warnings warnings;
  Scene scene = loadScene(sourceFile("tests/data/format1/soft.toml"));
  CHECK(warnings.messages.empty());

  World expected;
  const auto pin = [&](SoftBodyHandle body, std::size_t index, Vec3 velocity) {
    const BodyHandle particle = expected.particles(body)[index];
    expected.pin(particle, expected.position(particle), velocity);
  };
  const BodyHandle weight = expected.addBody({.position = {1, 3.5, 0}});
  const SoftBodyHandle rope = expected.addSoftBody(SoftShape(Rope{5, 0.25}), {{{0, 4, 0}}});
  const SoftBodyHandle sail = expected.addSoftBody(
      SoftShape(Cloth{3, 4, 0.5}, {0.001, 0.002, 0.5, 0, 0, 1.25, 0.75, 1.5, 2}),
      {.pose = {{-5, 3, 0}, {1, 0, 0, 2}},
       .velocity = {0, 0, 1},
       .angularVelocity = {0, 0.5, 0},
       .particleMass = 0.125,
       .linearDamping = 0.25,
       .gravityScale = 0.5,
       .groups = 6,
       .radius = 0.125,
       .contact = {0.25, 0.75, 0.125, 3, 5, true},
       .ccd = {CcdMode::Speculative, 0.5},
       .selfCollision = true,
       .tethers = true});
  pin(sail, 0, {0.5, 0, 0});
  pin(sail, 3, {0.5, 0, 0});
  const SoftShape jelly(Block{2, 3, 4, 0.125}, {.volumeCompliance = 0.0001});
  std::vector<SoftBodyHandle> jellies;
  for (const Vec3 place : {Vec3{0, 0.5, 5}, {1, 0.5, 5}, {0, 0.5, 8}, {1, 0.5, 8}, {0, 2.5, 5}}) {
    jellies.push_back(expected.addSoftBody(jelly, {{place}}));
  }
  const SoftShape balloon(
      TriangleMesh({{9, 9, 9}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 1}},
                   {{1, 3, 2}, {1, 2, 4}, {1, 5, 3}, {2, 3, 5}}),
      {.compliance = 0.01, .pressure = 1.5});
  pin(expected.addSoftBody(balloon, {{{10, 2.5, 0}}, {0.5, 0, 0}}), 3, {});
  pin(expected.addSoftBody(balloon, {{{14, 2.5, -1.25}, {0, 3, 0, 4}}, {0, -1.5, 0.25}}), 3, {});
  const BodyHandle hook = expected.addRigidBody({BodyType::Static}, {{Plane{}}});
  expected.attach(expected.particles(rope)[0], hook);
  expected.attach(expected.particles(rope)[3], weight);
  expected.attach(expected.particles(rope)[4], weight);

  CHECK(scene.namedSoftBodies.at("sail") == std::vector{sail});
  CHECK(scene.namedSoftBodies.at("jellies") == jellies);
  CHECK(scene.world.softShape(jellies.front()).links().data() ==
        scene.world.softShape(jellies.back()).links().data());
  CHECK(scene.world.stateHash() == expected.stateHash());
  CHECK(scene.world.stateHash() == 0x703D9C6F37CD31C6);

  scene.world.advance(scene.steps);
  expected.advance(30);
  CHECK(scene.world.stateHash() == expected.stateHash());
}

TEST_CASE("keys of a soft body that are left out have the API's defaults") {
  const Scene scene = loadSoftScene(
      "soft_body = [{kind = 'rope'}, {kind = 'cloth'}, {kind = 'block'}, {kind = 'mesh', file = "
      "'open.obj'}]");
  World expected;
  for (const SoftForm& form : std::vector<SoftForm>{
           Rope{}, Cloth{}, Block{},
           TriangleMesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {5, 5, 5}}, {{0, 1, 2}})}) {
    expected.addSoftBody(SoftShape(form));
  }
  CHECK(scene.world.stateHash() == expected.stateHash());
}

TEST_CASE("a crowd fills its grid, or with a count alone the least square") {
  const auto places = [](const std::string& crowd) {
    return placesOf(loadSoftScene("[[soft_body]]\nkind = 'rope'\ncount = 3\ncrowd = " + crowd), 0);
  };
  CHECK(places("{grid = [1, 2, 2], spacing = 3}") ==
        std::vector<Vec3>{{}, {0, 0, 3}, {0, 3, 0}, {0, 3, 3}});
  CHECK(places("{count = 4, spacing = 1}") ==
        std::vector<Vec3>{{}, {1, 0, 0}, {0, 0, 1}, {1, 0, 1}});
  CHECK(places("{count = 5, spacing = 1}") ==
        std::vector<Vec3>{{}, {1, 0, 0}, {2, 0, 0}, {0, 0, 1}, {1, 0, 1}});
  CHECK(places("{count = 0, spacing = 1}").empty());
}

TEST_CASE("a column of poses beats a key, and a key fills in for a missing one") {
  const auto check = [](const std::string& poses, Vec3 tip, Vec3 velocity) {
    const Scene scene = loadSoftScene(kPosedRopes, poses);
    CHECK(placesOf(scene, 1) == std::vector{tip});
    CHECK(scene.world.velocities()[1] == velocity);
  };
  check("1 2 3", {0, 2, 3}, {7, 8, 9});
  check("1 2 3 4 5 6", {0, 2, 3}, {4, 5, 6});
  check("1 2 3 0 0 0 2", {2, 2, 3}, {7, 8, 9});
  check("1 2 3 1 1 1 1 4 5 6", {1, 3, 3}, {4, 5, 6});
  check("QW;qx;qy;qz;vy;z;y;x\n1;0;0;0;0,5;3;2;1", {2, 2, 3}, {7, 0.5, 9});
}

TEST_CASE("a bad table of poses is refused with its line and column") {
  for (const auto& [poses, message] : std::vector<std::pair<std::string, std::string>>{
           {"x,y,z,qx,qy,qz\n0,0,0,0,0,1", "p.csv:1: column 'qw' is missing"},
           {"x,y,z,vx,vyy\n0,0,0,1,1", "p.csv:1: unknown column 'vyy'"},
           {"0 0 0 0 0 0 1\n0 0 0 0 0 0 0", "p.csv:2: the rotation in qx, qy, qz and qw must"},
           {"x,y,z,qx,qy,qz,qw\n0,0,0,0,nan,0,1", "p.csv:2: column 'qy' must be finite"},
           {"0 0 0 1", "or x,y,z,qx,qy,qz,qw or x,y,z,qx,qy,qz,qw,vx,vy,vz, but this one has 4"}}) {
    CHECK(softRefusal(kPosedRopes, poses) == Containing{message});
  }
}

TEST_CASE("a property that a kind of soft body does not use gives a warning") {
  const Warnings warnings;
  loadSoftScene(
      "[[soft_body]]\nkind = 'rope'\nshear_compliance = 1\nvolume_compliance = 1\n"
      "drag = 1\nlift = 1\npin_velocity = [1, 0, 0]");
  REQUIRE(warnings.messages.size() == 5);
  for (std::size_t i = 0; i < 5; ++i) {
    CHECK(warnings.messages[i] == Containing{"s.toml:" + std::to_string(i + 3) + ": '"});
  }
}

TEST_CASE("a material's keys reach its shape") {
  const Warnings warnings;
  const Scene scene = loadSoftScene(
      "[[soft_body]]\nkind = 'cloth'\nyoungs_modulus = 1e6\npoissons_ratio = 0.25\ndensity = 300\n"
      "thickness = 0.002\ndamping = 0.5\ntear_strain = 0.75");
  CHECK(scene.world.softShape(scene.world.softBodies()[0]).properties() ==
        SoftProperties{.youngsModulus = 1e6,
                       .poissonsRatio = 0.25,
                       .density = 300,
                       .thickness = 0.002,
                       .damping = 0.5,
                       .tearStrain = 0.75});
  CHECK(warnings.messages.empty());
}

TEST_CASE("a key that a material overrides, or that needs one, gives a warning") {
  const auto checkIdle = [](const std::string& start, const std::vector<std::string>& keys) {
    const Warnings warnings;
    std::string text = "[[soft_body]]\nkind = 'block'\n" + start;
    for (const std::string& key : keys) text += '\n' + key + " = 0.25";
    const auto firstLine = static_cast<std::size_t>(std::ranges::count(start, '\n') + 4);
    loadSoftScene(text);
    REQUIRE(warnings.messages.size() == keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i)
      CHECK(warnings.messages[i] ==
            Containing{':' + std::to_string(i + firstLine) + ": '" + keys[i]});
  };
  checkIdle("youngs_modulus = 1e6\ndensity = 1000",
            {"compliance", "shear_compliance", "bend_compliance", "volume_compliance"});
  checkIdle("density = 1000", {"poissons_ratio", "particle_mass", "thickness"});
}

TEST_CASE("a solid has the spacing that is given, or else one that suits its mesh") {
  const auto spacingOf = [](const std::string& key) {
    const Scene scene = loadSoftScene("[[soft_body]]\nkind = 'solid'\nfile = 'closed.obj'\n" + key);
    return std::get<FilledMesh>(scene.world.softShape(scene.world.softBodies()[0]).form()).spacing;
  };
  CHECK(spacingOf("spacing = 0.5") == 0.5);
  CHECK(spacingOf("") == 2.0 / 15);  // It fills a sixth of its bounds, and 14^3 / 6 < 500.
}

TEST_CASE("volumes hold the particles that rest in them, in the shape's own frame") {
  const std::string start =
      "collider = [{name = 'pole', shape = 'sphere', radius = 1}]\n[[soft_body]]\nkind = 'cloth'\n"
      "rows = 2\ncolumns = 6\nposition = [5, 5, 5]\ncrowd = {count = 2, spacing = 3}\n";
  // Particle 3 lies on the box's face, and in binary just outside it.
  const Scene byVolume = loadSoftScene(start + R"(
pinned = [{shape = 'box', center = [0, 0, 0], extents = [0.3, 1, 0.01]},
          {shape = 'sphere', center = [0, 0, 0], radius = 0.1}]
attach = {to = 'pole', particles = {shape = 'sphere', center = [0.5, 0, 0.1], radius = 0.05}})");
  const Scene byNumber =
      loadSoftScene(start + "pinned = [0, 1, 2, 3, 6]\nattach = {to = 'pole', particles = [11]}");
  CHECK(byVolume.world.stateHash() == byNumber.world.stateHash());
}

TEST_CASE("a bad soft body is refused with its line and key") {
  const std::string rope = "[[soft_body]]\nkind = 'rope'\n";
  const std::string cloth = "[[soft_body]]\nkind = 'cloth'\n";
  const std::string block = "[[soft_body]]\nkind = 'block'\n";
  const std::string mesh = "[[soft_body]]\nkind = 'mesh'\n";
  const std::string open = mesh + "file = 'open.obj'\n";
  const std::string solid = "[[soft_body]]\nkind = 'solid'\nfile = 'closed.obj'\n";
  const std::string ball = "{shape = 'sphere', center = [0, 0, 0], radius = 0.01}";
  const std::string in = "' in [[soft_body]] ";
  const std::string ofCrowd = "' of crowd in [[soft_body]] ";
  const std::string ofAttach = "' of attach in [[soft_body]] ";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"[[soft_body]]", ":1: 'kind" + in + "is missing"},
           {"[[soft_body]]\nkind = 'clothe'",
            ":2: 'kind" + in + "cannot be 'clothe'; did you mean 'cloth'"},
           {rope + "count = 1", ":3: 'count" + in + "must be a whole number from 2"},
           {rope + "rows = 3", ":3: unknown key 'rows'"},
           {rope + "mass = 3",
            ":3: unknown key 'mass' in [[soft_body]]; did you mean 'particle_mass'"},
           {rope + "spacing = 0", ":3: 'spacing" + in + "must be"},
           {rope + "particle_mass = 0", ":3: 'particle_mass" + in + "must be greater than 0"},
           {rope + "particle_mass = 1e-320", ":3: 'particle_mass" + in + "must be large enough"},
           {rope + "spacing = 1e40\nangular_velocity = [0, 1e300, 0]",
            ":2: 'kind" + in + "makes a particle that is refused"},
           {rope + "radius = -1", ":3: 'radius" + in + "must be"},
           {rope + "rotation = [0, 0, 0, 0]", ":3: 'rotation" + in + "must"},
           {rope + "iterations = 0", ":3: 'iterations" + in + "must be a whole number from 1"},
           {cloth + "bend_compliance = -1", ":3: 'bend_compliance" + in + "must be"},
           {cloth + "air_density = nan", ":3: 'air_density" + in + "must be"},
           {cloth + "pressure = 1", ":3: 'pressure" + in + "needs a closed mesh"},
           {"soft_body = [{kind = 'rope', name = 'a'},\n{kind = 'rope', name = 'a'}]",
            ":2: 'name" + in + "repeats"},

           {mesh, ":1: 'file" + in + "is missing"},
           {mesh + "file = 'none.obj'",
            ":3: 'file" + in + "names a mesh, but fieldstep cannot read"},
           {mesh + "file = 'point.obj'", ":3: 'file" + in + "names a mesh that has no triangle"},
           {open + "pressure = 1",
            ":4: 'pressure" + in + "needs a closed mesh, but there is a hole"},

           {block + "youngs_modulus = -1", ":3: 'youngs_modulus" + in + "must be"},
           {block + "poissons_ratio = 0.6", ":3: 'poissons_ratio" + in + "must be from 0 to 0.5"},
           {block + "density = inf", ":3: 'density" + in + "must be"},
           {block + "damping = -1", ":3: 'damping" + in + "must be"},
           {block + "tear_strain = 1", ":3: 'tear_strain" + in + "is for rope and cloth"},
           {rope + "tear_strain = 0", ":3: 'tear_strain" + in + "must be more than 0"},
           {rope + "density = 1", ":1: 'thickness" + in + "is missing"},

           {"[[soft_body]]\nkind = 'solid'\nfile = 'point.obj'",
            ":3: 'file" + in + "names a mesh that"},
           {solid + "spacing = 0", ":4: 'spacing" + in + "must be greater than 0"},
           {solid + "spacing = 1e-4", ":4: 'spacing" + in + "makes about"},
           {solid + "crowd = {count = 1e9, spacing = 3}", ":4: 'count" + ofCrowd + "needs about"},
           {solid + "pinned = [0]", ":4: 'pinned" + in + "must be a volume"},

           {rope + "pinned = {shape = 'sphere', center = [0, 1, 0], radius = 0.5}",
            ":3: 'pinned" + in + "has a volume with no particle in it"},
           {rope + "pinned = {shape = 'box', center = [0, 0, 0], extents = [1, 0, 1]}",
            ":3: 'extents' of pinned in [[soft_body]] must be greater than 0"},
           {rope + "pinned = {falloff = 1}", ":3: unknown key 'falloff'"},
           {(rope + "pinned = [0]\nattach = {to = 'a', particles = ").append(ball).append("}"),
            ":4: 'particles" + ofAttach + "holds the particle at"},
           {rope + "pinned = 0",
            ":3: 'pinned" + in + "must be a list of whole numbers from 0 to 1"},
           {cloth + "pinned = [3,\n4]",
            ":4: 'pinned" + in + "must be a list of whole numbers from 0 to 3, but holds 4"},
           {open + "pinned = [3]", ":4: 'pinned" + in + "holds 3, a vertex that no triangle uses"},
           {rope + "pin_velocity = [inf, 0, 0]", ":3: 'pin_velocity" + in + "must be finite"},
           {rope + "attach = {to = 'a'}", ":3: 'particles" + ofAttach + "is missing"},
           {rope + "attach = {to = 'a', particles = [0]}",
            ":3: 'to" + ofAttach + "is 'a', which names no body"},
           {rope + "name = 'a'\nattach = {to = 'a', particles = [0]}",
            ":4: 'to" + ofAttach + "is 'a', which names a soft body"},
           {rope + "pinned = [1]\nattach = {to = 'a', particles = [1]}",
            ":4: 'particles" + ofAttach + "holds 1, which is already pinned"},

           {block + "count = 9",
            ":3: 'count" + in + "is only for a rope's particles; for many bodies, write crowd = {"},
           {block + "file = 'p.csv'", ":3: 'file" + in + "is only for a mesh or a solid; for many"},
           {rope + "count = 9\ngrid = [3, 1, 3]", ":4: 'grid" + in + "is not a key; for many"},
           {rope + "crowd = 9", ":3: 'crowd" + in + "must be one table; for many"},
           {rope + "crowd = {count = 9}", ":3: 'spacing" + ofCrowd + "is missing"},
           {rope + "crowd = {count = 9, spacing = [1, 0, 1]}",
            ":3: 'spacing" + ofCrowd + "must be greater than 0"},
           {rope + "crowd = {count = 9, spacing = 1e308}",
            ":3: 'spacing" + ofCrowd + "is so large"},
           {rope + "crowd = {grid = [3, 3], spacing = 1}", ":3: 'grid" + ofCrowd + "must be three"},
           {rope + "crowd = {count = 9, grid = [2, 2, 2], spacing = 1}",
            ":3: 'count" + ofCrowd + "is 9, but 'grid' has only 8"},
           {rope + "crowd = {count = 9, file = 'p.csv'}",
            ":3: 'count" + ofCrowd + "cannot go with 'file'"},
           {rope + "crowd = {file = 'p.csv'}\nposition = [1, 0, 0]",
            ":4: 'position" + in + "cannot go with"},

           {cloth + "rows = 1e5\ncolumns = 1e6",
            ":4: 'columns" + in + "makes 1e+11 particles, but"},
           {block + "layers = 4e9",
            ":3: 'layers" + in + "must be a whole number from 2 to 16777216"},
           {rope + "count = 1e5\ncrowd = {count = 1e9, spacing = 1}",
            ":4: 'count" + ofCrowd + "needs about"},
           {rope + "crowd = {grid = [4e9, 4e9, 4e9], spacing = 1}",
            ":3: 'grid" + ofCrowd + "needs about"}}) {
    CHECK(softRefusal(text) == Containing{message});
  }
}

}  // namespace fieldstep::test
