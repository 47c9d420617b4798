#pragma once

#include <optional>

#include "cli/src/replay/framing.h"
#include "cli/src/replay/packing.h"
#include "fieldstep/scene.h"

namespace fieldstep::cli {

/// A shape at a pose, as page/shapes.js takes it.
Json describeShape(const Shape& shape, const Pose& pose, std::size_t mostVertices = 0);

/// In its own frame. Empty for a plane.
Bounds extentOf(const Shape& shape);

/// A scene's colliders, and whatever else carries a shape that is drawn.
class Scenery {
 public:
  explicit Scenery(const Scene& scene);

  /// Ties a described shape to a body, or to the world if that is null. False if too many move.
  bool mount(Json& shape, BodyHandle body) const;
  /// Of a body of either kind, as it stands now.
  Pose frameOf(BodyHandle body) const;

  /// The bodies whose pose each frame holds.
  const std::vector<BodyHandle>& movers() const { return movers_; }
  /// The colliders, joints' anchors in the world, the cores of gravity fields, and confined force
  /// fields, with the movers at those poses.
  std::vector<Bounds> landmarks(std::span<const Pose> movers) const;

  void describe(Json& page, Omissions& omissions) const;

 private:
  struct Landmark {
    Bounds local;
    BodyHandle body;
    Pose offset;
  };

  bool mayMove(BodyHandle body) const;
  void track(BodyHandle body);

  const Scene& scene_;
  std::vector<BodyHandle> movers_;
  std::vector<Landmark> landmarks_;
};

}  // namespace fieldstep::cli
