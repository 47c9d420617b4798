#pragma once

#include "tests/formulas/support.h"

namespace fieldstep::test {

inline PairForce formulaOf(const std::string& force, double cutoff) {
  return {.kind = PairKind::Formula, .cutoff = cutoff, .force = force};
}

inline PairForce gravityOf(double constant, double softening = 0) {
  return {.kind = PairKind::Gravity, .constant = constant, .softening = softening};
}

inline std::vector<Vec3> netForcesOf(const World& world) {
  std::vector<Vec3> forces(world.bodyCount());
  world.netPairForces(forces);
  return forces;
}

inline Vec3 momentumOf(const World& world) {
  Vec3 sum;
  for (const BodyHandle body : world.bodies()) sum += world.velocity(body) * world.body(body).mass;
  return sum;
}

inline double kineticEnergyOf(const World& world) {
  double sum = 0;
  for (const BodyHandle body : world.bodies())
    sum += world.body(body).mass * dot(world.velocity(body), world.velocity(body)) / 2;
  return sum;
}

inline double energyOf(const World& world) {
  return kineticEnergyOf(world) + world.pairTotals().energy;
}

inline double fraction(Random& random) { return random.around(0.5) + 0.5; }

/// A face-centred cubic crystal that fills a periodic box, at the density of LAMMPS's melt.
inline World crystal(int cells, WorldSettings settings, double speed) {
  const double spacing = std::cbrt(4 / 0.8442);
  settings.gravity = {};
  settings.periodic = {{}, Vec3{1, 1, 1} * (spacing * cells)};
  World world(settings);
  for (int index = 0; index < 4 * cells * cells * cells; ++index) {
    constexpr Vec3 kBasis[] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    const auto along = [&](int stride) { return static_cast<double>(index / 4 / stride % cells); };
    // Scattered from -1 to 1, in a way that another program can repeat.
    const auto share = [&](int axis) {
      const std::int64_t number = 3 * index + axis;
      return static_cast<double>(number * number * 7919 % 10007) / 5003 - 1;
    };
    world.addBody(
        {(Vec3{along(1), along(cells), along(cells * cells)} + kBasis[index % 4]) * spacing,
         Vec3{share(0), share(1), share(2)} * speed});
  }
  return world;
}

/// Of mass and scale radius 1, as Aarseth, Henon and Wielen (1974) draw it.
inline void addPlummerSphere(World& world, std::size_t count) {
  Random random(1);
  const auto direction = [&] {
    const double z = random.around(1);
    const double angle = random.around(kPi);
    return Vec3{std::cos(angle), std::sin(angle), 0} * std::sqrt(1 - z * z) + Vec3{0, 0, z};
  };
  while (world.bodyCount() < count) {
    const double radius = 1 / std::sqrt(std::pow(fraction(random) * 0.999, -2.0 / 3) - 1);
    const double share = fraction(random);
    if (0.1 * fraction(random) > share * share * std::pow(1 - share * share, 3.5)) continue;
    const double escape = std::sqrt(2 / std::sqrt(1 + radius * radius));
    world.addBody(
        {direction() * radius, direction() * (share * escape), 1 / static_cast<double>(count)});
  }
}

}  // namespace fieldstep::test
