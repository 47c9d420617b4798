// How soft bodies are stored. docs/snapshots.md gives the layout, which is frozen.

#include <map>

#include "kernel/src/state/soft_body_list.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

static_assert(sizeof(std::size_t) == sizeof(std::uint64_t));

/// A bit of the form's index. A shape without a material keeps the bytes, and so the hash, that
/// older checkpoints hold.
constexpr std::uint32_t kMaterialFollows = std::uint32_t{1} << 31;

template <class Stream, class Properties>
void streamSoftProperties(Stream& stream, Properties& own) {
  stream(own.compliance, own.bendCompliance, own.volumeCompliance, own.pressure, own.drag, own.lift,
         own.airDensity, own.iterations);
  stream.optional(own.shearCompliance);
}

template <class Stream, class Properties>
void streamMaterial(Stream& stream, Properties& own) {
  stream(own.youngsModulus, own.poissonsRatio, own.density, own.thickness, own.damping,
         own.tearStrain);
}

/// Whether any of those is off its default.
bool hasMaterial(const SoftProperties& properties) {
  constexpr SoftProperties kDefaults;
  const auto valuesOf = [](const SoftProperties& own) {
    std::array<double, 6> values{};
    const auto keep = [&](auto... each) { values = {each...}; };
    streamMaterial(keep, own);
    return values;
  };
  return valuesOf(properties) != valuesOf(kDefaults);
}

template <class Lattice>
void writeForm(ByteWriter& out, const Lattice& lattice) {
  static_assert(std::is_trivially_copyable_v<Lattice>);
  out(lattice);
}

void writeForm(ByteWriter& out, const TriangleMesh& mesh) {
  out.counted(spanOf(mesh.vertices()));
  out.counted(mesh.triangles());
}

void writeForm(ByteWriter& out, const FilledMesh& solid) {
  writeForm(out, solid.surface);
  out(solid.spacing);
}

void writeForm(ByteWriter& out, const SoftNetwork& network) {
  out.counted<Vec3>(network.points);
  out.counted<Link>(network.links);
  out.counted<Tetrahedron>(network.tetrahedra);
  out.counted<Triangle>(network.triangles);
}

TriangleMesh readTriangleMesh(ByteReader& in) {
  std::vector<Vec3> vertices = in.counted<Vec3>();
  return {std::move(vertices), in.counted<Triangle>()};
}

SoftNetwork readNetwork(ByteReader& in) {
  return {in.counted<Vec3>(), in.counted<Link>(), in.counted<Tetrahedron>(),
          in.counted<Triangle>()};
}

SolidFilling readFilling(ByteReader& in, const FilledMesh& solid) {
  SolidFilling filling{readNetwork(in), in.counted<SoftMesh::Embedding>()};
  const auto isWhole = [&](const SoftMesh::Embedding& one) {
    return std::ranges::max(one.corners) < filling.network.points.size() &&
           std::ranges::all_of(one.weights, [](double weight) { return isFinite(weight); });
  };
  requireIntact(solid.spacing > 0 && !filling.network.tetrahedra.empty() &&
                    filling.embeddings.size() == solid.surface.vertices().size() &&
                    std::ranges::all_of(filling.embeddings, isWhole),
                "soft shapes");
  return filling;
}

SoftForm readForm(ByteReader& in, std::uint32_t index, std::size_t mostParticles) {
  // A few bytes must not ask for more memory than the snapshot's own particles take.
  const auto fitting = [&](auto form, auto... counts) -> SoftForm {
    requireIntact((static_cast<double>(form.*counts) * ...) <= static_cast<double>(mostParticles),
                  "soft shapes");
    return form;
  };
  switch (index) {
    case 0: return fitting(in.read<Rope>(), &Rope::count);
    case 1: return fitting(in.read<Cloth>(), &Cloth::rows, &Cloth::columns);
    case 2: return fitting(in.read<Block>(), &Block::layers, &Block::rows, &Block::columns);
    case 3: return readTriangleMesh(in);
    case 4: return FilledMesh{readTriangleMesh(in), in.read<double>()};
    case 5: return readNetwork(in);
    default: refuseSnapshot("has a kind of soft body that this version lacks");
  }
}

