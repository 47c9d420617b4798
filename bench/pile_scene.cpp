#include "bench/pile_scene.h"

#include <algorithm>
#include <cmath>

#include "bench/contest.h"

namespace fieldstep::bench {
namespace {

constexpr double kDiameter = 2 * PileScene::kRadius;

std::array<PileScene::Slab, 5> openBox(double halfWidth) {
  constexpr double kHalfThickness = 1;
  constexpr double kHalfHeight = 25;
  const double middle = halfWidth + kHalfThickness;
  const double outside = middle + kHalfThickness;
  return {{{{0, -kHalfThickness, 0}, {outside, kHalfThickness, outside}},
           {{-middle, kHalfHeight, 0}, {kHalfThickness, kHalfHeight, outside}},
           {{middle, kHalfHeight, 0}, {kHalfThickness, kHalfHeight, outside}},
           {{0, kHalfHeight, -middle}, {outside, kHalfHeight, kHalfThickness}},
           {{0, kHalfHeight, middle}, {outside, kHalfHeight, kHalfThickness}}}};
}

}  // namespace

PileScene::PileScene(std::size_t count) {
  constexpr double kSpacing = 1.05;
  constexpr double kJitter = 0.02;

  // 20,000 spheres stand 25 by 25 in a box 28 wide.
  const double scale = std::sqrt(static_cast<double>(count) / 20'000);
  const auto side = static_cast<std::size_t>(25 * scale);
  halfWidth = 14 * scale;
  slabs = openBox(halfWidth);

  const double edge = -0.5 * static_cast<double>(side - 1);
  const Doubles jitter = scatter(count, kJitter, 1);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = i / side;
    const std::size_t layer = row / side;
    const Vec3 cell{edge + static_cast<double>(i % side), 0.5 + static_cast<double>(layer),
                    edge + static_cast<double>(row % side)};
    start.push_back(cell * kSpacing + Vec3View(jitter.data(), count)[i]);
  }
}

PileQuality measurePile(const PileScene& scene, const std::vector<Vec3>& before,
                        std::vector<Vec3> after) {
  PileQuality quality;
  const auto count = static_cast<double>(after.size());
  for (std::size_t i = 0; i < after.size(); ++i) {
    quality.meanSpeed += distance(after[i], before[i]) / PileScene::kDt / count;
    quality.meanHeight += after[i].y / count;
  }
  quality.escaped = std::erase_if(after, [&](Vec3 p) {
    return !(p.y > 0 && std::abs(p.x) < scene.halfWidth && std::abs(p.z) < scene.halfWidth);
  });

  double pairs = 0;
  double total = 0;
  std::sort(after.begin(), after.end(), [](Vec3 a, Vec3 b) { return a.x < b.x; });
  for (auto a = after.begin(); a != after.end(); ++a) {
    for (auto b = a + 1; b != after.end() && b->x - a->x < kDiameter; ++b) {
      const double overlap = kDiameter - distance(*a, *b);
      if (overlap <= 0) continue;
      pairs += 1;
      total += overlap;
      quality.worstOverlap = std::max(quality.worstOverlap, overlap);
    }
  }
  quality.meanOverlap = total / std::max(pairs, 1.0);
  quality.pairsPerBody = pairs / count;
  return quality;
}

}  // namespace fieldstep::bench
