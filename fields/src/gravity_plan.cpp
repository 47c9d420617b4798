#include "fields/src/gravity_plan.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "fields/src/simd/gravity_formulas.h"
#include "layouts/src/checks.h"
#include "layouts/src/isa_dispatch.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(GravityKernels, kGravityKernels)

namespace {

constexpr std::uint64_t kUnfinished = ~std::uint64_t{0};

/// With fewer zones, evaluating them all everywhere is faster than a grid.
constexpr std::ptrdiff_t kLeastZones = 8;
/// A zone's pass evaluates it for every body. A grid is taken to serve very many samplings.
constexpr ZoneCosts kGravityZoneCosts{.candidate = 4, .entry = 0x1p-14};

double orEndless(double size) { return size == 0 ? kInfinity : size; }

GravityOp opOf(const GravityDefinition& definition) {
  const GravityField& field = definition.field;
  const double inverseSpan = 1 / (field.range - field.radius);
  const bool fades = field.range > field.radius && isFinite(inverseSpan);
  const bool isSurface = field.shape == GravityShape::Surface;
  return {.shape = field.shape,
          .falloff = field.falloff == GravityFalloff::Linear && !fades ? GravityFalloff::Constant
                                                                       : field.falloff,
          .strength = field.strength,
          .radius = field.radius,
          .reach = orEndless(field.range),
          .inverseSpan = inverseSpan,
          .priority = field.priority,
          .groups = field.groups,
          .adds = field.combine == GravityCombine::Add,
          .halfExtents = {0, orEndless(field.length) / 2, 0},
          .curve = field.curve.data(),
          .curveCount = field.curve.size(),
          .points = field.points.data(),
          .longPath = definition.longPath ? &*definition.longPath : nullptr,
          .count = isSurface ? field.colliders.size() : field.points.size()};
}

void setPose(GravityOp& op, const GravityField& field, const Pose& own, const Pose& ownerPose) {
  const Pose pose = field.owner ? composed(ownerPose, own) : own;
  op.position = pose.position;
  op.rotation = pose.rotation;
  op.isRotated = xyzOf(pose.rotation) != Vec3{};
  op.unit = rotated(pose.rotation, op.shape == GravityShape::Axis
                                       ? Vec3{0, 1, 0}
                                       : unitVector("direction", field.direction));
  if (op.shape != GravityShape::Direction) return;
  // Rotating a point rounds it. The slack keeps a point on a face of the box inside.
  const auto [x, y, z] = field.halfExtents;
  const double slack = op.isRotated ? (x + y + z) * 0x1p-49 : 0;
  op.halfExtents = Vec3{orEndless(x), orEndless(y), orEndless(z)} + Vec3{slack, slack, slack};
}

Bounds boundsOf(const GravityOp& op) {
  const Pose pose{op.position, op.rotation};
  Bounds bounds;
  switch (op.shape) {
    case GravityShape::Point: return placed(boxOf({}), pose, op.reach);
    case GravityShape::Axis: return placed(boxOf(op.halfExtents), pose, op.reach);
    case GravityShape::Direction: return placed(boxOf(op.halfExtents), pose, 0);
    case GravityShape::Path:
      if (op.longPath != nullptr) return placed(op.longPath->bounds(), pose, op.reach);
      for (const Vec3 point : std::span(op.points, op.count)) bounds.include(point);
      return placed(bounds, pose, op.reach);
    default:
      for (const ShapeQuery& shape : std::span(op.shapes, op.count)) {
        bounds.include(placed(boundsOf(shape), shape.pose, op.reach));
      }
      return bounds;
  }
}

/// Whether the field is a zone: one that may have finite bounds, whatever its rotation.
bool isZone(const GravityField& field) {
  return field.shape == GravityShape::Direction ? field.halfExtents != Vec3{} : field.range != 0;
}

std::size_t costOf(const GravityRun& run) {
  constexpr std::size_t kSearchCost = 16;
  const auto costOfOne = [&](const GravityOp& op) {
    return op.shape >= GravityShape::Surface ? kSearchCost : 1;
  };
  std::size_t cost = 0;
  if (run.grid == nullptr) {
    for (const GravityOp& op : std::span(run.begin, run.end)) cost += costOfOne(op);
    return cost;
  }
  for (const std::uint32_t* wide = run.grid->wide; *wide != run.grid->count; ++wide)
    cost += costOfOne(run.begin[*wide]);
  return cost + kSearchCost;
}

/// Gives the run its `points`, if it qualifies. A body then takes as long as the longest list in
/// its vector, and each wide op cuts every list, so lists must be short and those ops few.
void listPoints(GravityRun& run, std::vector<PointZone>& points) {
  constexpr std::uint32_t kMostWide = 3;
  const ZoneTable& grid = *run.grid;
  if (grid.count - grid.listedCount > kMostWide ||
      grid.candidates * grid.candidateCost > grid.count) {
    return;
  }
  points.assign(grid.count + 1, {});
  const GravityOp* first = nullptr;
  const std::uint32_t* wide = grid.wide;
  for (std::uint32_t index = 0; index < grid.count; ++index) {
    if (index == *wide) {
      ++wide;
      continue;
    }
    const GravityOp& op = run.begin[index];
    if (first == nullptr) first = &op;
    if (op.shape != GravityShape::Point || op.falloff == GravityFalloff::Curve ||
        op.ownerRow != kNoRow || op.groups != kAllGroups || op.falloff != first->falloff) {
      return;
    }
    points[index] = {op.position, op.reach, op.strength, op.radius, op.inverseSpan, op.priority};
  }
  run.points = points.data();
  run.firstPoint = first;
}

/// Compares bits, so that NaN equals itself.
template <class Value>
bool isSame(const Value& a, const Value& b) {
  return std::memcmp(&a, &b, sizeof(Value)) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
}

}  // namespace

