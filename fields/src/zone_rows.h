#pragma once

#include <span>
#include <vector>

#include "fields/src/zone_table.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// For each pass whose op `isSampledInZone`, the rows that may be in its zone. An impure field sees
/// all of its bodies in one call, so it cannot be culled a tile at a time.
class ZoneRows {
 public:
  explicit ZoneRows(std::pmr::memory_resource& memory) : rows_(memory) {}

  void reserve(std::size_t passes, std::size_t impureOps, std::size_t bodies);
  /// The program has zones. `order` is as for sampleCustom, and each pass's rows follow it.
  void find(const FieldProgram& program, const SampledBodies& bodies, const std::uint32_t* order);

  std::span<const std::uint32_t> ofPass(std::size_t pass) const {
    return {rows_.data() + starts_[pass], starts_[pass + 1] - starts_[pass]};
  }

 private:
  std::vector<std::size_t> starts_;
  Column<std::uint32_t> rows_;
};

}  // namespace fieldstep::detail
