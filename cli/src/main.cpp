// Turns the command line into a subcommand's options, and an error into an exit status.

#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdio>

#include <CLI/CLI.hpp>

#include "cli/src/commands.h"
#include "fieldstep/error.h"
#include "fieldstep/executor.h"
#include "fieldstep/isa.h"
#include "fieldstep/version.h"
#include "fieldstep/world.h"
#include "layouts/src/text.h"
#include "scene/src/input_file.h"

namespace fieldstep::cli {
namespace {

constexpr int kSimulationFailed = 1;
constexpr int kBadInput = 2;

using Text = const std::string&;

// CLI11's own conversions read 010 as octal, wrap -1 around, and round twice through long double.

std::uint64_t parseCount(const char* option, Text text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc{} && end == text.data() + text.size() && count >= least && count <= most) {
    return count;
  }
  throw CLI::ValidationError(option, "must be a whole number from " + std::to_string(least) +
                                         " to " + std::to_string(most) + ", but is " +
                                         detail::quote(text));
}

double parseTime(Text text) {
  const std::optional<double> time = detail::parseNumber(text);
  if (time && std::isfinite(*time)) return *time;
  throw CLI::ValidationError("--time", "must be a finite number, but is " + detail::quote(text));
}

void addValue(CLI::App& command, Text name, Text placeholder, Text help,
              const std::function<void(Text)>& take) {
  command.add_option_function<std::string>(name, take, help)->type_name(placeholder);
}

void addIsa(CLI::App& command) {
  addValue(command, "--isa", "NAME",
           "scalar, sse2, avx2, avx512 or neon (default: FIELDSTEP_ISA, or the widest)",
           [](Text name) { setIsa(parseIsa(name)); });
}

CLI::App* addRun(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand("run", "Step a scene; print its speed and state hash");
  command->add_option("SCENE", options.scene, "A scene file (TOML)")->required()->type_name("");
  addValue(*command, "--steps", "N", "How many steps to take (default: the scene's)",
           [&](Text text) { options.steps = parseCount("--steps", text, 0, kMaxSteps); });
  addValue(*command, "--out", "FILE", "Write the final state to a .csv file",
           [&](Text path) { options.out = path; });
  command->add_flag("--json", options.json, "Print the summary as one JSON object");
  addIsa(*command);
  addValue(*command, "--threads", "N", "How many threads to use (default: one per core)",
           [&](Text text) { options.threads = parseCount("--threads", text, 1, kMaxThreads); });
  return command;
}

CLI::App* addSample(CLI::App& app, SampleOptions& options) {
  CLI::App* command = app.add_subcommand(
      "sample", "Print the total force of a scene's fields, or its gravity, on some bodies");
  command->add_option("SCENE", options.scene, "A scene file (TOML)")->required()->type_name("");
  command
      ->add_option("--points", options.points,
                   "A CSV table: x, y, z, and optionally vx, vy, vz, mass")
      ->required()
      ->type_name("FILE");
  addValue(*command, "--time", "T", "The time in seconds (default: 0)",
           [&](Text text) { options.time = parseTime(text); });
  command->add_flag("--gravity", options.gravity,
                    "Print the gravity at each, in place of the force");
  addIsa(*command);
  return command;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Steps bodies under fields, to the same bits on every CPU and thread count.",
               "fieldstep");
  app.set_version_flag("--version", std::string(version()));
  app.footer("Exit status: 0 done; 1 the simulation failed; 2 bad usage or input.");
  app.require_subcommand(0, 1);

  RunOptions runOptions;
  SampleOptions sampleOptions;
  bool infoAsJson = false;
  const CLI::App* runCommand = addRun(app, runOptions);
  const CLI::App* sampleCommand = addSample(app, sampleOptions);
  CLI::App* infoCommand = app.add_subcommand("info", "Print the version and what this CPU can run");
  infoCommand->add_flag("--json", infoAsJson, "Print one JSON object");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }

  activeIsa();  // Refuses a bad FIELDSTEP_ISA before any work is done.
  if (runCommand->parsed()) {
    run(runOptions);
  } else if (sampleCommand->parsed()) {
    sample(sampleOptions);
  } else if (infoCommand->parsed()) {
    info(infoAsJson);
  } else {
    std::fputs(app.help().c_str(), stderr);
    return kBadInput;
  }
  return 0;
}

int report(const char* message, int status) {
  std::fprintf(stderr, "fieldstep: %s\n", message);
  return status;
}

}  // namespace
}  // namespace fieldstep::cli

int main(int argc, char** argv) {
  using namespace fieldstep;
  std::signal(SIGXFSZ, SIG_IGN);  // Past a file size limit, fail the write and clean up.
  try {
    return cli::dispatch(argc, argv);
  } catch (const Error& error) {
    const bool failed = error.code() == ErrorCode::NonFiniteState;
    return cli::report(error.what(), failed ? cli::kSimulationFailed : cli::kBadInput);
  } catch (const std::bad_alloc&) {
    return cli::report("out of memory: the input is too large for this machine", cli::kBadInput);
  } catch (const std::exception& error) {
    return cli::report(error.what(), cli::kSimulationFailed);
  }
}
