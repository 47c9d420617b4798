#pragma once

#include "geometry/src/bounds.h"

namespace fieldstep::detail {

/// Up to four offsets from one shape's points to another's, and the point among them that is
/// nearest to the origin.
class Simplex {
 public:
  /// Returns the nearest point, which is zero if they enclose the origin. It keeps only the offsets
  /// which that lies among. The new one must lead nearer than the last nearest point.
  Vec3 add(Vec3 offset, Vec3 onA) {
    corners_[count_] = {offset, onA};
    const Nearest nearest = count_ == 0   ? Nearest{offset, {1, 0, 0}}
                            : count_ == 1 ? onEdge(0)
                            : count_ == 2 ? onFace(0, 1)
                                          : onTetrahedron();
    const Corner old[] = {corners_[count_], corners_[nearest.others[0]],
                          corners_[nearest.others[1]]};
    count_ = 0;
    for (std::size_t at = 0; at < 3; ++at) {
      if (!(nearest.weights[at] > 0)) continue;
      weights_[count_] = nearest.weights[at];
      corners_[count_++] = old[at];
    }
    return nearest.point;
  }

  /// The first shape's point that the nearest one stands for.
  Vec3 pointOnA() const {
    Vec3 point;
    for (std::size_t at = 0; at < count_; ++at) point += corners_[at].onA * weights_[at];
    return point;
  }

 private:
  struct Corner {
    Vec3 offset;
    Vec3 onA;
  };

  /// It always involves the newest corner, whose weight comes first.
  struct Nearest {
    Vec3 point;
    double weights[3]{};
    std::size_t others[2]{};

    bool isNearerThan(const Nearest& other) const {
      return dot(point, point) < dot(other.point, other.point);
    }
  };

  Vec3 newest() const { return corners_[count_].offset; }

  Nearest onEdge(std::size_t other) const {
    const Vec3 edge = corners_[other].offset - newest();
    const double along = -dot(newest(), edge);
    const double share = along > 0 ? std::min(along / dot(edge, edge), 1.0) : 0;
    return {newest() + edge * share, {1 - share, share, 0}, {other, other}};
  }

  Nearest onFace(std::size_t first, std::size_t second) const {
    const Vec3 u = corners_[first].offset - newest();
    const Vec3 v = corners_[second].offset - newest();
    const Vec3 normal = cross(u, v);
    const Vec3 side = cross(normal, newest());
    const double area = dot(normal, normal);
    const double s = -dot(side, v);
    const double t = dot(side, u);
    if (s > 0 && t > 0 && s + t < area) {
      // The normal gives the point more exactly than the weights would.
      const double inverse = 1 / area;
      return {normal * (dot(normal, newest()) * inverse),
              {(area - s - t) * inverse, s * inverse, t * inverse},
              {first, second}};
    }
    const Nearest one = onEdge(first);
    const Nearest other = onEdge(second);
    return other.isNearerThan(one) ? other : one;
  }

  Nearest onTetrahedron() const {
    Nearest best;
    bool isInside = true;
    for (std::size_t first = 0; first < 3; ++first) {
      const std::size_t second = (first + 1) % 3;
      const Vec3 normal =
          cross(corners_[first].offset - newest(), corners_[second].offset - newest());
      const double inward = dot(normal, corners_[(first + 2) % 3].offset - newest());
      if (dot(normal, newest()) * inward < 0) continue;
      const Nearest own = onFace(first, second);
      if (isInside || own.isNearerThan(best)) best = own;
      isInside = false;
    }
    return best;
  }

  Corner corners_[4];
  double weights_[3]{};
  std::size_t count_ = 0;
};

}  // namespace fieldstep::detail
