#include "kernel/src/contacts/warm_start_limit.h"

#include "layouts/src/checks.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// Forces under this many times an island's load are left alone. A deep pile sways that much, and
/// would take long to build them up again.
constexpr double kOverload = 2;
/// Forces that fall short by less are left to the iterations.
constexpr double kShortfall = 1.5;
/// Those that fall short by more are rounding errors.
constexpr double kGreatestShortfall = 1e8;
/// Scaled up in full, the errors in the forces would make a dead blow rebound.
constexpr double kCaution = 0.9;

}  // namespace

std::pair<Stage, Stage> WarmStartLimit::stagesAround(const SolverBodies& solverBodies) {
  solverBodies_ = &solverBodies;
  const std::size_t count = solverBodies.engaged().size();
  before_.reserve(solverBodies.motions.capacity());
  terms_.reserve(before_.capacity());
  before_.resize(std::max(before_.size(), count));
  terms_.resize(before_.size());
  return {stageOf<&WarmStartLimit::remember>(*this, count, 2),
          stageOf<&WarmStartLimit::findTerms>(*this, count, 4)};
}

void WarmStartLimit::remember(std::size_t begin, std::size_t end) {
  for (std::size_t rank = begin; rank < end; ++rank)
    before_[rank] = solverBodies_->motions[solverBodies_->engaged()[rank]];
}

void WarmStartLimit::findTerms(std::size_t begin, std::size_t end) {
  for (std::size_t rank = begin; rank < end; ++rank) {
    const std::size_t member = solverBodies_->engaged()[rank];
    const Motion& before = before_[rank];
    const Motion& after = solverBodies_->motions[member];
    const double mass = 1 / before.inverseMass;
    const double rimMass = inverseOrZero(before.rimInverseMass);
    const Vec3 gain = after.velocity - before.velocity;
    const Vec3 rimGain = after.rimVelocity - before.rimVelocity;
    terms_[rank] = {-dot(before.velocity, gain) * mass - dot(before.rimVelocity, rimGain) * rimMass,
                    dot(gain, gain) * mass + dot(rimGain, rimGain) * rimMass,
                    (*solverBodies_)[member].squaredKick * mass,
                    dot(before.velocity, before.velocity) * mass};
  }
}

bool WarmStartLimit::findShares(const SolverBodies& solverBodies, const Islands& islands,
                                const FixedContacts& fixed, FurtherConstraints& further) {
  const std::span<const std::uint32_t> engaged = solverBodies.engaged();
  islands.reset(sums_, engaged);
  for (std::size_t rank = 0; rank < engaged.size();) {
    const std::uint32_t island = islands.of(engaged[rank]);
    Sums sums = sums_[island];
    for (; rank < engaged.size() && islands.of(engaged[rank]) == island; ++rank) {
      sums.relief += terms_[rank].relief;
      sums.cost += terms_[rank].cost;
      sums.load += terms_[rank].load;
      sums.motion += terms_[rank].motion;
    }
    sums_[island] = sums;
  }
  // What counts is the energy in a moving collider's frame.
  fixed.forEachCarrier(solverBodies, [&](std::size_t member, Vec3 velocity, Vec3 impulse) {
    Sums& sums = sums_[islands.of(member)];
    sums.relief += dot(velocity, impulse);
    sums.isDriven |= velocity != Vec3{};
  });
  for (const auto [member, isJoint, work] : further.findDrives()) {
    Sums& sums = sums_[islands.of(member)];
    sums.relief += work;
    sums.isDriven = true;
    sums.isExempt |= isJoint;
  }

  bool limits = false;
  islands.forEachOf(engaged, [&](std::uint32_t island) {
    Sums& sums = sums_[island];
    if (sums.isExempt) return;
    // In a jam the forces all but cancel, and scaling them up would only tighten it.
    const bool mayBeJammed =
        sums.isDriven || !(sums.relief * sums.relief > 0.25 * sums.cost * sums.motion);
    if (sums.relief > sums.cost * kShortfall && sums.relief < sums.cost * kGreatestShortfall &&
        !mayBeJammed) {
      sums.share = sums.relief / sums.cost * kCaution;
      limits = true;
    }
    if (!(sums.relief < sums.cost && sums.cost > sums.load * (kOverload * kOverload))) return;
    sums.share = std::max(sums.relief / sums.cost, std::sqrt(sums.load / sums.cost));
    limits = true;
  });
  return limits;
}

void WarmStartLimit::apply(SolverBodies& solverBodies, const Islands& islands,
                           ContactBatches& pairs, FixedContacts& fixed, FurtherConstraints& further,
                           const Workers& workers) {
  if (!findShares(solverBodies, islands, fixed, further)) return;
  const auto shareOf = [&](std::size_t member) {
    return member < solverBodies.size() ? sums_[islands.of(member)].share : 1;
  };
  workers.forEach(solverBodies.engaged().size(), 2, [&](std::size_t rank) {
    const std::size_t member = solverBodies.engaged()[rank];
    const double share = shareOf(member);
    if (share == 1) return;
    const Motion& before = before_[rank];
    Motion& after = solverBodies.motions[member];
    after.velocity = before.velocity + (after.velocity - before.velocity) * share;
    after.rimVelocity = before.rimVelocity + (after.rimVelocity - before.rimVelocity) * share;
  });
  pairs.scaleImpulses(workers, shareOf);
  fixed.batches.scaleImpulses(workers, shareOf);
  if (further.empty()) return;
  resizeAmply(shares_, solverBodies.size());
  for (const std::uint32_t member : solverBodies.engaged()) shares_[member] = shareOf(member);
  further.scaleImpulses(shares_, workers);
}

}  // namespace fieldstep::detail
