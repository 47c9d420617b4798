#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {
namespace {

template <class Visit>
void forEachPart(const WorldData& from, WorldData& to, Visit visit) {
  std::apply([&](auto... part) { (visit(from.*part, to.*part), ...); }, kWorldParts);
}

}  // namespace

double WorldData::timeAfter(std::uint64_t steps) const {
  return clock.origin + static_cast<double>(clock.ticks + steps) * settings.dt;
}

void reserveForBodiesAndParts(const WorldData& from, WorldData& to) {
  to.bodies.reserveToCopy(from.bodies);
  forEachPart(from, to, [](const auto& source, auto& target) {
    if (source || target) target.edit().reserveToCopy(*source);
  });
}

// NOLINTNEXTLINE(bugprone-exception-escape): all the room has been made.
void copyBodiesAndParts(const WorldData& from, WorldData& to) noexcept {
  to.bodies.copyFrom(from.bodies);
  forEachPart(from, to, [](const auto& source, auto& target) {
    if (target) target.edit() = *source;
  });
}

}  // namespace fieldstep::detail
