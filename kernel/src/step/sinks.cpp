#include "kernel/src/step/sinks.h"

#include "kernel/src/collision/path.h"
#include "kernel/src/collision/swept_box.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

Bounds boundsOfVolume(const Volume& volume) {
  const Vec3 half =
      volume.shape == VolumeShape::Box ? volume.extents : Vec3{1, 1, 1} * volume.radius;
  return {volume.center - half, volume.center + half};
}

Bounds boundsOfWay(Vec3 from, Vec3 to) {
  Bounds bounds{from, from};
  bounds.include(to);
  return bounds;
}

}  // namespace

bool entersVolume(const Volume& volume, Vec3 from, Vec3 to) {
  if (volume.shape == VolumeShape::Sphere)
    return pathsMeet({from, to - from, 0}, {volume.center, {}, volume.radius});
  return SweptBox(from, 0, to - from).reaches(boundsOfVolume(volume), 1);
}

void SinkSearch::begin() {
  const BodyArena& bodies = world_.bodies;
  items_.clear();
  for (const SinkList::Entry& entry : world_.sinks->inOrder) {
    const Volume& volume = entry.definition.volume;
    items_.push_back(
        {boundsOfVolume(volume), volume.center, static_cast<std::uint32_t>(items_.size())});
  }
  tree_.build(items_);
  space_ = PeriodicSpace::of(world_.settings.periodic);
  const std::size_t rows = items_.empty() ? 0 : bodies.awakeCount();
  starts_.reserve(ampleCapacity(starts_, rows));
  starts_.assign(bodies.positions().begin(), bodies.positions().begin() + rows);
}

bool SinkSearch::isTaken(std::size_t row, Vec3 from, Vec3 to) const {
  const BodyArena& bodies = world_.bodies;
  const Vec3 move = space_.shortest(to - from);
  bool enters = false;
  const auto follow = [&](Vec3 a, Vec3 b) {
    const Bounds way = boundsOfWay(a, b);
    tree_.forEach([&](const Bounds& bounds) { return overlap(bounds, way); },
                  [&](std::uint32_t item) {
                    if (enters || !overlap(items_[item].bounds, way)) return;
                    const auto& [volume, groups] =
                        world_.sinks->inOrder[items_[item].rank].definition;
                    enters = (bodies.groups()[row] & groups) != 0 && entersVolume(volume, a, b);
                  });
  };
  if (!isFinite(move)) return false;
  follow(to - move, to);
  if (space_.wraps) follow(from, from + move);
  return enters && !bodies.isSoft(row);
}

void SinkSearch::find(std::vector<BodyHandle>& sunk) {
  if (items_.empty()) return;
  const BodyArena& bodies = world_.bodies;
  const Vec3View ends = bodies.positions();
  const Bounds all = tree_.nodes().front().bounds;
  // One that has woken in this step has hardly moved.
  const auto startOf = [&](std::size_t row) {
    return row < starts_.size() ? starts_[row] : ends[row];
  };
  const auto follow = [&](std::size_t row, Vec3 from, Vec3 to) {
    if ((space_.wraps || overlap(all, boundsOfWay(from, to))) && isTaken(row, from, to))
      sunk.push_back(bodies.handleAt(row));
  };

  resizeAmply(isBent_, bodies.awakeCount());
  std::ranges::fill(isBent_, 0);
  const auto bendAt = [&](BodyHandle ball, Vec3 point, Vec3 normal) {
    const std::size_t row = bodies.rowOfSlot(ball.index);
    if (row >= isBent_.size()) return;
    isBent_[row] = 1;
    const Vec3 center = point + normal * bodies.radii()[row];
    follow(row, startOf(row), center);
    follow(row, center, ends[row]);
  };
  for (const SparkTouch& touch : world_.contacts->touches) {
    if (touch.isSensor == 0) bendAt(touch.spark, touch.point, touch.normal);
  }
  for (const Contact& contact : world_.contacts->active.fixed) {
    if (!contact.sensor) bendAt(contact.a, contact.point, contact.normal);
  }
  for (std::size_t row = 0; row < isBent_.size(); ++row) {
    if (isBent_[row] == 0) follow(row, startOf(row), ends[row]);
  }
}

}  // namespace fieldstep::detail
