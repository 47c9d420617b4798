#include "kernel/src/contacts/solver_bodies.h"

#include <cmath>

#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/state/failure.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

constexpr double kWorkPerMember = 4;

/// A ball of unknown mass yields to no other, but a collider still stops it.
constexpr double kInverseOfUnknownMass = 0x1p-200;

/// As a share of the calm speed. Balls in a heap jostle each other that much across their weight.
constexpr double kFaintHit = 0.002;

/// As a share of its kick. A ball that falls or rises more slowly is most likely being held up.
constexpr double kRestingSpeed = 0.01;

bool isTame(Vec3 v) { return dot(v, v) < 1e300; }

}  // namespace

SolverBodies::SolverBodies(std::pmr::memory_resource& memory)
    : motions(memory),
      places(memory),
      kicks(memory),
      members_(memory),
      newcomers_(memory),
      isListed_(memory),
      engagements_(memory),
      engaged_(memory) {}

void SolverBodies::enlist(const WorldData& world, const SparkKinds& sparks,
                          std::span<const std::uint8_t> leftOut, bool collidersBounce,
                          const Workers& workers) {
  const BodyArena& bodies = world.bodies;
  const bool hasSolids = bodies.solidCount() != 0 || !world.joints->empty();
  // Most were members before, and need no sorting.
  const std::size_t awake = sparks.hasOthers() || hasSolids ? bodies.awakeCount() : 0;
  resizeAmply(isListed_, awake);
  std::fill(isListed_.begin(), isListed_.end(), 0);
  const auto belongs = [&](std::size_t row) {
    if (!bodies.isBall(row))
      return bodies.isSolid(row) || world.joints->holds(bodies.handleAt(row));
    return (leftOut.empty() || leftOut[row] == 0) && !sparks.isSpark(bodies, row);
  };
  const auto memberAt = [&](std::uint32_t row) {
    return Member{bodies.handleAt(row), bodies.ids()[row],  row, false,
                  bodies.isSoft(row),   !bodies.isBall(row)};
  };
  std::size_t kept = 0;
  for (const Member& member : members_) {
    if (!bodies.contains(member.body)) continue;
    const auto row = static_cast<std::uint32_t>(bodies.rowOfSlot(member.body.index));
    if (row >= awake || bodies.ids()[row] != member.id || !belongs(row)) continue;
    isListed_[row] = 1;
    members_[kept++] = memberAt(row);
  }
  members_.resize(kept);

  newcomers_.clear();
  const double* const radii = hasSolids ? nullptr : bodies.radii().data();
  for (std::uint32_t row = 0; row < awake; ++row) {
    if (radii != nullptr && radii[row] == 0) continue;  // The cheapest way to pass a free particle.
    if (isListed_[row] != 0 || !belongs(row)) continue;
    newcomers_.push_back(memberAt(row));
  }
  const auto byId = [](const Member& a, const Member& b) { return a.id < b.id; };
  std::sort(newcomers_.begin(), newcomers_.end(), byId);
  mergeInto(members_, newcomers_, byId);
  engaged_.clear();
  const TraitsColumn& traits = bodies.ballTraits();
  hasSensors_ = resistsRolling_ = false;
  mayBounce_ = collidersBounce;
  for (std::size_t index = 0; index < size() && (index == 0 || traits.varies()); ++index) {
    hasSensors_ |= traits[members_[index].row].sensor;
    mayBounce_ |= traits[members_[index].row].restitution > 0;
    resistsRolling_ |= traits[members_[index].row].rollingFriction > 0;
  }

  addedLines_ = 0;
  resizeAmply(motions, size() + 1);
  resizeAmply(places, size() + 1);
  motions.back() = {.inverseMass = 1};
  places.back() = {.inverseMass = 1};
  workers.forEach(size(), kWorkPerMember, [&](std::size_t index) { readConstants(bodies, index); });
  readPlaces(bodies, workers);
}

std::optional<std::uint32_t> SolverBodies::find(std::uint64_t id) const {
  const auto found = std::partition_point(members_.begin(), members_.end(),
                                          [&](const Member& member) { return member.id < id; });
  if (found == members_.end() || found->id != id) return std::nullopt;
  return static_cast<std::uint32_t>(found - members_.begin());
}

void SolverBodies::readConstants(const BodyArena& bodies, std::size_t index) {
  const std::size_t row = members_[index].row;
  const double radius = bodies.radii()[row];
  const double inverseMass = bodies.inverseMasses()[row];
  setRadius(index, radius);
  motions[index].inverseMass = inverseMass != 0 ? inverseMass : kInverseOfUnknownMass;
  places[index].inverseMass = motions[index].inverseMass;
  // The easiest axis stands for all, so that friction never overshoots. The impulses that stop an
  // unknown mass are too vast to turn it by.
  const Vec3 inverse = bodies.isRigid(row) && inverseMass != 0
                           ? bodies.rigid().inverseMoments[bodies.rigidRowOf(row)]
                           : Vec3{};
  motions[index].rimInverseMass =
      members_[index].isSolid ? 1 : std::max({inverse.x, inverse.y, inverse.z}) * radius * radius;
}

void SolverBodies::readPlaces(const BodyArena& bodies, const Workers& workers) {
  workers.forEach(size(), kWorkPerMember, [&](std::size_t index) {
    Member& member = members_[index];
    const Vec3 position = bodies.positions()[member.row];
    const Vec3 velocity = bodies.velocities()[member.row];
    member.isWild = position - position != Vec3{} || !isTame(velocity);
    if (!member.isWild) places[index].position = position;
    motions[index].velocity = member.isWild ? Vec3{} : velocity;
  });
}

