#include "kernel/src/solids/island_newton.h"

#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

// A spring is as stiff as a body of this many times the island's mass is hard to move. The next
// substep takes up what it gives way.

/// A stiffer one would turn the rounding in rows that repeat each other into large forces.
constexpr double kJointStiffness = 1e4;
/// Of a face that lies flat. On softer ones a tower would sway.
constexpr double kFaceStiffness = 1000;
/// Of any other. On stiffer ones a tower would rock for minutes, and the rounds would seldom
/// settle.
constexpr double kContactStiffness = 15;

/// A body of unknown mass has less, and counts for nothing in the island's.
constexpr double kLeastInverseMass = 0x1p-150;

constexpr int kMostRounds = 12;
/// Of the greatest impulse.
constexpr double kNoise = 1e-7;
/// A slide has settled when its impulse changes by less than this share.
constexpr double kSettledSlide = 0.003;

/// In times an island's weight. A greater force from a kinematic body is taken for a jam.
constexpr double kMostLeverage = 100;

// Products of two blocks.
constexpr std::size_t kProductsPerBody = 12;
constexpr std::size_t kSpareProducts = 400;

/// Each solves the island again, with the inertia that the last one's impulses call for.
constexpr int kMostTries = 4;
/// A swing is stable with a quarter of the inertia that it is given.
constexpr double kNotableRise = 2;

/// What the curves of a push's turns may undo, as a share of the greatest lack.
constexpr double kMostCurveOfPush = 0.25;
/// Pushes add up along a chain. Any more comes of joints that contradict each other.
constexpr double kMostSummedPushes = 32;

}  // namespace

template <class Visit>
void IslandNewton::forEachConstraint(Visit visit) {
  for (std::size_t index = 0; index < constraints.size(); ++index) {
    const Constraint& constraint = constraints[index];
    const bool grips = constraint.grip != nullptr;
    visit(constraint, constraint.firstRow, constraint.endRow - (grips ? 3 : 0),
          grips ? &frictions_[index] : nullptr);
  }
}

bool IslandNewton::isAffordable() {
  links_.clear();
  for (const Constraint& one : constraints) {
    if (one.a != kFixed && one.b != kFixed) links_.push_back({one.a, one.b});
  }
  return matrix_.analyse(lines.size(), links_, lines.size() * kProductsPerBody + kSpareProducts);
}

void IslandNewton::load(const SolidLines& solidLines) {
  mass_ = 0;
  for (const std::uint32_t line : lines) {
    const double inverse = solidLines.motions[line].inverseMass;
    mass_ += inverse > kLeastInverseMass ? 1 / inverse : 0;
  }
  work_.resize(rows.size());
  frictions_.assign(constraints.size(), {});
  changes_.resize(lines.size());
  forEachConstraint(
      [&](const Constraint& constraint, std::size_t first, std::size_t end, Friction* friction) {
        const Motion& a = solidLines.motions[constraint.lineA];
        const Motion& b = solidLines.motions[constraint.lineB];
        const Six scaleA = constraint.a != kFixed ? inertia_.scaleOf(constraint.a) : Six{};
        const Six scaleB = constraint.b != kFixed ? inertia_.scaleOf(constraint.b) : Six{};
        const auto isClosed = [](const ConstraintRow& row) { return row.low >= 0; };
        const bool liesFlat =
            end - first > 1 &&
            std::ranges::all_of(std::span(rows).subspan(first, end - first), isClosed);
        const double ratio = (friction == nullptr ? kJointStiffness
                              : liesFlat          ? kFaceStiffness
                                                  : kContactStiffness) *
                             std::max(mass_ * (a.inverseMass + b.inverseMass), 1.0);
        double ofFriction = 0;
        for (std::size_t index = first; index < constraint.endRow; ++index) {
          const ConstraintRow& given = rows[index];
          Row& row = work_[index];
          row.a = byEntry(sixOf(given.direction, given.leverA), scaleA);
          row.b = byEntry(sixOf(-given.direction, -given.leverB), scaleB);
          const double response = dot(row.a, row.a) + dot(row.b, row.b);
          row.stiffness = index < end ? ratio / response : 0;
          ofFriction = std::max(ofFriction, index < end ? 0 : response);
          row.speed = row.startSpeed =
              dot(given.direction, a.velocity - b.velocity) +
              (dot(given.leverA, a.rimVelocity) - dot(given.leverB, b.rimVelocity));
          row.impulse = row.startImpulse = *given.impulse;
        }
        for (std::size_t index = end; friction != nullptr && index < constraint.endRow; ++index)
          work_[index].stiffness = ratio / ofFriction;
      });
}

