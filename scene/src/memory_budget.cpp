#include "scene/src/memory_budget.h"

#include <algorithm>

#include "scene/src/input_limits.h"

namespace fieldstep::detail {

void MemoryBudget::check(const Section& section, std::string_view key, double bytes) const {
  const std::optional<std::string> shortfall = memoryShortfall(taken_ + bytes);
  if (!shortfall) return;
  section.fail(key, memoryShortfall(bytes).value_or("with the other tables " + *shortfall));
}

void MemoryBudget::take(const Section& section, std::string_view key, double bytes) {
  check(section, key, bytes);
  taken_ += bytes;
}

void MemoryBudget::addEmitter(const Section& section, double bytesPerStep, double lifetime) {
  check(section, "rate", bytesPerStep);
  inflows_.push_back({section.describe("rate"), bytesPerStep, std::max(lifetime, 1.0)});
}

void MemoryBudget::checkRunTo(std::uint64_t step) const {
  if (inflows_.empty()) return;
  const auto bytesOf = [&](const Inflow& inflow) {
    return inflow.bytesPerStep * std::min(inflow.lifetime, static_cast<double>(step));
  };
  double total = taken_;
  const Inflow* largest = &inflows_.front();
  for (const Inflow& inflow : inflows_) {
    total += bytesOf(inflow);
    if (bytesOf(inflow) > bytesOf(*largest)) largest = &inflow;
  }
  if (const std::optional<std::string> shortfall = memoryShortfall(total)) {
    throw Error(ErrorCode::InvalidFile, largest->subject +
                                            " makes so many particles that by step " +
                                            std::to_string(step) + " the run " + *shortfall +
                                            "; lower it, give a 'lifetime', or take fewer steps");
  }
}

}  // namespace fieldstep::detail
