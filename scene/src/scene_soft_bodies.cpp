#include "scene/src/scene_soft_bodies.h"

#include "fieldstep/shape_files.h"
#include "kernel/src/state/soft_topology.h"
#include "scene/src/body_keys.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

/// A form, and its size before anything is built from it.
struct SizedForm {
  SoftForm form;
  double particles = 0;
  std::string_view largestKey;  ///< What to blame if that is too many.
};

struct SoftKind {
  std::string_view name;
  Keys keys;
  SizedForm (*read)(const Section&);
};

/// Reads the counts of particles along each side, and multiplies them.
class Sides {
 public:
  explicit Sides(const Section& section) : section_(section) {}

  std::size_t read(std::string_view key, std::size_t fallback) {
    const auto count = static_cast<std::size_t>(
        section_.integer(key, 2, kMostSoftParticles, static_cast<std::int64_t>(fallback)));
    particles_ *= static_cast<double>(count);
    if (count > largest_) {
      largest_ = count;
      largestKey_ = key;
    }
    return count;
  }

  SizedForm of(SoftForm form) const {
    if (particles_ > kMostSoftParticles) {
      section_.fail(largestKey_, "makes " + toText(particles_) +
                                     " particles, but a soft body can have at most " +
                                     std::to_string(kMostSoftParticles));
    }
    return {std::move(form), particles_, largestKey_};
  }

 private:
  const Section& section_;
  double particles_ = 1;
  std::size_t largest_ = 0;
  std::string_view largestKey_;
};

SizedForm readRope(const Section& section) {
  constexpr Rope kDefaults;
  Sides sides(section);
  return sides.of(
      Rope{sides.read("count", kDefaults.count), section.number("spacing", kDefaults.spacing)});
}

SizedForm readCloth(const Section& section) {
  constexpr Cloth kDefaults;
  Sides sides(section);
  return sides.of(Cloth{sides.read("rows", kDefaults.rows),
                        sides.read("columns", kDefaults.columns),
                        section.number("spacing", kDefaults.spacing)});
}

SizedForm readBlock(const Section& section) {
  constexpr Block kDefaults;
  Sides sides(section);
  return sides.of(Block{sides.read("layers", kDefaults.layers), sides.read("rows", kDefaults.rows),
                        sides.read("columns", kDefaults.columns),
                        section.number("spacing", kDefaults.spacing)});
}

SizedForm readSoftMesh(const Section& section) {
  const TriangleMesh mesh = section.readFile("file", "a mesh", readObjMesh);
  return {mesh, static_cast<double>(mesh.vertices().size()), "file"};
}

const SoftKind& readSoftKind(const Section& section) {
  static const std::vector<SoftKind> kKinds{
      {"rope", {"count", "spacing"}, readRope},
      {"cloth", {"rows", "columns", "spacing"}, readCloth},
      {"block", {"layers", "rows", "columns", "spacing"}, readBlock},
      {"mesh", {"file"}, readSoftMesh},
  };
  refuseMisplacedCrowdKeys(section);
  return readVariety(section, "kind", kKinds,
                     withParticleKeys({"kind",
                                       "name",
                                       "crowd",
                                       "compliance",
                                       "shear_compliance",
                                       "bend_compliance",
                                       "volume_compliance",
                                       "pressure",
                                       "drag",
                                       "lift",
                                       "air_density",
                                       "iterations",
                                       "rotation",
                                       "angular_velocity",
                                       "particle_mass",
                                       "self_collision",
                                       "tethers",
                                       "pinned",
                                       "pin_velocity",
                                       "attach"}));
}

std::optional<double> readOptional(const Section& section, std::string_view key) {
  return section.has(key) ? std::optional(section.number(key)) : std::nullopt;
}

SoftProperties readSoftProperties(const Section& section) {
  constexpr SoftProperties kDefaults;
  return {.compliance = section.number("compliance", kDefaults.compliance),
          .shearCompliance = readOptional(section, "shear_compliance"),
          .bendCompliance = section.number("bend_compliance", kDefaults.bendCompliance),
          .volumeCompliance = section.number("volume_compliance", kDefaults.volumeCompliance),
          .pressure = section.number("pressure", kDefaults.pressure),
          .drag = section.number("drag", kDefaults.drag),
          .lift = section.number("lift", kDefaults.lift),
          .airDensity = section.number("air_density", kDefaults.airDensity),
          .iterations = static_cast<int>(
              section.integer("iterations", 1, kMostPasses, kDefaults.iterations))};
}

