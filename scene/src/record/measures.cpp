#include "scene/src/record/measures.h"

#include <algorithm>
#include <cmath>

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

}  // namespace

Measures measure(Rows& rows) {
  const World& world = rows.world();
  const std::span<const Row> bodies = rows.current();
  return inStandardFloatMode([&] {
    double mass = 0;
    double kinetic = 0;
    double potential = world.elasticEnergy();
    double topSpeed = 0;
    Vec3 momentum;
    Vec3 moment;
    for (const Row& row : bodies) {
      const BodyDef body = world.body(row.body);
      mass += body.mass;
      kinetic += body.mass * dot(body.velocity, body.velocity) / 2;
      if (world.isRigid(row.body)) kinetic += spinEnergyOf(world.rigidBody(row.body));
      potential += world.potentialEnergy(row.body);
      momentum = momentum + body.velocity * body.mass;
      moment = moment + rows.positionOf(row.body) * body.mass;
      topSpeed = std::max(topSpeed, lengthOf(body.velocity));
    }
    const Vec3 center =
        mass == 0 ? Vec3{} : Vec3{moment.x / mass, moment.y / mass, moment.z / mass};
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
                    world.worstStrain()};
  });
}

}  // namespace fieldstep::detail
