#include "kernel/src/contacts/sag_watch.h"

namespace fieldstep::detail {
namespace {

/// rad in a substep. A ball that leaves a curve after so coarse a ride is 2% too fast.
constexpr double kMostBend = 0.1;
/// It rides a curve so finely if it sags by the tolerance of this share of the curve's radius.
constexpr double kSizeOfCurve = kMostBend * kMostBend / SagWatch::kTolerance;
/// The cosine of the greatest bend that a ball rides over, rather than stops at.
constexpr double kSharpestRamp = 0.5;
/// A solid in the air keeps the substeps with which it would go by its size in one, after falling
/// for this many steps.
constexpr double kStepsOfShortFall = 20;

}  // namespace

void SagWatch::see(const SolverBodies::Member& ball, double share) {
  if (share > worst_.share && !ball.isSoft) worst_ = {share, ball.id};
}

void SagWatch::seeKick(const SolverBodies::Member& ball, double size, double h) {
  see(ball, std::sqrt(ball.squaredKick) * h / size);
}

void SagWatch::seeBends(const SolverBodies& solverBodies, const FixedContacts& fixed, double h) {
  const auto seeBend = [&](std::size_t member, double squaredBend) {
    if (!(squaredBend > kMostBend * kMostBend)) return;
    const double move = lengthOf(solverBodies.motions[member].velocity) * h;
    const double curve =
        std::max(move / std::sqrt(squaredBend), solverBodies.places[member].radius);
    seeKick(solverBodies[member], curve * kSizeOfCurve, h);
  };
  const FixedContacts::Constraint* last = nullptr;
  fixed.forEach([&](const FixedContacts::Constraint& contact) {
    seeBend(contact.owner, contact.squaredBend);
    const FixedContacts::Constraint* other = std::exchange(last, &contact);
    if (other == nullptr || other->owner != contact.owner) return;
    // One plane has borne it, and it runs into another.
    const bool isNew = (other->load == Vec3{}) != (contact.load == Vec3{});
    const double arrival = std::max(other->arrival, contact.arrival);
    const double likeness = dot(other->normal, contact.normal);
    if (isNew && arrival > 0 && arrival <= 1 && likeness > kSharpestRamp)
      seeBend(contact.owner, 2 * (1 - likeness));
  });
}

void SagWatch::seeRotation(const BodyArena& bodies, const SolverBodies& solverBodies,
                           const Obstacles& obstacles) {
  for (const std::uint32_t member : solverBodies.engaged()) {
    const SolverBodies::Member& ball = solverBodies[member];
    const BallTraits& traits = bodies.ballTraits()[ball.row];
    if (ball.isWild || ball.isSolid || traits.sensor) continue;
    const Path path = solverBodies.pathTaken(bodies, member);
    forEachObstacleAlong(obstacles, path, traits, 0, [&](const Obstacle& one) {
      if (one.movement == nullptr || one.contact().sensor) return;
      const double arm = lengthOf(path.start - one.movement->center);
      const double angle = one.movement->angle;
      const double share = angle * angle * std::max(arm / path.radius, 1 / kSizeOfCurve);
      if (!(share > worst_.share)) return;
      bool isNear = false;
      RelativePath(path, one).forEachContactPlane(path.radius * kSkin + one.bulgeAt(path.start),
                                                  [&](const ContactPlane&) { isNear = true; });
      if (isNear) see(ball, share);
    });
  }
}

void SagWatch::measure(const BodyArena& bodies, const SolverBodies& solverBodies,
                       const ContactBatches& pairs, const FixedContacts& fixed,
                       const Obstacles& obstacles, double h) {
  const auto seeHop = [&](std::size_t member) {
    seeKick(solverBodies[member], solverBodies.places[member].radius, h);
  };
  pairs.forEachWith(&BatchFlags::hopping, [&](std::size_t a, std::size_t b) {
    seeHop(a);
    seeHop(b);
  });
  fixed.batches.forEachWith(&BatchFlags::hopping, [&](std::size_t a, std::size_t) { seeHop(a); });
  pairs.forEachWith(&BatchFlags::glancing, [&](std::size_t a, std::size_t b) {
    const double radii = solverBodies.places[a].radius + solverBodies.places[b].radius;
    const Vec3 move = (solverBodies.motions[a].velocity - solverBodies.motions[b].velocity) * h;
    if (!(lengthOf(move) > kMostBend * radii)) return;
    for (const std::size_t member : {a, b}) {
      const double size = std::max(solverBodies.places[member].radius, radii * kSizeOfCurve);
      seeKick(solverBodies[member], size, h);
    }
  });
  seeBends(solverBodies, fixed, h);
  const auto rotates = [](const Obstacle& one) {
    return one.movement != nullptr && one.movement->angle != 0;
  };
  if (std::ranges::any_of(obstacles.restless(), rotates))
    seeRotation(bodies, solverBodies, obstacles);
}

double greatestSag(const BodyArena& bodies, const SolverBodies& solverBodies, double h,
                   int substeps) {
  double squared = 0;
  double ofSolids = 0;
  for (std::size_t member = 0; member < solverBodies.size(); ++member) {
    const SolverBodies::Member& ball = solverBodies[member];
    if (ball.isSolid) {
      const Vec3 kick = bodies.velocities()[ball.row] - solverBodies.motions[member].velocity;
      const double ratio = lengthOf(kick) * (substeps * kStepsOfShortFall) * h / ball.radius;
      if (solverBodies.mayBounce() && !solverBodies.isEngaged(member))
        ofSolids = std::max(ofSolids, ratio * ratio * SagWatch::kTolerance);
      continue;
    }
    double squaredKick = ball.squaredKick;
    if (ball.squaredDeflection == 0) {
      const Vec3 velocity = bodies.velocities()[ball.row];
      const Vec3 kick = velocity - solverBodies.motions[member].velocity;
      if (!solverBodies.isEngaged(member)) squaredKick = dot(kick, kick);
      const bool isSlow = dot(velocity, velocity) < squaredKick * 4 * substeps * substeps;
      if (!(solverBodies.mayBounce() && isSlow)) continue;
    }
    const double radius = solverBodies.places[member].radius;
    squared = std::max(squared, squaredKick / (radius * radius));
  }
  return std::max(std::sqrt(squared) * h, ofSolids);
}

}  // namespace fieldstep::detail
