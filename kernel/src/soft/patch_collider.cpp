#include "kernel/src/soft/patch_collider.h"

#include <bit>

#include "kernel/src/soft/patch_run.h"
#include "kernel/src/soft/simd/plane_stop.h"

namespace fieldstep::detail {
namespace {

/// Iterations over the contact planes of a particle that has more than one.
constexpr int kCornerPasses = 3;

scalar::Real3 inLane(Vec3 v) { return {v.x, v.y, v.z}; }

}  // namespace

/// Collides one patch in one substep.
class PatchCollider::Pass {
 public:
  Pass(PatchCollider& scratch, const Scene& scene, double radius, PatchLog& log)
      : nearby_(scratch.nearby_),
        planes_(scratch.planes_),
        scene_(scene),
        radius_(radius),
        log_(log) {}

  void resolve(const SoftRoster::Patch& patch, const BallTraits& traits) {
    const SoftRoster& roster = scene_.roster;
    const bool hasPins = !roster.bodies[patch.body].pins.empty();
    std::uint32_t rows[kRunParticles];
    std::size_t count = 0;
    for (std::uint32_t place = patch.first; place < patch.end; ++place) {
      if (hasPins && (scene_.roles[roster.rows[place]] & SolverBodies::kHeld) != 0) continue;
      rows[count] = roster.rows[place];
      places_[count++] = place - patch.first;
    }
    if (count == 0) return;

    PatchRun run(scene_.bodies, {rows, count}, patch.isRun && count == patch.end - patch.first);
    const double reach = findNearby(run.measure(0), traits);
    if (nearby_.size() == 1 && nearby_.front().planeNormal != Vec3{}) {
      return resolveOnFloor(run, nearby_.front(), reach);
    }
    for (std::size_t at = 0; !nearby_.empty() && at < count; ++at) resolve(rows[at], places_[at]);
  }

 private:
  /// Lists nearby colliders. Returns how far from its end point a particle may have touched one.
  double findNearby(const RunExtent& ends, const BallTraits& traits) {
    const double reach = radius_ * (1 + kSkin) + std::sqrt(ends.squaredSpeed) * scene_.h;
    const Bounds bounds = widened({ends.min, ends.max}, reach);
    nearby_.clear();
    scene_.obstacles.forEach(
        [&](const Bounds& other) { return overlap(bounds, other); },
        [&](const Obstacle& one) {
          if (one.contact().sensor || !canMeet(traits, one.contact())) return;
          const Vec3 normal = one.movement == nullptr ? one.planeNormal() : Vec3{};
          if (liesInFront(bounds, one.collider->query.pose.position, normal)) return;
          nearby_.push_back({one, gripBetween(traits, traitsOf(one.contact(), {})), normal});
        });
    return reach;
  }

  /// The commonest case by far: one plane that stands still.
  void resolveOnFloor(PatchRun& run, const Nearby& floor, double reach) {
    const Vec3 normal = floor.planeNormal;
    const PlacedCollider& collider = *floor.obstacle.collider;
    FloorContacts contacts;
    run.stopAtFloor({collider.query.pose.position, normal, floor.grip.friction,
                     floor.grip.staticFriction, radius_, reach, scene_.mostPush, scene_.h},
                    contacts);
    for (std::uint64_t left = contacts.touching; left != 0; left &= left - 1) {
      const int at = std::countr_zero(left);
      log(places_[at], collider, normal,
          {contacts.points[0][at], contacts.points[1][at], contacts.points[2][at]},
          normal * contacts.stopped[at]);
    }
  }

  bool isOutOfReach(const Nearby& nearby, const Path& path) const {
    const double reach = radius_ * (1 + kSkin);
    const PlacedCollider& collider = *nearby.obstacle.collider;
    if (nearby.planeNormal != Vec3{}) {
      const double height = dot(path.start - collider.query.pose.position, nearby.planeNormal);
      return std::min(height, height + dot(path.move, nearby.planeNormal)) > reach;
    }
    Bounds own{path.start, path.start};
    own.include(path.start + path.move);
    return nearby.obstacle.planeNormal() == Vec3{} &&
           !overlap(widened(own, reach), collider.bounds);
  }

