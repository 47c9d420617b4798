#pragma once

#include "kernel/src/contacts/constraint_row.h"
#include "kernel/src/contacts/contact_batches.h"
#include "kernel/src/contacts/solid_lines.h"
#include "kernel/src/solids/block_cholesky.h"

namespace fieldstep::detail {

/// Finishes what the iterations have begun for the manifolds and joints of one island, by Newton's
/// method. Each round guesses which rows hold, and solves those together as very stiff springs. It
/// does not allocate from the world's memory resource.
class IslandNewton {
 public:
  /// A joint's rows, or a manifold's with the three of friction last.
  struct Constraint {
    std::uint32_t lineA = 0;
    std::uint32_t lineB = 0;
    std::uint32_t a = kFixed;  ///< In `lines`.
    std::uint32_t b = kFixed;
    std::uint32_t endRow = 0;
    const Grip* grip = nullptr;  ///< Null for a joint.
  };
  static constexpr std::uint32_t kFixed = 0xFFFFFFFF;

  // The caller fills these in.
  std::vector<std::uint32_t> lines;  ///< Of the bodies.
  std::vector<Constraint> constraints;
  std::vector<ConstraintRow> rows;

  /// Whether the bodies are linked so thinly that a round costs about as much as a few iterations.
  /// It needs no rows.
  bool isAffordable();
  /// Changes the rows' impulses, and the bodies' velocities and pushes.
  void solve(const SolidLines& solidLines);
  /// How much that has added to a manifold's impulses along its normal.
  double gainOf(std::size_t constraint) const;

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
  void sumChanges();
  double driveOf(const SolidLines& solidLines);
  bool isJammed(const SolidLines& solidLines);
  void push(const SolidLines& solidLines);

  BlockCholesky matrix_;
  std::vector<MemberPair> links_;
  std::vector<Row> work_;
  std::vector<Friction> frictions_;  // By constraint.
  std::vector<Six> changes_;         // By body.
  double mass_ = 0;                  ///< kg, of the island
  double noise_ = 0;                 // Impulses this small decide nothing.
};

}  // namespace fieldstep::detail
