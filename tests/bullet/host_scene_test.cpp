#include "fieldstep/scene.h"
#include "tests/bullet/host_support.h"

using namespace fieldstep;
using namespace fieldstep::test;

TEST_CASE("a Bullet host takes a scene's fields, and can hand one to its own body") {
  const Scene scene = loadScene(sourceFile("examples/scenes/moon.toml"));
  BulletHost host({0, -10, 0}, scene.world);
  const Vec3 center = GENERATE(Vec3{}, Vec3{500, 0, 0});
  if (center != Vec3{}) {
    host.fields.setGravityFieldOwner(scene.world.gravityFields().at(0), &host.addBall(center, 0));
  }
  const BodyHandle native = scene.namedBodies.at("moon").at(0);
  btRigidBody& moon = host.addBall(center + scene.world.position(native));
  moon.setLinearVelocity(detail::toBullet(scene.world.velocity(native)));
  host.runFor(33);  // One orbit, and 0.2 m.
  CHECK(length(bulletPosition(moon) - center - scene.world.position(native)) < 0.3);
}
