#include "cli/src/replay/field_sketches.h"

#include <cmath>

#include "cli/src/replay/arrows.h"
#include "cli/src/replay/budget.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::cli {
namespace {

constexpr std::size_t kLongestFieldName = 200;  // Bytes.
constexpr std::size_t kMostPathPoints = 1000;

constexpr const char* kGravityKinds[] = {"point gravity", "axis gravity", "direction gravity",
                                         "surface gravity", "path gravity"};

template <class Handle>
std::string nameIn(const std::map<std::string, Handle>& names, Handle handle) {
  for (const auto& [name, named] : names) {
    if (named == handle) return name.substr(0, kLongestFieldName);
  }
  return {};
}

Json describePath(const std::vector<Vec3>& points, const Pose& pose) {
  const std::size_t count = std::min(points.size(), kMostPathPoints);
  std::vector<float> vertices;
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3 p =
        points[i * (points.size() - 1) / std::max<std::size_t>(count - 1, 1)] - points[0];
    vertices.insert(vertices.end(), {toFloat(p.x), toFloat(p.y), toFloat(p.z)});
  }
  return {{"kind", "path"},
          {"size", toJson(Vec3{})},
          {"pose", toJson(detail::composed(pose, Pose{points[0]}))},
          {"vertices", packed(vertices)}};
}

Json outlineOf(const Volume& volume) {
  const Pose pose{volume.center};
  return volume.shape == VolumeShape::Sphere ? describeShape(Sphere{volume.radius}, pose)
                                             : describeShape(Box{volume.extents}, pose);
}

Json forceOutlines(const detail::FieldData& field) {
  Json outlines = Json::array();
  for (const Volume& volume : volumesOf(field)) outlines.push_back(outlineOf(volume));
  if (const auto* water = std::get_if<BuoyancyParameters>(&field.parameters)) {
    outlines.push_back(describeShape(Plane{water->normal}, Pose{water->point}));
  }
  return outlines;
}

/// What has no end is drawn `endless` metres each way.
Json gravityOutlines(const GravityField& field, double endless) {
  const Pose pose{field.position, field.rotation};
  const auto orEndless = [&](double half) { return half > 0 ? half : endless; };
  Json outlines = Json::array();
  switch (field.shape) {
    case GravityShape::Point:
      for (const double radius : {field.radius, field.range}) {
        if (radius > 0) outlines.push_back(describeShape(Sphere{radius}, pose));
      }
      if (outlines.empty()) outlines.push_back(describeShape(Sphere{endless / 50}, pose));
      break;
    case GravityShape::Axis: {
      const double half = orEndless(field.length / 2);
      const double radius = field.range > 0 ? field.range : field.radius;
      outlines.push_back(describePath({{0, -half, 0}, {0, half, 0}}, pose));
      outlines.push_back(field.length > 0 ? describeShape(Capsule{radius, half}, pose)
                                          : describeShape(Cylinder{radius, half / 4}, pose));
      break;
    }
    case GravityShape::Direction: {
      const Vec3 half{orEndless(field.halfExtents.x), orEndless(field.halfExtents.y),
                      orEndless(field.halfExtents.z)};
      const Vec3 way = field.direction;
      const double length = std::copysign(std::min({half.x, half.y, half.z}), field.strength);
      outlines.push_back(describeShape(Box{half}, pose));
      outlines.push_back({{"kind", "arrow"},
                          {"size", toJson(way / std::hypot(way.x, way.y, way.z) * length)},
                          {"pose", toJson(pose)}});
      break;
    }
    case GravityShape::Surface:
      for (const Collider& part : field.colliders) {
        outlines.push_back(describeShape(part.shape, part.offset, kMostPathPoints));
      }
      break;
    case GravityShape::Path:
      outlines.push_back(describePath(field.points, pose));
      outlines.push_back(
          describeShape(Sphere{field.radius}, detail::composed(pose, Pose{field.points.front()})));
      break;
  }
  return outlines;
}

}  // namespace

Json sketchFields(const Scene& scene, const Scenery& scenery, const Framing& framing,
                  const Focus& focus, Omissions& omissions) {
  const World& world = scene.world;
  BoundedList sketches(kFieldBytes);
  std::size_t enabled = 0;
  bool hasRoom = true;

  for (const GravityHandle handle : world.gravityFields()) {
    const GravityField field = world.gravityField(handle);
    enabled += field.enabled ? 1 : 0;
    if (!field.enabled || !hasRoom) continue;
    Json outlines = gravityOutlines(field, diagonalOf(focus.bounds) / 3);
    const auto mount = [&](Json& outline) { return scenery.mount(outline, field.owner); };
    if (!std::all_of(outlines.begin(), outlines.end(), mount)) continue;
    hasRoom = sketches.add({{"name", nameIn(scene.namedGravityFields, handle)},
                            {"kind", kGravityKinds[static_cast<std::size_t>(field.shape)]},
                            {"outlines", std::move(outlines)}});
  }

  for (const SinkHandle sink : scene.sinks) {
    ++enabled;
    hasRoom =
        hasRoom && sketches.add({{"name", nameIn(scene.namedSinks, sink)},
                                 {"kind", "sink"},
                                 {"outlines", Json::array({outlineOf(world.sink(sink).volume)})}});
  }

  const auto& entries = detail::FieldListAccess::inside(world.fields()).inOrder;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const FieldOptions options = entries[i].effectiveOptions();
    enabled += options.enabled ? 1 : 0;
    if (!options.enabled || !hasRoom) continue;
    std::string kind(entries[i].field.kindName());
    std::replace(kind.begin(), kind.end(), '_', ' ');
    // JSON writes a time without end as null.
    hasRoom = sketches.add({{"name", nameIn(scene.namedFields, world.fields().handleAt(i))},
                            {"kind", kind},
                            {"start", options.startTime},
                            {"stop", options.stopTime},
                            {"outlines", forceOutlines(entries[i].field)},
                            {"arrows", describeArrows(entries[i], world, framing, focus)}});
  }
  omissions.count(sketches.items().size(), enabled, "fields");
  return sketches.items();
}

}  // namespace fieldstep::cli
