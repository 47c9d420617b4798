#pragma once

// The program's subcommands. Each throws Error; main turns that into a message and an exit status.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fieldstep::cli {

/// One of `count` parts of a sweep, counted from 0.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
};

/// In steps or in seconds of the wall clock; the other is 0.
struct Interval {
  std::uint64_t steps = 0;
  double seconds = 0;
};

struct RunOptions {
  std::string scene;
  std::vector<std::string> settings;
  std::optional<std::uint64_t> steps;
  std::optional<std::size_t> threads;
  bool json = false;

  std::vector<std::string> outs;
  std::optional<std::uint64_t> every;
  std::optional<std::string> stats;
  std::optional<std::string> joints;
  bool unwrapped = false;

  std::optional<std::string> save;
  std::optional<Interval> saveEvery;
  std::optional<std::string> resume;

  std::optional<std::uint64_t> world;
  std::optional<Shard> shard;
};

struct SampleOptions {
  std::string scene;
  std::vector<std::string> settings;
  std::string points;
  double time = 0;
  bool gravity = false;
};

struct BenchOptions {
  std::string scene;
  std::vector<std::string> settings;
  std::uint64_t steps = 60;  ///< Before the timing starts.
  std::size_t threads = 1;
  double seconds = 2;
  bool json = false;
};

/// The default of --threads.
std::size_t usableCores();

void run(const RunOptions& options);
void sample(const SampleOptions& options);
void bench(const BenchOptions& options);
void info(bool json);

}  // namespace fieldstep::cli
