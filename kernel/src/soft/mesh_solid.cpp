#include "kernel/src/soft/mesh_solid.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>

#include "layouts/src/checks.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kProbeLines = 2048;
/// A mesh is open if more of the lines through it find a gap. One hole may then be about 1% of it.
constexpr std::size_t kMostLeakingLines = kProbeLines / 50;

/// An evenly spread sequence in the unit cube, after Roberts' additive recurrence.
Vec3 spreadInCube(std::size_t index) {
  const Vec3 sum = Vec3{0.8191725133961645, 0.6710436067037893, 0.5497004779019703} *
                   static_cast<double>(index + 1);
  return {sum.x - std::floor(sum.x), sum.y - std::floor(sum.y), sum.z - std::floor(sum.z)};
}

/// Unit vectors that line up with nothing that people model.
Vec3 skewDirection(std::size_t index) {
  const Vec3 direction = spreadInCube(index) - Vec3{0.5, 0.5, 0.5};
  return direction / lengthOf(direction);
}

/// On which side of the edge the origin lies in the XY plane, given their cross product. A tie is
/// broken as if the origin had moved a little, so a line never slips between two triangles.
int sideOfEdge(double product, Vec3 from, Vec3 to) {
  if (product != 0) return product > 0 ? 1 : -1;
  if (from.y != to.y) return from.y > to.y ? 1 : -1;
  return to.x > from.x ? 1 : -1;
}

}  // namespace

MeshSolid::MeshSolid(std::vector<Vec3> vertices, std::span<const Triangle> triangles)
    : shells_(meshShellsOf(vertices, triangles)),
      surface_(std::move(vertices), shells_.triangles),
      signs_(shells_.facings.size(), 1),
      windings_(shells_.facings.size()) {
  if (shells_.triangles.empty()) throw ParameterError("mesh", "has no triangle with an area");
  // Files often hold single precision.
  tolerance_ = 1e-6 * lengthOf(surface_.bounds().max - surface_.bounds().min);
  requireDepth();

  std::vector<BoundsTree::Item> items(shells_.triangles.size());
  for (std::uint32_t index = 0; index < items.size(); ++index) {
    items[index].rank = index;
    for (const Vec3 corner : cornersOf(shells_.triangles[index])) {
      items[index].bounds.include(corner);
      items[index].center += corner;
    }
  }
  tree_.build(items);
  for (const BoundsTree::Item& item : items) triangleOfItem_.push_back(item.rank);

  const std::vector<Vec3> probes = spreadPoints();
  requireClosed(probes);
  findCavities();
  bool hasVolume = false;
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    if (!findChords(probes[probe], skewDirection(probe), chords_)) continue;
    hasVolume = hasVolume || !chords_.empty();
    hasBuriedFaces_ = hasBuriedFaces_ || crossings_.size() != 2 * chords_.size();
  }
  if (!hasVolume) throw ParameterError("mesh", "must enclose some volume, but its sides are flat");
}

std::array<Vec3, 3> MeshSolid::cornersOf(const Triangle& triangle) const {
  const std::vector<Vec3>& vertices = surface_.vertices();
  return {vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]};
}

void MeshSolid::requireDepth() const {
  Vec3 origin;
  Vec3 widest;
  for (const Triangle& triangle : triangles()) {
    const auto [a, b, c] = cornersOf(triangle);
    const Vec3 area = cross(b - a, c - a);
    if (dot(area, area) > dot(widest, widest)) std::tie(origin, widest) = std::pair(a, area);
  }
  const double margin = tolerance_ * lengthOf(widest);
  for (const Triangle& triangle : triangles()) {
    for (const Vec3 corner : cornersOf(triangle)) {
      if (std::abs(dot(corner - origin, widest)) > margin) return;
    }
  }
  throw ParameterError("mesh", "must enclose some volume, but is flat");
}

/// Points on the triangles, spread by area.
std::vector<Vec3> MeshSolid::spreadPoints() const {
  std::vector<double> sums;
  double sum = 0;
  for (const Triangle& triangle : triangles()) {
    const auto [a, b, c] = cornersOf(triangle);
    sums.push_back(sum += lengthOf(cross(b - a, c - a)));
  }
  std::vector<Vec3> points;
  for (std::size_t probe = 0; probe < kProbeLines; ++probe) {
    const double share = (static_cast<double>(probe) + 0.5) / kProbeLines;
    const auto found = std::lower_bound(sums.begin(), sums.end(), share * sum);
    const auto [a, b, c] = cornersOf(triangles()[found - sums.begin()]);
    const Vec3 pick = spreadInCube(probe * probe);  // Squared, to be unrelated to its direction.
    points.push_back(a + (b - a + (c - b) * pick.y) * std::sqrt(pick.x));
  }
  return points;
}

