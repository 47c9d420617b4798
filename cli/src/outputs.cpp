#include "cli/src/outputs.h"

#include <set>

#include "fieldstep/error.h"
#include "layouts/src/text.h"
#include "scene/src/output_file.h"

namespace fieldstep::cli {
namespace {

namespace fs = std::filesystem;

struct Format {
  std::string_view extension;
  detail::MakeRecorder* make;
};

constexpr Format kFormats[] = {
    {".csv", detail::makeTableRecorder},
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

fs::path resolved(const fs::path& path) {
  std::error_code ignored;  // The path is then refused when it is opened.
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

}  // namespace

bool isCsv(const fs::path& path) { return extensionOf(path) == ".csv"; }

std::vector<std::string> filesToWrite(const RunOptions& options) {
  std::vector<std::string> files = options.outs;
  if (options.stats) files.push_back(*options.stats);
  if (options.save) files.push_back(*options.save);
  return files;
}

void checkOutputs(const RunOptions& options) {
  for (const std::string& out : options.outs) formatOf(out);
  if (options.stats && !isCsv(*options.stats)) {
    throw Error(ErrorCode::InvalidArgument, "--stats must end in .csv: " + *options.stats);
  }
  std::set<fs::path> taken;
  for (const std::string& file : filesToWrite(options)) {
    const detail::OutputFile trial(file);
    const fs::path path = resolved(file);
    if (path == resolved(options.scene)) {
      throw Error(ErrorCode::InvalidArgument, "writing " + file + " would replace the scene");
    }
    if (options.resume && file != options.save && path == resolved(*options.resume)) {
      throw Error(ErrorCode::InvalidArgument, "writing " + file + " would replace the checkpoint");
    }
    if (!taken.insert(path).second) {
      throw Error(ErrorCode::InvalidArgument, file + " is given for two outputs");
    }
  }
}

std::vector<std::unique_ptr<detail::Recorder>> makeRecorders(const RunOptions& options,
                                                             const detail::Schedule& schedule,
                                                             detail::Rows& rows) {
  std::vector<std::unique_ptr<detail::Recorder>> recorders;
  recorders.reserve(options.outs.size() + 1);
  for (const std::string& out : options.outs) {
    recorders.push_back(formatOf(out).make(out, schedule, rows));
  }
  return recorders;
}

}  // namespace fieldstep::cli
