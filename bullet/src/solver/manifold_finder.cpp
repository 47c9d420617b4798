#include "bullet/src/solver/manifold_finder.h"

#include <string>

#include "bullet/src/convert.h"
#include "geometry/src/mesh_data.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail::bullet {
namespace {

/// The cosine of a quarter of a degree.
constexpr double kSameNormal = 1 - 1e-5;

/// How far ahead a part looks for other dynamic bodies, in metres per substep.
double foresightOf(const Part& part) {
  const Ccd& ccd = part.body->ccd;
  if (ccd.mode == CcdMode::Swept) return kInfinity;
  return std::max(2 * part.size(), ccd.mode == CcdMode::Speculative ? ccd.predictionDistance : 0);
}

/// Calls `visit(PlacedConvex, triangle)` for B, or for its triangles near A's path.
template <class Visit>
void forEachConvexOfB(const Pair& pair, const Outlook& outlook, Visit visit) {
  const Part& b = *pair.b;
  if (b.convex) return visit(PlacedConvex{*b.convex, b.frame}, 0);

  struct Visitor final : btTriangleCallback {
    Visitor(const btTransform& place, Visit& call) : frame(place), visit(call) {}
    void processTriangle(btVector3* corners, int /*part*/, int triangle) override {
      visit(PlacedConvex{Convex(Corners{corners[0], corners[1], corners[2]}), frame}, triangle);
    }

    const btTransform& frame;
    Visit& visit;
  } visitor(b.frame, visit);
  const Bounds& own = pair.a->convex->bounds();
  btVector3 least;
  btVector3 most;
  btTransformAabb(toBullet(own.min), toBullet(own.max), outlook.margin,
                  b.frame.inverseTimes(pair.a->frame), least, most);
  btDbvtVolume volume = btDbvtVolume::FromMM(least, most);
  volume.SignedExpand(outlook.motion * b.frame.getBasis());
  b.surface->tree.processAllTriangles(&visitor, volume.Mins(), volume.Maxs());
}

/// A first guess at the normal: a triangle's or plane's own on A's side, or else centre to centre.
btVector3 likelyNormal(const Part& a, const PlacedConvex& b) {
  const btVector3 middle = a.frame(toBullet(a.convex->bounds().min + a.convex->bounds().max) / 2);
  const btVector3 offset =
      middle - b.frame(b.shape.support({0, 1, 0}) * !b.shape.normal().isZero());
  if (b.shape.normal().isZero()) {
    return offset.fuzzyZero() ? btVector3(0, 1, 0) : offset.normalized();
  }
  const btVector3 normal = b.frame.getBasis() * b.shape.normal();
  return normal.dot(offset) < 0 ? -normal : normal;
}

/// Whether A stays clear of the triangle's plane. This spares most triangles the distance search.
bool staysInFront(const PlacedConvex& a, const PlacedConvex& triangle, const btVector3& normal,
                  const Outlook& outlook) {
  const double height = (a.support(-normal) - triangle.support(normal)).dot(normal);
  return height + std::min(outlook.motion.dot(normal), 0.0) > outlook.margin;
}

/// Whether the contact is on an internal edge: its normal leans over a neighbouring triangle.
bool isOnInnerEdge(const Part& mesh, const PlacedConvex& triangle, const Gap& gap, double probe) {
  const btVector3 normal = gap.normal * mesh.frame.getBasis();
  if (std::abs(normal.dot(triangle.shape.normal())) > kSameNormal) return false;
  const TriangleTree& tree = MeshData::of(mesh.surface->mesh).tree;
  const Vec3 near = fromBullet(mesh.frame.invXform(gap.onB()));
  const PointProximity off = tree.nearest(near).proximity;  // `near` is off by up to A's inset.
  const Vec3 onMesh = near - off.normal * off.distance;
  return tree.nearest(onMesh + fromBullet(normal * probe)).proximity.distance < probe * kSameNormal;
}

/// Whether the plane of the floor's manifold already keeps A from the pair's B.
bool liesFlush(const Pair& pair, const Manifold& floor) {
  const btVector3& up = floor.normal;
  if (pair.manifolds.front().normal.dot(up) > kSameNormal) return false;
  const double top = PlacedConvex{*pair.b->convex, pair.b->frame}.support(up).dot(up);
  const double bottom = PlacedConvex{*pair.a->convex, pair.a->frame}.support(-up).dot(up);
  const double level = floor.points().front().onB.dot(up);
  return top <= level + pair.slop() && bottom >= level - marginOf(pair.a->size());
}

}  // namespace

void ManifoldFinder::beginSubstep(double seconds, bool isFlat) {
  seconds_ = seconds;
  isFlat_ = isFlat;
  ++substep_;
}

