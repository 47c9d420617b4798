// A small planet with crates, a ragdoll, a jelly, a moon, an anti-gravity zone and a walker, run as
// a networked game would run it. After every frame the world goes back eight frames and plays them
// again. The program fails if any hash differs, or if the scene does not play out as it should.

#include <array>
#include <cmath>
#include <cstdio>
#include <deque>
#include <vector>

#include <fieldstep/fieldstep.h>

namespace {

using namespace fieldstep;

constexpr double kDt = 1.0 / 60;
constexpr std::size_t kFrames = 360;
constexpr std::size_t kRollback = 8;

constexpr double kPlanetRadius = 8;  // m
constexpr double kOrbitRadius = 20;  // m
constexpr double kZoneHeight = 3;    // m
constexpr Box kCrate{{0.4, 0.4, 0.4}};

/// Upright, `height` above the ground and `metres` along the equator from +Y toward +X.
Pose onEquator(double metres, double height) {
  const Quat rotation = rotationAboutZ(-metres / kPlanetRadius);
  return {rotate(rotation, {0, kPlanetRadius + height, 0}), rotation};
}

double length(Vec3 vector) { return std::sqrt(dot(vector, vector)); }
double altitudeOf(Vec3 point) { return length(point) - kPlanetRadius; }

class Planet {
 public:
  Planet() {
    const Node& ground = add({.type = BodyType::Static}, Sphere{kPlanetRadius}, {});
    world.addGravityField(ground,
                          {.falloff = GravityFalloff::InverseSquare, .radius = kPlanetRadius});

    const Vec3 orbit{0, 0, kOrbitRadius};
    const Node& satellite = add(
        {.type = BodyType::Dynamic, .mass = 5000, .linearVelocity = world.orbitVelocity(orbit, {})},
        Sphere{1.5}, {orbit});
    world.addGravityField(satellite, {.strength = 2, .radius = 1.5, .range = 4, .priority = 1});
    moon = &satellite;

    // The zone lifts what is in it, and lets go at its top.
    const Pose zone = onEquator(-10, kZoneHeight / 2);
    world.addGravityField({.shape = GravityShape::Direction,
                           .strength = 3,
                           .halfExtents = {1.5, kZoneHeight / 2, 1.5},
                           .direction = {0, 1, 0},
                           .priority = 1,
                           .position = zone.position,
                           .rotation = zone.rotation});
    floater = &addCrate(10, onEquator(-10, 0.4));

    lightCrate = &addCrate(10, onEquator(2, 0.4));
    heavyCrate = &addCrate(1000, onEquator(7, 0.4));
    for (int level = 0; level < 3; ++level)
      towerTop = &addCrate(20, onEquator(16, 0.45 + 0.85 * level));
    parcel = &make({.type = BodyType::Dynamic, .mass = 5}, kCrate, onEquator(22, 4));

    addRagdoll(onEquator(-4, 0.5));
    jelly =
        world.addSoftBody(SoftShape(Block{3, 3, 3, 0.3}, {.youngsModulus = 5e4, .density = 500}),
                          {.pose = onEquator(-18, 1.5)});

    walker = &add({.type = BodyType::KinematicPosition}, Capsule{0.3, 0.6}, onEquator(0, 0.9));
    controller.emplace(world, *walker);
  }

  /// One frame. What happens in it depends only on the world, so that it can be played again.
  void play() {
    const std::uint64_t frame = world.stepCount();
    if (frame == 60) world.addBody(*parcel);
    if (frame == 180) world.removeBody(*parcel);
    if (frame == 5) controller->jump(2);
    controller->move(rotate(walker->rotation(), {2, 0, 0}), kDt);
    world.step(kDt);
    world.dispatchEvents();
  }

  PhysicsWorld world{{.dimension = Dimension::Three, .gravity = {}}};
  std::optional<CharacterController> controller;
  SoftBodyHandle jelly;
  const Node* moon = nullptr;
  const Node* floater = nullptr;
  const Node* lightCrate = nullptr;
  const Node* heavyCrate = nullptr;
  const Node* towerTop = nullptr;
  const Node* torso = nullptr;
  Node* parcel = nullptr;
  Node* walker = nullptr;

 private:
  Node& make(const RigidBodyDescriptor& body, const Shape& shape, const Pose& pose) {
    Node& node = nodes_.emplace_back(pose);
    node.attach(RigidBody(body));
    node.addCollider({shape});
    return node;
  }

  Node& add(const RigidBodyDescriptor& body, const Shape& shape, const Pose& pose) {
    Node& node = make(body, shape, pose);
    world.addBody(node);
    return node;
  }

  Node& addCrate(double mass, const Pose& pose) {
    return add({.type = BodyType::Dynamic, .mass = mass}, kCrate, pose);
  }

