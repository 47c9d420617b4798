// A Bullet program that takes fieldstep's gravity: a moon circles a drifting planet, while Bullet's
// own gravity still acts out of the planet's reach. It fails if the moon leaves its orbit.
// It builds with a Bullet of either precision.

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <btBulletDynamicsCommon.h>
#include <fieldstep/bullet_fields.h>

int main() {
  constexpr double kPlanetRadius = 10;  // m
  constexpr double kOrbitRadius = 30;   // m
  constexpr double kSurfaceGravity = 9.81;
  const double orbitSpeed = kPlanetRadius * std::sqrt(kSurfaceGravity / kOrbitRadius);
  const btVector3 drift(0.5, 0, 0);

  // What the host has already. The bodies come first, since they must outlive the world.
  btSphereShape planetShape(kPlanetRadius);
  btSphereShape ballShape(1);
  btRigidBody planet(1e6, nullptr, &planetShape);
  btRigidBody moon(5, nullptr, &ballShape);
  btRigidBody stone(1, nullptr, &ballShape);
  planet.setFlags(planet.getFlags() | BT_DISABLE_WORLD_GRAVITY);
  planet.setActivationState(DISABLE_DEACTIVATION);  // Bullet would stop so slow a body.
  planet.setLinearVelocity(drift);
  moon.translate({kOrbitRadius, 0, 0});
  moon.setLinearVelocity(drift + btVector3(0, 0, static_cast<btScalar>(-orbitSpeed)));
  stone.translate({0, -100, 0});

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broadPhase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world(&dispatcher, &broadPhase, &solver, &configuration);
  for (btRigidBody* body : {&planet, &moon, &stone}) world.addRigidBody(body);

  // What it adds.
  fieldstep::BulletFields fields(world);
  fields.addGravityField(planet, {.strength = kSurfaceGravity,
                                  .falloff = fieldstep::GravityFalloff::InverseSquare,
                                  .radius = kPlanetRadius,
                                  .range = 80});
  const auto preTick = [](btDynamicsWorld* own, btScalar timeStep) {
    static_cast<fieldstep::BulletFields*>(own->getWorldUserInfo())->apply(timeStep);
  };
  world.setInternalTickCallback(preTick, &fields, true);

  double nearest = kOrbitRadius;
  double farthest = kOrbitRadius;
  while (fields.time() < 100) {
    world.stepSimulation(btScalar{1} / 30, 8, btScalar{1} / 120);
    fields.rethrowFailure();
    const double radius = moon.getCenterOfMassPosition().distance(planet.getCenterOfMassPosition());
    nearest = std::min(nearest, radius);
    farthest = std::max(farthest, radius);
  }

  const double fall = -stone.getLinearVelocity().y() / fields.time();
  std::printf("In three orbits the moon kept between %.2f and %.2f m.\n", nearest, farthest);
  std::printf("The stone, out of reach, fell at Bullet's %.2f m/s^2.\n", fall);
  return farthest - nearest < 0.1 && std::abs(fall + world.getGravity().y()) < 0.01 ? 0 : 1;
}
