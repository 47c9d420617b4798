#include "kernel/src/soft/soft_groups.h"

namespace fieldstep::detail {
namespace {

/// The nodes of kSoftLanes bodies this large still fit in a second-level cache.
constexpr std::size_t kMostSideBySide = 1024;
/// With fewer, most lanes would be idle.
constexpr std::size_t kFewestSideBySide = 4;

constexpr double kWorkPerSoftParticle = 20;

}  // namespace

void SoftGroups::form(const SoftRoster& roster, bool isolated) {
  // Reserve for all bodies, since any may become isolated, or stop being so, in a later step.
  const std::size_t room = grownCapacity(order_.capacity(), roster.bodies.size());
  order_.reserve(room);
  small.reserve(room);
  order_.clear();
  for (std::uint32_t index = 0; index < roster.bodies.size(); ++index) {
    if (roster.bodies[index].isIsolated == isolated) order_.push_back(index);
  }
  const auto shapeOf = [&](std::uint32_t index) { return roster.bodies[index].shape; };
  const auto byShape = [&](std::uint32_t a, std::uint32_t b) {
    return shapeOf(a) != shapeOf(b) ? std::less<>()(shapeOf(a), shapeOf(b)) : a < b;
  };
  if (!std::is_sorted(order_.begin(), order_.end(), byShape))
    std::sort(order_.begin(), order_.end(), byShape);

  small.clear();
  large.clear();
  smallWork = 0;
  for (std::size_t first = 0; first < order_.size();) {
    const SoftTopology* shape = shapeOf(order_[first]);
    std::size_t count = 1;
    while (count < kSoftLanes && first + count < order_.size() &&
           shapeOf(order_[first + count]) == shape)
      ++count;
    const std::size_t particles = shape->points.size();
    if (count < kFewestSideBySide || particles > kMostSideBySide) count = 1;
    (particles < kFewestToSplit ? small : large).emplace_back(&order_[first], count);
    if (particles < kFewestToSplit)
      smallWork += kWorkPerSoftParticle * static_cast<double>(count * particles);
    first += count;
  }
}

}  // namespace fieldstep::detail
