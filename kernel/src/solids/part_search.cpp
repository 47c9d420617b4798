#include "kernel/src/solids/part_search.h"

#include "kernel/src/collision/swept_box.h"

namespace fieldstep::detail {
namespace {

/// As a share of its way: the room that a part has to change its velocity.
constexpr double kChangeOfWay = 0.25;
/// So few strays are tested against every part sooner than a grid is built.
constexpr std::size_t kMostScanned = 6;

}  // namespace

PartSearch::PartSearch(const SolidBodies& solids, std::pmr::memory_resource& memory)
    : solids_(solids),
      rooms_(memory),
      boxes_(memory),
      spheres_(memory),
      kinds_(memory),
      isStray_(memory),
      neighbours_(memory),
      grid_(memory),
      counts_(memory),
      strays_(memory),
      pairs_(memory),
      fresh_(memory) {}

void PartSearch::predict(const WorldData& world, std::size_t index, int substeps) {
  const double seconds = solids_.h() * substeps;
  const double fall = lengthOf(world.ofStep.gravity) * seconds * seconds / 2;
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

bool PartSearch::meet(MemberPair pair) const {
  const PeriodicSpace& space = solids_.solverBodies().space;
  const Box& a = boxes_[pair.a];
  const Box& b = boxes_[pair.b];
  const BallGrid::Sphere& aroundA = spheres_[pair.a];
  const BallGrid::Sphere& aroundB = spheres_[pair.b];
  if (!space.wraps && !overlap(a.bounds, b.bounds)) return false;
  const Vec3 offset = space.shortest(aroundA.center - aroundB.center);
  const double radii = (aroundA.radius + aroundB.radius) * (1 - 1e-9);
  return dot(offset, offset) < radii * radii && aroundA.radius != 0 && aroundB.radius != 0 &&
         a.member != b.member && (kinds_[pair.a] & kinds_[pair.b]) == 0 && canMeet(a, b);
}

void PartSearch::search(const WorldData& world, int substeps, const Workers& workers) {
  const PeriodicSpace& space = solids_.solverBodies().space;
  const std::size_t count = solids_.solverBodies().size() < 2 ? 0 : solids_.parts().size();
  resizeAllAmply(count, rooms_, boxes_, spheres_, kinds_, isStray_);
  isFirst_ = true;
  if (count == 0) return pairs_.clear();
  workers.forEach(count, 40, [&](std::size_t part) { predict(world, part, substeps); });

  const auto meets = [&](MemberPair pair) { return meet(pair); };
  const auto moveOf = [&](std::size_t part) {
    return solids_.motionOf(part).move * world.ofStep.substeps;
  };
  if (neighbours_.update({spheres_, kinds_, false, space}, workers, moveOf))
    return neighbours_.select(workers, meets, pairs_);
  grid_.build(spheres_, space, kinds_);
  findPairsIn(grid_, count, false, workers, meets, found_);
  sortPairs(found_, count, workers, counts_, pairs_);
}

bool PartSearch::strays(std::size_t index) const {
  const SolidBodies::PartMotion& motion = solids_.motionOf(index);
  const Room& room = rooms_[index];
  const double left = room.leeway - motion.swung;
  const auto isBeyond = [&](Vec3 off) { return dot(off, off) > left * left; };
  return left < 0 || (isBeyond(room.way.start - motion.ahead) &&
                      isBeyond(nearestOffset(room.way, {motion.ahead})));
}

void PartSearch::followStrays(const WorldData& world, int substeps, const Workers& workers) {
  isFirst_ = false;
  fresh_.clear();
  workers.forEach(rooms_.size(), 4, [&](std::size_t part) {
    isStray_[part] = strays(part) ? 1 : 0;
    if (isStray_[part] != 0) predict(world, part, substeps);
  });
  strays_.clear();
  strays_.reserve(isStray_.capacity());
  for (std::uint32_t part = 0; part < isStray_.size(); ++part) {
    if (isStray_[part] != 0) strays_.push_back(part);
  }
  if (strays_.empty()) return;

  const bool scansAll = strays_.size() <= kMostScanned;
  if (!scansAll) grid_.build(spheres_, solids_.solverBodies().space, kinds_);
  const auto search = [&](std::size_t begin, std::size_t end, std::vector<MemberPair>& found) {
    for (const std::uint32_t one : std::span(strays_).subspan(begin, end - begin)) {
      const auto consider = [&](std::uint32_t other) {
        const MemberPair pair{std::min(one, other), std::max(one, other)};
        if ((isStray_[other] == 0 || one < other) && meet(pair) &&
            !std::binary_search(pairs_.begin(), pairs_.end(), pair))
          found.push_back(pair);
        return true;
      };
      if (!scansAll) grid_.forEachNear(spheres_[one], consider);
      for (std::uint32_t other = 0; scansAll && other < boxes_.size(); ++other) consider(other);
    }
  };
  found_.produce(workers, strays_.size(), 120, search);
  found_.forEach([&](MemberPair pair) { fresh_.push_back(pair); });
  std::sort(fresh_.begin(), fresh_.end());
  mergeInto(pairs_, fresh_, std::less());
}

}  // namespace fieldstep::detail
