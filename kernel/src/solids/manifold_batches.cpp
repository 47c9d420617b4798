#include "kernel/src/solids/manifold_batches.h"

#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(ManifoldKernels, kManifoldKernels)

namespace {

static_assert(kManifoldPoints == Manifold::kMostPoints &&
              kManifoldPoints == KeptManifold::kMostPoints);

constexpr double kWorkPerManifoldBatch = 70;

/// Its first two points are the furthest apart, and the others lie to either side.
bool isNarrow(const KeptManifold& manifold, double size) {
  constexpr double kNarrow = 0.4;
  if (manifold.count != 4) return false;
  const Vec3 along = manifold.room[1].arm - manifold.room[0].arm;
  const double area =
      dot(cross(along, manifold.room[3].arm - manifold.room[2].arm), manifold.normal);
  return area * area < dot(along, along) * (size * size) * (kNarrow * kNarrow);
}

}  // namespace

void takePoints(const Manifold& found, Vec3 arm, double share, KeptManifold& kept) {
  kept.count = static_cast<std::uint32_t>(found.count);
  kept.normal = found.normal;
  kept.shift = found.shift;
  kept.friction = kept.rollingTorque = {};
  kept.twist = 0;
  for (std::size_t at = 0; at < found.count; ++at) {
    const auto [onA, gap] = found.room[at];
    const double between = gap + dot(found.shift, found.normal);
    kept.room[at] = {arm + onA - found.normal * (between * share), gap};
  }
}

void inheritLoads(const KeptManifold& old, KeptManifold& kept) {
  if (kept.count == 0 || old.count == 0 || !(dot(old.normal, kept.normal) > kSameManifold)) return;
  for (const KeptManifold::Point& point : old.points()) {
    if (point.load == 0) continue;
    const auto distance = [&](const KeptManifold::Point& heir) {
      return dot(heir.arm - point.arm, heir.arm - point.arm);
    };
    const std::span<KeptManifold::Point> heirs = kept.points();
    std::ranges::min_element(heirs, {}, distance)->load += point.load;
  }
  kept.friction += old.friction;
  kept.twist += old.twist;
  kept.rollingTorque += old.rollingTorque;
}

void restoreLoads(const ContactList& contacts, double size, KeptManifold& kept) {
  const ContactCursor::Key key{kept.idA, kept.idB, kept.colliderA, kept.colliderB};
  const auto touches = [&](const KeptManifold::Point& point) {
    return point.gap < size * 4 * kSlop;
  };
  const auto count = static_cast<double>(std::ranges::count_if(kept.points(), touches));
  if (count == 0) return;
  for (const Contact& contact : ContactCursor(contacts, key).find(key)) {
    const double load = dot(contact.force, kept.normal);
    if (!(dot(contact.normal, kept.normal) > 0.999 && load > 0)) continue;
    for (KeptManifold::Point& point : kept.points())
      point.load += touches(point) ? load / count : 0;
    kept.friction += contact.force - kept.normal * load;
  }
}

ManifoldBatches::ManifoldBatches(SolidBodies& solids, std::pmr::memory_resource& memory)
    : solids_(solids),
      colouring_(memory),
      manifolds_(memory),
      settings_(memory),
      seats_(memory),
      summaries_(memory),
      shapes_(memory),
      rows_(memory),
      rollings_(memory),
      tallies_(memory),
      flags_(memory) {}

void ManifoldBatches::clear() {
  colouring_.clear(solids_.solverBodies().spareLine());
  seated_ = 0;
  resistsRolling_ = false;
  summaries_.clear();
  seats_.clear();
}

std::uint32_t ManifoldBatches::add(std::uint32_t lineA, std::uint32_t lineB, std::size_t points) {
  if (manifolds_.size() == seats_.size()) manifolds_.emplace_back();
  if (settings_.size() == seats_.size()) settings_.emplace_back();
  summaries_.push_back({static_cast<std::uint8_t>(points)});
  seats_.push_back({.a = lineA, .b = lineB, .kind = static_cast<std::uint8_t>(points - 1)});
  return static_cast<std::uint32_t>(seats_.size() - 1);
}

