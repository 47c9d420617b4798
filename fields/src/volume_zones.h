#pragma once

#include <memory>

#include "fields/src/zone_grid.h"

namespace fieldstep::detail {

/// Culls a program's passes by their volumes. It takes no memory until a list has many of those.
/// Use it in the standard floating-point mode.
class VolumeZones {
 public:
  /// Makes room for a program of at most that many passes, of which that many have volumes. Returns
  /// whether that has spoilt the zones of the last `cull`.
  bool reserve(std::size_t passes, std::size_t withVolumes);
  bool hasRoom() const { return room_ != 0; }
  /// Gives the program its `zones`, if there is room and it gains by them.
  void cull(FieldProgram& program, std::size_t bodies, bool cullsImpure = false);

 private:
  std::unique_ptr<ZoneGrid> grid_;
  std::size_t room_ = 0;
};

}  // namespace fieldstep::detail
