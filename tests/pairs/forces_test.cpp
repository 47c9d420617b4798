// Pair forces and neighbours, against brute force.

#include "tests/pairs/support.h"

namespace fieldstep::test {
namespace {

struct Member {
  BodyDef body;
  double charge = 0;
};

std::vector<Member> membersOf(const World& world) {
  std::vector<Member> members;
  for (std::size_t row = 0; row < world.bodyCount(); ++row)
    members.push_back(
        {world.body(world.bodyAtRow(row)), world.attribute(world.bodyAtRow(row), "charge")});
  return members;
}

Vec3 nearestOffset(Vec3 offset, const PeriodicBox& box) {
  const auto along = [&](double Vec3::*axis, int bit) {
    const double period = box.max.*axis - box.min.*axis;
    return period != 0 && (static_cast<int>(box.axes) & bit) != 0
               ? std::remainder(offset.*axis, period)
               : offset.*axis;
  };
  return {along(&Vec3::x, 1), along(&Vec3::y, 2), along(&Vec3::z, 4)};
}

/// Clumps of several sizes, with strays, twins and bodies outside any periodic box.
World scatteredWorld(std::uint64_t seed, std::size_t count, bool mayWrap) {
  Random random(seed);
  const bool wraps = mayWrap && seed % 3 != 0;
  World world({.periodic = wraps ? PeriodicBox{{-3, 100, 0}, {3, 104, 9}, Axes(1 + seed % 7)}
                                 : PeriodicBox{}});
  Vec3 last;
  for (std::size_t i = 0; i < count; ++i) {
    const double size = i % 97 == 0 ? 300 : i % 3 == 0 ? 0.7 : 5;
    if (i % 101 != 100) last = random.vector(size) + Vec3{3, 100, 0};
    if (seed % 5 == 4) last.z = 0;
    const BodyHandle body = world.addBody({.position = last,
                                           .velocity = random.vector(2),
                                           .mass = 0.5 + fraction(random),
                                           .groups = 1 + static_cast<std::uint32_t>(i * i % 7)});
    world.setAttribute(body, "charge", random.around(2));
  }
  if (count > 2) shuffleRows(world, seed);
  return world;
}

/// Of the first body, by the second. Positive repels.
struct PairValue {
  double force = 0;
  double energy = 0;
};
using BruteLaw = std::function<PairValue(const Member&, const Member&, Vec3 offset)>;

template <class Visit>
void forEachSource(const std::vector<Member>& members, const Member& one, const PairForce& force,
                   const PeriodicBox& box, Visit visit) {
  const std::uint32_t others = force.otherGroups != 0 ? force.otherGroups : force.groups;
  for (const Member& other : members) {
    const auto meets = [&](const Member& a, const Member& b) {
      return (a.body.groups & force.groups) != 0 && (b.body.groups & others) != 0;
    };
    const Vec3 offset = nearestOffset(one.body.position - other.body.position, box);
    if (offset != Vec3{} && (force.cutoff == 0 || length(offset) < force.cutoff) &&
        (meets(one, other) || meets(other, one)))
      visit(other, offset);
  }
}

void checkAgainst(World& world, PairForce force, std::uint64_t seed, const BruteLaw& law,
                  double energyError = 1e-9) {
  if (seed % 2 == 1) force.groups = 3;
  if (seed % 4 == 1) force.otherGroups = 6;
  world.addPairForce(force);
  const std::vector<Member> members = membersOf(world);
  const std::vector<Vec3> actual = netForcesOf(world);
  PairTotals totals;
  PairTotals sizes;
  double worst = 0;
  for (std::size_t row = 0; row < members.size(); ++row) {
    Vec3 sum;
    double size = 1e-300;
    forEachSource(
        members, members[row], force, world.settings().periodic,
        [&](const Member& other, Vec3 offset) {
          const auto [push, energy] = law(members[row], other, offset);
          sum += offset * (push / length(offset));
          size += std::abs(push);
          totals = {totals.energy + energy / 2, totals.virial + push * length(offset) / 2};
          sizes = {sizes.energy + std::abs(energy), sizes.virial + std::abs(push) * length(offset)};
        });
    worst = std::max(worst, length(actual[row] - sum) / size);
  }
  CHECK(worst < 1e-9);
  CHECK(std::abs(world.pairTotals().energy - totals.energy) <= energyError * sizes.energy);
  CHECK(std::abs(world.pairTotals().virial - totals.virial) <= 1e-9 * sizes.virial);
}

std::size_t countFor(std::uint64_t seed) {
  constexpr std::size_t kCounts[] = {1, 2, 7, 9, 65, 130, 700, 1500};
  return kCounts[seed % std::size(kCounts)];
}

TEST_CASE("Lennard-Jones forces, energies and virials are those of brute force") {
  const std::uint64_t seed = GENERATE(range(0, 24));
  CAPTURE(seed);
  World world = scatteredWorld(seed, countFor(seed), true);
  const PairForce force{.epsilon = 3, .sigma = 0.4, .cutoff = 2, .shifted = seed % 2 == 0};
  const auto energyAt = [](double r) {
    return 12 * (std::pow(0.4 / r, 12) - std::pow(0.4 / r, 6));
  };
  checkAgainst(world, force, seed, [&](const Member&, const Member&, Vec3 offset) {
    const double r = length(offset);
    return PairValue{72 * (2 * std::pow(0.4 / r, 12) - std::pow(0.4 / r, 6)) / r,
                     energyAt(r) - (force.shifted ? energyAt(2) : 0)};
  });
}

TEST_CASE("a formula's forces are those of brute force, and its energy is their integral") {
  const std::uint64_t seed = GENERATE(range(0, 24));
  CAPTURE(seed);
  World world = scatteredWorld(seed, countFor(seed), true);
  PairForce force = formulaOf("k*charge1*charge2*exp(-r)*(1 + 1/r)/r + mass2*x/r", 1.9);
  force.constants = {{"k", 3}};
  checkAgainst(
      world, force, seed,
      [](const Member& a, const Member& b, Vec3 offset) {
        const double r = length(offset);
        const double strength = 3 * a.charge * b.charge;
        const double lean = b.body.mass * offset.x / r;
        return PairValue{strength * std::exp(-r) * (1 + 1 / r) / r + lean,
                         strength * (std::exp(-r) / r - std::exp(-1.9) / 1.9) + lean * (1.9 - r)};
      },
      1e-6);
}

TEST_CASE("a formula reads the pair's motion and radii") {
  World world(kVoid);
  const ContactProperties ghost{.collisionMask = 0};
  world.addBody(
      {.position = {4, 6, 3}, .velocity = {1, 2, 3}, .mass = 7, .radius = 0.25, .contact = ghost});
  world.addBody(
      {.position = {1, 2, 3}, .velocity = {-4, 2, 1}, .mass = 8, .radius = 0.5, .contact = ghost});
  world.setTime(9);
  const auto [text, value] = GENERATE(table<std::string, double>({{"r", 5},
                                                                  {"x", 3},
                                                                  {"y", 4},
                                                                  {"z", 0},
                                                                  {"vr", 3},
                                                                  {"vx", 5},
                                                                  {"vy", 0},
                                                                  {"vz", 2},
                                                                  {"t", 9},
                                                                  {"mass1", 7},
                                                                  {"mass2", 8},
                                                                  {"radius1", 0.25},
                                                                  {"radius2", 0.5},
                                                                  {"2", 2}}));
  world.addPairForce(formulaOf(text, 6));
  CHECK(length(netForcesOf(world)[0] - Vec3{0.6, 0.8, 0} * value) < 1e-14);
}

TEST_CASE("an overlap's energy is found, though its force ends far inside the cutoff") {
  const double overlap = GENERATE(0.003, 0.02, 0.17, 0.6);
  World world(kVoid);
  world.addBody();
  world.addBody({{1 - overlap, 0, 0}});
  world.addPairForce(formulaOf("1000*max(1 - r, 0)", 3));
  CHECK(world.pairTotals().energy == Approx(500 * overlap * overlap).epsilon(0.01));
}

TEST_CASE("direct sums of gravity and of Coulomb's force are those of brute force") {
  const std::uint64_t seed = GENERATE(range(0, 16));
  const bool isGravity = GENERATE(true, false);
  CAPTURE(seed, isGravity);
  World world = scatteredWorld(seed, countFor(seed), false);
  const PairForce force{.kind = isGravity ? PairKind::Gravity : PairKind::Coulomb,
                        .softening = seed % 3 == 0 ? 0.2 : 0};
  checkAgainst(world, force, seed, [&](const Member& a, const Member& b, Vec3 offset) {
    const double strength =
        isGravity ? -6.6743e-11 * a.body.mass * b.body.mass : 8.9875517862e9 * a.charge * b.charge;
    const double softened = std::hypot(length(offset), force.softening);
    return PairValue{strength * length(offset) / std::pow(softened, 3), strength / softened};
  });
}

TEST_CASE("a flock steers by its three rules") {
  const std::uint64_t seed = GENERATE(range(0, 16));
  World world = scatteredWorld(seed, countFor(seed), true);
  const PairForce force{
      .kind = PairKind::Flock, .cutoff = 1.5, .separation = 2, .alignment = 3, .cohesion = 5};
  world.addPairForce(force);
  const std::vector<Member> members = membersOf(world);
  const std::vector<Vec3> actual = netForcesOf(world);
  double worst = 0;
  for (std::size_t row = 0; row < members.size(); ++row) {
    const BodyDef& own = members[row].body;
    Vec3 away;
    Vec3 steering;
    double count = 0;
    forEachSource(members, members[row], force, world.settings().periodic,
                  [&](const Member& other, Vec3 offset) {
                    away += offset * (2 * std::pow(1 - length(offset) / 1.5, 2) / length(offset));
                    steering += (other.body.velocity - own.velocity) * 3 - offset * 5;
                    ++count;
                  });
    worst =
        std::max(worst, length(actual[row] / own.mass - away - steering / std::max(count, 1.0)));
  }
  CHECK(worst < 1e-9);
  CHECK(world.pairTotals().energy == 0);
}

TEST_CASE("neighbours are all those within the cutoff, in registration order") {
  const std::uint64_t seed = GENERATE(range(0, 24));
  World world = scatteredWorld(seed, countFor(seed), true);
  const BodyHandle fixed = world.addRigidBody({.type = BodyType::Static, .pose = {{3, 100, 0}}});
  const std::uint32_t groups = seed % 2 == 0 ? kAllGroups : 2;
  std::vector<std::uint32_t> rows;
  for (const BodyHandle body : world.bodies()) {
    if (body != fixed && (world.body(body).groups & groups) != 0)
      rows.push_back(static_cast<std::uint32_t>(world.rowOf(body)));
  }
  Neighbours expected{{0}, {}};
  const PeriodicBox box = world.settings().periodic;
  const Vec3View positions = world.positions();
  for (std::uint32_t row = 0; row < world.bodyCount(); ++row) {
    const bool takesPart = std::ranges::count(rows, row) != 0;
    for (const std::uint32_t other : rows) {
      if (takesPart && other != row &&
          length(nearestOffset(positions[row] - positions[other], box)) < 2)
        expected.rows.push_back(other);
    }
    expected.starts.push_back(expected.rows.size());
  }
  Neighbours found;
  world.neighbours(2, found, groups);
  CHECK(found.starts == expected.starts);
  CHECK(found.rows == expected.rows);
}

}  // namespace
}  // namespace fieldstep::test
