#include "kernel/src/soft/collider_search.h"

#include "kernel/src/soft/facet_probe.h"

namespace fieldstep::detail {
namespace {

/// As a share of the radius, or of a quarter of the spacing if that is more.
constexpr double kMargin = 0.4;
/// As a share of the spacing. A plane's contacts hold however far a particle slides.
constexpr double kMarginOfPlanes = 0.5;
/// As a share of the radius. An edge or a face that is no nearer than its corners by this much is
/// held well enough by them.
constexpr double kLeastDent = 0.05;

}  // namespace

class ColliderSearch::Pass {
 public:
  Pass(ColliderSearch& scratch, const Moment& moment, AwakeBody& body)
      : nearby_(scratch.nearby_),
        planes_(scratch.planes_),
        clearances_(scratch.clearances_),
        moment_(moment),
        body_(body),
        nodes_(body.nodes),
        margin_(kMargin * std::max(body.radius, body.shape->meanSpacing / 4)) {}

  void find(const Obstacles& obstacles) {
    const double speed = lengthOf(body_.drift) + body_.spread;
    const double wideMargin = std::max(margin_, body_.shape->meanSpacing * kMarginOfPlanes);
    const double lookahead = wideMargin + 1.5 * speed * moment_.restOfStep;
    listNearby(obstacles, body_.radius + lookahead);
    const auto isPlane = [](const Nearby& one) { return one.obstacle.planeNormal() != Vec3{}; };
    const bool arePlanes = std::ranges::all_of(nearby_, isPlane);
    if (arePlanes) margin_ = wideMargin;
    const double travel = (speed + body_.colliderSpeed) * moment_.cycle;
    body_.withColliders.slack = (nearby_.empty() ? lookahead : margin_) - travel;
    if (nearby_.empty()) return;

    clearances_.assign(arePlanes ? 0 : body_.size(), kInfinity);
    if (nearby_.size() == 1 && nearby_.front().planeNormal != Vec3{})
      return findOnFloor(nearby_.front());
    for (std::uint32_t particle = 0; particle < body_.size(); ++particle) findAt(particle);
    reach_ = body_.radius + margin_ + travel;
    for (const Nearby& nearby : nearby_) {
      if (!isPlane(nearby)) findOnFacets(nearby);
    }
  }

 private:
  void listNearby(const Obstacles& obstacles, double reach) {
    Bounds own;
    for (std::size_t particle = 0; particle < body_.size(); ++particle)
      own.include(nodes_.position(particle));
    const Bounds bounds = widened(own, reach);
    nearby_.clear();
    body_.colliderSpeed = 0;
    body_.isCarried = false;
    obstacles.forEach(
        [&](const Bounds& other) { return overlap(bounds, other); },
        [&](const Obstacle& one) {
          if (one.contact().sensor || !canMeet(body_.traits, one.contact())) return;
          const Vec3 normal = one.movement == nullptr ? one.planeNormal() : Vec3{};
          if (liesInFront(bounds, one.collider->query.pose.position, normal)) return;
          nearby_.push_back({one, gripBetween(body_.traits, traitsOf(one.contact(), {})), normal});
          if (one.movement == nullptr) return;
          const double arm = lengthOf(own.min - one.movement->center) + lengthOf(own.max - own.min);
          const double move = lengthOf(one.movement->shift) + arm * one.movement->angle;
          body_.colliderSpeed = std::max(body_.colliderSpeed, move / moment_.substep);
        });
    std::ranges::sort(nearby_, {}, [](const Nearby& one) { return one.obstacle.rank(); });
  }

  /// How far the collider's point there has come since the substep began.
  Vec3 shiftOf(const Nearby& nearby, Vec3 point) const {
    return nearby.obstacle.moveAt(point) * (moment_.elapsed / moment_.substep);
  }

