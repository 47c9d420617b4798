#include "layouts/src/ball.h"

#include "layouts/src/checks.h"

namespace fieldstep::detail {

static_assert(sizeof(BallTraits) == 4 * sizeof(double) + 3 * sizeof(std::uint32_t) + 4);

ContactProperties BallTraits::contact() const {
  return {friction,      hasStaticFriction ? std::optional(staticFriction) : std::nullopt,
          restitution,   collisionGroups,
          collisionMask, sensor};
}

BallTraits traitsOf(const ContactProperties& contact, const Ccd& ccd) {
  return {.friction = contact.friction,
          .staticFriction = contact.staticFriction.value_or(contact.friction),
          .restitution = contact.restitution,
          .predictionDistance = ccd.predictionDistance,
          .collisionGroups = contact.collisionGroups,
          .collisionMask = contact.collisionMask,
          .ccdMode = static_cast<std::uint8_t>(ccd.mode),
          .hasStaticFriction = contact.staticFriction.has_value(),
          .sensor = contact.sensor};
}

void checkRadius(double radius) {
  requireNonNegative("radius", radius);
  // Contacts compare squared lengths.
  if (radius != 0 && (radius < 1e-100 || radius > 1e100)) {
    refuse("radius", "0, or from 1e-100 to 1e100", radius);
  }
}

void checkContact(const ContactProperties& contact) {
  requireNonNegative("friction", contact.friction);
  if (contact.staticFriction) {
    requireFinite("staticFriction", *contact.staticFriction);
    if (*contact.staticFriction < contact.friction) {
      refuse("staticFriction", "at least the friction", *contact.staticFriction);
    }
  }
  requireNonNegative("restitution", contact.restitution);
  if (contact.restitution > 1) refuse("restitution", "at most 1", contact.restitution);
}

void checkCcdMode(CcdMode mode) {
  checkEnum("ccdMode", mode, CcdMode::Swept, "Disabled, Speculative or Swept");
}

void checkCcd(const Ccd& ccd) {
  checkCcdMode(ccd.mode);
  requirePositive("ccdPredictionDistance", ccd.predictionDistance);
}

}  // namespace fieldstep::detail
