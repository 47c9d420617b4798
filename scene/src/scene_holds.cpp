#include "scene/src/scene_loader.h"
#include "scene/src/scene_soft_bodies.h"

namespace fieldstep::detail {

Holds::Holds(const Section& section, const SoftShape& shape)
    : pinVelocity_(readFiniteVector(section, "pin_velocity")), attaches_(section.tables("attach")) {
  if (section.has("pinned")) {
    readList(section, "pinned", shape, kPinned);
  } else if (pinVelocity_ != Vec3{}) {
    section.warn("pin_velocity", "has no effect without 'pinned'");
  }
  for (std::size_t holder = 0; holder < attaches_.size(); ++holder) {
    attaches_[holder].allowOnly({"to", "particles"});
    readList(attaches_[holder], "particles", shape, holder);
  }
}

void Holds::readList(const Section& section, std::string_view key, const SoftShape& shape,
                     std::size_t holder) {
  const auto* mesh = std::get_if<TriangleMesh>(&shape.form());
  const std::size_t count = (mesh != nullptr ? mesh->vertices() : shape.points()).size();
  for (const std::int64_t vertex : section.integers(key, 0, static_cast<std::int64_t>(count) - 1)) {
    const std::string start = "holds " + std::to_string(vertex);
    const auto particle = shape.particleOfVertex(static_cast<std::size_t>(vertex));
    if (!particle) section.fail(key, start + ", a vertex that no triangle uses; they count from 0");
    if (holders_.try_emplace(*particle, holder).first->second != holder) {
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
