#include "scene/src/body_keys.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {

void loadEmitter(const Section& section, Scene& scene, MemoryBudget& budget) {
  if (section.has("rigid")) section.fail("rigid", "is for [[bodies]]: an emitter makes particles");
  section.allowOnly(withParticleKeys(
      {"name", "rate", "seed", "lifetime", "position_spread", "velocity_spread", "mass"}));
  constexpr Emitter kDefaults;
  const Emitter emitter{
      .rate = section.number("rate"),
      .seed = readSeed(section),
      .lifetime = section.number("lifetime", kDefaults.lifetime),
      .particle = readParticle(section, section.number("radius", kDefaults.particle.radius)),
      .positionSpread = section.vector("position_spread", kDefaults.positionSpread),
      .velocitySpread = section.vector("velocity_spread", kDefaults.velocitySpread)};
  const EmitterHandle handle = section.restating([&] { return scene.world.addEmitter(emitter); });
  forEachAttributeKey(section, [&](const Section& attributes, const std::string& name) {
    scene.world.setAttribute(handle, name, attributes.number(name));
  });
  const double dt = scene.world.settings().dt;
  budget.addEmitter(section, emitter.rate * dt * bytesPerBody(emitter.particle.radius > 0),
                    emitter.lifetime / dt);
  scene.emitters.push_back(handle);
  if (EmitterHandle* named = claimName(section, scene.namedEmitters)) *named = handle;
}

}  // namespace fieldstep::detail
