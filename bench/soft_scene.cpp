#include "bench/soft_scene.h"

#include <algorithm>
#include <cmath>

#include "bench/contest.h"

namespace fieldstep::bench {
namespace {

double lengthOf(const Link& link, Vec3View points) {
  return distance(points[link[0]], points[link[1]]);
}

/// One copy after another.
std::vector<Vec3> softPositions(const SoftEngine& engine, const SoftScene& scene) {
  std::vector<Vec3> all;
  const std::size_t particles = scene.shape.points().size();
  for (std::size_t copy = 0; copy < scene.origins.size(); ++copy) {
    for (std::size_t i = 0; i < particles; ++i) all.push_back(engine.position(copy, i));
  }
  return all;
}

void measureShapes(const SoftScene& scene, Vec3View all, SoftQuality& quality) {
  const SoftShape& shape = scene.shape;
  const Vec3View rest = shape.points();
  const std::size_t copies = scene.origins.size();
  for (std::size_t copy = 0; copy < copies; ++copy) {
    const Vec3View points(all.data() + 3 * copy * rest.size(), rest.size());
    for (const Link& link : shape.links()) {
      const double strain = std::abs(lengthOf(link, points) / lengthOf(link, rest) - 1);
      quality.meanStrain += strain / static_cast<double>(copies * shape.links().size());
      quality.worstStrain = std::max(quality.worstStrain, strain);
    }
    for (const Tetrahedron& corners : shape.tetrahedra()) {
      const double ratio = signedVolume(corners, points) / signedVolume(corners, rest);
      quality.volumeError +=
          std::abs(ratio - 1) / static_cast<double>(copies * shape.tetrahedra().size());
    }
  }
}

void measureMotion(const SoftScene& scene, Vec3View before, Vec3View after, SoftQuality& quality) {
  const Vec3View rest = scene.shape.points();
  const auto count = static_cast<double>(after.size());
  double kinetic = 0;  // J/kg, like the next
  double released = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    const double speed = distance(after[i], before[i]) / SoftScene::kDt;
    const Vec3 start = scene.origins[i / rest.size()] + rest[i % rest.size()];
    quality.meanSpeed += speed / count;
    quality.meanHeight += before[i].y / count;
    kinetic += speed * speed / 2;
    released += (before[i].y - start.y) * SoftScene::kGravityY;
  }
  quality.diverged = !(kinetic <= 2 * released);
}

}  // namespace

SoftScene clothScene(std::size_t side, double compliance, bool tethers) {
  constexpr double kSpacing = 0.02;
  return {.shape = SoftShape(Cloth{side, side, kSpacing}, {.compliance = compliance}),
          .origins = {Vec3{}},
          .particleMass = 0.001,
          .radius = kSpacing / 2,
          .substeps = 10,
          .pins = {0, static_cast<std::uint32_t>(side - 1)},
          .tethers = tethers};
}

SoftScene jellyScene(std::size_t count) {
  constexpr double kSpacing = 0.1;
  constexpr double kPitch = 0.8;
  constexpr double kMeanDrop = 0.3;

  const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(count))));
  const double halfWidth = kPitch * static_cast<double>(side) / 2;
  // A link is 18 times as compliant as 5 substeps can resolve, so the solver is not what gives.
  SoftScene scene{.shape = SoftShape(Block{4, 4, 4, kSpacing}, {.compliance = 0.002}),
                  .origins = {},
                  .particleMass = 0.1,
                  .radius = kSpacing / 2,
                  .substeps = 5,
                  .groundReach = halfWidth + kPitch};
  const Doubles jitter = scatter(count, 0.1, 1);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = i / side;
    scene.origins.push_back({kPitch * static_cast<double>(i % side) - halfWidth,
                             scene.radius + kMeanDrop + jitter[i],
                             kPitch * static_cast<double>(row) - halfWidth});
  }
  return scene;
}

SoftScene jellyBinScene(std::size_t count) {
  constexpr double kPitch = 0.75;
  SoftScene scene = jellyScene(count);
  scene.binHalfWidth = 1.3;
  const Doubles jitter = scatter(2 * count, 0.15, 2);
  for (std::size_t i = 0; i < count; ++i) {
    const auto along = [&](std::size_t place) { return kPitch * static_cast<double>(place); };
    scene.origins[i] = {along(i % 3) - 0.9 + jitter[2 * i], 0.5 + along(i / 9),
                        along(i / 3 % 3) - 0.9 + jitter[2 * i + 1]};
  }
  return scene;
}

SoftQuality measureSoft(SoftEngine& engine, const SoftScene& scene) {
  const std::vector<Vec3> before = softPositions(engine, scene);
  engine.step();
  const std::vector<Vec3> after = softPositions(engine, scene);
  SoftQuality quality;
  measureShapes(scene, before, quality);
  measureMotion(scene, before, after, quality);
  return quality;
}

double signedVolume(const Tetrahedron& corners, Vec3View points) {
  const auto edge = [&](std::size_t corner) {
    return points[corners[corner]] - points[corners[0]];
  };
  return dot(cross(edge(1), edge(2)), edge(3)) / 6;
}

}  // namespace fieldstep::bench