std::size_t ManifoldBatches::seatNew(const Workers& workers) {
  const std::size_t first = std::exchange(seated_, seats_.size());
  const std::size_t old = colouring_.batchCount();
  colouring_.extend(std::span(seats_).subspan(first));

  const std::size_t room = std::max(colouring_.batchCount(), shapes_.size());
  resizeAllAmply(room, shapes_, rows_, rollings_, tallies_, flags_);
  // Every lane but those of each colour's last batch is about to be loaded.
  const BatchSides* sides = colouring_.sides();
  const std::uint32_t spare = solids_.solverBodies().spareLine() * kLineDoubles;
  workers.forEach(colouring_.batchCount() - old, 5, [&](std::size_t rank) {
    const std::size_t batch = old + rank;
    flags_[batch] = {};
    if (sides[batch].a[kBatchSize - 1] != spare) return;
    shapes_[batch] = {};
    rows_[batch] = {};
    rollings_[batch] = {};
    tallies_[batch] = {};
    for (BatchNumbers* ones :
         {&shapes_[batch].size, &rows_[batch].normal[1], &rows_[batch].tangent[0]})
      std::fill_n(*ones, kBatchSize, 1);
    for (ManifoldShapes::Point& point : shapes_[batch].points)
      std::fill_n(point.gap, kBatchSize, kInfinity);
  });
  for (std::size_t index = first; index < seats_.size(); ++index) makeRoomFor(index);
  return first;
}

void ManifoldBatches::makeRoomFor(std::size_t index) {
  std::uint8_t& points = flags_[seats_[index].slot.batch].points;
  points = std::max(points, summaries_[index].points);
}

void ManifoldBatches::load(std::size_t index, const Travel& a, const Travel& b) {
  const KeptManifold& manifold = manifolds_[index];
  const Setting& setting = settings_[index];
  const BatchSlot slot = seats_[index].slot;
  ManifoldShapes& shapes = shapes_[slot.batch];
  ManifoldRows& rows = rows_[slot.batch];
  ManifoldTally& tally = tallies_[slot.batch];
  const double h = solids_.h();
  const Vec3 normal = manifold.count != 0 ? manifold.normal : Vec3{0, 1, 0};
  const Vec3 tangent = perpendicularTo(normal);
  const Vec3 offset = hasFixedSide(index) ? Vec3{} : manifold.stance.offset + manifold.shift;

  slot.set(shapes.offset, offset);
  slot.of(shapes.size) = setting.size;
  slot.of(shapes.restitution) = setting.grip.restitution;
  Summary& summary = summaries_[index];
  summary.points = static_cast<std::uint8_t>(manifold.count);
  summary.isStacked = setting.mayStack && manifold.count > 1;
  // A ragdoll's chest is no tower, and its joints would turn it anyway.
  const Colouring::Seat& seat = seats_[index];
  const bool isTower = summary.isStacked && !solids_.hasJoints(seat.a) &&
                       (hasFixedSide(index) || !solids_.hasJoints(seat.b));
  slot.of(shapes.isTower) = isTower ? 1 : 0;
  slot.of(shapes.isNarrow) = isTower && isNarrow(manifold, setting.size) ? 1 : 0;
  if (setting.grip.rollingFriction > 0 && !resistsRolling_) resistsRolling_ = true;
  const double moved = dot(normal, a.shift - b.shift);
  const Vec3 tiltA = cross(normal, a.turn);
  const Vec3 tiltB = cross(normal, b.turn);
  for (std::size_t at = 0; at < kManifoldPoints; ++at) {
    const auto [arm, gap, load] =
        at < manifold.count ? manifold.room[at] : KeptManifold::Point{.gap = kInfinity};
    slot.set(shapes.points[at].arm, arm);
    slot.of(shapes.points[at].gap) = gap + (moved + (dot(arm, tiltA) - dot(arm + offset, tiltB)));
    slot.of(rows.points[at].impulse) = load * h;
  }
  slot.set(rows.normal, normal);
  slot.set(rows.tangent, tangent);
  slot.set(rows.frictionImpulse,
           Vec3{dot(manifold.friction, tangent), dot(manifold.friction, cross(normal, tangent)),
                manifold.twist} *
               h);
  slot.of(rows.sliding) = setting.grip.friction;
  slot.of(rows.sticking) = setting.grip.staticFriction;
  slot.of(rollings_[slot.batch].arm) = setting.grip.rollingFriction * setting.rollingRadius;
  slot.set(rollings_[slot.batch].impulse,
           setting.grip.rollingFriction > 0 ? manifold.rollingTorque * h : Vec3{});
  slot.of(tally.nearest) = kInfinity;
  slot.of(tally.pressed) = slot.of(tally.bounced) = 0;
}

