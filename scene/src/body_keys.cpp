#include "scene/src/body_keys.h"

#include <limits>
#include <utility>

#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

/// A mass and a radius are not given in the same way everywhere.
template <class Def, class Visit>
void forEachKey(Visit visit) {
  forEachAttributeOf<Def>([&]<class A>(A each) {
    if constexpr (!std::is_same_v<A, attribute::Mass> && !std::is_same_v<A, attribute::Radius>)
      visit(each);
  });
}

template <class Def>
Def withKeysRead(const Section& section, Def def) {
  forEachKey<Def>([&]<class A>(A) {
    if constexpr (std::is_same_v<ValueOf<A>, double>) {
      A::of(def) = section.number(A::kKey, A::of(def));
    } else {
      A::of(def) = readGroups(section, A::kKey);
    }
  });
  return def;
}

}  // namespace

Keys withContactKeys(Keys own) {
  forEachKey<ContactProperties>([&]<class A>(A) { own.push_back(A::kKey); });
  own.insert(own.end(), {"static_friction", "collision_groups", "collision_mask", "sensor"});
  return own;
}

ContactProperties readContact(const Section& section, const ContactProperties& fallback) {
  ContactProperties contact = withKeysRead(section, fallback);
  contact.collisionGroups = readGroups(section, "collision_groups", contact.collisionGroups);
  contact.collisionMask = readGroups(section, "collision_mask", contact.collisionMask);
  contact.sensor = section.boolean("sensor", contact.sensor);
  if (section.has("static_friction")) contact.staticFriction = section.number("static_friction");
  return contact;
}

Keys withParticleKeys(Keys own) {
  own.insert(own.end(), {"position", "velocity"});
  forEachKey<BodyDef>([&]<class A>(A) { own.push_back(A::kKey); });
  own.insert(own.end(), {"radius", "attributes", "ccd_mode", "ccd_prediction_distance"});
  return withContactKeys(std::move(own));
}

BodyDef readParticle(const Section& section, double radius) {
  constexpr BodyDef kDefaults;
  const BodyDef particle = withKeysRead(
      section,
      BodyDef{
          .position = section.vector("position", kDefaults.position),
          .velocity = section.vector("velocity", kDefaults.velocity),
          .mass = section.number("mass", kDefaults.mass),
          .radius = radius,
          .contact = readContact(section),
          .ccd = {CcdMode(section.choice("ccd_mode", {"disabled", "speculative", "swept"}, 0)),
                  section.number("ccd_prediction_distance", kDefaults.ccd.predictionDistance)}});
  section.restating([&] { checkBody(particle); });
  if (particle.ccd.mode != CcdMode::Speculative &&
      particle.ccd.predictionDistance != kDefaults.ccd.predictionDistance) {
    section.warn("ccd_prediction_distance", "has no effect without ccd_mode = \"speculative\"");
  }
  return particle;
}

std::uint64_t readSeed(const Section& section) {
  using Limits = std::numeric_limits<std::int64_t>;
  return static_cast<std::uint64_t>(section.integer("seed", Limits::min(), Limits::max(), 0));
}

TableAdvice readTableAdvice(const Section& section) {
  for (const char* key : {"columns", "frame"}) {
    if (section.has(key) && !section.has("file")) section.fail(key, "goes only with 'file'");
  }
  TableOptions options;
  if (section.hasTable("columns")) {
    const Section headers = section.table("columns");
    for (const std::string& key : headers.keys()) options.headers[key] = headers.text(key);
  } else if (section.has("columns")) {
    options.columns = section.texts("columns");
  }
  if (section.has("frame")) options.frame = section.integer("frame", -1'000'000'000, 1'000'000'000);
  return {options, section.dataReading()};
}

}  // namespace fieldstep::detail
