#include "kernel/src/soft/bearings.h"

#include "kernel/src/contacts/contact_batches.h"
#include "kernel/src/motion/rigid_step.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

// These bound what a cloth on a large pile costs.
constexpr std::uint8_t kMostTieRounds = 12;
/// Beyond as many as there are guests.
constexpr std::size_t kSpareBystanders = 24;

double loadOf(const KeptManifold& manifold) {
  double load = 0;
  for (const KeptManifold::Point& point : manifold.points()) load += point.load;
  return load;
}

class BearingWriter {
 public:
  BearingWriter(const WorldData& world, const GuestTie& tie, SoftGuest* a, SoftGuest* b,
                Column<Bearing>& bearings)
      : world_(world), bodies_(world.bodies), tie_(tie), a_(a), b_(b), bearings_(bearings) {}

  void write(const KeptManifold& manifold) {
    const Vec3 normal = manifold.normal;
    const Vec3 offset = b_ != nullptr ? manifold.stance.offset + manifold.shift
                                      : centerOf(tie_.a) - centerOf(tie_.b);
    const double load = loadOf(manifold);
    const auto shareOf = [&](const KeptManifold::Point& point) {
      return load > 0 ? point.load / load : 1.0 / manifold.count;
    };
    Vec3 middle;
    for (const KeptManifold::Point& point : manifold.points()) {
      Bearing& bearing = addAlong(normal, point.arm, point.arm + offset, normal * point.load);
      bearing.least = 0;
      bearing.isPoint = true;
      bearing.opensManifold = &point == manifold.room;
      bearing.keptGap = point.load > 0 ? 0 : point.gap;
      middle += point.arm * shareOf(point);
    }

    const double friction =
        gripBetween(traitsAt(tie_.a, manifold.colliderA), traitsAt(tie_.b, manifold.colliderB))
            .staticFriction;
    if (friction == 0) return;
    const Vec3 drag = across(manifold.friction, normal);
    const Vec3 tangent = lengthOf(drag) > 0 ? drag / lengthOf(drag) : perpendicularTo(normal);
    for (const Vec3 direction : {tangent, cross(normal, tangent)})
      addAlong(direction, middle, middle + offset, manifold.friction).friction = friction;
    double radius = 0;
    for (const KeptManifold::Point& point : manifold.points())
      radius += lengthOf(across(point.arm - middle, normal)) * shareOf(point);
    if (radius > 0)
      addAbout(normal, normal * (manifold.twist * radius)).friction = friction * radius;
  }

  void write(const JointList::Entry& entry) {
    const Joint& joint = entry.definition;
    const Pose a = frameOf(tie_.a, entry.frameA);
    const Pose b = frameOf(tie_.b, entry.frameB);
    const Vec3 armA = a.position - centerOf(tie_.a);
    const Vec3 armB = b.position - centerOf(tie_.b);
    const Vec3 force = entry.history.force;
    const Vec3 torque = entry.history.torque;
    if (const auto [shortest, longest] = entry.lengths(); longest != 0) {
      const Vec3 line = a.position - b.position;
      if (!(lengthOf(line) > 0) || (shortest != longest && force == Vec3{})) return;
      const double length = std::copysign(lengthOf(line), dot(line, force));
      addAlong(line / length, armA, armB, force).least = shortest == longest ? -kInfinity : 0;
      return;
    }

    const Mat3 axes = axesOf(a.rotation);
    const std::size_t first = bearings_.size();
    for (const Vec3 axis : {axes.x, axes.y, axes.z}) addAlong(axis, armA, armB, force);
    Vec3 ofLimits = torque;
    if (joint.kind != JointKind::Ball) {
      for (const Vec3 axis : {axes.x, axes.y}) addAbout(axis, torque);
      ofLimits = axes.z * dot(axes.z, torque);
    }
    if (joint.kind == JointKind::Fixed) addAbout(axes.z, torque);
    decouple(std::span(bearings_).subspan(first));
    const bool hasLimits = joint.minAngle || joint.maxAngle || joint.coneAngle;
    if (hasLimits && lengthOf(ofLimits) > joint.maxMotorTorque * 1.001) {
      addAbout(ofLimits / lengthOf(ofLimits), torque).least = 0;
    } else if (joint.maxMotorTorque != 0) {
      Bearing& motor = addAbout(axes.z, torque);
      motor.ownRate -= joint.motorSpeed;
      motor.least = -joint.maxMotorTorque;
      motor.most = joint.maxMotorTorque;
    }
  }

 private:
  Vec3 centerOf(BodyHandle body) const {
    return body ? bodies_.positions()[bodies_.rowOf(body)] : Vec3{};
  }
  Pose frameOf(BodyHandle body, const Pose& local) const {
    return body ? composed(poseAt(bodies_, bodies_.rowOf(body)), local) : local;
  }
  BallTraits traitsAt(BodyHandle body, std::uint32_t collider) const {
    const std::span<const Collider> colliders = collidersOf(world_, body);
    return collider < colliders.size() ? traitsOf(colliders[collider].contact, {})
                                       : bodies_.ballTraits()[bodies_.rowOf(body)];
  }

