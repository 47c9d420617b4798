#include "geometry/src/bounds.h"
#include "layouts/src/length.h"
#include "scene/src/scene_loader.h"
#include "scene/src/scene_soft_bodies.h"

namespace fieldstep::detail {
namespace {

/// As a share of a shape's size: a particle on a volume's boundary is inside, despite rounding.
constexpr double kVolumeSlack = 1e-9;

bool isInside(const Volume& volume, Vec3 point, double slack) {
  const Vec3 offset = point - volume.center;
  if (volume.shape == VolumeShape::Sphere) return lengthOf(offset) <= volume.radius + slack;
  return overlap(widened(boxOf(volume.extents), slack), {offset, offset});
}

}  // namespace

Holds::Holds(const Section& section, const SoftShape& shape)
    : pinVelocity_(readFiniteVector(section, "pin_velocity")), attaches_(section.tables("attach")) {
  if (section.has("pinned")) {
    read(section, "pinned", shape, kPinned);
  } else if (pinVelocity_ != Vec3{}) {
    section.warn("pin_velocity", "has no effect without 'pinned'");
  }
  for (std::size_t holder = 0; holder < attaches_.size(); ++holder) {
    attaches_[holder].allowOnly({"to", "particles"});
    read(attaches_[holder], "particles", shape, holder);
  }
}

void Holds::read(const Section& section, std::string_view key, const SoftShape& shape,
                 std::size_t holder) {
  if (section.hasTables(key)) return readVolumes(section, key, shape, holder);
  readList(section, key, shape, holder);
}

bool Holds::claim(std::size_t particle, std::size_t holder) {
  return holders_.try_emplace(particle, holder).first->second == holder;
}

void Holds::readVolumes(const Section& section, std::string_view key, const SoftShape& shape,
                        std::size_t holder) {
  const Vec3View points = shape.points();
  Bounds bounds;
  for (const Vec3 point : points) bounds.include(point);
  const double slack = kVolumeSlack * lengthOf(bounds.max - bounds.min);
  for (const Section& table : section.tables(key)) {
    table.allowOnly({"shape", "center", "radius", "extents"});
    const Volume volume = readVolume(table);
    bool isEmpty = true;
    for (std::size_t particle = 0; particle < points.size(); ++particle) {
      if (!isInside(volume, points[particle], slack)) continue;
      isEmpty = false;
      if (!claim(particle, holder)) {
        section.fail(key, "holds the particle at " + toText(points[particle]) +
                              ", which is already pinned or attached");
      }
    }
    if (isEmpty) {
      section.fail(key,
                   "has a volume with no particle in it. In the shape's own frame, before "
                   "'position' and 'rotation', they lie from " +
                       toText(bounds.min) + " to " + toText(bounds.max));
    }
  }
}

void Holds::readList(const Section& section, std::string_view key, const SoftShape& shape,
                     std::size_t holder) {
  if (std::holds_alternative<FilledMesh>(shape.form())) {
    section.fail(key,
                 "must be a volume, since a solid's particles have no numbers: write "
                 "{ shape = \"sphere\", center = [0, 0, 0], radius = 1 }");
  }
  const auto* mesh = std::get_if<TriangleMesh>(&shape.form());
  const std::size_t count = (mesh != nullptr ? mesh->vertices() : shape.points()).size();
  for (const std::int64_t vertex : section.integers(key, 0, static_cast<std::int64_t>(count) - 1)) {
    const std::string start = "holds " + std::to_string(vertex);
    const auto particle = shape.particleOfVertex(static_cast<std::size_t>(vertex));
    if (!particle) section.fail(key, start + ", a vertex that no triangle uses; they count from 0");
    if (!claim(*particle, holder)) {
      section.fail(key, start + ", which is already pinned or attached");
    }
  }
}

void Holds::apply(std::span<const SoftBodyHandle> bodies, Scene& scene) const {
  std::vector<BodyHandle> targets;
  targets.reserve(attaches_.size());
  for (const Section& attach : attaches_) targets.push_back(findNamedBody(attach, "to", scene));

  // In the order of ids, so that the world only ever appends to its list of pins.
  World& world = scene.world;
  for (const SoftBodyHandle body : bodies) {
    for (const auto& [index, holder] : holders_) {
      const BodyHandle particle = world.particles(body)[index];
      if (holder == kPinned) {
        world.pin(particle, world.position(particle), pinVelocity_);
        continue;
      }
      try {
        world.attach(particle, targets[holder]);
      } catch (const Error& error) {
        attaches_[holder].fail("to", std::string("cannot hold it: ") + error.what());
      }
    }
  }
}

}  // namespace fieldstep::detail
