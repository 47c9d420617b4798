#include "fieldstep/bullet_solver.h"

#include <string>

#include "bullet/src/precision.h"
#include "bullet/src/solver/contacts.h"

namespace fieldstep {
namespace {

/// Null for a solid.
const char* nameIfHollow(const Shape& shape) {
  if (std::holds_alternative<Plane>(shape)) return "plane";
  if (std::holds_alternative<TriangleMesh>(shape)) return "triangle mesh";
  return std::holds_alternative<Terrain>(shape) ? "terrain" : nullptr;
}

class BulletSolver final : public Solver {
 public:
  std::string_view name() const override { return "bullet"; }
  bool supportsQueries() const override { return true; }

  void checkSettings(const WorldSettings& settings) const override {
    if (settings.integrator == Integrator::SemiImplicitEuler) return;
    throw Error(ErrorCode::InvalidArgument,
                "integrator must be SemiImplicitEuler: the solver \"bullet\" does not support "
                "leapfrog");
  }

  void checkChange(const World& world, BodyHandle body, BodyType type,
                   std::span<const Collider> colliders) const override {
    for (std::size_t index = 0; type == BodyType::Dynamic && index < colliders.size(); ++index) {
      const char* hollow = nameIfHollow(colliders[index].shape);
      if (hollow == nullptr || !detail::meetsAnything(colliders[index].contact)) continue;
      throw Error(ErrorCode::UnsupportedContact,
                  "body " + std::to_string(world.bodyId(body)) + ": collider " +
                      std::to_string(index) + " is a " + hollow +
                      ", which the solver \"bullet\" cannot collide on a dynamic body. Use convex "
                      "hulls, make the body static or kinematic, or set its collisionMask to 0");
    }
  }

  void addBody(const World& world, const SolverBody& body) override {
    checkChange(world, body.handle, world.rigidBody(body.handle).type, body.colliders);
    contacts_.update(world, body);
  }
  void removeBody(BodyHandle body) noexcept override { contacts_.remove(body); }
  void updateBody(const World& world, const SolverBody& body) override {
    contacts_.update(world, body);
  }

  void step(World& world) override { contacts_.step(world); }
  void contactEvents(const World& /*world*/, std::vector<ContactEvent>& events) override {
    events = contacts_.events();
  }

 private:
  detail::bullet::Contacts contacts_;
};

}  // namespace

std::unique_ptr<Solver> makeBulletSolver() {
  detail::requireLibraryPrecision();
  return std::make_unique<BulletSolver>();
}

}  // namespace fieldstep
