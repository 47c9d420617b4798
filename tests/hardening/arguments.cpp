#include "tests/hardening/arguments.h"

#include <limits>

namespace fieldstep::test {

bool Arguments::spoils() {
  const bool isSpoiled = drawn_++ == spoiled_;
  badIf(isSpoiled);
  return isSpoiled;
}

double Arguments::notFinite() {
  using Limits = std::numeric_limits<double>;
  constexpr double kValues[] = {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()};
  return kValues[below(3)];
}

double Arguments::finite(double scale) { return spoils() ? notFinite() : around(scale); }

double Arguments::atLeastZero(double scale) {
  if (spoils()) return oneIn(2) ? notFinite() : -positive(scale);
  return oneIn(3) ? 0 : positive(scale);
}

double Arguments::aboveZero(double scale) {
  if (spoils()) return oneIn(2) ? notFinite() : -static_cast<double>(below(2));
  return scale / 4 + positive(scale);
}

int Arguments::between(int least, int most) {
  if (spoils()) return oneIn(2) ? least - 1 : most + 1;
  return least + static_cast<int>(below(most - least + 1));
}

Vec3 Arguments::point(double scale) {
  Vec3 value = vector(scale);
  if (spoils()) (oneIn(3) ? value.x : oneIn(2) ? value.y : value.z) = notFinite();
  return value;
}

Vec3 Arguments::motion() {
  if (extreme_ && oneIn(30)) return point(oneIn(2) ? 0x1p1023 : 0x1p500);
  return point(oneIn(4) ? 0x1p-12 : 2);
}

Vec3 Arguments::direction() { return spoils() ? Vec3{} : point(); }

Pose Arguments::pose() {
  Pose pose{motion(), randomRotation(*this)};
  if (spoils()) pose.rotation = {0, 0, 0, oneIn(2) ? 0 : notFinite()};
  return pose;
}

Ray Arguments::ray() { return {point(4), direction(), spoils() ? -1 : positive(16)}; }

ContactProperties Arguments::contact() {
  return {.friction = atLeastZero(1),
          .restitution = spoils() ? 1.5 : atLeastZero(0.5),
          .collisionGroups = groups(),
          .collisionMask = groups(),
          .sensor = oneIn(8)};
}

Ccd Arguments::ccd() { return {choice(CcdMode::Disabled, CcdMode::Swept), aboveZero(1)}; }

BodyDef Arguments::particle() {
  return {motion(), motion(),         aboveZero(2), atLeastZero(1), finite(2),
          groups(), atLeastZero(0.5), contact(),    ccd()};
}

MassProperties Arguments::massProperties() {
  MassProperties properties{atLeastZero(4), oneIn(4) ? point(0.5) : Vec3{}, randomInertia(*this)};
  if (spoils()) properties.inertia = diagonalMatrix(1, oneIn(2) ? -1 : notFinite(), 1);
  return properties;
}

Shape Arguments::shape() {
  switch (below(6)) {
    case 0: return Sphere{aboveZero(1)};
    case 1: return Box{{aboveZero(2), aboveZero(1), aboveZero(2)}};
    case 2: return Capsule{aboveZero(0.5), atLeastZero(1)};
    case 3: return Cylinder{aboveZero(0.5), aboveZero(1)};
    case 4: return Plane{direction()};
    default: return Terrain(2, 2, {finite(1), finite(1), 0, 0}, aboveZero(2));
  }
}

Collider Arguments::collider(bool isSphere) {
  if (isSphere) return {.shape = Sphere{aboveZero(0.5)}, .contact = contact()};
  return {.shape = shape(),
          .offset = {point(0.5), randomRotation(*this)},
          .material = {atLeastZero(2)},
          .contact = contact()};
}

FieldParameters Arguments::fieldParameters() {
  switch (below(5)) {
    case 0: return UniformParameters{point()};
    case 1: return WindParameters{point(), finite(0.25)};
    case 2: return VortexParameters{point(), direction(), finite(1), aboveZero(1)};
    case 3: return TurbulenceParameters{finite(64), aboveZero(1), finite(1), point()};
    default: return SpringParameters{point(), finite(1), atLeastZero(1)};
  }
}

GravityField Arguments::gravityField() {
  return {.shape = choice(GravityShape::Point, GravityShape::Path),
          .strength = finite(8),
          .falloff = choice(GravityFalloff::Constant, GravityFalloff::Curve),
          .radius = spoils() ? -1 : positive(1),
          .range = atLeastZero(4),
          .halfExtents = {atLeastZero(2), 2, 2},
          .direction = direction(),
          .priority = static_cast<double>(below(2)),
          .combine = choice(GravityCombine::Priority, GravityCombine::Add),
          .groups = groups(),
          .curve = {{0, 1}, {spoils() ? 0.0 : 2.0, finite(1)}},
          .points = {point(), point()},
          .position = point(),
          .enabled = !oneIn(4)};
}

}  // namespace fieldstep::test
