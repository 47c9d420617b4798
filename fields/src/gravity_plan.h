#pragma once

#include <vector>

#include "fields/src/gravity_list.h"
#include "fields/src/gravity_op.h"
#include "fields/src/zone_grid.h"

namespace fieldstep::detail {

/// Where a field's owner stands.
struct OwnerPlace {
  Pose pose;
  std::size_t row = kNoRow;
};

/// Conservative bounds on the region that a field would reach at that pose.
Bounds reachOf(const GravityDefinition& definition, const Pose& pose, const Pose& ownerPose);

/// A gravity list as ops in world space. Its buffers only grow, and an update that finds nothing
/// changed writes nothing. Use it in the standard floating-point mode.
class GravityPlan {
 public:
  /// `placeOf(BodyHandle)` gives an OwnerPlace.
  template <class PlaceOf>
  void update(const GravityList& list, Vec3 worldGravity, PlaceOf placeOf) {
    if (revision_ != list.revision()) compile(list);
    for (const std::size_t index : owned_)
      move(index, placeOf(sources_[index].definition->field.owner));
    finish(list, worldGravity);
  }

  const GravityProgram& program() const { return program_; }
  /// A rough cost per body, in units of one cheap field op.
  std::size_t cost() const { return cost_; }

  /// The fields that count at a point, in registration order.
  std::vector<GravityTerm> termsAt(Vec3 point, std::uint32_t groups) const;
  /// J/kg, in those fields and in any of the world's gravity, for the body in `row`.
  double potentialAt(Vec3 point, std::uint32_t groups, std::size_t row) const;

 private:
  struct Source {
    const GravityDefinition* definition;
    Pose pose;
    GravityHandle handle;
    std::size_t place;  // In the list.
    std::size_t firstShape;
    std::size_t run = 0;
    Pose ownerPose{};
  };

  struct RunState {
    ZoneGrid grid;
    std::vector<PointZone> points;
    bool hasManyZones = false;
    bool moved = false;
  };

  void compile(const GravityList& list);
  void splitIntoRuns();
  void place(std::size_t index);
  void move(std::size_t index, const OwnerPlace& owner);
  static void cull(GravityRun& run, RunState& state);
  void finish(const GravityList& list, Vec3 worldGravity);

  GravityProgram program_;
  std::uint64_t revision_ = 0;  // The list's revision. Set last, so a failed update is redone.
  std::size_t cost_ = 0;
  std::vector<GravityOp> ops_;
  std::vector<Source> sources_;  // One for each op.
  std::vector<std::size_t> owned_;
  std::vector<ShapeQuery> shapes_;
  std::vector<GravityRun> runs_;
  std::vector<RunState> runStates_;
};

}  // namespace fieldstep::detail
