// A move has five stages. The character is carried by its ground or falls, is pushed by whatever
// runs into it, walks, finds the ground again, and loads the dynamic bodies that it is up against.
// Every motion is a shape cast.

#include "facade/src/character/stride.h"

#include "facade/src/character/footing.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

constexpr int kMostPushes = 8;

/// In slops: how far down the character searches for ground, even with no step height.
constexpr double kLeastReachDown = 100;

/// Litter has not given way if it stops a walk within this share of it.
constexpr double kStuckShare = 0.01;

constexpr Ignored kTravellers{.travellers = true};

Stance stanceOf(const Character& character, Vec3 center, Vec3 up) {
  const auto [radius, halfHeight] = std::get<Capsule>(character.capsule.shape);
  return {{center, up * halfHeight, radius}, up};
}

class Stride {
 public:
  Stride(const ComingStep& step, const Character& character, Vec3 walkVelocity)
      : step_(step),
        character_(character),
        gait_(character.settings),
        state_(character.state),
        stance_(stanceOf(character, character.center, upAt(character.center))),
        walk_(across(walkVelocity, stance_.up) * step.dt),
        ride_(state_.ground ? step.travelOf(state_.ground) : Travel{}),
        gain_(gravity() * step.dt),
        drift_(state_.ground ? carriedBy(state_.ground, state_.groundNormal)
                             : (state_.velocity + gain_ * 0.5) * step.dt),
        surroundings_(step,
                      {character.body, state_.ground, character.capsule.contact, character.settings,
                       stance_.capsule, stance_.up, flow()},
                      reach(), character.scratch.movers),
        finder_(surroundings_, gait_, stance_) {}

  StrideEnd take() {
    const BodyHandle ridden = state_.ground;
    if (ridden) {
      state_.velocity = drift_ / step_.dt;
      slide(drift_, kTravellers);
    } else {
      fall();
    }
    meetTravellers(ridden);
    leaveOverlaps();

    const Vec3 soleBefore = stance_.sole();
    const Vec3 tread = walk();
    const double climbed = -stance_.heightOf(soleBefore);
    standUpright(ridden);
    leaveOverlaps();
    if (state_.ground) keepToGround(tread, climbed);
    pushBodies();
    StrideEnd end{stance_.capsule.center - character_.center, stance_.up, ride_.rotation(), state_,
                  character_.scratch.pushes};
    // A capsule that followed every tremor of its ground would keep that awake.
    const bool trembles = dynamic(ridden) && walk_ == Vec3{} && isTremor(end.shift) &&
                          isTremor(ride_.shiftOf(stance_.sole() + stance_.up * stance_.height()));
    if (trembles) end.shift = {};
    if (trembles || isLitter(ridden)) end.rotation = {};
    return end;
  }

 private:
  Vec3 upAt(Vec3 point) const { return upFor(step_.world, character_.body, point); }

  std::optional<DynamicBody> dynamic(BodyHandle body) const {
    return DynamicBody::of(step_.world, body);
  }

  bool isLight(BodyHandle body) const {
    const std::optional<DynamicBody> own = dynamic(body);
    return own && own->isLightFor(character_.settings);
  }

  bool isLitter(BodyHandle body) const {
    const std::optional<DynamicBody> own = dynamic(body);
    return own && own->isLitterFor(character_.settings, stance_.capsule.radius);
  }

  bool isTremor(Vec3 shift) const { return lengthOf(shift) < surroundings_.slop(); }

  Vec3 gravity() const {
    const BodyArena& bodies = step_.world.bodies;
    return gravityFor(step_.world, character_.body, character_.center) *
           bodies.gravityScales()[bodies.rowOf(character_.body)];
  }

  /// Up at `point` after the ground has moved. The ground's own gravity fields are still at its
  /// starting position, so the point is shifted back to match.
  Vec3 upAfter(BodyHandle ground, const Travel& travel, Vec3 point) const {
    const bool ownsFields = ground && step_.world.gravityFields.isOwner(ground);
    return upAt(ownsFields ? point - (travel.to.position - travel.from.position) : point);
  }