void MeshSolid::requireClosed(std::span<const Vec3> probes) {
  std::size_t unbalanced = 0;
  std::size_t odd = 0;
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    findCrossings(probes[probe], skewDirection(probe));
    int winding = 0;
    for (const Crossing& crossing : crossings_) {
      if (crossing.shell == MeshShells::kLoose) winding += crossing.winding;
    }
    if (winding != 0) ++unbalanced;
    if (winding % 2 != 0) ++odd;
  }
  if (odd > kMostLeakingLines) {
    throw ParameterError(
        "mesh", "must be closed, but is open: " + std::to_string(100 * odd / probes.size()) +
                    "% of the lines through it meet a hole or a lone sheet");
  }
  looseGoByParity_ = unbalanced > kMostLeakingLines;
  if (looseGoByParity_) shells_.facings[MeshShells::kLoose] = 0;
}

/// The shells that have the point well inside them, in the order in which the line meets them.
std::vector<std::uint32_t> MeshSolid::shellsAround(Vec3 point, Vec3 direction) const {
  findCrossings(point, direction);
  for (const Crossing& crossing : crossings_) {
    if (crossing.along < -tolerance_) {
      windings_[crossing.shell] = windingAfter(crossing);
    } else if (crossing.along <= tolerance_) {
      windings_[crossing.shell] = 0;
    }
  }
  std::vector<std::uint32_t> around;
  for (const Crossing& crossing : crossings_) {
    if (windings_[crossing.shell] != 0) around.push_back(crossing.shell);
    windings_[crossing.shell] = 0;
  }
  return around;
}

void MeshSolid::findCavities() {
  constexpr std::size_t kMostSamples = 96;
  std::vector<std::vector<std::uint32_t>> members(signs_.size());
  for (std::uint32_t index = 0; index < triangles().size(); ++index)
    members[shells_.shellOfTriangle[index]].push_back(index);

  for (std::size_t shell = 0; shell < members.size(); ++shell) {
    // Samples lie near corners, where a shell is most likely to stick out of another.
    const std::size_t corners = 3 * members[shell].size();
    const std::size_t samples = std::min(corners, kMostSamples);
    std::vector<std::uint32_t> fewest;
    for (std::size_t sample = 0; sample < samples; ++sample) {
      const std::size_t corner = sample * corners / samples;
      const auto at = cornersOf(triangles()[members[shell][corner / 3]]);
      const Vec3 point = at[corner % 3] * 0.97 + (at[0] + at[1] + at[2]) * 0.01;
      std::vector<std::uint32_t> around = shellsAround(point, skewDirection(sample));
      if (sample == 0 || around.size() < fewest.size()) fewest = std::move(around);
      if (fewest.empty()) break;
    }
    if (fewest.empty()) continue;
    const int agreement = shells_.facings[shell] * shells_.facings[fewest.front()];
    if (agreement < 0 || (agreement == 0 && fewest.size() % 2 == 1)) signs_[shell] = -1;
  }
}

