#pragma once

#include "cli/src/replay/frame.h"
#include "fieldstep/world.h"

namespace fieldstep::cli {

/// The points by which page/solid_layers.js draws a joint: a's centre, where the joint holds a and
/// b, b's centre, and one end of a hinge's pin. Their speed is 0, or -1 once the joint is gone.
using JointMark = std::array<PageFrame::Point, 5>;
inline constexpr std::size_t kPointsPerJoint = std::tuple_size_v<JointMark>;

JointMark markOf(const World& world, JointHandle handle, Vec3 middle);

}  // namespace fieldstep::cli
