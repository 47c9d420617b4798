#pragma once

#include "cli/src/replay/packing.h"
#include "scene/src/record/recorder.h"

namespace fieldstep::cli {

/// A body that the page shows.
struct Shown {
  BodyHandle body;
  double radius = 0;
  std::uint32_t groups = 0;
  std::uint32_t id = 0;  ///< Of an emitted one: the low bits, to find it in the next frame.
};

/// Which of a scene's bodies the page shows. They are the same ones throughout.
class Selection {
 public:
  Selection(detail::Rows& rows, const detail::Schedule& schedule, std::size_t mostPoints);

  /// Free bodies, then the vertices of soft ones.
  const std::vector<Shown>& lasting() const { return lasting_; }
  /// At this step, by id.
  std::vector<Shown> emitted(detail::Rows& rows);
  std::size_t mostEmitted() const { return mostEmitted_; }

  void describe(Json& page, Omissions& omissions) const;

 private:
  struct Count {
    std::size_t shown = 0;
    std::size_t all = 0;
  };

  void pickBodies(const World& world, std::span<const detail::Row> group, std::size_t share);
  void pickSoftBodies(const World& world, std::span<const detail::Row> group, std::size_t instances,
                      std::size_t share);

  std::vector<Shown> lasting_;
  std::vector<double> emittedFractions_;  // By group.
  std::size_t loadedRows_ = 0;
  std::size_t mostEmitted_ = 0;
  BoundedList softShapes_;
  Count bodies_;
  Count softBodies_;
  Count emittedAtPeak_;
  bool hasCoarserShape_ = false;
};

}  // namespace fieldstep::cli