void MeshSolid::findCrossings(Vec3 origin, Vec3 direction) const {
  const Vec3 across = cross(direction, std::abs(direction.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
  const Vec3 up = cross(direction, across);
  const auto seen = [&](Vec3 point) {
    const Vec3 offset = point - origin;
    return Vec3{dot(offset, across), dot(offset, up), dot(offset, direction)};
  };
  const Vec3 slope{std::abs(direction.x), std::abs(direction.y), std::abs(direction.z)};
  const auto isMet = [&](const Bounds& bounds) {
    const Vec3 half = (bounds.max - bounds.min) * 0.5;
    const Vec3 miss = cross(direction, bounds.min + half - origin);
    return std::abs(miss.x) <= half.y * slope.z + half.z * slope.y + tolerance_ &&
           std::abs(miss.y) <= half.z * slope.x + half.x * slope.z + tolerance_ &&
           std::abs(miss.z) <= half.x * slope.y + half.y * slope.x + tolerance_;
  };

  crossings_.clear();
  tree_.forEach(isMet, [&](std::uint32_t item) {
    const std::uint32_t index = triangleOfItem_[item];
    const auto corners = cornersOf(shells_.triangles[index]);
    const Vec3 a = seen(corners[0]);
    const Vec3 b = seen(corners[1]);
    const Vec3 c = seen(corners[2]);
    const Vec3 weights{cross(b, c).z, cross(c, a).z, cross(a, b).z};
    const int side = sideOfEdge(weights.x, b, c);
    if (side != sideOfEdge(weights.y, c, a) || side != sideOfEdge(weights.z, a, b)) return;
    const double sum = weights.x + weights.y + weights.z;
    if (sum == 0) return;
    crossings_.push_back(
        {dot(weights, {a.z, b.z, c.z}) / sum, shells_.shellOfTriangle[index], side});
  });
  std::sort(crossings_.begin(), crossings_.end(), [](const Crossing& a, const Crossing& b) {
    return std::tie(a.along, a.shell, a.winding) < std::tie(b.along, b.shell, b.winding);
  });
}

int MeshSolid::windingAfter(const Crossing& crossing) const {
  const int before = windings_[crossing.shell];
  const bool byParity = looseGoByParity_ && crossing.shell == MeshShells::kLoose;
  return byParity ? 1 - before : before + crossing.winding;
}

bool MeshSolid::findChords(Vec3 origin, Vec3 direction, std::vector<Chord>& chords) const {
  findCrossings(origin, direction);
  chords.clear();
  int layers = 0;
  for (const Crossing& crossing : crossings_) {
    const bool wasInside = layers > 0;
    int& winding = windings_[crossing.shell];
    if (winding == 0) layers += signs_[crossing.shell];
    winding = windingAfter(crossing);
    if (winding == 0) layers -= signs_[crossing.shell];
    if (wasInside == (layers > 0)) continue;
    if (wasInside) {
      chords.back().to = crossing.along;
    } else if (chords.empty() || crossing.along > chords.back().to + tolerance_) {
      chords.push_back({crossing.along, crossing.along});
    }
  }
  std::erase_if(chords, [&](const Chord& chord) { return chord.to - chord.from < tolerance_; });

  bool isSound = true;
  for (const Crossing& crossing : crossings_) {
    isSound = isSound && windings_[crossing.shell] == 0;
    windings_[crossing.shell] = 0;
  }
  if (!isSound) chords.clear();
  return isSound;
}

/// The distance to the end of the chord that holds the point, or 0 if there is none.
double MeshSolid::wayOut(Vec3 point, Vec3 direction) const {
  findChords(point, direction, chords_);
  for (const Chord& chord : chords_) {
    if (chord.from < 0 && chord.to > 0) return chord.to;
  }
  return 0;
}

bool MeshSolid::contains(Vec3 point) const {
  constexpr std::size_t kMostTries = 8;
  for (std::size_t attempt = 0; attempt < kMostTries; ++attempt) {
    if (!findChords(point, skewDirection(attempt), chords_)) continue;
    return std::any_of(chords_.begin(), chords_.end(),
                       [](const Chord& chord) { return chord.from < 0 && chord.to > 0; });
  }
  return false;
}

/// Whether a point on a triangle has solid all round it.
bool MeshSolid::isBuried(Vec3 point, Vec3 outward) const {
  const double step = 8 * tolerance_;
  if (!contains(point + outward * step)) return false;
  for (const double x : {-step, step}) {
    for (const double y : {-step, step}) {
      if (!contains(point + Vec3{x, y, -step}) || !contains(point + Vec3{x, y, step})) return false;
    }
  }
  return true;
}

Vec3 MeshSolid::wayToSurface(Vec3 point, Vec3 outward, double reach) const {
  const auto [normal, distance] = surface_.nearest(point).proximity;
  if (distance <= tolerance_) {
    if (!hasBuriedFaces_ || !isBuried(point, outward)) return {};
  } else if (!hasBuriedFaces_ || wayOut(point, -normal) <= distance + tolerance_) {
    return normal * -distance;
  }
  const double way = wayOut(point, outward);
  return way <= reach ? outward * way : Vec3{};
}

}  // namespace fieldstep::detail
