// The time that a Bullet host spends on fields in a substep. Bullet's own step is left out.

#include "bench/peers/bullet_world.h"
#include "bench/peers/swirl_loops.h"
#include "bench/swirl_trial.h"
#include "fieldstep/bullet_fields.h"
#include "fieldstep/executor.h"

namespace fieldstep::bench {
namespace {

constexpr TurbulenceParameters kHostTurbulence{1, 0.1, 8, {0, 1, 0}};

using HostWorld = BulletWorld<btDiscreteDynamicsWorld, btDefaultCollisionConfiguration>;

/// The swirl's bodies, which meet nothing.
struct HostScene {
  explicit HostScene(std::size_t bodies) : world(1, kGravityY), count(bodies) {
    const Doubles start = swirlStart(count);
    for (const Vec3 position : Vec3View(start.data(), count)) world.add(sphere, position, 1, 0);
  }

  btSphereShape sphere{kSphereRadius};
  HostWorld world;
  std::size_t count;
};

/// Contenders share their bodies, since where memory happens to lie changes its speed.
std::shared_ptr<HostScene> hostSceneOf(std::size_t count) {
  static std::weak_ptr<HostScene> last;
  std::shared_ptr<HostScene> scene = last.lock();
  if (!scene || scene->count != count) last = scene = std::make_shared<HostScene>(count);
  return scene;
}

class PreTickTrial : public Trial {
 public:
  PreTickTrial(std::size_t count, bool turbulent) : scene_(hostSceneOf(count)) {
    parameters = {kSwirlDrag, kSwirlVortex};
    if (turbulent) parameters.emplace_back(kHostTurbulence);
  }

  double run() final {
    preTick();
    return static_cast<double>(scene_->count);
  }

  /// Every body's velocity after a few substeps from rest.
  std::vector<double> answer() final {
    const btAlignedObjectArray<btRigidBody*>& bodies = world().getNonStaticRigidBodies();
    for (int at = 0; at < bodies.size(); ++at) bodies[at]->setLinearVelocity({0, 0, 0});
    for (int substep = 0; substep < 4; ++substep) preTick();
    std::vector<double> numbers;
    for (int at = 0; at < bodies.size(); ++at) {
      const btVector3& v = bodies[at]->getLinearVelocity();
      numbers.insert(numbers.end(), {v.x(), v.y(), v.z()});
    }
    return numbers;
  }

  double tolerance() const final { return 1e-12; }

 protected:
  virtual void preTick() = 0;
  btDiscreteDynamicsWorld& world() { return scene_->world.dynamics(); }

  std::vector<FieldParameters> parameters;

 private:
  std::shared_ptr<HostScene> scene_;
};

class BatchedPreTick final : public PreTickTrial {
 public:
  BatchedPreTick(std::size_t count, bool turbulent) : PreTickTrial(count, turbulent) {
    fields_.setExecutor(makeExecutor(1));
    for (const FieldParameters& field : parameters)
      fields_.fields().add(ForceField(field), Units::Acceleration);
  }

 private:
  void preTick() override {
    fields_.apply(kDt);
    fields_.rethrowFailure();
  }

  BulletFields fields_{world()};
};

class VirtualPreTick final : public PreTickTrial {
 public:
  VirtualPreTick(std::size_t count, bool turbulent) : PreTickTrial(count, turbulent) {
    for (const FieldParameters& field : parameters) fields_.push_back(makePlainField(field));
  }

 private:
  void preTick() override {
    const btAlignedObjectArray<btRigidBody*>& bodies = world().getNonStaticRigidBodies();
    const double time = static_cast<double>(ticks_++) * kDt;
    for (int at = 0; at < bodies.size(); ++at) {
      btRigidBody& body = *bodies[at];
      if (!body.isActive() || body.isStaticOrKinematicObject()) continue;
      const Vec3 position = fromBullet(body.getCenterOfMassPosition());
      const Vec3 velocity = fromBullet(body.getLinearVelocity());
      Vec3 sum;
      Vec3 value;
      for (const std::unique_ptr<PlainField>& field : fields_) {
        field->sample(position, velocity, time, value);
        sum += value;
      }
      body.applyCentralImpulse(toBullet(sum * (body.getMass() * kDt)));
    }
  }

  std::vector<std::unique_ptr<PlainField>> fields_;
  std::uint64_t ticks_ = 0;
};

Contest preTickContest(const std::string& size, std::size_t count, bool turbulent) {
  return {(turbulent ? "swirl and turbulence, " : "swirl alone, ") + size,
          {{"virtual calls", [=] { return std::make_unique<VirtualPreTick>(count, turbulent); }},
           {"BulletFields", [=] { return std::make_unique<BatchedPreTick>(count, turbulent); }}}};
}

}  // namespace

Table bulletHostTable() {
  return {
      .key = "bullet-host",
      .title = "Bullet host",
      .contests = {preTickContest("100", 100, true), preTickContest("4,000", 4'000, true),
                   preTickContest("100,000", 100'000, true), preTickContest("4,000", 4'000, false),
                   preTickContest("100,000", 100'000, false)},
      .ratios = {{"BulletFields / virtual calls", "BulletFields", {"virtual calls"}}}};
}

}  // namespace fieldstep::bench
