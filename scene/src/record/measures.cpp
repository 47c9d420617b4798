#include "scene/src/record/measures.h"

#include <algorithm>
#include <cmath>

#include "kernel/src/state/periodic_space.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

double spinEnergyOf(const RigidDef& body) {
  const Vec3 spin = rotated(inverseOf(body.pose.rotation), body.angularVelocity);
  const auto& [x, y, z] = body.massProperties.inertia;
  return dot(spin, x * spin.x + y * spin.y + z * spin.z) / 2;
}

/// m^3: along an axis that does not wrap, as far as the bodies reach.
double volumeOf(const Bounds& bodies, const PeriodicBox& box) {
  const Vec3 periods = PeriodicSpace::of(box).periods;
  double volume = 1;
  for (const auto axis : kAxes)
    volume *= periods.*axis != 0 ? periods.*axis : bodies.max.*axis - bodies.min.*axis;
  return volume;
}

}  // namespace

Measures measure(Rows& rows) {
  const World& world = rows.world();
  const std::span<const Row> bodies = rows.current();
  return inStandardFloatMode([&] {
    double mass = 0;
    double kinetic = 0;
    const PairTotals pairs = world.pairTotals();
    double potential = world.elasticEnergy() + pairs.energy;
    double topSpeed = 0;
    Vec3 momentum;
    Vec3 moment;
    Bounds bounds;
    for (const Row& row : bodies) {
      const BodyDef body = world.body(row.body);
      mass += body.mass;
      kinetic += body.mass * dot(body.velocity, body.velocity) / 2;
      if (world.isRigid(row.body)) kinetic += spinEnergyOf(world.rigidBody(row.body));
      potential += world.potentialEnergy(row.body);
      momentum = momentum + body.velocity * body.mass;
      moment = moment + rows.positionOf(row.body) * body.mass;
      bounds.include(body.position);
      topSpeed = std::max(topSpeed, lengthOf(body.velocity));
    }
    const Vec3 center =
        mass == 0 ? Vec3{} : Vec3{moment.x / mass, moment.y / mass, moment.z / mass};
    // Twice the energy of their motion about the centre of mass.
    double agitation = 0;
    for (const Row& row : bodies) {
      const BodyDef body = world.body(row.body);
      const Vec3 own = body.velocity - momentum / mass;
      agitation += body.mass * dot(own, own);
    }
    const double freedoms = 3 * (static_cast<double>(bodies.size()) - 1);
    const double volume = volumeOf(bounds, world.settings().periodic);
    return Measures{kinetic + potential,
                    kinetic,
                    potential,
                    momentum.x,
                    momentum.y,
                    momentum.z,
                    topSpeed,
                    center.x,
                    center.y,
                    center.z,
                    world.worstOverlap(),
                    static_cast<double>(world.substepsTaken()),
                    world.worstStrain(),
                    freedoms > 0 ? agitation / freedoms : 0,
                    !bodies.empty() && volume > 0 ? (agitation + pairs.virial) / (3 * volume) : 0};
  });
}

}  // namespace fieldstep::detail
