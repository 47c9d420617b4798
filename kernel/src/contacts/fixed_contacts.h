#pragma once

#include "kernel/src/collision/contact_planes.h"
#include "kernel/src/contacts/contact_batches.h"
#include "kernel/src/contacts/contact_log.h"
#include "kernel/src/contacts/solver_bodies.h"

namespace fieldstep::detail {

/// The contacts of solid balls with solid colliders. They are found anew in each substep.
class FixedContacts {
 public:
  /// A ball is held by no more planes than this: those that it reaches first.
  static constexpr std::size_t kMostPlanes = 8;

  struct Constraint : ContactPlane {
    Obstacle obstacle;
    /// The finder's own number for it: here, the ball's among the solver bodies.
    std::uint32_t owner = 0;
    /// Its rank among the ball's planes. With kMostPlanes it holds nothing, and only touches.
    std::uint8_t colour = 0;
    Vec3 load;  ///< What it has done to the ball: here, its force.
    Vec3 torque;
    double squaredBend = 0;  ///< Of the angle from the plane that last bore the ball, in rad.
  };

  explicit FixedContacts(std::pmr::memory_resource& memory);

  ContactBatches batches;
  ContactLog log;

  /// Finds, once in a step, the room in which each member can move without meeting a collider.
  void survey(const WorldData& world, const SolverBodies& solverBodies, const Obstacles& obstacles,
              const Workers& workers);
  /// False only if the path of the ball in that row stays clear of every collider.
  bool mayMeetObstacle(std::size_t row, const Path& path) const;

  /// Comes after SolverBodies::readMotions, and adds a solver body for each collider's side.
  void build(const BodyArena& bodies, SolverBodies& solverBodies, const Obstacles& obstacles,
             double h, const Workers& workers);
  /// Logs those that touched.
  void finish(const BodyArena& bodies, const SolverBodies& solverBodies, double h);
  /// Stops the balls that the solver has sent toward a collider which they had not looked for.
  void stopDeflected(BodyArena& bodies, const SolverBodies& solverBodies,
                     const Obstacles& obstacles, const Workers& workers);
  /// The lowest id of the balls that it has stopped again and again in this step. Such a ball
  /// rattles between colliders, and has missed some of its bounces.
  std::optional<std::uint64_t> firstRattler(const SolverBodies& solverBodies, int substeps) const;

  /// Calls `visit` with each of the last substep's constraints.
  template <class Visit>
  void forEach(Visit visit) const {
    found_.forEach(visit);
  }
  /// Calls `visit(member, surface velocity, impulse on it)` for the planes of moving colliders.
  template <class Visit>
  void forEachCarrier(const SolverBodies& solverBodies, Visit visit) const {
    for (const auto [member, index] : carriers_) {
      visit(member, solverBodies.motions[solverBodies.firstColliderLine() + index].velocity,
            batches.outcomeOf(index).impulse);
    }
  }

 private:
  struct Carrier {
    std::uint32_t member;
    std::uint32_t index;  // In the batches.
  };

  void find(const BodyArena& bodies, const SolverBodies& solverBodies, const Obstacles& obstacles,
            double h, std::uint32_t member, const Path& path, std::vector<Constraint>& found) const;

  const JointList* joints_ = nullptr;
  bool samplesAtStart_ = true;
  Column<BallGrid::Sphere> rooms_;  // By row. A ball that wakes later in the step has none.
  Column<int> stops_;  // By row, in this step. It is empty until a ball may have been stopped.
  OrderedOutput<Constraint> found_;
  Column<std::uint8_t> colours_;
  Column<Carrier> carriers_;
};

inline bool FixedContacts::mayMeetObstacle(std::size_t row, const Path& path) const {
  if (row >= rooms_.size()) return true;
  const double room = rooms_[row].radius;
  const Vec3 start = path.start - rooms_[row].center;
  const Vec3 end = start + path.move;
  return !(std::max(dot(start, start), dot(end, end)) < room * room);
}

/// Gives the contacts of one ball their colours, and puts those that are of any use first, by their
/// colliders. Returns how many they are.
std::size_t choosePlanes(std::span<FixedContacts::Constraint> constraints, double radius);

}  // namespace fieldstep::detail