  /// The rate that a unit impulse of one gives the other.
  double couplingOf(const Bearing& one, const Bearing& other) const {
    double sum = 0;
    for (const auto end : {&Bearing::a, &Bearing::b}) {
      if ((one.*end).guest == nullptr) continue;
      const std::size_t row = (one.*end).guest->row;
      sum += dot(one.direction, other.direction) * bodies_.inverseMasses()[row] +
             dot((one.*end).lever,
                 spinGain(bodies_.rigid(), bodies_.rigidRowOf(row), (other.*end).lever));
    }
    return sum;
  }

  /// Mixes those without bounds so that none disturbs another, and one pass solves them all.
  void decouple(std::span<Bearing> all) const {
    constexpr double kRounding = 1e-12;
    for (std::size_t at = 1; at < all.size(); ++at) {
      Bearing& later = all[at];
      const double whole = couplingOf(later, later);
      for (Bearing& earlier : all.first(at)) {
        const double own = couplingOf(earlier, earlier);
        if (!(own > 0)) continue;
        const double share = couplingOf(earlier, later) / own;
        later.direction -= earlier.direction * share;
        later.a.lever -= earlier.a.lever * share;
        later.b.lever -= earlier.b.lever * share;
        later.ownRate -= earlier.ownRate * share;
        earlier.keptForce += later.keptForce * share;
      }
      // With locked axes, it may hold nothing that the others do not.
      if (!(couplingOf(later, later) > whole * kRounding))
        later = {.a = {later.a.guest}, .b = {later.b.guest}};
    }
  }

  Bearing& add(Vec3 direction, Vec3 leverA, Vec3 leverB, double force) {
    const auto rateOf = [&](BodyHandle body, const SoftGuest* guest, Vec3 lever) {
      if (!body || guest != nullptr) return 0.0;
      const std::size_t row = bodies_.rowOf(body);
      return dot(direction, bodies_.velocities()[row]) + dot(lever, bodies_.spinOf(row));
    };
    return bearings_.emplace_back(
        Bearing{.direction = direction,
                .a = {a_, leverA},
                .b = {b_, leverB},
                .ownRate = rateOf(tie_.a, a_, leverA) - rateOf(tie_.b, b_, leverB),
                .keptForce = force});
  }
  Bearing& addAlong(Vec3 direction, Vec3 armA, Vec3 armB, Vec3 force) {
    return add(direction, cross(armA, direction), cross(armB, direction), dot(force, direction));
  }
  Bearing& addAbout(Vec3 axis, Vec3 torque) { return add({}, axis, axis, dot(torque, axis)); }

  const WorldData& world_;
  const BodyArena& bodies_;
  const GuestTie& tie_;
  SoftGuest* a_;
  SoftGuest* b_;
  Column<Bearing>& bearings_;
};

}  // namespace

void GuestTies::clear() {
  for (const std::uint32_t row : rows_) rounds_[row] = 0;
  rows_.clear();
  ties_.clear();
}

void GuestTies::addGuest(const BodyArena& bodies, std::size_t row) {
  resizeAmply(rounds_, std::max(rounds_.size(), bodies.awakeCount()));
  add(row, 1);
}

void GuestTies::add(std::size_t row, std::uint8_t round) {
  if (rounds_[row] != 0) return;
  rows_.push_back(static_cast<std::uint32_t>(row));
  rounds_[row] = round;
}

std::uint8_t GuestTies::roundOf(const BodyArena& bodies, BodyHandle body) const {
  if (!bodies.contains(body)) return 0;
  const std::size_t row = bodies.rowOfSlot(body.index);
  return row < bodies.awakeCount() ? rounds_[row] : 0;
}

void GuestTies::find(const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  const std::size_t most = 2 * rows_.size() + kSpareBystanders;
  std::size_t done = 0;
  for (std::uint8_t round = 1;
       round <= kMostTieRounds && done < rows_.size() && rows_.size() < most; ++round) {
    const auto invite = [&](BodyHandle body) {
      if (bodies.contains(body) && bodies.rowOf(body) < bodies.awakeCount())
        add(bodies.rowOf(body), static_cast<std::uint8_t>(round + 1));
    };
    for (const std::size_t end = rows_.size(); done < end; ++done) {
      const BodyHandle body = bodies.handleAt(rows_[done]);
      world.joints->forEachOf(body,
                              [&](const JointList::Entry& one) { invite(one.partnerOf(body)); });
    }
    for (const KeptManifold& one : world.contacts->pairManifolds) {
      if (roundOf(bodies, one.a) == round && loadOf(one) > 0) invite(one.b);
      if (roundOf(bodies, one.b) == round && loadOf(one) > 0) invite(one.a);
    }
  }
  listTies(world);
}