  void findPlanes(const Path& path) {
    const double skin = radius_ * kSkin;
    planes_.clear();
    for (std::uint32_t index = 0; index < nearby_.size(); ++index) {
      const Nearby& nearby = nearby_[index];
      if (isOutOfReach(nearby, path)) continue;
      RelativePath(path, nearby.obstacle, skin)
          .forEachContactPlane(skin, [&](const ContactPlane& one) {
            planes_.push_back({one, nearby.obstacle, index});
            log_.footing.isCarried |= nearby.obstacle.movement != nullptr;
          });
    }
    planes_.resize(choosePlanes(planes_, radius_));
  }

  void resolve(std::size_t row, std::uint32_t place) {
    const MutableVec3View positions = scene_.bodies.positions();
    const MutableVec3View velocities = scene_.bodies.velocities();
    const Vec3 wanted = velocities[row] * scene_.h;
    findPlanes({positions[row] - wanted, wanted, radius_});
    if (planes_.empty()) return;

    Vec3 move = wanted;
    Vec3 push;
    for (int pass = 0; pass < (planes_.size() == 1 ? 1 : kCornerPasses); ++pass) {
      for (std::size_t colour = 0; colour < FixedContacts::kMostPlanes; ++colour) {
        const auto plane = std::find_if(planes_.begin(), planes_.end(),
                                        [&](const auto& one) { return one.colour == colour; });
        if (plane == planes_.end()) break;
        const Movement* movement = plane->obstacle.movement;
        const Vec3 relative =
            movement != nullptr ? move - movement->alongSurface(plane->point, plane->normal) : move;
        const Grip& grip = nearby_[plane->owner].grip;
        const auto [change, stopped] =
            scalar::stopAtPlane(inLane(relative), inLane(plane->normal), plane->gap, grip.friction,
                                grip.staticFriction);
        move += Vec3{change.x, change.y, change.z};
        plane->load += plane->normal * stopped;
        const double depth = -radius_ * kSlop - (plane->gap + dot(plane->normal, push));
        if (depth > 0) push += plane->normal * depth;
      }
    }
    const double most = scene_.mostPush;
    if (dot(push, push) > most * most) push = push * (most / lengthOf(push));
    positions.set(row, positions[row] + ((move - wanted) + push));
    velocities.set(row, velocities[row] + (move - wanted) * (1 / scene_.h));
    for (const auto& plane : planes_) {
      if (plane.load == Vec3{} && plane.gap > radius_ * kSlop) continue;
      log(place, *plane.obstacle.collider, plane.normal, plane.point, plane.load);
    }
  }

  /// Records a contact. Calls must come in the order of Press::key.
  FIELDSTEP_INLINE void log(std::uint32_t place, const PlacedCollider& collider, Vec3 normal,
                            Vec3 point, Vec3 stopped) {
    log_.footing.isSupported |= stopped != Vec3{};
    const auto key = std::tuple(place, collider.bodyId, collider.index);
    std::vector<Press>& presses = log_.presses;
    while (next_ != presses.end() && next_->key() < key) ++next_;
    if (next_ != presses.end() && next_->key() == key) {
      next_->stopped += stopped;
    } else {
      next_ = presses.insert(
          next_, {place, collider.index, collider.bodyId, stopped, collider.body, normal, point});
    }
  }

  std::vector<Nearby>& nearby_;
  std::vector<FixedContacts::Constraint>& planes_;
  const Scene& scene_;
  double radius_;
  PatchLog& log_;
  std::vector<Press>::iterator next_ = log_.presses.begin();
  std::uint32_t places_[kRunParticles];  // Of the particles that no pin holds.
};

void PatchCollider::resolve(const Scene& scene, const SoftRoster::Patch& patch, PatchLog& log) {
  log.footing = {};
  const std::size_t row = scene.roster.rows[patch.first];
  const BallTraits& traits = scene.bodies.ballTraits()[row];
  if (!scene.bodies.isBall(row) || traits.sensor) return;
  Pass(*this, scene, scene.bodies.radii()[row], log).resolve(patch, traits);
}

}  // namespace fieldstep::detail
