#include "kernel/src/soft/soft_colliding.h"

#include "kernel/src/contacts/in_order.h"

namespace fieldstep::detail {
namespace {

/// Over the planes of a particle that has several.
constexpr int kCornerPasses = 3;

/// Takes from `move` what would cross a plane, and what friction then stops. `relative` is the move
/// as the plane sees it.
double stopAtPlane(Vec3 normal, double gap, const Grip& grip, Vec3 relative, Vec3& move) {
  const double closing = -dot(relative, normal);
  const double excess = closing - std::max(gap, 0.0);
  if (!(excess > 0)) return 0;
  const Vec3 slip = relative + normal * closing;
  const double limit = grip.staticFriction * excess;
  const double share =
      dot(slip, slip) > limit * limit ? grip.friction * excess / lengthOf(slip) : 1;
  move += normal * excess - slip * share;
  return excess;
}

}  // namespace

class SoftColliding::PatchResolver {
 public:
  PatchResolver(BodyArena& bodies, const WorldSettings& settings, Scratch& scratch)
      : bodies_(bodies),
        scratch_(scratch),
        h_(settings.dt / settings.substeps),
        inverseH_(1 / h_),
        mostPush_(settings.contacts.maxSeparationSpeed * h_) {}

  Footing resolve(std::span<const std::uint32_t> rows, std::span<const std::uint8_t> roles,
                  const Obstacles& obstacles) {
    footing_ = {};
    const BallTraits& traits = bodies_.ballTraits()[rows.front()];
    if (!bodies_.isBall(rows.front()) || traits.sensor) return footing_;
    radius_ = bodies_.radii()[rows.front()];
    findNearby(rows, traits, obstacles);
    if (scratch_.nearby.size() == 1 && scratch_.nearby.front().planeNormal != Vec3{}) {
      resolveOnFloor(rows, roles, scratch_.nearby.front());
      return footing_;
    }
    for (std::size_t at = 0; !scratch_.nearby.empty() && at < rows.size(); ++at) {
      if ((roles[rows[at]] & Crowd::kHeld) == 0) resolve(rows[at]);
    }
    return footing_;
  }

 private:
  void findNearby(std::span<const std::uint32_t> rows, const BallTraits& traits,
                  const Obstacles& obstacles) {
    const Vec3View positions = bodies_.positions();
    const Vec3View velocities = bodies_.velocities();
    Bounds ends;
    double squaredSpeed = 0;
    for (const std::uint32_t row : rows) {
      ends.include(positions[row]);
      squaredSpeed = std::max(squaredSpeed, dot(velocities[row], velocities[row]));
    }
    reach_ = radius_ * (1 + kSkin) + std::sqrt(squaredSpeed) * h_;
    const Bounds bounds = widened(ends, reach_);
    scratch_.nearby.clear();
    obstacles.forEach([&](const Bounds& other) { return overlap(bounds, other); },
                      [&](const Obstacle& one) {
                        if (one.contact().sensor || !canMeet(traits, one.contact())) return;
                        const Vec3 normal = one.movement == nullptr ? one.planeNormal() : Vec3{};
                        if (liesInFront(bounds, one.collider->query.pose.position, normal)) return;
                        scratch_.nearby.push_back(
                            {one, gripBetween(traits, traitsOf(one.contact(), {})), normal});
                      });
  }