void claimParticles(BodyArena& bodies, SoftBodyList::Entry& entry) {
  const std::vector<BodyHandle>& particles = *entry.particles;
  requireIntact(particles.size() == entry.topology().points.size() && bodies.contains(particles[0]),
                "soft bodies");
  entry.firstId = bodies.ids()[bodies.rowOf(particles[0])];
  const Ball first = bodies.ballAt(bodies.rowOf(particles[0]));
  bodies.admitSoftParticles();
  for (std::size_t index = 0; index < particles.size(); ++index) {
    const std::size_t row = bodies.rowOf(particles[index]);
    requireIntact(bodies.ids()[row] == entry.firstId + index && !bodies.isRigid(row) &&
                      !bodies.isSoft(row) && bodies.radii()[row] == first.radius &&
                      bodies.ballTraits()[row].contact() == first.traits.contact(),
                  "soft bodies");
    bodies.makeSoft(row, entry.slot);
  }
}

}  // namespace

void writeSoftDefinition(ByteWriter& out, const SoftForm& form, const SoftProperties& properties) {
  const bool withMaterial = hasMaterial(properties);
  out(static_cast<std::uint32_t>(form.index()) | (withMaterial ? kMaterialFollows : 0));
  std::visit([&](const auto& one) { writeForm(out, one); }, form);
  streamSoftProperties(out, properties);
  if (withMaterial) streamMaterial(out, properties);
}

void writeSoftShape(ByteWriter& out, const SoftTopology& shape) {
  writeSoftDefinition(out, shape.form, shape.properties);
  if (!std::holds_alternative<FilledMesh>(shape.form)) return;
  writeForm(out, SoftNetwork{shape.points, {}, shape.tetrahedra, shape.triangles});
  out.counted<SoftMesh::Embedding>(shape.embeddings);
}

SoftShape readSoftShape(ByteReader& in, std::size_t mostParticles) {
  const auto head = in.read<std::uint32_t>();
  SoftForm form = readForm(in, head & ~kMaterialFollows, mostParticles);
  SoftProperties properties;
  streamSoftProperties(in, properties);
  if ((head & kMaterialFollows) != 0) streamMaterial(in, properties);
  std::optional<SolidFilling> filling;
  if (const auto* solid = std::get_if<FilledMesh>(&form)) filling = readFilling(in, *solid);
  return SoftTopology::makeShape(std::move(form), properties, std::move(filling));
}

void SoftBodyList::write(ByteWriter& out) const {
  std::map<const SoftTopology*, std::uint32_t> numbers;
  out(std::uint64_t{inOrder.size()});
  for (const Entry& entry : inOrder) {
    const auto [shape, isNew] = numbers.try_emplace(&entry.topology(), numbers.size());
    out(entry.slot, entry.selfCollision, entry.tethers, shape->second);
    if (isNew) writeSoftShape(out, entry.topology());
    out.counted<BodyHandle>(*entry.particles);
  }
  slots.write(out);
  out(std::uint64_t{pins.size()});
  for (const Pin& pin : pins) out(pin.particle, pin.body, pin.point, pin.velocity);
}

void SoftBodyList::read(ByteReader& in, BodyArena& bodies) {
  std::vector<SoftShape> shapes;
  std::vector<std::uint32_t> ownSlots;
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    std::uint32_t slot = 0;
    bool selfCollision = false;
    bool tethers = false;
    std::uint32_t shape = 0;
    in(slot, selfCollision, tethers, shape);
    requireIntact(shape <= shapes.size() && slot < SlotTable::kMaxSlots, "soft shapes");
    if (shape == shapes.size()) shapes.push_back(readSoftShape(in, bodies.size()));
    const auto particles =
        std::make_shared<const std::vector<BodyHandle>>(in.counted<BodyHandle>());
    Entry entry{shapes[shape], particles, 0, slot, selfCollision, tethers};
    claimParticles(bodies, entry);
    requireIntact(inOrder.empty() || inOrder.back().firstId < entry.firstId, "soft bodies");
    inOrder.push_back(entry);
    ownSlots.push_back(slot);
  }
  slots.read(in, ownSlots);

  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    Pin pin;
    in(pin.particle, pin.body, pin.point, pin.velocity);
    const std::size_t row = bodies.rowOf(pin.particle);
    pin.particleId = bodies.ids()[row];
    requireIntact(bodies.isSoft(row) && isFinite(pin.velocity) &&
                      (pin.body == BodyHandle{} || !bodies.isSoft(bodies.rowOf(pin.body))) &&
                      (pins.empty() || pins.back().particleId < pin.particleId),
                  "pins");
    pins.push_back(pin);
  }
}

}  // namespace fieldstep::detail
