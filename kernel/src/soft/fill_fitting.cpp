// Moves the lattice's nodes so that its outer faces follow a surface.

#include <algorithm>
#include <cmath>

#include "kernel/src/soft/fill_stages.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// A tetrahedron that is lower than this pushes its corners apart, which makes room for others.
constexpr double kEasyAltitude = 0.3;
/// How hard it pushes, if a node of the surface is drawn to its goal with a stiffness of 1.
constexpr double kAltitudeStiffness = 4;
/// With this an inner node keeps its place.
constexpr double kInnerStiffness = 0.05;
constexpr double kShortestMove = 1e-3;

constexpr int kProjectionRounds = 4;
constexpr int kBalanceRounds = 3;
constexpr int kPassesPerRound = 4;

class SurfaceFit {
 public:
  SurfaceFit(const MeshSolid& solid, std::span<const Tetrahedron> tetrahedra,
             std::span<const Triangle> faces, std::vector<Vec3>& points)
      : solid_(solid),
        tetrahedra_(tetrahedra),
        faces_(faces),
        points_(points),
        tetrahedraAt_(ListsByParticle::of<4>(points.size(), tetrahedra)),
        goals_(points),
        normals_(points.size()),
        isOuter_(points.size()),
        isRestless_(points.size()) {
    for (const Triangle& face : faces) {
      for (const std::uint32_t node : face) isOuter_[node] = true;
    }
    // A thin cell that fits the mesh as it is has no reason to swell.
    easyAltitudes_.reserve(tetrahedra.size());
    for (std::uint32_t index = 0; index < tetrahedra.size(); ++index)
      easyAltitudes_.push_back(std::min(kEasyAltitude, altitudeOf(index).height));
  }

  /// Sends each outer node to the nearest point of the surface.
  void aimAtSurface() {
    findNormals();
    for (std::uint32_t node = 0; node < points_.size(); ++node) {
      if (isOuter_[node]) aim(node, solid_.wayToSurface(points_[node], normals_[node], kFillReach));
    }
  }

  /// Faces between points of a curved surface cut off volume. This sends each outer node along its
  /// normal by the mean gap between its faces and the surface.
  void aimAtVolume() {
    findNormals();
    std::vector<double> volumes(points_.size());
    std::vector<double> areas(points_.size());
    for (const Triangle& face : faces_) {
      const auto& [a, b, c] = face;
      const Vec3 area = cross(points_[b] - points_[a], points_[c] - points_[a]);
      const Vec3 normal = directionOf(area);
      const Vec3 sum = points_[a] + points_[b] + points_[c];
      for (const std::uint32_t node : face) {
        // These three points give the exact mean of a gap that is quadratic.
        const Vec3 way = solid_.wayToSurface(points_[node] * 0.5 + sum / 6, normal, kFillReach);
        volumes[node] += dot(way, area);
        areas[node] += lengthOf(area);
      }
    }
    for (std::uint32_t node = 0; node < points_.size(); ++node) {
      if (isOuter_[node]) aim(node, normals_[node] * (volumes[node] / areas[node]));
    }
  }

  void relax() {
    for (int pass = 0; pass < kPassesPerRound; ++pass) {
      for (std::uint32_t node = 0; node < points_.size(); ++node) {
        if (!isRestless_[node]) continue;
        isRestless_[node] = false;
        if (move(node)) wakeAround(node);
      }
    }
  }

 private:
  static Vec3 directionOf(Vec3 v) { return dot(v, v) > 1e-24 ? v / lengthOf(v) : Vec3{0, 1, 0}; }

  LeastAltitude altitudeOf(std::uint32_t index) const {
    const auto& [a, b, c, d] = tetrahedra_[index];
    return LeastAltitude({points_[a], points_[b], points_[c], points_[d]});
  }

  void findNormals() {
    std::fill(normals_.begin(), normals_.end(), Vec3{});
    for (const auto& [a, b, c] : faces_) {
      const Vec3 area = cross(points_[b] - points_[a], points_[c] - points_[a]);
      for (const std::uint32_t node : {a, b, c}) normals_[node] += area;
    }
    for (Vec3& normal : normals_) normal = directionOf(normal);
  }

  void aim(std::uint32_t node, Vec3 way) {
    goals_[node] = points_[node] + way;
    if (way != Vec3{}) isRestless_[node] = true;
  }

