#include "fieldstep/arcade/member.h"

#include "arcade/src/ranges.h"
#include "arcade/src/state.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::arcade {

using namespace detail;

namespace {

Pixel snapped(Position pos) {
  return inStandardFloatMode([&] { return Pixel{pixelOf(pos.x), pixelOf(pos.y)}; });
}

std::optional<std::uint8_t> checkedCell(std::optional<int> cell) {
  if (!cell) return std::nullopt;
  checkCell(*cell);
  return static_cast<std::uint8_t>(*cell);
}

void setSpanOf(Profile& profile, Size span) {
  checkSpan(span);
  profile.spanColumns = static_cast<std::uint8_t>(span.width);
  profile.spanRows = static_cast<std::uint8_t>(span.height);
}

/// A member's place in its world, checked.
struct Seated {
  Seated(const World& owner, MemberId id) : world(ArcadeAccess::read(owner).data), seat(id.seat) {
    if (!world.roster.holds(id)) refuseStale(id);
  }

  SeatBlock& block() const { return world.roster.blockOf(seat); }
  Profile& profile() const { return world.roster.profile(seat); }

  ArcadeData& world;
  std::size_t seat;
};

Seated toEdit(const World& world, MemberId id) {
  ArcadeAccess::read(world).requireIdle();
  return {world, id};
}

}  // namespace

void refuseStale(MemberId id) {
  throw Error(ErrorCode::StaleHandle,
              id ? "the id for seat " + std::to_string(id.seat) +
                       " is stale: its member has retired, or was never in this world"
                 : std::string("the id names nobody"));
}

std::optional<MemberId> MemberBuilder::enlist(World& world) const {
  ArcadeData& data = ArcadeAccess::edit(world).data;
  MemberRecord member{.pos = pos_,
                      .velocity = velocity_,
                      .mass = mass_,
                      .pixel = snapped(pos_),
                      .offset = offset_,
                      .size = size_,
                      .confines = confines_.value_or(Bounds{}),
                      .profile = {.generation = data.lastGeneration + 1,
                                  .cell = checkedCell(cell_),
                                  .solid = solid_,
                                  .heeds = heeds_,
                                  .prop = prop_,
                                  .confined = confines_.has_value(),
                                  .flipX = flipX_,
                                  .flipY = flipY_,
                                  .hidden = hidden_}};
  checkSize(size_);
  checkOffset(offset_);
  checkConfines(member.confines);
  setSpanOf(member.profile, span_);

  const std::size_t seat = data.roster.lowestFreeSeat();
  if (seat >= data.settings.seats) return std::nullopt;
  data.roster.occupy(seat, member);
  data.updateRole(seat);
  return MemberId{static_cast<std::uint32_t>(seat), ++data.lastGeneration};
}

Position Member::pos() const {
  return pairAt<Position>(Seated(*world_, id_).block().pos, id_.seat);
}
Velocity Member::velocity() const {
  return pairAt<Velocity>(Seated(*world_, id_).block().velocity, id_.seat);
}
Pixel Member::drawPos() const {
  return pairAt<Pixel>(Seated(*world_, id_).block().pixel, id_.seat);
}
Size Member::size() const { return pairAt<Size>(Seated(*world_, id_).block().size, id_.seat); }
Pixel Member::offset() const {
  return pairAt<Pixel>(Seated(*world_, id_).block().offset, id_.seat);
}
Contacts Member::contacts() const {
  return Seated(*world_, id_).block().contacts[laneOf(id_.seat)];
}
double Member::mass() const { return Seated(*world_, id_).block().mass[laneOf(id_.seat)]; }

Bounds Member::bounds() const {
  const Pixel pixel = drawPos();
  const Pixel shift = offset();
  const Size extent = size();
  return {pixel.x + shift.x, pixel.y + shift.y, extent.width, extent.height};
}

std::optional<Bounds> Member::confines() const {
  const MemberRecord member = Seated(*world_, id_).world.roster.record(id_.seat);
  return member.profile.confined ? std::optional(member.confines) : std::nullopt;
}

std::optional<int> Member::sprite() const { return Seated(*world_, id_).profile().cell; }
std::optional<Flags> Member::solid() const { return Seated(*world_, id_).profile().solid; }
Flags Member::heeds() const { return Seated(*world_, id_).profile().heeds; }
bool Member::isProp() const { return Seated(*world_, id_).profile().prop; }
bool Member::flipX() const { return Seated(*world_, id_).profile().flipX; }
bool Member::flipY() const { return Seated(*world_, id_).profile().flipY; }
bool Member::hidden() const { return Seated(*world_, id_).profile().hidden; }

Size Member::span() const {
  const Profile& profile = Seated(*world_, id_).profile();
  return {profile.spanColumns, profile.spanRows};
}

void MemberMut::setPos(double x, double y) {
  SeatBlock& block = toEdit(*world_, id_).block();
  const Pixel pixel = snapped({x, y});
  setPair(block.pos, id_.seat, x, y);
  setPair(block.pixel, id_.seat, pixel.x, pixel.y);
}

void MemberMut::setVelocity(Velocity velocity) {
  setPair(toEdit(*world_, id_).block().velocity, id_.seat, velocity.dx, velocity.dy);
}

void MemberMut::setSize(std::int32_t width, std::int32_t height) {
  checkSize({width, height});
  setPair(toEdit(*world_, id_).block().size, id_.seat, width, height);
}

void MemberMut::setOffset(std::int32_t x, std::int32_t y) {
  checkOffset({x, y});
  setPair(toEdit(*world_, id_).block().offset, id_.seat, x, y);
}

void MemberMut::setMass(double mass) { toEdit(*world_, id_).block().mass[laneOf(id_.seat)] = mass; }

void MemberMut::setSprite(std::optional<int> cell) {
  const Seated member = toEdit(*world_, id_);
  member.profile().cell = checkedCell(cell);
  member.world.updateRole(id_.seat);
}

void MemberMut::setSolid(std::optional<Flags> solid) {
  const Seated member = toEdit(*world_, id_);
  member.profile().solid = solid;
  member.world.updateRole(id_.seat);
}

void MemberMut::setHeeds(Flags flags) {
  const Seated member = toEdit(*world_, id_);
  member.profile().heeds = flags;
  member.world.updateRole(id_.seat);
}

void MemberMut::setConfines(std::optional<Bounds> confines) {
  const Seated member = toEdit(*world_, id_);
  const Bounds room = confines.value_or(Bounds{});
  checkConfines(room);
  setPair(member.block().confinesStart, id_.seat, room.x, room.y);
  setPair(member.block().confinesSize, id_.seat, room.width, room.height);
  member.profile().confined = confines.has_value();
  member.world.updateRole(id_.seat);
}

void MemberMut::setFlip(bool x, bool y) {
  Profile& profile = toEdit(*world_, id_).profile();
  profile.flipX = x;
  profile.flipY = y;
}

void MemberMut::setSpan(int columns, int rows) {
  setSpanOf(toEdit(*world_, id_).profile(), {columns, rows});
}

void MemberMut::setHidden(bool hidden) { toEdit(*world_, id_).profile().hidden = hidden; }

void MemberMut::retire() { toEdit(*world_, id_).world.roster.vacate(id_.seat); }

}  // namespace fieldstep::arcade
