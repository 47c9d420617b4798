#include "kernel/src/soft/materials.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// A higher Poisson's ratio would cost many more cycles, and change little.
constexpr double kMostPoissonsRatio = 0.49;
/// As a share of the mean. A corner of slivers alone would have no mass at all.
constexpr double kLeastMass = 1e-3;
/// Of a triangle's area, in squared spacings. A smaller one has no stiffness.
constexpr double kLeastArea = 1e-6;

template <std::size_t kEnds>
std::array<std::uint32_t, 4> falling(std::array<std::uint32_t, kEnds> ends) {
  std::sort(ends.begin(), ends.end(), std::greater());
  std::array<std::uint32_t, 4> four{};
  for (std::size_t end = 0; end < 4; ++end) four[end] = ends[std::min(end, kEnds - 1)];
  return four;
}

double restLengthOf(const SoftMesh& mesh, Link link) {
  return lengthOf(mesh.points[link[0]] - mesh.points[link[1]]);
}

double areaOf(const SoftMesh& mesh, Triangle corners) {
  const auto edge = [&](int end) { return mesh.points[corners[end]] - mesh.points[corners[0]]; };
  return lengthOf(cross(edge(1), edge(2))) / 2;
}

double sectionOf(double diameter) { return std::numbers::pi / 4 * diameter * diameter; }

class ElementMaker {
 public:
  explicit ElementMaker(SoftTopology& shape)
      : shape_(shape),
        own_(shape.properties),
        poissonsRatio_(std::min(own_.poissonsRatio, kMostPoissonsRatio)),
        shearModulus_(1 / (2 + 2 * poissonsRatio_)) {}

  std::vector<Element> ofCompliances() {
    const double shear = own_.shearCompliance.value_or(own_.compliance);
    std::size_t first = 0;
    for (const auto [end, compliance] : shape_.families) {
      const StiffnessGroup group = first >= shape_.firstBendingLink ? kBend
                                   : compliance == own_.compliance  ? kStretch
                                                                    : kShear;
      for (; first < end; ++first) addLink(shape_.links[first], group, 1, 1);
    }
    for (const Tetrahedron& corners : shape_.tetrahedra) {
      if (own_.volumeCompliance == kInfinity) break;
      const Element& element = addTetrahedron(corners, kVolume);
      const double volume = element.constants[TetrahedronConstants::kRest] / 6;
      shape_.groups[kVolume].unitEnergy += volume * volume / 2;
    }
    if (own_.compliance != kInfinity) addHinges();
    const double compliances[] = {own_.compliance, shear, own_.bendCompliance,
                                  own_.volumeCompliance};
    for (std::size_t group = 0; group < std::size(compliances); ++group) {
      if (shape_.groups[group].unitEnergy > 0)
        shape_.groups[group].stiffness =
            compliances[group] > 0 ? 1 / compliances[group] : kInfinity;
    }
    return std::move(elements_);
  }

  /// The constants are those of a Young's modulus of 1 Pa.
  std::vector<Element> ofMaterial() {
    addDashpots();
    addRods();
    shape_.tetrahedra.empty() ? addSheet() : addSolid();
    addHinges();
    shape_.groups[kStretch].stiffness = own_.youngsModulus;
    const auto bends = [](const Element& element) { return element.group == kBend; };
    if (std::ranges::any_of(elements_, bends)) shape_.groups[kBend].stiffness = own_.youngsModulus;
    return std::move(elements_);
  }

 private:
  void addLink(Link link, StiffnessGroup group, double stiffness, double viscosity) {
    const double length = restLengthOf(shape_, link);
    elements_.push_back({ElementKind::Link,
                         group,
                         falling(link),
                         {length, stiffness, viscosity, length > 0 ? 1 / length : 0}});
    shape_.groups[group].unitEnergy += stiffness * length * length / 2;
  }

  Element& addTetrahedron(const Tetrahedron& corners, StiffnessGroup group) {
    const Volume6 volume(shape_.points, falling(corners));
    double leverage = 0;
    for (const Vec3 gradient : volume.gradients) leverage += dot(gradient, gradient);
    return elements_.emplace_back(
        Element{ElementKind::Tetrahedron,
                group,
                falling(corners),
                {volume.value, 1 / volume.value, 1 / leverage, 1.0 / 36}});
  }

  /// An element for each link, in their order. Together they damp at no more than 1/s.
  void addDashpots() {
    std::vector<double> degrees(shape_.points.size());
    for (const Link& link : shape_.links) {
      for (const std::uint32_t end : link) ++degrees[end];
    }
    const auto shareOf = [&](std::uint32_t end) { return shape_.massOf(end) / degrees[end] / 2; };
    for (const Link& link : shape_.links)
      addLink(link, kStretch, 0, std::min(shareOf(link[0]), shareOf(link[1])));
  }

