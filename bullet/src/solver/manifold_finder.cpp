#include "bullet/src/solver/manifold_finder.h"

#include <string>

#include "bullet/src/convert.h"
#include "geometry/src/convex_parts.h"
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
  if (b.triangles == nullptr) return visit(b.placed(), 0);

  const PlacedConvex a{&pair.a->convex,
                       transposeTimes(b.axes, pair.a->pose.position - b.pose.position),
                       axesOf(composed(inverseOf(b.pose.rotation), pair.a->pose.rotation))};
  const Vec3 move = transposeTimes(b.axes, outlook.move);
  Bounds path = widened(a.bounds(), outlook.margin);
  path.include({path.min + move, path.max + move});
  const auto isNear = [&](const Bounds& bounds) { return overlap(bounds, path); };
  b.triangles->tree().forEach(isNear, [&](std::uint32_t triangle) {
    Vec3 corners[3];
    std::ranges::transform(b.triangles->cornersOf(triangle), corners,
                           [&](std::uint32_t one) { return b.triangles->vertices()[one]; });
    const Convex convex = Convex::ofTriangle(corners);
    visit(PlacedConvex{&convex, b.pose.position, b.axes}, triangle);
  });
}

/// Whether the contact is on an internal edge: its normal leans over a neighbouring triangle.
bool isOnInnerEdge(const Pair& pair, const Manifold& manifold) {
  const Part& mesh = *pair.b;
  const double probe = marginOf(pair.a->size());
  const Vec3 normal = transposeTimes(mesh.axes, manifold.normal);
  const Vec3 near = transposeTimes(
      mesh.axes, pair.a->pose.position + manifold.onB(manifold.room[0]) - mesh.pose.position);
  const PointProximity off = mesh.triangles->nearest(near).proximity;
  const Vec3 onMesh = near - off.normal * off.distance;
  return mesh.triangles->nearest(onMesh + normal * probe).proximity.distance < probe * kSameNormal;
}

/// Whether the plane of the floor's manifold already keeps A from the pair's B.
bool liesFlush(const Pair& pair, const PersistentManifold& floor) {
  if (pair.manifolds.front().normal.dot(floor.normal) > kSameNormal) return false;
  const Vec3 up = fromBullet(floor.normal);
  const double top = dot(pair.b->placed().support(up), up) + pair.b->convex.rounding();
  const double bottom = dot(pair.a->placed().support(-up), up) - pair.a->convex.rounding();
  const double level = floor.points().front().onB.dot(floor.normal);
  return top <= level + pair.slop() && bottom >= level - marginOf(pair.a->size());
}

}  // namespace

void ManifoldFinder::beginSubstep(double seconds) {
  seconds_ = seconds;
  ++substep_;
}

Outlook ManifoldFinder::outlookOf(const Pair& pair) {
  const Part& a = *pair.a;
  const Part& b = *pair.b;
  Outlook outlook;
  outlook.slop = pair.slop();
  outlook.margin = marginOf(std::min(a.size(), b.size())) + a.swing(seconds_);
  btVector3 velocityOfB = b.body->solved.velocity;
  if (b.body->isDynamic()) {
    outlook.margin += b.swing(seconds_);
  } else {  // B may be huge, so only its motion near A counts.
    velocityOfB = b.body->solved.at(b.body->armTo(toBullet(a.body->stance.center.position)));
    outlook.margin += a.radius * std::min(b.body->solved.spin.length() * seconds_, 1.0);
  }
  outlook.move = fromBullet(a.body->solved.velocity - velocityOfB) * seconds_;

  const double foresight = b.body->isDynamic() ? foresightOf(a) + foresightOf(b) : kInfinity;
  if (lengthOf(outlook.move) <= foresight) return outlook;
  outlook.move = outlook.move * (foresight / lengthOf(outlook.move));
  if (!std::exchange(warnedOfSpeed_, true)) {
    warn("bodies " + std::to_string(pair.first->id) + " and " + std::to_string(pair.second->id) +
         " move further in a substep than their CCD modes look ahead, so they may pass through "
         "each other. Give the faster one swept CCD, or use more substeps");
  }
  return outlook;
}

void ManifoldFinder::lookAt(Pair& pair, const PlacedConvex& b, std::uint32_t triangle,
                            Outlook outlook) {
  const auto before =
      std::ranges::lower_bound(earlier_, triangle, {}, &PersistentManifold::triangle);
  const bool isKnown = before != earlier_.end() && before->triangle == triangle;
  if (isKnown) outlook.hint = fromBullet(before->normal);
  const Manifold found = manifoldOf(pair.a->placed(), b, outlook);
  if (found.count == 0) return;
  if (pair.b->triangles != nullptr && found.distance > -marginOf(pair.a->size()) &&
      isOnInnerEdge(pair, found))
    return;
  pair.manifolds.emplace_back(found, pair.a->pose.position, triangle);
  pair.isUnsolved = true;
  if (isKnown) pair.manifolds.back().inherit(*before);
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
    forEachConvexOfB(pair, outlook, [&](const PlacedConvex& b, std::uint32_t triangle) {
      const std::span<const PersistentManifold> found(pair.manifolds.data(), known);
      if (!std::ranges::binary_search(found, triangle, {}, &PersistentManifold::triangle)) {
        lookAt(pair, b, triangle, outlook);
      }
    });
    std::ranges::sort(pair.manifolds, {}, &PersistentManifold::triangle);
  }
  pair.isLinked = !pair.manifolds.empty();
  return pair.manifolds.size() != known;
}

void ManifoldFinder::sense(Pair& pair) {
  Outlook outlook = outlookOf(pair);
  outlook.margin = outlook.slop;
  forEachConvexOfB(pair, outlook, [&](const PlacedConvex& b, std::uint32_t /*triangle*/) {
    PlacedConvex a = pair.a->placed();
    Separation nearest;
    const auto gapAt = [&](double along) {
      a.position = pair.a->pose.position + outlook.move * along;
      nearest = separationOf(a, b, nearest.normal);
      return PointProximity{nearest.normal, nearest.distance - outlook.slop / 2};
    };
    if (!approach(gapAt, outlook.move, 1, outlook.slop / 2).arrives) return;
    const auto [normal, distance, onA] = nearest;
    pair.noteMeeting(toBullet(onA), toBullet(onA - normal * distance), toBullet(normal), 0);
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
             std::ranges::any_of(floor->manifolds, [&](const PersistentManifold& manifold) {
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
