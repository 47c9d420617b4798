// The XML lists the arrays, and their raw bytes follow it, each after its length.

#include "scene/src/record/write_vtp.h"

#include <bit>

#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"
#include "scene/src/record/frame_series.h"
#include "scene/src/record/soft_parts.h"
#include "scene/src/record/solid_parts.h"
#include "scene/src/write_table.h"

namespace fieldstep::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Writes the XML at once, and each array's bytes at the end, straight from the world. The points
/// are the bodies, and then the vertices of soft solids' surfaces, and then those of rigid solids.
class VtpWriter {
 public:
  VtpWriter(FileWriter& file, Rows& rows)
      : file_(file),
        source_(rows),
        world_(rows.world()),
        groups_(rows.loaded().groups),
        rows_(rows.current()),
        parts_(softPartsOf(world_)),
        solids_(solidPartsOf(rows, RigidBalls::LeftOut)),
        showsRotation_(rows.hasRigidBodies()),
        points_(rows_.size()) {
    for (const SoftPart& part : parts_) {
      const std::size_t firstRow = rows.placeOf(part.firstId());
      firstPoints_.push_back(part.carriesSurface() ? points_ : firstRow);
      points_ += part.carriesSurface() ? part.vertexCount() : 0;
      triangles_ += part.triangles().size();
      for (const auto [first, count] : part.strands()) {
        lines_.push_back({firstRow + first, count});
        linePoints_ += count;
      }
    }
    for (const SolidPart& solid : solids_) {
      firstPoints_.push_back(points_);
      points_ += solid.vertexCount();
      triangles_ += solid.triangles().size();
    }
  }

  void write() {
    file_.write("<?xml version=\"1.0\"?>\n<!-- " + frameStampOf(world_) +
                (showsRotation_ ? kRotationStamp : "") + " -->\n");
    file_.write(
        "<VTKFile type=\"PolyData\" version=\"1.0\" byte_order=\"LittleEndian\" "
        "header_type=\"UInt64\">\n<PolyData>\n");
    declareFieldData();
    file_.write("<Piece" + attribute("NumberOfPoints", points_) +
                attribute("NumberOfVerts", rows_.size()) +
                attribute("NumberOfLines", lines_.size()) + attribute("NumberOfStrips", 0) +
                attribute("NumberOfPolys", triangles_) + ">\n");
    declarePoints();
    declareVertices();
    declareRopes();
    declareSurfaces();
    file_.write("</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_");
    for (const auto& [bytes, fill] : arrays_) {
      file_.writeBinary(bytes);
      fill();
    }
    file_.write("\n</AppendedData>\n</VTKFile>\n");
  }

 private:
  using Fill = std::function<void()>;

  struct Line {
    std::uint64_t firstPoint = 0;
    std::uint64_t count = 0;
  };

  static std::string attribute(const std::string& name, std::uint64_t value) {
    return ' ' + name + "=\"" + std::to_string(value) + '"';
  }

  void declare(const std::string& type, const std::string& name, const std::string& shape,
               std::uint64_t bytes, Fill fill) {
    file_.write((type == "String" ? "<Array" : "<DataArray") +
                (" type=\"" + type + "\" Name=\"" + name + '"' + shape + " format=\"appended\"" +
                 attribute("offset", offset_) + "/>\n"));
    offset_ += sizeof bytes + bytes;
    arrays_.emplace_back(bytes, std::move(fill));
  }

  /// `valueOf` gives a std::uint64_t, a double, a Vec3 or a Quat. `ofVertex` gives the like, for
  /// a solid and a vertex of its surface.
  template <class ValueOf, class OfVertex>
  void declareForPoints(const std::string& name, ValueOf valueOf, OfVertex ofVertex) {
    using Value = std::invoke_result_t<ValueOf, const Row&>;
    constexpr std::size_t kComponents = std::is_same_v<Value, Quat>   ? 4
                                        : std::is_same_v<Value, Vec3> ? 3
                                                                      : 1;
    declare(std::is_integral_v<Value> ? "Int64" : "Float64", name,
            attribute("NumberOfComponents", kComponents), points_ * sizeof(Value),
            [this, valueOf, ofVertex] {
              for (const Row& row : rows_) file_.writeBinary(valueOf(row));
              const auto writeVertices = [&](const auto& part) {
                for (std::size_t vertex = 0; vertex < part.vertexCount(); ++vertex)
                  file_.writeBinary(ofVertex(part, vertex));
              };
              for (const SoftPart& part : parts_) {
                if (part.carriesSurface()) writeVertices(part);
              }
              for (const SolidPart& solid : solids_) writeVertices(solid);
            });
  }

  /// For what only a body has. The other points get `blank`.
  template <class ValueOf, class Value>
  void declareForBodies(const std::string& name, ValueOf valueOf, Value blank) {
    declareForPoints(name, valueOf, [blank](const auto&, std::size_t) { return blank; });
  }

  /// For what a solid's surface shares with its body.
  template <class Label>
  void declareLabel(const std::string& name, Label Row::*label) {
    const auto ofRow = [label](const Row& row) { return std::uint64_t{row.*label}; };
    declareForPoints(name, ofRow, [this, ofRow](const auto& part, std::size_t) {
      return ofRow(rows_[source_.placeOf(part.firstId())]);
    });
  }

