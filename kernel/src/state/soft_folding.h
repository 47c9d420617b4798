#pragma once

#include <optional>
#include <vector>

#include "kernel/src/state/soft_constraints.h"

namespace fieldstep::detail {

struct SoftTopology;

/// A long rope or cloth, cut into kSoftLanes strips that are solved side by side as small bodies
/// are. A lane then loads straight from memory, which takes a third of the time. No bit changes.
struct Folding {
  /// Where the links of one of the topology's colours end.
  struct Colour {
    std::size_t endOfStripLinks = 0;
    std::size_t endOfSeams = 0;
  };

  /// Null if it would not be quicker.
  static std::optional<Folding> of(const SoftTopology& shape);

  std::size_t stripSize = 0;           ///< In particles. The last strips may have fewer.
  std::vector<std::uint32_t> offsets;  ///< Of each particle's x, and of the spare node's.
  std::vector<StripLink> stripLinks;
  std::vector<LinkBatch> seams;  ///< The other links, with `offsets` for ends.
  std::vector<Colour> colours;
};

}  // namespace fieldstep::detail
