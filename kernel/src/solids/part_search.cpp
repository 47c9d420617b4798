#include "kernel/src/solids/part_search.h"

#include "kernel/src/collision/swept_box.h"

namespace fieldstep::detail {
namespace {

/// As a share of its way: the room that a part has to change its velocity.
constexpr double kChangeOfWay = 0.25;

}  // namespace

PartSearch::PartSearch(const SolidBodies& solids, std::pmr::memory_resource& memory)
    : solids_(solids),
      rooms_(memory),
      boxes_(memory),
      spheres_(memory),
      kinds_(memory),
      neighbours_(memory),
      grid_(memory),
      counts_(memory),
      pairs_(memory) {}

void PartSearch::predict(std::size_t index, int substeps, double fall) {
  const SolidPart& part = solids_.parts()[index];
  const SolidBodies::PartMotion& motion = solids_.motionOf(index);
  const SolverBodies::Member& member = solids_.solverBodies()[solids_.memberOf(index)];
  const Vec3 way = motion.move * substeps;
  const double length = lengthOf(way);
  const double leeway =
      part.size * kSkin + std::min(fall, part.size) + length * kChangeOfWay +
      std::min(motion.swing * substeps * (1 + kChangeOfWay), motion.swing + part.shape.outerRadius);
  Room& room = rooms_[index];
  room = {{motion.ahead - motion.move, way}, leeway + (motion.swung - motion.swing)};

  Bounds bounds = part.placed().bounds();
  bounds.include({bounds.min + way, bounds.max + way});
  boxes_[index] = {widened(bounds, leeway), solids_.memberOf(index), part.traits.collisionGroups,
                   part.traits.collisionMask};
  const double radius = part.shape.outerRadius + length / 2 + leeway;
  const Vec3 center = part.position + way * 0.5;
  spheres_[index] = {center, radius};
  kinds_[index] = member.isSolid ? 0 : 1;
  if (member.isWild || !(sumOfMagnitudes(center) + radius < 1e150)) {
    spheres_[index] = {};
    room.leeway = kInfinity;
  }
}

void PartSearch::search(const WorldData& world, int substeps, const Workers& workers) {
  const SolverBodies& solverBodies = solids_.solverBodies();
  const PeriodicSpace& space = solverBodies.space;
  const std::size_t count = solverBodies.size() < 2 ? 0 : solids_.parts().size();
  resizeAmply(rooms_, count);
  resizeAmply(boxes_, count);
  resizeAmply(spheres_, count);
  resizeAmply(kinds_, count);
  if (count == 0) return pairs_.clear();
  const double seconds = solids_.h() * substeps;
  const double fall = lengthOf(world.ofStep.gravity) * seconds * seconds / 2;
  workers.forEach(count, 40, [&](std::size_t part) { predict(part, substeps, fall); });

  const auto meet = [&](MemberPair pair) {
    const Box& a = boxes_[pair.a];
    const Box& b = boxes_[pair.b];
    const BallGrid::Sphere& aroundA = spheres_[pair.a];
    const BallGrid::Sphere& aroundB = spheres_[pair.b];
    if (!space.wraps && !overlap(a.bounds, b.bounds)) return false;
    const Vec3 offset = space.shortest(aroundA.center - aroundB.center);
    const double radii = (aroundA.radius + aroundB.radius) * (1 - 1e-9);
    return dot(offset, offset) < radii * radii && aroundA.radius != 0 && aroundB.radius != 0 &&
           a.member != b.member && canMeet(a, b);
  };
  const auto moveOf = [&](std::size_t part) {
    return solids_.motionOf(part).move * world.ofStep.substeps;
  };
  if (neighbours_.update({spheres_, kinds_, false, space}, workers, moveOf))
    return neighbours_.select(workers, meet, pairs_);
  grid_.build(spheres_, space, kinds_);
  findPairsIn(grid_, count, false, workers, meet, found_);
  sortPairs(found_, count, workers, counts_, pairs_);
}

bool PartSearch::holds(const Workers& workers) const {
  std::atomic<bool> strayed = false;
  workers.forEach(rooms_.size(), 4, [&](std::size_t part) {
    const SolidBodies::PartMotion& motion = solids_.motionOf(part);
    const double left = rooms_[part].leeway - motion.swung;
    const Vec3 off = nearestOffset(rooms_[part].way, {motion.ahead});
    if (left < 0 || dot(off, off) > left * left) strayed = true;
  });
  return !strayed;
}

}  // namespace fieldstep::detail
