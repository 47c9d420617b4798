#include "kernel/src/soft/solid_search.h"

#include "kernel/src/soft/facet_probe.h"

namespace fieldstep::detail {
namespace {

/// An edge has passed the end of a flat once it draws away from the part at this slope.
constexpr double kPastFlat = 0.1;

FacetProbe probeOf(const SoftSurface& surface, const Facet& facet, const GuestPart& part) {
  FacetProbe probe;
  for (std::size_t corner = 0; corner < 3; ++corner)
    probe.corners[corner] = part.inOwnFrame(surface.points()[facet.corners[corner]]);
  return probe;
}

class FacingSearch {
 public:
  FacingSearch(const AwakeBody& body, const GuestPart& part, double reach,
               std::vector<SolidFacing>& found)
      : body_(body), part_(part), convex_{&part.query}, reach_(reach), found_(found) {}

  void findAt(const Facet& facet, std::uint32_t index) {
    FacetProbe probe = probeOf(body_.surface, facet, part_);
    if (!probe.mayReach(convex_, reach_)) return;
    bool isCurved = false;
    for (std::uint32_t corner = 0; corner < 3; ++corner) {
      const std::uint32_t particle = facet.corners[corner];
      if ((facet.ownCorners >> corner & 1) != 0)
        add({FacetPoint::at(particle), probe.near[corner].normal, probe.near[corner].distance,
             SolidFacing::Kind::Particle, particle});
      if (!probe.isCurvedAlong(corner)) continue;
      isCurved = true;
      if ((facet.ownEdges >> corner & 1) != 0 && !body_.tears.isTorn(facet.edge(corner)))
        findOnEdge(probe, facet, corner, 3 * index + corner);
    }
    if (isCurved && facet.isTriangle() && !part_.shape.isFlat && !body_.tears.isTorn(facet.corners))
      findOnFace(probe, facet, index);
  }

 private:
  void findOnEdge(const FacetProbe& probe, const Facet& facet, std::size_t from,
                  std::uint32_t name) {
    const Vec3 way = probe.edge(from);
    const double length = lengthOf(way);
    const auto addAt = [&](const std::optional<FacetProbe::EdgePoint>& at, std::uint32_t rank) {
      if (!at) return;
      // An edge that is inside a solid must not be kept there.
      const Vec3 outward = body_.surface.normalOf(facet);
      if (body_.shape->isClosedSolid &&
          dot(times(part_.axes, at->normal), outward) > lengthOf(outward) / 2)
        return;
      add({FacetPoint::along(facet.edge(from), at->share), at->normal, at->distance,
           SolidFacing::Kind::Edge, name, rank});
    };
    auto nearest = probe.findOnEdge(convex_, from);
    if (nearest && nearest->distance > reach_) return;
    if (part_.shape.kind == Convex::Kind::Round && part_.shape.half.y == 0)
      return addAt(nearest, 0);

    // Round a corner, or a round side, the slope changes within a short way.
    const auto isBeside = [&](const FacetProbe::EdgePoint& end) {
      const double bend =
          std::max(end.distance, 0.0) + (part_.isRevolved() ? part_.shape.half.x : 0);
      return nearest && std::abs(end.share - nearest->share) <
                            1.5 * kPastFlat * bend / length + FacetProbe::kLeastWeight / 4;
    };
    std::uint32_t rankOfNearest = 0;
    for (const std::uint32_t rank : {1U, 2U}) {
      const auto end =
          probe.findOnEdge(convex_, from, (rank == 1 ? -kPastFlat : kPastFlat) * length);
      if (end && isBeside(*end)) {
        rankOfNearest += rank;  // It stands for that end, and takes its name.
      } else {
        addAt(end, rank);
      }
    }
    addAt(nearest, rankOfNearest % 3);
  }

  /// For the corners of the side that the part turns toward it.
  void findOnFace(const FacetProbe& probe, const Facet& facet, std::uint32_t index) {
    const auto& [a, b, c] = probe.corners;
    Vec3 normal = cross(b - a, c - a);
    const double side = dot(normal, a - part_.shape.middle());
    if (side == 0 || (side > 0 && body_.shape->isClosedSolid)) return;
    normal = normal / std::copysign(lengthOf(normal), side);
    Feature feature;
    const PlacedConvex own{&part_.shape};
    own.findFeature(normal, feature);
    if (part_.isRevolved() && feature.isFace()) {
      // A cap's corners would go round with its tilt, and so lose their forces.
      const Vec3 furthest = feature.corners[0];
      own.findFeature(feature.normal, feature);
      feature.corners[feature.count++] = furthest;
    }
    for (std::uint32_t rank = 0; rank < feature.count; ++rank) {
      const Vec3 tip = feature.corners[rank];
      const double height = dot(normal, a - tip);
      if (!(height <= reach_)) continue;
      const std::array<double, 3> weights = nearestOnTriangle(a, b, c, tip);
      if (std::ranges::min(weights) == 0) continue;
      // It has poked through only if the face cuts the part there.
      if (height < 0 && convex_.proximityTo(tip + normal * height).distance > reach_) continue;
      add({{facet.corners, weights}, normal, height, SolidFacing::Kind::Face, index, rank});
    }
  }

  /// Its normal is in the part's frame.
  void add(SolidFacing facing) {
    if (!(facing.distance <= reach_)) return;
    facing.normal = times(part_.axes, facing.normal);
    found_.push_back(facing);
  }

  const AwakeBody& body_;
  const GuestPart& part_;
  const ConvexPart convex_;
  const double reach_;
  std::vector<SolidFacing>& found_;
};

}  // namespace

void findFacings(const AwakeBody& body, const GuestPart& part, double reach,
                 std::vector<SolidFacing>& found) {
  found.clear();
  FacingSearch search(body, part, reach, found);
  body.surface.forEachFacetIn(
      widened(part.placed().bounds(), reach),
      [&](const Facet& facet, std::uint32_t index) { search.findAt(facet, index); });
}

bool isNear(const SoftSurface& surface, const GuestPart& part, double reach) {
  bool isFound = false;
  surface.forEachFacetIn(
      widened(part.placed().bounds(), reach), [&](const Facet& facet, std::uint32_t) {
        isFound = isFound || probeOf(surface, facet, part).mayReach({&part.query}, reach);
      });
  return isFound;
}

}  // namespace fieldstep::detail
