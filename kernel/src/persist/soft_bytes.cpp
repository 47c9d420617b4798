// How soft bodies are stored. docs/snapshots.md gives the layout, which is frozen.

#include <map>

#include "kernel/src/state/soft_body_list.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

static_assert(sizeof(std::size_t) == sizeof(std::uint64_t));

template <class Stream, class Properties>
void streamSoftProperties(Stream& stream, Properties& own) {
  stream(own.compliance, own.bendCompliance, own.volumeCompliance, own.pressure, own.drag, own.lift,
         own.airDensity, own.iterations);
  stream.optional(own.shearCompliance);
}

SoftForm readForm(ByteReader& in, std::size_t mostParticles) {
  // A few bytes must not ask for more memory than the snapshot's own particles take.
  const auto fitting = [&](auto form, auto... counts) -> SoftForm {
    requireIntact((static_cast<double>(form.*counts) * ...) <= static_cast<double>(mostParticles),
                  "soft shapes");
    return form;
  };
  switch (in.read<std::uint32_t>()) {
    case 0: return fitting(in.read<Rope>(), &Rope::count);
    case 1: return fitting(in.read<Cloth>(), &Cloth::rows, &Cloth::columns);
    case 2: return fitting(in.read<Block>(), &Block::layers, &Block::rows, &Block::columns);
    case 3: break;
    default: refuseSnapshot("has a kind of soft body that this version lacks");
  }
  std::vector<Vec3> vertices = in.counted<Vec3>();
  return TriangleMesh(std::move(vertices), in.counted<Triangle>());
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

void writeSoftShape(ByteWriter& out, const SoftForm& form, const SoftProperties& properties) {
  out(static_cast<std::uint32_t>(form.index()));
  const auto writeForm = [&]<class Form>(const Form& one) {
    if constexpr (std::is_same_v<Form, TriangleMesh>) {
      out.counted(spanOf(one.vertices()));
      out.counted(one.triangles());
    } else {
      out(one);
    }
  };
  std::visit(writeForm, form);
  streamSoftProperties(out, properties);
}

SoftShape readSoftShape(ByteReader& in, std::size_t mostParticles) {
  SoftForm form = readForm(in, mostParticles);
  SoftProperties properties;
  streamSoftProperties(in, properties);
  return SoftShape(std::move(form), properties);
}

void SoftBodyList::write(ByteWriter& out) const {
  std::map<const SoftTopology*, std::uint32_t> numbers;
  out(std::uint64_t{inOrder.size()});
  for (const Entry& entry : inOrder) {
    const auto [shape, isNew] = numbers.try_emplace(&entry.topology(), numbers.size());
    out(entry.slot, entry.selfCollision, entry.tethers, shape->second);
    if (isNew) writeSoftShape(out, entry.shape.form(), entry.shape.properties());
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