  /// `place` is where the body's point is, and `point` where the collider's was.
  FIELDSTEP_INLINE void add(const Nearby& nearby, const FacetPoint& own, Vec3 place, Vec3 normal,
                            double gap, Vec3 point, bool isPinched = false) {
    body_.withColliders.add([&](SoftContact& contact) {
      contact.normal = normal;
      contact.distance = dot(normal, place) - gap;
      contact.point = point;
      contact.grip = nearby.grip;
      contact.collider = nearby.obstacle.collider;
      contact.isPinched = isPinched;
      contact.addSide(own, 1, nodes_);
      if (const Movement* movement = nearby.obstacle.movement) {
        contact.surfaceVelocity = movement->alongSurface(point, normal) / moment_.substep;
        body_.isCarried |= gap < body_.radius * kSkin;
      }
      return contact.inverseMass > 0;
    });
  }

  Vec3 moveOf(std::uint32_t particle) const {
    return (nodes_.velocity(particle) + nodes_.vector(kKick, particle) * cycleShare_) *
           moment_.cycle;
  }

  /// For a plane that stands still.
  std::optional<ContactPlane> contactPlaneWith(const Nearby& plane, std::uint32_t particle) const {
    const Vec3 normal = plane.planeNormal;
    const Vec3 position = nodes_.position(particle);
    const double height = dot(position - plane.obstacle.collider->query.pose.position, normal);
    if (!(height + std::min(dot(moveOf(particle), normal), 0.0) <= body_.radius + margin_))
      return std::nullopt;
    return ContactPlane{normal, position - normal * height, height - body_.radius};
  }

  /// The commonest case by far has no planes to choose among.
  void findOnFloor(const Nearby& floor) {
    for (std::uint32_t particle = 0; particle < body_.size(); ++particle) {
      const std::optional<ContactPlane> plane = contactPlaneWith(floor, particle);
      if (plane && !body_.isHeld(particle))
        add(floor, FacetPoint::at(particle), nodes_.position(particle), plane->normal, plane->gap,
            plane->point);
    }
  }

  void findAt(std::uint32_t particle) {
    const double radius = body_.radius;
    const Vec3 position = nodes_.position(particle);
    const Vec3 move = moveOf(particle);
    planes_.clear();
    for (std::uint32_t index = 0; index < nearby_.size(); ++index) {
      const Nearby& nearby = nearby_[index];
      const PlacedCollider& collider = *nearby.obstacle.collider;
      if (nearby.planeNormal != Vec3{}) {
        if (const auto plane = contactPlaneWith(nearby, particle))
          planes_.push_back({*plane, nearby.obstacle, index});
        continue;
      }
      Bounds swept{position, position};
      swept.include(position + move);
      if (!overlap(widened(swept, radius + margin_), collider.bounds)) continue;
      const Vec3 ofCollider = nearby.obstacle.moveAt(position) * cycleShare_;
      const Path path{position - shiftOf(nearby, position), move - ofCollider, radius};
      RelativePath(path, {&collider}, margin_).forEachContactPlane(margin_, [&](ContactPlane one) {
        one.arrival = 0;  // The nearest comes first, and shields those behind it.
        planes_.push_back({one, nearby.obstacle, index});
      });
    }
    if (planes_.empty() || body_.isHeld(particle)) return;

    planes_.resize(choosePlanes(planes_, radius));
    std::ranges::sort(planes_, {}, &FixedContacts::Constraint::colour);
    for (const FixedContacts::Constraint& plane : planes_) {
      if (plane.colour == FixedContacts::kMostPlanes) break;
      // Friction holds it in a wedge of up to twice its own angle.
      const double friction = std::min(nearby_[plane.owner].grip.staticFriction, 0.7);
      const double opposed = (friction * friction - 1) / (friction * friction + 1) + 1e-6;
      const bool isPinched = std::ranges::any_of(planes_, [&](const ContactPlane& other) {
        return other.gap < 0 && dot(other.normal, plane.normal) < opposed;
      });
      add(nearby_[plane.owner], FacetPoint::at(particle), position, plane.normal, plane.gap,
          plane.point, isPinched);
      if (!clearances_.empty())
        clearances_[particle] = std::min(clearances_[particle], plane.gap + radius);
    }
  }

  /// A facet, in a collider's frame.
  struct PlacedFacet : FacetProbe {
    const Facet& facet;
    const Nearby& nearby;
  };

