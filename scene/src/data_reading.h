#pragma once

namespace fieldstep::detail {

/// How a scene's data files are read. A checkpoint holds the hash of its scene as it was loaded, so
/// each reading under which one may have been saved must still be possible.
enum class DataReading {
  AsMeant,
  /// An FGA file's samples are nodes, columns have only our own names, any six without names hold
  /// velocities, and every row of numbers in a terrain is heights.
  Literal,
};

}  // namespace fieldstep::detail