Vec3 IslandNewton::ofFriction(std::size_t first, double Row::*member) const {
  return {work_[first].*member, work_[first + 1].*member, work_[first + 2].*member};
}

double IslandNewton::loadOf(std::size_t first, std::size_t end) const {
  double load = 0;
  for (; first < end; ++first) load += work_[first].impulse;
  return std::max(load, 0.0);
}

double IslandNewton::targetOf(std::size_t row) const {
  return work_[row].state == State::AtHigh ? rows[row].high : rows[row].low;
}

/// After a blow, the iterations may end with impulses that would throw the island apart. With the
/// share of them that does most good, and only changes that do more, it gains no energy.
bool IslandNewton::cutStart() {
  double slope = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    Row& row = work_[index];
    const double target = row.startImpulse > 0 ? rows[index].low : rows[index].high;
    slope -= row.startImpulse * (row.startSpeed - (isFinite(target) ? target : 0));
    row.impulse = 0;
  }
  const double curvature = sumChanges();
  const bool doHarm = slope + curvature / 2 < 0;
  const double kept = doHarm ? std::max(1 + slope / curvature, 0.0) : 1;
  for (Row& row : work_) row.impulse = row.startImpulse * kept;
  return doHarm;
}

void IslandNewton::guess() {
  forEachConstraint([&](const Constraint& constraint, std::size_t first, std::size_t end,
                        Friction* friction) {
    bool holds = false;
    for (std::size_t index = first; index < end; ++index) {
      Row& row = work_[index];
      const ConstraintRow& given = rows[index];
      row.state = std::abs(row.impulse) >= given.mostImpulse ? State::AtMost
                  : given.low == given.high || (row.impulse > 0 && given.low > -kInfinity) ||
                          row.speed <= given.low
                      ? State::AtLow
                  : (row.impulse < 0 && given.high < kInfinity) || row.speed >= given.high
                      ? State::AtHigh
                      : State::Free;
      holds |= row.state != State::Free;
    }
    if (friction == nullptr) return;
    const Vec3 grip = ofFriction(end, &Row::impulse);
    const double slip = lengthOf(ofFriction(end, &Row::speed));
    const double limit = constraint.grip->friction * loadOf(first, end);
    const bool isAtLimit = limit > 0 && std::abs(lengthOf(grip) - limit) < limit * 1e-9 && slip > 0;
    friction->hasSlid = isAtLimit;
    friction->slides = isAtLimit || !holds || constraint.grip->staticFriction == 0;
    friction->stiffness = friction->slides ? 0 : work_[end].stiffness;
    if (isAtLimit)
      *friction = {true, true, limit, grip / limit, std::min(limit / slip, work_[end].stiffness)};
  });
}

void IslandNewton::addSpring(const Constraint& constraint, const Six& a, const Six& b,
                             double stiffness) {
  if (constraint.a == kFixed) return matrix_.add(constraint.b, b, stiffness);
  if (constraint.b == kFixed) return matrix_.add(constraint.a, a, stiffness);
  matrix_.add(constraint.a, a, constraint.b, b, stiffness);
}

void IslandNewton::strike(const Constraint& constraint, const Row& row, double impulse) {
  if (constraint.a != kFixed) addTimes(changes_[constraint.a], row.a, impulse);
  if (constraint.b != kFixed) addTimes(changes_[constraint.b], row.b, impulse);
}

double IslandNewton::gainIn(const Constraint& constraint, const Row& row) const {
  return (constraint.a != kFixed ? dot(changes_[constraint.a], row.a) : 0) +
         (constraint.b != kFixed ? dot(changes_[constraint.b], row.b) : 0);
}

