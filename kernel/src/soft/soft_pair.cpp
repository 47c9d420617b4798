#include "kernel/src/soft/soft_pair.h"

#include "kernel/src/state/sleep.h"

namespace fieldstep::detail {
namespace {

/// As a share of the thickness.
constexpr double kPairMargin = 0.25;
/// With a solid: as a share of the thickness or a quarter of the spacing, whichever is more, but at
/// most of the solid's size.
constexpr double kSolidMargin = 0.4;
/// Surfaces that are thicker, as a share of their spacing, are held apart by their corners alone.
constexpr double kThickEnough = 0.75;
/// Parts of one body that rest within this many thicknesses of each other do not collide.
constexpr double kNeighbourhood = 1.5;
/// Of a particle's own. Beside a pin, a contact would need a move out of all proportion.
constexpr double kLeastMobility = 0.02;
/// s, in which tangled solids part by the smaller one's size
constexpr double kSecondsToUntangle = 0.7;

enum class PairFeature : std::uint64_t { CornerOfA, CornerOfB, Edges };

std::uint64_t nameOf(PairFeature kind, std::uint64_t one, std::uint64_t other) {
  return static_cast<std::uint64_t>(kind) << 62 | one << 31 | other;
}

std::uint64_t nameOf(const SolidFacing& facing, std::uint64_t collider) {
  return static_cast<std::uint64_t>(facing.kind) << 62 |
         (collider * SolidFacing::kMostRanks + facing.rank) << 31 | facing.element;
}

/// Whether the point is on a part of the facet that no other facet would report.
bool isOwn(const Facet& facet, const FacetPoint& point) {
  const auto zeros = std::ranges::count(point.weights, 0);
  for (std::size_t corner = 0; corner < 3; ++corner) {
    if (zeros == 2 && point.weights[corner] != 0) return (facet.ownCorners >> corner & 1) != 0;
    if (zeros == 1 && point.weights[corner] == 0)
      return (facet.ownEdges >> (corner + 1) % 3 & 1) != 0;
  }
  return true;
}

Vec3 unitOr(Vec3 vector, Vec3 otherwise) {
  const double length = lengthOf(vector);
  return length > 0 ? vector / length : otherwise;
}

double separationOf(const Bounds& a, const Bounds& b) {
  return std::sqrt(squaredDistance({a.min - b.max, a.max - b.min}, {}));
}

/// The point of a body's surface that faces some other point.
struct Facing {
  FacetPoint point;
  Vec3 normal;          ///< Out of the body.
  double distance = 0;  ///< Negative inside a solid.
};

Facing facingOn(const SoftSurface& surface, const Facet& facet, Vec3 point) {
  const FacetPoint nearest = surface.nearestOn(facet, point);
  const Vec3 offset = point - nearest.among(surface.points());
  const double distance = lengthOf(offset);
  return {nearest, distance > 0 ? offset / distance : unitOr(surface.normalOf(facet), {0, 1, 0}),
          distance};
}

/// The facets of a solid that are near a point.
class NearFacets {
 public:
  NearFacets(const SoftSurface& surface, Vec3 point, double reach)
      : surface_(surface), point_(point), reach_(reach), limit_(reach * reach) {
    const auto consider = [this](const Facet& facet, std::uint32_t index, double squared) {
      add({&facet, index, squared});
    };
    surface.forEachFacetNear(point, limit_, consider);
    if (count_ != 0 || squaredDistance(widened(surface.bounds(), -reach), point) != 0) return;
    limit_ = kInfinity;  // It may be deep inside.
    surface.forEachFacetNear(point, limit_, consider);
  }

  bool isInside() const {
    return count_ != 0 && isInside(facingOn(surface_, *findNearest()->facet, point_).normal);
  }

