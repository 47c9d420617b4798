#pragma once

#include "kernel/src/contacts/islands.h"
#include "kernel/src/contacts/solid_lines.h"
#include "kernel/src/threads/stages.h"

namespace fieldstep::detail {

/// Joints are aimed before each of the first two iterations.
enum class SolverPass { Prepare, WarmStart, Aim, Relax, RelaxAndRecord };

/// A solver body's contact or joint with something that no impulse moves.
struct Mooring {
  std::uint32_t member = 0;
  bool moves = false;
  bool bears = false;
};

/// A joint or a moving collider, which may give energy to a member's island.
struct Drive {
  std::uint32_t member = 0;
  bool isJoint = false;
  double work = 0;  ///< J, by a collider's present impulses
};

/// What the contact solver takes in its passes beside the balls' contacts: manifolds and joints.
class FurtherConstraints {
 public:
  virtual ~FurtherConstraints() = default;

  virtual bool empty() const = 0;
  /// Comes first in each substep.
  virtual const SolidLines& attach(const SolverJob& job) = 0;
  virtual void addStages(Column<Stage>& stages, SolverPass pass) = 0;
  /// Comes after the warm start.
  virtual std::span<const Drive> findDrives() = 0;
  /// Multiplies each impulse by the share of the member on its side a.
  virtual void scaleImpulses(std::span<const double> shares, const Workers& workers) = 0;
  /// Comes after the last pass.
  virtual void refine(const Islands& islands, const Workers& workers) = 0;
};

}  // namespace fieldstep::detail
