#pragma once

#include <vector>

#include "fieldstep/world.h"

namespace fieldstep::detail {

/// A scene's soft body, whose particles are consecutive in Rows::current.
struct SoftPart {
  SoftShape shape;
  std::size_t firstRow = 0;
  std::size_t rowCount = 0;

  bool isRope() const { return std::holds_alternative<Rope>(shape.form()); }
};

inline std::vector<SoftPart> softPartsOf(const World& world) {
  std::vector<SoftPart> parts;
  for (const SoftBodyHandle body : world.softBodies()) {
    const std::span<const BodyHandle> particles = world.particles(body);
    // No body before them is a collider, or ever goes, so their ids are their rows.
    parts.push_back({world.softShape(body), world.bodyId(particles.front()), particles.size()});
  }
  return parts;
}

}  // namespace fieldstep::detail
