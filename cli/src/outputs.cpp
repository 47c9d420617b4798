#include "cli/src/outputs.h"

#include "cli/src/replay/replay_recorder.h"
#include "fieldstep/error.h"
#include "layouts/src/support/text.h"
#include "scene/src/checkpoint.h"
#include "scene/src/record/footprint.h"

namespace fieldstep::cli {
namespace {

namespace fs = std::filesystem;

struct Format {
  std::string_view extension;
  detail::MakeRecorder* make;
  detail::FindFootprint* footprint = nullptr;
};

constexpr Format kFormats[] = {
    {".html", makeReplayRecorder},
    {".csv", detail::makeTableRecorder},
    {".npy", detail::makeNpyRecorder, detail::npyFootprint},
    {".pvd", detail::makeVtkRecorder, detail::vtkFootprint},
    {".vtp", detail::makeVtkRecorder, detail::vtkFootprint},
    {".obj", detail::makeObjRecorder, detail::objFootprint},
    {".xyz", detail::makeXyzRecorder},
    {".extxyz", detail::makeXyzRecorder},
};

/// An option that names a CSV of measurements.
struct Log {
  const char* option;
  std::optional<std::string> RunOptions::*path;
  detail::MakeRecorder* make;
};

constexpr Log kLogs[] = {
    {"--stats", &RunOptions::stats, detail::makeStatsRecorder},
    {"--joints", &RunOptions::joints, detail::makeJointRecorder},
};

std::string extensionOf(const fs::path& path) { return detail::toLower(path.extension().string()); }

const Format& formatOf(const fs::path& path) {
  std::string known;
  for (const Format& format : kFormats) {
    if (format.extension == extensionOf(path)) return format;
    known.append(known.empty() ? "" : ", ").append(format.extension);
  }
  throw Error(ErrorCode::InvalidArgument,
              "--out goes by extension, and must end in one of " + known + ": " + path.string());
}

/// An option, as it was given, and all that it writes.
struct Claim {
  std::string option;
  std::string argument;
  detail::Footprint footprint;

  std::string text() const { return option + ' ' + argument; }

  /// The files, and a pattern for the frames.
  std::vector<fs::path> paths() const {
    std::vector<fs::path> all = footprint.files;
    if (footprint.frames) all.push_back(footprint.frames->pattern());
    return all;
  }

  bool covers(const fs::path& file) const {
    const fs::path path = detail::followLinks(file);
    for (const fs::path& own : paths()) {
      if (detail::followLinks(own) == path) return true;
    }
    if (!footprint.frames) return false;
    const fs::path folder = detail::followLinks(footprint.frames->pattern()).parent_path();
    return path == folder ||
           (path.parent_path() == folder && footprint.frames->numberOf(path.filename()));
  }
};

Claim claimOf(const std::string& out, const RunOptions& options) {
  detail::FindFootprint* find = formatOf(out).footprint;
  return {
      "--out", out,
      find != nullptr ? find(out, options.every.has_value()) : detail::Footprint{.files = {out}}};
}

std::vector<Claim> claimsOf(const RunOptions& options) {
  std::vector<Claim> claims;
  claims.reserve(options.outs.size() + std::size(kLogs) + 1);
  for (const std::string& out : options.outs) claims.push_back(claimOf(out, options));
  for (const Log& log : kLogs) {
    if (const auto& path = options.*log.path)
      claims.push_back({log.option, *path, {.files = {*path}}});
  }
  if (options.save) claims.push_back({"--save", *options.save, {.files = {*options.save}}});
  return claims;
}

void refuseOverlap(const Claim& claim, const Claim& other) {
  for (const fs::path& path : other.paths()) {
    if (!claim.covers(path)) continue;
    throw Error(ErrorCode::InvalidArgument, path.string() + " is given for two outputs: " +
                                                claim.text() + " and " + other.text());
  }
}

}  // namespace

bool isCsv(const fs::path& path) { return extensionOf(path) == ".csv"; }

std::vector<std::string> filesToWrite(const RunOptions& options) {
  std::vector<std::string> files;
  for (const Claim& claim : claimsOf(options)) {
    for (const fs::path& path : claim.paths()) files.push_back(path.string());
  }
  return files;
}

void checkOutputs(const RunOptions& options, const std::vector<fs::path>& dataFiles) {
  const std::vector<Claim> claims = claimsOf(options);
  for (const Log& log : kLogs) {
    if (const auto& path = options.*log.path; path && !isCsv(*path))
      throw Error(ErrorCode::InvalidArgument, log.option + (" must end in .csv: " + *path));
  }
  for (const Claim& claim : claims) {
    for (const fs::path& file : claim.footprint.files) const detail::OutputFile trial(file);
    if (claim.footprint.files.empty()) const detail::OutputFile trial(claim.argument);
    const auto refuseToReplace = [&](const std::string& what) {
      throw Error(ErrorCode::InvalidArgument,
                  "writing " + claim.argument + " would replace " + what);
    };
    if (claim.covers(options.scene)) refuseToReplace("the scene");
    for (const fs::path& data : dataFiles) {
      if (claim.covers(data)) refuseToReplace(data.string() + ", which the scene reads");
    }
    if (options.resume && claim.option != "--save" && claim.covers(*options.resume)) {
      refuseToReplace("the checkpoint");
    }
    for (const Claim& other : claims) {
      if (&other != &claim) refuseOverlap(claim, other);
    }
  }
  if (options.save) detail::requireRoomForCheckpoint(*options.save);
}

void clearLeftovers(const RunOptions& options, detail::Leftovers which) {
  for (const Claim& claim : claimsOf(options)) {
    for (const fs::path& target : claim.footprint.hiddenTargets()) {
      detail::clearLeftovers(target, which);
    }
  }
}

bool hasUnfinishedOutput(const RunOptions& options, const detail::RunPoint& point) {
  for (const Claim& claim : claimsOf(options)) {
    for (const fs::path& target : claim.footprint.hiddenTargets()) {
      const std::optional<detail::KeptFile> kept = detail::findKept(target, point);
      if (kept && kept->step == point.step) return true;
    }
  }
  return false;
}

fs::path partialNameOf(const fs::path& out, const RunOptions& options,
                       const std::vector<fs::path>& dataFiles) {
  std::vector<fs::path> taken = dataFiles;
  for (const std::string& file : filesToWrite(options)) taken.emplace_back(file);
  for (fs::path name = out;;) {
    name.replace_extension(".partial" + out.extension().string());
    const Claim claim = claimOf(name, options);
    const auto isCovered = [&](const fs::path& file) { return claim.covers(file); };
    if (std::none_of(taken.begin(), taken.end(), isCovered)) return name;
  }
}

std::vector<Output> openOutputs(const RunOptions& options, const detail::Schedule& schedule,
                                detail::Rows& rows) {
  std::vector<Output> outputs;
  outputs.reserve(options.outs.size() + std::size(kLogs));
  for (const std::string& out : options.outs) {
    outputs.push_back({out, formatOf(out).make(out, schedule, rows)});
  }
  for (const Log& log : kLogs) {
    if (const auto& path = options.*log.path)
      outputs.push_back({*path, log.make(*path, schedule, rows)});
  }
  return outputs;
}

}  // namespace fieldstep::cli
