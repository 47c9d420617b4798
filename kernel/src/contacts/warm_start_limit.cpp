#include "kernel/src/contacts/warm_start_limit.h"

#include "kernel/src/contacts/in_order.h"

namespace fieldstep::detail {
namespace {

/// Forces under this many times an island's load are left alone. A deep pile sways that much, and
/// would take long to build them up again.
constexpr double kOverload = 2;

}  // namespace

void WarmStartLimit::remember(const Crowd& crowd, const Workers& workers) {
  resizeAmply(before_, crowd.size());
  workers.forEach(crowd.size(), 2,
                  [&](std::size_t member) { before_[member] = crowd.motions[member]; });
}

bool WarmStartLimit::findShares(const Crowd& crowd, const Islands& islands,
                                const FixedContacts& fixed) {
  islands.reset(sums_);
  for (std::size_t member = 0; member < crowd.size(); ++member) {
    const Motion& before = before_[member];
    const Motion& after = crowd.motions[member];
    Sums& sums = sums_[islands.of(member)];
    const auto add = [&](Vec3 velocity, Vec3 gain, double mass) {
      sums.relief -= dot(velocity, gain) * mass;
      sums.cost += dot(gain, gain) * mass;
    };
    sums.load += crowd[member].squaredKick / before.inverseMass;
    add(before.velocity, after.velocity - before.velocity, 1 / before.inverseMass);
    if (before.rimInverseMass == 0) continue;
    add(before.rimVelocity, after.rimVelocity - before.rimVelocity, 1 / before.rimInverseMass);
  }
  // What counts is the energy in a moving collider's frame.
  fixed.forEachCarrier(crowd, [&](std::size_t member, Vec3 velocity, Vec3 impulse) {
    sums_[islands.of(member)].relief += dot(velocity, impulse);
  });

  bool limits = false;
  for (Sums& sums : sums_) {
    if (!(sums.relief < sums.cost && sums.cost > sums.load * (kOverload * kOverload))) continue;
    sums.share = std::max(sums.relief / sums.cost, std::sqrt(sums.load / sums.cost));
    limits = true;
  }
  return limits;
}

void WarmStartLimit::apply(Crowd& crowd, const Islands& islands, ContactBatches& pairs,
                           FixedContacts& fixed, const Workers& workers) {
  if (!findShares(crowd, islands, fixed)) return;
  const auto shareOf = [&](std::size_t member) {
    return member < crowd.size() ? sums_[islands.of(member)].share : 1;
  };
  workers.forEach(crowd.size(), 2, [&](std::size_t member) {
    const double share = shareOf(member);
    if (share == 1) return;
    const Motion& before = before_[member];
    Motion& after = crowd.motions[member];
    after.velocity = before.velocity + (after.velocity - before.velocity) * share;
    after.rimVelocity = before.rimVelocity + (after.rimVelocity - before.rimVelocity) * share;
  });
  pairs.scaleImpulses(workers, shareOf);
  fixed.batches.scaleImpulses(workers, shareOf);
}

}  // namespace fieldstep::detail
