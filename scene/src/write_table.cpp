#include "scene/src/write_table.h"

#include <bit>
#include <charconv>
#include <set>

#include "fieldstep/body_table.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/text.h"
#include "scene/src/output_file.h"

namespace fieldstep {
namespace detail {
namespace {

/// In TableColumn's order.
constexpr std::array<double, kBodyColumnCount> valuesOf(const BodyDef& body) {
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

}  // namespace

BodyDef shownBody(const World& world, BodyHandle handle) {
  BodyDef body = world.body(handle);
  if (!world.isRigid(handle) || world.colliders(handle).size() != 1) return body;
  const Collider& collider = world.colliders(handle).front();
  if (const auto* sphere = std::get_if<Sphere>(&collider.shape)) {
    body.radius = sphere->radius;
    body.contact = collider.contact;
  }
  return body;
}

void appendCount(std::string& text, std::uint64_t count) {
  char digits[20];
  text.append(digits, std::to_chars(std::begin(digits), std::end(digits), count).ptr);
}

void WrittenColumns::cover(const BodyDef& body) {
  constexpr auto kDefaults = valuesOf({});
  const auto values = valuesOf(body);
  for (std::size_t i = 0; i < values.size(); ++i) {
    // By their bits, so that -0 comes back too.
    if (std::bit_cast<std::uint64_t>(values[i]) != std::bit_cast<std::uint64_t>(kDefaults[i])) {
      isWritten_[i] = true;
    }
  }
}

std::string WrittenColumns::header() const {
  std::string text = "id";
  for (std::size_t i = 0; i < isWritten_.size(); ++i) {
    if (isWritten_[i]) text.append(",").append(kColumnNames[i]);
  }
  return text;
}

void WrittenColumns::appendRow(std::string& text, std::uint64_t id, const BodyDef& body) const {
  appendCount(text, id);
  const auto values = valuesOf(body);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!isWritten_[i]) continue;
    text += ',';
    if (TableColumn(i) == TableColumn::Groups) {
      appendCount(text, body.groups);
    } else {
      appendNumber(text, values[i]);
    }
  }
}

}  // namespace detail

using namespace detail;

void writeBodyTable(const World& world, const std::filesystem::path& path,
                    std::span<const BodyHandle> leftOut) {
  std::set<std::uint64_t> skippedIds;
  for (const BodyHandle body : leftOut) skippedIds.insert(world.bodyId(body));
  std::vector<BodyHandle> bodies = world.bodies();
  std::erase_if(bodies, [&](BodyHandle body) { return skippedIds.contains(world.bodyId(body)); });

  inStandardFloatMode([&] {
    OutputFile file(path);
    WrittenColumns columns;
    for (const BodyHandle body : bodies) columns.cover(shownBody(world, body));
    file.write(columns.header() + '\n');

    std::uint64_t skipped = 0;
    auto nextSkipped = skippedIds.begin();
    std::string line;
    for (const BodyHandle body : bodies) {
      const std::uint64_t id = world.bodyId(body);
      for (; nextSkipped != skippedIds.end() && *nextSkipped < id; ++nextSkipped) ++skipped;
      line.clear();
      columns.appendRow(line, id - skipped, shownBody(world, body));
      file.write(line += '\n');
    }
    file.commit();
  });
}

}  // namespace fieldstep
