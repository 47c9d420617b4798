#include "cli/src/replay/framing.h"

#include <cmath>

namespace fieldstep::cli {
namespace {

// A stray is over kStrayFactor times as far from the middle as the nearest kMost of the bodies.
// A larger minority, outside kCore, is let go only if it would stretch the view by kMostStretch.
constexpr double kMost = 0.85;
constexpr double kCore = 0.7;
constexpr double kMostStretch = 2.5;
constexpr double kStrayFactor = 4;
constexpr std::size_t kSmallestThrong = 4;  // Among fewer, none is a stray, and none is followed.
constexpr double kLargestLandmark = 5;      // In diagonals of the bodies' bounds.
constexpr double kLongestUnfollowed = 4;    // In spreads.

double quantile(std::vector<double> values, double fraction) {
  if (values.empty()) return 0;
  const auto place = values.begin() +
                     static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace

double diagonalOf(const Bounds& bounds) {
  const Vec3 size = bounds.max - bounds.min;
  return isEmpty(bounds) ? 0 : std::hypot(size.x, size.y, size.z);
}

Vec3 medianOf(std::span<const Vec3> positions) {
  Vec3 median;
  std::vector<double> values(positions.size());
  for (const auto axis : detail::kAxes) {
    for (std::size_t i = 0; i < positions.size(); ++i) values[i] = positions[i].*axis;
    median.*axis = quantile(values, 0.5);
  }
  return median;
}

const Throng& Framing::add(double time, Vec3 middle, std::span<const Sighting> bodies) {
  Throng throng{time, middle};
  std::vector<double> values(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 offset = bodies[i].position - throng.middle;
    values[i] = std::max({std::abs(offset.x), std::abs(offset.y), std::abs(offset.z)});
  }
  const auto fenceAround = [&](double fraction) {
    return bodies.size() < kSmallestThrong ? detail::kInfinity
                                           : kStrayFactor * quantile(values, fraction);
  };
  const double fence = fenceAround(kMost);
  const double coreFence = throngs_.empty() ? fence : fenceAround(kCore);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Bounds ball = detail::widened({bodies[i].position, bodies[i].position}, bodies[i].radius);
    hauntsByGroups_[bodies[i].groups].include(ball);
    if (values[i] <= fence) throng.bounds.include(ball);
    if (values[i] <= coreFence) coreTravels_.include(ball);
  }
  mostBodies_ = std::max(mostBodies_, bodies.size());
  return throngs_.emplace_back(throng);
}

Focus Framing::focus(std::span<const Bounds> landmarks) const {
  Bounds travels;
  std::vector<double> spreads;
  for (const Throng& throng : throngs_) {
    travels.include(throng.bounds);
    if (!isEmpty(throng.bounds)) spreads.push_back(diagonalOf(throng.bounds));
  }
  const double coreSpan = diagonalOf(coreTravels_);
  if (coreSpan > 0 && diagonalOf(travels) > kMostStretch * coreSpan) travels = coreTravels_;
  const double span = diagonalOf(travels);
  Bounds scenery;
  for (const Bounds& landmark : landmarks) {
    const bool belongs = diagonalOf(landmark) <= kLargestLandmark * span &&
                         detail::overlap(landmark, detail::widened(travels, 2 * span));
    if (belongs || span == 0) scenery.include(landmark);
  }

  Focus focus{travels, false, quantile(spreads, 0.5)};
  focus.follows = mostBodies_ >= kSmallestThrong && focus.spread > 0 &&
                  span > kLongestUnfollowed * std::max(focus.spread, diagonalOf(scenery));
  focus.bounds.include(scenery);
  if (isEmpty(focus.bounds)) focus.bounds.include(Vec3{});
  if (diagonalOf(focus.bounds) == 0) focus.bounds = detail::widened(focus.bounds, 1);
  return focus;
}

Bounds Framing::haunts(std::uint32_t groups) const {
  Bounds bounds;
  for (const auto& [theirs, haunt] : hauntsByGroups_) {
    if ((theirs & groups) != 0) bounds.include(haunt);
  }
  return bounds;
}

}  // namespace fieldstep::cli