  template <std::size_t kEnds>
  void addHinge(std::array<std::uint32_t, kEnds> ends, std::array<double, kEnds> weights,
                double stiffness) {
    const auto scaled = [&](StiffnessGroup group, double factor) {
      Element hinge{ElementKind::Hinge, group, falling(ends)};
      for (std::size_t end = 0; end < kEnds; ++end)
        hinge.constants[std::ranges::find(hinge.ends, ends[end]) - hinge.ends.begin()] +=
            weights[end] * factor;
      return hinge;
    };
    const double norm =
        std::sqrt(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
    if (own_.damping != 0) elements_.push_back(scaled(kFlex, 1 / norm));
    if (own_.youngsModulus == 0) return;

    Vec3 bend;
    for (std::size_t end = 0; end < kEnds; ++end)
      bend += (shape_.points[ends[end]] - shape_.points[ends[0]]) * weights[end];
    // What rounding leaves of a straight one must not make it snap from side to side.
    const bool isBent = lengthOf(bend) > 1e-9 * norm * shape_.meanSpacing;
    elements_.push_back(scaled(kBend, std::sqrt(stiffness)));
    elements_.back().constants[HingeConstants::kRest] =
        isBent ? lengthOf(bend) * std::sqrt(stiffness) : 0;
  }

  void addRods() {
    const auto links = std::span<const Link>(shape_.links).first(shape_.looseLinks);
    const double section = sectionOf(own_.thickness);
    for (std::size_t index = 0; index < links.size(); ++index) {
      const double length = restLengthOf(shape_, links[index]);
      elements_[index].constants[LinkConstants::kStiffness] = section / length;
      shape_.groups[kStretch].unitEnergy += section * length / 2;
    }
  }

  /// At the joints of rope, and between the triangles of a sheet.
  void addHinges() {
    const auto links = std::span<const Link>(shape_.links).first(shape_.looseLinks);
    const double section = sectionOf(own_.thickness);
    const ListsByParticle linksAt = ListsByParticle::of<2>(shape_.points.size(), links);
    for (std::uint32_t joint = 0; joint < shape_.points.size(); ++joint) {
      if (linksAt[joint].size() != 2) continue;
      const Link& one = links[linksAt[joint][0]];
      const Link& other = links[linksAt[joint][1]];
      const double a = restLengthOf(shape_, one);
      const double b = restLengthOf(shape_, other);
      const double secondMoment = section * own_.thickness * own_.thickness / 16;
      addHinge<3>({joint, one[0] + one[1] - joint, other[0] + other[1] - joint},
                  {-1 / a - 1 / b, 1 / a, 1 / b}, secondMoment * 2 / (a + b));
    }

    std::vector<std::pair<Link, std::uint32_t>> apexes;
    for (const Triangle& corners : shape_.triangles) {
      for (std::size_t side = 0; side < 3 && shape_.tetrahedra.empty() && hasArea(corners); ++side)
        apexes.emplace_back(ascending(Link{corners[side], corners[(side + 1) % 3]}),
                            corners[(side + 2) % 3]);
    }
    std::sort(apexes.begin(), apexes.end());
    for (std::size_t at = 1; at < apexes.size(); ++at) {
      if (apexes[at].first == apexes[at - 1].first && apexes[at] != apexes[at - 1])
        addFold(apexes[at].first, apexes[at - 1].second, apexes[at].second);
    }
  }

  bool hasArea(Triangle corners) const {
    return areaOf(shape_, corners) > kLeastArea * shape_.meanSpacing * shape_.meanSpacing;
  }

  void addSheet() {
    // A link across two triangles shortens as they fold, which is no strain.
    std::vector<Link> edges;
    for (const auto& [a, b, c] : shape_.triangles)
      edges.insert(edges.end(),
                   {ascending(Link{a, b}), ascending(Link{b, c}), ascending(Link{c, a})});
    std::sort(edges.begin(), edges.end());
    for (std::size_t index = shape_.looseLinks; index < shape_.links.size(); ++index) {
      if (!std::ranges::binary_search(edges, ascending(shape_.links[index])))
        elements_[index].constants[LinkConstants::kInverseLength] = 0;
    }

    for (const Triangle& corners : shape_.triangles) {
      if (!hasArea(corners)) continue;
      const auto ends = falling(corners);
      const Vec3 u = shape_.points[ends[1]] - shape_.points[ends[0]];
      const Vec3 v = shape_.points[ends[2]] - shape_.points[ends[0]];
      const double area2 = 2 * areaOf(shape_, corners);
      const double volume = shearModulus_ * own_.thickness * area2 / 2;
      const double metric = volume / area2 / area2;
      elements_.push_back({ElementKind::Triangle,
                           kStretch,
                           ends,
                           {dot(v, v) * metric, -dot(u, v) * metric, dot(u, u) * metric, volume,
                            1 / volume, 1 / area2, (1 + poissonsRatio_) / (1 - poissonsRatio_)}});
      shape_.groups[kStretch].unitEnergy += own_.thickness * area2 / 4;
    }
  }

  /// Between two triangles, as a plate bends.
  void addFold(Link edge, std::uint32_t left, std::uint32_t right) {
    const auto cotangent = [&](std::size_t end, std::uint32_t apex) {
      const Vec3 corner = shape_.points[edge[end]];
      const Vec3 along = shape_.points[edge[1 - end]] - corner;
      const Vec3 across = shape_.points[apex] - corner;
      return dot(along, across) / lengthOf(cross(along, across));
    };
    const double ofLeft[] = {cotangent(0, left), cotangent(1, left)};
    const double ofRight[] = {cotangent(0, right), cotangent(1, right)};
    const double area =
        areaOf(shape_, {edge[0], edge[1], left}) + areaOf(shape_, {edge[0], edge[1], right});
    const double rigidity = own_.thickness * own_.thickness * own_.thickness /
                            (12 * (1 - poissonsRatio_ * poissonsRatio_));
    addHinge<4>({left, right, edge[0], edge[1]},
                {-ofLeft[0] - ofLeft[1], -ofRight[0] - ofRight[1], ofLeft[1] + ofRight[1],
                 ofLeft[0] + ofRight[0]},
                rigidity / area);
  }

  void addSolid() {
    std::vector<double> volumes(shape_.points.size());
    for (const Tetrahedron& corners : shape_.tetrahedra) {
      for (const std::uint32_t corner : corners)
        volumes[corner] += Volume6(shape_.points, corners).value / 24;
    }
    std::vector<std::pair<Link, std::size_t>> linkOf;
    for (std::size_t index = shape_.looseLinks; index < shape_.links.size(); ++index) {
      linkOf.emplace_back(ascending(shape_.links[index]), index);
      elements_[index].constants[LinkConstants::kRest] = 0;
    }
    std::sort(linkOf.begin(), linkOf.end());

    using Constants = TetrahedronConstants;
    const double mu = shearModulus_;
    const double lambda = mu * 2 * poissonsRatio_ / (1 - 2 * poissonsRatio_);
    for (const Tetrahedron& corners : shape_.tetrahedra) {
      const Volume6 volume(shape_.points, corners);
      for (std::size_t a = 0; a < 4; ++a) {
        for (std::size_t b = 0; b < a; ++b) {
          const std::pair<Link, std::size_t> least{ascending(Link{corners[a], corners[b]}), 0};
          elements_[std::ranges::lower_bound(linkOf, least)->second]
              .constants[LinkConstants::kStiffness] -=
              mu * dot(volume.gradients[a], volume.gradients[b]) / (6 * volume.value);
        }
      }
      Element& element = addTetrahedron(corners, kStretch);
      element.kind = ElementKind::SolidTetrahedron;
      element.constants[Constants::kStiffness] = mu / (6 * volume.value);
      element.constants[Constants::kBias] =
          std::copysign(mu, -element.constants[Constants::kRest]) / 6;
      for (std::size_t end = 0; end < 4; ++end) {
        element.constants[Constants::kBulkAtCorners + end] =
            lambda / (16 * mu * mu * volumes[element.ends[end]]);
      }
      shape_.groups[kStretch].unitEnergy += volume.value / 12;
    }
  }

  SoftTopology& shape_;
  const SoftProperties& own_;
  double poissonsRatio_;
  double shearModulus_;
  std::vector<Element> elements_;
};

}  // namespace

