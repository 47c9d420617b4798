#pragma once

#include "kernel/src/collision/solid_part.h"
#include "kernel/src/contacts/solid_lines.h"
#include "kernel/src/contacts/solver_bodies.h"
#include "kernel/src/motion/rigid_step.h"

namespace fieldstep::detail {

/// m: the greatest of a rigid body, or 1 if it has no inertia
double radiusOfGyration(const BodyArena& bodies, std::size_t row);

/// What manifolds and joints need of the solver bodies, beyond what balls do: their rotations,
/// their inertia and their convex parts.
class SolidBodies {
 public:
  /// How a part moves, in m.
  struct PartMotion {
    Vec3 move;         ///< In the coming substep, at its present velocity.
    double swing = 0;  ///< Likewise, as in SolidPart::swingOf.
    Vec3 ahead;        ///< From `open` to the end of that substep, as is the next.
    double swung = 0;
  };

  SolidBodies(SolverBodies& solverBodies, std::pmr::memory_resource& memory);

  /// Comes after each SolverBodies::enlist, and gives the solids their radii there.
  void open(const WorldData& world, double h, const Workers& workers);
  /// Comes after SolverBodies::readPlaces, in each later substep.
  void place(const BodyArena& bodies, const Workers& workers);
  /// Comes after SolverBodies::readMotions, for the members that have manifolds or joints.
  void readSpins(const BodyArena& bodies, const RigidStep& rigidStep,
                 std::span<const std::uint32_t> members, const Workers& workers);
  /// Comes after the solver, for the same.
  void writeSpins(BodyArena& bodies, std::span<const std::uint32_t> members,
                  const Workers& workers);

  SolverBodies& solverBodies() const { return solverBodies_; }
  double h() const { return h_; }

  /// By member, and then by collider.
  std::span<const SolidPart> parts() const { return parts_; }
  std::uint32_t firstPartOf(std::size_t member) const { return firstParts_[member]; }
  bool hasJoints(std::size_t member) const { return bodies_[member].hasJoints; }
  std::uint32_t memberOf(std::size_t part) const { return members_[part]; }
  const PartMotion& motionOf(std::size_t part) const { return motions_[part]; }
  const Travel& travelOf(std::size_t line) const { return travels_[line]; }
  Quat rotationOf(std::size_t line) const { return turnings_[line].rotation; }

  /// Adds a line for something that no impulse moves, until the next `open`.
  std::uint32_t addLine();
  /// Different lines may be set from different threads.
  void setLine(std::uint32_t line, const Pose& center, Vec3 velocity, Vec3 spin);

  /// Adds its own lines to those of the balls' job.
  SolidLines linesWith(const SolverJob& job);

 private:
  struct Body {
    Vec3 start;  // Its position at `open`.
    Vec3 inverseScale;
    Vec3 freeRim;  // Before the solver.
    bool hasJoints = false;
  };

  void openMember(const WorldData& world, std::size_t member);
  void placeMember(const BodyArena& bodies, std::size_t member, bool hasMoved);
  void readSpin(const BodyArena& bodies, const RigidStep& rigidStep, std::size_t member);
  void writeSpin(const BodyArena& bodies, RigidArena& rigid, std::size_t member);

  SolverBodies& solverBodies_;
  double h_ = 0;
  // By line.
  Column<Rim> rims_;
  Column<Turning> turnings_;
  Column<Travel> travels_;
  Column<StartSpin> startSpins_;
  // By member.
  Column<Body> bodies_;
  Column<std::uint32_t> firstParts_;
  // By part.
  Column<SolidPart> parts_;
  Column<std::uint32_t> members_;
  Column<PartMotion> motions_;
};

}  // namespace fieldstep::detail