  void declareIndices(const std::string& name, std::uint64_t count, Fill fill) {
    declare("Int64", name, "", count * sizeof(std::uint64_t), std::move(fill));
  }

  void writeSequence(std::uint64_t first, std::uint64_t count, std::uint64_t stride = 1) {
    for (std::uint64_t i = 0; i < count; ++i) file_.writeBinary(first + i * stride);
  }

  void declareFieldData() {
    file_.write("<FieldData>\n");
    const std::string one = attribute("NumberOfTuples", 1);
    declare("Float64", "TimeValue", one, sizeof(double),
            [this] { file_.writeBinary(world_.time()); });
    declare("Int64", "step", one, sizeof(std::uint64_t),
            [this] { file_.writeBinary(world_.stepCount()); });
    std::string names;
    for (const Group& group : groups_) {
      std::replace_copy(group.name.begin(), group.name.end(), std::back_inserter(names), '\0', ' ');
      names += '\0';
    }
    declare("String", "group_names", attribute("NumberOfTuples", groups_.size()), names.size(),
            [this, names] { file_.write(names); });
    file_.write("</FieldData>\n");
  }

  void declarePoints() {
    file_.write("<PointData Scalars=\"speed\" Vectors=\"velocity\">\n");
    declareForPoints(
        "velocity", [this](const Row& row) { return world_.velocity(row.body); },
        [](const auto& part, std::size_t vertex) { return part.velocity(vertex); });
    declareForPoints(
        "speed", [this](const Row& row) { return lengthOf(world_.velocity(row.body)); },
        [](const auto& part, std::size_t vertex) { return lengthOf(part.velocity(vertex)); });
    declareForBodies(
        "mass", [this](const Row& row) { return world_.body(row.body).mass; }, 0.0);
    declareForBodies(
        "radius", [this](const Row& row) { return shownBody(world_, row.body).def.radius; }, 0.0);
    if (showsRotation_) {
      declareForBodies(
          "rotation", [this](const Row& row) { return shownBody(world_, row.body).rotation; },
          Quat{});
      declareForBodies(
          "angular_velocity", [this](const Row& row) { return shownBody(world_, row.body).spin; },
          Vec3{});
    }
    const ShownAttributes& attributes = source_.attributes();
    for (std::size_t index = 0; index < attributes.names().size(); ++index) {
      declareForBodies(
          attributes.names()[index],
          [&attributes, index](const Row& row) { return attributes.valueOf(row.body, index); },
          0.0);
    }
    declareForBodies(
        "id", [](const Row& row) { return row.id; }, std::int64_t{-1});
    declareLabel("group", &Row::group);
    declareLabel("instance", &Row::instance);
    file_.write("</PointData>\n<Points>\n");
    declareForPoints(
        "position", [this](const Row& row) { return source_.positionOf(row.body); },
        [](const auto& part, std::size_t vertex) { return part.position(vertex); });
    file_.write("</Points>\n");
  }

  // A cell's offset is where its points end in the connectivity.

  void declareVertices() {
    file_.write("<Verts>\n");
    declareIndices("connectivity", rows_.size(), [this] { writeSequence(0, rows_.size()); });
    declareIndices("offsets", rows_.size(), [this] { writeSequence(1, rows_.size()); });
    file_.write("</Verts>\n");
  }

  void declareRopes() {
    file_.write("<Lines>\n");
    declareIndices("connectivity", linePoints_, [this] {
      for (const Line& line : lines_) writeSequence(line.firstPoint, line.count);
    });
    declareIndices("offsets", lines_.size(), [this] {
      std::uint64_t end = 0;
      for (const Line& line : lines_) file_.writeBinary(end += line.count);
    });
    file_.write("</Lines>\n");
  }

  void declareSurfaces() {
    file_.write("<Polys>\n");
    declareIndices("connectivity", 3 * triangles_, [this] {
      auto firstPoint = firstPoints_.begin();
      const auto writeTriangles = [&](const auto& part) {
        for (const Triangle& triangle : part.triangles()) {
          for (const std::uint64_t corner : triangle) file_.writeBinary(*firstPoint + corner);
        }
        ++firstPoint;
      };
      for (const SoftPart& part : parts_) writeTriangles(part);
      for (const SolidPart& solid : solids_) writeTriangles(solid);
    });
    declareIndices("offsets", triangles_, [this] { writeSequence(3, triangles_, 3); });
    file_.write("</Polys>\n");
  }

  FileWriter& file_;
  Rows& source_;
  const World& world_;
  const std::vector<Group>& groups_;
  std::span<const Row> rows_;
  std::vector<SoftPart> parts_;
  std::vector<SolidPart> solids_;
  bool showsRotation_;
  std::uint64_t points_;
  std::vector<std::uint64_t> firstPoints_;  // Of each soft part's vertices, then each solid's.
  std::uint64_t triangles_ = 0;
  std::vector<Line> lines_;
  std::uint64_t linePoints_ = 0;
  std::vector<std::pair<std::uint64_t, Fill>> arrays_;  // With their lengths in bytes.
  std::uint64_t offset_ = 0;
};

}  // namespace

void writeVtp(FileWriter& file, Rows& rows) {
  inStandardFloatMode([&] { VtpWriter(file, rows).write(); });
}

}  // namespace fieldstep::detail
