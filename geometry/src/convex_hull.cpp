// Quickhull (Barber, Dobkin and Huhdanpaa, 1996) on integers, where no test can be wrong by
// rounding.

#include "geometry/src/convex_hull.h"

#include <cmath>
#include <map>
#include <numeric>

#include "geometry/src/bounds.h"
#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

__extension__ using Wide = __int128;

constexpr int kGridBits = 40;  // So that a triple product fits in 127 bits.
/// In grid steps. Rounding alone can lift a flat set of points a few steps out of its plane.
constexpr double kLeastThickness = 1024;

struct Exact {
  Wide x;
  Wide y;
  Wide z;

  Exact operator-(const Exact& b) const { return {x - b.x, y - b.y, z - b.z}; }
  Wide dot(const Exact& b) const { return x * b.x + y * b.y + z * b.z; }
  Exact cross(const Exact& b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
  Vec3 rounded() const { return {double(x), double(y), double(z)}; }
};

[[noreturn]] void refuseFlat() {
  throw ParameterError("points",
                       "must enclose a volume, but lie in one plane. Use a mesh for a flat shape");
}

std::vector<Exact> onGrid(std::span<const Vec3> points) {
  Bounds bounds;
  for (const Vec3 point : points) bounds.include(point);
  const Vec3 size = bounds.max - bounds.min;
  if (!isFinite(size)) throw ParameterError("points", "are too far apart");
  int exponent = 0;
  std::frexp(std::max({size.x, size.y, size.z}), &exponent);
  std::vector<Exact> exact;
  for (const Vec3 point : points) {
    const auto snap = [&](auto axis) {
      return std::llround(std::ldexp(point.*axis - bounds.min.*axis, kGridBits - exponent));
    };
    exact.push_back({snap(&Vec3::x), snap(&Vec3::y), snap(&Vec3::z)});
  }
  return exact;
}

class HullBuilder {
 public:
  explicit HullBuilder(std::span<const Vec3> points) : points_(onGrid(points)) {
    std::vector<std::uint32_t> all(points_.size());
    std::iota(all.begin(), all.end(), 0);
    addFirstTetrahedron(all);
    distribute(all, 0);
    for (std::size_t face = 0; face < faces_.size(); ++face) {
      if (!faces_[face].outside.empty()) growPast(face);
    }
  }

  HullFaces result() const {
    HullFaces hull;
    for (const Face& face : faces_) {
      if (face.removed) continue;
      hull.triangles.push_back(face.corners);
      hull.normals.push_back(unitVector("normal", face.normal.rounded()));
    }
    return hull;
  }

 private:
  struct Face {
    Triangle corners;
    Exact normal;
    std::vector<std::uint32_t> outside{};
    bool removed = false;
  };
  using Edge = std::pair<std::uint32_t, std::uint32_t>;

  /// The point's height above the face, times the length of the face's normal.
  Wide height(const Face& face, std::uint32_t point) const {
    return face.normal.dot(points_[point] - points_[face.corners[0]]);
  }

  Face faceOf(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
    return {{a, b, c}, (points_[b] - points_[a]).cross(points_[c] - points_[a])};
  }

  /// The candidate with the highest score, or the first of them in a tie.
  template <class Score>
  static std::uint32_t best(const std::vector<std::uint32_t>& candidates, Score score) {
    return *std::max_element(candidates.begin(), candidates.end(),
                             [&](std::uint32_t a, std::uint32_t b) { return score(a) < score(b); });
  }

  void addFace(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    for (const Edge& edge : {Edge{a, b}, Edge{b, c}, Edge{c, a}}) faceOfEdge_[edge] = faces_.size();
    faces_.push_back(faceOf(a, b, c));
  }

  void addFirstTetrahedron(const std::vector<std::uint32_t>& all) {
    const auto squared = [](const Exact& v) { return dot(v.rounded(), v.rounded()); };
    const auto farthestFrom = [&](std::uint32_t from) {
      return best(all, [&](std::uint32_t i) { return squared(points_[i] - points_[from]); });
    };
    const std::uint32_t a = farthestFrom(0);
    std::uint32_t b = farthestFrom(a);
    std::uint32_t c = best(all, [&](std::uint32_t i) { return squared(faceOf(a, b, i).normal); });
    const Face base = faceOf(a, b, c);
    const auto distance = [&](std::uint32_t i) { return std::fabs(double(height(base, i))); };
    const std::uint32_t d = best(all, distance);
    if (distance(d) <= kLeastThickness * std::sqrt(squared(base.normal))) refuseFlat();
    if (height(base, d) > 0) std::swap(b, c);
    addFace(a, b, c);
    addFace(b, a, d);
    addFace(c, b, d);
    addFace(a, c, d);
  }

  /// Gives each point to the first face from `first` on that it is above. The rest are inside.
  void distribute(const std::vector<std::uint32_t>& points, std::size_t first) {
    for (const std::uint32_t point : points) {
      for (Face& face : std::span(faces_).subspan(first)) {
        if (height(face, point) <= 0) continue;
        face.outside.push_back(point);
        break;
      }
    }
  }

  /// Replaces the faces visible from the farthest point outside `start` with a fan from that point.
  void growPast(std::size_t start) {
    const std::uint32_t apex =
        best(faces_[start].outside, [&](std::uint32_t i) { return height(faces_[start], i); });
    std::vector<std::size_t> visible{start};
    std::vector<Edge> horizon;
    std::vector<std::uint32_t> orphans;
    faces_[start].removed = true;
    for (std::size_t next = 0; next < visible.size(); ++next) {
      Face& face = faces_[visible[next]];
      orphans.insert(orphans.end(), face.outside.begin(), face.outside.end());
      face.outside = std::vector<std::uint32_t>();
      for (int corner = 0; corner < 3; ++corner) {
        const Edge edge{face.corners[corner], face.corners[(corner + 1) % 3]};
        const std::size_t neighbour = faceOfEdge_.at({edge.second, edge.first});
        if (faces_[neighbour].removed) continue;
        if (height(faces_[neighbour], apex) > 0) {
          faces_[neighbour].removed = true;
          visible.push_back(neighbour);
        } else {
          horizon.push_back(edge);
        }
      }
    }
    const std::size_t firstNew = faces_.size();
    for (const auto& [from, to] : horizon) addFace(from, to, apex);
    distribute(orphans, firstNew);
  }

  std::vector<Exact> points_;
  std::vector<Face> faces_;
  std::map<Edge, std::size_t> faceOfEdge_;
};

}  // namespace

HullFaces convexHullOf(std::span<const Vec3> points) {
  if (points.size() < 4) refuseFlat();
  return HullBuilder(points).result();
}

}  // namespace fieldstep::detail
