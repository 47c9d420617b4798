#include "tests/soft/solid_meshes.h"

#include <cmath>
#include <utility>

namespace fieldstep::test {
namespace {

Vec3 unitAlong(Vec3 v) { return v / std::sqrt(dot(v, v)); }

/// On the unit circle in the XY plane. The second half mirrors the first exactly.
Vec3 onCircle(int step, int steps) {
  const int within = step % steps;
  if (2 * within > steps) {
    const Vec3 mirrored = onCircle(steps - within, steps);
    return {mirrored.x, -mirrored.y, 0};
  }
  const double x = 1 - 4.0 * within / steps;
  return unitAlong({x, 1 - std::abs(x), 0});
}

template <class Point>
MeshDraft gridDraft(int rows, int columns, Point point) {
  MeshDraft draft;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const auto here = static_cast<std::uint32_t>(draft.vertices.size());
      const std::uint32_t below = here + columns + 1;
      draft.vertices.push_back(point(row, column));
      if (row == rows || column == columns) continue;
      draft.triangles.push_back({here, below, below + 1});
      draft.triangles.push_back({here, below + 1, here + 1});
    }
  }
  return draft;
}

/// The outline runs anticlockwise, and all of it can be seen from its first point.
MeshDraft prismDraft(const std::vector<Vec3>& outline, double top) {
  MeshDraft draft{outline, {}};
  const auto count = static_cast<std::uint32_t>(outline.size());
  for (std::uint32_t here = 0; here < count; ++here) {
    const std::uint32_t next = (here + 1) % count;
    draft.vertices.push_back({outline[here].x, outline[here].y, top});
    draft.triangles.push_back({here, next, next + count});
    draft.triangles.push_back({here, next + count, here + count});
    if (here == 0 || next == 0) continue;
    draft.triangles.push_back({0, next, here});
    draft.triangles.push_back({count, here + count, next + count});
  }
  return draft;
}

}  // namespace

double MeshDraft::volume() const {
  const Vec3 origin = vertices.front();
  double sum = 0;
  for (const auto& [a, b, c] : triangles)
    sum += dot(vertices[a] - origin, cross(vertices[b] - origin, vertices[c] - origin));
  return sum / 6;
}

MeshDraft MeshDraft::placed(double scale, Vec3 offset) const {
  MeshDraft draft = *this;
  for (Vec3& vertex : draft.vertices) vertex = vertex * scale + offset;
  return draft;
}

MeshDraft MeshDraft::rotated(Random& random) const {
  const Vec3 x = unitAlong(random.vector(1));
  const Vec3 y = unitAlong(cross(x, random.vector(1)));
  MeshDraft draft = *this;
  for (Vec3& vertex : draft.vertices) vertex = x * vertex.x + y * vertex.y + cross(x, y) * vertex.z;
  return draft;
}

MeshDraft MeshDraft::insideOut() const {
  MeshDraft draft = *this;
  for (Triangle& corners : draft.triangles) std::swap(corners[1], corners[2]);
  return draft;
}

MeshDraft MeshDraft::jumbled(Random& random) const {
  MeshDraft draft = *this;
  for (Triangle& corners : draft.triangles) {
    if (random.oneIn(2)) std::swap(corners[1], corners[2]);
  }
  return draft;
}

MeshDraft MeshDraft::unwelded(Random& random, double noise) const {
  MeshDraft draft{{}, triangles};
  for (Triangle& corners : draft.triangles) {
    for (std::uint32_t& corner : corners) {
      draft.vertices.push_back(vertices[corner] + random.vector(1) * noise);
      corner = static_cast<std::uint32_t>(draft.vertices.size() - 1);
    }
  }
  return draft;
}

MeshDraft operator+(MeshDraft a, const MeshDraft& b) {
  const auto first = static_cast<std::uint32_t>(a.vertices.size());
  a.vertices.insert(a.vertices.end(), b.vertices.begin(), b.vertices.end());
  for (const auto& [i, j, k] : b.triangles)
    a.triangles.push_back({first + i, first + j, first + k});
  return a;
}

MeshDraft boxDraft(Vec3 least, Vec3 most) {
  return prismDraft(
      {least, {most.x, least.y, least.z}, {most.x, most.y, least.z}, {least.x, most.y, least.z}},
      most.z);
}

MeshDraft ellDraft(double armWidth, double depth) {
  return prismDraft(
      {{}, {1, 0, 0}, {1, armWidth, 0}, {armWidth, armWidth, 0}, {armWidth, 1, 0}, {0, 1, 0}},
      depth);
}

MeshDraft ballDraft(int rings) {
  return gridDraft(rings, 2 * rings, [&](int row, int column) {
    const Vec3 down = onCircle(row, 2 * rings);
    return onCircle(column, 2 * rings) * down.y + Vec3{0, 0, down.x};
  });
}

MeshDraft torusDraft(double tubeRadius) {
  return gridDraft(48, 24, [&](int row, int column) {
    const Vec3 tube = onCircle(column, 24) * tubeRadius;
    return onCircle(row, 48) * (1 + tube.x) + Vec3{0, 0, tube.y};
  });
}

}  // namespace fieldstep::test