  /// It stands with its feet at `feet`, and is falling over backward.
  void addRagdoll(const Pose& feet) {
    const auto at = [&](double x, double y) {
      return feet.position + rotate(feet.rotation, {x, y, 0});
    };
    const auto bone = [&](double mass, const Shape& shape, double x, double y) -> Node& {
      return add({.type = BodyType::Dynamic, .mass = mass, .linearVelocity = {0, 0, -y}}, shape,
                 {at(x, y), feet.rotation});
    };
    const Vec3 up = rotate(feet.rotation, {0, 1, 0});
    const auto socket = [&](double x, double y, double cone) {
      return Joint{
          .anchor = at(x, y), .axis = up, .minAngle = -0.5, .maxAngle = 0.5, .coneAngle = cone};
    };
    const auto hinge = [&](double x, double y, double least, double most) {
      return Joint{.kind = JointKind::Hinge,
                   .anchor = at(x, y),
                   .axis = rotate(feet.rotation, {1, 0, 0}),
                   .minAngle = least,
                   .maxAngle = most};
    };

    torso = &bone(30, Box{{0.18, 0.3, 0.1}}, 0, 1.2);
    world.addJoint(bone(5, Sphere{0.11}, 0, 1.63), *torso, socket(0, 1.5, 0.6));
    for (const double side : {-1.0, 1.0}) {
      const double leg = 0.1 * side;
      const Node& thigh = bone(8, Capsule{0.07, 0.15}, leg, 0.67);
      world.addJoint(thigh, *torso, socket(leg, 0.9, 1.2));
      world.addJoint(bone(4, Capsule{0.06, 0.16}, leg, 0.22), thigh, hinge(leg, 0.45, 0, 2.2));
      const double arm = 0.25 * side;
      const Node& upper = bone(2.5, Capsule{0.05, 0.1}, arm, 1.3);
      world.addJoint(upper, *torso, socket(arm, 1.45, 1.5));
      world.addJoint(bone(2, Capsule{0.04, 0.13}, arm, 0.98), upper, hinge(arm, 1.15, -2.2, 0));
    }
  }

  std::deque<Node> nodes_;
};

/// Returns how many of the frames that it played again gave another hash.
int playWithRollbacks(Planet& planet) {
  std::array<Snapshot, kRollback> before;  // By frame, in a ring.
  std::vector<std::uint64_t> hashes(kFrames);
  const auto play = [&](std::size_t frame) {
    planet.world.saveSnapshot(before[frame % kRollback]);
    planet.play();
    return planet.world.stateHash();
  };

  int mismatches = 0;
  for (std::size_t frame = 0; frame < kFrames; ++frame) {
    hashes[frame] = play(frame);
    const std::size_t first = frame < kRollback ? 0 : frame + 1 - kRollback;
    planet.world.restoreSnapshot(before[first % kRollback]);
    for (std::size_t again = first; again <= frame; ++again)
      mismatches += play(again) != hashes[again] ? 1 : 0;
  }
  return mismatches;
}

}  // namespace

int main() {
  Planet planet;
  const Vec3 lightStart = planet.lightCrate->position();
  const Vec3 heavyStart = planet.heavyCrate->position();
  const int mismatches = playWithRollbacks(planet);
  std::printf("%zu frames, each rolled back by %zu: %d mismatches\n", kFrames, kRollback,
              mismatches);

  bool asExpected = mismatches == 0;
  const auto report = [&](const char* what, double metres, double least, double most) {
    const bool fits = metres >= least && metres <= most;
    std::printf("%-44s %6.3f m%s\n", what, metres, fits ? "" : ", which is wrong");
    asExpected = asExpected && fits;
  };
  const Vec3 heavy = planet.heavyCrate->position();
  std::vector<Vec3> jelly;
  planet.world.softSurface(planet.jelly, jelly);
  double worstGap = 0;
  for (const JointHandle joint : planet.world.joints()) {
    const JointState state = planet.world.jointState(joint);
    worstGap = std::fmax(worstGap, length(state.pointA - state.pointB));
  }
  report("the light crate, from where it began", length(planet.lightCrate->position() - lightStart),
         2, 8);
  report("the heavy crate, from where it began", length(heavy - heavyStart), 0, 0.05);
  report("the walker, from the heavy crate", length(planet.walker->position() - heavy), 0.8, 1.9);
  report("the top of the tower, above the ground", altitudeOf(planet.towerTop->position()), 1.98,
         2.02);
  report("the ragdoll's torso, above the ground", altitudeOf(planet.torso->position()), 0.09, 0.3);
  report("the widest gap in its joints", worstGap, 0, 0.005);
  report("the middle of the jelly, above the ground", altitudeOf(jelly[jelly.size() / 2]), 0.3,
         0.5);
  report("the crate in the zone, above the ground", altitudeOf(planet.floater->position()), 0.5, 6);
  report("the moon, from the planet's centre", length(planet.moon->position()), kOrbitRadius - 0.1,
         kOrbitRadius + 0.1);
  return asExpected ? 0 : 1;
}
