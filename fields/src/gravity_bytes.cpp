// How gravity fields are stored and hashed. docs/snapshots.md gives the layout, which is frozen.

#include <utility>

#include "fields/src/gravity_list.h"
#include "layouts/src/bytes.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

template <class Stream, class Field>
void streamNumbers(Stream& stream, Field& field) {
  stream(field.shape, field.strength, field.falloff, field.radius, field.range, field.halfExtents,
         field.direction, field.length, field.priority, field.combine, field.groups);
}

void writeShape(ByteWriter& out, const ConvexHull& hull) { out.counted(spanOf(hull.points())); }

void writeShape(ByteWriter& out, const TriangleMesh& mesh) {
  out.counted(spanOf(mesh.vertices()));
  out.counted(mesh.triangles());
}

void writeShape(ByteWriter& out, const Terrain& terrain) {
  out(std::uint64_t{terrain.columns()}, std::uint64_t{terrain.rows()}, terrain.spacing(),
      std::uint64_t{terrain.mesh().vertices().size()});
  for (const Vec3 vertex : terrain.mesh().vertices()) out(vertex.y);
}

/// The rest are structs of doubles.
template <class Simple>
void writeShape(ByteWriter& out, const Simple& shape) {
  out(shape);
}

template <class Kind>
Shape readShapeOf(ByteReader& in) {
  if constexpr (std::is_same_v<Kind, ConvexHull>) {
    return ConvexHull(in.counted<Vec3>());
  } else if constexpr (std::is_same_v<Kind, TriangleMesh>) {
    std::vector<Vec3> vertices = in.counted<Vec3>();
    return TriangleMesh(std::move(vertices), in.counted<Triangle>());
  } else if constexpr (std::is_same_v<Kind, Terrain>) {
    std::uint64_t columns = 0;
    std::uint64_t rows = 0;
    double spacing = 0;
    in(columns, rows, spacing);
    return Terrain(columns, rows, in.counted<double>(), spacing);
  } else {
    return in.read<Kind>();
  }
}

template <std::size_t... Index>
Shape readShape(ByteReader& in, std::index_sequence<Index...> /*kinds*/) {
  Shape (*const readers[])(ByteReader&) = {
      readShapeOf<std::variant_alternative_t<Index, Shape>>...};
  const auto kind = in.read<std::uint32_t>();
  if (kind >= std::size(readers)) refuseSnapshot("has a kind of shape that this version lacks");
  return readers[kind](in);
}

GravityField readField(ByteReader& in) {
  GravityField field;
  in(field.position, field.rotation, field.enabled);
  streamNumbers(in, field);
  field.curve = in.counted<CurvePoint>();
  field.points = in.counted<Vec3>();
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    field.colliders.push_back(
        {readShape(in, std::make_index_sequence<std::variant_size_v<Shape>>())});
    in(field.colliders.back().offset);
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
  for (const Collider& collider : field.colliders) {
    out(static_cast<std::uint32_t>(collider.shape.index()));
    std::visit([&](const auto& shape) { writeShape(out, shape); }, collider.shape);
    out(collider.offset);
  }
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
