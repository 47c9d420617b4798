#include "scene/src/read_table.h"

#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;
using enum TableColumn;

namespace {

Vec3 positionIn(const TableRow& row) { return {row.at(X), row.at(Y), row.at(Z)}; }

Vec3 velocityIn(const TableRow& row, Vec3 fallback) {
  return {row.at(Vx, fallback.x), row.at(Vy, fallback.y), row.at(Vz, fallback.z)};
}

Quat rotationIn(const TableRow& row) {
  const Quat rotation{row.at(Qx), row.at(Qy), row.at(Qz), row.at(Qw)};
  unitRotation("the rotation in qx, qy, qz and qw", rotation);
  return rotation;
}

}  // namespace

BodyArrays BodyTable::arrays() const {
  BodyArrays arrays{positions, velocities};
  forEachAttributeOf<BodyDef>([&]<class A>(A) { A::arrayOf(arrays) = A::arrayOf(*this); });
  return arrays;
}

std::vector<AttributeArray> BodyTable::attributeArrays() const {
  std::vector<AttributeArray> all;
  all.reserve(attributes.size());
  for (const auto& [name, values] : attributes) all.push_back({name, values});
  return all;
}

BodyTable readBodyTable(const std::filesystem::path& path, Vec3 velocity,
                        const TableOptions& options) {
  return readBodies(path, velocity, {}, {options});
}

BodyTable detail::readBodies(const std::filesystem::path& path, Vec3 velocity, Vec3 spin,
                             const TableAdvice& advice) {
  TableKind kind{.advice = advice, .orders = {{X, Y, Z}, {X, Y, Z, Vx, Vy, Vz}}};
  for (std::size_t i = 0; i < kColumnCount; ++i) kind.columns.push_back(TableColumn(i));
  BodyTable table;
  std::vector<std::vector<double>*> attributes;
  const auto reserve = [&](const TableRow& columns, std::size_t rows) {
    for (const std::string_view name : columns.attributeNames)
      attributes.push_back(&table.attributes[std::string(name)]);
    table.positions.reserve(rows);
    if (columns.hasAny({Vx, Vy, Vz})) table.velocities.reserve(rows);
  };
  const auto take = [&](const TableRow& row) {
    table.positions.push_back(positionIn(row));
    if (row.hasAny({Vx, Vy, Vz})) table.velocities.push_back(velocityIn(row, velocity));
    forEachAttribute([&]<class A>(A) {
      if (row.has(kColumnOf<A>))
        A::arrayOf(table).push_back(static_cast<ValueOf<A>>(row.at(kColumnOf<A>)));
    });
    for (std::size_t at = 0; at < attributes.size(); ++at)
      attributes[at]->push_back(row.attributes[at]);
    if (row.has(Qw)) table.rotations.push_back(rotationIn(row));
    if (row.hasAny({Wx, Wy, Wz})) {
      table.angularVelocities.push_back(
          {row.at(Wx, spin.x), row.at(Wy, spin.y), row.at(Wz, spin.z)});
    }
  };
  inStandardFloatMode([&] { readRows(path, kind, {reserve, take}); });
  return table;
}

std::vector<Placement> detail::readPoseTable(const std::filesystem::path& path,
                                             const Placement& shared, const TableAdvice& advice) {
  const TableColumns all{X, Y, Z, Qx, Qy, Qz, Qw, Vx, Vy, Vz};
  const TableKind kind{
      .advice = advice,
      .columns = all,
      .orders = {{X, Y, Z}, {X, Y, Z, Vx, Vy, Vz}, {X, Y, Z, Qx, Qy, Qz, Qw}, all}};
  std::vector<Placement> placements;
  const auto reserve = [&](const TableRow&, std::size_t rows) { placements.reserve(rows); };
  const auto take = [&](const TableRow& row) {
    const Quat rotation = row.has(Qw) ? rotationIn(row) : shared.pose.rotation;
    placements.push_back({{positionIn(row), rotation}, velocityIn(row, shared.velocity)});
  };
  readRows(path, kind, {reserve, take});
  return placements;
}

}  // namespace fieldstep