  /// The commonest case by far: one plane that stands still.
  void resolveOnFloor(std::span<const std::uint32_t> rows, std::span<const std::uint8_t> roles,
                      const Nearby floor) {
    const Vec3 normal = floor.planeNormal;
    const Vec3 origin = floor.obstacle.collider->query.pose.position;
    const double reach = reach_;
    const Vec3View positions = bodies_.positions();
    for (const std::uint32_t row : rows) {
      const double height = dot(positions[row] - origin, normal);
      if (!(height <= reach) || (roles[row] & Crowd::kHeld) != 0) continue;
      const Vec3 wanted = bodies_.velocities()[row] * h_;
      const double gap = (height - dot(wanted, normal)) - radius_;
      Vec3 move = wanted;
      const double stopped = stopAtPlane(normal, gap, floor.grip, wanted, move);
      log(row, floor.obstacle, {normal, positions[row] - normal * height, gap}, normal * stopped);
      correct(row, move - wanted, normal * std::clamp(-radius_ * kSlop - gap, 0.0, mostPush_));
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

  void resolve(std::size_t row) {
    const Vec3 wanted = bodies_.velocities()[row] * h_;
    const Path path{bodies_.positions()[row] - wanted, wanted, radius_};
    const double skin = radius_ * kSkin;
    auto& planes = scratch_.planes;
    planes.clear();
    for (std::uint32_t index = 0; index < scratch_.nearby.size(); ++index) {
      const Nearby& nearby = scratch_.nearby[index];
      if (isOutOfReach(nearby, path)) continue;
      RelativePath(path, nearby.obstacle, skin).forEachEncounter(skin, [&](const Encounter& one) {
        planes.push_back({one, nearby.obstacle, index});
      });
    }
    if (planes.empty()) return;
    for (const auto& plane : planes) footing_.isCarried |= plane.obstacle.movement != nullptr;
    planes.resize(choosePlanes(planes, radius_));

    Vec3 move = wanted;
    Vec3 push;
    for (int pass = 0; pass < (planes.size() == 1 ? 1 : kCornerPasses); ++pass) {
      for (std::size_t colour = 0; colour < std::min(planes.size(), FixedContacts::kMostPlanes);
           ++colour) {
        const auto plane = std::find_if(planes.begin(), planes.end(),
                                        [&](const auto& one) { return one.colour == colour; });
        if (plane == planes.end()) break;
        const Movement* movement = plane->obstacle.movement;
        const Vec3 relative =
            movement != nullptr ? move - movement->alongSurface(plane->point, plane->normal) : move;
        const Grip& grip = scratch_.nearby[plane->member].grip;
        plane->force +=
            plane->normal * stopAtPlane(plane->normal, plane->gap, grip, relative, move);
        const double depth = -radius_ * kSlop - (plane->gap + dot(plane->normal, push));
        if (depth > 0) push += plane->normal * depth;
      }
    }
    if (dot(push, push) > mostPush_ * mostPush_) push = push * (mostPush_ / lengthOf(push));
    correct(row, move - wanted, push);
    for (const auto& plane : planes) log(row, plane.obstacle, plane, plane.force);
  }

  void correct(std::size_t row, Vec3 correction, Vec3 push) {
    bodies_.positions().set(row, bodies_.positions()[row] + (correction + push));
    bodies_.velocities().set(row, bodies_.velocities()[row] + correction * inverseH_);
  }

  /// `stopped` is how far the plane moved the particle.
  void log(std::size_t row, const Obstacle& obstacle, const Encounter& plane, Vec3 stopped) {
    if (stopped == Vec3{} && plane.gap > radius_ * kSlop) return;
    footing_.isSupported |= stopped != Vec3{};
    const PlacedCollider& collider = *obstacle.collider;
    const auto key = std::tuple(bodies_.ids()[row], collider.bodyId, 0U, collider.index);
    const Vec3 pressed = stopped * (bodies_.masses()[row] * inverseH_);
    std::vector<Touch>& known = scratch_.touches;
    while (nextTouch_ < known.size() && known[nextTouch_].key() < key) ++nextTouch_;
    if (nextTouch_ < known.size() && known[nextTouch_].key() == key) {
      known[nextTouch_].pressed += pressed;
      return;
    }
    scratch_.newTouches.push_back({bodies_.ids()[row],
                                   collider.bodyId,
                                   bodies_.handleAt(row),
                                   collider.body,
                                   0,
                                   collider.index,
                                   false,
                                   plane.normal,
                                   {},
                                   pressed,
                                   plane.point});
  }

  BodyArena& bodies_;
  Scratch& scratch_;
  double h_;
  double inverseH_;
  double mostPush_;
  std::size_t nextTouch_ = 0;
  double radius_ = 0;
  double reach_ = 0;  // From where a particle ends, of all that it may have touched on its way.
  Footing footing_;
};

void SoftColliding::resolve(BodyArena& bodies, const SoftRoster& roster,
                            std::span<const std::uint8_t> roles, const Obstacles& obstacles,
                            const WorldSettings& settings, const Workers& workers) {
  resizeAmply(footings_, obstacles.empty() ? 0 : roster.patches.size());
  scratch_.run(workers, footings_.size(), 15.0 * static_cast<double>(roster.rows.size()),
               [&](std::size_t begin, std::size_t end, Scratch& scratch) {
                 if (!hasUncollected_) scratch.touches.clear();
                 scratch.newTouches.clear();
                 PatchResolver resolver(bodies, settings, scratch);
                 for (std::size_t patch = begin; patch < end; ++patch) {
                   footings_[patch] =
                       resolver.resolve(roster.rowsOf(roster.patches[patch]), roles, obstacles);
                 }
                 if (scratch.touches.empty()) {
                   scratch.touches.swap(scratch.newTouches);
                   scratch.newTouches.reserve(scratch.touches.capacity());
                 } else {
                   mergeInto(scratch.touches, scratch.newTouches, kByKey);
                 }
               });
  hasUncollected_ = true;
}

void SoftColliding::beginStep() {
  touches_.clear();
  hasUncollected_ = false;
}

const Touches& SoftColliding::collectTouches() {
  if (!std::exchange(hasUncollected_, false)) return touches_;
  for (const auto& run : scratch_.runs()) mergeInto(touches_, run.value.touches, kByKey);
  return touches_;
}

}  // namespace fieldstep::detail
