#include "tests/solids/builders.h"

#include <cmath>

namespace fieldstep::test {

Shape randomSolid(Random& random, std::uint64_t kind, double size) {
  const auto width = [&] { return size * (1 + random.positive(2)) / 3; };
  const Vec3 half{width(), width(), width()};
  switch (kind) {
    case 0: return Sphere{half.x};
    case 1: return Box{half};
    case 2: return Capsule{half.x / 2, half.y / 2};
    case 3: return Cylinder{half.x, half.y};
    case 4: return Cone{half.x, half.y};
    default: break;
  }
  std::vector<Vec3> points(kind == 5 ? 12 : 80);
  for (Vec3& point : points) {
    const Vec3 way = random.vector(1);
    point = Vec3{way.x * half.x, way.y * half.y, way.z * half.z} / std::sqrt(dot(way, way));
  }
  return ConvexHull(points);
}

Quat randomRotation(Random& random) {
  const Vec3 axis = random.vector(1);
  return rotationAbout(axis, random.around(4));
}

}  // namespace fieldstep::test