void GuestTies::listTies(const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  const auto isGuest = [&](BodyHandle body) { return roundOf(bodies, body) != 0; };
  for (const std::uint32_t row : rows_) {
    const BodyHandle body = bodies.handleAt(row);
    world.joints->forEachOf(body, [&](const JointList::Entry& one) {
      const Joint& joint = one.definition;
      if (body == joint.a || !isGuest(joint.a)) ties_.push_back({joint.a, joint.b, nullptr, &one});
    });
  }
  const auto consider = [&](const KeptManifold& one, bool holds) {
    if (holds && one.count != 0 && bodies.contains(one.a) && bodies.contains(one.b))
      ties_.push_back({one.a, one.b, &one});
  };
  for (const KeptManifold& one : world.contacts->pairManifolds)
    consider(one, isGuest(one.a) == isGuest(one.b) ? isGuest(one.a) : loadOf(one) > 0);
  for (const KeptManifold& one : world.contacts->surfaceManifolds)
    consider(one, isGuest(one.a) && !isGuest(one.b));
}

void appendBearings(const WorldData& world, const GuestTie& tie, SoftGuest* a, SoftGuest* b,
                    Column<Bearing>& bearings) {
  // Against a pin, which closes its whole gap in each cycle, warm-started forces would swing ever
  // wider.
  const auto isAttached = [](const SoftGuest* guest) {
    return guest != nullptr && guest->isAttached;
  };
  if (isAttached(a) || isAttached(b)) return;
  BearingWriter writer(world, tie, a, b, bearings);
  tie.manifold != nullptr ? writer.write(*tie.manifold) : writer.write(*tie.joint);
}

void realignBearings(const WorldData& world, const GuestTie& tie, std::span<Bearing> bearings,
                     Column<Bearing>& scratch) {
  scratch.clear();
  appendBearings(world, tie, bearings.front().a.guest, bearings.front().b.guest, scratch);
  for (std::size_t at = 0; at < bearings.size(); ++at) {
    if (at >= scratch.size())
      scratch.push_back({.a = {bearings[at].a.guest}, .b = {bearings[at].b.guest}});
    scratch[at].keptForce = bearings[at].keptForce;
    bearings[at] = scratch[at];
  }
}

double Bearing::rate() const {
  const auto rateOf = [&](const End& end) {
    if (end.guest == nullptr) return 0.0;
    return dot(direction, end.guest->node().velocity(0)) + dot(end.lever, end.guest->spin);
  };
  return ownRate + rateOf(a) - rateOf(b);
}

void Bearing::apply(double impulse, double h) const {
  if (impulse == 0) return;
  if (a.guest != nullptr) a.guest->bear(direction * impulse, a.spinGain * impulse, h);
  if (b.guest != nullptr) b.guest->bear(direction * -impulse, b.spinGain * -impulse, h);
}

void startBearings(std::span<Bearing> bearings, double substep) {
  for (Bearing& bearing : bearings) {
    double inverseMass = 0;
    for (Bearing::End* end : {&bearing.a, &bearing.b}) {
      if (end->guest == nullptr) continue;
      end->spinGain = end->guest->spinGain(end->lever);
      inverseMass += dot(bearing.direction, bearing.direction) * end->guest->node().inverseMass(0) +
                     dot(end->lever, end->spinGain);
    }
    bearing.mass = inverseMass > 0 ? 1 / inverseMass : 0;
    bearing.force = bearing.keptForce;
    // The contact solver has moved them at the velocities that they now have, and those stand.
    const double rate = bearing.rate();
    if (bearing.isPoint) bearing.gap = bearing.keptGap + (bearing.hasRun ? rate * substep : 0);
    const bool isBounded = bearing.friction != 0 || bearing.most != kInfinity;
    bearing.leeway = isBounded            ? 0
                     : bearing.least == 0 ? std::max({-rate, bearing.gap / substep, 0.0})
                                          : -rate;
  }
}

void warmStartBearings(std::span<const Bearing> bearings, double h) {
  for (const Bearing& bearing : bearings) bearing.apply(bearing.force * h, h);
}

void solveBearings(std::span<Bearing> bearings, double h) {
  const double inverseH = 1 / h;
  const auto solve = [&](Bearing& bearing) {
    const double rate = bearing.rate() + bearing.leeway;
    const double force =
        std::clamp(bearing.force - rate * bearing.mass * inverseH, bearing.least, bearing.most);
    bearing.apply((force - std::exchange(bearing.force, force)) * h, h);
  };
  double load = 0;
  for (Bearing& bearing : bearings) {
    if (bearing.opensManifold) load = 0;
    if (bearing.friction != 0) bearing.least = -(bearing.most = bearing.friction * load);
    solve(bearing);
    if (bearing.isPoint) load += bearing.force;
  }
  // Passes that all went one way would feed a vibration, through the warm start.
  std::for_each(bearings.rbegin(), bearings.rend(), solve);
}

void keepBearings(std::span<Bearing> bearings) {
  for (Bearing& bearing : bearings) {
    bearing.keptForce = bearing.force;
    bearing.keptGap = bearing.gap;
    bearing.hasRun = true;
  }
}

}  // namespace fieldstep::detail