void IslandNewton::takeRound() {
  // Sets the impulses for the present speeds.
  const auto respond = [&](std::size_t first, std::size_t end, const Friction* friction) {
    for (std::size_t index = first; index < end; ++index) {
      Row& row = work_[index];
      row.impulse = row.state == State::Free ? 0
                    : row.state == State::AtMost
                        ? std::copysign(rows[index].mostImpulse, row.impulse)
                        : row.startImpulse + row.stiffness * (targetOf(index) - row.speed);
    }
    if (friction == nullptr) return;
    const Vec3 slip = ofFriction(end, &Row::speed);
    const Vec3 grip = friction->slides
                          ? friction->direction * friction->limit -
                                across(slip, friction->direction) * friction->stiffness
                          : ofFriction(end, &Row::startImpulse) - slip * friction->stiffness;
    for (std::size_t axis = 0; axis < 3; ++axis) work_[end + axis].impulse = grip.*kAxes[axis];
  };

  matrix_.reset();
  for (Row& row : work_) row.speed = row.startSpeed;
  forEachConstraint([&](const Constraint& constraint, std::size_t first, std::size_t end,
                        const Friction* friction) {
    respond(first, end, friction);
    for (const Row& row : std::span(work_).subspan(first, end - first)) {
      if (row.state == State::AtLow || row.state == State::AtHigh)
        addSpring(constraint, row.a, row.b, row.stiffness);
    }
    if (friction == nullptr || friction->stiffness == 0) return;
    const Row* own = &work_[end];
    if (!friction->slides) {
      for (const Row& row : std::span(own, 3))
        addSpring(constraint, row.a, row.b, friction->stiffness);
      return;
    }
    const Vec3 side = perpendicularTo(friction->direction);
    for (const Vec3 way : {side, cross(friction->direction, side)}) {
      Six a{};
      Six b{};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        addTimes(a, own[axis].a, way.*kAxes[axis]);
        addTimes(b, own[axis].b, way.*kAxes[axis]);
      }
      addSpring(constraint, a, b, friction->stiffness);
    }
  });
  sumChanges();
  matrix_.factor();
  matrix_.solve(changes_);
  forEachConstraint([&](const Constraint& constraint, std::size_t first, std::size_t end,
                        const Friction* friction) {
    for (Row& row : std::span(work_).subspan(first, constraint.endRow - first))
      row.speed += gainIn(constraint, row);
    respond(first, end, friction);
  });
}

double IslandNewton::sumChanges() {
  std::ranges::fill(changes_, Six{});
  for (const Constraint& constraint : constraints) {
    for (std::size_t index = constraint.firstRow; index < constraint.endRow; ++index)
      strike(constraint, work_[index], work_[index].impulse - work_[index].startImpulse);
  }
  double sum = 0;
  for (const Six& change : changes_) sum += dot(change, change);
  return sum;
}

bool IslandNewton::reviewRow(std::size_t index) {
  Row& row = work_[index];
  const ConstraintRow& given = rows[index];
  const double atLow = row.startImpulse + row.stiffness * (given.low - row.speed);
  const double atHigh = row.startImpulse + row.stiffness * (given.high - row.speed);
  const State before = row.state;
  if (before == State::AtMost) {
    const bool isEased = row.impulse > 0 ? atLow < given.mostImpulse : atLow > -given.mostImpulse;
    row.state = isEased ? State::AtLow : before;
  } else if (std::abs(row.impulse) > given.mostImpulse) {
    row.state = State::AtMost;
  } else if (given.low != given.high) {
    const double noise = before == State::Free ? noise_ : -noise_;
    row.state = before != State::AtHigh && atLow > noise    ? State::AtLow
                : before != State::AtLow && atHigh < -noise ? State::AtHigh
                                                            : State::Free;
  }
  return row.state == before;
}

bool IslandNewton::reviewFriction(const Grip& grip, std::size_t first, double load,
                                  Friction& friction) {
  const Vec3 impulse = ofFriction(first, &Row::impulse);
  const Vec3 slip = ofFriction(first, &Row::speed);
  const double stiffness = work_[first].stiffness;
  const double limit = grip.friction * load;
  if (!friction.slides) {
    const double needed = lengthOf(impulse);
    if (needed <= (friction.hasSlid ? limit : grip.staticFriction * load) + noise_) return true;
    friction = {true, friction.hasSlid, limit, impulse / needed, stiffness * (limit / needed)};
    return false;
  }
  // Friction that would drive the slip can stop it.
  if (limit > noise_ && dot(slip, friction.direction) >= 0) {
    friction = {false, friction.hasSlid, 0, {}, stiffness};
    return false;
  }
  const double speed = lengthOf(slip);
  if (!(speed > 0) || limit <= noise_) {
    friction = {true, friction.hasSlid};
    return lengthOf(impulse) <= 2 * noise_;
  }
  friction = {true, friction.hasSlid, limit, slip / -speed, std::min(limit / speed, stiffness)};
  return lengthOf(impulse - friction.direction * limit) <= limit * kSettledSlide + noise_;
}

