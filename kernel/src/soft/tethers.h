#pragma once

#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Long-range attachments (Kim, Chentanez and Müller, 2012).
struct Tether {
  std::uint32_t anchor = 0;   ///< A particle of the same body.
  double length = kInfinity;  ///< Infinite if no link leads to a pin.
};

/// Each body's tethers, which are worked out again only when its pins or its shape change.
class TetherCache {
 public:
  /// One for each particle, or none. The span lasts until the next call for that body.
  std::span<const Tether> of(const BodyArena& bodies, const SoftRoster::Body& body);

 private:
  struct Known {
    std::optional<SoftShape> shape;
    std::vector<std::uint32_t> anchors;
    std::vector<Tether> tethers;
  };

  std::vector<Known> bySlot_;
  std::vector<std::uint32_t> anchors_;
};

}  // namespace fieldstep::detail
