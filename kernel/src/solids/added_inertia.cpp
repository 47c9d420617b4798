#include "kernel/src/solids/added_inertia.h"

#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

/// Added inertia takes on its body's motion, and so brings energy. Past this share of the island's
/// own, as when a slack chain snaps taut, it brakes the body instead.
constexpr double kMostAddedEnergy = 0.03;

}  // namespace

void AddedInertia::reset(const IslandRows& island, const SolidLines& lines) {
  bodies_.assign(island.lines.size(), {});
  isRaised_ = false;
  curved_ = 1;
  for (std::size_t index = 0; index < bodies_.size(); ++index) {
    const Motion& motion = lines.motions[island.lines[index]];
    const Vec3 all{1, 1, 1};
    bodies_[index].inverse = sixOf(all * motion.inverseMass, all * motion.rimInverseMass);
    bodies_[index].scale =
        sixOf(all * std::sqrt(motion.inverseMass), all * std::sqrt(motion.rimInverseMass));
  }
}

void AddedInertia::findWanted(const IslandRows& island, const SolidLines& lines) {
  for (Body& body : bodies_) body.wanted = {};
  for (const IslandRows::Constraint& one : island.constraints) {
    if (one.grip != nullptr) continue;
    Vec3 impulse;
    for (const ConstraintRow& row : island.rowsOf(one)) impulse += row.direction * *row.impulse;
    const double pull = lengthOf(impulse) * lines.h;
    const double mass = one.span.length > 0 ? 2 * pull / one.span.length : 0;
    for (const auto& [index, arm] : {std::pair(one.a, one.span.armA), {one.b, one.span.armB}}) {
      if (index == IslandRows::kFixed) continue;
      const double moment = (pull + mass * arm) * arm;
      const auto [x, y, z] = lines.rims[island.lines[index]].scale;
      Body& body = bodies_[index];
      const Six inRimTerms = sixOf({mass, mass, mass}, Vec3{x * x, y * y, z * z} * moment);
      addTimes(body.wanted, byEntry(inRimTerms, body.inverse), 1);
    }
  }
}

void AddedInertia::sumImpulses(const IslandRows& island) {
  for (Body& body : bodies_) body.impulse = {};
  for (const IslandRows::Constraint& one : island.constraints) {
    for (const ConstraintRow& row : island.rowsOf(one)) {
      if (one.a != IslandRows::kFixed)
        addTimes(bodies_[one.a].impulse, sixOf(row.direction, row.leverA), *row.impulse);
      if (one.b != IslandRows::kFixed)
        addTimes(bodies_[one.b].impulse, sixOf(row.direction, row.leverB), -*row.impulse);
    }
  }
}

void AddedInertia::findFreeMotion(const IslandRows& island, const SolidLines& lines) {
  Vec3 momentum;
  double mass = 0;
  for (std::size_t index = 0; index < bodies_.size(); ++index) {
    Body& body = bodies_[index];
    const Motion& motion = lines.motions[island.lines[index]];
    body.free = sixOf(motion.velocity, motion.rimVelocity);
    addTimes(body.free, byEntry(body.impulse, body.inverse), -1);
    momentum += linearOf(body.free) / motion.inverseMass;
    mass += 1 / motion.inverseMass;
  }
  const auto moored = std::ranges::find_if(island.constraints, [](const auto& one) {
    return one.a == IslandRows::kFixed || one.b == IslandRows::kFixed;
  });
  drift_ = sixOf(moored == island.constraints.end()
                     ? momentum / mass
                     : lines.motions[std::max(moored->lineA, moored->lineB)].velocity,
                 {});
}

double AddedInertia::carriedShare() const {
  double own = 0;
  double added = 0;
  for (const Body& body : bodies_) {
    for (std::size_t axis = 0; axis < body.free.size(); ++axis) {
      const double speed = body.free[axis] - drift_[axis];
      const double energy = speed * speed * inverseOrZero(body.inverse[axis]);
      own += energy;
      added += energy * (body.factors[axis] - 1);
    }
  }
  const double most = own * kMostAddedEnergy;
  return added > most ? (most / added) * (most / added) : 1;
}

bool AddedInertia::raise(IslandRows& island, const SolidLines& lines, double leastRise) {
  findWanted(island, lines);
  const auto lacks = [&](const Body& body) {
    for (std::size_t axis = 0; axis < body.wanted.size(); ++axis) {
      if (body.wanted[axis] > body.factors[axis] * leastRise) return true;
    }
    return false;
  };
  if (std::ranges::none_of(bodies_, lacks)) return false;

  sumImpulses(island);
  if (!std::exchange(isRaised_, true)) findFreeMotion(island, lines);
  for (Body& body : bodies_) {
    for (std::size_t axis = 0; axis < body.wanted.size(); ++axis) {
      body.factors[axis] = std::max(body.factors[axis], body.wanted[axis]);
      body.scale[axis] = std::sqrt(body.inverse[axis] / body.factors[axis]);
    }
  }
  const double carried = carriedShare();
  for (std::size_t index = 0; index < bodies_.size(); ++index) {
    const Body& body = bodies_[index];
    Six speeds = byEntry(body.impulse, byEntry(body.scale, body.scale));
    for (std::size_t axis = 0; axis < speeds.size(); ++axis) {
      const double braked = (1 - carried) * (1 - 1 / body.factors[axis]);
      speeds[axis] += body.free[axis] - (body.free[axis] - drift_[axis]) * braked;
    }
    lines.motions[island.lines[index]].velocity = linearOf(speeds);
    lines.motions[island.lines[index]].rimVelocity = angularOf(speeds);
  }

  // A braked link no longer follows its curve, along which the pull would do work.
  const double straightened = std::exchange(curved_, carried * carried) - carried * carried;
  for (ConstraintRow& row : island.rows) {
    row.low += row.bend * straightened;
    row.high += row.bend * straightened;
  }
  return true;
}

}  // namespace fieldstep::detail
