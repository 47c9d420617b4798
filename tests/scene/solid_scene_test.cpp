#include <numbers>

#include "fieldstep/body_table.h"
#include "fieldstep/scene.h"
#include "fieldstep/shape_files.h"
#include "tests/scene/bad_files.h"

namespace fieldstep::test {
namespace {

/// One [[bodies]] table of rigid bodies, which may read `t.csv`.
Scene loadRigid(const std::string& keys, const std::string& table = "") {
  const TempFolder folder;
  folder.write("t.csv", table);
  return loadScene(folder.write("s.toml", "[[bodies]]\nname = 'b'\nrigid = true\n" + keys));
}

std::vector<double> massesOf(const Scene& scene) {
  std::vector<double> masses;
  for (const BodyHandle body : scene.namedBodies.at("b"))
    masses.push_back(scene.world.body(body).mass);
  return masses;
}

}  // namespace

TEST_CASE("the solids fixture is the world that the API builds") {
  const Warnings warnings;
  const auto folder = sourceFile("tests/data/format1");
  Scene scene = loadScene(folder / "solids.toml");
  CHECK(warnings.messages.empty());

  World expected;
  const auto add = [&](RigidDef body, const std::vector<Collider>& colliders,
                       std::optional<double> mass = {}) {
    body.massProperties = massPropertiesOf(colliders, Dimension::Three, mass);
    return expected.addRigidBody(body, colliders);
  };
  const auto addBox = [&](double x) {
    return add({.pose = {{x, 2, 0}, {0, 1, 0, 0}}, .angularVelocity = {1, 2, 3}},
               {{.shape = Box{{0.5, 0.25, 0.125}}, .density = 8, .contact = {.friction = 0.25}}});
  };
  const BodyHandle first = addBox(0);
  const BodyHandle second = addBox(2);
  const BodyHandle capsule = add({.pose = {{4, 2, 0}}}, {{Capsule{0.25, 0.5}}}, 3);
  const BodyHandle wedge =
      add({.pose = {{-6, 2, 0}}}, {{ConvexHull(readObjVertices(folder / "wedge.obj"))}}, 1);
  const ContactProperties bouncy{.restitution = 0.5};
  const BodyHandle top =
      add({.pose = {{0, 2, 4}}},
          {{Cone{0.5, 0.25}, {{}, {1, 0, 0, 0}}, 2, {}, {.friction = 1, .restitution = 0.5}},
           {Cylinder{0.125, 0.25}, {{0, 0.5, 0}}, 4, {}, bouncy},
           {Sphere{0.125}, {{0, 0.75, 0}}, 2, {}, bouncy},
           {ConvexHull({{0, 0, 0}, {0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}}), {}, 2, {}, bouncy}});
  const BodyHandle floor = expected.addRigidBody({BodyType::Static}, {{Plane{}}});
  expected.addJoint({.kind = JointKind::Hinge,
                     .a = first,
                     .anchor = Vec3{-0.5, 2, 0},
                     .axis = {0, 1, 1},
                     .minAngle = -0.25,
                     .maxAngle = 0.5,
                     .motorSpeed = 2,
                     .maxMotorTorque = 3});
  expected.addJoint({.a = second, .b = first, .coneAngle = 0.75, .collideConnected = true});
  expected.addJoint({.kind = JointKind::Distance,
                     .a = capsule,
                     .b = floor,
                     .anchor = Vec3{4, 4, 0},
                     .anchorA = Vec3{4, 2.5, 0},
                     .minLength = 1,
                     .maxLength = 2});
  expected.addJoint({.kind = JointKind::Fixed, .a = top, .b = wedge});

  CHECK(scene.joints == expected.joints());
  CHECK(scene.namedJoints.at("hinge") == scene.joints.front());
  CHECK(scene.world.stateHash() == expected.stateHash());
  scene.world.advance(scene.steps);
  expected.advance(30);
  CHECK(scene.world.stateHash() == expected.stateHash());
}

TEST_CASE("a mass column beats a density, and a mass scales the densities of parts") {
  const std::string cube = "shape = 'box'\nhalf_extents = [1, 1, 1]\ndensity = 3\nfile = 't.csv'";
  CHECK(massesOf(loadRigid(cube, "x,y,z\n0,0,0\n")) == std::vector{24.0});
  CHECK(massesOf(loadRigid(cube, "x,y,z,mass\n0,0,0,5\n")) == std::vector{5.0});

  const auto balls =
      massesOf(loadRigid("density = 3\nfile = 't.csv'", "x,y,z,r\n0,0,0,1\n9,0,0,2"));
  CHECK(std::abs(balls.at(0) - 4 * std::numbers::pi) < 1e-12);
  CHECK(std::abs(balls.at(1) - 32 * std::numbers::pi) < 1e-12);

  const Scene dumbbell = loadRigid(
      "mass = 7\nparts = [{shape = 'sphere', radius = 1, density = 1},"
      "{shape = 'sphere', radius = 1, density = 3, position = [4, 0, 0]}]");
  CHECK(massesOf(dumbbell) == std::vector{7.0});
  CHECK(length(dumbbell.world.positions()[0] - Vec3{3, 0, 0}) < 1e-12);
}

TEST_CASE("a position or a pose places a solid's origin, and a table of bodies its centre") {
  const std::string cone = "shape = 'cone'\nradius = 1\nhalf_height = 2\n";
  const std::string upsideDown = "x,y,z,qx,qy,qz,qw\n0,5,0,1,0,0,0\n";
  const auto heightOf = [&](const std::string& keys) {
    return loadRigid(cone + keys, upsideDown).world.positions()[0].y;
  };
  CHECK(heightOf("position = [0, 5, 0]") == 4);
  CHECK(heightOf("count = 1\nbox = {min = [0, 5, 0], max = [0, 5, 0]}") == 4);
  CHECK(heightOf("crowd = {file = 't.csv'}") == 6);
  CHECK(heightOf("file = 't.csv'") == 5);
}

TEST_CASE("a table of tumbling hulls loads back bit for bit") {
  const std::string hull =
      "shape = 'hull'\npoints = [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]]\n";
  Scene first = loadRigid(hull +
                          "density = 7\nfriction = 0.1\nangular_velocity = [1, 2, 3]\n"
                          "crowd = {count = 5, spacing = 9}");
  first.world.advance(10);
  const TempFolder folder;
  writeBodyTable(first.world, folder.path() / "t.csv");
  const Scene second =
      loadScene(folder.write("s.toml", "[[bodies]]\nrigid = true\nfile = 't.csv'\n" + hull));
  for (const BodyHandle body : first.world.bodies()) {
    CHECK(second.world.position(body) == first.world.position(body));
    CHECK(second.world.pose(body) == first.world.pose(body));
    CHECK(second.world.angularVelocity(body) == first.world.angularVelocity(body));
    CHECK(second.world.rigidBody(body).massProperties ==
          first.world.rigidBody(body).massProperties);
    CHECK(second.world.colliders(body)[0].contact.friction == 0.1);
  }
}

TEST_CASE("keys of solids and joints that do nothing give a warning") {
  const Warnings warnings;
  loadRigid(
      "shape = 'capsule'\nradius = 1\nfile = 't.csv'\n"
      "[[collider]]\nname = 'c'\nshape = 'plane'\n"
      "[[joint]]\nkind = 'hinge'\na = 'c'\nmotor_speed = 1",
      "x,y,z,radius\n0,0,0,2\n");
  REQUIRE(warnings.messages.size() == 3);
  CHECK(warnings.messages[0] ==
        Containing{":6: 'file' in [[bodies]] has radii, which are skipped"});
  CHECK(warnings.messages[1] == Containing{":12: 'a' in [[joint]] names a collider"});
  CHECK(warnings.messages[2] == Containing{":13: 'motor_speed' in [[joint]] has no effect"});
}

TEST_CASE("a bad solid is refused at its key and line") {
  const std::string rigid = "[[bodies]]\nrigid = true\n";
  const std::string box = rigid + "shape = 'box'\nhalf_extents = [1, 1, 1]\n";
  const std::string part = "[[bodies.parts]]\nshape = 'sphere'\nradius = 1\n";
  checkRefusals(
      [](const auto& path) { loadScene(path); },
      {{"[[bodies]]\nshape = 'box'", ":2: 'shape' in [[bodies]] needs rigid = true"},
       {"[[bodies]]\nrotation = [0, 0, 0, 1]", ":2: 'rotation' in [[bodies]] needs rigid = true"},
       {rigid + "half_extents = [1, 1, 1]", ":3: 'half_extents' in [[bodies]] needs a 'shape'"},
       {rigid + "shape = 'cilinder'", ":3: 'shape' in [[bodies]] cannot be 'cilinder'"},
       {rigid + "shape = 'mesh'", ":3: 'shape' in [[bodies]] cannot be 'mesh', which has no mass"},
       {rigid + "shape = 'box'", ":1: 'half_extents' in [[bodies]] is missing"},
       {rigid + "shape = 'box'\nhalf_extents = [1, 0, 1]", ":4: 'half_extents' in [[bodies]] must"},
       {rigid + "shape = 'box'\nhalf_extents = [1e200, 1e200, 1]",
        ":3: 'shape' in [[bodies]] makes a body too large"},
       {rigid + "radius = 1e-90\ndensity = 1e-90",
        ":3: 'radius' in [[bodies]] makes a body too small"},
       {rigid + "shape = 'cone'\nradius = {min = 1, max = 2}",
        ":4: 'radius' in [[bodies]] must be a number"},
       {rigid + "shape = 'hull'\npoints = [[0, 0, 0]]", ":4: 'points' in [[bodies]] must"},
       {box + "radius = 1", ":5: unknown key 'radius' in [[bodies]]"},
       {box + "rotation = [0, 0, 0, 0]", ":5: 'rotation' in [[bodies]] must"},
       {box + "density = 0", ":5: 'density' in [[bodies]] must be greater than 0"},
       {box + "mass = 1\ndensity = 1", ":6: 'density' in [[bodies]] cannot go with 'mass'"},
       {box + "grid = [2, 2, 2]", ":5: 'grid' in [[bodies]] is not a key; for many bodies"},
       {box + "count = 1\ncrowd = {count = 1}", ":6: 'crowd' in [[bodies]] cannot go with 'count'"},
       {box + "crowd = {grid = [9999, 9999, 9999], spacing = 3}",
        ":5: 'grid' of crowd in [[bodies]] needs about"},
       {box + part, ":5: 'parts' in [[bodies]] cannot go with 'shape'"},
       {rigid + "parts = []", ":3: 'parts' in [[bodies]] must hold at least one"},
       {rigid + "radius = 1\n" + part, ":3: 'radius' in [[bodies]] belongs in one of the 'parts'"},
       {rigid + part + "friction = -1", ":6: 'friction' of parts in [[bodies]] must"},
       {rigid + part + "density = 1\n" + part, ":7: 'density' of parts in [[bodies]] is missing"}});
}

TEST_CASE("a bad joint is refused at its key and line") {
  const std::string joint =
      "bodies = [{name = 'one', rigid = true, radius = 1}, {name = 'speck'},\n"
      "  {name = 'two', rigid = true, radius = 1, crowd = {count = 2, spacing = 3}}]\n[[joint]]\n";
  const std::string ball = joint + "kind = 'ball'\n";
  const std::string hinge = joint + "kind = 'hinge'\na = 'one'\n";
  checkRefusals(
      [](const auto& path) { loadScene(path); },
      {{joint + "a = 'one'", ":3: 'kind' in [[joint]] is missing"},
       {ball, ":3: 'a' in [[joint]] is missing"},
       {ball + "a = 'on'", ":5: 'a' in [[joint]] is 'on', which names no body or collider"},
       {ball + "a = 'tw[0]'",
        ":5: 'a' in [[joint]] is 'tw[0]', which names no body or collider; did you mean 'two[0]'"},
       {ball + "a = 'speck'", ":5: 'a' in [[joint]] is 'speck', a particle"},
       {ball + "a = 'two'",
        ":5: 'a' in [[joint]] is 'two', which names 2 bodies; pick one, as in 'two[0]'"},
       {ball + "a = 'two[2]'", ":5: 'a' in [[joint]] is 'two[2]', but the 2 bodies of 'two'"},
       {ball + "a = 'two[]'", ":5: 'a' in [[joint]] is 'two[]', but the 2 bodies of 'two'"},
       {hinge + "b = 'one[0]'", ":6: 'b' in [[joint]] must be another body"},
       {hinge + "axis = [0, 0, 0]", ":6: 'axis' in [[joint]] must"},
       {hinge + "anchor = [0, nan, 0]", ":6: 'anchor' in [[joint]] must be finite"},
       {hinge + "anchor_a = [0, 0, 0]", ":6: 'anchor_a' in [[joint]] is only for distance"},
       {hinge + "min_angle = 1\nmax_angle = 0",
        ":7: 'max_angle' in [[joint]] must be at least min_angle"},
       {hinge + "max_motor_torque = -1", ":6: 'max_motor_torque' in [[joint]] must"},
       {hinge + "motor = 1", ":6: unknown key 'motor' in [[joint]]"},
       {joint + "kind = 'distance'\na = 'one'", ":3: 'anchor' in [[joint]] must be given"}});
}

}  // namespace fieldstep::test
