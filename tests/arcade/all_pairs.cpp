#include "tests/arcade/all_pairs.h"

#include <algorithm>
#include <cmath>

#include "fieldstep/error.h"

namespace fieldstep::test {
namespace {

using arcade::Contact;

std::int32_t pixelOf(double place, std::int32_t ifNan = 0) {
  constexpr double kLimit = arcade::kPixelLimit;
  if (std::isnan(place)) return ifNan;
  return static_cast<std::int32_t>(std::floor(std::clamp(place, -kLimit, kLimit)));
}

arcade::Velocity unitOf(arcade::Direction direction) {
  constexpr double kPart = 0.70710678118654752440;
  static constexpr arcade::Velocity kUnits[] = {{0, -1},        {kPart, -kPart}, {1, 0},
                                                {kPart, kPart}, {0, 1},          {-kPart, kPart},
                                                {-1, 0},        {-kPart, -kPart}};
  return kUnits[static_cast<int>(direction)];
}

double shareOf(double amount, double mass) { return std::min(amount / (mass > 0 ? mass : 1), 1.0); }

void accelerate(const arcade::Gravity& gravity, double& dx, double& dy, double /*mass*/) {
  const auto [ux, uy] = unitOf(gravity.direction());
  const double terminal = gravity.terminalVelocity();
  if (ux == 0 || uy == 0) {
    double& speed = ux == 0 ? dy : dx;
    const double sign = ux + uy;
    speed += gravity.strength() * sign;
    if (speed * sign > terminal) speed = terminal * sign;
    return;
  }
  dx += gravity.strength() * ux;
  dy += gravity.strength() * uy;
  const double along = dx * ux + dy * uy;
  if (along > terminal) {
    dx -= (along - terminal) * ux;
    dy -= (along - terminal) * uy;
  }
}

void accelerate(const arcade::Atmosphere& air, double& dx, double& dy, double mass) {
  const double share = shareOf(air.density(), mass);
  dx -= dx * share;
  dy -= dy * share;
}

void accelerate(const arcade::Wind& wind, double& dx, double& dy, double mass) {
  const arcade::Velocity from = unitOf(wind.direction());
  const double bx = -from.dx;
  const double by = -from.dy;
  const double along = by == 0 ? dx * bx : bx == 0 ? dy * by : dx * bx + dy * by;
  const double change = (wind.speed() - along) * shareOf(wind.exposure(), mass);
  if (bx != 0) dx += change * bx;
  if (by != 0) dy += change * by;
}

template <class F>
const F* forceIf(const arcade::World& world, std::size_t index) {
  try {
    return &world.force<F>(index);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

AllPairsWorld::AllPairsWorld(const arcade::World& world)
    : map_(world.settings().mapless ? arcade::Size{} : world.settings().map),
      tile_(world.settings().tile) {
  for (std::int32_t row = 0; row < map_.height; ++row) {
    for (std::int32_t column = 0; column < map_.width; ++column) {
      tileFlags_.push_back(world.cellFlags(world.tile(column, row).value_or(0)));
    }
  }
  for (std::size_t index = 0; index < world.forceCount(); ++index) {
    if (const auto* gravity = forceIf<arcade::Gravity>(world, index)) {
      forces_.emplace_back(*gravity);
    } else if (const auto* air = forceIf<arcade::Atmosphere>(world, index)) {
      forces_.emplace_back(*air);
    } else {
      forces_.emplace_back(world.force<arcade::Wind>(index));
    }
  }
  for (std::size_t seat = 0; seat < world.settings().seats; ++seat) {
    const auto member = world.getMember(world.memberAt(seat));
    if (!member) continue;
    const auto cell = member->sprite();
    Actor& actor = actors_.emplace_back();
    actor.worn = cell ? world.cellFlags(*cell) : 0;
    actor.solid = member->solid().value_or(world.solid());
    actor.mask = actor.solid | member->heeds();
    actor.prop = member->isProp();
    actor.contacts = member->contacts();
    actor.x = member->pos().x;
    actor.y = member->pos().y;
    actor.dx = member->velocity().dx;
    actor.dy = member->velocity().dy;
    actor.mass = member->mass();
    actor.pixel = member->drawPos();
    actor.offset = member->offset();
    actor.size = member->size();
    actor.confines = member->confines();
    actor.seat = seat;
    actor.refresh();
  }
}

void AllPairsWorld::setVelocities(std::span<const arcade::Velocity> velocities) {
  for (Actor& actor : actors_) {
    actor.dx = velocities[actor.seat].dx;
    actor.dy = velocities[actor.seat].dy;
  }
}

void AllPairsWorld::readStates(std::span<arcade::MemberState> states) const {
  std::fill(states.begin(), states.end(), arcade::MemberState{});
  for (const Actor& actor : actors_) {
    states[actor.seat] = {
        {actor.x, actor.y}, {actor.dx, actor.dy}, actor.pixel, actor.contacts, true};
  }
}

void AllPairsWorld::step() {
  for (const auto& anyForce : forces_) {
    std::visit(
        [&](const auto& force) {
          for (Actor& actor : actors_) {
            if (!actor.prop) accelerate(force, actor.dx, actor.dy, actor.mass);
          }
        },
        anyForce);
  }
  for (Actor& actor : actors_) {
    if (actor.prop) continue;
    actor.contacts = {};
    if (actor.present && actor.solid != 0) pushOut(actor);
    if (actor.present) collide(actor);
    move(actor);
    confine(actor);
    actor.refresh();
  }
  for (Actor& actor : actors_) {
    actor.contacts.touched |= actor.owed;
    actor.owed = 0;
  }
}

void AllPairsWorld::pushOut(Actor& actor) {
  const Box home = actor.box();
  Box box = home;
  for (int pass = 0; pass < 4; ++pass) {
    const Box began = box;
    for (const Actor& other : actors_) {
      if ((other.worn & actor.solid) == 0) continue;
      const Box& theirs = other.bounds;
      if (!theirs.overlaps(began) || !theirs.overlaps(box)) continue;
      if (!other.present || &other == &actor) continue;
      const std::int32_t wide = std::min(box.right, theirs.right) - std::max(box.left, theirs.left);
      const std::int32_t tall = std::min(box.bottom, theirs.bottom) - std::max(box.top, theirs.top);
      if (wide < tall) {
        const bool back =
            std::int64_t{box.left} + box.right <= std::int64_t{theirs.left} + theirs.right;
        box.left += back ? -wide : wide;
        box.right += back ? -wide : wide;
        actor.add(back ? Contact::Right : Contact::Left);
      } else {
        const bool back =
            std::int64_t{box.top} + box.bottom <= std::int64_t{theirs.top} + theirs.bottom;
        box.top += back ? -tall : tall;
        box.bottom += back ? -tall : tall;
        actor.add(back ? Contact::Below : Contact::Above);
      }
      actor.contacts.touched |= other.worn & actor.mask;
    }
    if (box == began) break;
  }
  if (box == home) return;
  actor.x += static_cast<double>(box.left) - home.left;
  actor.y += static_cast<double>(box.top) - home.top;
  actor.snap();
  actor.refresh();
}

void AllPairsWorld::collide(Actor& actor) {
  arcade::Pixel at{pixelOf(actor.x), pixelOf(actor.y)};
  const Box home = actor.boxAt(at);

  const arcade::Pixel across{pixelOf(actor.x + actor.dx, at.x), at.y};
  if (probe(actor, home, home, actor.boxAt(across)) && actor.dx != 0) {
    actor.add(actor.dx > 0 ? Contact::Right : Contact::Left);
    actor.dx = 0;
  } else {
    at = across;
  }

  const arcade::Pixel down{at.x, pixelOf(actor.y + actor.dy, at.y)};
  if (probe(actor, home, actor.boxAt(at), actor.boxAt(down)) && actor.dy != 0) {
    actor.add(actor.dy > 0 ? Contact::Below : Contact::Above);
    actor.dy = 0;
  }
}

/// Returns whether the target is blocked.
bool AllPairsWorld::probe(Actor& actor, const Box& home, const Box& start, const Box& target) {
  const Box swept{std::min(start.left, target.left), std::min(start.top, target.top),
                  std::max(start.right, target.right), std::max(start.bottom, target.bottom)};
  const arcade::Flags worn = actor.worn;
  const arcade::Flags mask = actor.mask;
  arcade::Flags met = flagsUnder(swept);
  bool blocked = (met & actor.solid) != 0 && (flagsUnder(target) & actor.solid) != 0;
  for (Actor& other : actors_) {
    if (((other.worn & mask) | (worn & other.mask)) == 0) continue;
    if (!other.bounds.overlaps(swept) || !other.present || &other == &actor) continue;
    met |= other.worn;
    if (!other.prop) other.owed |= worn & other.mask;
    if ((other.worn & actor.solid) != 0 && other.bounds.overlaps(target) &&
        !other.bounds.overlaps(home)) {
      blocked = true;
    }
  }
  actor.contacts.touched |= met & mask;
  return blocked;
}

arcade::Flags AllPairsWorld::flagsUnder(const Box& box) const {
  if (tileFlags_.empty() || box.right <= 0 || box.bottom <= 0) return 0;
  const std::int32_t firstColumn = std::max(box.left, 0) / tile_.width;
  const std::int32_t lastColumn = std::min((box.right - 1) / tile_.width, map_.width - 1);
  const std::int32_t lastRow = std::min((box.bottom - 1) / tile_.height, map_.height - 1);
  arcade::Flags flags = 0;
  for (std::int32_t row = std::max(box.top, 0) / tile_.height; row <= lastRow; ++row) {
    for (std::int32_t column = firstColumn; column <= lastColumn; ++column) {
      const std::int32_t tile = row * map_.width + column;
      flags |= tileFlags_[static_cast<std::size_t>(tile)];
    }
  }
  return flags;
}

void AllPairsWorld::move(Actor& actor) {
  actor.x += actor.dx;
  actor.y += actor.dy;
  if (!(std::abs(actor.dx) < 1 && std::abs(actor.dy) < 1)) {
    actor.snap();
    return;
  }
  const bool level = std::abs(actor.dx) >= std::abs(actor.dy);
  std::int32_t& major = level ? actor.pixel.x : actor.pixel.y;
  std::int32_t& minor = level ? actor.pixel.y : actor.pixel.x;
  const std::int32_t majorFloor = pixelOf(level ? actor.x : actor.y);
  const std::int64_t lag = std::int64_t{pixelOf(level ? actor.y : actor.x)} - minor;
  if (lag != 0 && (majorFloor != major || std::abs(lag) >= 2)) minor += lag > 0 ? 1 : -1;
  major = majorFloor;
}

void AllPairsWorld::confine(Actor& actor) {
  if (!actor.confines) return;
  const auto hold = [&](double& place, double& speed, double offset, double first, double room,
                        Contact low, Contact high) {
    const double last = std::max(first + room, first);
    if (place + offset < first) {
      place = first - offset;
      actor.add(low);
      if (speed < 0) speed = 0;
      return true;
    }
    if (place + offset > last) {
      place = last - offset;
      actor.add(high);
      if (speed > 0) speed = 0;
      return true;
    }
    return false;
  };
  const arcade::Bounds& area = *actor.confines;
  const bool heldX =
      hold(actor.x, actor.dx, actor.offset.x, area.x,
           static_cast<double>(area.width) - actor.size.width, Contact::Left, Contact::Right);
  const bool heldY =
      hold(actor.y, actor.dy, actor.offset.y, area.y,
           static_cast<double>(area.height) - actor.size.height, Contact::Above, Contact::Below);
  if (heldX || heldY) actor.snap();
}

AllPairsWorld::Box AllPairsWorld::Actor::boxAt(arcade::Pixel at) const {
  const std::int32_t left = at.x + offset.x;
  const std::int32_t top = at.y + offset.y;
  return {left, top, left + size.width, top + size.height};
}

AllPairsWorld::Box AllPairsWorld::Actor::box() const { return boxAt({pixelOf(x), pixelOf(y)}); }

void AllPairsWorld::Actor::snap() { pixel = {pixelOf(x), pixelOf(y)}; }

void AllPairsWorld::Actor::refresh() {
  bounds = boxAt(pixel);
  present = size.width > 0 && size.height > 0 && std::abs(x) < arcade::kPixelLimit &&
            std::abs(y) < arcade::kPixelLimit;
}

void AllPairsWorld::Actor::add(Contact side) { contacts.sides |= static_cast<std::uint8_t>(side); }

}  // namespace fieldstep::test
