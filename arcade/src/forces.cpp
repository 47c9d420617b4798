#include "fieldstep/arcade/forces.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "arcade/src/force_list.h"
#include "arcade/src/simd/force_formulas.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/split_mix.h"

namespace fieldstep::arcade {

using namespace detail;

namespace {

/// A gust takes this many updates to cross its whole range.
constexpr double kGustUpdates = 90;

Direction checked(Direction direction) {
  checkEnum("direction", direction, Direction::UpLeft, "one of the eight directions");
  return direction;
}

Velocity unitVector(Direction direction) {
  constexpr double kSlant = std::numbers::sqrt2 / 2;
  constexpr Velocity kUnits[] = {{0, -1}, {kSlant, -kSlant}, {1, 0},  {kSlant, kSlant},
                                 {0, 1},  {-kSlant, kSlant}, {-1, 0}, {-kSlant, -kSlant}};
  return kUnits[static_cast<int>(direction)];
}

Direction opposite(Direction direction) { return Direction{(static_cast<int>(direction) + 4) % 8}; }

double asShare(double value) {
  return inStandardFloatMode([&] { return value > 0 ? std::min(value, 1.0) : 0.0; });
}

/// Clamps a speed to the gusts' range. Unlike std::clamp, it is defined for NaN limits.
double keptIn(Wind::Gusts gusts, double speed) {
  return speed < gusts.low ? gusts.low : speed > gusts.high ? gusts.high : speed;
}

void applyOnce(const ForceTerm& term, Subject& subject) {
  Velocity& velocity = subject.velocityMut();
  inStandardFloatMode([&] { scalar::applyTerm(term, subject.mass(), velocity.dx, velocity.dy); });
}

template <class F, class Value>
F with(F force, void (F::*set)(Value), Value value) {
  (force.*set)(value);
  return force;
}

}  // namespace

ForceTerm termOf(const Gravity& gravity) {
  const Velocity unit = unitVector(gravity.direction());
  return {ForceTerm::Kind::Gravity, gravity.strength(), gravity.terminalVelocity(), unit.dx,
          unit.dy};
}

ForceTerm termOf(const Atmosphere& air) { return {ForceTerm::Kind::Atmosphere, air.density()}; }

ForceTerm termOf(const Wind& wind) {
  const Velocity unit = unitVector(opposite(wind.direction()));
  return {ForceTerm::Kind::Wind, wind.exposure(), wind.speed(), unit.dx, unit.dy};
}

Gravity Gravity::withStrength(double strength) const {
  return with(*this, &Gravity::setStrength, strength);
}
Gravity Gravity::withTerminalVelocity(double speed) const {
  return with(*this, &Gravity::setTerminalVelocity, speed);
}
Gravity Gravity::withDirection(Direction direction) const {
  return with(*this, &Gravity::setDirection, direction);
}
void Gravity::setDirection(Direction direction) { direction_ = checked(direction); }
void Gravity::apply(Subject& subject) const { applyOnce(termOf(*this), subject); }

Atmosphere Atmosphere::vacuum() { return Atmosphere().withDensity(0); }
Atmosphere Atmosphere::withDensity(double density) const {
  return with(*this, &Atmosphere::setDensity, density);
}
void Atmosphere::setDensity(double density) { density_ = asShare(density); }
void Atmosphere::apply(Subject& subject) const { applyOnce(termOf(*this), subject); }

Wind Wind::withExposure(double exposure) const { return with(*this, &Wind::setExposure, exposure); }
Wind Wind::withDirection(Direction from) const { return with(*this, &Wind::setDirection, from); }
Wind Wind::withSeed(std::uint64_t seed) const { return with(*this, &Wind::setSeed, seed); }

Wind Wind::withGusts(double one, double other) const {
  Wind wind = *this;
  inStandardFloatMode([&] {
    if (std::isnan(one) || std::isnan(other)) return;
    wind.gusty_ = true;
    wind.gusts_ = {std::min(one, other), std::max(one, other)};
    wind.baseSpeed_ = wind.speed_ = keptIn(wind.gusts_, speed_);
    wind.gustRate_ = (wind.gusts_.high - wind.gusts_.low) / kGustUpdates;
  });
  return wind;
}

Velocity Wind::blow() const {
  const ForceTerm term = termOf(*this);
  return inStandardFloatMode([&] {
    return Velocity{term.ux == 0 ? 0 : speed_ * term.ux, term.uy == 0 ? 0 : speed_ * term.uy};
  });
}

void Wind::setBaseSpeed(double speed) {
  inStandardFloatMode([&] {
    if (!gusty_) {
      baseSpeed_ = speed_ = speed;
    } else if (!std::isnan(speed)) {
      const double change = speed - baseSpeed_;
      gusts_ = {gusts_.low + change, gusts_.high + change};
      speed_ = keptIn(gusts_, speed_ + change);
      baseSpeed_ = speed;
    }
  });
}

void Wind::setExposure(double exposure) { exposure_ = asShare(exposure); }
void Wind::setDirection(Direction from) { direction_ = checked(from); }

void Wind::setSeed(std::uint64_t seed) {
  seed_ = seed;
  draws_ = 0;
}

void Wind::update() {
  if (!gusty_) return;
  update(inStandardFloatMode([&] { return UniformNumbers(seed_, draws_++).between(0, 1); }));
}

void Wind::update(double uniform) {
  inStandardFloatMode([&] {
    if (!(uniform >= 0 && uniform < 1)) refuse("uniform", ">= 0 and < 1", uniform);
    if (!gusty_) return;
    const auto [low, high] = gusts_;
    const double middle = (low + high) / 2;
    const bool turns = gustRate_ > 0 ? speed_ >= middle + uniform * (high - middle)
                                     : speed_ <= low + uniform * (middle - low);
    if (turns) gustRate_ = -gustRate_;
    speed_ = keptIn(gusts_, speed_ + gustRate_);
  });
}

void Wind::apply(Subject& subject) const { applyOnce(termOf(*this), subject); }

}  // namespace fieldstep::arcade
