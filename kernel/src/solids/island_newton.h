#pragma once

#include "kernel/src/solids/added_inertia.h"

namespace fieldstep::detail {

/// Finishes what the iterations have begun for the manifolds and joints of one island, by Newton's
/// method. Each round guesses which rows hold, and solves those together as very stiff springs. The
/// caller fills in the IslandRows. It does not allocate from the world's memory resource.
class IslandNewton : public IslandRows {
 public:
  /// Whether the bodies are linked so thinly that a round costs about as much as a few iterations.
  /// It needs no rows.
  bool isAffordable();
  /// Changes the rows' impulses, and the bodies' velocities and pushes.
  void solve(const SolidLines& solidLines);
  /// How much that has added to a manifold's impulses along its normal.
  double gainOf(std::size_t constraint) const { return gains_[constraint]; }

 private:
  enum class State : std::uint8_t { Free, AtLow, AtHigh, AtMost };

  struct Row {
    Six a;  // Its effect on each side, in units in which their masses are 1.
    Six b;
    double stiffness = 0;
    double startSpeed = 0;
    double startImpulse = 0;
    double speed = 0;
    double impulse = 0;
    State state = State::Free;
  };

  struct Friction {
    bool slides = false;
    bool hasSlid = false;  // In the iterations, so that its friction is the sliding one.
    double limit = 0;      // The impulse of a slide.
    Vec3 direction;        // Of that impulse.
    double stiffness = 0;  // Across that direction, or of a grip that holds.
  };

  /// Calls `visit(constraint, first row, end of those that are not friction, friction or null)`.
  template <class Visit>
  void forEachConstraint(Visit visit);
  void load(const SolidLines& solidLines);
  /// Returns whether it has changed the impulses.
  bool cutStart();
  void guess();
  double targetOf(std::size_t row) const;
  Vec3 ofFriction(std::size_t first, double Row::*member) const;
  double loadOf(std::size_t first, std::size_t end) const;
  void addSpring(const Constraint& constraint, const Six& a, const Six& b, double stiffness);
  void strike(const Constraint& constraint, const Row& row, double impulse);
  double gainIn(const Constraint& constraint, const Row& row) const;
  void takeRound();
  /// Returns whether the round's guess was right.
  bool review();
  bool reviewRow(std::size_t index);
  bool reviewFriction(const Grip& grip, std::size_t first, double load, Friction& friction);
  /// For when the rounds have not settled: the share of their change that does most good.
  double keepWithinLimits();
  /// Returns twice their kinetic energy.
  double sumChanges();
  double driveOf(const SolidLines& solidLines) const;
  bool isJammed(const SolidLines& solidLines);
  /// Returns whether the rounds have settled.
  bool findImpulses();
  /// Returns false if it has refused them.
  bool applyImpulses(const SolidLines& solidLines);
  void push(const SolidLines& solidLines);
  double shareOfPush(const SolidLines& solidLines) const;

  AddedInertia inertia_;
  BlockCholesky matrix_;
  std::vector<double> gains_;  // By constraint.
  std::vector<MemberPair> links_;
  std::vector<Row> work_;
  std::vector<Friction> frictions_;  // By constraint.
  std::vector<Six> changes_;         // By body.
  double mass_ = 0;                  ///< kg, of the island
  double noise_ = 0;                 // Impulses this small decide nothing.
};

}  // namespace fieldstep::detail