PointProximity proximityToPath(const TriangleTree& path, Vec3 point) {
  return path.nearest(point).proximity;
}

Bounds reachOf(const GravityDefinition& definition, const Pose& pose, const Pose& ownerPose) {
  if (definition.field.shape == GravityShape::Surface)
    return boxOf({kInfinity, kInfinity, kInfinity});
  GravityOp op = opOf(definition);
  setPose(op, definition.field, pose, ownerPose);
  return boundsOf(op);
}

void GravityPlan::compile(const GravityList& list) {
  revision_ = kUnfinished;
  ops_.clear();
  sources_.clear();
  owned_.clear();
  ops_.reserve(list.inOrder().size());
  sources_.reserve(list.inOrder().size());
  std::size_t shapes = 0;
  for (const GravityCombine combine : {GravityCombine::Priority, GravityCombine::Add}) {
    for (const GravityEntry& entry : list.inOrder()) {
      const GravityField& field = entry.definition->field;
      if (!entry.enabled || field.combine != combine) continue;
      if (field.owner) owned_.push_back(ops_.size());
      ops_.push_back(opOf(*entry.definition));
      const auto place = static_cast<std::size_t>(&entry - list.inOrder().data());
      sources_.push_back({entry.definition.get(), entry.pose, list.handleOf(entry), place, shapes});
      if (field.shape == GravityShape::Surface) shapes += field.colliders.size();
    }
  }
  shapes_.resize(shapes);
  splitIntoRuns();
  for (std::size_t index = 0; index < ops_.size(); ++index) place(index);
}

