#include "cli/src/replay/selection.h"

#include <cmath>

#include "cli/src/replay/budget.h"
#include "cli/src/replay/thinning.h"

namespace fieldstep::cli {
namespace {

/// A crowd loses members before they are made coarser than this.
constexpr std::size_t kFewestSoftVertices = 200;

Shown shownOf(const World& world, const detail::Row& row) {
  const BodyDef body = world.body(row.body);
  Shown shown{row.body, body.radius, body.groups, static_cast<std::uint32_t>(row.id)};
  if (!world.isRigid(row.body)) return shown;
  for (const Collider& collider : world.colliders(row.body)) {
    if (const auto* sphere = std::get_if<Sphere>(&collider.shape)) shown.radius = sphere->radius;
  }
  return shown;
}

/// A bound on how many of its particles live at once, up to that step.
std::size_t peakOf(const Emitter& emitter, double dt, std::uint64_t lastStep) {
  const double seconds = std::min(emitter.lifetime + dt, static_cast<double>(lastStep) * dt);
  return static_cast<std::size_t>(std::min(std::ceil(emitter.rate * seconds), 1e15));
}

ThinMesh thinRope(std::size_t count, std::size_t mostVertices) {
  const std::size_t kept = std::min(count, mostVertices);
  ThinMesh rope;
  rope.isCoarser = kept < count;
  for (std::size_t i = 0; kept >= 2 && i < kept; ++i) {
    rope.sources.push_back(static_cast<std::uint32_t>(i * (count - 1) / (kept - 1)));
  }
  return rope;
}

}  // namespace

Selection::Selection(detail::Rows& rows, const detail::Schedule& schedule, std::size_t mostPoints)
    : softShapes_(kSoftShapeBytes) {
  const World& world = rows.world();
  const std::vector<detail::Group>& groups = rows.loaded().groups;
  const std::vector<EmitterHandle>& emitters = rows.loaded().scene.emitters;
  const std::size_t firstEmitter = groups.size() - emitters.size();

  std::vector<std::size_t> wants(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    wants[i] = i < firstEmitter ? groups[i].instances * groups[i].bodiesEach
                                : peakOf(world.emitter(emitters[i - firstEmitter]),
                                         world.settings().dt, schedule.last);
  }
  const std::vector<std::size_t> shares = shareOut(wants, mostPoints);

  for (std::size_t i = 0; i < firstEmitter; loadedRows_ += wants[i++]) {
    const auto group = rows.current().subspan(loadedRows_, wants[i]);
    if (!group.empty() && world.softBodyOf(group[0].body) != SoftBodyHandle{}) {
      pickSoftBodies(world, group, groups[i].instances, shares[i]);
    } else {
      pickBodies(world, group, shares[i]);
    }
  }
  emittedFractions_.resize(groups.size());
  for (std::size_t i = firstEmitter; i < groups.size(); ++i) {
    if (wants[i] == 0) continue;
    emittedFractions_[i] = static_cast<double>(shares[i]) / static_cast<double>(wants[i]);
    mostEmitted_ += shares[i];
  }
}

void Selection::pickBodies(const World& world, std::span<const detail::Row> group,
                           std::size_t share) {
  for (const std::size_t pick : spreadPicks(share, group.size())) {
    lasting_.push_back(shownOf(world, group[pick]));
  }
  bodies_.shown += share;
  bodies_.all += group.size();
}

void Selection::pickSoftBodies(const World& world, std::span<const detail::Row> group,
                               std::size_t instances, std::size_t share) {
  softBodies_.all += instances;
  const SoftShape shape = world.softShape(world.softBodyOf(group[0].body));
  const std::size_t each = group.size() / instances;
  const std::size_t mostVertices =
      std::min({std::max(share / instances, kFewestSoftVertices), share, kMostMeshVertices / 2});
  const ThinMesh mesh = std::holds_alternative<Rope>(shape.form())
                            ? thinRope(each, mostVertices)
                            : thinMesh(shape.points(), shape.triangles(), mostVertices);
  if (mesh.sources.empty()) return;
  const std::size_t count = std::min(instances, share / mesh.sources.size());
  if (!softShapes_.add({{"count", count},
                        {"vertices", mesh.sources.size()},
                        {"triangles", packed(mesh.triangles)},
                        {"faceted", std::holds_alternative<Block>(shape.form())}})) {
    return;
  }
  for (const std::size_t pick : spreadPicks(count, instances)) {
    for (const std::uint32_t source : mesh.sources) {
      lasting_.push_back(shownOf(world, group[pick * each + source]));
    }
  }
  softBodies_.shown += count;
  hasCoarserShape_ |= mesh.isCoarser;
}

std::vector<Shown> Selection::emitted(detail::Rows& rows) {
  const auto alive = rows.current().subspan(loadedRows_);
  std::vector<Shown> shown;
  for (const detail::Row& row : alive) {
    if (shown.size() < mostEmitted_ && evenFraction(row.instance) < emittedFractions_[row.group]) {
      shown.push_back(shownOf(rows.world(), row));
    }
  }
  if (alive.size() >= emittedAtPeak_.all) emittedAtPeak_ = {shown.size(), alive.size()};
  return shown;
}

void Selection::describe(Json& page, Omissions& omissions) const {
  std::vector<float> radii(bodies_.shown);
  for (std::size_t i = 0; i < radii.size(); ++i) radii[i] = toFloat(lasting_[i].radius);
  page["radii"] = packed(radii);
  page["soft"] = softShapes_.items();
  page["lasting"] = lasting_.size();

  omissions.count(bodies_.shown, bodies_.all, "bodies");
  omissions.count(emittedAtPeak_.shown, emittedAtPeak_.all, "emitted bodies, at their peak");
  omissions.count(softBodies_.shown, softBodies_.all, "soft bodies");
  if (hasCoarserShape_) omissions.add("soft bodies with fewer vertices");
}

}  // namespace fieldstep::cli
