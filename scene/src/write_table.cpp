#include "scene/src/write_table.h"

#include <bit>
#include <charconv>
#include <set>

#include "fieldstep/body_table.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/text.h"
#include "scene/src/output_file.h"

namespace fieldstep {
namespace detail {
namespace {

/// In TableColumn's order.
constexpr std::array<double, kColumnCount> valuesOf(const ShownBody& shown) {
  const Vec3 p = shown.def.position;
  const Vec3 v = shown.def.velocity;
  const Quat q = shown.rotation;
  const Vec3 w = shown.spin;
  return std::apply(
      [&]<class... A>(A...) -> std::array<double, kColumnCount> {
        return {p.x, p.y, p.z, v.x, v.y, v.z, static_cast<double>(attributeIn<A>(shown.def))...,
                q.x, q.y, q.z, q.w, w.x, w.y, w.z};
      },
      attribute::All{});
}

}  // namespace

ShownBody shownBody(const World& world, BodyHandle handle) {
  if (!world.isRigid(handle)) return {world.body(handle)};
  const RigidDef rigid = world.rigidBody(handle);
  ShownBody shown{world.body(handle), rigid.pose.rotation, rigid.angularVelocity, true};
  const std::span<const Collider> colliders = world.colliders(handle);
  if (colliders.empty()) return shown;
  shown.def.contact = colliders[0].contact;
  const auto* sphere = std::get_if<Sphere>(&colliders[0].shape);
  if (sphere != nullptr && colliders.size() == 1) shown.def.radius = sphere->radius;
  return shown;
}

ShownAttributes::ShownAttributes(const World& world)
    : world_(world), names_(world.attributeNames().begin(), world.attributeNames().end()) {
  constexpr std::string_view kTaken[] = {
      "id",       "group",    "instance", "step",        "time",
      "species",  "pos",      "velo",     "orientation", "omega",
      "position", "velocity", "speed",    "rotation",    "angular_velocity"};
  for (std::string& name : names_) {
    if (std::ranges::count(kTaken, name) +
            std::ranges::count(kColumns, name, &ColumnTraits::name) !=
        0)
      name += "_attribute";
  }
}

double ShownAttributes::valueOf(BodyHandle body, std::size_t index) const {
  return WorldAccess::peek(world_)->bodies.attribute(index)[world_.rowOf(body)];
}

void ShownAttributes::appendNames(std::string& text, char separator) const {
  for (const std::string& name : names_) (text += separator) += name;
}

void ShownAttributes::appendValues(std::string& text, char separator, BodyHandle body) const {
  for (std::size_t index = 0; index < names_.size(); ++index)
    appendNumber(text += separator, valueOf(body, index));
}

void appendCount(std::string& text, std::uint64_t count) {
  char digits[20];
  text.append(digits, std::to_chars(std::begin(digits), std::end(digits), count).ptr);
}

void WrittenColumns::setRotation(bool isWritten) {
  for (auto i = static_cast<std::size_t>(TableColumn::Qx); i < kColumnCount; ++i) {
    isWritten_[i] = isWritten;
  }
}

void WrittenColumns::cover(const ShownBody& body) {
  if (body.isRigid) setRotation(true);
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
    if (isWritten_[i]) text.append(",").append(kColumns[i].name);
  }
  return text;
}

void WrittenColumns::appendRow(std::string& text, std::uint64_t id, const ShownBody& body) const {
  appendCount(text, id);
  const auto values = valuesOf(body);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!isWritten_[i]) continue;
    text += ',';
    if (TableColumn(i) == TableColumn::Groups) {
      appendCount(text, body.def.groups);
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
    const ShownAttributes attributes(world);
    std::string line = columns.header();
    attributes.appendNames(line, ',');
    file.write(line += '\n');

    std::uint64_t skipped = 0;
    auto nextSkipped = skippedIds.begin();
    for (const BodyHandle body : bodies) {
      const std::uint64_t id = world.bodyId(body);
      for (; nextSkipped != skippedIds.end() && *nextSkipped < id; ++nextSkipped) ++skipped;
      line.clear();
      columns.appendRow(line, id - skipped, shownBody(world, body));
      attributes.appendValues(line, ',', body);
      file.write(line += '\n');
    }
    file.commit();
  });
}

}  // namespace fieldstep