void ManifoldBatches::load(std::size_t index) {
  const auto back = [&](std::uint32_t line) {
    const Travel& travel = solids_.travelOf(line);
    return Travel{.shift = -travel.shift, .turn = -travel.turn};
  };
  load(index, back(seats_[index].a), back(seats_[index].b));
}

void ManifoldBatches::unload(std::size_t index) {
  KeptManifold& manifold = manifolds_[index];
  if (manifold.count == 0) return;
  const BatchSlot slot = seats_[index].slot;
  const ManifoldRows& rows = rows_[slot.batch];
  ManifoldTally& tally = tallies_[slot.batch];
  double pressing = 0;
  Vec3 moment;
  for (std::size_t at = 0; at < manifold.count; ++at) {
    pressing += slot.of(rows.points[at].impulse);
    moment += manifold.room[at].arm * slot.of(rows.points[at].impulse);
  }
  // A blow's impulse is no guide to the next substep's.
  const bool isKept = slot.of(tally.bounced) == 0 && pressing < kMostKeptLoad * solids_.h();
  const double perSecond = isKept ? 1 / solids_.h() : 0;
  for (std::size_t at = 0; at < manifold.count; ++at)
    manifold.room[at].load = slot.of(rows.points[at].impulse) * perSecond;
  const Vec3 tangent = slot.of(rows.tangent);
  const Vec3 friction = slot.of(rows.frictionImpulse) * perSecond;
  manifold.friction = tangent * friction.x + cross(manifold.normal, tangent) * friction.y;
  manifold.twist = friction.z;
  manifold.rollingTorque =
      resistsRolling_ ? slot.of(rollings_[slot.batch].impulse) * perSecond : Vec3{};

  if (!(slot.of(tally.nearest) <= 0)) return;
  Setting& setting = settings_[index];
  const double pressed = std::exchange(slot.of(tally.pressed), 0);
  if (!std::exchange(summaries_[index].hasTouched, true) ||
      pressed * pressed >= dot(setting.pressed, setting.pressed)) {
    const KeptManifold::Point& first = manifold.room[0];
    const double between =
        hasFixedSide(index) ? first.gap + dot(manifold.shift, manifold.normal) : 0;
    setting.normal = manifold.normal;
    setting.point = setting.center + manifold.shift - manifold.normal * between +
                    (pressing > 0 ? moment / pressing : first.arm);
  }
  setting.pressed += manifold.normal * pressed;
}

Contact ManifoldBatches::contactOf(std::size_t index) const {
  const KeptManifold& manifold = manifolds_[index];
  const Setting& setting = settings_[index];
  Vec3 force = manifold.friction;
  for (const KeptManifold::Point& point : manifold.points()) force += manifold.normal * point.load;
  return {.idA = manifold.idA,
          .idB = manifold.idB,
          .a = manifold.a,
          .b = manifold.b,
          .colliderA = manifold.colliderA,
          .colliderB = manifold.colliderB,
          .normal = manifold.count != 0 ? manifold.normal : setting.normal,
          .force = force,
          .pressed = setting.pressed,
          .point = setting.point};
}

void ManifoldBatches::attach(const SolidLines& lines) {
  job_ = {lines,        colouring_.order(), colouring_.sides(), shapes_.data(),
          rows_.data(), rollings_.data(),   tallies_.data(),    flags_.data()};
}

