#include "kernel/src/soft/soft_pace.h"

#include <cmath>
#include <numeric>

#include "layouts/src/support/split_mix.h"

namespace fieldstep::detail {
namespace {

// A cycle of h seconds is stable while (w h)^2 + 2 r h < 4, for the fastest mode's frequency w and
// damping rate r. These share out that budget.

constexpr double kWholeBudget = 3.9;
constexpr double kElasticBudget = 3;
/// A body that all but fits into one cycle goes without some viscosity.
constexpr double kBudgetOfOneCycle = 3.5;
/// What the stated groups may take, if others are softened.
constexpr double kBudgetBesideSoftened = 2;
constexpr double kMostViscosity = 2.2;
/// A softened volume leaves the rest to viscosity, if that needs it.
constexpr double kLeastForVolume = 0.9;
/// Modal damping scales all forces, and so needs room in the budget.
constexpr double kMostForceScale = 1.1;

/// A stated stiffness is always stepped as it is, if that takes no more cycles in a second,
constexpr double kAffordableCycles = 64 * 60;
/// or no more visits to elements.
constexpr double kAffordableWork = 250'000 * 60;
/// A cycle itself costs as much as so many visits.
constexpr std::size_t kWorkOfCycle = 100;

/// A body that is forced far out of shape is stepped as stated, if that takes no more in a second.
constexpr double kMostForcedCycles = 1e6;

/// A softened group's springiness is false, so it is damped hard.
constexpr double kSoftenedDamping = 0.5;
constexpr double kJerkDamping = 15;
/// With this share of its full cycles, a body has a quarter of its stiffness, and is springy.
constexpr double kNearlyFull = 0.5;
/// With fewer cycles, viscosity can do the damping.
constexpr int kCyclesForModalDamping = 4;

/// Triangles and tetrahedra stiffen as they stretch. The plan leaves this much room for that.
constexpr double kSpareGrowth = 1.3;
/// The bounds are never met all at once, which leaves about this much more of the budget.
constexpr double kGrowthBudget = 0.5;
constexpr double kMostGrowth = 1e6;

// What softening may cost. A sag is how far the body's weight moves, as a share of its size.

constexpr double kSagOfSolid = 4e-4;
constexpr double kSagOfMaterial = 5e-4;
constexpr double kSagOfRope = 1.5e-3;
constexpr double kSagOfCloth = 4e-3;
constexpr double kMeanStrain = 0.01;
constexpr double kWorstStrain = 0.1;
constexpr double kVolumeStrain = 0.15;
/// A body that lacks this factor of cycles is too soft by its square, which is then reported.
constexpr double kGrossError = 1.5;

/// As a share of its size: a fall that stands for the energy which a body's weight can give it.
constexpr double kFall = 0.05;
/// s, over which a demand for cycles is forgotten
constexpr double kMemory = 0.5;

double fastestModeOf(const SoftTopology& shape, std::size_t group, NodePack& pack) {
  constexpr int kIterations = 40;
  constexpr double kSafety = 1.04;  // The power method falls short, after so many.
  // Stretched far, a link is as stiff across as along. So its bound holds in any pose.
  const bool isOfLinks = shape.properties.youngsModulus == 0 && group != kVolume;
  const double scale = isOfLinks ? 1e4 : 1;
  const double nudge = 1e-6 * shape.meanSpacing * scale;

  const std::size_t count = shape.points.size();
  pack.layOut(shape.elements, count, 1);
  pack.setGroup(0, group, 1, 0);
  const SoftNodes nodes = pack.nodesOf(0);
  std::vector<Vec3> mode(count);
  const auto findForces = [&] {
    for (std::size_t i = 0; i < count; ++i) {
      nodes.set(kPosition, i, (shape.points[i] - shape.points[0]) * scale + mode[i] * nudge);
      nodes.set(kVelocity, i, {});
    }
    pack.clearForces();
    pack.findForces({}, group == kFlex);
  };
  findForces();
  std::vector<Vec3> resting(count);
  UniformNumbers numbers(1);
  for (std::size_t i = 0; i < count; ++i) {
    resting[i] = nodes.vector(kForce, i);
    mode[i] = {numbers.between(-1, 1), numbers.between(-1, 1), numbers.between(-1, 1)};
  }

  double fastest = 0;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    findForces();
    double before = 0;
    double after = 0;
    double largest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      before += dot(mode[i], mode[i]) * shape.massOf(i);
      mode[i] = (resting[i] - nodes.vector(kForce, i)) * (1 / (nudge * shape.massOf(i)));
      after += dot(mode[i], mode[i]) * shape.massOf(i);
      largest = std::max(largest, dot(mode[i], mode[i]));
    }
    if (!(largest > 0 && largest < kInfinity)) break;
    fastest = std::sqrt(after / before);
    for (Vec3& part : mode) part = part * (1 / std::sqrt(largest));
  }
  return fastest * kSafety;
}