  /// Calls `visit(facing, facet)` for the nearest, if that is within reach or the point is inside.
  /// In a dent the other walls follow, or the point would rattle between them.
  template <class Visit>
  void forEachFacing(Visit visit) const {
    if (count_ == 0) return;
    const Near* nearest = findNearest();
    Facing walls[kMostWalls] = {facingOn(surface_, *nearest->facet, point_)};
    const Facing& first = walls[0];
    if (isInside(first.normal))
      return visit(Facing{first.point, -first.normal, -first.distance}, nearest->index);
    if (first.distance > reach_) return;
    visit(first, nearest->index);

    std::size_t count = 1;
    for (const Near& one : std::span(near_, count_)) {
      if (&one == nearest || one.squared > limit_) continue;
      const auto shields = [&](Vec3 place) {
        return std::any_of(walls, walls + count, [&](const Facing& wall) {
          return dot(point_ - place, wall.normal) > wall.distance * (1 - kLeastDent);
        });
      };
      const Facing facing = facingOn(surface_, *one.facet, point_);
      if (shields(point_ - facing.normal * facing.distance)) continue;
      visit(walls[count++] = facing, one.index);
      if (count == kMostWalls) return;
    }
  }

 private:
  static constexpr std::size_t kMostNear = 12;
  static constexpr std::size_t kMostWalls = 4;
  /// A wall's squared distance is at most this many times the least.
  static constexpr double kNearly = 1.1;
  /// As a share of the distance: how far a wall's point stands out from the other walls.
  static constexpr double kLeastDent = 1e-3;

  struct Near {
    const Facet* facet;
    std::uint32_t index;
    double squared;
  };

  void add(Near one) {
    if (one.squared * kNearly < least_) count_ = 0;
    least_ = std::min(least_, one.squared);
    limit_ = std::min(limit_, least_ * kNearly);
    if (count_ < kMostNear) {
      near_[count_++] = one;
      return;
    }
    Near& farthest = *std::ranges::max_element(near_, {}, &Near::squared);
    if (one.squared < farthest.squared) farthest = one;
  }

  bool ties(Near one) const { return one.squared <= least_ * (1 + 1e-9); }
  const Near* findNearest() const {
    return std::find_if(near_, near_ + count_, [&](Near one) { return ties(one); });
  }

  /// At an edge or a corner, the facet that faces the point most squarely tells the side.
  bool isInside(Vec3 toPoint) const {
    double side = 0;
    for (const Near& one : std::span(near_, count_)) {
      if (!ties(one)) continue;
      const Vec3 normal = surface_.normalOf(*one.facet);
      const double along = dot(toPoint, normal);
      const double own = along * std::abs(along) / dot(normal, normal);
      if (std::abs(own) > std::abs(side)) side = own;
    }
    return side < 0;
  }

  const SoftSurface& surface_;
  Vec3 point_;
  double reach_;
  double limit_;  // Squared, as is the next.
  double least_ = kInfinity;
  Near near_[kMostNear];
  std::size_t count_ = 0;
};

Vec3 outwardAt(const SoftSurface& surface, std::uint32_t corner) {
  Vec3 sum;
  const Vec3 point = surface.points()[corner];
  surface.forEachFacetIn({point, point}, [&](const Facet& facet, std::uint32_t) {
    if (std::ranges::count(facet.corners, corner) != 0) sum += surface.normalOf(facet);
  });
  return unitOr(sum, {});
}

/// Of a body's nodes that can move.
struct Bulk {
  explicit Bulk(const AwakeBody& body) {
    for (std::size_t node = 0; node < body.size(); ++node) {
      if (body.nodes.inverseMass(node) == 0) continue;
      const double own = 1 / body.nodes.inverseMass(node);
      mass += own;
      center += body.nodes.position(node) * own;
      velocity += body.nodes.velocity(node) * own;
    }
    center = center / mass;
    velocity = velocity / mass;
  }

  double mass = 0;
  Vec3 center;
  Vec3 velocity;
};

class PairSearch {
 public:
  PairSearch(SoftPair& pair, double reach) : pair_(pair), a_(*pair.a), reach_(reach) {}

  void findWithBall() {
    const Vec3 center = pair_.guest->node().position(0);
    const auto meet = [&](const Facing& facing, std::uint32_t facet) {
      if (!isCaughtByGuest(facing.point))
        add(facing.point, FacetPoint::at(0), -facing.normal,
            nameOf(PairFeature::CornerOfB, 0, facet));
    };
    // A ball may rest on any number of a solid's facets, unless its centre is inside.
    if (a_.shape->isClosedSolid) {
      const NearFacets near(a_.surface, center, reach_);
      if (near.isInside()) return near.forEachFacing(meet);
    }
    forEachOwnFacing(a_, center, meet);
  }