/// The priority fields and the adding ones each have a run from their first zone to their last.
void GravityPlan::splitIntoRuns() {
  const auto isZoneAt = [](const Source& source) { return isZone(source.definition->field); };
  runs_.clear();
  const auto addRun = [&](auto first, auto end) {
    if (first == end) return;
    runs_.push_back(
        {ops_.data() + (first - sources_.begin()), ops_.data() + (end - sources_.begin())});
    runStates_.resize(std::max(runStates_.size(), runs_.size()));
    runStates_[runs_.size() - 1].hasManyZones = std::count_if(first, end, isZoneAt) >= kLeastZones;
    for (; first != end; ++first) first->run = runs_.size() - 1;
  };
  const auto split = [&](auto first, auto end) {
    const auto zones = std::find_if(first, end, isZoneAt);
    const auto zonesEnd =
        std::find_if(std::reverse_iterator(end), std::reverse_iterator(zones), isZoneAt).base();
    addRun(first, zones);
    addRun(zones, zonesEnd);
    addRun(zonesEnd, end);
  };
  const auto adding = sources_.begin() + std::ranges::count(ops_, false, &GravityOp::adds);
  split(sources_.begin(), adding);
  split(adding, sources_.end());
}

void GravityPlan::place(std::size_t index) {
  GravityOp& op = ops_[index];
  const Source& source = sources_[index];
  const GravityField& field = source.definition->field;
  setPose(op, field, source.pose, source.ownerPose);
  if (op.shape == GravityShape::Surface) {
    op.shapes = &shapes_[source.firstShape];
    for (std::size_t i = 0; i < op.count; ++i) {
      shapes_[source.firstShape + i] = shapeQueryOf(field.colliders[i], source.ownerPose);
    }
  }
  op.bounds = boundsOf(op);
  runStates_[source.run].moved = true;
}

void GravityPlan::move(std::size_t index, const OwnerPlace& owner) {
  if (ops_[index].ownerRow != owner.row) ops_[index].ownerRow = owner.row;
  if (isSame(sources_[index].ownerPose, owner.pose)) return;
  sources_[index].ownerPose = owner.pose;
  place(index);
}

void GravityPlan::cull(GravityRun& run, RunState& state) {
  const auto count = static_cast<std::size_t>(run.end - run.begin);
  state.points.reserve(count + 1);
  run.grid = state.grid.update(count, kGravityZoneCosts, [&](std::size_t index) {
    return Zone{run.begin[index].bounds, run.begin[index].shape == GravityShape::Point};
  });
  run.points = nullptr;
  if (run.grid != nullptr) listPoints(run, state.points);
}

void GravityPlan::finish(const GravityList& list, Vec3 worldGravity) {
  bool changed = revision_ != list.revision() || !isSame(program_.world, worldGravity);
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    RunState& state = runStates_[index];
    if (!state.moved) continue;
    if (state.hasManyZones) cull(runs_[index], state);
    state.moved = false;
    changed = true;
  }
  if (!changed) return;
  cost_ = 0;
  for (const GravityRun& run : runs_) cost_ += costOf(run);
  program_ = {worldGravity, runs_.data(), runs_.data() + runs_.size()};
  revision_ = list.revision();
}

std::vector<GravityTerm> GravityPlan::termsAt(Vec3 point, std::uint32_t groups) const {
  std::vector<std::pair<std::size_t, GravityTerm>> counted;
  double priority = -kInfinity;
  for (std::size_t index = 0; index < ops_.size(); ++index) {
    const GravityOp& op = ops_[index];
    if ((op.groups & groups) == 0 || (!op.adds && op.priority < priority)) continue;
    const auto [vector, scale, reaches] = scalar::pullAt(op, scalar::spread(point));
    if (!reaches) continue;
    if (!op.adds && std::exchange(priority, op.priority) < op.priority) counted.clear();
    counted.push_back(
        {sources_[index].place,
         {sources_[index].handle, Vec3{vector.x, vector.y, vector.z} * scale + Vec3{}}});
  }
  std::sort(counted.begin(), counted.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<GravityTerm> terms;
  terms.reserve(counted.size());
  for (const auto& [place, term] : counted) terms.push_back(term);
  return terms;
}

}  // namespace fieldstep::detail
