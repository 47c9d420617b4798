#pragma once

// The commonest lists of gravity fields, for the same loop as LightFields: a few planets that reach
// every body, so that it is known beforehand which of them count.

#include "fields/src/simd/gravity_formulas.h"
#include "kernel/src/step_job.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct LightGravity {
  static constexpr std::size_t kMostPlanets = 12;

  /// Returns whether the job's gravity has this form for those rows.
  bool read(const StepJob& job, RowRange rows) {
    if (job.gravity == nullptr) return true;
    base = job.gravity->world;
    double priority = -kInfinity;
    for (const GravityRun* run = job.gravity->begin; run != job.gravity->end; ++run) {
      for (const GravityOp* op = run->begin; op != run->end; ++op) {
        const bool isOwned =
            job.subjects.areBodies && op->ownerRow >= rows.begin && op->ownerRow < rows.end;
        if (!isPlanet(*op) || isOwned || job.groups != nullptr) return false;
        if ((op->groups & job.subjects.sharedGroups) == 0) continue;
        if (!op->adds && op->priority < priority) continue;
        if (!op->adds && op->priority > priority) {
          priority = op->priority;
          base = {};
          count = 0;
        }
        if (count == kMostPlanets) return false;
        planets[count++] = op;
      }
    }
    return count != 0;
  }

  static bool isPlanet(const GravityOp& op) {
    return op.shape == GravityShape::Point && op.reach == kInfinity &&
           (op.falloff == GravityFalloff::InverseSquare || op.falloff == GravityFalloff::Constant);
  }

  Vec3 base{};
  const GravityOp* planets[kMostPlanets];
  std::size_t count = 0;
};

/// Evaluates each planet over three turns of a loop, as CentralPipeline does its field. Whatever
/// else the loop holds is then hidden behind the divider.
class PlanetPipeline {
 public:
  static constexpr std::size_t kDepth = 2;

  /// A constant pull is that of a planet which everything is inside.
  struct Planet {
    Real3 position;
    Real strength;
    Real radius;
    Real distance;
    Real inverse;
    Real nextDistance;
  };
  using Planets = Planet[LightGravity::kMostPlanets];

  /// `room` is kept apart, so that all else can live in registers.
  FIELDSTEP_INLINE PlanetPipeline(const LightGravity& gravity, Planets& room)
      : base_(spread(gravity.base) + zero3()), begin_(room), end_(room + gravity.count) {
    for (std::size_t i = 0; i < gravity.count; ++i) {
      const GravityOp& op = *gravity.planets[i];
      assign(room[i].position, spread(op.position));
      room[i].strength = Real(op.strength);
      room[i].radius = Real(op.falloff == GravityFalloff::Constant ? kInfinity : op.radius);
    }
  }

  FIELDSTEP_INLINE void start(const Real3& first, const Real3& second) const {
    for (Planet* planet = begin_; planet != end_; ++planet) {
      planet->nextDistance = length(planet->position - first);
      advance(*planet, second);
    }
  }

  /// Gives the gravity at `position`. `ahead` is the position of kDepth turns on.
  FIELDSTEP_INLINE Real3 next(const Real3& position, const Real3& ahead) const {
    const Real3 here{position.x, position.y, position.z};  // Copies, which no store can alias.
    const Real3 there{ahead.x, ahead.y, ahead.z};
    Real3 sum{base_.x, base_.y, base_.z};
    Planet* planet = begin_;
    do {
      const Real inverse = planet->inverse;
      const Real strength =
          inverseSquare(planet->strength, planet->radius, planet->distance, inverse);
      sum += (planet->position - here) * productUnlessZero(strength, inverse, planet->distance);
      advance(*planet, there);
    } while (++planet != end_);
    return sum;
  }

 private:
  FIELDSTEP_INLINE static void advance(Planet& planet, const Real3& ahead) {
    const Real distance = planet.nextDistance;
    const Real3 toward = planet.position - ahead;
    planet.distance = distance;
    planet.inverse = Real(1.0) / distance;
    planet.nextDistance = length(toward);
  }

  const Real3 base_;
  Planet* const begin_;
  Planet* const end_;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