  double stiffnessOf(std::uint32_t node) const { return isOuter_[node] ? 1 : kInnerStiffness; }

  /// Twice the energy that depends on the node. Infinite if a tetrahedron is too low.
  double energyAt(std::uint32_t node) const {
    const Vec3 way = goals_[node] - points_[node];
    double energy = stiffnessOf(node) * dot(way, way);
    for (const std::uint32_t index : tetrahedraAt_[node]) {
      const double height = altitudeOf(index).height;
      if (height < kLeastFillAltitude) return kInfinity;
      const double lack = std::max(easyAltitudes_[index] - height, 0.0);
      energy += kAltitudeStiffness * lack * lack;
    }
    return energy;
  }

  /// One Gauss-Newton step, halved until it lowers the energy. False if the node stays.
  bool move(std::uint32_t node) {
    const double stiffness = stiffnessOf(node);
    const Vec3 start = points_[node];
    Vec3 force = (goals_[node] - start) * stiffness;
    double energy = dot(force, goals_[node] - start);
    std::array<Vec3, 3> rows{{{stiffness, 0, 0}, {0, stiffness, 0}, {0, 0, stiffness}}};
    for (const std::uint32_t index : tetrahedraAt_[node]) {
      const LeastAltitude altitude = altitudeOf(index);
      const double lack = easyAltitudes_[index] - altitude.height;
      if (lack <= 0) continue;
      const Tetrahedron& corners = tetrahedra_[index];
      const Vec3 slope =
          altitude.gradient(std::find(corners.begin(), corners.end(), node) - corners.begin());
      energy += kAltitudeStiffness * lack * lack;
      force += slope * (kAltitudeStiffness * lack);
      for (std::size_t row = 0; row < 3; ++row)
        rows[row] += slope * (kAltitudeStiffness * slope.*kAxes[row]);
    }
    const auto& [x, y, z] = rows;
    Vec3 step = (cross(y, z) * force.x + cross(z, x) * force.y + cross(x, y) * force.z) /
                dot(x, cross(y, z));
    for (int attempt = 0; attempt < 5 && lengthOf(step) > kShortestMove; ++attempt) {
      points_[node] = start + step;
      if (energyAt(node) < energy) return true;
      step = step * 0.5;
    }
    points_[node] = start;
    return false;
  }

  void wakeAround(std::uint32_t node) {
    isRestless_[node] = true;
    for (const std::uint32_t index : tetrahedraAt_[node]) {
      if (altitudeOf(index).height >= easyAltitudes_[index]) continue;
      for (const std::uint32_t corner : tetrahedra_[index]) isRestless_[corner] = true;
    }
  }

  const MeshSolid& solid_;
  std::span<const Tetrahedron> tetrahedra_;
  std::span<const Triangle> faces_;
  std::vector<Vec3>& points_;
  ListsByParticle tetrahedraAt_;
  std::vector<double> easyAltitudes_;
  std::vector<Vec3> goals_;
  std::vector<Vec3> normals_;
  std::vector<bool> isOuter_;
  std::vector<bool> isRestless_;
};

}  // namespace

LeastAltitude::LeastAltitude(const std::array<Vec3, 4>& corners) {
  const auto& [a, b, c, d] = corners;
  areas = {cross(d - b, c - b), cross(c - a, d - a), cross(d - a, b - a), cross(b - a, c - a)};
  double widest = 0;
  for (std::size_t corner = 0; corner < 4; ++corner) {
    const double squared = dot(areas[corner], areas[corner]);
    if (squared <= widest) continue;
    widest = squared;
    apex = corner;
  }
  if (widest > 0) height = dot(areas[1], b - a) / std::sqrt(widest);
}

Vec3 LeastAltitude::gradient(std::size_t corner) const {
  const Vec3 normal = areas[apex] / lengthOf(areas[apex]);
  return normal * (dot(areas[corner], normal) / lengthOf(areas[apex]));
}

void fitToSurface(const MeshSolid& solid, std::span<const Tetrahedron> tetrahedra,
                  std::span<const Triangle> faces, std::vector<Vec3>& points) {
  SurfaceFit fit(solid, tetrahedra, faces, points);
  for (int round = 0; round < kProjectionRounds; ++round) {
    fit.aimAtSurface();
    fit.relax();
  }
  for (int round = 0; round < kBalanceRounds; ++round) {
    fit.aimAtVolume();
    fit.relax();
  }
}

}  // namespace fieldstep::detail