std::vector<double> massesOf(const SoftMesh& mesh, const SoftProperties& properties) {
  if (properties.density == 0) return {};
  std::vector<double> masses(mesh.points.size());
  const auto share = [&](const auto& corners, double volume) {
    for (const std::uint32_t corner : corners)
      masses[corner] += properties.density * volume / static_cast<double>(corners.size());
  };
  for (const Link& link : std::span(mesh.links).first(mesh.looseLinks))
    share(link, restLengthOf(mesh, link) * sectionOf(properties.thickness));
  for (const Tetrahedron& corners : mesh.tetrahedra)
    share(corners, Volume6(mesh.points, corners).value / 6);
  for (const Triangle& corners : mesh.triangles) {
    if (mesh.tetrahedra.empty()) share(corners, areaOf(mesh, corners) * properties.thickness);
  }
  const double mean =
      std::accumulate(masses.begin(), masses.end(), 0.0) / static_cast<double>(masses.size());
  for (double& mass : masses) mass = std::max(mass, mean * kLeastMass);
  return masses;
}

std::vector<Element> makeElements(SoftTopology& shape) {
  ElementMaker maker(shape);
  return shape.properties.youngsModulus != 0 ? maker.ofMaterial() : maker.ofCompliances();
}

}  // namespace fieldstep::detail
