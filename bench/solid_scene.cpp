#include "bench/solid_scene.h"

#include <cmath>
#include <numbers>

#include "layouts/src/rotation_math.h"
#include "layouts/src/support/split_mix.h"

namespace fieldstep::bench {
namespace {

constexpr double kHalfTurn = std::numbers::pi;

SolidScene openFloor(double halfWidth) {
  SolidScene scene;
  scene.halfWidth = halfWidth;
  scene.slabs.push_back({{0, -1, 0}, {halfWidth, 1, halfWidth}});
  return scene;
}

/// The middle of a cell of a square grid, which is centred on the origin and filled row by row.
Vec3 gridCell(std::size_t index, std::size_t side, double spacing) {
  const std::size_t row = index / side % side;
  const double edge = -0.5 * static_cast<double>(side - 1);
  return Vec3{edge + static_cast<double>(index % side), 0, edge + static_cast<double>(row)} *
         spacing;
}

Vec3 anyDirection(detail::UniformNumbers& random) {
  const double y = random.between(-1, 1);
  const Quat yaw = rotationAbout({0, 1, 0}, random.between(-kHalfTurn, kHalfTurn));
  return rotate(yaw, {std::sqrt(1 - y * y), y, 0});
}

/// The corners of a cube and of an octahedron, shaken and put on an ellipsoid.
ConvexHull rock(detail::UniformNumbers& random) {
  std::vector<Vec3> points;
  for (const double sign : {-1.0, 1.0}) {
    for (const Vec3 corner : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}, Vec3{1, 1, 1},
                              Vec3{-1, 1, 1}, Vec3{1, -1, 1}, Vec3{1, 1, -1}}) {
      const Vec3 way = detail::unitVector("way", corner * sign + anyDirection(random) * 0.3);
      points.push_back({0.6 * way.x, 0.45 * way.y, 0.5 * way.z});
    }
  }
  return ConvexHull(points);
}

/// A bone of a ragdoll that stands on the origin, faces +Z, and holds its arms out.
struct Bone {
  Shape shape;
  Pose pose{};
  std::optional<std::size_t> parent{};
  Joint joint{};
};

Joint ballJoint(Vec3 anchor, Vec3 axis, double cone, double twist) {
  return {.anchor = anchor, .axis = axis, .minAngle = -twist, .maxAngle = twist, .coneAngle = cone};
}

Joint hingeJoint(Vec3 anchor, Vec3 axis) {
  return {.kind = JointKind::Hinge, .anchor = anchor, .axis = axis, .minAngle = 0, .maxAngle = 2.4};
}

std::vector<Bone> skeleton() {
  constexpr Vec3 kUp{0, 1, 0};
  constexpr std::size_t kPelvis = 0;
  constexpr std::size_t kBelly = 1;
  constexpr std::size_t kChest = 2;
  const Quat level = rotationAboutZ(kHalfTurn / 2);
  std::vector<Bone> bones{
      {Box{{0.16, 0.08, 0.1}}, {{0, 0.98, 0}}},
      {Capsule{0.09, 0.06}, {{0, 1.14, 0}, level}, kPelvis, ballJoint({0, 1.06, 0}, kUp, 0.4, 0.3)},
      {Box{{0.17, 0.13, 0.1}}, {{0, 1.36, 0}}, kBelly, ballJoint({0, 1.23, 0}, kUp, 0.4, 0.3)},
      {Capsule{0.1, 0.03}, {{0, 1.65, 0}}, kChest, ballJoint({0, 1.51, 0}, kUp, 0.6, 0.8)}};
  for (const double side : {-1.0, 1.0}) {
    bones.push_back({Capsule{0.05, 0.1},
                     {{0.34 * side, 1.43, 0}, level},
                     kChest,
                     ballJoint({0.2 * side, 1.43, 0}, {side, 0, 0}, 1.4, 0.8)});
    bones.push_back({Capsule{0.045, 0.13},
                     {{0.66 * side, 1.43, 0}, level},
                     bones.size() - 1,
                     hingeJoint({0.49 * side, 1.43, 0}, kUp * -side)});
    bones.push_back({Capsule{0.075, 0.14},
                     {{0.09 * side, 0.69, 0}},
                     kPelvis,
                     ballJoint({0.09 * side, 0.9, 0}, -kUp, 1, 0.4)});
    bones.push_back({Capsule{0.06, 0.18},
                     {{0.09 * side, 0.24, 0}},
                     bones.size() - 1,
                     hingeJoint({0.09 * side, 0.48, 0}, {1, 0, 0})});
  }
  return bones;
}

