#pragma once

#include <string>
#include <vector>

#include "scene/src/section.h"

namespace fieldstep::detail {

/// Adds up the memory that a scene's tables will take, so that too much is refused at its key.
class MemoryBudget {
 public:
  /// Fails at `key` unless that many more bytes would fit.
  void check(const Section& section, std::string_view key, double bytes) const;
  /// The same, and counts them as taken.
  void take(const Section& section, std::string_view key, double bytes);

  /// Notes an emitter, and checks its first step. `lifetime` is in steps.
  void addEmitter(const Section& section, double bytesPerStep, double lifetime);
  /// Throws InvalidFile if the emitters would outgrow memory by that step.
  void checkRunTo(std::uint64_t step) const;

 private:
  struct Inflow {
    std::string subject;  ///< Starts a message about the emitter.
    double bytesPerStep = 0;
    double lifetime = 0;
  };

  double taken_ = 0;
  std::vector<Inflow> inflows_;
};

}  // namespace fieldstep::detail