  void findWithPart(std::uint32_t index) {
    const GuestPart& part = pair_.guest->parts[index];
    if (!canMeet(a_.traits, part.traits)) return;
    if (!findWayOut(part)) findFacings(a_, part, reach_, pair_.facings);
    const SoftNodes node = pair_.guest->node();
    const Grip grip = gripBetween(a_.traits, part.traits);
    for (const SolidFacing& facing : pair_.facings) {
      if (isCaughtByGuest(facing.point)) continue;
      const Vec3 point = facing.point.among(a_.surface.points()) - facing.normal * facing.distance;
      pair_.contacts.add([&](SoftContact& contact) {
        contact.normal = facing.normal;
        contact.distance = dot(facing.normal, point - node.position(0)) + pair_.thickness;
        contact.point = point;
        contact.grip = grip;
        contact.feature = nameOf(facing, part.traits.collider);
        contact.part = index;
        contact.addSide(facing.point, 1, a_.nodes);
        contact.addSide(FacetPoint::at(0), -1, node);
        return isMobile(contact, facing.point, node.inverseMass(0));
      });
    }
  }

  /// Returns false if two solids are tangled.
  bool findWithBody() {
    const AwakeBody& b = *pair_.b;
    if (!findAtCorners(a_, b, PairFeature::CornerOfA)) return false;
    if (&a_ != &b && !findAtCorners(b, a_, PairFeature::CornerOfB)) return false;
    const double spacing = std::max(a_.shape->meanSpacing, b.shape->meanSpacing);
    if (pair_.thickness < kThickEnough * spacing ||
        (a_.shape->looseLinks != 0 && b.shape->looseLinks != 0))
      findAtEdges(b);
    return true;
  }

 private:
  bool isSelf() const { return pair_.b == &a_; }

  bool isMobile(const SoftContact& contact, const FacetPoint& onA, double inverseMassOfB) const {
    return contact.inverseMass >
           kLeastMobility * std::min(a_.inverseMasses[onA.corners[0]], inverseMassOfB);
  }

  /// If the middle of the part is inside the soft body, lists the nearest way out as its one
  /// facing.
  bool findWayOut(const GuestPart& part) {
    const Vec3 middle = part.position + times(part.axes, part.shape.middle());
    if (!a_.shape->isClosedSolid || squaredDistance(a_.surface.bounds(), middle) != 0) return false;
    const NearFacets near(a_.surface, middle, reach_);
    if (!near.isInside()) return false;
    pair_.facings.clear();
    near.forEachFacing([&](const Facing& facing, std::uint32_t facet) {
      const double depth = dot(middle - part.placed().support(-facing.normal), facing.normal) +
                           part.shape.rounding() - facing.distance;
      pair_.facings.push_back(
          {facing.point, -facing.normal, -depth, SolidFacing::Kind::Face, facet});
    });
    return true;
  }

  template <class Visit>
  void forEachFacing(const AwakeBody& body, Vec3 point, Visit visit) const {
    if (body.shape->isClosedSolid && !isSelf())
      return NearFacets(body.surface, point, reach_).forEachFacing(visit);
    forEachOwnFacing(body, point, visit);
  }

  template <class Visit>
  void forEachOwnFacing(const AwakeBody& body, Vec3 point, Visit visit) const {
    body.surface.forEachFacetNear(
        point, reach_ * reach_, [&](const Facet& facet, std::uint32_t index, double) {
          if (probe_ != nullptr && areNeighbours(*probe_, facet.corners)) return;
          const Facing facing = facingOn(body.surface, facet, point);
          if (body.tears.list() ? !body.tears.isTorn(facet.corners) : isOwn(facet, facing.point))
            visit(facing, index);
        });
  }

  bool areNeighbours(Vec3 restPoint, const Triangle& corners) const {
    return std::ranges::any_of(corners, [&](std::uint32_t corner) {
      return isWithin(a_.shape->points[corner] - restPoint, kNeighbourhood * pair_.thickness);
    });
  }

  bool isCaughtByGuest(const FacetPoint& point) const {
    const std::vector<Vec3>& rest = a_.shape->points;
    return std::ranges::any_of(pair_.holds, [&](const auto& hold) {
      return std::ranges::any_of(point.corners, [&](std::uint32_t corner) {
        return isWithin(rest[corner] - rest[hold.first], hold.second);
      });
    });
  }