void warnOfIdleProperties(const Section& section, const SoftShape& shape) {
  const SoftProperties& properties = shape.properties();
  const bool isRope = std::holds_alternative<Rope>(shape.form());
  const bool isMesh = std::holds_alternative<TriangleMesh>(shape.form());
  const bool hasVolume = !shape.tetrahedra().empty() || properties.pressure > 0;
  const auto warnIf = [&](bool idle, const char* key, const std::string& where) {
    if (idle) section.warn(key, "has no effect " + where);
  };
  warnIf(properties.shearCompliance && (isRope || isMesh), "shear_compliance",
         "on a rope or a mesh");
  warnIf(properties.volumeCompliance != 0 && !hasVolume, "volume_compliance",
         "but on a block, or a mesh with pressure");
  warnIf(properties.drag != 0 && isRope, "drag", "on a rope, which has no triangles");
  warnIf(properties.lift != 0 && isRope, "lift", "on a rope, which has no triangles");
}

SoftBodyDef readSoftBodyDef(const Section& section, const BodyDef& particle) {
  constexpr SoftBodyDef kDefaults;
  const std::optional<double> radius = readOptional(section, "radius");
  readPose(section);  // Only to check it: normalising twice could change the last bit.
  return withAttributesOf(
      particle,
      SoftBodyDef{.pose = {particle.position, section.rotation("rotation")},
                  .velocity = particle.velocity,
                  .angularVelocity = readFiniteVector(section, "angular_velocity"),
                  .particleMass = section.number("particle_mass", kDefaults.particleMass),
                  .radius = radius,
                  .contact = particle.contact,
                  .ccd = particle.ccd,
                  .selfCollision = section.boolean("self_collision", kDefaults.selfCollision),
                  .tethers = section.boolean("tethers", kDefaults.tethers)});
}

SoftShape buildShape(const Section& section, const SoftForm& form,
                     const SoftProperties& properties) {
  return section.restating([&] {
    try {
      return SoftShape(form, properties);
    } catch (const ParameterError& error) {
      if (error.name() != "mesh") throw;
      section.fail("file", "names a mesh that " + std::string(error.problem()));
    }
  });
}

SoftBodyHandle addMember(const Section& section, const SoftShape& shape, const SoftBodyDef& body,
                         const BodyDef& particle, World& world) {
  return section.restating([&] {
    try {
      const SoftBodyHandle added = world.addSoftBody(shape, body);
      for (const BodyHandle each : world.particles(added))
        giveOtherAttributes<SoftBodyDef>(world, each, particle);
      return added;
    } catch (const ParameterError& error) {
      if (error.name() != "mass") throw;
      section.fail("particle_mass", std::string(error.problem()));
    } catch (const Error& error) {
      section.fail("kind", std::string("makes a particle that is refused: ") + error.what());
    }
  });
}

}  // namespace

LoadedSoftBodies loadSoftBodies(const Section& section, Scene& scene, MemoryBudget& budget) {
  World& world = scene.world;
  const SoftKind& kind = readSoftKind(section);
  const SoftProperties properties = readSoftProperties(section);
  const BodyDef particle = readParticle(section, section.number("radius", 0));
  SoftBodyDef body = readSoftBodyDef(section, particle);
  std::vector<SoftBodyHandle>* named = claimName(section, scene.namedSoftBodies);

  const SizedForm sized = kind.read(section);
  const double bytesEach = sized.particles * kBytesPerBall;
  budget.check(section, sized.largestKey, bytesEach);
  const std::vector<Placement> placements =
      readCrowd(section, {body.pose, body.velocity}, bytesEach, budget);
  budget.take(section, sized.largestKey, bytesEach * static_cast<double>(placements.size()));
  const SoftShape shape = buildShape(section, sized.form, properties);
  warnOfIdleProperties(section, shape);

  LoadedSoftBodies loaded{{}, Holds(section, shape)};
  loaded.bodies.reserve(placements.size());
  for (const Placement& placement : placements) {
    body.pose = placement.pose;
    body.velocity = placement.velocity;
    loaded.bodies.push_back(addMember(section, shape, body, particle, world));
  }
  if (named != nullptr) *named = loaded.bodies;
  return loaded;
}

}  // namespace fieldstep::detail
