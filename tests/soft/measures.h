#pragma once

#include <vector>

#include "tests/contacts/support.h"
#include "tests/soft/random_soft.h"

namespace fieldstep::test {

/// The defaults, but for sleep and the substeps.
inline WorldSettings awake(int substeps, Vec3 gravity = {0, -kGravity, 0}) {
  return {.substeps = substeps, .gravity = gravity, .sleep = {.enabled = false}};
}

/// Pins each of those particles where it is.
void pinInPlace(World& world, SoftBodyHandle body, const std::vector<std::size_t>& particles);
/// Each triangle becomes four, whose corners lie on the sphere about the origin.
TriangleMesh rounded(const TriangleMesh& mesh, double radius);

/// By the divergence theorem: negative if the triangles face inward.
double enclosedVolume(Vec3View points, std::span<const Triangle> triangles);

std::vector<BodyHandle> particlesOf(const World& world, SoftBodyHandle body);
std::vector<Vec3> pointsOf(const World& world, SoftBodyHandle body);
Vec3 centerOf(const World& world, SoftBodyHandle body);
Vec3 meanVelocityOf(const World& world, SoftBodyHandle body);
double bottomOf(const World& world, SoftBodyHandle body);
double topOf(const World& world, SoftBodyHandle body);
double volumeOf(const World& world, SoftBodyHandle body);
/// The most by which a link is too long or too short, as a share of its resting length.
double worstStrain(const World& world, SoftBodyHandle body);

// Of every body. Angular momentum is about the origin.
Vec3 totalMomentum(const World& world);
Vec3 totalAngularMomentum(const World& world);

}  // namespace fieldstep::test
