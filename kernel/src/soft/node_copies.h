#pragma once

// Copies particles between the arena and the link solver's nodes. Call these in the standard
// floating-point mode.

#include "kernel/src/soft/soft_nodes.h"

namespace fieldstep::detail {

/// A body, or one strip of a folded one.
struct NodeStrip {
  SoftNodes nodes;
  std::size_t place = 0;  ///< Of its first particle, in the roster.
  bool isRun = false;     ///< Its rows follow each other.
};

/// Either one strip, or several that lie side by side, the longer ones first.
using NodeStrips = std::span<const NodeStrip>;

void readNodes(NodeStrips strips, BodyArena& bodies, const SoftRoster& roster,
               const Workers& workers);

/// Corrects positions, and velocities by correction / h. Returns false if any may be non-finite.
bool writeNodes(NodeStrips strips, BodyArena& bodies, double h, const Workers& workers);

}  // namespace fieldstep::detail