bool IslandNewton::review() {
  noise_ = 0;
  for (const Row& row : work_) noise_ = std::max(noise_, std::abs(row.impulse) * kNoise);
  bool isRight = true;
  forEachConstraint(
      [&](const Constraint& constraint, std::size_t first, std::size_t end, Friction* friction) {
        for (std::size_t index = first; index < end; ++index) isRight &= reviewRow(index);
        if (friction != nullptr)
          isRight &= reviewFriction(*constraint.grip, end, loadOf(first, end), *friction);
      });
  return isRight;
}

double IslandNewton::keepWithinLimits() {
  double slope = 0;
  forEachConstraint([&](const Constraint& constraint, std::size_t first, std::size_t end,
                        const Friction* friction) {
    for (std::size_t index = first; index < end; ++index) {
      Row& row = work_[index];
      const ConstraintRow& given = rows[index];
      row.impulse = std::clamp(row.impulse, given.high < kInfinity ? -given.mostImpulse : 0,
                               given.low > -kInfinity ? given.mostImpulse : 0);
      const double sum = row.impulse + row.startImpulse;
      const double target = sum > 0 ? given.low : given.high;
      if (isFinite(target)) slope += (row.impulse - row.startImpulse) * (row.startSpeed - target);
    }
    if (friction == nullptr) return;
    const double limit = constraint.grip->friction * loadOf(first, end);
    const double needed = lengthOf(ofFriction(end, &Row::impulse));
    for (Row& row : std::span(work_).subspan(end, 3)) {
      row.impulse *= needed > limit ? limit / needed : 1;
      slope += (row.impulse - row.startImpulse) * row.startSpeed;
    }
  });
  return slope < 0 ? std::min(-slope / sumChanges(), 1.0) : 0;
}

/// The rows that hold take out what the iterations' pushes have left of their errors.
void IslandNewton::push(const SolidLines& solidLines) {
  if (std::ranges::all_of(rows, [](const ConstraintRow& row) { return row.lack == 0; })) return;
  std::ranges::fill(changes_, Six{});
  forEachConstraint([&](const Constraint& constraint, std::size_t first, std::size_t end,
                        const Friction* friction) {
    const Vec3 pushed =
        solidLines.places[constraint.lineA].push - solidLines.places[constraint.lineB].push;
    for (std::size_t index = first; index < constraint.endRow; ++index) {
      const ConstraintRow& given = rows[index];
      const Row& row = work_[index];
      const bool holds =
          index < end ? row.state == State::AtLow || row.state == State::AtHigh : !friction->slides;
      if (!holds) continue;
      const double done = dot(given.direction, pushed) +
                          (dot(given.leverA, solidLines.turnings[constraint.lineA].push) -
                           dot(given.leverB, solidLines.turnings[constraint.lineB].push));
      strike(constraint, row, row.stiffness * (given.lack - done));
    }
  });
  matrix_.solve(changes_);
  for (std::uint32_t body = 0; body < lines.size(); ++body)
    changes_[body] = byEntry(changes_[body], inertia_.scaleOf(body));
  const double share = shareOfPush(solidLines);
  for (std::size_t body = 0; body < lines.size(); ++body) {
    solidLines.places[lines[body]].push += linearOf(changes_[body]) * share;
    solidLines.turnings[lines[body]].push += angularOf(changes_[body]) * share;
  }
}

