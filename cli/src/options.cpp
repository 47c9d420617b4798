// Turns the command line into a subcommand's options.

#include "cli/src/options.h"

#include <charconv>
#include <cmath>
#include <cstdio>

#include <CLI/CLI.hpp>

#include "cli/src/commands.h"
#include "fieldstep/error.h"
#include "fieldstep/executor.h"
#include "fieldstep/isa.h"
#include "fieldstep/version.h"
#include "fieldstep/world.h"
#include "layouts/src/support/text.h"
#include "scene/src/input_file.h"
#include "scene/src/sweep.h"

namespace fieldstep::cli {
namespace {

using Text = const std::string&;

constexpr const char* kExitStatuses =
    "Exit status: 0 done; 1 the simulation failed; 2 bad usage or input;\n"
    "128 and a signal's number if it was stopped, such as 130 by Ctrl-C.\n";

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

double parseSeconds(Text text) {
  constexpr double kMost = 3600;
  const std::optional<double> seconds = detail::parseNumber(text);
  if (seconds && *seconds > 0 && *seconds <= kMost) return *seconds;
  throw CLI::ValidationError("--seconds",
                             "must be above 0 and at most 3600, but is " + detail::quote(text));
}

Shard parseShard(Text text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) {
    throw CLI::ValidationError("--shard",
                               "must be I/N, such as 0/8, but is " + detail::quote(text));
  }
  const std::uint64_t count =
      parseCount("N of --shard", text.substr(slash + 1), 1, detail::kMaxSweepWorlds);
  return {parseCount("I of --shard", text.substr(0, slash), 0, count - 1), count};
}

Interval parseInterval(Text text) {
  constexpr std::pair<char, double> kUnits[] = {{'s', 1}, {'m', 60}, {'h', 3600}};
  for (const auto& [unit, seconds] : kUnits) {
    if (!text.ends_with(unit)) continue;
    const std::optional<double> count = detail::parseNumber(text.substr(0, text.size() - 1));
    if (count && *count > 0 && std::isfinite(*count)) return {.seconds = *count * seconds};
    throw CLI::ValidationError("--save-every",
                               "must be a time above 0, but is " + detail::quote(text));
  }
  if (text.find_first_not_of("0123456789") != std::string::npos) {
    throw CLI::ValidationError(
        "--save-every", "must be a number of steps, or a time such as 30s, 10m or 1h, but is " +
                            detail::quote(text));
  }
  return {.steps = parseCount("--save-every", text, 1, kMaxSteps)};
}

CLI::Option* addValue(CLI::App& command, Text name, Text placeholder, Text help,
                      const std::function<void(Text)>& take) {
  return command.add_option_function<std::string>(name, take, help)->type_name(placeholder);
}

/// One value each time that it is given, taken as it is typed.
CLI::Option* addRepeated(CLI::App& command, Text name, Text placeholder, Text help,
                         std::vector<std::string>& values) {
  return addValue(command, name, placeholder, help, [&](Text text) { values.push_back(text); })
      ->trigger_on_parse();
}

void addScene(CLI::App& command, std::string& scene, std::vector<std::string>& settings) {
  command.add_option("SCENE", scene, "A scene file (TOML)")->required()->type_name("");
  addRepeated(command, "--set", "KEY=VALUE",
              "Change a key of the scene, as in world.dt=0.01, bodies.0.seed=7\n"
              "or field.NAME.strength=2. May be repeated",
              settings);
}

void addIsa(CLI::App& command) {
  addValue(command, "--isa", "NAME",
           "scalar, sse2, avx2, avx512 or neon (default: FIELDSTEP_ISA, or the widest)",
           [](Text name) { setIsa(parseIsa(name)); });
}

void addOutputs(CLI::App& command, RunOptions& options) {
  constexpr const char* kGroup = "Output";
  addRepeated(command, "--out", "FILE",
              "Write the final state. May be repeated. The extension chooses:\n"
              "  .html  a replay of the whole run, to open in a browser\n"
              "  .csv   a table of the bodies, or of a sweep's results\n"
              "  .npy   positions and velocities, labelled by NAME.rows.npy\n"
              "  .pvd   a series for ParaView, of .vtp files in NAME_frames\n"
              "  .vtp   one such file, or with --every a series\n"
              "  .xyz   extended XYZ, for OVITO and ASE; also .extxyz\n"
              "  .obj   solids' and soft bodies' surfaces, numbered with --every",
              options.outs)
      ->group(kGroup);
  addValue(command, "--every", "N",
           "Record the first step, every Nth and the last, in each output.\n"
           "With --resume, add them to the steps that are already there",
           [&](Text text) { options.every = parseCount("--every", text, 1, kMaxSteps); })
      ->group(kGroup);
  addValue(command, "--stats", "FILE",
           "Write energy, momentum, top speed and the centre of mass\n"
           "to a .csv, at each step or at those of --every",
           [&](Text path) { options.stats = path; })
      ->group(kGroup);
  addValue(command, "--joints", "FILE",
           "Write each joint's force, torque and angle to a .csv, likewise",
           [&](Text path) { options.joints = path; })
      ->group(kGroup);
  command
      .add_flag("--unwrapped", options.unwrapped,
                "Write positions as if periodic space had never wrapped them")
      ->group(kGroup);
}

void addCheckpoints(CLI::App& command, RunOptions& options) {
  constexpr const char* kGroup = "Checkpoints";
  addValue(command, "--save", "FILE",
           "Save the state at the end, and on Ctrl-C, SIGTERM or the like.\n"
           "A sweep saves each row as it is finished",
           [&](Text path) { options.save = path; })
      ->group(kGroup);
  addValue(command, "--save-every", "N",
           "Also save every N steps, or at a time such as 30s, 10m or 1h",
           [&](Text text) { options.saveEvery = parseInterval(text); })
      ->group(kGroup);
  addValue(command, "--resume", "FILE",
           "Start from a saved state of this scene, and take --steps more.\n"
           "Without --steps, a run that was cut short goes on to its end,\n"
           "and a complete one takes the scene's steps again.\n"
           "A sweep runs the worlds that are missing",
           [&](Text path) { options.resume = path; })
      ->group(kGroup);
}

void addSweeps(CLI::App& command, RunOptions& options) {
  constexpr const char* kGroup =
      "Sweeps (a scene with a [sweep] gives a row for each world; mpirun shares them)";
  addValue(command, "--shard", "I/N", "Run only part I of N, counted from 0", [&](Text text) {
    options.shard = parseShard(text);
  })->group(kGroup);
  addValue(command, "--world", "I", "Run only the world of row I, as a scene of its own",
           [&](Text text) {
             options.world = parseCount("--world", text, 0, detail::kMaxSweepWorlds - 1);
           })
      ->group(kGroup);
}

CLI::App* addRun(CLI::App& app, RunOptions& options) {
  CLI::App* command =
      app.add_subcommand("run", "Step a scene or a sweep; replay, record or save it");
  command->footer(std::string("A sweep's table goes to --out, or else to standard output, unless "
                              "--json is given.\n--set 'sweep.KEY=[1, 2]' or 'sweep.KEY={from=1, "
                              "to=8}' sweeps a further key.\n\n") +
                  kExitStatuses);
  addScene(*command, options.scene, options.settings);
  addValue(*command, "--steps", "N", "How many steps to take (default: the scene's)",
           [&](Text text) { options.steps = parseCount("--steps", text, 0, kMaxSteps); });
  command->add_flag("--json", options.json, "Print the summary as one JSON object");
  addIsa(*command);
  addValue(*command, "--threads", "N", "How many threads to use (default: one per core)",
           [&](Text text) { options.threads = parseCount("--threads", text, 1, kMaxThreads); });
  addOutputs(*command, options);
  addCheckpoints(*command, options);
  addSweeps(*command, options);
  return command;
}

CLI::App* addSample(CLI::App& app, SampleOptions& options) {
  CLI::App* command = app.add_subcommand(
      "sample", "Print the total force of a scene's fields, or its gravity, on some bodies");
  addScene(*command, options.scene, options.settings);
  command
      ->add_option("--points", options.points,
                   "A CSV or .npy table: x, y, z, and optionally vx, vy, vz, mass")
      ->required()
      ->type_name("FILE");
  addValue(*command, "--time", "T", "The time in seconds (default: 0)",
           [&](Text text) { options.time = parseTime(text); });
  command->add_flag("--gravity", options.gravity,
                    "Print the gravity at each, in place of the force");
  addIsa(*command);
  return command;
}

CLI::App* addBench(CLI::App& app, BenchOptions& options) {
  CLI::App* command = app.add_subcommand("bench", "Time each field of a scene on this machine");
  addScene(*command, options.scene, options.settings);
  addValue(*command, "--steps", "N", "How many steps to take before timing (default: 60)",
           [&](Text text) { options.steps = parseCount("--steps", text, 0, kMaxSteps); });
  addValue(*command, "--seconds", "S", "About how long to measure (default: 2)",
           [&](Text text) { options.seconds = parseSeconds(text); });
  command->add_flag("--json", options.json, "Print one JSON object");
  addIsa(*command);
  addValue(*command, "--threads", "N", "How many threads to use (default: 1)",
           [&](Text text) { options.threads = parseCount("--threads", text, 1, kMaxThreads); });
  return command;
}

}  // namespace

int dispatch(int argc, char** argv) {
  CLI::App app("Steps bodies under fields, to the same bits on every CPU and thread count.",
               "fieldstep");
  app.set_version_flag("--version", std::string(version()));
  app.footer(kExitStatuses);
  app.require_subcommand(0, 1);

  RunOptions runOptions;
  SampleOptions sampleOptions;
  BenchOptions benchOptions;
  bool infoAsJson = false;
  const CLI::App* runCommand = addRun(app, runOptions);
  const CLI::App* sampleCommand = addSample(app, sampleOptions);
  const CLI::App* benchCommand = addBench(app, benchOptions);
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
  } else if (benchCommand->parsed()) {
    bench(benchOptions);
  } else if (infoCommand->parsed()) {
    info(infoAsJson);
  } else {
    std::fputs(app.help().c_str(), stderr);
    return kBadInput;
  }
  return 0;
}

}  // namespace fieldstep::cli
