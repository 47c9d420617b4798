#pragma once

#include "kernel/src/soft/pack_job.h"

namespace fieldstep::detail {

/// One body's nodes, wherever they lie in their planes.
struct SoftNodes {
  double* first = nullptr;
  std::size_t step = 1;    ///< From node to node.
  std::size_t stride = 1;  ///< From plane to plane.

  double& number(std::size_t plane, std::size_t node) const {
    return first[plane * stride + node * step];
  }
  Vec3 vector(std::size_t plane, std::size_t node) const {
    return {number(plane, node), number(plane + 1, node), number(plane + 2, node)};
  }
  void set(std::size_t plane, std::size_t node, Vec3 value) const {
    number(plane, node) = value.x;
    number(plane + 1, node) = value.y;
    number(plane + 2, node) = value.z;
  }
  void add(std::size_t plane, std::size_t node, Vec3 value) const {
    set(plane, node, vector(plane, node) + value);
  }

  Vec3 position(std::size_t node) const { return vector(kPosition, node); }
  Vec3 velocity(std::size_t node) const { return vector(kVelocity, node); }
  double inverseMass(std::size_t node) const { return number(kInverseMass, node); }

  /// As if it had come before the node moved through a cycle of `h` seconds.
  void strike(std::size_t node, Vec3 impulse, double h) const {
    const Vec3 gain = impulse * inverseMass(node);
    const Vec3 moved = position(node) + gain * h;
    add(kVelocity, node, gain);
    set(kPosition, node, moved);
  }
};

}  // namespace fieldstep::detail
