#include <algorithm>
#include <set>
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

/// A rigid sphere shows the radius and surface of its collider.
BodyDef rowOf(const World& world, BodyHandle handle) {
  BodyDef body = world.body(handle);
  if (!world.isRigid(handle) || world.colliders(handle).size() != 1) return body;
  const Collider& collider = world.colliders(handle).front();
  if (const auto* sphere = std::get_if<Sphere>(&collider.shape)) {
    body.radius = sphere->radius;
    body.contact = collider.contact;
  }
  return body;
}

/// In TableColumn's order.
std::array<double, kBodyColumnCount> valuesOf(const BodyDef& body) {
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
          static_cast<double>(body.groups),
          body.radius,
          body.contact.friction,
          body.contact.restitution};
}

/// Position and velocity, and each attribute in which some body is not at the default.
std::vector<std::size_t> columnsToWrite(const World& world, std::span<const BodyHandle> bodies) {
  const auto defaults = valuesOf({});
  std::array<bool, defaults.size()> differs{};
  for (const BodyHandle body : bodies) {
    const auto values = valuesOf(rowOf(world, body));
    for (std::size_t i = 0; i < values.size(); ++i) differs[i] |= values[i] != defaults[i];
  }
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < differs.size(); ++i) {
    if (i < kStateColumns || differs[i]) columns.push_back(i);
  }
  return columns;
}

}  // namespace

void writeBodyTable(const World& world, const std::filesystem::path& path,
                    std::span<const BodyHandle> leftOut) {
  std::set<std::uint64_t> skippedIds;
  for (const BodyHandle body : leftOut) skippedIds.insert(world.bodyId(body));
  std::vector<BodyHandle> bodies = world.bodies();
  std::erase_if(bodies, [&](BodyHandle body) { return skippedIds.contains(world.bodyId(body)); });

  inStandardFloatMode([&] {
    OutputFile file(path);
    const std::vector<std::size_t> columns = columnsToWrite(world, bodies);
    std::string text = "id";
    for (const std::size_t column : columns) text.append(",").append(kColumnNames[column]);
    text += '\n';

    std::uint64_t skipped = 0;
    auto nextSkipped = skippedIds.begin();
    for (const BodyHandle body : bodies) {
      const std::uint64_t id = world.bodyId(body);
      for (; nextSkipped != skippedIds.end() && *nextSkipped < id; ++nextSkipped) ++skipped;
      text += std::to_string(id - skipped);
      const auto values = valuesOf(rowOf(world, body));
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
