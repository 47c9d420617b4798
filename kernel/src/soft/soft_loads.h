#pragma once

// What the air does to a soft body, from outside and from within. Call these in the standard
// floating-point mode.

#include "fields/src/air.h"
#include "kernel/src/soft/awake_body.h"

namespace fieldstep::detail {

/// Scratch for one triangle or particle: an air load and its damping rate, or a volume gradient.
struct VectorAndNumber {
  Vec3 vector;
  double number = 0;
};

/// Adds to the nodes' kicks what the air does to the triangles in a substep.
void catchAir(const AwakeBody& body, const BodyArena& bodies, const Air& air, double h,
              std::vector<VectorAndNumber>& scratch, const Workers& workers);

/// For a mesh with pressure, once its nodes have moved through a cycle of `h` seconds. The pressure
/// is implicit, so it needs no more cycles however stiff it is.
void keepVolume(const AwakeBody& body, double h, double longestSubstep,
                std::vector<VectorAndNumber>& scratch);

}  // namespace fieldstep::detail
