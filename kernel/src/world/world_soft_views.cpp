// The members of World that measure soft bodies as they now lie.

#include <cmath>

#include "kernel/src/soft/elastic_energy.h"
#include "kernel/src/soft/soft_tears.h"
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
  const SoftTopology& shape = entry.topology();
  const auto placeOf = placesOf(bodies, entry);
  SoftTears tears;
  tears.beginStep(entry);
  double worst = 0;
  const auto see = [&](std::uint32_t a, std::uint32_t b) {
    const double rest = lengthOf(shape.points[a] - shape.points[b]);
    worst = std::max(worst, std::abs(lengthOf(placeOf(a) - placeOf(b)) / rest - 1));
  };
  // A sheet of a material holds together by its triangles, so other links may fold or hang slack.
  const bool isSheet = shape.properties.youngsModulus != 0 && shape.tetrahedra.empty();
  for (const Link& link :
       std::span(shape.links).first(isSheet ? shape.looseLinks : shape.firstBendingLink)) {
    if (!tears.isTorn(link)) see(link[0], link[1]);
  }
  for (const Triangle& corners :
       std::span(shape.triangles).first(isSheet ? shape.triangles.size() : 0)) {
    for (std::size_t side = 0; side < 3 && !tears.isTorn(corners); ++side)
      see(corners[side], corners[(side + 1) % 3]);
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

double World::elasticEnergy() const {
  return inStandardFloatMode([&] { return elasticEnergyOf(read()); });
}

}  // namespace fieldstep
