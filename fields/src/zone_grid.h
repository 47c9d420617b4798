#pragma once

#include <span>
#include <vector>

#include "fields/src/gravity_op.h"

namespace fieldstep::detail {

/// Lists, for each cell of space, the ops that may reach it, in order. The cells wrap round, so an
/// outlying zone costs no more than a near one. Use it in the standard floating-point mode.
class ZoneGrid {
 public:
  /// With fewer ops, evaluating them all everywhere is faster than a grid.
  static constexpr std::size_t kLeastOps = 8;

  /// Returns whether the grid saves enough work to be worth using. For a given number of ops it
  /// allocates only once.
  bool build(std::span<const GravityOp> ops);
  /// The grid as PointZones, or null if the ops do not qualify. Pass the same ops as to `build`.
  const PointZones* listPoints(std::span<const GravityOp> ops);

 private:
  friend class ZonePass;

  struct Axis : ZoneAxis {
    double cellsTo(double x) const { return (x - origin) * cellsPerMetre; }
    /// Monotonic in `x`, so a point within some bounds is within their cells. Far from the origin
    /// the result is arbitrary, so `cellsOf` gives every cell to bounds that reach so far.
    std::uint32_t cellOf(double x) const;
    std::uint32_t offsetOf(std::uint32_t cell) const { return (cell & mask) * stride; }
    /// The first cell, and how many there are.
    std::pair<std::uint32_t, std::uint32_t> cellsOf(double min, double max) const;
  };

  /// An op reaches nothing outside its ball.
  struct Ball {
    Vec3 center;
    double squaredRadius;
  };

  static Ball ballOf(const GravityOp& op);
  void measure(std::span<const GravityOp> ops);
  void fitTable(std::size_t mostCells);
  std::size_t entriesAtMost(std::span<const GravityOp> ops) const;
  template <class Visit>
  void forEachCell(const GravityOp& op, Visit visit) const;

  Axis axes_[3];
  Vec3 extent_;
  std::vector<std::uint32_t> starts_;   // Each cell's first entry, and then the end.
  std::vector<std::uint32_t> entries_;  // Ops' indices, times kTileRows.
  std::vector<Ball> balls_;             // One for each op.
  std::vector<double> sizes_;
  std::vector<PointZone> zones_;
  PointZones points_;
};

}  // namespace fieldstep::detail
