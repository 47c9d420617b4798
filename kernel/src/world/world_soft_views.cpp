// The members of World that measure soft bodies as they now lie.

#include <cmath>

#include "kernel/src/state/world_state.h"
#include "kernel/src/world/soft_surface.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"

namespace fieldstep {

using namespace detail;

namespace {

/// Gives the position of the soft body's particle of an index.
auto placesOf(const BodyArena& bodies, const SoftBodyList::Entry& entry) {
  return [&bodies, &particles = *entry.particles](std::size_t index) {
    return bodies.positions()[bodies.rowOf(particles[index])];
  };
}

double worstStrainOf(const BodyArena& bodies, const SoftBodyList::Entry& entry) {
  const SoftMesh& mesh = entry.topology();
  const auto placeOf = placesOf(bodies, entry);
  std::span<const std::uint32_t> torn = entry.tornLinks();
  double worst = 0;
  for (std::size_t link = 0; link < mesh.firstBendingLink; ++link) {
    if (!torn.empty() && torn.front() == link) {
      torn = torn.subspan(1);
      continue;
    }
    const auto [a, b] = mesh.links[link];
    const double rest = lengthOf(mesh.points[a] - mesh.points[b]);
    worst = std::max(worst, std::abs(lengthOf(placeOf(a) - placeOf(b)) / rest - 1));
  }
  return worst;
}

}  // namespace

void World::softSurface(SoftBodyHandle body, std::vector<Vec3>& vertices) const {
  const SoftBodyList& list = *read().soft;
  const SoftBodyList::Entry& entry = list.inOrder[list.indexOf(body)];
  const auto placeOf = placesOf(read().bodies, entry);
  vertices.resize(surfaceVertexCountOf(entry.topology()));
  inStandardFloatMode([&] {
    for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex)
      vertices[vertex] = atSurfaceVertex(entry.topology(), vertex, placeOf);
  });
}

double World::worstStrain() const {
  const WorldState& world = read();
  return inStandardFloatMode([&] {
    double worst = 0;
    for (const SoftBodyList::Entry& entry : world.soft->inOrder)
      worst = std::max(worst, worstStrainOf(world.bodies, entry));
    return worst;
  });
}

}  // namespace fieldstep
