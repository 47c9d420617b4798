// Work whose cost must not grow with the world, each at two sizes.

#include <cmath>
#include <deque>
#include <random>

#include "bench/contest.h"
#include "fieldstep/fieldstep.h"

namespace fieldstep::bench {
namespace {

constexpr double kLatticeSpacing = 2;
constexpr double kBallRadius = 0.25;

/// Things on a square lattice, over a floor at y = 0. Each `run` does one piece of work.
class Yard : public Trial {
 public:
  explicit Yard(std::size_t count)
      : side_(static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(count))))) {
    world_.addRigidBody({.type = BodyType::Static}, {{Plane{}}});
  }

 protected:
  Vec3 placeOf(std::size_t index, double height) const {
    const std::size_t row = index / side_;
    return {static_cast<double>(index % side_) * kLatticeSpacing, height,
            static_cast<double>(row) * kLatticeSpacing};
  }
  std::size_t anyIndex() { return random_() % things_.size(); }

  World world_;
  std::vector<BodyHandle> things_;

 private:
  std::size_t side_;
  std::mt19937_64 random_{1};
};

/// Balls that lie asleep on the floor.
class BallYard : public Yard {
 public:
  explicit BallYard(std::size_t count) : Yard(count) {
    for (std::size_t index = 0; index < count; ++index) things_.push_back(addBall(index));
    world_.advance(2);
    for (const BodyHandle ball : things_) world_.sleep(ball);
    world_.step();
  }

 protected:
  BodyHandle addBall(std::size_t index) {
    return world_.addBody({.position = placeOf(index, kBallRadius), .radius = kBallRadius});
  }
};

enum class Edit { Impulse, Move, Replace, Step };

/// One ball is edited, and a ray is cast down at another. The answer is where a ray hits.
template <Edit kEdit>
class RayAfter final : public BallYard {
 public:
  explicit RayAfter(std::size_t count) : BallYard(count) {
    for (int ray = 0; ray < 100; ++ray) cast();
  }

  double run() override {
    const std::size_t index = anyIndex();
    BodyHandle& ball = things_[index];
    if (kEdit == Edit::Move) world_.setPosition(ball, placeOf(index, kBallRadius));
    if (kEdit == Edit::Replace) world_.removeBody(std::exchange(ball, addBall(index)));
    if (kEdit == Edit::Impulse || kEdit == Edit::Step) world_.applyImpulse(ball, {0, -1e-6, 0});
    if (kEdit == Edit::Step) world_.step();
    distance_ = cast();
    if (kEdit == Edit::Step) world_.sleep(ball);
    return 1;
  }

  std::vector<double> answer() override {
    run();
    return {distance_};
  }
  double tolerance() const override { return 1e-3; }

 private:
  double cast() {
    return world_.castRay({placeOf(anyIndex(), 10), {0, -1, 0}}).value_or(CastHit{}).distance;
  }

  double distance_ = 0;
};

/// In each step one ball wakes and another falls asleep. The answer is how many are awake.
class OneSleeps final : public BallYard {
 public:
  using BallYard::BallYard;

  double run() override {
    world_.sleep(awake_);
    world_.wake(awake_ = things_[anyIndex()]);
    world_.step();
    return 1;
  }

  std::vector<double> answer() override {
    run();
    return {static_cast<double>(
        std::ranges::count_if(things_, [&](BodyHandle ball) { return !world_.isSleeping(ball); }))};
  }

 private:
  BodyHandle awake_ = things_.front();
};

/// Static boxes, and a ball that never sleeps. The answer is its height.
template <Edit kEdit>
class OneBoxChanges final : public Yard {
 public:
  explicit OneBoxChanges(std::size_t count) : Yard(count) {
    for (std::size_t index = 0; index < count; ++index) things_.push_back(addBox(index));
    world_.step();
  }

  double run() override {
    const std::size_t index = anyIndex();
    BodyHandle& box = things_[index];
    if (kEdit == Edit::Replace) world_.removeBody(std::exchange(box, addBox(index)));
    if (kEdit == Edit::Move) world_.setPosition(box, world_.position(box) + Vec3{0, 1e-3, 0});
    world_.wake(ball_);
    world_.step();
    return 1;
  }

