#include "tests/pairs/support.h"
#include "tests/physics/accuracy.h"

namespace fieldstep::test {
namespace {

WorldSettings underEitherIntegrator(int which) {
  return {.gravity = {}, .integrator = Integrator(which)};
}

double temperatureOf(const World& world) {
  const auto count = static_cast<double>(world.bodyCount());
  const Vec3 momentum = momentumOf(world);
  return (2 * kineticEnergyOf(world) - dot(momentum, momentum) / count) / (3 * count - 3);
}

double pressureOf(const World& world) {
  const double side = world.settings().periodic.max.x;
  return (2 * kineticEnergyOf(world) + world.pairTotals().virial) / (3 * side * side * side);
}

TEST_CASE("a crystal melts as it does in LAMMPS") {
  // From LAMMPS 20220106, with lj/cut 2.5 and fix nve, from this start. Energies are for each atom.
  struct Record {
    std::uint64_t step;
    double potential;
    double pressure;
  };
  constexpr Record kRecords[] = {{0, -6.77336805325925, -5.10796135578544},
                                 {50, -5.79384301611325, -0.0180775538607938},
                                 {100, -5.83537455201467, -0.248487938407482},
                                 {150, -5.85636111403649, -0.335549842810644},
                                 {200, -5.8522013689431, -0.307336957407283}};
  const Accuracy accuracy("Lennard-Jones melt");
  World world = crystal(10, {.dt = 0.005, .substeps = 1, .integrator = Integrator::Leapfrog}, 2);
  world.addPairForce({});
  CHECK(world.pairTotals().energy / 4000 == Approx(kRecords[0].potential).epsilon(1e-12));
  CHECK(pressureOf(world) == Approx(kRecords[0].pressure).epsilon(1e-12));
  for (const auto& [step, potential, pressure] : kRecords) {
    world.advance(step - world.stepCount());
    accuracy.compare(world.pairTotals().energy / 4000, potential);
    accuracy.compare(pressureOf(world), pressure, kRecords[0].pressure);
  }
  CHECK(world.substepsTaken() == 1);
}

TEST_CASE("a liquid keeps its energy, however hot") {
  const Accuracy accuracy("Liquid's energy");
  World world = crystal(4, underEitherIntegrator(GENERATE(0, 1)), GENERATE(2, 20, 200));
  world.addPairForce({.shifted = true});
  const double kinetic = kineticEnergyOf(world);
  const double energy = energyOf(world);
  world.advance(120);
  accuracy.compare(energyOf(world), energy, kinetic);
}

TEST_CASE("two atoms rebound at any speed and size") {
  const Accuracy accuracy("Atoms head on");
  const double speed = GENERATE(1, 10, 100);
  const double size = GENERATE(from_range(kScales));
  World world(underEitherIntegrator(GENERATE(0, 1)));
  const BodyHandle atom = world.addBody({{-2.3 * size, 0, 0}, {speed, 0, 0}});
  world.addBody({{2 * size, 0, 0}, {-speed, 0, 0}});
  world.addPairForce({.sigma = size});
  world.advance(static_cast<std::uint64_t>(60 * 5 * size / speed) + 1);
  accuracy.compare(world.velocity(atom).x, -speed);
}

TEST_CASE("two bodies rebound from a force that jumps") {
  const Accuracy accuracy("A force that jumps");
  const std::string newtons = GENERATE("10", "100", "1000");
  World world(underEitherIntegrator(GENERATE(0, 1)));
  const BodyHandle body = world.addBody({{-0.6, 0, 0}, {1, 0, 0}});
  world.addBody({{0.613, 0, 0}, {-1, 0, 0}});
  world.addPairForce(GENERATE(0, 1) == 0 ? formulaOf(newtons + "/r^2", 1)
                                         : formulaOf(newtons + "*(r < 1)", 1.5));
  world.advance(60);
  accuracy.compare(world.velocity(body).x, -1);
}

TEST_CASE("a gas of stiff springs keeps its energy") {
  const Accuracy accuracy("Gas of springs");
  World world = crystal(GENERATE(2, 5), {}, 1.7);
  world.addPairForce(formulaOf("1e5*(0.8 - r)", 0.8));
  const double energy = energyOf(world);
  world.advance(600);
  accuracy.compare(energyOf(world), energy);
}

TEST_CASE("three stars follow the figure of eight") {
  // Chenciner and Montgomery's orbit, with Simo's numbers.
  constexpr Vec3 kPlace{0.97000436, -0.24308753, 0};
  constexpr Vec3 kVelocity{-0.93240737, -0.86473146, 0};
  constexpr double kPeriod = 6.32591398;
  const Accuracy accuracy("Figure of eight");
  const double pace = GENERATE(from_range(kScales));
  const double steps = std::round(60 * kPeriod / pace);
  WorldSettings settings = underEitherIntegrator(GENERATE(0, 1));
  settings.dt = kPeriod / pace / steps;
  World world(settings);
  const BodyHandle star = world.addBody({kPlace, kVelocity * (-pace / 2)});
  world.addBody({-kPlace, kVelocity * (-pace / 2)});
  world.addBody({{}, kVelocity * pace});
  world.addPairForce(gravityOf(pace * pace));
  world.advance(static_cast<std::uint64_t>(steps));
  accuracy.compare(length(world.position(star) - kPlace), 0, 1);
}

TEST_CASE("a binary keeps its energy, however eccentric or unequal") {
  const Accuracy accuracy("Binary");
  const double eccentricity = GENERATE(0.0, 0.9, 0.99);
  const double mass = GENERATE(1e-9, 1.0);
  World world(underEitherIntegrator(GENERATE(0, 1)));
  const double speed = std::sqrt((1 - eccentricity) / (1 + eccentricity));
  world.addBody({{}, {0, -speed * mass / (1 + mass), 0}});
  world.addBody({{1 + eccentricity, 0, 0}, {0, speed / (1 + mass), 0}, mass});
  world.addPairForce(gravityOf(1 / (1 + mass)));
  world.advance(3770);
  accuracy.compare(energyOf(world), -mass / (1 + mass) / 2);
}

TEST_CASE("a binary keeps its energy among distant specks") {
  const Accuracy accuracy("Binary in a crowd");
  World world({.gravity = {}});
  const double speed = std::sqrt(0.1 / 1.9 * 200) / 2;
  world.addBody({{}, {0, -speed, 0}});
  world.addBody({{1.9, 0, 0}, {0, speed, 0}});
  for (int left = GENERATE(100, 400); left != 0; --left)
    world.addBody({.position = {0, 0, 1e3 * left}, .mass = 1e-12});
  world.addPairForce(gravityOf(100));
  world.advance(267);
  accuracy.compare(energyOf(world), -50);
}

TEST_CASE("a charge is scattered by Rutherford's angle") {
  const Accuracy accuracy("Rutherford scattering");
  const double speed = GENERATE(1, 10);
  const double miss = GENERATE(0.3, 1.0, 3.0) / (speed * speed);
  World world(underEitherIntegrator(GENERATE(0, 1)));
  const BodyHandle alpha = world.addBody({{-1000 * miss, miss, 0}, {speed, 0, 0}});
  world.addBody({.mass = 1e9});
  world.setAttributes(world.bodies(), "charge", std::vector{1.0, 1.0});
  world.addPairForce({.kind = PairKind::Coulomb, .constant = 1});
  world.advance(static_cast<std::uint64_t>(60 * 2000 * miss / speed));
  accuracy.compare(std::atan2(world.velocity(alpha).y, world.velocity(alpha).x),
                   2 * std::atan(1 / (miss * speed * speed)));
}

TEST_CASE("a Plummer sphere stays in equilibrium") {
  const Accuracy accuracy("Plummer sphere");
  World world({.dt = 0.05, .substeps = 1, .gravity = {}, .integrator = Integrator::Leapfrog});
  addPlummerSphere(world, GENERATE(2000, 6000));
  world.addPairForce(gravityOf(1, 0.05));
  const double energy = energyOf(world);
  world.advance(200);
  CHECK(energyOf(world) == Approx(energy).epsilon(1e-3));
  accuracy.compare(2 * kineticEnergyOf(world), -world.pairTotals().virial);
  std::vector<double> radii;
  const Vec3 center = momentumOf(world) * world.time();
  for (const Vec3 position : world.positions()) radii.push_back(length(position - center));
  std::ranges::sort(radii);
  accuracy.compare(radii[radii.size() / 2], 1.3048);
}

TEST_CASE("a tree's forces are near the direct sums") {
  const bool isGravity = GENERATE(true, false);
  const Accuracy accuracy(isGravity ? "Tree of stars" : "Tree of charges");
  World world;
  const int shape = GENERATE(0, 1, 2);
  if (shape == 0) addPlummerSphere(world, 12000);
  Random random(2);
  while (world.bodyCount() < 12000) {
    // A cube, or two thin discs far apart, with masses over three decades.
    const Vec3 place = random.vector(1);
    const Vec3 inDisc{place.x + (world.bodyCount() % 3 == 0 ? 1000 : 0), place.y * 0.01, place.z};
    world.addBody({shape == 1 ? place : inDisc, {}, std::pow(10, random.around(1.5))});
  }
  for (const BodyHandle body : world.bodies())
    world.setAttribute(body, "charge", world.bodyId(body) % 2 == 0 ? 1 : -1);
  PairForce force{.kind = isGravity ? PairKind::Gravity : PairKind::Coulomb, .softening = 0.01};
  const PairForceHandle handle = world.addPairForce(force);
  const std::vector<Vec3> byTree = netForcesOf(world);
  const PairTotals totals = world.pairTotals();
  force.openingAngle = 0;
  world.setPairForce(handle, force);
  const std::vector<Vec3> direct = netForcesOf(world);
  double squares = 0;
  for (std::size_t row = 0; row < direct.size(); ++row)
    squares += std::pow(length(byTree[row] - direct[row]) / length(direct[row]), 2);
  CHECK(squares > 1e-10);
  accuracy.compare(std::sqrt(squares / 12000), 0, 1);
  accuracy.compare(totals.energy, world.pairTotals().energy);
  accuracy.compare(totals.virial, world.pairTotals().virial);
}

TEST_CASE("a flock comes to order, but only if it aligns") {
  const double alignment = GENERATE(0, 2);
  World world({.gravity = {}, .periodic = {{}, {8, 8, 8}}});
  Random random(3);
  while (world.bodyCount() < 400) world.addBody({random.vector(4), random.vector(1)});
  world.addPairForce({.kind = PairKind::Flock,
                      .cutoff = 2,
                      .separation = 1,
                      .alignment = alignment,
                      .cohesion = 0.2});
  const std::string bySpeed = "/sqrt(vx^2 + vy^2 + vz^2)";
  world.fields().add(formulaField({.value = {"vx" + bySpeed, "vy" + bySpeed, "vz" + bySpeed},
                                   .actsAs = ActsAs::Wind,
                                   .coefficient = 1}),
                     Units::Acceleration);
  world.advance(alignment == 0 ? 300 : 1200);
  const double order = length(momentumOf(world)) / 400;
  if (alignment == 0) CHECK(order < 0.2);
  if (alignment != 0) Accuracy("Flock").compare(order, 1);
}

TEST_CASE("dissipative particles have their temperature and pressure") {
  const Accuracy accuracy("Dissipative particles");
  WorldSettings settings = underEitherIntegrator(GENERATE(0, 1));
  settings.periodic = {{}, {5, 5, 5}};
  World world(settings);
  Random random(4);
  while (world.bodyCount() < 375) world.addBody({random.vector(2.5)});
  world.addPairForce(formulaOf("(1 - r)*(25 - 4.5*(1 - r)*vr + 3*noise)", 1));
  world.advance(200);
  double temperature = 0;
  double pressure = 0;
  for (int sample = 0; sample < 100; ++sample) {
    world.advance(10);
    temperature += temperatureOf(world) / 100;
    pressure += pressureOf(world) / 100;
  }
  accuracy.compare(temperature, 1);
  accuracy.compare(pressure, 23.65);
}

TEST_CASE("a colloid has one pressure in any drag") {
  const Accuracy accuracy("Colloid");
  const auto meanVirial = [integrator = Integrator(GENERATE(0, 1))](double drag) {
    World world = crystal(3, {.dt = std::max(0.01, 2e-4 * drag), .integrator = integrator}, 0);
    world.addPairForce({.sigma = 0.85, .cutoff = 0.954});
    world.fields().add(thermalField(1, drag), Units::Force);
    world.advance(1000);
    double sum = 0;
    for (int sample = 0; sample < 500; ++sample) {
      world.advance(10);
      sum += world.pairTotals().virial;
    }
    CHECK(world.substepsTaken() <= 20);
    return sum;
  };
  const double inThinDrag = meanVirial(1);
  for (const double drag : {1e2, 1e8}) accuracy.compare(meanVirial(drag), inThinDrag);
}

}  // namespace
}  // namespace fieldstep::test
