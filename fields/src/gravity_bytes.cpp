// How gravity fields are stored and hashed. docs/snapshots.md gives the layout, which is frozen.

#include <utility>

#include "fields/src/gravity_list.h"
#include "geometry/src/shape_bytes.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

template <class Stream, class Field>
void streamNumbers(Stream& stream, Field& field) {
  stream(field.shape, field.strength, field.falloff, field.radius, field.range, field.halfExtents,
         field.direction, field.length, field.priority, field.combine, field.groups);
}

GravityField readField(ByteReader& in) {
  GravityField field;
  in(field.position, field.rotation, field.enabled);
  streamNumbers(in, field);
  field.curve = in.counted<CurvePoint>();
  field.points = in.counted<Vec3>();
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    field.colliders.push_back(readGeometry(in));
  }
  return field;
}

}  // namespace

void writeGravityField(ByteWriter& out, const GravityEntry& entry) {
  const GravityField& field = entry.definition->field;
  out(entry.pose, entry.enabled);
  streamNumbers(out, field);
  out.counted<CurvePoint>(field.curve);
  out.counted<Vec3>(field.points);
  out(std::uint64_t{field.colliders.size()});
  for (const Collider& collider : field.colliders) writeGeometry(out, collider);
}

void GravityList::write(ByteWriter& out) const {
  out(static_cast<std::uint32_t>(inOrder_.size()));
  for (const GravityEntry& entry : inOrder_) {
    out(entry.slot, entry.owner());
    writeGravityField(out, entry);
  }
  slots_.write(out);
}

void GravityList::read(ByteReader& in) {
  std::vector<std::uint32_t> slotOfEntry;
  for (auto left = in.read<std::uint32_t>(); left > 0; --left) {
    slotOfEntry.push_back(in.read<std::uint32_t>());
    const auto owner = in.read<BodyHandle>();
    GravityField field = readField(in);
    field.owner = owner;
    add(field);
    inOrder_.back().slot = slotOfEntry.back();
  }
  slots_.read(in, slotOfEntry);
  noteChange();
}

}  // namespace fieldstep::detail
