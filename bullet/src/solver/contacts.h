#pragma once

#include "bullet/src/solver/contact_solver.h"
#include "bullet/src/solver/manifold_finder.h"
#include "kernel/src/contacts/island_sleep.h"
#include "kernel/src/state/world_state.h"
#include "kernel/src/step/contact_resolver.h"

namespace fieldstep::detail::bullet {

/// The contacts of one world. The kernel holds every pose, velocity and timer, and they are read
/// afresh in each substep, so there is no second copy to keep in step or to roll back.
class Contacts final : public ContactResolver {
 public:
  Contacts();

  /// Adds the body, or takes its changes.
  void update(const World& world, const SolverBody& given);
  void remove(BodyHandle handle) noexcept;
  void step(World& world);
  const std::vector<ContactEvent>& events() const { return events_; }

 private:
  using Stirs = bool (*)(const Body& body, const Body& sleeper);

  bool servesAllShapes() const override { return true; }
  void begin(const Workers& workers) override;
  void prepare(int substep) override;
  void resolve(int substep, Overflow& earliest) override;
  std::span<const BodyHandle> putToSleep() override;

  void beginStep();
  void drive(Body& body, int substep) const;
  bool wakeLinked(Stirs stirs);
  bool lookAround();
  bool findDeflected();
  void sense();
  void findFootings();

  WorldState* world_ = nullptr;  // During a step.
  double h_ = 0;
  bool isFlat_ = false;

  std::vector<std::shared_ptr<Body>> bySlot_;  // Null until a body has had a collider.
  std::vector<Body*> moving_;                  // In the first substep, also the disturbed bodies.
  Pairs pairs_;
  std::vector<Pair*> due_;  // For a contact search.
  std::vector<Pair*> pressing_;
  ManifoldFinder finder_;
  ContactSolver solver_;
  std::vector<ContactEvent> events_;

  std::vector<MemberPair> links_;
  Islands islands_;
  std::vector<Body*> stirred_;
  std::vector<bool> islandWakes_;
  std::vector<IslandSleep::Footing> footings_;
  IslandSleep sleep_;
};

}  // namespace fieldstep::detail::bullet