double sagToleranceOf(const SoftTopology& shape, std::size_t group) {
  const bool isMaterial = shape.properties.youngsModulus != 0;
  if (!shape.tetrahedra.empty() || (isMaterial && group == kBend)) return kSagOfSolid;
  if (isMaterial) return kSagOfMaterial;
  return shape.triangles.empty() ? kSagOfRope : kSagOfCloth;
}

/// What viscosity takes of the budget, to damp the slowest mode of a group that takes `spent` of
/// it.
double viscosityBudget(const SoftTopology& shape, double dampingRatio, double spent) {
  // That mode has half a wave across the body, and the fastest one across each link. A solid's is
  // slower still, as it shears.
  const double slowness = shape.size / shape.meanSpacing * (shape.tetrahedra.empty() ? 0.7 : 3);
  return 4 * dampingRatio * std::sqrt(spent) * std::max(slowness, 1.0);
}

int wholeCycles(double cycles, CycleLimits limits) {
  return static_cast<int>(std::clamp<double>(std::ceil(cycles), 1, limits.most));
}

}  // namespace

void findFastestModes(SoftTopology& shape) {
  NodePack pack;
  for (std::size_t group = 0; group < kStiffnessGroups; ++group) {
    if (shape.groups[group].stiffness != 0 || (group == kFlex && shape.tetrahedra.empty()))
      shape.groups[group].fastestMode = fastestModeOf(shape, group, pack);
  }
}

CycleLimits CycleLimits::of(const WorldSettings& settings) {
  const int most = settings.maxSubsteps != 0 ? settings.maxSubsteps : kMostSubsteps;
  return {settings.dt / settings.substeps, std::max(most / settings.substeps, 1)};
}

SoftPlan::SoftPlan(const SoftTopology& shape, const SoftPace& pace, double mobility,
                   CycleLimits limits) {
  const double affordable =
      std::max(kAffordableCycles,
               kAffordableWork / static_cast<double>(shape.elements.count + kWorkOfCycle));
  double unitRates[kStiffnessGroups]{};  // 1/s^2: squared frequencies, as are the next.
  double rates[kStiffnessGroups]{};
  double statedRate = 0;
  bool softens = false;
  std::size_t order[kStiffnessGroups];
  std::size_t count = 0;
  for (std::size_t group = 0; group < kStiffnessGroups; ++group) {
    const SoftTopology::Group& own = shape.groups[group];
    unitRates[group] =
        own.fastestMode * mobility * (own.grows ? std::max(pace.growth, kSpareGrowth) : 1);
    if (group == kFlex || !(unitRates[group] > 0)) continue;
    rates[group] = own.stiffness * unitRates[group];
    isSoftened[group] = rates[group] > kElasticBudget * affordable * affordable;
    softens |= isSoftened[group];
    statedRate += isSoftened[group] ? 0 : rates[group];
    // The softest comes first.
    std::size_t at = count++;
    for (; at != 0 && rates[order[at - 1]] > rates[group]; --at) order[at] = order[at - 1];
    order[at] = group;
  }

  const double longest = limits.longestSubstep;
  const bool fitsOne = !softens && statedRate * longest * longest <= kBudgetOfOneCycle;
  const double ofStated = softens ? kBudgetBesideSoftened : kElasticBudget;
  const double least = fitsOne ? 1 : longest * std::sqrt(statedRate / ofStated);
  cycles = std::max(wholeCycles(std::max<double>(least, softens ? pace.cycles : 1), limits),
                    shape.properties.iterations);
  if (least > kGrossError * cycles) wantedCycles = least;
  fullCycles =
      longest * std::sqrt(std::accumulate(rates, rates + kStiffnessGroups, 0.0) / kElasticBudget);

  const double h = longest / cycles;
  double left = fitsOne ? kBudgetOfOneCycle : kElasticBudget;
  double spent[kStiffnessGroups]{};
  for (std::size_t rank = 0; rank < count; ++rank) {
    const std::size_t group = order[rank];
    const double wanted = rates[group] * h * h;
    const bool isStated = !isSoftened[group] && least <= cycles;
    spent[group] = isStated ? wanted : std::min(wanted, left / static_cast<double>(count - rank));
    if (group == kVolume && !isStated && !softensLinks) {
      const double viscous = viscosityBudget(shape, shape.properties.damping, spent[kStretch]);
      const double spare = left + (kWholeBudget - kElasticBudget) - viscous;
      spent[group] = std::min(spent[group], std::max(spare, kLeastForVolume));
    }
    left -= spent[group];
    stiffness[group] = spent[group] == wanted ? shape.groups[group].stiffness
                                              : spent[group] / (unitRates[group] * h * h);
    softensLinks |= isSoftened[group] && group != kVolume;
    if (shape.groups[group].grows)
      mostGrowth = std::min(mostGrowth, 1 + kGrowthBudget / spent[group]);
  }

  const double damping = shape.properties.damping;
  dampsJerks = softensLinks && cycles < fullCycles * kNearlyFull;
  modalDamping = dampsJerks || cycles >= kCyclesForModalDamping ? damping : 0;
  left = (dampsModes() ? kWholeBudget / kMostForceScale : kWholeBudget) -
         std::accumulate(spent, spent + kStiffnessGroups, 0.0);
  const bool isMaterial = shape.properties.youngsModulus != 0;
  for (std::size_t rank = 0; rank < count; ++rank) {
    const std::size_t group = order[rank];
    if (group == kVolume || (isMaterial && group != kStretch)) continue;
    const double ratio =
        stiffness[group] < shape.groups[group].stiffness ? kSoftenedDamping : damping;
    const double wanted = viscosityBudget(shape, ratio, spent[group]);
    const bool isLast = isMaterial || rank + 1 == count || order[rank + 1] == kVolume;
    const double given =
        std::clamp(isLast ? left : left / 2, 0.0, std::min(wanted, kMostViscosity));
    left -= given;
    viscosity[group] =
        given / (2 * h * mobility * (isMaterial ? 1 : shape.groups[group].fastestMode));
  }
}

