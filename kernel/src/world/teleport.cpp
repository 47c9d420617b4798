#include "kernel/src/world/teleport.h"

#include <algorithm>
#include <map>

#include "geometry/src/bounds.h"
#include "geometry/src/convex_parts.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/soft/soft_pins.h"
#include "kernel/src/world/editing.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;

namespace {

/// A move of more than this share of a soft body's size is a jump.
constexpr double kJumpShare = 0.5;

bool staysFinite(const BodyArena& bodies, std::span<const BodyHandle> moved,
                 const RigidMove& move) {
  return std::all_of(moved.begin(), moved.end(), [&](BodyHandle body) {
    const std::size_t row = bodies.rowOf(body);
    return isFinite(move(bodies.positions()[row])) &&
           isFinite(rotated(move.rotation, bodies.velocities()[row])) &&
           isFinite(rotated(move.rotation, bodies.spinOf(row)));
  });
}

void moveRigidly(WorldState& world, std::span<const BodyHandle> moved, const RigidMove& move) {
  BodyArena& bodies = world.bodies;
  for (const BodyHandle body : moved) {
    movingBody(world, body, [&] {
      const std::size_t row = bodies.rowOf(body);
      bodies.positions().set(row, move(bodies.positions()[row]));
      bodies.notePlaced(row);
      bodies.velocities().set(row, rotated(move.rotation, bodies.velocities()[row]));
      if (!bodies.isRigid(row)) return;
      RigidArena& rigid = bodies.editRigid();
      const std::size_t at = bodies.rigidRowOf(row);
      rigid.setRotation(at, composed(move.rotation, rigid.rotation(at)));
      rigid.spins[at] = rotated(move.rotation, rigid.spins[at]);
    });
    wake(bodies, body);
  }
}

/// Finds the riders of one move.
class RiderSearch {
 public:
  RiderSearch(const WorldState& world, BodyHandle carrier, const RigidMove& move)
      : world_(world), bodies_(world.bodies), list_(*world.soft), carrier_(carrier), move_(move) {}

  std::vector<BodyHandle> run() {
    std::vector<BodyHandle> riders;
    const Entry* last = nullptr;
    const auto& listed = list_.attachments;
    for (auto one = std::ranges::lower_bound(listed, std::pair(carrier_.index, std::uint64_t{0}));
         one->first == carrier_.index; ++one) {
      const Pin& pin = list_.pins[std::min(list_.firstPinFrom(one->second), list_.pins.size() - 1)];
      if (pin.body != carrier_ || &ownerOf(pin) == last) continue;
      last = &ownerOf(pin);
      const double reach = reachOf(*last);
      Gaps own;
      for (const Pin& each : list_.pinsOf(*last)) measure(each, own);
      const double leastJump = own.ifLeft <= reach && wouldBePassed(*last) ? 0 : reach;
      if (own.ifLeft <= leastJump) continue;
      if (isVisited_.empty()) prepare();
      if (isVisited_[indexOf(*last)]) continue;

      Gaps gaps;
      const std::vector<BodyHandle> group = gather(*last, gaps);
      // Whatever else holds the group keeps it back, unless that has made the same jump already.
      const bool goes = gaps.ifCarried <= reach && gaps.ifLeft > gaps.ifCarried + leastJump;
      if (goes && staysFinite(bodies_, group, move_))
        riders.insert(riders.end(), group.begin(), group.end());
    }
    return riders;
  }

 private:
  using Entry = SoftBodyList::Entry;

  /// m: the furthest that a held particle would be from its anchor, once the carrier has moved.
  struct Gaps {
    double ifLeft = 0;
    double ifCarried = 0;
  };

  const Entry& ownerOf(const Pin& pin) const {
    return list_.ownerOf(bodies_, bodies_.rowOf(pin.particle));
  }
  std::size_t indexOf(const Entry& entry) const { return &entry - list_.inOrder.data(); }
  bool holdsALoad(const Pin& pin) const {
    return pin.body != carrier_ && isOnDynamicBody(bodies_, pin);
  }

  /// m: the longest move that is no jump. It grows with the soft body's speed, so that a carrier
  /// which is posed in each frame can tow it ever faster.
  double reachOf(const Entry& entry) const {
    Bounds rest;
    for (const Vec3 point : entry.topology().points) rest.include(point);
    Vec3 sum;
    for (const BodyHandle particle : *entry.particles)
      sum += bodies_.velocities()[bodies_.rowOf(particle)];
    const double speed = lengthOf(sum) / static_cast<double>(entry.particles->size());
    return kJumpShare * lengthOf(rest.max - rest.min) + speed * world_.settings.dt;
  }

