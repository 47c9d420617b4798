#include "fieldstep/arcade/world.h"

#include "arcade/src/ranges.h"
#include "arcade/src/state.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

ArcadeData::ArcadeData(const arcade::WorldSettings& given, std::pmr::memory_resource& memory)
    : roster(memory), settings(given), map(given.map, given.tile) {
  using arcade::kPixelLimit;
  constexpr std::int32_t kLargestTile = 1 << 16;
  requireInRange("seats", given.seats, 0, arcade::kMaxSeats);
  requireInRange("tile.width", given.tile.width, 1, kLargestTile);
  requireInRange("tile.height", given.tile.height, 1, kLargestTile);
  requireInRange("map.width", given.map.width, 0, kPixelLimit / given.tile.width);
  requireInRange("map.height", given.map.height, 0, kPixelLimit / given.tile.height);
  requireInRange("map.width * map.height", map.tileCount(), 0, arcade::kMaxTiles);
  requireInRange("screen.width", given.screen.width, 0, kPixelLimit);
  requireInRange("screen.height", given.screen.height, 0, kPixelLimit);
}

void ArcadeData::copyFrom(const ArcadeData& other) {
  roster.reserve(other.settings.seats);
  forces.reserve(other.forces.size());
  *this = other;
}

void ArcadeData::updateRole(std::size_t seat) {
  using arcade::Role;
  const arcade::Profile& member = roster.profile(seat);
  Role role{.worn = member.cell ? map.cellFlags()[*member.cell] : arcade::Flags{0}};
  if (!member.prop) {
    role.traits = member.confined ? Role::Moves | Role::Confined : int{Role::Moves};
    role.solid = member.solid.value_or(solid);
    role.mask = member.heeds | role.solid;
  }
  roster.blockOf(seat).role[arcade::laneOf(seat)] = role;
}

void ArcadeState::requireIdle() const {
  if (stepping) throw Error(ErrorCode::InvalidState, "a world cannot change while it is stepping");
}

}  // namespace fieldstep::detail