void ManifoldBatches::addStages(Column<Stage>& stages, SolverPass pass) const {
  const auto add = [&](ContactPass ManifoldKernels::*own, double work = 1) {
    colouring_.addStages(stages, activeManifoldKernels().*own, scalar::kManifoldKernels.*own, &job_,
                         kWorkPerManifoldBatch * work);
  };
  if (pass == SolverPass::Prepare) return add(&ManifoldKernels::prepare, 3);
  if (pass == SolverPass::Aim) return;
  const bool isWarmStart = pass == SolverPass::WarmStart;
  if (isWarmStart && job_.lines.kicks != nullptr) {
    stages.push_back(colouring_.stageOfAll(activeManifoldKernels().passOnBounces, &job_,
                                           kWorkPerManifoldBatch / 3));
  }
  if (resistsRolling_)
    add(isWarmStart ? &ManifoldKernels::warmStartRolling : &ManifoldKernels::resistRolling);
  add(isWarmStart                 ? &ManifoldKernels::warmStart
      : pass == SolverPass::Relax ? &ManifoldKernels::relax
                                  : &ManifoldKernels::relaxAndRecord);
}

void ManifoldBatches::scaleImpulses(std::span<const double> shares, const Workers& workers) {
  workers.forEach(seats_.size(), 5, [&](std::size_t index) {
    const double share = shares[seats_[index].a];
    if (share == 1) return;
    const BatchSlot slot = seats_[index].slot;
    ManifoldRows& rows = rows_[slot.batch];
    for (ManifoldRows::Point& point : rows.points) slot.of(point.impulse) *= share;
    for (BatchNumbers& part : rows.frictionImpulse) slot.of(part) *= share;
    for (BatchNumbers& part : rollings_[slot.batch].impulse) slot.of(part) *= share;
  });
}

double ManifoldBatches::workOf(std::size_t index) const {
  const BatchSlot slot = seats_[index].slot;
  const ManifoldRows& rows = rows_[slot.batch];
  const Vec3 normal = slot.of(rows.normal);
  const Vec3 tangent = slot.of(rows.tangent);
  const Vec3 friction = slot.of(rows.frictionImpulse);
  Vec3 impulse = tangent * friction.x + cross(normal, tangent) * friction.y;
  Vec3 moment;
  for (std::size_t at = 0; at < 3; ++at)
    moment += slot.of(rows.friction[at].b) * friction.*kAxes[at];
  for (const ManifoldRows::Point& point : std::span(rows.points, manifolds_[index].count)) {
    impulse += normal * slot.of(point.impulse);
    moment += slot.of(point.levers.b) * slot.of(point.impulse);
  }
  const Motion& motion = solids_.solverBodies().motions[seats_[index].b];
  return dot(impulse, motion.velocity) + dot(moment, motion.rimVelocity);
}

void ManifoldBatches::appendRows(std::size_t index, std::vector<ConstraintRow>& rows) {
  const BatchSlot slot = seats_[index].slot;
  ManifoldRows& all = rows_[slot.batch];
  const Vec3 normal = slot.of(all.normal);
  for (std::size_t at = 0; at < manifolds_[index].count; ++at) {
    ManifoldRows::Point& point = all.points[at];
    rows.push_back({normal, slot.of(point.levers.a), slot.of(point.levers.b),
                    -slot.of(point.allowance), kInfinity, kInfinity,
                    slot.of(tallies_[slot.batch].lacks[at]), &slot.of(point.impulse)});
  }
  const Vec3 tangent = slot.of(all.tangent);
  const Vec3 directions[] = {tangent, cross(normal, tangent), {}};
  for (std::size_t at = 0; at < 3; ++at) {
    rows.push_back({.direction = directions[at],
                    .leverA = slot.of(all.friction[at].a),
                    .leverB = slot.of(all.friction[at].b),
                    .impulse = &slot.of(all.frictionImpulse[at])});
  }
}

void ManifoldBatches::notePressed(std::size_t index, double impulse) {
  const BatchSlot slot = seats_[index].slot;
  slot.of(tallies_[slot.batch].pressed) += impulse;
  if (impulse > 0) slot.of(tallies_[slot.batch].nearest) = 0;
}

}  // namespace fieldstep::detail
