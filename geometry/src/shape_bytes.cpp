// How shapes are stored and hashed. docs/snapshots.md gives the layout, which is frozen.

#include "geometry/src/shape_bytes.h"

#include <utility>

namespace fieldstep::detail {
namespace {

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

}  // namespace

void writeGeometry(ByteWriter& out, const Collider& collider) {
  out(static_cast<std::uint32_t>(collider.shape.index()));
  std::visit([&](const auto& shape) { writeShape(out, shape); }, collider.shape);
  out(collider.offset);
}

Collider readGeometry(ByteReader& in) {
  return {readShape(in, std::make_index_sequence<std::variant_size_v<Shape>>()), in.read<Pose>()};
}

}  // namespace fieldstep::detail
