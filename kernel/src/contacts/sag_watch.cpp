#include "kernel/src/contacts/sag_watch.h"

namespace fieldstep::detail {
namespace {

/// rad in a substep. A ball that leaves a curve after so coarse a ride is 2% too fast.
constexpr double kMostBend = 0.1;
/// It rides a curve of that many radii so finely, if it sags by the tolerance.
constexpr double kRadiiOfCurve = SagWatch::kTolerance / (kMostBend * kMostBend);

}  // namespace

void SagWatch::measure(const BodyArena& bodies, const SolverBodies& solverBodies,
                       const ContactBatches& pairs, const FixedContacts& fixed, double h) {
  const auto see = [&](std::size_t member, double radiusOfCurve) {
    const SolverBodies::Member& ball = solverBodies[member];
    const double size = std::max(solverBodies.places[member].radius, radiusOfCurve / kRadiiOfCurve);
    const double share = std::sqrt(ball.squaredKick) * h / size;
    if (share > worst_.share && !bodies.isSoft(ball.row)) worst_ = {share, ball.id};
  };
  const auto seePair = [&](std::size_t a, std::size_t b, double radiusOfCurve) {
    see(a, radiusOfCurve);
    see(b, radiusOfCurve);
  };

  pairs.forEachWith(&BatchFlags::hopping, [&](std::size_t a, std::size_t b) { seePair(a, b, 0); });
  fixed.batches.forEachWith(&BatchFlags::hopping, [&](std::size_t a, std::size_t) { see(a, 0); });
  pairs.forEachWith(&BatchFlags::glancing, [&](std::size_t a, std::size_t b) {
    const double radii = solverBodies.places[a].radius + solverBodies.places[b].radius;
    const Vec3 move = (solverBodies.motions[a].velocity - solverBodies.motions[b].velocity) * h;
    if (lengthOf(move) > kMostBend * radii) seePair(a, b, radii);
  });
  fixed.forEach([&](const FixedContacts::Constraint& contact) {
    if (!(contact.squaredBend > kMostBend * kMostBend)) return;
    const double move = lengthOf(solverBodies.motions[contact.owner].velocity) * h;
    see(contact.owner, move / std::sqrt(contact.squaredBend));
  });
}

double greatestSag(const BodyArena& bodies, const SolverBodies& solverBodies, double h,
                   int substeps) {
  double squared = 0;
  for (std::size_t member = 0; member < solverBodies.size(); ++member) {
    const SolverBodies::Member& ball = solverBodies[member];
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
  return std::sqrt(squared) * h;
}

}  // namespace fieldstep::detail
