// The mass properties of colliders, from their closed forms.

#include <algorithm>
#include <string>

#include "geometry/src/collider_checks.h"
#include "geometry/src/mesh_data.h"
#include "layouts/src/ball.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/inertia.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/trigonometry.h"

namespace fieldstep {
namespace detail {
namespace {

/// A shape at density 1, in its own frame.
struct Solid {
  double size = 0;  // Volume, or area.
  Vec3 spread;      // Along each axis, the mean squared distance from the centre of mass.
  Vec3 center{};
  Quat axes{};  // Of `spread`.
};

double squared(double x) { return x * x; }

/// A capsule: a straight `middle` of `halfHeight`, between two round caps that together make
/// `whole`. Each cap's centre of mass lies `capCenter` beyond the end of the middle.
Solid capped(const Solid& middle, const Solid& whole, double halfHeight, double capCenter) {
  const Vec3 caps = whole.spread + Vec3{0, halfHeight * (halfHeight + 2 * capCenter), 0};
  const double size = middle.size + whole.size;
  return {size, middle.spread * (middle.size / size) + caps * (whole.size / size)};
}

/// Sums the tetrahedra that join one vertex of the hull to each face.
Solid solidOfHull(const MeshData& hull) {
  const std::vector<Vec3>& points = hull.tree.vertices();
  const Vec3 apex = points[hull.triangles.front()[0]];
  double size = 0;
  Vec3 first;
  Mat3 second;
  for (const Triangle& face : hull.triangles) {
    const Vec3 a = points[face[0]] - apex;
    const Vec3 b = points[face[1]] - apex;
    const Vec3 c = points[face[2]] - apex;
    const double volume = dot(a, cross(b, c)) / 6;
    size += volume;
    first += (a + b + c) * (volume / 4);
    for (const Vec3 v : {a, b, c, a + b + c}) second = plusOuterProduct(second, v, volume / 20);
  }
  if (size <= 0) return {};
  const Vec3 center = first / size;
  const PrincipalInertia spread = principalInertiaOf(
      "the hull's inertia",
      plusOuterProduct({second.x / size, second.y / size, second.z / size}, center, -1));
  return {size, spread.moments, apex + center, spread.axes};
}

struct SolidOf {
  Dimension dimension;

