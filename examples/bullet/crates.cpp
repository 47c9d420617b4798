// Drops crates all round a small planet, with Bullet as the solver. Each tumbles to rest on it.

#include <cmath>
#include <cstdio>
#include <deque>

#include <fieldstep/bullet_solver.h>
#include <fieldstep/fieldstep.h>

int main() {
  using namespace fieldstep;
  constexpr double kRadius = 5;
  constexpr double kHalfSide = 0.4;
  constexpr int kCrates = 24;
  PhysicsWorld world({.dimension = Dimension::Three, .gravity = {}}, makeBulletSolver());

  Node planet;
  planet.attach(RigidBody({.type = BodyType::Static}));
  planet.addCollider({Sphere{kRadius}});
  world.addBody(planet);
  world.addGravityField(planet, {.shape = GravityShape::Surface, .strength = 9.81});

  std::deque<Node> crates;
  for (int i = 0; i < kCrates; ++i) {  // Along a spiral from pole to pole.
    const double y = 1 - (2 * i + 1.0) / kCrates;
    const double ring = std::sqrt(1 - y * y);
    const Vec3 up{ring * std::cos(2.4 * i), y, ring * std::sin(2.4 * i)};
    Node& crate = crates.emplace_back(Pose{up * (kRadius + 3)});
    crate.attach(RigidBody({.type = BodyType::Dynamic, .mass = 20}));
    crate.addCollider({Box{{kHalfSide, kHalfSide, kHalfSide}}});
    world.addBody(crate);
  }

  for (int step = 0; step < 30 * 60; ++step) world.step(1.0 / 60);

  int resting = 0;
  for (Node& crate : crates) {
    const double height = std::sqrt(dot(crate.position(), crate.position())) - kRadius;
    if (crate.body()->sleeping() && std::abs(height - kHalfSide) < 0.005) ++resting;
  }
  std::printf("%d of %d crates are asleep on the surface\n", resting, kCrates);
  return resting == kCrates ? 0 : 1;
}
