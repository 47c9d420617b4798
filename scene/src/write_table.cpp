#include <algorithm>
#include <string>

#include "fieldstep/body_table.h"
#include "fieldstep/world.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/text.h"
#include "scene/src/output_file.h"
#include "scene/src/table_columns.h"

namespace fieldstep {

using namespace detail;

namespace {

constexpr std::size_t kStateColumns = 6;
constexpr std::size_t kBlockBytes = 1 << 16;

/// In TableColumn's order.
std::array<double, 10> valuesOf(const BodyDef& body) {
  const Vec3 p = body.position;
  const Vec3 v = body.velocity;
  return {p.x,
          p.y,
          p.z,
          v.x,
          v.y,
          v.z,
          body.mass,
          body.linearDamping,
          body.gravityScale,
          static_cast<double>(body.groups)};
}

/// Position and velocity, and each attribute in which some body is not at the default.
std::vector<std::size_t> columnsToWrite(const World& world) {
  const auto defaults = valuesOf({});
  std::array<bool, defaults.size()> differs{};
  for (std::size_t row = 0; row < world.bodyCount(); ++row) {
    const auto values = valuesOf(world.body(world.bodyAtRow(row)));
    for (std::size_t i = 0; i < values.size(); ++i) differs[i] |= values[i] != defaults[i];
  }
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < differs.size(); ++i) {
    if (i < kStateColumns || differs[i]) columns.push_back(i);
  }
  return columns;
}

}  // namespace

void writeBodyTable(const World& world, const std::filesystem::path& path) {
  inStandardFloatMode([&] {
    OutputFile file(path);
    const std::vector<std::size_t> columns = columnsToWrite(world);
    std::string text = "id";
    for (const std::size_t column : columns) text.append(",").append(kColumnNames[column]);
    text += '\n';

    for (const BodyHandle body : world.bodies()) {
      text += std::to_string(world.bodyId(body));
      const auto values = valuesOf(world.body(body));
      for (const std::size_t column : columns) {
        text += ',';
        if (TableColumn(column) == TableColumn::Groups) {
          text += std::to_string(static_cast<std::uint32_t>(values[column]));  // Never 4e+09.
        } else {
          appendNumber(text, values[column]);
        }
      }
      text += '\n';
      if (text.size() >= kBlockBytes) {
        file.write(text);
        text.clear();
      }
    }
    file.write(text);
    file.commit();
  });
}

}  // namespace fieldstep
