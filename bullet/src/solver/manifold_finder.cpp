#include "bullet/src/solver/manifold_finder.h"

#include <string>

#include "bullet/src/convert.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail::bullet {
namespace {

/// The cosine of 0.8 degrees.
constexpr double kSamePlane = 0.9999;

/// How far ahead a part looks for other dynamic bodies, in metres per substep.
double foresightOf(const Part& part) {
  const Ccd& ccd = part.body->ccd;
  if (ccd.mode == CcdMode::Swept) return kInfinity;
  return std::max(2 * part.size(), ccd.mode == CcdMode::Speculative ? ccd.predictionDistance : 0);
}

/// Whether one of the pair's manifolds already does the work of `found`. A convex B needs only one.
bool hasLike(const Pair& pair, const PersistentManifold& found) {
  return std::ranges::any_of(pair.manifolds, [&](const PersistentManifold& known) {
    const double step = (found.room[0].onB - known.room[0].onB).dot(known.normal);
    return pair.b->triangles == nullptr ||
           (known.normal.dot(found.normal) > kSamePlane && step < marginOf(pair.a->size()));
  });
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
  if (!pair.manifolds.empty()) outlook.hint = fromBullet(pair.manifolds.front().normal);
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

bool ManifoldFinder::keep(Pair& pair, std::span<const SurfaceManifolds::Found> found) {
  earlier_.clear();
  const bool isFirst = std::exchange(pair.lookedAt, substep_) != substep_;
  if (isFirst) {
    earlier_.assign(pair.manifolds.begin(), pair.manifolds.end());
    pair.manifolds.clear();
  }
  const std::size_t known = pair.manifolds.size();
  for (const SurfaceManifolds::Found& one : found) {
    const PersistentManifold manifold(one.manifold, pair.a->position());
    if (isFirst || !hasLike(pair, manifold)) pair.manifolds.push_back(manifold);
  }
  pair.isLinked = !pair.manifolds.empty();
  if (pair.manifolds.size() == known) return false;

  for (const PersistentManifold& old : earlier_) {
    std::ranges::max_element(pair.manifolds, {}, [&](const PersistentManifold& heir) {
      return heir.normal.dot(old.normal);
    })->inherit(old);
  }
  pair.isUnsolved = true;
  return true;
}

bool ManifoldFinder::lookBetweenBodies(Pair& pair) {
  if (hasLookedAt(pair) && !pair.manifolds.empty()) return false;
  const SurfaceManifolds::Found found{
      manifoldOf(pair.a->placed(), pair.b->placed(), outlookOf(pair))};
  return keep(pair, {&found, found.manifold.count != 0 ? 1U : 0U});
}

/// The pairs have one part as their A. The kernel needs them together, to tell a seam from an edge.
bool ManifoldFinder::lookAtSurfaces(std::span<Pair* const> pairs) {
  const Part& solid = *pairs.front()->a;
  surfaces_.begin(solid.placed(), solid.size());
  for (const Pair* pair : pairs) surfaces_.add(pair->b->query, outlookOf(*pair));
  const std::span<const SurfaceManifolds::Found> found = surfaces_.finish();
  bool isNew = false;
  auto next = found.begin();
  for (std::uint32_t index = 0; index < pairs.size(); ++index) {
    const auto end =
        std::ranges::upper_bound(next, found.end(), index, {}, &SurfaceManifolds::Found::collider);
    isNew |= keep(*pairs[index], {std::exchange(next, end), end});
  }
  return isNew;
}

bool ManifoldFinder::look(std::span<Pair* const> pairs) {
  bool isNew = false;
  fixed_.clear();
  for (Pair* pair : pairs) {
    if (!hasLookedAt(*pair)) pair->findParts();
    if (pair->a == nullptr || pair->isSensor()) {
      keep(*pair, {});
    } else if (pair->b->body->isDynamic()) {
      isNew |= lookBetweenBodies(*pair);
    } else {
      fixed_.push_back(pair);
    }
  }
  std::ranges::sort(fixed_, {}, [](const Pair* pair) {
    return std::tuple(pair->a->body->id, pair->a->index, pair->b->body->id, pair->b->index);
  });
  for (auto next = fixed_.begin(); next != fixed_.end();) {
    const auto end =
        std::find_if(next, fixed_.end(), [&](const Pair* pair) { return pair->a != (*next)->a; });
    isNew |= lookAtSurfaces({std::exchange(next, end), end});
  }
  return isNew;
}

void ManifoldFinder::sense(Pair& pair) {
  Outlook outlook = outlookOf(pair);
  outlook.margin = outlook.slop;
  surfaces_.begin(pair.a->placed(), pair.a->size());
  surfaces_.add(pair.b->query, outlook);
  for (const SurfaceManifolds::Found& found : surfaces_.finish()) {
    if (!found.manifold.comesWithin(outlook.slop, outlook.move)) continue;
    const PersistentManifold met(found.manifold, pair.a->position());
    pair.noteMeeting(met.room[0].onA, met.room[0].onB, met.normal, 0);
  }
}

}  // namespace fieldstep::detail::bullet
