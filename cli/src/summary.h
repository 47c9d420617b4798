#pragma once

#include <optional>
#include <string>

#include "cli/src/pacer.h"

namespace fieldstep::cli {

/// What a run says at its end.
struct Summary {
  std::uint64_t bodies = 0;
  std::uint64_t steps = 0;  ///< Taken by this run.
  std::size_t threads = 1;
  std::uint64_t hash = 0;
  Timing timing{};
  std::vector<std::string> files{};  ///< Those that it wrote.

  struct OfWorld {
    std::uint64_t stepCount = 0;  ///< Since the scene's start.
    std::uint64_t stepsLeft = 0;  ///< If a signal stopped it.
    std::vector<std::string> groups{};
    std::vector<std::string> joints{};
  };
  std::optional<OfWorld> world{};

  struct OfSweep {
    std::uint64_t worlds = 0;
    std::uint64_t failed = 0;
    std::size_t ranks = 1;
  };
  std::optional<OfSweep> sweep{};

  std::string asJson() const;
  std::string asText() const;
};

}  // namespace fieldstep::cli