void SolverBodies::notePairs(std::span<const MemberPair> pairs, std::span<const MemberPair> parts,
                             std::span<const std::uint32_t> swamped) {
  for (const std::uint32_t index : engaged_)
    members_[index].squaredDeflection = members_[index].deflectedAt = 0;
  resizeAmply(engagements_, size());
  std::fill(engagements_.begin(), engagements_.end(), Engagement::None);
  for (const auto [a, b] : pairs) engagements_[a] = engagements_[b] = Engagement::ByPair;
  for (const std::uint32_t index : swamped) engagements_[index] = Engagement::ByPair;
  for (const MemberPair& part : parts) {
    for (const std::uint32_t index : {part.a, part.b}) {
      if (index < size()) engagements_[index] = Engagement::ByPair;
    }
  }
  listEngaged();
}

void SolverBodies::listEngaged() {
  resizeAmply(engaged_, size() + 1);
  std::size_t count = 0;
  for (std::uint32_t index = 0; index < size(); ++index) {
    engaged_[count] = index;
    count += isEngaged(index) ? 1 : 0;
  }
  engaged_.resize(count);
}

void SolverBodies::readEngagedMotions(const BodyArena& bodies, const Workers& workers) {
  resizeAmply(kicks, mayBounce_ ? size() : 0);
  workers.forEach(engaged_.size(), kWorkPerMember, [&](std::size_t rank) {
    const std::size_t index = engaged_[rank];
    Member& member = members_[index];
    Motion& motion = motions[index];
    Place& place = places[index];
    const double radius = member.radius;
    const Vec3 velocity = bodies.velocities()[member.row];
    const Vec3 rimVelocity = bodies.spinOf(member.row) * radius;
    member.isWild |= !isTame(velocity) || !isTame(rimVelocity);
    // With such a radius, its contacts are too far apart to act.
    place.radius = member.isWild ? -1e150 : radius;
    place.push = {};
    const Vec3 kick = member.isWild ? Vec3{} : velocity - motion.velocity;
    member.squaredKick = dot(kick, kick);
    if (mayBounce_) {
      const bool rests = std::fabs(dot(motion.velocity, kick)) < member.squaredKick * kRestingSpeed;
      kicks[index] = {
          .velocity = kick, .faintSpeed = calmSpeed(index) * kFaintHit, .borne = rests ? 1.0 : 0.0};
    }
    motion.velocity = member.isWild ? Vec3{} : velocity;
    motion.rimVelocity = member.isWild ? Vec3{} : rimVelocity;
  });
}

std::uint32_t SolverBodies::addLine() {
  ++addedLines_;
  resizeAmply(motions, firstColliderLine());
  resizeAmply(places, motions.size());
  return firstColliderLine() - 1;
}

void SolverBodies::resizeColliderLines(std::size_t count) {
  resizeAmply(motions, firstColliderLine() + count);
  resizeAmply(places, motions.size());
  if (mayBounce_) resizeAmply(kicks, motions.size());
}

bool SolverBodies::write(BodyArena& bodies, double h, std::size_t index) {
  Member& member = members_[index];
  const Motion& motion = motions[index];
  const Place& place = places[index];
  member.squaredDeflection = 0;
  member.deflectedAt = 0;
  if (member.isWild || member.isSoft) return true;

  if (motion.rimInverseMass != 0 && !member.isSolid) {
    RigidArena& rigid = bodies.editRigid();
    const std::size_t at = bodies.rigidRowOf(member.row);
    const Vec3 rimGain = motion.rimVelocity - rigid.spins[at] * place.radius;
    rigid.spins[at] += spinGain(rigid, at, rimGain * (place.radius / motion.rimInverseMass));
  }

  const Vec3 gain = motion.velocity - bodies.velocities()[member.row];
  member.isCoasting = gain == Vec3{};
  if (gain == Vec3{} && place.push == Vec3{}) return true;
  const Vec3 position = place.position + (place.push + motion.velocity * h);
  bodies.positions().set(member.row, position);
  bodies.velocities().set(member.row, motion.velocity);
  const Vec3 deflection = place.push + gain * h;
  member.squaredDeflection = dot(deflection, deflection) / (place.radius * place.radius);
  // A bounce pushes against the velocity that it adds, for as long as the ball took to get there.
  if (mayBounce_ && dot(place.push, gain) < 0) {
    member.deflectedAt = std::min(-dot(place.push, gain) / (dot(gain, gain) * h), 1.0);
  }
  return position - position == Vec3{};
}

void SolverBodies::write(BodyArena& bodies, double h, const Workers& workers, Overflow& earliest) {
  std::atomic<bool> overflowed = false;
  std::mutex mutex;
  squaredDeflection_ = 0;
  workers.forShares(engaged_.size(), 2 * kWorkPerMember, [&](std::size_t begin, std::size_t end) {
    double greatest = 0;
    for (const std::uint32_t index : engaged().subspan(begin, end - begin)) {
      if (!write(bodies, h, index)) overflowed = true;
      greatest = std::max(greatest, members_[index].squaredDeflection);
    }
    const std::scoped_lock lock(mutex);
    squaredDeflection_ = std::max(squaredDeflection_, greatest);
  });
  if (!overflowed) return;
  for (const Member& member : members_) reportIfNonFinite(bodies, member.row, earliest);
}

}  // namespace fieldstep::detail