  std::vector<double> answer() override {
    run();
    return {world_.position(ball_).y};
  }

 private:
  BodyHandle addBox(std::size_t index) {
    return world_.addRigidBody({.type = BodyType::Static, .pose = {placeOf(index, 0.5)}},
                               {{Box{{0.5, 0.5, 0.5}}}});
  }

  BodyHandle ball_ = world_.addBody({.position = {1, kBallRadius, 1}, .radius = kBallRadius});
};

/// Characters that walk in circles, and jostle. The answer is how high the first stands.
class Crowd final : public Yard {
 public:
  explicit Crowd(std::size_t count) : Yard(count) {
    for (std::size_t index = 0; index < count; ++index) {
      things_.push_back(
          world_.addRigidBody({.type = BodyType::KinematicPosition, .pose = {placeOf(index, 0.9)}},
                              {{Capsule{0.4, 0.5}}}));
      walkers_.emplace_back(world_, things_.back());
    }
  }

  double run() override {
    double heading = world_.time() * 2;
    for (CharacterController& walker : walkers_) {
      heading += 2.4;
      walker.move(Vec3{std::cos(heading), 0, std::sin(heading)} * 1.5, world_.settings().dt);
    }
    world_.step();
    return static_cast<double>(walkers_.size());
  }

  std::vector<double> answer() override {
    run();
    return {world_.position(things_.front()).y};
  }
  double tolerance() const override { return 1e-4; }

 private:
  std::deque<CharacterController> walkers_;
};

/// The first steps of balls that are made on one spot. It has no answer.
class OneSpot final : public Trial {
 public:
  explicit OneSpot(std::size_t count) : positions_(count) {}

  double run() override {
    constexpr int kSteps = 4;
    World world({.gravity = {}});
    world.addBodies({.positions = {&positions_.front().x, positions_.size()}},
                    {.radius = kBallRadius});
    world.advance(kSteps);
    return static_cast<double>(positions_.size()) * kSteps;
  }
  std::vector<double> answer() override { return {}; }

 private:
  std::vector<Vec3> positions_;
};

template <class Work>
Contest atTwoSizes(const char* name, std::size_t small, std::size_t large) {
  return {name,
          {{"small", [small] { return std::make_unique<Work>(small); }},
           {"large", [large] { return std::make_unique<Work>(large); }}}};
}

}  // namespace

Table scalingTable() {
  return {
      .key = "scaling",
      .title = "Costs at two sizes",
      .contests = {atTwoSizes<RayAfter<Edit::Impulse>>(
                       "an impulse and a ray, 1,000 or 100,000 balls", 1000, 100'000),
                   atTwoSizes<RayAfter<Edit::Move>>("a teleport and a ray, 1,000 or 100,000 balls",
                                                    1000, 100'000),
                   atTwoSizes<RayAfter<Edit::Replace>>(
                       "a new ball and a ray, 1,000 or 100,000 balls", 1000, 100'000),
                   atTwoSizes<RayAfter<Edit::Step>>("a step and a ray, 1,000 or 100,000 sleepers",
                                                    1000, 100'000),
                   atTwoSizes<OneSleeps>("one wakes and one sleeps, 1,000 or 100,000 sleepers",
                                         1000, 100'000),
                   atTwoSizes<OneBoxChanges<Edit::Move>>("one is moved, 100 or 10,000 static boxes",
                                                         100, 10'000),
                   atTwoSizes<OneBoxChanges<Edit::Replace>>(
                       "one is replaced, 100 or 10,000 static boxes", 100, 10'000),
                   atTwoSizes<Crowd>("a character's move and step, 400 or 4,000 characters", 400,
                                     4000),
                   atTwoSizes<OneSpot>("a ball's step, 2,000 or 20,000 on one spot", 2000, 20'000)},
      .ratios = {{"large / small", "large", {"small"}}}};
}

}  // namespace fieldstep::bench
