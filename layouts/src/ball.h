#pragma once

// A ball is a dynamic body that collides: a particle with a radius, or a rigid body with one sphere
// about its centre of mass. Any other dynamic body that collides is a solid.

#include <cstdint>

#include "fieldstep/body.h"

namespace fieldstep::detail {

/// ContactProperties and Ccd, without padding, so that a column can compare them by bytes.
struct BallTraits {
  /// A circle must stay in its plane. A solid has no radius, and its traits sum up its colliders'.
  enum class Form : std::uint8_t { Particle, Sphere, Circle, Solid };

  double friction = ContactProperties{}.friction;
  double staticFriction = ContactProperties{}.friction;
  double restitution = 0;
  double rollingFriction = 0;
  double predictionDistance = Ccd{}.predictionDistance;
  std::uint32_t collisionGroups = kAllGroups;
  std::uint32_t collisionMask = kAllGroups;
  std::uint32_t collider = 0;  ///< The sphere's index, in a rigid body.
  std::uint8_t ccdMode = 0;
  bool hasStaticFriction = false;
  bool sensor = false;
  Form form = Form::Particle;

  ContactProperties contact() const;
  bool isFlat() const { return form == Form::Circle; }
  Ccd ccd() const { return {static_cast<CcdMode>(ccdMode), predictionDistance}; }

  friend bool operator==(const BallTraits&, const BallTraits&) = default;
};

BallTraits traitsOf(const ContactProperties& contact, const Ccd& ccd);

/// Of two surfaces' coefficients.
double geometricMean(double a, double b);

/// Each is anything with collisionGroups and a collisionMask.
template <class A, class B>
constexpr bool canMeet(const A& a, const B& b) {
  return (a.collisionGroups & b.collisionMask) != 0 && (b.collisionGroups & a.collisionMask) != 0;
}

template <class Filtered>
constexpr bool meetsAnything(const Filtered& one) {
  return one.collisionGroups != 0 && one.collisionMask != 0;
}

/// A body's collision sphere and traits. Every body has one, if only for its CCD settings.
struct Ball {
  double radius = 0;
  BallTraits traits;

  bool collides() const { return radius > 0 && meetsAnything(traits); }
};

// These throw ParameterError. Call them in the standard floating-point mode.
void checkContact(const ContactProperties& contact);
void checkCcdMode(CcdMode mode);
void checkCcd(const Ccd& ccd);

}  // namespace fieldstep::detail