namespace fieldstep::arcade {

using namespace detail;

namespace {

void requireOnePerSeat(const char* name, std::size_t count, const WorldSettings& settings) {
  if (count == settings.seats) return;
  throw ParameterError(name, "must have an item for each of the " + std::to_string(settings.seats) +
                                 " seats, but has " + std::to_string(count));
}

Force& findForce(ArcadeState& world, std::size_t index, const ArcadeForceClass& kind) {
  std::vector<ForceSlot>& slots = world.data.forces;
  checkIndex("index", index, slots.size());
  Force* force = std::holds_alternative<CustomPlace>(slots[index])
                     ? world.customs[customsBefore(slots, index)].ifOfClass(kind)
                     : ifOfClass(slots[index], kind);
  if (force != nullptr) return *force;
  constexpr const char* kNames[] = {"a custom force", "a Gravity", "an Atmosphere", "a Wind"};
  throw Error(ErrorCode::InvalidArgument, "force " + std::to_string(index) + " is " +
                                              kNames[slots[index].index()] +
                                              ", and not of the class that was asked for");
}

}  // namespace

World::World(const WorldSettings& settings, std::pmr::memory_resource& memory)
    : state_(std::make_unique<ArcadeState>(settings, memory)) {
  state_->data.roster.reserve(settings.seats);
}

World::World(const World& other) { *this = other; }
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

World& World::operator=(const World& other) {
  if (this == &other) return *this;
  const ArcadeState& source = other.read();
  std::vector<CustomForce> customs = source.customs;
  std::unique_ptr<ArcadeState> fresh;
  if (!state_) {
    fresh =
        std::make_unique<ArcadeState>(source.data.settings, *source.scratch.get_allocator().memory);
  }
  ArcadeState& target = fresh ? *fresh : edit();  // In place, so that a reset allocates nothing.
  target.data.copyFrom(source.data);
  target.customs = std::move(customs);
  if (fresh) state_ = std::move(fresh);
  return *this;
}

ArcadeState& World::read() const {
  if (!state_) throw Error(ErrorCode::InvalidState, "this world was moved from");
  return *state_;
}

ArcadeState& World::edit() {
  read().requireIdle();
  return *state_;
}

const WorldSettings& World::settings() const { return read().data.settings; }

Bounds World::screen() const { return {0, 0, settings().screen.width, settings().screen.height}; }

Bounds World::mapBounds() const {
  const WorldSettings& sizes = settings();
  return {0, 0, sizes.map.width * sizes.tile.width, sizes.map.height * sizes.tile.height};
}

std::optional<int> World::tile(std::int32_t column, std::int32_t row) const {
  const TileMap& map = read().data.map;
  return map.holds(column, row) ? std::optional(map.cellAt(column, row)) : std::nullopt;
}

void World::setTile(std::int32_t column, std::int32_t row, int cell) {
  ArcadeData& data = edit().data;
  if (!data.map.holds(column, row)) {
    const Size size = data.settings.map;
    throw ParameterError("tile", "(" + std::to_string(column) + ", " + std::to_string(row) +
                                     ") is off the map of " + std::to_string(size.width) + " by " +
                                     std::to_string(size.height));
  }
  checkCell(cell);
  data.map.setCell(column, row, static_cast<std::uint8_t>(cell));
}

Flags World::cellFlags(int cell) const {
  checkCell(cell);
  return read().data.map.cellFlags()[cell];
}

void World::setCellFlags(int cell, Flags flags) {
  ArcadeData& data = edit().data;
  checkCell(cell);
  data.map.setCellFlags(cell, flags);
  data.rolesAreStale = true;
}

Flags World::solid() const { return read().data.solid; }

void World::declareSolid(Flags solid) {
  ArcadeData& data = edit().data;
  data.solid = solid;
  data.rolesAreStale = true;
}

void World::refuseSlicing() {
  throw ParameterError("force",
                       "is passed as a base of its class, so its copy would act otherwise");
}

std::size_t World::addCopy(const Force& force, const ArcadeForceClass& kind) {
  ArcadeState& world = edit();
  std::vector<ForceSlot>& slots = world.data.forces;
  const ForceSlot slot = slotFor(force, kind);
  slots.reserve(grownCapacity(slots.capacity(), slots.size() + 1));
  if (std::holds_alternative<CustomPlace>(slot)) world.customs.emplace_back(force, kind);
  slots.push_back(slot);
  return slots.size() - 1;
}

void World::removeForce(std::size_t index) {
  ArcadeState& world = edit();
  std::vector<ForceSlot>& slots = world.data.forces;
  checkIndex("index", index, slots.size());
  if (std::holds_alternative<CustomPlace>(slots[index])) {
    world.customs.erase(world.customs.begin() + customsBefore(slots, index));
  }
  slots.erase(slots.begin() + index);
}

std::size_t World::forceCount() const { return read().data.forces.size(); }

const Force& World::forceAt(std::size_t index, const ArcadeForceClass& kind) const {
  return findForce(read(), index, kind);
}

Force& World::forceToEdit(std::size_t index, const ArcadeForceClass& kind) {
  return findForce(edit(), index, kind);
}

void World::updateWinds() {
  for (ForceSlot& slot : edit().data.forces) {
    if (Wind* wind = std::get_if<Wind>(&slot)) wind->update();
  }
}

std::size_t World::memberCount() const { return read().data.roster.memberCount(); }

Member World::member(MemberId id) const {
  if (!read().data.roster.holds(id)) refuseStale(id);
  return {*this, id};
}

MemberMut World::memberMut(MemberId id) {
  if (!edit().data.roster.holds(id)) refuseStale(id);
  return {*this, id};
}

std::optional<Member> World::getMember(MemberId id) const {
  return read().data.roster.holds(id) ? std::optional(Member(*this, id)) : std::nullopt;
}

std::optional<MemberMut> World::getMemberMut(MemberId id) {
  return edit().data.roster.holds(id) ? std::optional(MemberMut(*this, id)) : std::nullopt;
}

MemberId World::memberAt(std::size_t seat) const {
  const ArcadeData& data = read().data;
  checkIndex("seat", seat, data.settings.seats);
  if (!data.roster.isTaken(seat)) return kNobody;
  return {static_cast<std::uint32_t>(seat), data.roster.profile(seat).generation};
}

void World::setVelocities(std::span<const Velocity> velocities) {
  ArcadeData& data = edit().data;
  requireOnePerSeat("velocities", velocities.size(), data.settings);
  for (std::size_t seat = 0; seat < data.roster.extent(); ++seat) {
    if (!data.roster.isTaken(seat)) continue;
    setPair(data.roster.blockOf(seat).velocity, seat, velocities[seat].dx, velocities[seat].dy);
  }
}

void World::readStates(std::span<MemberState> states) const {
  const ArcadeData& data = read().data;
  requireOnePerSeat("states", states.size(), data.settings);
  for (std::size_t seat = 0; seat < data.roster.extent(); ++seat) {
    const SeatBlock& block = data.roster.blockOf(seat);
    states[seat] = {pairAt<Position>(block.pos, seat), pairAt<Velocity>(block.velocity, seat),
                    pairAt<Pixel>(block.pixel, seat), block.contacts[laneOf(seat)],
                    data.roster.isTaken(seat)};
  }
  std::fill(states.begin() + data.roster.extent(), states.end(), MemberState{});
}

void World::step() {
  ArcadeState& world = edit();
  inStandardFloatMode([&] { stepWorld(world); });
}

std::vector<DrawItem> World::draw(Flags layers) const {
  std::vector<DrawItem> items;
  draw(items, layers);
  return items;
}

void World::draw(std::vector<DrawItem>& items, Flags layers) const {
  const ArcadeData& data = read().data;
  const Size tileSize = data.settings.tile;
  items.reserve(grownCapacity(items.capacity(), items.size() + data.roster.memberCount()));
  for (std::uint32_t seat = 0; seat < data.roster.extent(); ++seat) {
    const Profile& look = data.roster.profile(seat);
    if (!look.cell || look.hidden) continue;
    if (layers != 0 && (data.map.cellFlags()[*look.cell] & layers) == 0) continue;
    const auto pixel = pairAt<Pixel>(data.roster.blockOf(seat).pixel, seat);
    items.push_back({*look.cell, pixel.x, pixel.y, look.spanColumns * tileSize.width,
                     look.spanRows * tileSize.height, look.flipX, look.flipY,
                     MemberId{seat, look.generation}});
  }
}

}  // namespace fieldstep::arcade
