#include "bench/solid_quality.h"

#include <algorithm>
#include <cmath>

#include "bench/contest.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::bench {
namespace {

/// Takes a point of a solid from where it started to where it is.
Pose motionOf(const Pose& start, const Pose& now) {
  const Quat rotation = now.rotation * detail::inverseOf(start.rotation);
  return {now.position - rotate(rotation, start.position), rotation};
}

/// `turn` is that of a against b. A hinge allows no swing.
double excessOf(const Joint& joint, Quat turn) {
  const double twist = 2 * std::atan(dot(detail::xyzOf(turn), joint.axis) / turn.w);
  const double swing = std::acos(std::clamp(dot(rotate(turn, joint.axis), joint.axis), -1.0, 1.0));
  return std::max({joint.minAngle.value_or(twist) - twist, twist - joint.maxAngle.value_or(twist),
                   swing - joint.coneAngle.value_or(0)});
}

}  // namespace

SolidQuality measureSolids(const SolidScene& scene, const std::vector<Pose>& before,
                           const std::vector<Pose>& after) {
  SolidQuality quality;
  const auto count = static_cast<double>(after.size());
  for (std::size_t i = 0; i < after.size(); ++i) {
    const Vec3 p = after[i].position;
    const Vec3 spin =
        detail::spinBetween(before[i].rotation, after[i].rotation, 1 / SolidScene::kDt);
    quality.meanSpeed += distance(p, before[i].position) / SolidScene::kDt / count;
    quality.meanSpin += distance(spin, {}) / count;
    quality.meanHeight += p.y / count;
    if (!(p.y > 0 && std::abs(p.x) < scene.halfWidth && std::abs(p.z) < scene.halfWidth)) {
      ++quality.escaped;
    }

    const SolidScene::Solid& solid = scene.solids[i];
    if (!solid.parent || !solid.joint.anchor) continue;
    const Pose a = motionOf(solid.start, after[i]);
    const Pose b = motionOf(scene.solids[*solid.parent].start, after[*solid.parent]);
    const Pose anchor{*solid.joint.anchor};
    quality.worstGap = std::max(quality.worstGap, distance(detail::composed(a, anchor).position,
                                                           detail::composed(b, anchor).position));
    quality.worstExcess = std::max(
        quality.worstExcess, excessOf(solid.joint, detail::inverseOf(b.rotation) * a.rotation));
  }
  return quality;
}

}  // namespace fieldstep::bench
