#include "bullet/src/precision.h"

#include <string>

#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>
#include <LinearMath/btPoolAllocator.h>

#include "fieldstep/error.h"

namespace fieldstep::detail {
namespace {

constexpr bool kIsDouble = sizeof(btScalar) == sizeof(double);

[[noreturn]] void refusePrecision(const std::string& problem) {
  throw Error(ErrorCode::InvalidState,
              (kIsDouble ? "fieldstep::bullet is for Bullet in double precision, but "
                         : "fieldstep::bullet32 is for Bullet in single precision, but ") +
                  problem +
                  (kIsDouble ? ": link fieldstep::bullet32" : ": link fieldstep::bullet") +
                  " instead, and only one Bullet");
}

/// The size of a manifold as the library has it. No class that this touches holds a btScalar.
std::size_t manifoldBytesInLibrary() {
  btDefaultCollisionConstructionInfo least;
  least.m_defaultMaxPersistentManifoldPoolSize = 1;
  least.m_defaultMaxCollisionAlgorithmPoolSize = 1;
  return btDefaultCollisionConfiguration(least).getPersistentManifoldPool()->getElementSize();
}

}  // namespace

void requireHostPrecision(std::size_t scalarBytes) {
  if (scalarBytes == sizeof(btScalar)) return;
  refusePrecision(kIsDouble ? "the host is compiled without BT_USE_DOUBLE_PRECISION"
                            : "the host is compiled with BT_USE_DOUBLE_PRECISION");
}

void requireLibraryPrecision() {
  // The precision changes that size by more than half, and a version of Bullet by little.
  const double ratio = static_cast<double>(manifoldBytesInLibrary()) / sizeof(btPersistentManifold);
  if (ratio > 0.75 && ratio < 1 / 0.75) return;
  refusePrecision("the program has a Bullet library of the other precision");
}

}  // namespace fieldstep::detail
