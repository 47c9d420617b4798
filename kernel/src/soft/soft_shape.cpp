#include "fieldstep/soft_shape.h"

#include <algorithm>
#include <cmath>

#include "fieldstep/world.h"
#include "geometry/src/bounds.h"
#include "kernel/src/soft/materials.h"
#include "kernel/src/soft/soft_pace.h"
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

SoftMesh checkedSoftMesh(const SoftForm& form, const SoftProperties& properties,
                         std::optional<SolidFilling> filling) {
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
    throw ParameterError("pressure", "needs a closed mesh, not a rope, a cloth or a solid");
  }
  requireNonNegative("youngsModulus", properties.youngsModulus);
  if (!(properties.poissonsRatio >= 0 && properties.poissonsRatio <= 0.5))
    refuse("poissonsRatio", "from 0 to 0.5", properties.poissonsRatio);
  requireNonNegative("density", properties.density);
  requireNonNegative("thickness", properties.thickness);
  requireNonNegative("damping", properties.damping);
  if (!(properties.tearStrain > 0)) refuse("tearStrain", "more than 0", properties.tearStrain);

  // A material's links are those of the defaults.
  const SoftProperties ofLinks =
      properties.youngsModulus != 0 ? SoftProperties{.pressure = properties.pressure} : properties;
  SoftMesh mesh = filling
                      ? softMeshOf(std::get<FilledMesh>(form), std::move(*filling), ofLinks)
                      : std::visit([&](const auto& one) { return softMeshOf(one, ofLinks); }, form);
  const bool isThin = mesh.tetrahedra.empty() || mesh.looseLinks != 0;
  if (isThin && properties.thickness == 0 &&
      (properties.youngsModulus != 0 || properties.density != 0)) {
    throw ParameterError(
        "thickness",
        "is missing: a rope, cloth or mesh needs it beside a Young's modulus or a density");
  }
  if (properties.tearStrain != kInfinity && (!mesh.tetrahedra.empty() || properties.pressure != 0))
    throw ParameterError("tearStrain", "is for rope and cloth: solids and balloons do not tear");
  return mesh;
}

bool enclosesTetrahedra(const SoftMesh& mesh) {
  double filled = 0;
  for (const Tetrahedron& corners : mesh.tetrahedra) filled += Volume6(mesh.points, corners).value;
  const double enclosed =
      enclosedVolume6(mesh.triangles, [&](std::uint32_t i) { return mesh.points[i]; });
  return mesh.looseLinks == 0 && std::abs(enclosed - filled) < 1e-6 * filled;
}

}  // namespace

void SoftMesh::endFamily(double compliance) {
  if (compliance == kInfinity) {
    links.resize(families.empty() ? 0 : families.back().end);
  } else {
    families.push_back({links.size(), compliance});
  }
}

SoftTopology::SoftTopology(SoftForm ownForm, const SoftProperties& own,
                           std::optional<SolidFilling> filling)
    : SoftMesh(checkedSoftMesh(ownForm, own, std::move(filling))),
      form(std::move(ownForm)),
      properties(own) {
  Bounds bounds;
  for (const Vec3 point : points) bounds.include(point);
  size = lengthOf(bounds.max - bounds.min);
  meanSpacing = std::min(meanSpacing, size);
  masses = massesOf(*this, own);
  for (const double mass : masses) {
    if (!(mass > 1e-100 && mass < 1e100))
      refuse("density", "such that each particle has from 1e-100 to 1e100 kg", mass);
  }
  elements = SoftElements(makeElements(*this), points.size());
  for (const ElementRun& run : elements.runs)
    groups[run.group].grows |= run.kind >= ElementKind::Triangle;
  findFastestModes(*this);
  facets = SoftFacets(points, triangles, std::span(links).first(looseLinks), tetrahedra);
  isClosedSolid = enclosesTetrahedra(*this);

  if ((own.drag != 0 || own.lift != 0) && !triangles.empty()) {
    trianglesAt = ListsByParticle::of<3>(points.size(), triangles);
  }
  if (own.pressure != 0) {
    const double volume6 = enclosedVolume6(triangles, [&](std::uint32_t i) { return points[i]; });
    if (std::abs(volume6) <= 1e-12 * meanSpacing * meanSpacing * meanSpacing) {
      throw ParameterError("pressure",
                           "needs a mesh that encloses some volume, but this one is flat");
    }
    restVolume6 = volume6;
    blownVolume6 = volume6 * own.pressure;
    requireFinite("pressure", blownVolume6);
  }
  ByteWriter stored;
  writeSoftDefinition(stored, form, properties);
  hash = hashBytes(stored.bytes);
}

SoftShape SoftTopology::makeShape(SoftForm form, const SoftProperties& properties,
                                  std::optional<SolidFilling> filling) {
  SoftShape shape;
  shape.data_.pointer = inStandardFloatMode([&] {
    return std::make_shared<const SoftTopology>(std::move(form), properties, std::move(filling));
  });
  return shape;
}

}  // namespace detail

using namespace detail;

SoftShape::SoftShape(SoftForm form, const SoftProperties& properties)
    : SoftShape(SoftTopology::makeShape(std::move(form), properties, {})) {}

const SoftForm& SoftShape::form() const { return data_.pointer->form; }
const SoftProperties& SoftShape::properties() const { return data_.pointer->properties; }
Vec3View SoftShape::points() const { return data_.pointer->points; }
std::span<const Link> SoftShape::links() const { return data_.pointer->links; }
std::span<const Tetrahedron> SoftShape::tetrahedra() const { return data_.pointer->tetrahedra; }
std::span<const Triangle> SoftShape::triangles() const { return data_.pointer->triangles; }

std::span<const Triangle> SoftShape::surfaceTriangles() const {
  const auto* solid = std::get_if<FilledMesh>(&form());
  return solid != nullptr ? solid->surface.triangles() : triangles();
}

std::optional<std::size_t> SoftShape::particleOfVertex(std::size_t vertex) const {
  const std::vector<std::uint32_t>& particles = data_.pointer->particleOfVertex;
  checkIndex("vertex", vertex, particles.empty() ? points().size() : particles.size());
  if (particles.empty()) return vertex;
  if (particles[vertex] == SoftMesh::kUnused) return std::nullopt;
  return particles[vertex];
}

}  // namespace fieldstep
