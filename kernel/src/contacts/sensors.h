#pragma once

#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/contacts/sleepers.h"

namespace fieldstep::detail {

/// Finds the contacts in which either side is a sensor. They push nothing, and wake nothing.
class Sensors {
 public:
  /// What a substep has just done.
  struct Substep {
    const BodyArena& bodies;
    const SolverBodies& solverBodies;
    const Obstacles& obstacles;
    const Sleepers& sleepers;
    const FixedContacts& fixed;
  };

  explicit Sensors(std::pmr::memory_resource& memory);

  void beginStep() {
    contacts_.clear();
    fresh_.clear();
  }
  static bool areNeeded(const Substep& substep);
  /// Others may add contacts of the substep here, before `sense`.
  ContactLists& fresh() { return fresh_; }
  void sense(const Substep& substep);
  /// One for each pair of colliders that touched in the step.
  const ContactLists& contacts() const { return contacts_; }

 private:
  void senseBalls(const Substep& substep);
  void senseObstacles(const Substep& substep);
  void senseKinematic(const Obstacles& obstacles);
  void testBalls(const BodyArena& bodies, std::size_t rowA, Path a, std::size_t rowB, Path b);
  void testObstacle(const BodyArena& bodies, std::size_t row, const Path& path,
                    const Obstacle& obstacle);

  ContactLists contacts_;
  ContactLists fresh_;
  Column<BallGrid::Sphere> spheres_;
  BallGrid grid_;
};

}  // namespace fieldstep::detail