  bool findAtCorners(const AwakeBody& own, const AwakeBody& other, PairFeature kind) {
    const bool maybeTangled = own.shape->isClosedSolid && other.shape->isClosedSolid;
    const double deep = std::min(own.shape->meanSpacing, other.shape->meanSpacing) / 2;
    bool isTangled = false;
    for (const std::uint32_t corner : own.shape->facets.corners) {
      const Vec3 point = own.surface.points()[corner];
      if (squaredDistance(other.surface.bounds(), point) > reach_ * reach_) continue;
      probe_ = isSelf() ? &own.shape->points[corner] : nullptr;
      forEachFacing(other, point, [&](const Facing& facing, std::uint32_t facet) {
        // A corner that would be pushed further out of its own body has come in from the far side.
        if (maybeTangled && !isSelf() && facing.distance < pair_.thickness / 10)
          isTangled |=
              facing.distance < -deep || dot(facing.normal, outwardAt(own.surface, corner)) > 0.3;
        const std::uint64_t name = nameOf(kind, corner, facet);
        kind == PairFeature::CornerOfA
            ? add(FacetPoint::at(corner), facing.point, facing.normal, name)
            : add(facing.point, FacetPoint::at(corner), -facing.normal, name);
      });
      if (isTangled) return false;
    }
    return true;
  }

  /// Calls `visit(edge, name, facet)` for those of the facets whose bounds overlap the box.
  template <class Visit>
  static void forEachEdge(const AwakeBody& body, const Bounds& box, Visit visit) {
    body.surface.forEachFacetIn(box, [&](const Facet& facet, std::uint32_t index) {
      for (std::uint32_t side = 0; side < 3; ++side) {
        if ((facet.ownEdges >> side & 1) != 0 && !body.tears.isTorn(facet.edge(side)))
          visit(facet.edge(side), 3 * index + side, facet);
      }
    });
  }

  void findAtEdges(const AwakeBody& b) {
    const std::span<const Vec3> ofA = a_.surface.points();
    const std::span<const Vec3> ofB = b.surface.points();
    forEachEdge(
        a_, widened(b.surface.bounds(), reach_),
        [&](Link one, std::uint32_t name, const Facet& facet) {
          Bounds box{ofA[one[0]], ofA[one[0]]};
          box.include(ofA[one[1]]);
          const Vec3 u = ofA[one[1]] - ofA[one[0]];
          forEachEdge(
              b, widened(box, reach_),
              [&](Link other, std::uint32_t otherName, const Facet& otherFacet) {
                if (isSelf() && (otherName <= name || other[0] == one[0] || other[0] == one[1] ||
                                 other[1] == one[0] || other[1] == one[1]))
                  return;
                const Vec3 v = ofB[other[1]] - ofB[other[0]];
                const Vec3 offset = ofB[other[0]] - ofA[one[0]];
                Vec3 normal = cross(u, v);
                const double squared = dot(normal, normal);
                if (!(squared > 1e-4 * dot(u, u) * dot(v, v)))
                  return;  // Their ends hold parallel ones.
                const double s = dot(cross(offset, v), normal) / squared;
                const double t = dot(cross(offset, u), normal) / squared;
                if (!(s > 0 && s < 1 && t > 0 && t < 1)) return;
                normal = normal / std::copysign(std::sqrt(squared), -dot(offset, normal));
                if (-dot(offset, normal) > reach_) return;
                // An edge that is inside a solid must not be kept there.
                if ((b.shape->isClosedSolid && dot(normal, b.surface.normalOf(otherFacet)) < 0) ||
                    (a_.shape->isClosedSolid && dot(normal, a_.surface.normalOf(facet)) > 0))
                  return;
                add(FacetPoint::along(one, s), FacetPoint::along(other, t), normal,
                    nameOf(PairFeature::Edges, name, otherName));
              });
        });
  }

