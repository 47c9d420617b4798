#include "bindings/c/src/arcade_start.h"

#include <tuple>

#include "bindings/c/src/structs.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::c {
namespace {

using detail::requireInRange;

double finiteNumber(const char* name, double value) {
  detail::requireFinite(name, value);
  return value;
}

double fractionOf(const char* name, double value) {
  if (!(value >= 0 && value <= 1)) detail::refuse(name, "from 0 to 1", value);
  return value;
}

arcade::Flags flagSetOf(const char* name, std::uint32_t flags) {
  requireInRange(name, flags, 0, arcade::kAllFlags);
  return static_cast<arcade::Flags>(flags);
}

arcade::Direction arcadeDirection(const char* name, std::int32_t direction) {
  static_assert(int(arcade::Direction::UpLeft) == FIELDSTEP_ARCADE_UP_LEFT);
  requireInRange(name, direction, FIELDSTEP_ARCADE_UP, FIELDSTEP_ARCADE_UP_LEFT);
  return static_cast<arcade::Direction>(direction);
}

arcade::WorldSettings arcadeSettings(const fieldstep_arcade_def& def) {
  requireInRange("member_count", def.member_count, 1, arcade::kMaxSeats);
  return {.seats = def.member_count,
          .map = {def.map_size[0], def.map_size[1]},
          .tile = {def.tile_size[0], def.tile_size[1]}};
}

void paintMap(arcade::World& world, const fieldstep_arcade_def& def) {
  const auto [columns, rows] = world.settings().map;
  const std::uint8_t* cell = arrayOf("tiles", def.tiles, std::size_t(columns) * rows).data();
  for (std::int32_t row = 0; row < rows; ++row) {
    for (std::int32_t column = 0; column < columns; ++column) world.setTile(column, row, *cell++);
  }
  requireInRange("cell_flag_count", def.cell_flag_count, 0, arcade::kCellCount);
  int next = 0;
  for (const arcade::Flags flags : arrayOf("cell_flags", def.cell_flags, def.cell_flag_count)) {
    world.setCellFlags(next++, flags);
  }
  world.declareSolid(flagSetOf("solid", def.solid));
}

arcade::Wind arcadeWind(const fieldstep_arcade_force& force) {
  arcade::Wind steady = arcade::Wind(finiteNumber("speed", force.speed))
                            .withExposure(fractionOf("exposure", force.exposure))
                            .withDirection(arcadeDirection("blows_from", force.blows_from));
  if (force.has_gusts == 0) return steady;
  for (const double speed : force.gusts) detail::requireFinite("gusts", speed);
  return steady.withGusts(force.gusts[0], force.gusts[1]);
}

std::size_t addArcadeForce(arcade::World& world, const fieldstep_arcade_force& force) {
  switch (force.kind) {
    case FIELDSTEP_ARCADE_GRAVITY:
      return world.addForce(arcade::Gravity()
                                .withStrength(finiteNumber("strength", force.strength))
                                .withTerminalVelocity(force.terminal_velocity == HUGE_VAL
                                                          ? HUGE_VAL
                                                          : finiteNumber("terminal_velocity",
                                                                         force.terminal_velocity))
                                .withDirection(arcadeDirection("direction", force.direction)));
    case FIELDSTEP_ARCADE_ATMOSPHERE:
      return world.addForce(arcade::Atmosphere().withDensity(fractionOf("density", force.density)));
    case FIELDSTEP_ARCADE_WIND: return world.addForce(arcadeWind(force));
    default: throw ParameterError("kind", "must be FIELDSTEP_ARCADE_GRAVITY, _ATMOSPHERE or _WIND");
  }
}

arcade::MemberBuilder builderOf(const fieldstep_arcade_member& member) {
  for (const double part : member.position) detail::requireFinite("position", part);
  for (const double part : member.velocity) detail::requireFinite("velocity", part);
  detail::requirePositive("mass", member.mass);
  auto builder = arcade::Member::builder(member.position[0], member.position[1], member.size[0],
                                         member.size[1]);
  builder.moving(member.velocity[0], member.velocity[1])
      .offset(member.offset[0], member.offset[1])
      .heeding(flagSetOf("heeds", member.heeds))
      .weighing(member.mass)
      .prop(member.prop != 0);
  if (member.has_cell != 0) builder.wearing(member.cell);
  if (member.has_solid != 0) builder.stoppedBy(flagSetOf("solid", member.solid));
  if (member.has_confines != 0) builder.confinedTo(std::bit_cast<arcade::Bounds>(member.confines));
  return builder;
}

/// Calls `use` with each item. A refusal then says which item it is about.
template <class C, class Use>
void useEachItem(const char* name, const C* items, std::size_t count, Use use) {
  const std::vector<C> all = readStructs(name, items, count);
  for (std::size_t i = 0; i < count; ++i) {
    try {
      use(all[i]);
    } catch (const Error& error) {
      throw Error(error.code(), name + ("[" + std::to_string(i) + "]: ") + error.what());
    }
  }
}

}  // namespace

template <>
fieldstep_arcade_force defaultsOf() {
  const arcade::Gravity gravity;
  const arcade::Wind wind(0);
  return {.strength = gravity.strength(),
          .terminal_velocity = gravity.terminalVelocity(),
          .direction = static_cast<std::int32_t>(gravity.direction()),
          .blows_from = static_cast<std::int32_t>(wind.direction()),
          .density = arcade::Atmosphere().density(),
          .exposure = wind.exposure()};
}

template <>
fieldstep_arcade_member defaultsOf() {
  return {.mass = 1, .heeds = arcade::kAllFlags};
}

template <>
fieldstep_arcade_def defaultsOf() {
  constexpr arcade::Size kTile = arcade::WorldSettings{}.tile;
  return {.tile_size = {kTile.width, kTile.height}};
}

ArcadeStart::ArcadeStart(const fieldstep_arcade_def& def)
    : world_(arcadeSettings(def)), firstSeed_(def.seed) {
  paintMap(world_, def);
  detail::inStandardFloatMode([&] {
    useEachItem("forces", def.forces, def.force_count, [&](const fieldstep_arcade_force& force) {
      const std::size_t index = addArcadeForce(world_, force);
      if (force.kind == FIELDSTEP_ARCADE_WIND) winds_.push_back(index);
    });
    useEachItem("members", def.members, def.member_count,
                [&](const fieldstep_arcade_member& member) {
                  std::ignore = builderOf(member).enlist(world_);  // There is a seat for each.
                });
  });
}

void ArcadeStart::seedWinds(arcade::World& copy, std::uint64_t seed) const {
  for (const std::size_t index : winds_) {
    copy.forceMut<arcade::Wind>(index).setSeed(seed + (std::uint64_t{index} << 32));
  }
}

}  // namespace fieldstep::c

fieldstep_status fieldstep_arcade_force_init(fieldstep_arcade_force* force, size_t size) {
  return fieldstep::c::initStruct("force", force, size);
}

fieldstep_status fieldstep_arcade_member_init(fieldstep_arcade_member* member, size_t size) {
  return fieldstep::c::initStruct("member", member, size);
}

fieldstep_status fieldstep_arcade_def_init(fieldstep_arcade_def* def, size_t size) {
  return fieldstep::c::initStruct("def", def, size);
}
