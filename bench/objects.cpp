// The swirl on spinning RigidBody objects, and rolling such a world back.

#include "bench/objects.h"

#include "bench/peers/swirl_loops.h"
#include "bench/swirl_trial.h"

namespace fieldstep::bench {
namespace {

class Objects final : public SwirlTrial {
 public:
  Objects(std::size_t bodies, const Shape& shape, std::size_t threads)
      : SwirlTrial(bodies, 1), swirl_(bodies, shape, threads) {}

 private:
  void call() override { swirl_.step(); }
  Vec3 position(std::size_t body) const override { return swirl_.nodes[body].position(); }

  ObjectSwirl swirl_;
};

}  // namespace

ObjectSwirl::ObjectSwirl(std::size_t count, const Shape& shape, std::size_t threads)
    : world({.dimension = Dimension::Three,
             .gravity = {0, kGravityY, 0},
             .sleep = {.enabled = false},
             .substeps = 1}) {
  const Doubles start = swirlStart(count);
  const Doubles spins = swirlSpins(count);
  for (std::size_t i = 0; i < count; ++i) {
    Node& node = nodes.emplace_back(Pose{Vec3View(start.data(), count)[i]});
    node.attach(RigidBody({.type = BodyType::Dynamic,
                           .mass = 1,
                           .angularVelocity = Vec3View(spins.data(), count)[i]}));
    node.addCollider({.shape = shape, .contact = {.collisionMask = 0}});
    world.addBody(node);
  }
  system.addField(ForceField(kSwirlDrag), Units::Acceleration);
  system.addField(ForceField(kSwirlVortex), Units::Acceleration);
  system.track(world);
  const std::shared_ptr<Executor> executor = makeExecutor(threads);
  system.setExecutor(executor);
  world.setExecutor(executor);
}

void ObjectSwirl::step() {
  system.fixedUpdate(world.time());
  world.step(kDt);
}

Table objectTable() {
  Table table{.key = "objects",
              .title = "Objects",
              .ratios = {{"objects / Bullet", "objects", {"Bullet"}},
                         {"2 threads / 1", "objects, 2 threads", {"objects"}}}};
  for (const auto& [name, size] :
       {std::pair<std::string, std::size_t>{"4,000", 4'000}, {"100,000", 100'000}}) {
    for (const BulletBodies bodies : {BulletBodies::SpinningSpheres, BulletBodies::TumblingBoxes}) {
      const std::size_t count = size;
      const bool boxes = bodies == BulletBodies::TumblingBoxes;
      const Shape shape = boxes ? Shape(Box{kBoxHalfExtents}) : Sphere{kSphereRadius};
      table.contests.push_back(
          {(boxes ? "boxes, " : "spheres, ") + name,
           {{"objects", [=] { return std::make_unique<Objects>(count, shape, 1); }},
            {"objects, 2 threads", [=] { return std::make_unique<Objects>(count, shape, 2); }}}});
#if defined(FIELDSTEP_BENCH_BULLET)
      table.contests.back().contenders.push_back(
          {"Bullet", [=] { return makeBulletSwirl(count, bodies); }});
#endif
    }
  }
  return table;
}

}  // namespace fieldstep::bench