  void add(const FacetPoint& onA, const FacetPoint& onB, Vec3 normal, std::uint64_t feature) {
    const std::vector<Vec3>& rest = a_.shape->points;
    if (isSelf() && isWithin(onA.among(rest) - onB.among(rest), kNeighbourhood * pair_.thickness))
      return;
    pair_.contacts.add([&](SoftContact& contact) {
      contact.normal = normal;
      contact.distance = pair_.thickness;
      contact.point = onA.among(a_.surface.points()) - normal * a_.radius;
      contact.grip = pair_.grip;
      contact.feature = feature;
      contact.addSide(onA, 1, a_.nodes);
      contact.addSide(onB, -1, pair_.guest != nullptr ? pair_.guest->node() : pair_.b->nodes);
      const double ofB = pair_.guest != nullptr ? pair_.guest->node().inverseMass(0)
                                                : pair_.b->inverseMasses[onB.corners[0]];
      return isMobile(contact, onA, ofB);
    });
  }

  SoftPair& pair_;
  const AwakeBody& a_;
  const double reach_;
  const Vec3* probe_ = nullptr;  // Where the corner rests whose own body is being searched.
};

}  // namespace

double SoftPair::closingSpeed() const {
  if (guest == nullptr) return lengthOf(a->drift - b->drift) + a->spread + b->spread;
  double ofTurning = 0;
  for (const GuestPart& part : guest->parts)
    ofTurning = std::max(ofTurning, part.speedAt(guest->spin));
  const SoftNodes node = guest->node();
  return lengthOf(node.velocity(0) - a->drift) + lengthOf(node.vector(kKick, 0)) + a->spread +
         ofTurning;
}

ContactSet::Sides SoftPair::sides(double h, double mostPush) const {
  return {a->nodes, guest != nullptr ? guest->node() : b->nodes, guest, thickness, h, mostPush};
}

void SoftPair::findWithSolid(double travel) {
  contacts.slack = kInfinity;
  for (std::uint32_t index = 0; index < guest->parts.size(); ++index) {
    const GuestPart& part = guest->parts[index];
    const double margin =
        kSolidMargin * std::min(std::max(thickness, a->shape->meanSpacing / 4), part.size);
    const double gap =
        separationOf(a->surface.bounds(), part.placed().bounds()) - thickness - travel;
    contacts.slack = std::min(contacts.slack, std::max(margin, gap));
    if (gap <= margin) PairSearch(*this, thickness + margin + travel).findWithPart(index);
  }
  contacts.inheritForces();
}

FIELDSTEP_FLATTEN void SoftPair::findContacts(double travel) {
  contacts.clear();
  if (isWithSolid()) return findWithSolid(travel);
  parting = {};
  contacts.slack = kPairMargin * thickness;
  const double reach = thickness + contacts.slack + travel;
  const Vec3 center = guest != nullptr ? guest->node().position(0) : Vec3{};
  const double separation = separationOf(
      a->surface.bounds(), guest != nullptr ? Bounds{center, center} : b->surface.bounds());
  if (!(separation <= reach)) {
    contacts.slack = separation - thickness - travel;
  } else if (guest != nullptr) {
    PairSearch(*this, reach).findWithBall();
  } else if (!PairSearch(*this, reach).findWithBody()) {
    contacts.clear();
    // Bodies on one spot part sideways, and each later one a little differently.
    const Vec3 aside{1, 0, static_cast<double>(b->entry->firstId * 7 % 11) / 5 - 1};
    const Vec3 offset = Bulk(*a).center - Bulk(*b).center + aside * (thickness / 1000);
    parting = unitOr(offset, {1, 0, 0});
  }
  contacts.inheritForces();
}

void SoftPair::part(double h, double mostSpeed) const {
  const Bulk ofA(*a);
  const Bulk ofB(*b);
  const double speed =
      std::min(std::min(a->shape->size, b->shape->size) / kSecondsToUntangle, mostSpeed);
  const double lack = speed - dot(ofA.velocity - ofB.velocity, parting);
  if (!(lack > 0)) return;
  const auto speedUp = [&](const AwakeBody& body, double gain) {
    for (std::size_t node = 0; node < body.size(); ++node) {
      if (body.nodes.inverseMass(node) != 0)
        body.nodes.strike(node, parting * (gain / body.nodes.inverseMass(node)), h);
    }
  };
  speedUp(*a, lack * ofB.mass / (ofA.mass + ofB.mass));
  speedUp(*b, -lack * ofA.mass / (ofA.mass + ofB.mass));
}

}  // namespace fieldstep::detail