  /// The metres that the ground carries the capsule in this step. On a spinning planet the capsule
  /// rotates with the ground; on a seesaw it stays upright.
  Vec3 carriedBy(BodyHandle ground, Vec3 normal) const {
    const Travel travel = step_.travelOf(ground);
    const auto& [center, halfCore, radius] = stance_.capsule;
    const Vec3 foot = center - halfCore - (dynamic(ground) ? normal * radius : Vec3{});
    if (const std::optional<DynamicBody> body = dynamic(ground)) {
      // What tumbles underfoot does not take the character round with it. A small ball, which the
      // character itself sets rolling, can only slow it.
      const Vec3 velocity = body->velocityAfter({});
      const Vec3 own = across(character_.state.velocity, stance_.up);
      if (body->rollsUnder(radius)) return followed(sharedPart(own, velocity)) * step_.dt;
      if (isLitter(ground)) return followed(velocity) * step_.dt;
      if (isLight(ground)) return followed(travel.shiftOf(foot) / step_.dt) * step_.dt;
    }
    const Vec3 whole = travel.shiftOf(center);
    if (travel.rotation() == Quat{}) return whole;
    const Vec3 up = upAfter(ground, travel, center + whole);
    const bool upRotates =
        lengthOf(up - rotated(travel.rotation(), stance_.up)) < lengthOf(up - stance_.up);
    return upRotates ? whole : travel.shiftOf(foot);
  }

  /// How much of its velocity light ground passes on: no more than friction and a fall would.
  Vec3 followed(Vec3 velocity) const {
    const Vec3 up = stance_.up;
    const Vec3 own = character_.state.velocity;
    const Vec3 slip = across(velocity - own, up);
    const double grip = lengthOf(slip) > lengthOf(gain_) ? lengthOf(gain_) / lengthOf(slip) : 1;
    const double rise = std::min(std::max(dot(velocity, up), dot(own + gain_, up)), 0.0);
    return across(own, up) + slip * grip + up * rise;
  }

  /// The drift, but for its part along up if that may end on a floor.
  Vec3 flow() const {
    const BodyHandle ground = state_.ground;
    const bool isSure = ground && (!dynamic(ground) || step_.world.gravityFields.isOwner(ground));
    return isSure ? drift_ : across(drift_, stance_.up);
  }

  double leastReachDown() const { return surroundings_.slop() * kLeastReachDown; }

  /// Metres from the capsule's centre that this move can reach, allowing for overlaps and steps.
  double reach() const {
    const double run = lengthOf(walk_);
    const double size = lengthOf(stance_.capsule.halfCore) + 2 * stance_.capsule.radius;
    return lengthOf(drift_) + 2 * (run + gait_.riseOver(run) + gait_.stepHeight + size);
  }

  /// Moves the capsule along `motion` up to the first obstacle, which it returns.
  std::optional<Blocker> advance(Vec3 motion, Ignored ignored = {}) {
    const std::optional<Blocker> hit = surroundings_.cast(stance_.capsule, motion, ignored);
    stance_.capsule.center += hit ? motion * hit->share : motion;
    return hit;
  }

  /// Slides the capsule along the obstacles that it meets, until `stopsAt(obstacle)`.
  template <class StopsAt>
  void slide(Vec3 motion, Ignored ignored, Fence& fence, StopsAt stopsAt) {
    for (std::size_t met = 0; met < kMostObstacles; ++met) {
      const std::optional<Blocker> hit = advance(fence.clipped(motion), ignored);
      if (!hit) return;
      fence.add(hit->normal);
      if (stopsAt(*hit)) return;
      motion = motion * (1 - hit->share);
    }
  }

  void slide(Vec3 motion, Ignored ignored = {}) {
    Fence fence;
    slide(motion, ignored, fence, [](const Blocker&) { return false; });
  }

  /// Where the capsule can stand on the latest obstacle. In the air, steps are measured from the
  /// sole.
  std::optional<Footing> footingOn(const Blocker& hit, std::optional<Vec3> tread,
                                   const Fence& fence) const {
    const auto footing = finder_.landingOn(hit, tread.value_or(stance_.sole()), walk_);
    return footing ? footing : finder_.wedgedBy(hit, fence);
  }

