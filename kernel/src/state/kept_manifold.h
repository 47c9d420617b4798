#pragma once

#include <tuple>

#include "fieldstep/body.h"
#include "fieldstep/rotation.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// Where a solid touches another collider or soon may, and with what forces. It lasts from step to
/// step while the solid is awake.
struct KeptManifold {
  static constexpr std::size_t kMostPoints = 4;

  struct Point {
    Vec3 arm;         ///< From a's centre of mass.
    double gap = 0;   ///< m, when it was found
    double load = 0;  ///< N along the normal
  };

  /// How two dynamic bodies stood when it was found. It serves for as long as they stand about so.
  struct Stance {
    std::uint64_t stamp = 0;  ///< Of their shapes.
    Vec3 offset;              ///< From b's centre of mass to a's.
    Quat rotationA;
    Quat rotationB;
  };

  auto key() const { return std::tuple(idA, colliderA, idB, colliderB); }
  std::span<Point> points() { return {room, count}; }
  std::span<const Point> points() const { return {room, count}; }

  // As in a Contact.
  std::uint64_t idA = 0;
  std::uint64_t idB = 0;
  BodyHandle a;
  BodyHandle b;
  std::uint32_t colliderA = 0;
  std::uint32_t colliderB = 0;

  std::uint32_t count = 0;
  Vec3 normal;         ///< From b toward a.
  Vec3 friction;       ///< N on a
  double twist = 0;    ///< N of friction about the normal, at the points' own radius
  Vec3 rollingTorque;  ///< N m on a
  Vec3 shift;          ///< As in a Manifold.
  Stance stance;
  Point room[kMostPoints];
};

/// By key.
using ManifoldList = Column<KeptManifold>;

}  // namespace fieldstep::detail
