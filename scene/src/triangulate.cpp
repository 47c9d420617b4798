// Ear clipping, in the coordinate plane where the polygon looks largest.

#include "scene/src/triangulate.h"

#include <algorithm>
#include <cmath>

namespace fieldstep::detail {
namespace {

struct Point {
  double u = 0;
  double v = 0;

  friend bool operator==(const Point&, const Point&) = default;
};

/// Twice the triangle's area: positive if it runs anticlockwise.
double turn(Point a, Point b, Point c) {
  return (b.u - a.u) * (c.v - a.v) - (b.v - a.v) * (c.u - a.u);
}

/// As seen from the side that `normal` points to.
Point project(Vec3 point, Vec3 normal) {
  const double largest = std::max({std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)});
  if (largest == std::abs(normal.x)) return {point.y, normal.x < 0 ? -point.z : point.z};
  if (largest == std::abs(normal.y)) return {point.z, normal.y < 0 ? -point.x : point.x};
  return {point.x, normal.z < 0 ? -point.y : point.y};
}

/// The corners that are not yet cut off.
class Ring {
 public:
  Ring(std::span<const Vec3> vertices, std::span<const std::uint32_t> corners, Vec3 normal)
      : size_(corners.size()) {
    for (std::size_t i = 0; i < size_; ++i) {
      corners_.push_back({project(vertices[corners[i]], normal), corners[i],
                          (i + size_ - 1) % size_, (i + 1) % size_});
    }
  }

  /// If it runs out of ears, it finishes with a fan. Returns false if a triangle faces backward.
  bool clip(std::vector<Triangle>& triangles) {
    std::size_t at = next(dropSpikes(0, size_));
    const bool convex = isConvex(at);
    for (std::size_t misses = 0; size_ >= 3 && misses < size_;) {
      if (convex || isEar(at)) {
        at = dropSpikes(previous(cut(at, triangles)), 2);
        misses = 0;
      } else {
        ++misses;
      }
      at = next(at);
    }
    while (size_ >= 3) at = cut(at, triangles);
    return foldedArea_ <= 1e-9 * area_;  // Rounding can turn a sliver over.
  }

 private:
  struct Corner {
    Point point;
    std::uint32_t vertex;
    std::size_t previous;
    std::size_t next;
  };

  std::size_t previous(std::size_t at) const { return corners_[at].previous; }
  std::size_t next(std::size_t at) const { return corners_[at].next; }
  Point point(std::size_t at) const { return corners_[at].point; }
  double turnAt(std::size_t at) const {
    return turn(point(previous(at)), point(at), point(next(at)));
  }

  /// These two return the corner after.
  std::size_t remove(std::size_t at) {
    corners_[previous(at)].next = next(at);
    corners_[next(at)].previous = previous(at);
    --size_;
    return next(at);
  }

  std::size_t cut(std::size_t at, std::vector<Triangle>& triangles) {
    triangles.push_back(
        {corners_[previous(at)].vertex, corners_[at].vertex, corners_[next(at)].vertex});
    area_ += std::abs(turnAt(at));
    foldedArea_ += std::max(0.0, -turnAt(at));
    return remove(at);
  }

  /// A corner that repeats its neighbour, or where the outline doubles back.
  bool isSpike(std::size_t at) const {
    const Point a = point(previous(at));
    const Point b = point(at);
    const Point c = point(next(at));
    return turn(a, b, c) == 0 && (b.u - a.u) * (c.u - b.u) + (b.v - a.v) * (c.v - b.v) <= 0;
  }

  /// Removes those among `count` corners from `first`, and any that this exposes. Returns `first`,
  /// or the nearest corner before it that is left.
  std::size_t dropSpikes(std::size_t first, std::size_t count) {
    for (std::size_t at = first; count > 0 && size_ >= 3;) {
      if (isSpike(at)) {
        if (at == first) first = previous(at);
        at = previous(remove(at));
        count = std::max<std::size_t>(count, 2);
      } else {
        at = next(at);
        --count;
      }
    }
    return first;
  }

  bool isConvex(std::size_t at) const {
    for (std::size_t i = 0; i < size_; ++i, at = next(at)) {
      if (turnAt(at) <= 0) return false;
    }
    return true;
  }

  bool isEar(std::size_t at) const {
    if (turnAt(at) <= 0) return false;
    const std::array<Point, 3> ear{point(previous(at)), point(at), point(next(at))};
    const auto side = [&](std::size_t edge, Point p) {
      return turn(ear[edge % 3], ear[(edge + 1) % 3], p);
    };
    for (std::size_t other = next(next(at)); other != previous(at); other = next(other)) {
      const Point p = point(other);
      const std::size_t shared = std::find(ear.begin(), ear.end(), p) - ear.begin();
      if (shared == ear.size()) {
        if (side(0, p) >= 0 && side(1, p) >= 0 && side(2, p) >= 0) return false;
        continue;
      }
      // The outline touches itself here, which matters only if it goes on into the ear.
      for (const Point end : {point(previous(other)), point(next(other))}) {
        if (side(shared, end) > 0 && side(shared + 2, end) > 0) return false;
      }
    }
    return true;
  }

  std::vector<Corner> corners_;
  std::size_t size_;
  double area_ = 0;
  double foldedArea_ = 0;
};

}  // namespace

bool triangulate(std::span<const Vec3> vertices, std::span<const std::uint32_t> corners,
                 std::vector<Triangle>& triangles) {
  const Vec3 origin = vertices[corners[0]];
  Vec3 normal;
  bool anyArea = false;
  for (std::size_t i = 2; i < corners.size(); ++i) {
    const Vec3 area = cross(vertices[corners[i - 1]] - origin, vertices[corners[i]] - origin);
    normal += area;
    anyArea |= area != Vec3{};
  }
  if (corners.size() > 3 && normal != Vec3{})
    return Ring(vertices, corners, normal).clip(triangles);

  for (std::size_t i = 2; i < corners.size(); ++i) {
    triangles.push_back({corners[0], corners[i - 1], corners[i]});
  }
  return corners.size() == 3 || !anyArea;
}

}  // namespace fieldstep::detail