  /// Whether the move would leave a particle on the far side of one of the carrier's colliders,
  /// from where the soft body could never get back.
  bool wouldBePassed(const Entry& entry) const {
    const RigidMove back{move_.to, move_.from, inverseOf(move_.rotation)};
    bool isPassed = false;
    for (const Collider& collider : collidersOf(world_, carrier_)) {
      const std::size_t first = bodies_.rowOf(entry.particles->front());
      if (collider.contact.sensor || !canMeet(bodies_.ballTraits()[first], collider.contact))
        continue;
      const ShapeQuery shape = shapeQueryOf(collider, poseAt(bodies_, bodies_.rowOf(carrier_)));
      for (const BodyHandle particle : *entry.particles) {
        const Vec3 place = bodies_.positions()[bodies_.rowOf(particle)];
        const Vec3 from = pointInShape(shape, place);
        const Vec3 to = pointInShape(shape, back(place));
        Bounds way{from, from};
        way.include(to);
        forEachPart(
            shape, [&](const Bounds& part) { return overlap(way, part); },
            [&](const ConvexPart& part) {
              const PointProximity before = part.proximityTo(from);
              if (!(before.distance > 0 && before.distance < lengthOf(to - from))) return;
              const PointProximity after = part.proximityTo(to);
              isPassed |= dot(before.normal, after.normal) < 0 &&
                          before.distance + after.distance < lengthOf(to - from);
            });
      }
    }
    return isPassed;
  }

  void measure(const Pin& pin, Gaps& gaps) const {
    if (holdsALoad(pin)) return;
    const Vec3 particle = bodies_.positions()[bodies_.rowOf(pin.particle)];
    const Vec3 now = presentAnchorOf(bodies_, pin);
    const Vec3 anchor = pin.body == carrier_ ? move_(now) : now;
    gaps.ifLeft = std::max(gaps.ifLeft, lengthOf(anchor - particle));
    gaps.ifCarried = std::max(gaps.ifCarried, lengthOf(anchor - move_(particle)));
  }

  void prepare() {
    isVisited_.resize(list_.inOrder.size());
    for (const Pin& pin : list_.pins) {
      if (holdsALoad(pin)) holdersOfLoads_[pin.body.index].push_back(&ownerOf(pin));
    }
  }

  /// Its particles, the dynamic bodies that are attached to it, their other soft bodies, and so on.
  std::vector<BodyHandle> gather(const Entry& first, Gaps& gaps) {
    std::vector<BodyHandle> group;
    for (std::vector<const Entry*> waiting{&first}; !waiting.empty();) {
      const Entry& entry = *waiting.back();
      waiting.pop_back();
      if (isVisited_[indexOf(entry)]) continue;
      isVisited_[indexOf(entry)] = true;
      group.insert(group.end(), entry.particles->begin(), entry.particles->end());
      for (const Pin& pin : list_.pinsOf(entry)) {
        measure(pin, gaps);
        if (!holdsALoad(pin)) continue;
        const auto load = holdersOfLoads_.extract(pin.body.index);
        if (!load) continue;
        group.push_back(pin.body);
        waiting.insert(waiting.end(), load.mapped().begin(), load.mapped().end());
      }
    }
    return group;
  }

  const WorldState& world_;
  const BodyArena& bodies_;
  const SoftBodyList& list_;
  BodyHandle carrier_;
  RigidMove move_;
  std::vector<bool> isVisited_;  // By soft body.
  // By the slots of the dynamic bodies that no group has yet.
  std::map<std::uint32_t, std::vector<const Entry*>> holdersOfLoads_;
};

}  // namespace

Vec3 RigidMove::operator()(Vec3 point) const { return to + rotated(rotation, point - from); }

Riders::Riders(WorldState& world, BodyHandle carrier, Vec3 center,
               const std::optional<Quat>& rotation) {
  const BodyArena& bodies = world.bodies;
  const std::size_t row = bodies.rowOf(carrier);
  if (world.soft->pins.empty() || bodies.isSoft(row)) return;
  move_ = {bodies.positions()[row], center};
  if (rotation) {
    const Quat before = bodies.rigid().rotation(bodies.rigidRowOf(row));
    if (*rotation != before) move_.rotation = composed(*rotation, inverseOf(before));
  }
  if (world.soft->attachments.empty()) world.soft.edit().indexAttachments();
  bodies_ = RiderSearch(world, carrier, move_).run();
}

void Riders::follow(WorldState& world) const { moveRigidly(world, bodies_, move_); }

void World::teleport(SoftBodyHandle body, const Pose& move) {
  WorldState& world = edit();
  const SoftBodyList::Entry& entry = world.soft->inOrder[world.soft->indexOf(body)];
  SoftBodyList& list = world.soft.edit();
  const std::span<Pin> pins =
      std::span(list.pins).subspan(list.firstPinFrom(entry.firstId), list.pinsOf(entry).size());
  inStandardFloatMode([&] {
    const Pose checked = checkedPose(move);
    const RigidMove rigid{{}, checked.position, checked.rotation};
    const auto moved = [&](Pin pin) {
      if (pin.body) return pin;
      pin.point = rigid(pin.point);
      pin.velocity = rotated(rigid.rotation, pin.velocity);
      return pin;
    };
    const auto overflows = [&](const Pin& pin) {
      return !isFinite(moved(pin).point) || !isFinite(moved(pin).velocity);
    };
    if (!staysFinite(world.bodies, *entry.particles, rigid) ||
        std::any_of(pins.begin(), pins.end(), overflows)) {
      throw ParameterError("move", "must leave the soft body's particles and pins finite");
    }
    std::transform(pins.begin(), pins.end(), pins.begin(), moved);
    moveRigidly(world, *entry.particles, rigid);
  });
}

}  // namespace fieldstep
