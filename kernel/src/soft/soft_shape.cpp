#include "fieldstep/soft_shape.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "fieldstep/world.h"
#include "geometry/src/bounds.h"
#include "kernel/src/state/hash_bytes.h"
#include "kernel/src/state/soft_topology.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"

namespace fieldstep {
namespace detail {
namespace {

void checkCompliance(const char* name, double compliance) {
  if (!(compliance >= 0)) refuse(name, "0 or more, or infinite", compliance);
}

SoftMesh checkedSoftMesh(const SoftForm& form, const SoftProperties& properties) {
  checkCompliance("compliance", properties.compliance);
  checkCompliance("shearCompliance", properties.shearCompliance.value_or(0));
  checkCompliance("bendCompliance", properties.bendCompliance);
  checkCompliance("volumeCompliance", properties.volumeCompliance);
  requireNonNegative("pressure", properties.pressure);
  requireNonNegative("drag", properties.drag);
  requireNonNegative("lift", properties.lift);
  requireNonNegative("airDensity", properties.airDensity);
  if (properties.iterations < 1) refuse("iterations", "at least 1", properties.iterations);
  if (properties.pressure != 0 && !std::holds_alternative<TriangleMesh>(form)) {
    throw ParameterError("pressure", "needs a closed mesh, not a rope, a cloth or a block");
  }
  return std::visit([&](const auto& one) { return softMeshOf(one, properties); }, form);
}

double restOf(const SoftMesh& mesh, const Link& link) {
  return lengthOf(mesh.points[link[0]] - mesh.points[link[1]]);
}

double restOf(const SoftMesh& mesh, const Tetrahedron& corners) {
  const auto edge = [&](int end) { return mesh.points[corners[end]] - mesh.points[corners[0]]; };
  return dot(edge(1), cross(edge(2), edge(3)));
}

/// Greedy colouring. Each constraint takes the first of 64 colours that none of its particles has,
/// or else a colour above all of theirs.
template <std::size_t kEnds>
std::vector<std::uint32_t> coloursOf(
    std::size_t particles, std::span<const std::array<std::uint32_t, kEnds>> constraints) {
  std::vector<std::uint64_t> taken(particles);
  std::vector<std::uint32_t> next(particles, 64);
  std::vector<std::uint32_t> colours;
  for (const auto& ends : constraints) {
    std::uint64_t any = 0;
    std::uint32_t later = 0;
    for (const std::uint32_t end : ends) {
      any |= taken[end];
      later = std::max(later, next[end]);
    }
    const std::uint64_t firstFree = ~any & (any + 1);
    colours.push_back(firstFree != 0 ? std::countr_zero(firstFree) : later);
    for (const std::uint32_t end : ends) {
      taken[end] |= firstFree;
      next[end] = std::max(next[end], colours.back() + 1);
    }
  }
  return colours;
}

template <std::size_t kEnds>
void addColours(SoftTopology& topology,
                std::span<const std::array<std::uint32_t, kEnds>> constraints, double compliance,
                std::vector<ConstraintBatch<kEnds>>& batches) {
  if (constraints.empty() || compliance == kInfinity) return;
  const std::vector<std::uint32_t> colours = coloursOf(topology.points.size(), constraints);
  std::vector<std::size_t> slots(*std::max_element(colours.begin(), colours.end()) + 1);
  for (const std::uint32_t colour : colours) ++slots[colour];

  const auto spare = ConstraintBatch<kEnds>::spare(
      static_cast<std::uint32_t>(topology.points.size() * kNodeDoubles));
  for (std::size_t& slot : slots) {
    const std::size_t begin = batches.size();
    batches.resize(begin + (slot + kSoftLanes - 1) / kSoftLanes, spare);
    topology.colours.push_back({kEnds == 2, begin, batches.size(), compliance});
    slot = begin * kSoftLanes;
  }
  for (std::size_t index = 0; index < constraints.size(); ++index) {
    const std::size_t slot = slots[colours[index]]++;
    ConstraintBatch<kEnds>& batch = batches[slot / kSoftLanes];
    for (std::size_t end = 0; end < kEnds; ++end) {
      batch.ends[end][slot % kSoftLanes] = constraints[index][end] * kNodeDoubles;
    }
    batch.rest[slot % kSoftLanes] = restOf(topology, constraints[index]);
  }
}

}  // namespace

void SoftMesh::endFamily(double compliance) {
  if (compliance == kInfinity) {
    links.resize(families.empty() ? 0 : families.back().end);
  } else {
    families.push_back({links.size(), compliance});
  }
}

SoftTopology::SoftTopology(SoftForm ownForm, const SoftProperties& own)
    : SoftMesh(checkedSoftMesh(ownForm, own)), form(std::move(ownForm)), properties(own) {
  std::size_t first = 0;
  for (const Family& family : families) {
    addColours<2>(*this, std::span(links).subspan(first, family.end - first), family.compliance,
                  linkBatches);
    first = family.end;
  }
  addColours<4>(*this, tetrahedra, own.volumeCompliance * kVolume6Squared, tetrahedronBatches);
  folding = Folding::of(*this);

  if ((own.drag != 0 || own.lift != 0) && !triangles.empty()) {
    trianglesAt = ListsByParticle::of<3>(points.size(), triangles);
  }
  if (own.pressure != 0) {
    const double volume6 = enclosedVolume6(triangles, [&](std::uint32_t i) { return points[i]; });
    if (std::abs(volume6) <= 1e-12 * meanSpacing * meanSpacing * meanSpacing) {
      throw ParameterError("pressure",
                           "needs a mesh that encloses some volume, but this one is flat");
    }
    Bounds bounds;
    for (const Vec3 point : points) bounds.include(point);
    size = lengthOf(bounds.max - bounds.min);
    restVolume6 = volume6;
    blownVolume6 = volume6 * own.pressure;
    requireFinite("pressure", blownVolume6);
  }
  ByteWriter stored;
  writeSoftShape(stored, form, properties);
  hash = hashBytes(stored.bytes);
}

}  // namespace detail

using namespace detail;

SoftShape::SoftShape(SoftForm form, const SoftProperties& properties) {
  data_.pointer = inStandardFloatMode(
      [&] { return std::make_shared<const SoftTopology>(std::move(form), properties); });
}

const SoftForm& SoftShape::form() const { return data_.pointer->form; }
const SoftProperties& SoftShape::properties() const { return data_.pointer->properties; }
Vec3View SoftShape::points() const { return data_.pointer->points; }
std::span<const Link> SoftShape::links() const { return data_.pointer->links; }
std::span<const Tetrahedron> SoftShape::tetrahedra() const { return data_.pointer->tetrahedra; }
std::span<const Triangle> SoftShape::triangles() const { return data_.pointer->triangles; }

std::optional<std::size_t> SoftShape::particleOfVertex(std::size_t vertex) const {
  const std::vector<std::uint32_t>& particles = data_.pointer->particleOfVertex;
  checkIndex("vertex", vertex, particles.empty() ? points().size() : particles.size());
  if (particles.empty()) return vertex;
  if (particles[vertex] == SoftMesh::kUnused) return std::nullopt;
  return particles[vertex];
}

}  // namespace fieldstep