Outlook ManifoldFinder::outlookOf(const Pair& pair) {
  const Part& a = *pair.a;
  const Part& b = *pair.b;
  Outlook outlook{.slop = pair.slop(), .isFlat = isFlat_, .bIsFixed = !b.body->isDynamic()};
  outlook.margin = marginOf(std::min(a.size(), b.size())) + a.swing(seconds_);
  btVector3 velocityOfB = b.body->solved.velocity;
  if (b.body->isDynamic()) {
    outlook.margin += b.swing(seconds_);
  } else {  // B may be huge, so only its motion near A counts.
    velocityOfB = b.body->solved.at(b.body->armTo(toBullet(a.body->stance.center.position)));
    outlook.margin += a.radius * std::min(b.body->solved.spin.length() * seconds_, 1.0);
  }
  outlook.motion = (a.body->solved.velocity - velocityOfB) * seconds_;

  const double foresight = b.body->isDynamic() ? foresightOf(a) + foresightOf(b) : kInfinity;
  if (outlook.motion.length() <= foresight) return outlook;
  outlook.motion *= foresight / outlook.motion.length();
  if (!std::exchange(warnedOfSpeed_, true)) {
    warn("bodies " + std::to_string(pair.first->id) + " and " + std::to_string(pair.second->id) +
         " move further in a substep than their CCD modes look ahead, so they may pass through "
         "each other. Give the faster one swept CCD, or use more substeps");
  }
  return outlook;
}

void ManifoldFinder::lookAt(Pair& pair, const PlacedConvex& b, int triangle,
                            const Outlook& outlook) {
  const PlacedConvex a{*pair.a->convex, pair.a->frame};
  const auto before = std::ranges::lower_bound(earlier_, triangle, {}, &Manifold::triangle);
  const bool isKnown = before != earlier_.end() && before->triangle == triangle;
  const btVector3 likely = likelyNormal(*pair.a, b);
  if (pair.b->surface && staysInFront(a, b, likely, outlook)) return;
  std::optional<Gap> gap = firstApproach(a, b, outlook, isKnown ? before->normal : likely);
  if (!gap) return;
  if (pair.b->surface && isOnInnerEdge(*pair.b, b, *gap, marginOf(pair.a->size()))) {
    // Leave the contact to a neighbouring triangle, unless A is so deep that all might drop it.
    if (gap->distance > -marginOf(pair.a->size()) || b.shape.normal().isZero()) return;
    gap->normal = likely;
  }
  Manifold manifold = maker_.make(a, b, *gap, outlook);
  if (manifold.count == 0) return;
  manifold.triangle = triangle;
  if (isKnown) manifold.inherit(*before);
  pair.manifolds.push_back(manifold);
}

bool ManifoldFinder::look(Pair& pair) {
  earlier_.clear();
  if (std::exchange(pair.lookedAt, substep_) != substep_) {
    pair.findParts();
    earlier_.assign(pair.manifolds.begin(), pair.manifolds.end());
    pair.manifolds.clear();
  }
  const std::size_t known = pair.manifolds.size();
  if (pair.a != nullptr && !pair.isSensor()) {
    const Outlook outlook = outlookOf(pair);
    forEachConvexOfB(pair, outlook, [&](const PlacedConvex& b, int triangle) {
      const std::span<const Manifold> found(pair.manifolds.data(), known);
      if (!std::ranges::binary_search(found, triangle, {}, &Manifold::triangle)) {
        lookAt(pair, b, triangle, outlook);
      }
    });
    std::ranges::sort(pair.manifolds, {}, &Manifold::triangle);
  }
  pair.isLinked = !pair.manifolds.empty();
  return pair.manifolds.size() != known;
}

void ManifoldFinder::sense(Pair& pair) {
  Outlook outlook = outlookOf(pair);
  outlook.margin = outlook.slop;
  forEachConvexOfB(pair, outlook, [&](const PlacedConvex& b, int /*triangle*/) {
    const std::optional<Gap> gap =
        firstApproach({*pair.a->convex, pair.a->frame}, b, outlook, likelyNormal(*pair.a, b));
    if (gap) pair.noteMeeting(gap->onA, gap->onB(), gap->normal, 0);
  });
}

void ManifoldFinder::smoothSeams(std::span<Pair* const> pairs) {
  fixed_.clear();
  for (Pair* pair : pairs) {
    if (!pair->b->body->isDynamic()) fixed_.push_back(pair);
  }
  const auto partOf = [](const Pair* pair) { return std::pair(pair->a->body->id, pair->a->index); };
  std::ranges::sort(fixed_, {}, [&](const Pair* pair) {
    return std::tuple(partOf(pair), pair->b->body->id, pair->b->index);
  });
  for (Pair* pair : fixed_) {
    if (!pair->b->isSolid()) continue;
    const auto hides = [&](const Pair* floor) {
      return floor->b->body->solved == pair->b->body->solved &&
             std::ranges::any_of(floor->manifolds, [&](const Manifold& manifold) {
               return liesFlush(*pair, manifold);
             });
    };
    if (std::any_of(std::ranges::lower_bound(fixed_, partOf(pair), {}, partOf),
                    std::ranges::upper_bound(fixed_, partOf(pair), {}, partOf), hides)) {
      pair->manifolds.clear();
    }
  }
}

}  // namespace fieldstep::detail::bullet
