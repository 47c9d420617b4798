#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

std::vector<CurvePoint> readCurve(const Section& section) {
  const std::vector<double> numbers = section.rows("curve", 2, "[distance, scale]");
  std::vector<CurvePoint> curve;
  curve.reserve(numbers.size() / 2);
  for (std::size_t at = 0; at < numbers.size(); at += 2) {
    curve.push_back({numbers[at], numbers[at + 1]});
  }
  return curve;
}

/// All but what comes from its owner.
GravityField readMembers(const Section& section) {
  section.allowOnly({"name", "shape", "strength", "falloff", "radius", "range", "half_extents",
                     "direction", "length", "priority", "combine", "groups", "curve", "points",
                     "position", "rotation", "owner", "enabled"});
  const GravityField defaults;
  const Pose pose = readPose(section);
  GravityField field{.shape = GravityShape(section.choice(
                         "shape", {"point", "axis", "direction", "surface", "path"}, 0)),
                     .strength = section.number("strength", defaults.strength),
                     .falloff = GravityFalloff(section.choice(
                         "falloff", {"constant", "linear", "inverse_square", "curve"}, 0)),
                     .radius = section.number("radius", defaults.radius),
                     .range = section.number("range", defaults.range),
                     .halfExtents = section.vector("half_extents", defaults.halfExtents),
                     .direction = section.vector("direction", defaults.direction),
                     .length = section.number("length", defaults.length),
                     .priority = section.number("priority", defaults.priority),
                     .combine = GravityCombine(section.choice("combine", {"priority", "add"}, 0)),
                     .groups = readGroups(section),
                     .position = pose.position,
                     .rotation = pose.rotation,
                     .enabled = section.boolean("enabled", defaults.enabled)};
  if (section.has("curve") || field.falloff == GravityFalloff::Curve)
    field.curve = readCurve(section);
  if (section.has("points") || field.shape == GravityShape::Path)
    field.points = section.vectors("points");
  return field;
}

/// `shape` and `falloff` have defaults, so it is easy to give their details and forget them.
void warnOfIdleKeys(const Section& section, const GravityField& field) {
  const GravityField defaults;
  const auto warnIf = [&](bool idle, std::string_view key, const std::string& reason) {
    if (idle) section.warn(key, "has no effect " + reason);
  };
  if (field.shape != GravityShape::Direction) {
    const std::string reason = "without shape = \"direction\"";
    warnIf(field.halfExtents != defaults.halfExtents, "half_extents", reason);
    warnIf(field.direction != defaults.direction, "direction", reason);
  }
  if (field.shape == GravityShape::Surface) {
    const std::string reason = "on a surface field, which follows its owner";
    warnIf(field.position != defaults.position, "position", reason);
    warnIf(field.rotation != defaults.rotation, "rotation", reason);
  }
  warnIf(field.shape != GravityShape::Axis && field.length != defaults.length, "length",
         "without shape = \"axis\"");
  warnIf(field.shape != GravityShape::Path && !field.points.empty(), "points",
         "without shape = \"path\"");
  warnIf(field.falloff != GravityFalloff::Curve && !field.curve.empty(), "curve",
         "without falloff = \"curve\"");
}

/// Empty for a particle without a radius.
std::vector<Collider> surfaceOf(const World& world, BodyHandle body) {
  if (world.isRigid(body)) return {world.colliders(body).begin(), world.colliders(body).end()};
  std::vector<Collider> surface;
  const double radius = world.body(body).radius;
  if (radius > 0) surface.emplace_back().shape.emplace<Sphere>().radius = radius;
  return surface;
}

void attachToOwner(const Section& section, const Scene& scene, GravityField& field) {
  field.owner = findNamedBody(section, "owner", scene);
  if (field.shape != GravityShape::Surface) return;
  field.colliders = surfaceOf(scene.world, field.owner);
  if (field.colliders.empty()) {
    section.fail("owner", "is " + quote(section.text("owner")) +
                              ", which has no surface; give that body a radius");
  }
}

}  // namespace

void loadGravityField(const Section& section, Scene& scene) {
  GravityField field = readMembers(section);
  warnOfIdleKeys(section, field);
  if (section.has("owner")) {
    attachToOwner(section, scene, field);
  } else if (field.shape == GravityShape::Surface) {
    section.fail("owner", "is missing: a surface field needs the name of a collider or a body");
  }
  const GravityHandle handle =
      section.restating([&] { return scene.world.addGravityField(field); });
  if (GravityHandle* named = claimName(section, scene.namedGravityFields)) *named = handle;
}

}  // namespace fieldstep::detail
