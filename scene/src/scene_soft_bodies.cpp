#include "scene/src/scene_soft_bodies.h"

#include <cmath>

#include "fieldstep/shape_files.h"
#include "kernel/src/state/soft_topology.h"
#include "scene/src/body_keys.h"
#include "scene/src/scene_crowds.h"
#include "scene/src/scene_loader.h"
#include "scene/src/solid_size.h"

namespace fieldstep::detail {
namespace {

/// A form, and its size before anything is built from it.
struct SizedForm {
  SoftForm form;
  double particles = 0;
  std::string_view largestKey;  ///< What to blame if that is too many.
  double carriedTriangles = 0;  ///< Of a solid's surface, which a crowd shares.
};

struct SoftKind {
  std::string_view name;
  Keys keys;
  SizedForm (*read)(const Section&);
};

/// `verb` starts a sentence about the count.
SizedForm checkedSize(const Section& section, SizedForm sized, const std::string& verb) {
  if (sized.particles > kMostSoftParticles) {
    section.fail(sized.largestKey, verb + ' ' + toText(sized.particles) +
                                       " particles, but a soft body can have at most " +
                                       std::to_string(kMostSoftParticles));
  }
  return sized;
}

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
    return checkedSize(section_, {std::move(form), particles_, largestKey_}, "makes");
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
  const TriangleMesh mesh = section.readSharedFile("file", "a mesh", readObjMesh);
  return {mesh, static_cast<double>(mesh.vertices().size()), "file"};
}

/// The coarsest whole fraction of its longest side at which its volume is some hundreds of cubes.
/// The area bounds that for a plate, and for a mesh whose flipped faces hide its volume.
double defaultSpacingOf(const SolidSize& size) {
  constexpr double kCubes = 500;
  constexpr double kSquares = 2000;
  constexpr int kMostParts = 64;
  const double longest = std::max({size.sides.x, size.sides.y, size.sides.z});
  if (!(longest > 0)) return Block{}.spacing;  // The mesh will be refused.
  for (int parts = 1; parts < kMostParts; ++parts) {
    const double spacing = longest / parts;
    const double square = spacing * spacing;
    if (size.volume >= kCubes * square * spacing || size.area >= kSquares * square) return spacing;
  }
  return longest / kMostParts;
}

SizedForm readSolid(const Section& section) {
  const TriangleMesh surface = section.readSharedFile("file", "a mesh", readObjMesh);
  const SolidSize size(surface);
  const double spacing = section.number("spacing", defaultSpacingOf(size));
  section.restating([&] { requirePositive("spacing", spacing); });
  if (section.has("spacing") && spacing > std::max({size.sides.x, size.sides.y, size.sides.z}))
    section.warn("spacing", "is larger than the mesh, which so becomes one lump");
  return checkedSize(section,
                     {FilledMesh{surface, spacing}, std::ceil(size.particlesAt(spacing)), "spacing",
                      static_cast<double>(surface.triangles().size())},
                     "makes about");
}

const SoftKind& readSoftKind(const Section& section) {
  static const std::vector<SoftKind> kKinds{
      {"rope", {"count", "spacing"}, readRope},
      {"cloth", {"rows", "columns", "spacing"}, readCloth},
      {"block", {"layers", "rows", "columns", "spacing"}, readBlock},
      {"mesh", {"file"}, readSoftMesh},
      {"solid", {"file", "spacing"}, readSolid},
  };
  refuseMisplacedSoftCrowdKeys(section);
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
                                       "youngs_modulus",
                                       "poissons_ratio",
                                       "density",
                                       "thickness",
                                       "damping",
                                       "tear_strain",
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
          .iterations =
              static_cast<int>(section.integer("iterations", 1, kMostPasses, kDefaults.iterations)),
          .youngsModulus = section.number("youngs_modulus", kDefaults.youngsModulus),
          .poissonsRatio = section.number("poissons_ratio", kDefaults.poissonsRatio),
          .density = section.number("density", kDefaults.density),
          .thickness = section.number("thickness", kDefaults.thickness),
          .damping = section.number("damping", kDefaults.damping),
          .tearStrain = section.number("tear_strain", kDefaults.tearStrain)};
}

void warnOfIdleProperties(const Section& section, const SoftShape& shape) {
  const SoftProperties& properties = shape.properties();
  const bool isRope = std::holds_alternative<Rope>(shape.form());
  const bool isMesh = std::holds_alternative<TriangleMesh>(shape.form());
  const bool isSolid = std::holds_alternative<FilledMesh>(shape.form());
  const bool isFilled = !shape.tetrahedra().empty();
  const auto warnIf = [&](bool idle, const char* key, const std::string& where) {
    if (idle && section.has(key)) section.warn(key, "has no effect " + where);
  };
  if (properties.youngsModulus != 0) {
    const std::string beside = "beside 'youngs_modulus'";
    for (const char* key : {"compliance", "shear_compliance", "bend_compliance"})
      warnIf(true, key, beside);
    warnIf(properties.pressure == 0, "volume_compliance", beside);
    warnIf(isRope, "poissons_ratio", "on a rope");
    if (properties.density == 0 && !section.has("particle_mass"))
      section.warn("youngs_modulus", "has no 'density' beside it, so each particle has 1 kg");
  } else {
    warnIf(isRope || isMesh || isSolid, "shear_compliance", "but on a cloth or a block");
    warnIf(properties.volumeCompliance != 0 && !isFilled && properties.pressure == 0,
           "volume_compliance", "but on a block, a solid, or a mesh with pressure");
    warnIf(isSolid, "bend_compliance", "on a solid");
    warnIf(true, "poissons_ratio", "without 'youngs_modulus'");
  }
  warnIf(properties.density != 0, "particle_mass", "beside 'density'");
  warnIf(properties.thickness != 0 && isFilled, "thickness", "on a block or a solid");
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
      if (shape.properties().density != 0)
        section.fail("density", "gives a particle a mass that " + std::string(error.problem()));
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
  budget.take(section, "file", sized.carriedTriangles * kBytesPerTriangle);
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
  forEachAttributeKey(section, [&](const Section& attributes, const std::string& name) {
    const std::vector values(shape.points().size(), attributes.number(name));
    world.setAttributes({}, name, {});
    for (const SoftBodyHandle member : loaded.bodies)
      world.setAttributes(world.particles(member), name, values);
  });
  if (named != nullptr) *named = loaded.bodies;
  return loaded;
}

}  // namespace fieldstep::detail
