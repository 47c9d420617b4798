#include "kernel/src/collision/spark_colliders.h"

#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/state/world_data.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

/// With more shapes, a search of their tree for each spark costs less than a look at each in lanes.
constexpr std::size_t kMostShapesInLanes = 128;
constexpr double kMostRotation = 0.1;  // rad in a substep
constexpr double kBoundless = 1e300;

}  // namespace

SparkSurface sparkSurfaceOf(const ContactProperties& contact) {
  return {std::sqrt(contact.friction), std::sqrt(contact.staticFriction.value_or(contact.friction)),
          contact.restitution, contact.collisionGroups, contact.collisionMask};
}

int substepsToFollowRotation(const BodyArena& bodies, const Obstacles& obstacles, double dt) {
  const double angle = obstacles.fastestSpin(bodies, dt).value_or(0) * dt;
  return static_cast<int>(std::min<double>(kMostSubsteps, std::ceil(angle / kMostRotation)));
}

void SparkColliders::followMovers(const BodyArena& bodies, const WorldSettings& settings) {
  movers_.resize(obstacles_->kinematicCount());
  stages_.clear();
  for (std::size_t index = 0; index < movers_.size(); ++index) {
    const Obstacle obstacle = obstacles_->kinematic(index);
    if (obstacle.movement == nullptr) continue;
    const std::size_t at = bodies.rigidRowOf(bodies.rowOf(obstacle.collider->body));
    Pose center = nextKinematicCenter(bodies, at, settings, 0, {});
    const Quat back = inverseOf(center.rotation);
    const Pose& own = obstacle.collider->query.pose;
    movers_[index] = {{rotated(back, own.position - center.position), composed(back, own.rotation)},
                      stages_.size()};
    for (int substep = 1; substep <= substeps_; ++substep) {
      const Pose next = nextKinematicCenter(bodies, at, settings, substep, center);
      stages_.push_back({center, spinBetween(center.rotation, next.rotation, 1 / h_)});
      center = next;
    }
    stages_.push_back({center, {}});
  }
}

LaneCollider SparkColliders::describe(const Obstacle& obstacle) const {
  const ShapeQuery& query = obstacle.collider->query;
  LaneCollider one{.surface = sparkSurfaceOf(obstacle.contact()),
                   .isMetInLanes = query.kind != ShapeQuery::Kind::OneByOne &&
                                   obstacle.movement == nullptr && !obstacle.contact().sensor,
                   .query = query,
                   .isPlane = query.kind == ShapeQuery::Kind::Plane,
                   .center = query.pose.position,
                   .axes = {vectorInWorld(query, {1, 0, 0}), vectorInWorld(query, {0, 1, 0}),
                            vectorInWorld(query, {0, 0, 1})},
                   .halfExtents = {}};
  if (one.isPlane) {
    one.axes[0] = obstacle.planeNormal();
    one.offset = dot(one.axes[0], one.center);
  } else if (query.kind == ShapeQuery::Kind::Round) {
    one.halfExtents.y = query.size.y;
    one.rounding = query.size.x;
  } else {
    const Bounds bounds = boundsOf(query);
    one.center += vectorInWorld(query, middleOf(bounds));
    one.halfExtents = bounds.max * 0.5 - bounds.min * 0.5;
  }
  if (obstacle.movement == nullptr) return one;

  const Stage* stages = &stages_[moverOf(obstacle).first];
  const double arm = lengthOf(one.center - stages->center.position) + lengthOf(one.halfExtents);
  const double angle = obstacle.movement->angle * substeps_;
  one.rounding += lengthOf(stages[substeps_].center.position - stages->center.position) +
                  (one.isPlane && angle != 0 ? kBoundless : arm * std::min(angle, 2.0));
  return one;
}

void SparkColliders::beginStep(const BodyArena& bodies, const Obstacles& obstacles,
                               const WorldSettings& settings, SparkJob& job) {
  obstacles_ = &obstacles;
  substeps_ = settings.substeps;
  h_ = settings.dt / settings.substeps;
  separationSpeed_ = settings.contacts.maxSeparationSpeed;
  gravity_ = settings.gravity;
  followMovers(bodies, settings);

  listed_.clear();
  std::size_t shapes = 0;
  obstacles.forEach([&](const Bounds&) { return shapes <= kMostShapesInLanes; },
                    [&](const Obstacle& one) {
                      listed_.push_back(one);
                      shapes += isStaticPlane(one) ? 0 : 1;
                    });
  const bool hasTooMany = shapes > kMostShapesInLanes;
  if (hasTooMany) std::erase_if(listed_, std::not_fn(isStaticPlane));
  std::ranges::sort(listed_, {}, [](const Obstacle& one) {
    return std::tuple(!isStaticPlane(one), one.collider->bodyId, one.collider->index);
  });

  lanes_.clear();
  for (const Obstacle& one : listed_) lanes_.push_back(describe(one));
  if (hasTooMany) {
    lanes_.emplace_back().surface = sparkSurfaceOf({});
    lanes_.back().rounding = kBoundless;
  }
  job.colliders = lanes_.data();
  job.colliderCount = lanes_.size();
  job.planeCount = planeCount_ = std::ranges::count_if(listed_, isStaticPlane);
  job.sweeper = this;
}

std::vector<SparkColliders::Touch>& SparkColliders::otherTouches() {
  thread_local std::vector<Touch> touches;
  return touches;
}

void SparkColliders::add(const Touch& touch, SparkTile& tile) {
  std::vector<Touch>& touches = otherTouches();
  if (!std::exchange(tile.hasOtherTouches, true)) touches.clear();
  touches.push_back(touch);
}

void SparkColliders::keep(const SparkHit& hit, std::size_t collider, SparkTile& tile,
                          std::size_t row) const {
  add({hit, listed_[collider].collider, row}, tile);
}

}  // namespace fieldstep::detail
