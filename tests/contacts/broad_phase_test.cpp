#include <algorithm>
#include <cmath>

#include "kernel/src/collision/ball_grid.h"
#include "tests/contacts/support.h"
#include "tests/support/random_scene.h"

using namespace fieldstep;
using namespace fieldstep::test;

namespace {

using GridSphere = detail::BallGrid::Sphere;
using IndexPairs = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

/// By the seed: a block, a sheet or a line, in one place or in several that are far apart, with
/// radii that are alike or up to 128 times apart.
std::vector<GridSphere> cloud(std::uint64_t seed, std::size_t count) {
  Random random(seed);
  const Vec3 extents[] = {{8, 8, 8}, {32, 0, 32}, {512, 0, 0}};
  const Vec3 places[] = {{}, {-3e9, 7e5, 1}, {1e12, -1e12, 1e12}, {0, 4096, -4096}};
  const Vec3 extent = extents[seed % 3];
  const bool scattered = seed / 3 % 2 == 1;
  const bool mixed = seed / 6 % 2 == 1;
  std::vector<GridSphere> spheres;
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3 unit = random.vector(1);
    const Vec3 offset = Vec3{unit.x * extent.x, unit.y * extent.y, unit.z * extent.z};
    const int doublings = !mixed ? 0 : i % 97 == 0 ? 3 : -static_cast<int>(i % 5);
    spheres.push_back({scattered ? places[i % 4] + offset * 0.5 : offset,
                       std::ldexp(0.25 + random.positive(0.25), doublings)});
  }
  return spheres;
}

IndexPairs pairsWithin(const std::vector<GridSphere>& spheres, double scale) {
  IndexPairs pairs;
  for (std::size_t a = 0; a < spheres.size(); ++a) {
    for (std::size_t b = a + 1; b < spheres.size(); ++b) {
      const Vec3 offset = spheres[a].center - spheres[b].center;
      const double radii = (spheres[a].radius + spheres[b].radius) * scale;
      if (dot(offset, offset) <= radii * radii) pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

}  // namespace

TEST_CASE("the grid finds each overlapping pair once, as trying all pairs does") {
  detail::BallGrid grid(defaultArenaMemory());
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    const std::vector<GridSphere> spheres = cloud(seed, seed < 24 ? 900 : seed - 24);
    grid.build(spheres, {});
    IndexPairs found;
    for (std::size_t entry = 0; entry < grid.size(); ++entry) {
      grid.forEachAfter(entry, [&, one = grid.indexOf(entry)](std::uint32_t other) {
        found.emplace_back(std::min(one, other), std::max(one, other));
        return true;
      });
    }
    std::sort(found.begin(), found.end());
    CHECK((seed >= 24 || found.size() > 30));
    CHECK(found == pairsWithin(spheres, 1));
  }
}

TEST_CASE("the grid finds what overlaps a sphere of any size") {
  detail::BallGrid grid(defaultArenaMemory());
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const std::vector<GridSphere> spheres = cloud(seed, 500);
    grid.build(spheres, {});
    for (const double radius : {0.0, 0.7, 5.0, 300.0, 1e15}) {
      CAPTURE(seed, radius);
      const Vec3 center = spheres[seed].center;
      std::vector<std::uint32_t> found;
      grid.forEachNear({center, radius}, [&](std::uint32_t index) {
        found.push_back(index);
        return true;
      });
      std::sort(found.begin(), found.end());
      std::vector<std::uint32_t> expected;
      for (std::uint32_t i = 0; i < spheres.size(); ++i) {
        if (length(spheres[i].center - center) <= spheres[i].radius + radius) expected.push_back(i);
      }
      CHECK(found == expected);
    }
  }
}

TEST_CASE("a step reports every pair of balls that overlap, and none that are apart") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const std::vector<GridSphere> spheres = cloud(seed, 900);
    World world({.gravity = {}, .contacts = {.maxSeparationSpeed = 0}});
    for (const GridSphere& one : spheres)
      world.addBody({.position = one.center, .radius = one.radius});
    world.step();
    IndexPairs reported;
    for (const ContactEvent& event : eventsOf(world))
      reported.emplace_back(event.first.bodyId, event.second.bodyId);
    const IndexPairs overlapping = pairsWithin(spheres, 1);
    const IndexPairs close = pairsWithin(spheres, 1.001);
    CHECK(std::includes(reported.begin(), reported.end(), overlapping.begin(), overlapping.end()));
    CHECK(std::includes(close.begin(), close.end(), reported.begin(), reported.end()));
  }
}