  /// Slides down until the capsule can stand.
  std::optional<Footing> descend(Vec3 motion, std::optional<Vec3> tread) {
    Fence fence;
    std::optional<Footing> footing;
    slide(motion, {}, fence, [&](const Blocker& hit) {
      footing = footingOn(hit, tread, fence);
      return footing.has_value();
    });
    return footing;
  }

  void standOn(const Footing& footing) {
    state_ = {carriedBy(footing.body, footing.normal) / step_.dt, footing.body, footing.normal,
              stance_.heightOf(footing.tread)};
    tread_ = footing.tread;
  }

  void fall() {
    Fence fence;
    Fence fixed;
    Vec3 velocity = state_.velocity + gain_;
    std::optional<Footing> footing;
    slide(drift_, kTravellers, fence, [&](const Blocker& hit) {
      if (const std::optional<DynamicBody> body = dynamic(hit.body); !body) {
        fixed.add(hit.normal);
      } else if (!isLight(hit.body) || dot(hit.normal, stance_.up) > 0) {
        velocity +=
            hit.normal * std::max(dot(body->velocityAt(hit.point) - velocity, hit.normal), 0.0);
      }
      footing = footingOn(hit, {}, fence);
      return footing.has_value();
    });
    if (footing) return standOn(*footing);
    state_ = {.velocity = fixed.clipped(velocity)};
  }

  /// Lets a moving collider push the character. Casts the motion so far in the mover's frame, so
  /// that neither tunnels at any speed, and undoes the penetration. Returns whether they met.
  bool giveWayTo(const Surroundings::Mover& mover) {
    const Vec3 shift = mover.travel.shiftOf(character_.center);
    const Vec3 relative = stance_.capsule.center - character_.center - shift;
    const auto hit = surroundings_.castAgainst(mover, stance_.capsule.movedBy(-relative), relative);
    if (!hit) return false;
    slide(hit->normal * (dot(relative, hit->normal) * (hit->share - 1)), {hit->body});
    if (!state_.ground) {
      const double closing = dot(shift / step_.dt - state_.velocity, hit->normal);
      state_.velocity += hit->normal * std::max(closing, 0.0);
    }
    return true;
  }

  void meetTravellers(BodyHandle ridden) {
    bool met = false;
    for (const Surroundings::Mover& mover : surroundings_.movers()) {
      if (mover.travel.isStill() || mover.collider.body == ridden) continue;
      for (int push = 0; push < kMostPushes && giveWayTo(mover); ++push) met = true;
    }
    if (!met || state_.ground) return;
    if (const auto footing = descend(stance_.up * -leastReachDown(), {})) standOn(*footing);
  }

  /// Pushes the capsule out of overlaps. If crushed it stays in one, rather than tunnel elsewhere.
  void leaveOverlaps() {
    for (int push = 0; push < kMostPushes; ++push) {
      const std::optional<Blocker> overlap = surroundings_.deepestOverlap(stance_.capsule);
      if (!overlap) return;
      // A kinematic capsule that left a heap at once would fling what it still overlapped.
      double depth = overlap->depth;
      if (dynamic(overlap->body)) {
        if (relief_ == 0) return;
        depth = std::min(depth, relief_);
        relief_ -= depth;
      }
      slide(overlap->normal * depth);
    }
  }

  /// Rises until its sole is level with the obstacle's top, if that is a step.
  bool stepsUp(const Blocker& obstacle, Vec3& tread) {
    const std::optional<Footing> top = finder_.stepOnto(obstacle, tread);
    if (!top) return false;
    const Vec3 before = stance_.sole();
    advance(stance_.up * stance_.heightOf(top->tread));
    if (-stance_.heightOf(before) <= surroundings_.slop()) return false;
    tread = top->tread;
    return true;
  }

