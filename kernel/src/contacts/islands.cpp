#include "kernel/src/contacts/islands.h"

#include <numeric>

#include "kernel/src/contacts/in_order.h"
#include "kernel/src/sleep.h"

namespace fieldstep::detail {
namespace {

/// Per second. The mean velocity of an island that a collider holds changes by less than this share
/// of its threshold. A heap trembles for too long to meet the rule for a body in flight.
constexpr double kSupportedRate = 0.25;

// Nothing else stops a sphere that spins or crawls in a gap, and one would keep a whole heap awake.
// So in a heap that is nearly all slow, those under some times the threshold speed lose their spin,
// and a surface that turns under that speed is at rest.
constexpr double kSlowShareOfHeap = 0.9;
constexpr double kCrawling = 10;
constexpr double kSpinDampingInHeap = 4;  // 1/s

}  // namespace

Islands::Islands(std::pmr::memory_resource& memory)
    : before_(memory), islandOf_(memory), islands_(memory), fellAsleep_(memory) {}

Islands::State Islands::stateOf(const BodyArena& bodies, std::size_t row) {
  return {bodies.positions()[row], bodies.velocities()[row], bodies.spinOf(row)};
}

void Islands::beforeStep(const BodyArena& bodies, const Crowd& crowd,
                         const SleepSettings& settings) {
  fellAsleep_.clear();
  resizeAmply(before_, settings.enabled && crowd.size() != 0 ? bodies.awakeCount() : 0);
  for (std::size_t member = 0; settings.enabled && member < crowd.size(); ++member) {
    before_[crowd[member].row] = stateOf(bodies, crowd[member].row);
  }
}

void Islands::add(const BodyArena& bodies, std::size_t row, const WorldSettings& settings,
                  Island& island) const {
  ++island.count;
  if (row >= before_.size()) return;  // It woke in this step.
  const State& before = before_[row];
  const State now = stateOf(bodies, row);
  const double linear = settings.sleep.linearThreshold;
  const double angular = settings.sleep.angularThreshold;
  // An overlap that is being undone moves a ball that has no speed.
  if (!isWithin(before.velocity, linear) || !isWithin(now.velocity, linear) ||
      !isWithin(now.position - before.position, linear * settings.dt)) {
    return;
  }
  ++island.slowCount;
  const bool spins = !isWithin(before.spin, angular) || !isWithin(now.spin, angular);
  island.spins |= spins;
  island.spinsFast |= spins && !isWithin(now.spin * bodies.radii()[row], linear * kCrawling);
  island.leastRestTime = std::min(island.leastRestTime, bodies.restTime(row));
  island.before.velocity += before.velocity;
  island.before.spin += before.spin;
  island.after.velocity += now.velocity;
  island.after.spin += now.spin;
}

bool Islands::Island::isRestlessHeap() const {
  return !isCarried && isHeap() && slowCount >= count * kSlowShareOfHeap &&
         (slowCount != count || spins);
}

bool Islands::Island::rests(const WorldSettings& settings) const {
  if (isCarried || slowCount != count || (isHeap() ? spinsFast : spins)) return false;
  const double linear = settings.sleep.linearThreshold * count;
  if (isSupported) {
    return isWithin(after.velocity - before.velocity, linear * (kSupportedRate * settings.dt));
  }
  return staysSlowAndSteady(before.velocity, after.velocity, linear, settings.dt) &&
         staysSlowAndSteady(before.spin, after.spin, settings.sleep.angularThreshold * count,
                            settings.dt);
}

/// Numbers the islands by their first members.
void Islands::join(std::size_t members, std::span<const MemberPair> pairs) {
  // At first each member points at an earlier one of its island, or at itself.
  resizeAmply(islandOf_, members);
  std::iota(islandOf_.begin(), islandOf_.end(), 0);
  const auto firstOf = [&](std::uint32_t member) {
    while (islandOf_[member] != member) member = islandOf_[member] = islandOf_[islandOf_[member]];
    return member;
  };
  for (const MemberPair& pair : pairs) {
    const std::uint32_t a = firstOf(pair.a);
    const std::uint32_t b = firstOf(pair.b);
    islandOf_[std::max(a, b)] = std::min(a, b);
  }
  std::uint32_t count = 0;
  for (std::size_t member = 0; member < members; ++member) {
    islandOf_[member] = islandOf_[member] == member ? count++ : islandOf_[islandOf_[member]];
  }
  islands_.reserve(islandOf_.capacity());
  islands_.assign(count, {});
}

void Islands::afterStep(BodyArena& bodies, const Crowd& crowd, std::span<const MemberPair> pairs,
                        const FixedContacts& fixed, const WorldSettings& settings) {
  if (!settings.sleep.enabled) return;
  join(crowd.size(), pairs);
  fixed.forEach([&](const FixedContacts::Contact& contact) {
    Island& island = islands_[islandOf_[contact.member]];
    island.isCarried |= contact.obstacle.movement != nullptr;
    island.isSupported |= contact.force != Vec3{};
  });
  for (std::size_t member = 0; member < crowd.size(); ++member) {
    add(bodies, crowd[member].row, settings, islands_[islandOf_[member]]);
  }

  fellAsleep_.reserve(islandOf_.capacity());
  for (std::size_t member = 0; member < crowd.size(); ++member) {
    const Island& island = islands_[islandOf_[member]];
    const std::size_t row = crowd[member].row;
    if (island.isRestlessHeap() && bodies.isRigid(row) &&
        isWithin(bodies.velocities()[row], settings.sleep.linearThreshold * kCrawling)) {
      Vec3& spin = bodies.editRigid().spins[bodies.rigidRowOf(row)];
      spin = spin / (1 + kSpinDampingInHeap * settings.dt);
    }
    const bool rests = island.rests(settings);
    const double restTime = rests ? island.leastRestTime + settings.dt : 0;
    bodies.setRestTime(row, restTime);
    if (rests && isTimeToSleep(restTime, settings.sleep)) fellAsleep_.push_back(crowd[member].body);
  }
  for (const BodyHandle body : fellAsleep_) putToSleep(bodies, body);
}

}  // namespace fieldstep::detail
