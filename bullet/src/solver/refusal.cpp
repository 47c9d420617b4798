// Stands in for the solver in single precision, which is too coarse for its tolerances.

#include "fieldstep/bullet_solver.h"
#include "fieldstep/error.h"

namespace fieldstep {

std::unique_ptr<Solver> makeBulletSolver() {
  throw Error(ErrorCode::InvalidState,
              "the Bullet solver needs Bullet in double precision: link fieldstep::bullet in place "
              "of fieldstep::bullet32");
}

}  // namespace fieldstep
