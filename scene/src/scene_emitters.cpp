// [[emitter]] and [[sink]]

#include "fieldstep/shape_files.h"
#include "scene/src/body_keys.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

void readLifetime(const Section& section, Emitter& emitter) {
  if (section.hasList("lifetime"))
    section.fail("lifetime", "must be a number, or a range such as { min = 1, max = 2 }");
  if (!section.hasTable("lifetime")) {
    emitter.lifetime = section.number("lifetime", emitter.lifetime);
    return;
  }
  const Section range = section.table("lifetime");
  range.allowOnly({"min", "max"});
  emitter.lifetime = range.number("min");
  emitter.maxLifetime = range.number("max");
  if (!(emitter.maxLifetime >= emitter.lifetime && isFinite(emitter.maxLifetime)))
    range.fail("max", "must be finite, and no less than 'min'");
}

/// One number stands for all three axes.
Vec3 readSpread(const Section& section, const char* key) {
  return section.hasList(key) ? section.vector(key) : Vec3{1, 1, 1} * section.number(key, 0);
}

Emitter readEmitter(const Section& section) {
  const Emitter standard;
  Emitter emitter{
      .rate = section.has("burst") ? section.number("rate", 0) : section.number("rate"),
      .seed = readSeed(section),
      .particle = readParticle(section, section.number("radius", standard.particle.radius)),
      .positionSpread = readSpread(section, "position_spread"),
      .velocitySpread = readSpread(section, "velocity_spread"),
      .shape = EmitterShape(section.choice("shape", {"box", "sphere", "mesh"}, 0)),
      .coneAngle = section.number("cone_angle", standard.coneAngle),
      .outwardSpeed = section.number("outward_speed", standard.outwardSpeed),
      .burst = static_cast<std::uint64_t>(section.integer("burst", 0, kMaxSteps, 0)),
      .startTime = section.number("start_time", standard.startTime),
      .stopTime = section.number("stop_time", standard.stopTime),
      .diesOnContact = section.boolean("dies_on_contact", standard.diesOnContact),
      .inheritedVelocity = section.number("inherited_velocity", standard.inheritedVelocity)};
  readLifetime(section, emitter);
  if (emitter.shape == EmitterShape::Mesh) {
    emitter.mesh = section.readFile("file", "a mesh", readObjMesh);
  } else if (section.has("file")) {
    section.fail("file", "is for shape = \"mesh\"");
  }
  if (emitter.coneAngle != 0 && emitter.particle.velocity == Vec3{})
    section.fail("cone_angle", "needs a 'velocity', which is the cone's axis");
  if (section.has("inherited_velocity") && !section.has("owner"))
    section.fail("inherited_velocity", "needs an 'owner' to inherit it from");
  return emitter;
}

}  // namespace

void loadEmitter(const Section& section, Scene& scene, MemoryBudget& budget) {
  if (section.has("rigid")) section.fail("rigid", "is for [[bodies]]: an emitter makes particles");
  section.allowOnly(withParticleKeys({"name", "rate", "seed", "lifetime", "position_spread",
                                      "velocity_spread", "mass", "shape", "file", "cone_angle",
                                      "outward_speed", "burst", "start_time", "stop_time",
                                      "dies_on_contact", "owner", "inherited_velocity"}));
  const Emitter emitter = readEmitter(section);
  const double bytes = bytesPerBody(emitter.particle.radius > 0) + kBytesPerLife;
  budget.take(section, "burst", static_cast<double>(emitter.burst) * bytes);
  const EmitterHandle handle = section.restating([&] { return scene.world.addEmitter(emitter); });
  forEachAttributeKey(section, [&](const Section& attributes, const std::string& name) {
    scene.world.setAttribute(handle, name, attributes.number(name));
  });

  // There is no telling how soon a sink or a contact takes a particle.
  const bool mayGoEarly = emitter.diesOnContact || !scene.sinks.empty();
  const double seconds = std::min(std::max(emitter.lifetime, emitter.maxLifetime),
                                  emitter.stopTime - std::max(emitter.startTime, 0.0));
  const double dt = scene.world.settings().dt;
  budget.addEmitter(section, emitter.rate * dt * bytes, mayGoEarly ? 1 : seconds / dt);
  scene.emitters.push_back(handle);
  if (EmitterHandle* named = claimName(section, scene.namedEmitters)) *named = handle;
}

void loadEmitterOwner(const Section& section, EmitterHandle handle, Scene& scene) {
  if (!section.has("owner")) return;
  Emitter emitter = scene.world.emitter(handle);
  emitter.owner = findNamedBody(section, "owner", scene);
  scene.world.setEmitter(handle, emitter);
}

void loadSink(const Section& section, Scene& scene) {
  section.allowOnly({"name", "volume", "groups"});
  if (!section.has("volume")) section.fail("volume", "is missing: it says where the sink is");
  const Section volume = section.table("volume");
  volume.allowOnly({"shape", "center", "radius", "extents"});
  scene.sinks.push_back(scene.world.addSink({readVolume(volume), readGroups(section)}));
  if (SinkHandle* named = claimName(section, scene.namedSinks)) *named = scene.sinks.back();
}

}  // namespace fieldstep::detail
