#pragma once

// What acts on one soft body's nodes besides its links. Call these in the standard floating-point
// mode.

#include "fields/src/air.h"
#include "kernel/src/soft/tethers.h"

namespace fieldstep::detail {

/// One body's particles, laid out as in a ConstraintJob. Positions are relative to `origin`, so
/// that a correction keeps its precision however far the body is from the world's origin.
struct SoftNodes {
  double* first = nullptr;
  std::size_t stride = 1;  ///< Between the numbers of a node: 1 or kSoftLanes.
  Vec3 origin;
  std::span<const std::uint32_t> rows;
  const std::uint32_t* offsets = nullptr;  ///< Those of a Folding, or null for node after node.

  double* at(std::size_t index) const {
    return first + (offsets != nullptr ? offsets[index] : index * kNodeDoubles * stride);
  }

  Vec3 position(std::size_t index) const {
    const double* node = at(index);
    return {node[0], node[stride], node[2 * stride]};
  }
  double inverseMass(std::size_t index) const { return at(index)[3 * stride]; }

  void setPosition(std::size_t index, Vec3 position) const {
    double* node = at(index);
    node[0] = position.x;
    node[stride] = position.y;
    node[2 * stride] = position.z;
  }
  void set(std::size_t index, Vec3 position, double inverseMass) const {
    setPosition(index, position);
    at(index)[3 * stride] = inverseMass;
  }
};

/// Scratch for one triangle or particle: an air load and its damping rate, or a volume gradient.
struct VectorAndNumber {
  Vec3 vector;
  double number = 0;
};

/// Moves the nodes by what the air does to the triangles in one substep.
void catchAir(const SoftNodes& nodes, const SoftTopology& shape, const BodyArena& bodies,
              const Air& air, double h, std::vector<VectorAndNumber>& scratch,
              const Workers& workers);

void pullTethers(const SoftNodes& nodes, std::span<const Tether> tethers, const Workers& workers);

/// One iteration on the volume of a mesh with pressure. Returns the new multiplier.
double keepVolume(const SoftNodes& nodes, const SoftTopology& shape, double softness,
                  double multiplier, std::vector<VectorAndNumber>& scratch);

}  // namespace fieldstep::detail
