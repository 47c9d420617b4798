#include "fields/src/gravity_list.h"

#include <algorithm>
#include <utility>

#include "geometry/src/collider_checks.h"
#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/support/serial.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {
namespace {

/// With more points, searching a tree for each body beats trying every segment in vectors.
constexpr std::size_t kLongestPlainPath = 32;

void requireSome(const char* name, bool isEmpty, const char* user) {
  if (isEmpty) throw ParameterError(name, std::string("must not be empty for ") + user);
}

void checkCurve(const std::vector<CurvePoint>& curve) {
  for (std::size_t i = 0; i < curve.size(); ++i) {
    requireFinite("curve", curve[i].distance);
    requireFinite("curve", curve[i].scale);
    if (i == 0 || curve[i].distance > curve[i - 1].distance) continue;
    throw ParameterError("curve", "must have rising distances, but " + toText(curve[i].distance) +
                                      " follows " + toText(curve[i - 1].distance));
  }
}

void checkField(const GravityField& field) {
  checkEnum("shape", field.shape, GravityShape::Path, "Point, Axis, Direction, Surface or Path");
  checkEnum("falloff", field.falloff, GravityFalloff::Curve,
            "Constant, Linear, InverseSquare or Curve");
  checkEnum("combine", field.combine, GravityCombine::Add, "Priority or Add");
  requireFinite("strength", field.strength);
  requireFinite("priority", field.priority);
  (field.falloff == GravityFalloff::InverseSquare ? requirePositive : requireNonNegative)(
      "radius", field.radius);
  requireNonNegative("range", field.range);
  requireNonNegative("length", field.length);
  for (const auto axis : kAxes) requireNonNegative("halfExtents", field.halfExtents.*axis);
  unitVector("direction", field.direction);

  checkCurve(field.curve);
  for (const Vec3 point : field.points) requireFinite("points", point);
  for (const Collider& collider : field.colliders) checkCollider(collider);
  if (field.falloff == GravityFalloff::Curve)
    requireSome("curve", field.curve.empty(), "a curve falloff");
  if (field.shape == GravityShape::Path) requireSome("points", field.points.empty(), "a path");
  if (field.shape == GravityShape::Surface)
    requireSome("colliders", field.colliders.empty(), "a surface field");
}

GravityEntry entryOf(const GravityField& field) {
  const Pose pose = checkedPose({field.position, field.rotation});
  return {std::make_shared<GravityDefinition>(field), pose, field.enabled};
}

bool byIndex(BodyHandle a, BodyHandle b) { return a.index < b.index; }

}  // namespace

GravityDefinition::GravityDefinition(GravityField given) : field(std::move(given)) {
  checkField(field);
  if (field.shape != GravityShape::Path || field.points.size() <= kLongestPlainPath) return;
  std::vector<Triangle> segments;
  for (std::uint32_t i = 1; i < field.points.size(); ++i) segments.push_back({i - 1, i, i});
  longPath.emplace(field.points, segments);
}

GravityField GravityEntry::field() const {
  GravityField field = definition->field;
  field.position = pose.position;
  field.rotation = pose.rotation;
  field.enabled = enabled;
  return field;
}

std::vector<GravityHandle> GravityList::handles() const {
  std::vector<GravityHandle> all;
  all.reserve(inOrder_.size());
  for (const GravityEntry& entry : inOrder_) all.push_back(handleOf(entry));
  return all;
}

bool GravityList::isOwner(BodyHandle body) const {
  const auto found = std::lower_bound(owners_.begin(), owners_.end(), body, byIndex);
  return found != owners_.end() && *found == body;
}

void GravityList::noteChange() { revision_ = newSerial(); }

void GravityList::listOwners() {
  owners_.clear();
  for (const GravityEntry& entry : inOrder_) {
    if (entry.owner()) owners_.push_back(entry.owner());
  }
  std::sort(owners_.begin(), owners_.end(), byIndex);
}

GravityHandle GravityList::add(const GravityField& field) {
  GravityEntry entry = entryOf(field);
  slots_.reserveMore(1);
  owners_.reserve(grownCapacity(owners_.capacity(), inOrder_.size() + 1));
  inOrder_.push_back(std::move(entry));
  inOrder_.back().slot = slots_.acquire(inOrder_.size() - 1);
  if (field.owner)
    owners_.insert(std::upper_bound(owners_.begin(), owners_.end(), field.owner, byIndex),
                   field.owner);
  noteChange();
  return handleOf(inOrder_.back());
}

void GravityList::remove(GravityHandle handle) {
  const std::size_t index = indexOf(handle);
  if (const BodyHandle owner = inOrder_[index].owner())
    owners_.erase(std::find(owners_.begin(), owners_.end(), owner));
  eraseInOrder(inOrder_, slots_, index);
  noteChange();
}

GravityEntry GravityList::admitChange(GravityHandle handle, const GravityField& field) {
  const std::uint32_t slot = at(handle).slot;
  GravityEntry changed = entryOf(field);
  changed.slot = slot;
  owners_.reserve(inOrder_.size());
  return changed;
}

void GravityList::store(const GravityEntry& changed) noexcept {
  GravityEntry& entry = inOrder_[slots_.rowAt(changed.slot)];
  if (std::exchange(entry, changed).owner() != changed.owner()) listOwners();
  noteChange();
}

void GravityList::setEnabled(GravityHandle handle, bool enabled) {
  if (std::exchange(inOrder_[indexOf(handle)].enabled, enabled) != enabled) noteChange();
}

void GravityList::setPose(GravityHandle handle, const Pose& pose) {
  inOrder_[indexOf(handle)].pose = checkedPose(pose);
  noteChange();
}

void GravityList::reserveToCopy(const GravityList& other) {
  inOrder_.reserve(other.inOrder_.size());
  owners_.reserve(other.owners_.size());
  slots_.reserveToCopy(other.slots_);
}

}  // namespace fieldstep::detail