double SoftPlan::flexViscosity(const SoftTopology& shape, double mobility, double h) const {
  constexpr double kRatePerRatio = 4000;  // 1/s, of the finest ripples
  const double fastest = shape.groups[kFlex].fastestMode * mobility;
  // Cloth that takes one cycle is soft enough for its links' viscosity to calm it.
  if (!(fastest > 0) || (cycles == 1 && !dampsJerks && !shape.triangles.empty())) return 0;
  return std::min(kRatePerRatio * shape.properties.damping, 1 / h) / fastest;
}

double SoftPlan::forceScale(const PackTally& tally, std::size_t lane, double h,
                            double mostResponse) const {
  constexpr double kMostRate = 0.05;  // In a cycle. More would upset the fast modes.
  constexpr double kLeastScale = 0.1;
  // From rest, no mode then overshoots in a cycle.
  if (relaxes) return 1 / kWholeBudget;
  double energy = 0;
  for (const auto& ofGroup : tally.energy) energy += ofGroup[lane];
  const double response = std::min(tally.response[lane], mostResponse);
  if (!dampsModes() || !(energy > 0 && response > 0)) return 1;
  const double frequency = std::sqrt(response / (2 * energy));
  // This is about 1 in a jerk, and little while the strain only follows a swing.
  const double abruptness = std::abs(tally.power[lane]) / (2 * energy * frequency);
  const double ratio = std::max(
      modalDamping, dampsJerks ? std::min(kJerkDamping * abruptness * abruptness, 2.0) : 0);
  const double rate = std::min(2 * ratio * frequency, kMostRate / h);
  return std::clamp(1 - rate * tally.power[lane] / response, kLeastScale, kMostForceScale);
}

double SofteningError::Load::energyFor(double size) const {
  return kinetic + weight * size * kFall;
}

void SofteningError::see(const SoftTopology& shape, const SoftPlan& plan, const PackTally& tally,
                         std::size_t lane) {
  constexpr double kRounding = 1e-12;  // Of a squared strain.
  energy_ = sagEnergy_ = strainError_ = volumeError_ = 0;
  for (std::size_t group = 0; group < kStiffnessGroups; ++group) {
    worstStrain_ = std::max(worstStrain_, tally.strain[group][lane]);
    if (!plan.isSoftened[group]) continue;
    const double energy = tally.energy[group][lane];
    const double unit = plan.stiffness[group] * shape.groups[group].unitEnergy;
    if (!(energy > unit * kRounding)) continue;
    energy_ += energy;
    const double meanStrain = unit > 0 ? std::sqrt(energy / unit) : 0;
    if (group == kVolume) {
      volumeError_ = meanStrain / kVolumeStrain;
      continue;
    }
    sagEnergy_ += energy / (sagToleranceOf(shape, group) * shape.size);
    const double worst = std::min(kWorstStrain, shape.properties.tearStrain / 2);
    strainError_ =
        std::max({strainError_, meanStrain / kMeanStrain, tally.strain[group][lane] / worst});
  }
  if (!std::exchange(hasSeen_, true)) {
    startEnergy_ = energy_;
    beganStrained_ = strainError_ > 1;
  }
  growth_ = std::max(growth_, tally.growth[lane]);
  force_ = tally.force[lane];
}

