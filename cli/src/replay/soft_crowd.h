#pragma once

#include "cli/src/replay/packing.h"
#include "cli/src/replay/thinning.h"
#include "scene/src/record/soft_parts.h"

namespace fieldstep::cli {

/// The soft bodies of one table that the page shows. A *cell* is a triangle, or a piece of a rope's
/// line. Cells are numbered member after member.
class SoftCrowd {
 public:
  /// It starts with no members. `like` is any soft body of the table.
  SoftCrowd(const detail::SoftPart& like, std::size_t mostVertices);

  void add(const detail::SoftPart& member) { members_.push_back({member}); }

  /// Of each member. It is 0 if there is no room to draw one.
  std::size_t vertexCount() const { return mesh_.sources.size(); }
  std::size_t cellCount() const { return members_.size() * cellsEach(); }
  bool isCoarser() const { return mesh_.isCoarser; }
  bool canTear() const;
  Json describe() const;

  /// Appends those of each member's vertices.
  void appendMotions(std::vector<Vec3>& positions, std::vector<Vec3>& velocities) const;
  /// The cells that tears have removed, from each member that has torn since the last call.
  std::vector<std::uint32_t> findTornCells();

 private:
  struct Member {
    detail::SoftPart part;
    std::size_t tornEdgeCount = 0;
  };

  std::size_t cellsEach() const;

  detail::SoftPart like_;
  ThinMesh mesh_;
  std::vector<Member> members_;
};

}  // namespace fieldstep::cli
