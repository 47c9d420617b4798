#pragma once

// The program's subcommands. Each throws Error; main turns that into a message and an exit status.

#include <cstdint>
#include <optional>
#include <string>

namespace fieldstep::cli {

struct RunOptions {
  std::string scene;
  std::optional<std::uint64_t> steps;
  std::optional<std::string> out;
  std::optional<std::size_t> threads;
  bool json = false;
};

struct SampleOptions {
  std::string scene;
  std::string points;
  double time = 0;
  bool gravity = false;
};

void run(const RunOptions& options);
void sample(const SampleOptions& options);
void info(bool json);

}  // namespace fieldstep::cli