void addRagdoll(SolidScene& scene, const std::vector<Bone>& bones, const Pose& frame) {
  const std::size_t root = scene.solids.size();
  for (std::size_t i = 0; i < bones.size(); ++i) {
    const Bone& bone = bones[i];
    SolidScene::Solid solid{i, detail::composed(frame, bone.pose), {}, bone.joint};
    if (bone.parent && bone.joint.anchor) {
      solid.parent = root + *bone.parent;
      solid.joint.anchor = frame.position + rotate(frame.rotation, *bone.joint.anchor);
      solid.joint.axis = rotate(frame.rotation, bone.joint.axis);
    }
    scene.solids.push_back(solid);
  }
}

}  // namespace

SolidScene pyramidScene(int layers) {
  SolidScene scene = openFloor(50);
  scene.forms = {{{Box{{1, 1, 1}}}}};
  for (int layer = 0; layer < layers; ++layer) {
    const auto side = static_cast<std::size_t>(layers - layer);
    for (std::size_t i = 0; i < side * side; ++i) {
      scene.solids.push_back({.start = {gridCell(i, side, 2) + Vec3{-1, 1 + 2.5 * layer, -1}}});
    }
  }
  return scene;
}

SolidScene mixedPileScene(std::size_t count, std::size_t side) {
  constexpr double kSpacing = 1.25;  // No form reaches further than half of this from its origin.
  constexpr double kHalfHeight = 15;
  const double halfWidth = 0.5 * kSpacing * static_cast<double>(side);
  SolidScene scene = openFloor(halfWidth + 2);
  scene.halfWidth = halfWidth;
  for (const double middle : {-halfWidth - 1, halfWidth + 1}) {
    scene.slabs.push_back({{middle, kHalfHeight, 0}, {1, kHalfHeight, halfWidth + 2}});
    scene.slabs.push_back({{0, kHalfHeight, middle}, {halfWidth + 2, kHalfHeight, 1}});
  }

  // Two forms of each kind. The compounds are an L and a mallet.
  detail::UniformNumbers random(1);
  scene.forms = {
      {{Box{{0.35, 0.35, 0.35}}}},
      {{Box{{0.45, 0.25, 0.33}}}},
      {{Capsule{0.3, 0.3}}},
      {{Capsule{0.38, 0.2}}},
      {{Cylinder{0.35, 0.45}}},
      {{Cylinder{0.5, 0.25}}},
      {{Cone{0.42, 0.45}}},
      {{Cone{0.5, 0.35}}},
      {{rock(random)}},
      {{rock(random)}},
      {{Box{{0.4, 0.18, 0.25}}, {{0, -0.22, 0}}}, {Box{{0.18, 0.22, 0.25}}, {{-0.22, 0.18, 0}}}},
      {{Box{{0.36, 0.2, 0.22}}, {{0, 0.25, 0}}}, {Capsule{0.16, 0.22}, {{0, -0.22, 0}}}}};

  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t layer = i / (side * side);
    const Vec3 height{0, kSpacing * (0.5 + static_cast<double>(layer)), 0};
    const auto form =
        static_cast<std::size_t>(random.between(0, static_cast<double>(scene.forms.size())));
    const Vec3 axis = anyDirection(random);
    const Quat rotation = rotationAbout(axis, random.between(0, kHalfTurn));
    scene.solids.push_back({form, {gridCell(i, side, kSpacing) + height, rotation}});
  }
  return scene;
}

SolidScene ragdollScene(std::size_t count) {
  constexpr std::size_t kPerHeap = 4;
  constexpr Vec3 kMiddle{0, 0.9, 0};
  SolidScene scene = openFloor(50);
  const std::vector<Bone> bones = skeleton();
  scene.forms.reserve(bones.size());
  for (const Bone& bone : bones) scene.forms.push_back({{bone.shape}});

  const auto side =
      static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(count) / kPerHeap)));
  detail::UniformNumbers random(2);
  for (std::size_t i = 0; i < count; ++i) {
    // Each lies within 0.3 rad of level, on its face or its back, with its head any way.
    const double pitch = (i % 3 == 0 ? 0.5 : -0.5) * kHalfTurn + random.between(-0.3, 0.3);
    const Quat rotation = rotationAbout({0, 1, 0}, random.between(-kHalfTurn, kHalfTurn)) *
                          rotationAbout({1, 0, 0}, pitch);
    const Vec3 offset{random.between(-0.4, 0.4), 0.8 + 0.8 * static_cast<double>(i % kPerHeap),
                      random.between(-0.4, 0.4)};
    const Vec3 middle = gridCell(i / kPerHeap, side, 3) + offset;
    addRagdoll(scene, bones, {middle - rotate(rotation, kMiddle), rotation});
  }
  return scene;
}

}  // namespace fieldstep::bench
