#include "fields/src/zone_rows.h"

#include <numeric>

#include "fields/src/simd/zone_cells.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

void ZoneRows::reserve(std::size_t passes, std::size_t impureOps, std::size_t bodies) {
  if (impureOps == 0) return;
  starts_.reserve(passes + 2);
  const std::size_t most = impureOps * bodies;
  if (most > rows_.capacity()) rows_.reserve(grownCapacity(rows_.capacity(), most));
}

void ZoneRows::find(const FieldProgram& program, const SampledBodies& bodies,
                    const std::uint32_t* order) {
  const ZoneTable& table = *program.zones;
  const auto forEachCandidate = [&](auto visit) {
    for (std::size_t i = 0; i < bodies.count; ++i) {
      const auto row = static_cast<std::uint32_t>(order != nullptr ? order[i] : i);
      const auto offer = [&](std::size_t zone) {
        if (program.passes[zone].op->isSampledInZone) visit(zone, row);
      };
      const Vec3 place = Vec3View(bodies.positions, bodies.count)[row];
      if (!isFinite(place)) {  // A NaN is outside no volume.
        for (std::size_t zone = 0; zone < table.count; ++zone) offer(zone);
        continue;
      }
      const std::uint64_t cell = scalar::cellAt(table, scalar::spread(place));
      for (std::size_t at = table.starts[cell]; at != table.starts[cell + 1]; ++at)
        offer(table.entries[at] / kTileRows);
    }
  };
  starts_.assign(table.count + 2, 0);
  forEachCandidate([&](std::size_t zone, std::uint32_t) { ++starts_[zone + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  rows_.resize(starts_.back());
  forEachCandidate([&](std::size_t zone, std::uint32_t row) { rows_[starts_[zone + 1]++] = row; });
}

}  // namespace fieldstep::detail
