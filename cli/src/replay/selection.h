#pragma once

#include "cli/src/replay/frame.h"
#include "cli/src/replay/packing.h"
#include "cli/src/replay/soft_crowd.h"
#include "cli/src/replay/solid_models.h"
#include "scene/src/record/recorder.h"

namespace fieldstep::cli {

/// A body that the page shows.
struct Shown {
  BodyHandle body;  ///< Null for a soft body's vertex.
  double radius = 0;
  std::uint32_t groups = 0;
  std::optional<std::uint32_t> model{};  ///< Of a solid.

  /// For the page: its radius, or from -1 down, its model.
  float size() const { return model ? -1 - static_cast<float>(*model) : toFloat(radius); }
};

/// Which of a scene's bodies the page shows. They are the same ones throughout. Those that a sink
/// may take are shown as emitted ones are, since they do not last.
class Selection {
 public:
  Selection(detail::Rows& rows, const detail::Schedule& schedule, std::size_t mostPoints);

  /// Free bodies, then the vertices of soft ones.
  const std::vector<Shown>& lasting() const { return lasting_; }
  /// Their marks follow those, and last too.
  const std::vector<JointHandle>& joints() const { return joints_; }
  std::size_t lastingPoints() const;
  Shown shownOf(const World& world, const detail::Row& row) const;
  /// Appends those of the lasting ones.
  void appendMotions(const World& world, std::vector<Vec3>& positions,
                     std::vector<Vec3>& velocities) const;
  /// The soft bodies' cells that are torn, and that no counted frame has listed.
  std::vector<std::uint32_t> findNewlyTornCells();
  std::size_t mostTornCells() const;
  /// At this step, by id.
  std::vector<detail::Row> emitted(detail::Rows& rows) const;
  /// What each particle of an emitter's group is like.
  Shown emittedBy(std::size_t group) const;
  std::size_t mostEmitted() const { return mostEmitted_; }
  std::size_t mostSolids() const { return mostSolids_; }
  std::size_t modelBytes() const { return models_.bytes(); }

  /// Of the scene at this step. A soft body is one.
  std::size_t bodyCount(const detail::Rows& rows) const;
  void count(const PageFrame& frame);

  void describe(Json& page, Omissions& omissions) const;

 private:
  struct Count {
    std::size_t shown = 0;
    std::size_t all = 0;
  };

  struct Group {
    std::string name;
    const char* kind = "bodies";  // Or "soft", "emitter".
    std::size_t instances = 0;
    std::size_t points = 0;  // Of the lasting ones.
    Shown particle{};        // An emitter's.
    double fraction = 0;     // Of an emitter's particles, those that are shown.
    std::optional<SolidModels::Look> solid{};
  };

  void showInPassing(Group& group, const Shown& usual, std::size_t share, std::size_t most);
  void pickBodies(const World& world, std::span<const detail::Row> group, std::size_t share);
  void pickSoftBodies(const World& world, std::span<const detail::Row> group, std::size_t instances,
                      std::size_t share);
  Json describeGroups() const;

  std::vector<Shown> lasting_;
  std::vector<Group> groups_;
  std::size_t lastingRows_ = 0;
  std::size_t mostEmitted_ = 0;
  std::vector<SoftCrowd> crowds_;
  std::vector<bool> isListedAsTorn_;  // By cell, crowd after crowd.
  BoundedList softShapes_;
  SolidModels models_;
  std::size_t mostSolids_ = 0;
  std::vector<JointHandle> joints_;
  std::size_t allJoints_ = 0;
  Count bodies_;
  Count softBodies_;
  Count emittedAtPeak_;
  bool hasCoarserShape_ = false;
};

}  // namespace fieldstep::cli