  Solid operator()(const Sphere& s) const {
    const double spread = squared(s.radius) / 5;
    return {4 * kPi * squared(s.radius) * s.radius / 3, {spread, spread, spread}};
  }
  Solid operator()(const Box& s) const {
    const auto [x, y, z] = s.halfExtents;
    return {8 * x * y * z, Vec3{x * x, y * y, z * z} / 3};
  }
  Solid operator()(const Cylinder& s) const {
    const double across = squared(s.radius) / 4;
    return {2 * kPi * squared(s.radius) * s.halfHeight,
            {across, squared(s.halfHeight) / 3, across}};
  }
  Solid operator()(const Cone& s) const {
    const double across = 3 * squared(s.radius) / 20;
    return {2 * kPi * squared(s.radius) * s.halfHeight / 3,
            {across, 3 * squared(s.halfHeight) / 20, across},
            {0, -s.halfHeight / 2, 0}};
  }
  Solid operator()(const Circle& s) const {
    const double spread = squared(s.radius) / 4;
    return {kPi * squared(s.radius), {spread, spread, 0}};
  }
  Solid operator()(const Rectangle& s) const {
    return {4 * s.halfWidth * s.halfHeight,
            Vec3{squared(s.halfWidth), squared(s.halfHeight), 0} / 3};
  }
  Solid operator()(const ConvexHull& s) const { return solidOfHull(MeshData::of(s)); }
  Solid operator()(const Plane& /*s*/) const { return {}; }
  Solid operator()(const TriangleMesh& /*s*/) const { return {}; }
  Solid operator()(const Terrain& /*s*/) const { return {}; }
  Solid operator()(const Capsule& s) const {
    const auto [r, h] = s;
    const SolidOf& of = *this;
    return dimension == Dimension::Two
               ? capped(of(Rectangle{r, h}), of(Circle{r}), h, 4 * r / (3 * kPi))
               : capped(of(Cylinder{r, h}), of(Sphere{r}), h, 3 * r / 8);
  }
};

struct CheckSizes {
  template <class Round>
  void operator()(const Round& shape) const {
    requirePositive("radius", shape.radius);
    if constexpr (requires { shape.halfHeight; }) {
      (std::is_same_v<Round, Capsule> ? requireNonNegative : requirePositive)("halfHeight",
                                                                              shape.halfHeight);
    }
  }
  void operator()(const Plane& plane) const { unitVector("normal", plane.normal); }
  // These three were checked when they were made.
  void operator()(const ConvexHull& /*hull*/) const {}
  void operator()(const TriangleMesh& /*mesh*/) const {}
  void operator()(const Terrain& /*terrain*/) const {}
  void operator()(const Box& box) const {
    const auto [x, y, z] = box.halfExtents;
    for (const double extent : {x, y, z}) requirePositive("halfExtents", extent);
  }
  void operator()(const Rectangle& rectangle) const {
    requirePositive("halfWidth", rectangle.halfWidth);
    requirePositive("halfHeight", rectangle.halfHeight);
  }
};

double densityOf(const Collider& collider) {
  return collider.density.value_or(collider.material.density);
}

/// The tensor of a point mass, or of a spread of mass, from the sum of mass * r r^T.
Mat3 tensorFromSpread(const Mat3& s) {
  return {Vec3{s.y.y + s.z.z, 0, 0} - Vec3{0, s.x.y, s.x.z},
          Vec3{0, s.z.z + s.x.x, 0} - Vec3{s.y.x, 0, s.y.z},
          Vec3{0, 0, s.x.x + s.y.y} - Vec3{s.z.x, s.z.y, 0}};
}

MassProperties combine(std::span<const Collider> colliders, Dimension dimension,
                       std::optional<double> givenMass) {
  // A mass that is given must go somewhere, even if every density is 0.
  const bool evenly = givenMass && std::all_of(colliders.begin(), colliders.end(),
                                               [](const Collider& c) { return densityOf(c) == 0; });
  const auto forEachPart = [&](auto visit) {
    for (const Collider& collider : colliders) {
      const Solid solid = std::visit(SolidOf{dimension}, collider.shape);
      const Pose frame = composed(checkedPose(collider.offset), {solid.center, solid.axes});
      visit(solid.size * (evenly ? 1 : densityOf(collider)), frame, solid.spread);
    }
  };
  double total = 0;
  forEachPart([&](double mass, const Pose&, Vec3) { total += mass; });
  MassProperties whole{.mass = givenMass.value_or(total)};
  if (total == 0) return whole;

  forEachPart([&](double mass, const Pose& frame, Vec3) {
    whole.centerOfMass += frame.position * (mass / total);
  });
  Mat3 spread;
  forEachPart([&](double mass, const Pose& frame, Vec3 own) {
    const double share = whole.mass * (mass / total);
    const Mat3 placed = tensorOf({own * share, frame.rotation});
    spread = plusOuterProduct({spread.x + placed.x, spread.y + placed.y, spread.z + placed.z},
                              frame.position - whole.centerOfMass, share);
  });
  whole.inertia = tensorFromSpread(spread);
  if (dimension == Dimension::Two) whole.inertia = diagonalMatrix(0, 0, whole.inertia.z.z);
  return whole;
}

}  // namespace

void checkDimension(Dimension dimension) {
  if (dimension != Dimension::Two && dimension != Dimension::Three) {
    throw ParameterError("dimension", "must be Two or Three");
  }
}

void requireInPlane(const char* name, Vec3 vector) {
  if (vector.z != 0) refuse(name, "in the XY plane of a 2d world", vector);
}

void requireAboutZ(const char* name, Vec3 axis) {
  if (axis.x != 0 || axis.y != 0) refuse(name, "about Z in a 2d world", axis);
}

void requireAboutZ(const char* name, Quat rotation) {
  if (rotation.x != 0 || rotation.y != 0) refuse(name, "about Z in a 2d world", rotation);
}

void checkFits(const Collider& collider, Dimension dimension) {
  const Shape& shape = collider.shape;
  const bool flat =
      std::holds_alternative<Circle>(shape) || std::holds_alternative<Rectangle>(shape);
  if (dimension == Dimension::Three) {
    if (flat)
      throw ParameterError("shape", "is a Circle or Rectangle, which only a 2d world takes");
    return;
  }
  if (!flat && !std::holds_alternative<Capsule>(shape)) {
    throw ParameterError("shape", "must be a Circle, Rectangle or Capsule in a 2d world");
  }
  requireInPlane("a collider's offset", collider.offset.position);
  requireAboutZ("a collider's rotation", collider.offset.rotation);
}

void checkCollider(const Collider& collider) {
  std::visit(CheckSizes{}, collider.shape);
  checkedPose(collider.offset);
  requireNonNegative("density", densityOf(collider));
  requireNonNegative("the material's density", collider.material.density);
  checkContact(collider.contact);
}

}  // namespace detail

using namespace detail;

MassProperties massPropertiesOf(std::span<const Collider> colliders, Dimension dimension,
                                std::optional<double> mass) {
  return inStandardFloatMode([&] {
    checkDimension(dimension);
    if (mass) requireNonNegative("mass", *mass);
    for (const Collider& collider : colliders) {
      checkCollider(collider);
      checkFits(collider, dimension);
    }
    const MassProperties whole = combine(colliders, dimension, mass);
    const auto& [x, y, z] = whole.inertia;
    if (!isFinite(whole.mass) || !isFinite(whole.centerOfMass) || !isFinite(x + y + z)) {
      throw ParameterError("colliders", "are too large or dense to have a finite mass and inertia");
    }
    return whole;
  });
}

}  // namespace fieldstep