  void findOnFacets(const Nearby& nearby) {
    const PlacedCollider& collider = *nearby.obstacle.collider;
    const Bounds around = widened(collider.bounds, reach_);
    body_.fitSurface();
    body_.surface.forEachFacetIn(around, [&](const Facet& facet, std::uint32_t) {
      const auto isHeld = [&](std::uint32_t corner) { return body_.isHeld(corner); };
      if (std::ranges::any_of(facet.corners, isHeld) || body_.tears.isTorn(facet.corners)) return;
      PlacedFacet placed{{}, facet, nearby};
      Bounds box;
      for (std::size_t corner = 0; corner < 3; ++corner) {
        const Vec3 point = body_.surface.points()[facet.corners[corner]];
        box.include(placed.corners[corner] =
                        pointInShape(collider.query, point - shiftOf(nearby, point)));
      }
      box = widened(box, reach_);
      forEachPart(
          collider.query, [&](const Bounds& other) { return overlap(box, other); },
          [&](const ConvexPart& part) { findBetween(placed, part); });
    });
  }

  void findBetween(PlacedFacet& placed, const ConvexPart& part) {
    if (!placed.mayReach(part, reach_)) return;
    bool isCurved = false;
    for (std::size_t from = 0; from < 3; ++from) {
      if (!placed.isCurvedAlong(from)) continue;
      isCurved = true;
      if ((placed.facet.ownEdges >> from & 1) == 0 && !body_.tears.list()) continue;
      if (const auto nearest = placed.findOnEdge(part, from)) {
        addIfDent(placed, FacetPoint::along(placed.facet.edge(from), nearest->share),
                  nearest->normal, nearest->distance);
      }
    }
    if (isCurved && placed.slopesInward && placed.facet.isTriangle()) findOnFace(placed, part);
  }

  /// For a tip or a small collider, by projecting from each onto the other in turn.
  void findOnFace(const PlacedFacet& placed, const ConvexPart& part) {
    constexpr int kProjections = 6;
    const auto& [a, b, c] = placed.corners;
    FacetPoint own{{0, 1, 2}, {1.0 / 3, 1.0 / 3, 1.0 / 3}};
    Vec3 tip;
    PointProximity near;
    for (int left = kProjections; left != 0; --left) {
      near = part.proximityTo(own.among(placed.corners));
      tip = own.among(placed.corners) - near.normal * near.distance;
      own.weights = nearestOnTriangle(a, b, c, tip);
    }
    Vec3 normal = cross(b - a, c - a);
    normal = normal / std::copysign(lengthOf(normal), dot(normal, near.normal));
    if (std::ranges::min(own.weights) < FacetProbe::kLeastWeight ||
        !(dot(normal, near.normal) > FacetProbe::kFlat))
      return;
    addIfDent(placed, {placed.facet.corners, own.weights}, normal, dot(normal, a - tip));
  }

  /// The normal is in the collider's frame.
  void addIfDent(const PlacedFacet& placed, const FacetPoint& own, Vec3 normal, double distance) {
    double least = reach_;
    for (const std::uint32_t corner : own.corners)
      least = std::min(least, clearances_[corner] - body_.radius * kLeastDent);
    if (!(distance < least)) return;
    const Vec3 place = own.among(body_.surface.points());
    normal = vectorInWorld(placed.nearby.obstacle.collider->query, normal);
    add(placed.nearby, own, place, normal, distance - body_.radius, place - normal * distance);
  }

  std::vector<Nearby>& nearby_;
  std::vector<FixedContacts::Constraint>& planes_;
  std::vector<double>& clearances_;
  const Moment& moment_;
  AwakeBody& body_;
  const SoftNodes nodes_;
  double margin_;
  const double cycleShare_ = moment_.cycle / moment_.substep;
  double reach_ = 0;  // Of a facet.
};

void ColliderSearch::find(const Obstacles& obstacles, const Moment& moment, AwakeBody& body) {
  body.withColliders.clear();
  Pass(*this, moment, body).find(obstacles);
}

}  // namespace fieldstep::detail