bool SofteningError::needsLoad(const SoftPlan& plan) const {
  return energy_ > 0 && (plan.softensLinks || volumeError_ > 1);
}

bool SofteningError::review(const SoftTopology& shape, const SoftPlan& plan, Load load,
                            CycleLimits limits, double h, int retries, SoftPace& pace) {
  const double growth = std::min(growth_, kMostGrowth);
  const double assumed = std::max(pace.growth, kSpareGrowth);
  if (growth > assumed || (retries == 0 && 2 * growth * kSpareGrowth < assumed)) {
    // An unstable cycle makes a false growth, so it is trusted only so far.
    pace.growth = std::min(growth, 4 * assumed) * kSpareGrowth;
    if (growth > assumed * plan.mostGrowth) return false;
  }
  if (std::ranges::none_of(plan.isSoftened, std::identity())) {
    pace.cycles = plan.cycles;
    return true;
  }

  // The sag that the weight alone would give in the present shape of the strain.
  const double sagError =
      force_ > 0 ? 2 * sagEnergy_ / force_ * std::min(load.weight / force_, 1.0) : 0;
  const double factor = std::sqrt(std::max({sagError, strainError_, volumeError_}));
  // More energy than that cannot have come from its load. Pins or colliders are forcing the body,
  // and a stiffer one would only store more.
  const double available = load.energyFor(shape.size);
  // Its weight may have left it far too slack. It then stiffens by a cycle at a time.
  const bool isSlack = beganStrained_ && energy_ < load.weight * shape.size * worstStrain_;
  const bool isForced = needsLoad(plan) && energy_ > 2 * available && !isSlack;
  // But a real material does store it, and must give it back.
  const bool isReal =
      plan.fullCycles <= std::min<double>(limits.most, kMostForcedCycles * limits.longestSubstep);
  if (isForced && isReal && strainError_ > 1 && plan.cycles < plan.fullCycles &&
      (!beganStrained_ || retries == 0)) {
    // One that was put out of shape has time to ease back first.
    const double wanted = plan.cycles * (beganStrained_ ? 1.1 : 4);
    pace.demand = pace.cycles = wholeCycles(std::min(wanted, plan.fullCycles), limits);
    return beganStrained_;
  }
  if (factor > 1 && !isForced) {
    if (plan.cycles >= limits.most && factor > kGrossError &&
        plan.fullCycles > kGrossError * plan.cycles)
      wantedCycles_ = std::min(plan.cycles * factor, plan.fullCycles);
    // What is already strained gains energy as it stiffens.
    const double spare = (load.kinetic / 50 + load.weight * shape.size * kSagOfRope) /
                         (1 << std::min(2 * retries, 30));
    const double safe = std::max(std::sqrt(1 + spare / startEnergy_),
                                 isSlack && retries == 0 ? 1 + 1.0 / plan.cycles : 1);
    const double wanted =
        plan.cycles *
        std::min(std::clamp(factor * (energy_ > 1.5 * startEnergy_ ? 2 : 1.2), 1.4, 4.0), safe);
    const int raised = wholeCycles(std::floor(std::min(wanted, plan.fullCycles + 1) + 0.6), limits);
    if (raised > plan.cycles) {
      pace.demand = pace.cycles = raised;
      // A volume's error was made before this attempt.
      return !plan.softensLinks;
    }
  }

  if (retries != 0) return true;
  const double remembered = pace.demand * std::max(1 - h / kMemory, 0.0);
  pace.demand = std::max(remembered, plan.cycles * std::min(factor, 1.0));
  if (isForced && !isReal && energy_ > 8 * available) pace.demand = plan.cycles / 4.0;
  pace.cycles =
      pace.demand < plan.cycles / 2.0 ? wholeCycles(pace.demand * 1.4, limits) : plan.cycles;
  if (pace.cycles == 1) pace.demand = 0;
  return true;
}

}  // namespace fieldstep::detail
