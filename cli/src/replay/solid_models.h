#pragma once

#include <map>

#include "cli/src/replay/packing.h"
#include "scene/src/loaded_scene.h"

namespace fieldstep::cli {

/// The shapes of a scene's solids. Groups that look alike share a model.
class SolidModels {
 public:
  struct Look {
    double radius = 0;  ///< m from the centre of mass, within which it lies.
    /// Without one, which happens once the page is full, it is drawn as a ball.
    std::optional<std::uint32_t> model{};
  };

  SolidModels();

  /// The group must be of solids.
  Look add(const detail::Group& group);
  std::size_t bytes() const;
  void describe(Json& page, Omissions& omissions) const;

 private:
  BoundedList models_;
  std::map<Json, std::uint32_t> indices_;
  std::size_t shownAsBalls_ = 0;
  bool anyCoarser_ = false;
};

}  // namespace fieldstep::cli