  /// Walks at a constant horizontal speed, whatever the slope. Returns the final ground point.
  Vec3 walk() {
    const Vec3 up = stance_.up;
    Vec3 tread = stance_.sole() + up * state_.treadHeight;
    Vec3 wish = walk_;
    Vec3 uphill;  // The gradient of the last slope that it met.
    Fence walls;
    for (std::size_t met = 0; met < kMostObstacles; ++met) {
      const Vec3 level = walls.clipped(wish);
      const double rise = std::max(dot(level, uphill), 0.0);
      const Vec3 before = stance_.capsule.center;
      const std::optional<Blocker> hit = advance(level + up * rise);
      tread += stance_.capsule.center - before;
      if (!hit) break;
      wish = wish * (1 - hit->share);

      const double upward = dot(hit->normal, up);
      if (finder_.isWalkable(hit->normal)) {
        uphill = across(hit->normal, up) / -upward;
        tread = hit->point;
      } else if (state_.ground && (hit->share < kStuckShare || !isLitter(hit->body)) &&
                 stepsUp(*hit, tread)) {
        uphill = {};
      } else {
        // A steep slope or a ceiling acts as a wall along the line where it meets the ground.
        const Vec3 wall = across(hit->normal, up) + (rise > 0 ? uphill * upward : Vec3{});
        if (!(lengthOf(wall) > 0)) break;
        walls.add(wall / lengthOf(wall));
      }
    }
    return tread;
  }

  void standUpright(BodyHandle ridden) {
    const Vec3 center = stance_.capsule.center;
    stance_ = stanceOf(character_, center, upAfter(ridden, ride_, center));
  }

  /// Snaps down to ground within reach of a slope or one step. Otherwise the character is airborne.
  void keepToGround(Vec3 tread, double climbed) {
    const Stance start = stance_;
    const double bySlope =
        std::max(climbed, 0.0) + gait_.riseOver(lengthOf(walk_)) + leastReachDown();
    const double byStep = bySlope + gait_.stepHeight;
    const std::optional<Footing> footing = descend(stance_.up * -byStep, tread);
    const bool isBelow = lengthOf(across(stance_.sole() - start.sole(), start.up)) <=
                         lengthOf(walk_) + leastReachDown();
    const bool isNear = footing && (stance_.heightOf(start.sole()) <= bySlope ||
                                    dot(tread - footing->tread, start.up) <= byStep);
    if (isBelow && isNear) {
      return standOn(*footing);
    }
    stance_ = start;
    state_ = {.velocity = state_.velocity};
  }

  void pushBodies() {
    auto& [movers, neighbours, props, pushes] = character_.scratch;
    const Vec3 up = stance_.up;
    const Pusher pusher{
        step_.world, character_.settings, stance_, finder_, walk_ / step_.dt, gain_, step_.dt,
        props};
    surroundings_.findNeighbours(stance_.capsule, lengthOf(state_.velocity * step_.dt + walk_),
                                 neighbours);
    pushes.clear();
    pusher.pushAside(neighbours, state_.ground, state_.velocity, pushes);
    if (!dynamic(state_.ground)) return;
    double sinking = -dot(character_.state.velocity, up);
    pushes.push_back(pusher.weighOn(state_.ground, tread_, state_.velocity, sinking));
    state_.velocity = across(state_.velocity, up) - up * sinking;
  }

  const ComingStep& step_;
  const Character& character_;
  const Gait gait_;
  CharacterState state_;
  Stance stance_;
  Vec3 tread_;       // Where it last found the ground.
  const Vec3 walk_;  // m, across up
  const Travel ride_;
  const Vec3 gain_;   // m/s, from gravity
  const Vec3 drift_;  // m, with the ground or in flight
  // m that it may still go to leave dynamic bodies
  double relief_ = step_.world.settings.contacts.maxSeparationSpeed * step_.dt;
  const Surroundings surroundings_;
  const FootingFinder finder_;
};

}  // namespace

StrideEnd strideOf(const ComingStep& step, const Character& character, Vec3 walkVelocity) {
  return Stride(step, character, walkVelocity).take();
}

}  // namespace fieldstep::detail
