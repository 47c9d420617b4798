#include "kernel/src/soft/island_energy.h"

namespace fieldstep::detail {
namespace {

struct Inertia {
  Inertia(const SoftNodes& nodes, std::span<const Vec3> startVelocities) {
    for (std::size_t node = 0; node < startVelocities.size(); ++node) {
      const double squaredSpeed = dot(nodes.velocity(node), nodes.velocity(node));
      if (nodes.inverseMass(node) == 0) {
        squaredPinSpeed = std::max(squaredPinSpeed, squaredSpeed);
        continue;
      }
      const double own = 1 / nodes.inverseMass(node);
      mass += own;
      squaredKicks += own * dot(nodes.vector(kKick, node), nodes.vector(kKick, node));
      squaredStartSpeeds += own * dot(startVelocities[node], startVelocities[node]);
      squaredSpeeds += own * squaredSpeed;
    }
  }

  double weight(double h) const { return std::sqrt(mass * squaredKicks) / h; }

  // Sums over the nodes that can move, each term times its mass.
  double mass = 0;
  double squaredKicks = 0;
  double squaredStartSpeeds = 0;
  double squaredSpeeds = 0;

  double squaredPinSpeed = 0;  // The greatest.
};

/// Calls `visit(nodes, start velocities)` for its bodies, and the guests that they have moved or
/// may bear.
template <class Visit>
void forEachMember(const SoftIsland& island, Visit visit) {
  for (const AwakeBody* body : island.bodies) visit(body->nodes, body->startVelocities);
  for (SoftGuest& guest : island.guests) {
    if (guest.isDisturbed() || guest.isBorne())
      visit(guest.node(), std::span(&guest.startVelocity(), 1));
  }
}

}  // namespace

double squaredKicksOf(const AwakeBody& body) {
  return Inertia(body.nodes, body.startVelocities).squaredKicks;
}

SofteningError::Load loadOn(const SoftIsland& island, double h) {
  SofteningError::Load load;
  forEachMember(island, [&](const SoftNodes& nodes, std::span<const Vec3> startVelocities) {
    const Inertia one(nodes, startVelocities);
    load.weight += one.weight(h);
    load.kinetic += std::max(one.squaredStartSpeeds, one.squaredSpeeds) / 2;
  });
  return load;
}

std::optional<double> trueShareOfMotion(const SoftIsland& island, double h) {
  double stored = 0;
  double size = 0;
  for (const AwakeBody* body : island.bodies) {
    if (body->plan.dampsJerks) stored += body->error.excessEnergy();
    size = std::max(size, body->shape->size);
  }
  if (stored == 0) return {};

  SofteningError::Load start;
  double kinetic = 0;
  forEachMember(island, [&](const SoftNodes& nodes, std::span<const Vec3> startVelocities) {
    const Inertia one(nodes, startVelocities);
    start.weight += one.weight(h);
    start.kinetic += (one.squaredStartSpeeds + one.mass * one.squaredPinSpeed) / 2;
    kinetic += one.squaredSpeeds / 2;
  });
  const double available = start.energyFor(size);
  if (!(std::min(stored, kinetic) > 2 * available)) return {};
  return std::sqrt(std::max(available - start.kinetic, 0.0) / kinetic);
}

void keepShareOfMotion(const SoftIsland& island, double share) {
  forEachMember(island, [&](const SoftNodes& nodes, std::span<const Vec3> startVelocities) {
    for (std::size_t node = 0; node < startVelocities.size(); ++node) {
      if (nodes.inverseMass(node) == 0) continue;
      const Vec3 free = startVelocities[node] + nodes.vector(kKick, node);
      nodes.set(kVelocity, node, free + (nodes.velocity(node) - free) * share);
    }
  });
}

}  // namespace fieldstep::detail
