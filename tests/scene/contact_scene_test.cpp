#include "fieldstep/body_table.h"
#include "fieldstep/scene.h"
#include "tests/scene/bad_files.h"

namespace fieldstep::test {
namespace {

Scene loadText(const std::string& text) {
  const TempFolder folder;
  folder.write("t.csv", "x,y,z,mass,radius,friction\n0,0,0,5,2,0.25\n9,0,0,10,0.5,1\n");
  return loadScene(folder.write("s.toml", text));
}

}  // namespace

TEST_CASE("the contacts fixture is the world that the API builds") {
  const Warnings warnings;
  Scene scene = loadScene(sourceFile("tests/data/format1/contacts.toml"));
  CHECK(warnings.messages.empty());

  World expected({.sleep = {true, 0.02, 0.03, 0.25}, .contacts = {2, 1.5}});
  for (const BodyHandle body : scene.namedBodies.at("gravel")) {
    expected.addBody({.position = scene.world.position(body),
                      .radius = scene.world.body(body).radius,
                      .contact = {0.25, 0.75, 0.125, 3, 5},
                      .ccd = {CcdMode::Speculative, 0.5}});
  }
  expected.addBody({.position = {-3, 1, 0},
                    .radius = 0.25,
                    .contact = {.friction = 0.125, .restitution = 0.5, .sensor = true}});
  expected.addBody(
      {.position = {-3, 2, 0.125}, .radius = 0.5, .contact = {.friction = 0.75, .sensor = true}});
  const std::vector<Collider> ball{{.shape = Sphere{0.5}, .contact = {.friction = 1}}};
  expected.addRigidBody({.pose = {{3, 2, 0}},
                         .velocity = {-1, 0, 0},
                         .angularVelocity = {1, 2, 3},
                         .massProperties = massPropertiesOf(ball, Dimension::Three, 4),
                         .linearDamping = 0.125,
                         .angularDamping = 0.25,
                         .gravityScale = 2,
                         .groups = 6,
                         .ccd = {CcdMode::Swept}},
                        ball);

  const auto addStatic = [&](Vec3 position, const Shape& shape, const ContactProperties& contact) {
    return expected.addRigidBody({BodyType::Static, {position}},
                                 {{.shape = shape, .contact = contact}});
  };
  const BodyHandle floor = addStatic({}, Plane{}, {0.375, 0.5, 0.25, 1, 7});
  const BodyHandle paddle = expected.addRigidBody(
      {BodyType::KinematicVelocity, {{0, 0.25, 1}, {0, 1, 0, 0}}, {0, 0, -0.5}, {0, 1, 0}},
      {{Box{{2, 0.25, 0.125}}},
       {.shape = Sphere{0.75},
        .offset = {{-2, 0.25, 0}, {0, -1, 0, 0}},
        .contact = {.sensor = true}}});
  const BodyHandle cylinder = addStatic({9, 0, 0}, Cylinder{1, 2}, {.collisionMask = 0});
  const BodyHandle cone = addStatic({-9, 0, 0}, Cone{2, 1}, {.collisionMask = 0});
  CHECK(scene.colliders == std::vector{floor, paddle, cylinder, cone});
  CHECK(scene.namedColliders.at("paddle") == paddle);

  expected.addGravityField(
      {.strength = 2, .combine = GravityCombine::Add, .position = {1, 0, 0}, .owner = paddle});
  const BodyDef drop{{0, 4, 0},
                     {0, -2, 0},
                     0.5,
                     0.25,
                     1.5,
                     2,
                     0.125,
                     {0.125, 0.25, 0.5, 4, 3},
                     {CcdMode::Speculative, 2}};
  CHECK(expected.addEmitter({20, 11, 1, drop, {0.5, 0, 0.25}, {1, 0.5, 0}}) ==
        scene.namedEmitters.at("spout"));
  CHECK(scene.world.stateHash() == expected.stateHash());
  CHECK(scene.world.stateHash() == 0x9CC63E998BDABF3C);

  scene.world.advance(scene.steps);
  expected.advance(90);
  CHECK(scene.world.stateHash() == expected.stateHash());
}

TEST_CASE("contact keys that are left out have the API's defaults") {
  const Scene scene =
      loadText("bodies = [{radius = 1}]\ncollider = [{shape = 'plane'}]\nemitter = [{rate = 1}]");
  World expected;
  expected.addBody({.radius = 1});
  expected.addRigidBody({BodyType::Static}, {{Plane{}}});
  expected.addEmitter({.rate = 1});
  CHECK(scene.world.stateHash() == expected.stateHash());
}

TEST_CASE("a range of radii is drawn after the positions, and leaves them alone") {
  const std::string box = "[[bodies]]\nseed = 9\nbox = {min = [1, 1, 1], max = [3, 3, 3]}\n";
  const Scene sized = loadText(box + "count = 3\nradius = {min = 1, max = 3}");
  const Scene longer = loadText(box + "count = 4");
  std::vector<double> radii;
  for (std::size_t row = 0; row < 3; ++row) {
    CHECK(sized.world.positions()[row] == longer.world.positions()[row]);
    radii.push_back(sized.world.body(sized.world.bodyAtRow(row)).radius);
  }
  CHECK(Vec3{radii[0], radii[1], radii[2]} == longer.world.positions()[3]);
}

TEST_CASE("each row of a rigid table is a solid sphere of its own mass, radius and friction") {
  const Scene scene = loadText("bodies = [{name = 'b', file = 't.csv', rigid = true, radius = 7}]");
  const std::vector<BodyHandle>& balls = scene.namedBodies.at("b");
  REQUIRE(balls.size() == 2);
  for (const auto& [ball, moment, friction] : {std::tuple{balls[0], 8.0, 0.25}, {balls[1], 1, 1}}) {
    const Mat3 inertia = scene.world.rigidBody(ball).massProperties.inertia;
    CHECK(length(inertia.x + inertia.y + inertia.z - Vec3{1, 1, 1} * moment) < 1e-12);
    CHECK(scene.world.colliders(ball)[0].contact.friction == friction);
  }
}

TEST_CASE("a moving collider carries its gravity fields") {
  // In the one step it goes 5 m along X, and a quarter turn about Z puts its second part above it.
  Scene scene = loadText(R"(
world = {dt = 1, substeps = 200}
bodies = [{position = [0, 0, 99], linear_damping = 3, gravity_scale = 2}]
gravity_field = [{shape = 'surface', owner = 'c', strength = 1}]
[[collider]]
name = 'c'
shape = 'sphere'
radius = 1
position = [0, 0, 7]
velocity = [5, 0, 0]
angular_velocity = [0, 0, 1.5707963267948966]
[[collider]]
name = 'c'
shape = 'sphere'
radius = 1
position = [20, 0, 7]
)");
  scene.world.step();
  CHECK(length(scene.world.gravityAt({5, 0, 10}) - Vec3{0, 0, -1}) < 1e-9);
  CHECK(length(scene.world.gravityAt({5, 20, 4}) - Vec3{0, 0, 1}) < 1e-3);
}

TEST_CASE("a written table has the radii and surfaces, and no colliders") {
  Scene scene = loadText(R"(
collider = [{shape = 'plane', friction = 3}, {shape = 'sphere', radius = 4}]
bodies = [{radius = 1}, {rigid = true, radius = 2, restitution = 0.25, collision_mask = 0}]
)");
  scene.world.removeBody(scene.world.addBody());
  scene.world.addBody({.position = {7, 8, 9}});
  const TempFolder folder;
  writeBodyTable(scene.world, folder.path() / "t.csv", scene.colliders);
  CHECK(folder.read("t.csv") ==
        "id,x,y,z,vx,vy,vz,radius,restitution,qx,qy,qz,qw,wx,wy,wz\n"
        "0,0,0,0,0,0,0,1,0,0,0,0,1,0,0,0\n1,0,0,0,0,0,0,2,0.25,0,0,0,1,0,0,0\n"
        "3,7,8,9,0,0,0,0,0,0,0,0,1,0,0,0\n");
}

TEST_CASE("a key that does nothing for contacts gives a warning") {
  const Warnings warnings;
  loadText("bodies = [{radius = 1}]\ncollider = [{shape = 'cone', radius = 1, half_height = 1}]");
  CHECK(warnings.messages.empty());
  loadText("[[bodies]]\nccd_prediction_distance = 2");
  REQUIRE(warnings.messages.size() == 1);
  CHECK(warnings.messages[0] == Containing{":2: 'ccd_prediction_distance' in [[bodies]] has no"});
}

TEST_CASE("a scene gives its most substeps, and rolling friction") {
  const Scene scene =
      loadText("world = {max_substeps = 9}\nbodies = [{radius = 1, rolling_friction = 0.25}]");
  CHECK(scene.world.settings().maxSubsteps == 9);
  CHECK(scene.world.body(scene.world.bodies()[0]).contact.rollingFriction == 0.25);
}

TEST_CASE("a bad contact key or emitter is refused with its line and key") {
  const std::string bodies = "[[bodies]]\n";
  const std::string box = bodies + "count = 1\nbox = {min = [0, 0, 0], max = [1, 1, 1]}\n";
  const std::string ball = bodies + "rigid = true\nradius = 1\n";
  const std::string plane = "[[collider]]\nshape = 'plane'\nname = 'p'\n";
  const std::string emitter = "[[emitter]]\nrate = 1\n";
  checkRefusals(
      [](const auto& path) { return loadScene(path); },
      {{"[world]\ncontact_iterations = 0", ":2: 'contact_iterations' in [world] must be a whole"},
       {"[world]\nmax_separation_speed = -1", ":2: 'max_separation_speed' in [world] must be 0 or"},
       {"[world]\nsleep_time_threshold = nan", ":2: 'sleep_time_threshold' in [world] must be"},
       {bodies + "restitution = 2", ":2: 'restitution' in [[bodies]] must be at most 1"},
       {bodies + "static_friction = 0.1", ":2: 'static_friction' in [[bodies]] must be at least"},
       {bodies + "collision_mask = -1", ":2: 'collision_mask' in [[bodies]] must be a whole"},
       {bodies + "sensor = 1", ":2: 'sensor' in [[bodies]] must be true or false"},
       {bodies + "ccd_prediction_distance = 0", ":2: 'ccd_prediction_distance' in [[bodies]] must"},
       {bodies + "radius = {min = 1, max = 2}", ":2: 'radius' in [[bodies]] can be a range only"},
       {box + "radius = {min = 2, max = 1}", ":4: 'max' of radius in [[bodies]] must be at least"},
       {box + "radius = {min = 0, max = 1}", ":4: 'min' of radius in [[bodies]] must be greater"},
       {box + "radius = {min = 1, max = inf}", ":4: 'max' of radius in [[bodies]] must be finite"},
       {box + "radius = {min = 1}", ":4: 'max' of radius in [[bodies]] is missing"},
       {bodies + "rigid = true", ":2: 'rigid' in [[bodies]] needs a radius above 0"},
       {bodies + "angular_velocity = [0, 1, 0]",
        ":2: 'angular_velocity' in [[bodies]] needs rigid"},
       {ball + "angular_damping = -1", ":4: 'angular_damping' in [[bodies]] must be 0 or more"},
       {ball + "angular_velocity = [0, inf, 0]", ":4: 'angular_velocity' in [[bodies]] must be"},
       {plane + "static_friction = 0", ":4: 'static_friction' in [[collider]] must be at least"},
       {plane + "velocity = [nan, 0, 0]", ":4: 'velocity' in [[collider]] must be finite"},
       {plane + "mass = 1", ":4: unknown key 'mass' in [[collider]]"},
       {plane + plane + "velocity = [1, 0, 0]", ":7: 'velocity' in [[collider]] differs from"},
       {plane + "position = [1e308, 0, 0]\n" + plane + "position = [-1e308, 0, 0]",
        ":8: 'position' in [[collider]] must be a finite distance"},
       {"[[emitter]]", ":1: 'rate' in [[emitter]] is missing"},
       {"[[emitter]]\nrate = -1", ":2: 'rate' in [[emitter]] must be 0 or more"},
       {"[[emitter]]\nrate = 1e18", ":2: 'rate' in [[emitter]] needs about"},
       {emitter + "lifetime = 0", ":3: 'lifetime' in [[emitter]] must be greater than 0"},
       {emitter + "life_time = 1", ":3: unknown key 'life_time' in [[emitter]]; did you mean"},
       {emitter + "velocity_spread = [0, -1, 0]", ":3: 'velocity_spread' in [[emitter]] must be 0"},
       {emitter + "mass = 0", ":3: 'mass' in [[emitter]] must be greater than 0"},
       {emitter + "rigid = true", ":3: 'rigid' in [[emitter]] is for [[bodies]]"},
       {emitter + "name = 'a'\n" + emitter + "name = 'a'", ":6: 'name' in [[emitter]] repeats"}});
  checkRefusals([](const auto& path) { readBodyTable(path); },
                {{"x,y,z,restitution\n0,0,0,2", ":2: column 'restitution' must be at most 1"},
                 {"x,y,z,friction\n0,0,0,-1", ":2: column 'friction' must be 0 or more"},
                 {"x,y,z,radius\n0,0,0,1e200", ":2: column 'radius' must be 0, or from"}});
}

}  // namespace fieldstep::test
