#include "kernel/src/soft/soft_colliding.h"

#include "kernel/src/contacts/in_order.h"

namespace fieldstep::detail {
namespace {

/// Over the planes of a particle that has several.
constexpr int kCornerPasses = 3;

/// Takes from `move` what would cross the plane, and what friction then stops.
double stopAtPlane(const FixedContacts::Contact& plane, const Grip& grip, Vec3& move) {
  const Movement* movement = plane.obstacle.movement;
  const Vec3 relative =
      movement != nullptr ? move - movement->alongSurface(plane.point, plane.normal) : move;
  const double closing = -dot(relative, plane.normal);
  const double excess = closing - std::max(plane.gap, 0.0);
  if (!(excess > 0)) return 0;
  const Vec3 slip = relative + plane.normal * closing;
  const double limit = grip.staticFriction * excess;
  const double share =
      dot(slip, slip) > limit * limit ? grip.friction * excess / lengthOf(slip) : 1;
  move += plane.normal * excess - slip * share;
  return excess;
}

}  // namespace

class SoftColliding::PatchResolver {
 public:
  PatchResolver(BodyArena& bodies, const WorldSettings& settings, bool logs, Scratch& scratch)
      : bodies_(bodies),
        scratch_(scratch),
        h_(settings.dt / settings.substeps),
        mostPush_(settings.contacts.maxSeparationSpeed * h_),
        substeps_(settings.substeps),
        logs_(logs) {}

  Footing resolve(std::span<const std::uint32_t> rows, std::span<const std::uint8_t> roles,
                  const Obstacles& obstacles) {
    footing_ = {};
    const BallTraits& traits = bodies_.ballTraits()[rows.front()];
    if (!bodies_.isBall(rows.front()) || traits.sensor) return footing_;
    radius_ = bodies_.radii()[rows.front()];
    findNearby(rows, traits, obstacles);
    for (std::size_t at = 0; !scratch_.nearby.empty() && at < rows.size(); ++at) {
      if ((roles[rows[at]] & Crowd::kHeld) == 0) resolve(rows[at]);
    }
    return footing_;
  }

 private:
  void findNearby(std::span<const std::uint32_t> rows, const BallTraits& traits,
                  const Obstacles& obstacles) {
    Bounds bounds;
    for (const std::uint32_t row : rows) {
      bounds.include(bodies_.positions()[row]);
      bounds.include(bodies_.positions()[row] - bodies_.velocities()[row] * h_);
    }
    bounds = widened(bounds, radius_ * (1 + kSkin));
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
    planes.resize(choosePlanes(planes, radius_));

    Vec3 move = wanted;
    Vec3 push;
    for (int pass = 0; pass < (planes.size() == 1 ? 1 : kCornerPasses); ++pass) {
      for (std::size_t colour = 0; colour < std::min(planes.size(), FixedContacts::kMostPlanes);
           ++colour) {
        const auto plane = std::find_if(planes.begin(), planes.end(),
                                        [&](const auto& one) { return one.colour == colour; });
        if (plane == planes.end()) break;
        plane->force +=
            plane->normal * stopAtPlane(*plane, scratch_.nearby[plane->member].grip, move);
        const double depth = -radius_ * kSlop - (plane->gap + dot(plane->normal, push));
        if (depth > 0) push += plane->normal * depth;
      }
    }
    if (dot(push, push) > mostPush_ * mostPush_) push = push * (mostPush_ / lengthOf(push));
    bodies_.positions().set(row, bodies_.positions()[row] + ((move - wanted) + push));
    bodies_.velocities().set(row, bodies_.velocities()[row] + (move - wanted) * (1 / h_));
    if (logs_) log(row);
  }

  /// Each plane's `force` is the distance by which it moved the particle.
  void log(std::size_t row) {
    for (const FixedContacts::Contact& plane : scratch_.planes) {
      footing_.isCarried |= plane.obstacle.movement != nullptr;
      footing_.isSupported |= plane.force != Vec3{};
      if (plane.force == Vec3{} && plane.gap > radius_ * kSlop) continue;
      const PlacedCollider& collider = *plane.obstacle.collider;
      scratch_.touches.push_back({bodies_.ids()[row],
                                  collider.bodyId,
                                  bodies_.handleAt(row),
                                  collider.body,
                                  0,
                                  collider.index,
                                  false,
                                  plane.normal,
                                  {},
                                  plane.force * (bodies_.masses()[row] * substeps_ / h_),
                                  plane.point});
    }
  }

  BodyArena& bodies_;
  Scratch& scratch_;
  double h_;
  double mostPush_;
  int substeps_;
  bool logs_;
  double radius_ = 0;
  Footing footing_;
};

void SoftColliding::resolve(BodyArena& bodies, const SoftRoster& roster,
                            std::span<const std::uint8_t> roles, const Obstacles& obstacles,
                            const WorldSettings& settings, bool isLastSubstep,
                            const Workers& workers) {
  resizeAmply(footings_, obstacles.empty() ? 0 : roster.patches.size());
  scratch_.run(workers, footings_.size(), 15.0 * static_cast<double>(roster.rows.size()),
               [&](std::size_t begin, std::size_t end, Scratch& scratch) {
                 scratch.touches.clear();
                 PatchResolver resolver(bodies, settings, isLastSubstep, scratch);
                 for (std::size_t patch = begin; patch < end; ++patch) {
                   footings_[patch] =
                       resolver.resolve(roster.rowsOf(roster.patches[patch]), roles, obstacles);
                 }
               });
  touches_.clear();
  for (const auto& run : scratch_.runs()) {
    touches_.insert(touches_.end(), run.value.touches.begin(), run.value.touches.end());
  }
}

}  // namespace fieldstep::detail
