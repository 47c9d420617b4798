#pragma once

#include <atomic>

#include "fields/src/field_op.h"
#include "fieldstep/world_settings.h"

namespace fieldstep::detail {

struct WorldState;

/// Warns, once, of drag so stiff that one sampling would reverse a body's velocity.
class DragWarning {
 public:
  /// Call it whenever the program changes.
  void measure(const FieldProgram& program);
  /// Of the worlds that share `givenByAny`, only the first speaks.
  void check(WorldState& world, std::atomic<bool>* givenByAny);

 private:
  struct Rates {
    double force = 0;         // kg/s
    double acceleration = 0;  // 1/s
  };

  double quadraticStiffness(const WorldState& world);

  Rates peak_;
  bool hasQuadratic_ = false;
  std::uint64_t nextScan_ = 0;  // The step at which bodies' speeds are next looked at.
  bool given_ = false;
};

}  // namespace fieldstep::detail
