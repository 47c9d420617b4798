#pragma once

#include <optional>
#include <vector>

#include "kernel/src/state/soft_constraints.h"

namespace fieldstep::detail {

struct SoftTopology;

/// A long rope or cloth, cut into kSoftLanes strips that are solved a strip per lane, as small
/// bodies are. Loads are then contiguous, which takes a third of the time and changes no result.
struct Folding {
  /// Where the links of one of the topology's colours end.
  struct Colour {
    std::size_t endOfStripLinks = 0;
    std::size_t endOfSeams = 0;
  };

  /// Empty if folding would not be faster.
  static std::optional<Folding> of(const SoftTopology& shape);

  std::size_t stripSize = 0;           ///< In particles. The last strips may have fewer.
  std::vector<std::uint32_t> offsets;  ///< Of each particle's x, and of the spare node's.
  std::vector<StripLink> stripLinks;
  std::vector<LinkBatch> seams;  ///< Links that fit no StripLink; their ends are `offsets`.
  std::vector<Colour> colours;
};

}  // namespace fieldstep::detail
