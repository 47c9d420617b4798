#include "cli/src/replay/selection.h"

#include <cmath>

#include "cli/src/console.h"
#include "cli/src/replay/budget.h"
#include "cli/src/replay/joint_marks.h"
#include "cli/src/replay/thinning.h"

namespace fieldstep::cli {
namespace {

/// A crowd loses members before they are made coarser than this.
constexpr std::size_t kFewestSoftVertices = 200;
constexpr std::size_t kMostNamedGroups = 200;
constexpr std::size_t kLongestGroupName = 100;  // Bytes.

/// A bound on how many of its particles live at once, up to that step.
std::size_t peakOf(const Emitter& emitter, double dt, std::uint64_t lastStep) {
  const double end = std::min(emitter.stopTime, static_cast<double>(lastStep) * dt);
  const double seconds = std::clamp(end - std::max(emitter.startTime, 0.0), 0.0,
                                    std::max(emitter.lifetime, emitter.maxLifetime) + dt);
  return emitter.burst +
         static_cast<std::size_t>(std::min(std::ceil(emitter.rate * seconds), 1e15));
}

/// The soft body whose particles start the rows, if one does.
std::optional<detail::SoftPart> softPartAt(const World& world, std::span<const detail::Row> rows) {
  const SoftBodyHandle body = rows.empty() ? SoftBodyHandle{} : world.softBodyOf(rows[0].body);
  return body ? std::optional(detail::SoftPart(world, body)) : std::nullopt;
}

}  // namespace

Selection::Selection(detail::Rows& rows, const detail::Schedule& schedule, std::size_t mostPoints)
    : softShapes_(kSoftShapeBytes) {
  const World& world = rows.world();
  const std::vector<detail::Group>& groups = rows.loaded().groups;
  const auto& emitters = rows.loaded().emitters;
  const std::size_t firstEmitter = groups.size() - emitters.size();

  std::vector<std::size_t> wants(groups.size());
  std::vector<std::span<const detail::Row>> rowsOfGroups;
  for (std::size_t i = 0, id = 0; i < firstEmitter; ++i) {
    const std::size_t size = groups[i].instances * groups[i].bodiesEach;
    const std::size_t first = rows.placeOf(id);
    const auto group = rows.current().subspan(first, rows.placeOf(id += size) - first);
    const std::optional<detail::SoftPart> soft = softPartAt(world, group);
    wants[i] = soft ? groups[i].instances * soft->vertexCount() : size;
    rowsOfGroups.push_back(group);
  }
  for (std::size_t i = firstEmitter; i < groups.size(); ++i)
    wants[i] = peakOf(emitters[i - firstEmitter].definition, world.settings().dt, schedule.last);
  const std::vector<JointHandle>& joints = rows.loaded().scene.joints;
  allJoints_ = joints.size();
  wants.push_back(kPointsPerJoint * allJoints_);
  const std::vector<std::size_t> shares = shareOut(wants, mostPoints);
  for (const std::size_t pick : spreadPicks(shares.back() / kPointsPerJoint, allJoints_))
    joints_.push_back(joints[pick]);

  for (const detail::Group& group : groups) {
    groups_.push_back(
        {.name = group.name.substr(0, kLongestGroupName), .instances = group.instances});
    if (!group.solid.empty()) groups_.back().solid = models_.add(group);
  }
  for (std::size_t i = 0; i < firstEmitter; ++i) {
    const std::span<const detail::Row> group = rowsOfGroups[i];
    const std::size_t before = lasting_.size();
    const bool isSoft = softPartAt(world, group).has_value();
    if (groups_[i].solid) mostSolids_ += shares[i];
    if (!isSoft && !rows.loaded().scene.sinks.empty()) {
      showInPassing(groups_[i], group.empty() ? Shown{} : shownOf(world, group[0]), shares[i],
                    wants[i]);
      continue;
    }
    lastingRows_ += group.size();
    if (isSoft) {
      groups_[i].kind = "soft";
      pickSoftBodies(world, group, groups[i].instances, shares[i]);
    } else {
      pickBodies(world, group, shares[i]);
    }
    groups_[i].points = lasting_.size() - before;
  }
  for (std::size_t i = firstEmitter; i < groups.size(); ++i) {
    const BodyDef& particle = emitters[i - firstEmitter].definition.particle;
    groups_[i].kind = "emitter";
    showInPassing(groups_[i], {{}, particle.radius, particle.groups}, shares[i], wants[i]);
  }
}

std::size_t Selection::lastingPoints() const {
  return lasting_.size() + kPointsPerJoint * joints_.size();
}

Shown Selection::shownOf(const World& world, const detail::Row& row) const {
  const BodyDef body = detail::shownBody(world, row.body).def;
  const std::optional<SolidModels::Look>& solid = groups_[row.group].solid;
  if (!solid) return {row.body, body.radius, body.groups};
  return {row.body, solid->radius, body.groups, solid->model};
}

void Selection::showInPassing(Group& group, const Shown& usual, std::size_t share,
                              std::size_t most) {
  group.particle = usual;
  if (most == 0) return;
  group.fraction = static_cast<double>(share) / static_cast<double>(most);
  mostEmitted_ += share;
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
  const std::size_t each = group.size() / instances;
  const auto memberAt = [&](std::size_t place) {
    return detail::SoftPart(world, world.softBodyOf(group[place * each].body));
  };
  const std::size_t mostVertices =
      std::min({std::max(share / instances, kFewestSoftVertices), share, kMostMeshVertices / 2});
  SoftCrowd crowd(memberAt(0), mostVertices);
  if (crowd.vertexCount() == 0) return;
  const std::size_t count = std::min(instances, share / crowd.vertexCount());
  for (const std::size_t pick : spreadPicks(count, instances)) crowd.add(memberAt(pick));
  if (!softShapes_.add(crowd.describe())) return;

  const BodyDef particle = world.body(group[0].body);
  lasting_.insert(lasting_.end(), count * crowd.vertexCount(),
                  {{}, particle.radius, particle.groups});
  isListedAsTorn_.resize(isListedAsTorn_.size() + crowd.cellCount());
  softBodies_.shown += count;
  hasCoarserShape_ |= crowd.isCoarser();
  crowds_.push_back(std::move(crowd));
}

void Selection::appendMotions(const World& world, std::vector<Vec3>& positions,
                              std::vector<Vec3>& velocities) const {
  for (const Shown& shown : std::span(lasting_).first(bodies_.shown)) {
    positions.push_back(world.position(shown.body));
    velocities.push_back(world.velocity(shown.body));
  }
  for (const SoftCrowd& crowd : crowds_) crowd.appendMotions(positions, velocities);
}

std::vector<std::uint32_t> Selection::findNewlyTornCells() {
  std::vector<std::uint32_t> cells;
  std::size_t first = 0;
  for (SoftCrowd& crowd : crowds_) {
    for (const std::uint32_t cell : crowd.findTornCells()) {
      if (!isListedAsTorn_[first + cell]) cells.push_back(static_cast<std::uint32_t>(first + cell));
    }
    first += crowd.cellCount();
  }
  return cells;
}

std::size_t Selection::mostTornCells() const {
  std::size_t most = 0;
  for (const SoftCrowd& crowd : crowds_) most += crowd.canTear() ? crowd.cellCount() : 0;
  return most;
}

std::vector<detail::Row> Selection::emitted(detail::Rows& rows) const {
  std::vector<detail::Row> shown;
  for (const detail::Row& row : rows.current()) {
    if (shown.size() < mostEmitted_ && evenFraction(row.instance) < groups_[row.group].fraction) {
      shown.push_back(row);
    }
  }
  return shown;
}

Shown Selection::emittedBy(std::size_t group) const {
  return group < groups_.size() ? groups_[group].particle : Shown{};
}

std::size_t Selection::bodyCount(const detail::Rows& rows) const {
  return bodies_.all + softBodies_.all + (rows.loaded().bodyCount() - lastingRows_);
}

void Selection::count(const PageFrame& frame) {
  const std::size_t alive =
      static_cast<std::size_t>(frame.head.bodies) - bodies_.all - softBodies_.all;
  if (alive >= emittedAtPeak_.all) emittedAtPeak_ = {frame.tags.size(), alive};
  for (const std::uint32_t cell : frame.tornCells) {
    if (cell < isListedAsTorn_.size())
      isListedAsTorn_[cell] = true;  // An older page may be damaged.
  }
}

/// Those past the limit go together under one more name.
Json Selection::describeGroups() const {
  Json described = Json::array();
  for (const Group& group : std::span(groups_).first(std::min(groups_.size(), kMostNamedGroups))) {
    described.push_back({{"name", group.name},
                         {"kind", group.kind},
                         {"count", group.instances},
                         {"points", group.points}});
  }
  if (groups_.size() > kMostNamedGroups) {
    described.push_back({{"name", withCommas(groups_.size() - kMostNamedGroups) + " more groups"},
                         {"kind", "rest"},
                         {"count", 0},
                         {"points", lasting_.size()}});
  }
  return described;
}

void Selection::describe(Json& page, Omissions& omissions) const {
  std::vector<float> sizes(bodies_.shown);
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = lasting_[i].size();
  page["sizes"] = packed(sizes);
  page["groups"] = describeGroups();
  page["soft"] = softShapes_.items();
  page["joints"] = joints_.size();
  page["lasting"] = lastingPoints();

  omissions.count(bodies_.shown, bodies_.all, "bodies");
  omissions.count(emittedAtPeak_.shown, emittedAtPeak_.all, "emitted bodies, at their peak");
  omissions.count(softBodies_.shown, softBodies_.all, "soft bodies");
  if (hasCoarserShape_) omissions.add("soft bodies with fewer vertices");
  omissions.count(joints_.size(), allJoints_, "joints");
  models_.describe(page, omissions);
}

}  // namespace fieldstep::cli
