#include "layouts/src/ball.h"

#include "layouts/src/body_attributes.h"

namespace fieldstep::detail {

static_assert(sizeof(BallTraits) ==
              (std::tuple_size_v<attribute::OfSurfaces> + 2) * sizeof(double) +
                  3 * sizeof(std::uint32_t) + 4);

ContactProperties BallTraits::contact() const {
  ContactProperties contact{
      .collisionGroups = collisionGroups, .collisionMask = collisionMask, .sensor = sensor};
  if (hasStaticFriction) contact.staticFriction = staticFriction;
  return withAttributesOf(*this, contact);
}

double geometricMean(double a, double b) { return a == b ? a : std::sqrt(a) * std::sqrt(b); }

BallTraits traitsOf(const ContactProperties& contact, const Ccd& ccd) {
  return withAttributesOf(
      contact, BallTraits{.staticFriction = contact.staticFriction.value_or(contact.friction),
                          .predictionDistance = ccd.predictionDistance,
                          .collisionGroups = contact.collisionGroups,
                          .collisionMask = contact.collisionMask,
                          .ccdMode = static_cast<std::uint8_t>(ccd.mode),
                          .hasStaticFriction = contact.staticFriction.has_value(),
                          .sensor = contact.sensor});
}

void checkContact(const ContactProperties& contact) {
  checkAttributes(contact);
  if (contact.staticFriction) {
    requireFinite("staticFriction", *contact.staticFriction);
    if (*contact.staticFriction < contact.friction) {
      refuse("staticFriction", "at least the friction", *contact.staticFriction);
    }
  }
}

void checkCcdMode(CcdMode mode) {
  checkEnum("ccdMode", mode, CcdMode::Swept, "Disabled, Speculative or Swept");
}

void checkCcd(const Ccd& ccd) {
  checkCcdMode(ccd.mode);
  requirePositive("ccdPredictionDistance", ccd.predictionDistance);
}

}  // namespace fieldstep::detail
