#include <numbers>

#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

struct Contains {
  Vec3 p;

  double across() const { return std::hypot(p.x, p.z); }
  bool operator()(const Sphere& s) const { return length(p) < s.radius; }
  bool operator()(const Circle& s) const { return length(p) < s.radius; }
  bool operator()(const Rectangle& s) const { return (*this)(Box{{s.halfWidth, s.halfHeight, 1}}); }
  bool operator()(const Box& s) const {
    const Vec3 e = s.halfExtents;
    return std::abs(p.x) < e.x && std::abs(p.y) < e.y && std::abs(p.z) < e.z;
  }
  bool operator()(const Capsule& s) const {
    return std::hypot(across(), std::max(std::abs(p.y) - s.halfHeight, 0.0)) < s.radius;
  }
  bool operator()(const Cylinder& s) const {
    return across() < s.radius && std::abs(p.y) < s.halfHeight;
  }
  template <class Other>
  bool operator()(const Other& /*untested*/) const {
    return false;
  }
  bool operator()(const Cone& s) const {
    return p.y > -s.halfHeight && across() < s.radius * (s.halfHeight - p.y) / (2 * s.halfHeight);
  }
};

/// Adds up the cells of a grid over each collider.
MassProperties byBruteForce(const std::vector<Collider>& colliders, Dimension dimension) {
  const bool flat = dimension == Dimension::Two;
  const int cells = flat ? 400 : 60;
  const double side = 2.0 / cells;  // Every shape fits in [-1, 1], with its flat faces on the grid.
  const auto forEachCell = [&](auto visit) {
    for (const Collider& collider : colliders) {
      const double mass =
          collider.density.value_or(collider.material.density) * std::pow(side, flat ? 2 : 3);
      for (int i = 0; i < cells * cells * (flat ? 1 : cells); ++i) {
        const auto at = [&](int cell) { return (cell % cells + 0.5) * side - 1; };
        const Vec3 p{at(i), at(i / cells), flat ? 0 : at(i / cells / cells)};
        if (!std::visit(Contains{p}, collider.shape)) continue;
        visit(mass, collider.offset.position + rotate(collider.offset.rotation, p));
      }
    }
  };
  MassProperties sum{.mass = 0};
  forEachCell([&](double mass, Vec3 p) {
    sum.mass += mass;
    sum.centerOfMass += p * mass;
  });
  sum.centerOfMass = sum.centerOfMass / sum.mass;
  forEachCell([&](double mass, Vec3 p) {
    const Vec3 r = p - sum.centerOfMass;
    if (!flat) sum.inertia.x += cross(r, cross({1, 0, 0}, r)) * mass;
    if (!flat) sum.inertia.y += cross(r, cross({0, 1, 0}, r)) * mass;
    sum.inertia.z += cross(r, cross({0, 0, 1}, r)) * mass;
  });
  return sum;
}

double distance(const Mat3& a, const Mat3& b) {
  return length(a.x - b.x) + length(a.y - b.y) + length(a.z - b.z);
}

void checkAgainstGrid(const std::vector<Collider>& colliders, Dimension dimension) {
  const MassProperties found = massPropertiesOf(colliders, dimension);
  const MassProperties expected = byBruteForce(colliders, dimension);
  CHECK(std::abs(found.mass / expected.mass - 1) < 0.01);
  CHECK(length(found.centerOfMass - expected.centerOfMass) < 0.005);
  CHECK(distance(found.inertia, expected.inertia) < 0.015 * distance(expected.inertia, {}));
}

}  // namespace

TEST_CASE("each shape and their compound have the mass properties of a fine grid") {
  const Dimension dimension = GENERATE(Dimension::Two, Dimension::Three);
  const bool flat = dimension == Dimension::Two;
  const std::vector<Shape> shapes =
      flat ? std::vector<Shape>{Circle{0.9}, Rectangle{0.3, 0.8}, Capsule{0.6, 0.3}}
           : std::vector<Shape>{Sphere{0.9}, Box{{0.3, 0.8, 0.5}}, Capsule{0.6, 0.3},
                                Cylinder{0.9, 0.4}, Cone{0.95, 0.8}};
  Random random(5);
  std::vector<Collider> compound;
  for (const Shape& shape : shapes) {
    INFO("shape " << shape.index());
    checkAgainstGrid({{shape}}, dimension);
    const Vec3 at = random.vector(1);
    compound.push_back(
        {.shape = shape,
         .offset = {{at.x, at.y, flat ? 0 : at.z},
                    rotationAbout(flat ? Vec3{0, 0, 1} : random.vector(1), random.around(4))},
         .density = random.oneIn(2) ? std::optional(3.0) : std::nullopt,
         .material = {0.5}});
    checkAgainstGrid({compound.back()}, dimension);
  }
  checkAgainstGrid(compound, dimension);
}

TEST_CASE("a given mass scales the densities and a sphere stays round however it is turned") {
  const Collider ball{.shape = Sphere{0.5},
                      .offset = {{1, 2, 3}, rotationAbout({1, 2, 3}, 1)},
                      .density = GENERATE(0.0, 7.0)};
  const MassProperties found = massPropertiesOf({&ball, 1}, Dimension::Three, 10);
  CHECK(found == MassProperties{10, {1, 2, 3}, diagonalMatrix(1, 1, 1)});
  CHECK(massPropertiesOf({}) == MassProperties{.mass = 0});
}

TEST_CASE("a world gives back the tensor that it took") {
  Random random(6);
  World world;
  for (int i = 0; i < 300; ++i) {
    const Mat3 own = randomInertia(random);
    const double scale = i % 3 == 0 ? 1e-150 : i % 3 == 1 ? 1 : 1e150;
    const Mat3 given{own.x * scale, own.y * scale, own.z * scale};
    const BodyHandle body = world.addRigidBody({.massProperties = {.inertia = given}});
    REQUIRE(distance(world.rigidBody(body).massProperties.inertia, given) <=
            1e-14 * distance(given, {}));
  }
}

TEST_CASE("a bad collider is refused by name") {
  const auto problem = [](const Collider& collider, Dimension dimension = Dimension::Three) {
    return refusal([&] { massPropertiesOf({&collider, 1}, dimension); });
  };
  CHECK(problem({Sphere{0}}) == Containing{"radius"});
  CHECK(problem({Box{{1, -1, 1}}}) == Containing{"halfExtents"});
  CHECK(problem({Cone{1, 0}}) == Containing{"halfHeight"});
  CHECK(problem({.shape = Sphere{1}, .density = -1}) == Containing{"density"});
  CHECK(problem({.shape = Sphere{1}, .offset = {{}, {0, 0, 0, 0}}}) == Containing{"rotation"});
  CHECK(problem({Sphere{1e200}}) == Containing{"finite mass"});
  CHECK(problem({Circle{1}}) == Containing{"2d"});
  CHECK(problem({Sphere{1}}, Dimension::Two) == Containing{"2d"});
  CHECK(problem({Circle{1}, {{0, 0, 1}}}, Dimension::Two) == Containing{"offset"});
}

}  // namespace fieldstep::test
