#pragma once

#include <optional>

#include "kernel/src/soft/soft_tears.h"
#include "kernel/src/threads/workers.h"

namespace fieldstep::detail {

/// One body's long-range attachments (Kim, Chentanez and Müller, 2012). They are worked out again
/// only when its pins, its shape or its tears change.
class Tethers {
 public:
  void update(const BodyArena& bodies, const SoftBodyList::Entry& entry, std::span<const Pin> pins,
              const SoftTears& tears);
  /// Once the nodes have moved through a cycle of `h` seconds.
  void pull(const SoftNodes& nodes, double h, const Workers& workers) const;

 private:
  struct Tether {
    std::uint32_t anchor = 0;   // A particle of the same body.
    double length = kInfinity;  // Infinite if no link leads to a pin.
  };

  static std::vector<Tether> find(const SoftTopology& shape, std::span<const std::uint32_t> anchors,
                                  const SoftTears& tears);

  std::vector<std::uint32_t> wanted_;
  // What the tethers were found for.
  std::optional<SoftShape> shape_;
  SoftTears::List torn_;
  std::vector<std::uint32_t> anchors_;
  std::vector<Tether> tethers_;  // One for each particle.
};

}  // namespace fieldstep::detail