/// A chain that is nearly straight would turn its links so far that their curves undid the push.
double IslandNewton::shareOfPush(const SolidLines& solidLines) const {
  double lack = 0;
  for (const ConstraintRow& row : rows) lack = std::max(lack, std::abs(row.lack));
  double curve = 0;
  for (const Constraint& one : constraints) {
    for (const auto& [body, arm] : {std::pair(one.a, one.span.armA), {one.b, one.span.armB}}) {
      if (body == kFixed) continue;
      const Six turn = byEntry(changes_[body], sixOf({}, solidLines.rims[lines[body]].scale));
      curve = std::max(curve, dot(turn, turn) * arm);
    }
  }
  double shift = 0;
  for (const Six& change : changes_) shift = std::max(shift, lengthOf(linearOf(change)));
  const auto shareFor = [](double most, double all) { return all > most ? most / all : 1; };
  return std::min(shareFor(lack * kMostCurveOfPush, curve),
                  shareFor(solidLines.mostPush * kMostSummedPushes, shift));
}

/// m/s: the most at which a kinematic body moves along a row
double IslandNewton::driveOf(const SolidLines& solidLines) const {
  double drive = 0;
  for (const Constraint& constraint : constraints) {
    if (constraint.a != kFixed && constraint.b != kFixed) continue;
    const bool isA = constraint.a == kFixed;
    const Motion& fixed = solidLines.motions[isA ? constraint.lineA : constraint.lineB];
    for (const ConstraintRow& row : rowsOf(constraint)) {
      drive = std::max(drive, std::abs(dot(row.direction, fixed.velocity) +
                                       dot(isA ? row.leverA : row.leverB, fixed.rimVelocity)));
    }
  }
  return drive;
}

/// Whether a kinematic body crushes the island: an impulse is far more than its momentum and its
/// weight account for.
bool IslandNewton::isJammed(const SolidLines& solidLines) {
  const double drive = driveOf(solidLines);
  if (drive == 0) return false;
  double fastest = 0;
  double sag = 0;
  for (const std::uint32_t line : lines) {
    fastest = std::max(fastest, lengthOf(solidLines.motions[line].velocity));
    sag = std::max(sag, solidLines.rims[line].sag);
  }
  const double most = mass_ * (2 * (drive + fastest) + kMostLeverage * sag / solidLines.h);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (lengthOf(rows[index].direction) * std::abs(work_[index].impulse) > most) return true;
  }
  return false;
}

bool IslandNewton::findImpulses() {
  guess();
  bool hasSettled = false;
  for (int left = kMostRounds; left != 0 && !hasSettled; --left) {
    takeRound();
    hasSettled = review();
  }
  const double share = hasSettled ? 1 : keepWithinLimits();
  for (Row& row : work_) row.impulse = row.startImpulse + (row.impulse - row.startImpulse) * share;
  return hasSettled;
}

bool IslandNewton::applyImpulses(const SolidLines& solidLines) {
  // A jam has no right answer. Its impulses would grow in each substep, and go off when it eases.
  const bool hasJammed = isJammed(solidLines);
  if (hasJammed) {
    for (const ConstraintRow& row : rows) *row.impulse = 0;
  }
  if (hasJammed || !isFinite(sumChanges())) return false;
  for (std::size_t index = 0; index < rows.size(); ++index)
    *rows[index].impulse = work_[index].impulse;
  for (std::uint32_t body = 0; body < lines.size(); ++body) {
    Motion& motion = solidLines.motions[lines[body]];
    const Six change = byEntry(changes_[body], inertia_.scaleOf(body));
    motion.velocity += linearOf(change);
    motion.rimVelocity += angularOf(change);
  }
  double* gain = gains_.data();
  forEachConstraint([&](const Constraint&, std::size_t first, std::size_t end, const Friction*) {
    for (; first < end; ++first) *gain += work_[first].impulse - work_[first].startImpulse;
    ++gain;
  });
  return true;
}

void IslandNewton::solve(const SolidLines& solidLines) {
  gains_.assign(constraints.size(), 0);
  inertia_.reset(*this, solidLines);
  inertia_.raise(*this, solidLines, 1);
  bool hasSettled = false;
  int tries = 0;
  do {
    load(solidLines);
    if (cutStart()) {
      if (!applyImpulses(solidLines)) return;
      load(solidLines);
    }
    hasSettled = findImpulses();
    if (!applyImpulses(solidLines)) return;
  } while (++tries < kMostTries && inertia_.raise(*this, solidLines, kNotableRise));
  if (hasSettled) push(solidLines);
}

}  // namespace fieldstep::detail
