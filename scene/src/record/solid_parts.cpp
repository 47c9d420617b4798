#include "scene/src/record/solid_parts.h"

#include <map>

#include "geometry/src/mesh_data.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/trigonometry.h"

namespace fieldstep::detail {
namespace {

constexpr std::uint32_t kRoundSides = 24;

/// A radius at a height.
struct Hoop {
  double radius = 0;
  double y = 0;
};

/// Adds shapes to a surface, each in its own frame.
struct Tessellator {
  void operator()(const Sphere& sphere) const { (*this)(Capsule{sphere.radius, 0}); }

  void operator()(const Capsule& capsule) const {
    constexpr std::uint32_t kBands = kRoundSides / 4;
    std::vector<Hoop> hoops;
    for (std::uint32_t band = 0; band < kBands; ++band) {
      const auto [sine, cosine] = sineCosine(kPi / 2 * band / kBands);
      const Hoop hoop{capsule.radius * cosine, capsule.halfHeight + capsule.radius * sine};
      hoops.push_back(hoop);
      if (hoop.y != 0) hoops.insert(hoops.begin(), {hoop.radius, -hoop.y});
    }
    revolve(hoops, capsule.halfHeight + capsule.radius);
  }

  void operator()(const Cylinder& cylinder) const {
    revolve({{cylinder.radius, -cylinder.halfHeight}, {cylinder.radius, cylinder.halfHeight}},
            cylinder.halfHeight);
  }

  void operator()(const Cone& cone) const {
    revolve({{cone.radius, -cone.halfHeight}}, cone.halfHeight);
  }

  void operator()(const Box& box) const {
    const std::uint32_t first = next();
    for (int bits = 0; bits < 8; ++bits) {
      const auto side = [&](int bit, double half) { return (bits & bit) != 0 ? half : -half; };
      const auto [x, y, z] = box.halfExtents;
      surface.vertices.push_back({side(1, x), side(2, y), side(4, z)});
    }
    constexpr std::uint32_t kFaces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                            {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    for (const auto& [a, b, c, d] : kFaces) addQuad(first + a, first + b, first + c, first + d);
  }

  /// Leaves out the points that lie within it.
  void operator()(const ConvexHull& hull) const {
    std::map<std::uint32_t, std::uint32_t> vertexOfPoint;
    for (Triangle triangle : MeshData::of(hull).triangles) {
      for (std::uint32_t& corner : triangle) {
        const auto [entry, isNew] = vertexOfPoint.try_emplace(corner, next());
        if (isNew) surface.vertices.push_back(hull.points()[corner]);
        corner = entry->second;
      }
      surface.triangles.push_back(triangle);
    }
  }

  /// No body of a scene has another shape.
  void operator()(const auto& /*shape*/) const {}

  /// Turns rising hoops about Y, and closes them with a pole at each of -`half` and `half`.
  void revolve(const std::vector<Hoop>& hoops, double half) const {
    const std::uint32_t bottom = next();
    const std::uint32_t top = bottom + 1;
    surface.vertices.insert(surface.vertices.end(), {{0, -half, 0}, {0, half, 0}});
    for (const Hoop& hoop : hoops) {
      const std::uint32_t first = next();
      for (std::uint32_t side = 0; side < kRoundSides; ++side) {
        const auto [sine, cosine] = sineCosine(2 * kPi * side / kRoundSides);
        surface.vertices.push_back({hoop.radius * sine, hoop.y, hoop.radius * cosine});
        const std::uint32_t a = first + side;
        const std::uint32_t b = first + (side + 1) % kRoundSides;
        if (&hoop == &hoops.front()) {
          surface.triangles.push_back({bottom, b, a});
        } else {
          addQuad(a - kRoundSides, b - kRoundSides, b, a);
        }
        if (&hoop == &hoops.back()) surface.triangles.push_back({a, b, top});
      }
    }
  }

  void addQuad(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) const {
    surface.triangles.insert(surface.triangles.end(), {{a, b, c}, {a, c, d}});
  }

  std::uint32_t next() const { return static_cast<std::uint32_t>(surface.vertices.size()); }

  SolidSurface& surface;
};

}  // namespace

SolidSurface::SolidSurface(std::span<const Collider> colliders) {
  for (const Collider& collider : colliders) {
    const std::size_t first = vertices.size();
    std::visit(Tessellator{*this}, collider.shape);
    for (Vec3& vertex : std::span(vertices).subspan(first))
      vertex = collider.offset.position + rotated(collider.offset.rotation, vertex);
  }
}

SolidPart::SolidPart(const Rows& rows, const Row& row, std::shared_ptr<const SolidSurface> surface)
    : surface_(std::move(surface)),
      id_(row.id),
      center_{rows.positionOf(row.body), rows.world().pose(row.body).rotation},
      velocity_(rows.world().velocity(row.body)),
      spin_(rows.world().angularVelocity(row.body)) {}

Vec3 SolidPart::armOf(std::size_t vertex) const {
  return rotated(center_.rotation, surface_->vertices[vertex]);
}

std::vector<SolidPart> solidPartsOf(Rows& rows, RigidBalls balls) {
  if (!rows.loaded().hasSolids()) return {};
  const std::vector<Group>& groups = rows.loaded().groups;
  std::vector<std::shared_ptr<const SolidSurface>> surfaces(groups.size());
  std::vector<SolidPart> parts;
  for (const Row& row : rows.current()) {
    if (!groups[row.group].solid.empty()) {
      auto& surface = surfaces[row.group];
      if (!surface) surface = std::make_shared<SolidSurface>(groups[row.group].solid);
      parts.emplace_back(rows, row, surface);
    } else if (balls == RigidBalls::Included && rows.world().isRigid(row.body)) {
      parts.emplace_back(rows, row,
                         std::make_shared<SolidSurface>(rows.world().colliders(row.body)));
    }
  }
  return parts;
}

}  // namespace fieldstep::detail
