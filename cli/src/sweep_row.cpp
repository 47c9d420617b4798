#include "cli/src/sweep_row.h"

#include <cmath>

#include "cli/src/console.h"
#include "cli/src/pacer.h"
#include "cli/src/stop_signal.h"
#include "fieldstep/error.h"
#include "layouts/src/support/text.h"
#include "scene/src/input_file.h"
#include "scene/src/record/measures.h"

namespace fieldstep::cli {
namespace {

/// Quotes what needs it, and marks as text what a spreadsheet would run as a formula.
std::string asCell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0 && !detail::parseNumber(text))
    text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) {
    // A row stays one line, so that tables can be joined by line.
    cell +=
        letter == '"' ? "\"\"" : std::string(1, letter == '\n' || letter == '\r' ? ' ' : letter);
  }
  return cell + '"';
}

/// The cells from `status` to `message`.
std::string outcomeOf(detail::LoadedScene& loaded, std::uint64_t steps, SweepRow::Counts& counts) {
  const World& world = loaded.scene.world;
  Pacer pacer(loaded);
  while (world.stepCount() < steps && stopSignal() == 0) pacer.strideToward(steps);
  counts = {0, loaded.bodyCount(), steps, pacer.timing().bodySteps};

  std::string cells = "ok," + std::to_string(steps) + ',' + std::to_string(counts.bodies) + ',' +
                      toHex(world.stateHash()) + ',';
  detail::Rows rows(loaded);
  for (const double value : detail::measure(rows)) {
    // A sum may overflow, and the sign of a NaN differs between processors.
    cells += (std::isnan(value) ? "nan" : detail::toText(value)) + ',';
  }
  return cells;
}

}  // namespace

void writeRows(detail::ByteWriter& out, std::span<const SweepRow> rows) {
  for (const SweepRow& row : rows) {
    out(row.world, row.counts);
    out.counted<char>(row.line);
  }
}

std::vector<SweepRow> readRows(detail::ByteReader in) {
  std::vector<SweepRow> rows;
  while (!in.atEnd()) {
    SweepRow& row = rows.emplace_back();
    in(row.world, row.counts);
    in.array(row.line, in.read<std::uint64_t>());
  }
  return rows;
}

void addMissingMeasures(SweepRow& row, std::size_t keyCount) {
  std::size_t commas = 0;
  std::size_t message = 0;
  bool isQuoted = false;
  for (std::size_t at = 0; at < row.line.size(); ++at) {
    isQuoted ^= row.line[at] == '"';
    if (isQuoted || row.line[at] != ',') continue;
    ++commas;
    message = at + 1;
  }
  const std::size_t wanted = 1 + keyCount + 4 + detail::kMeasureNames.size();
  if (commas < wanted) row.line.insert(message, wanted - commas, ',');
}

std::string sweepHeader(const detail::Sweep& sweep) {
  std::string line = "world,";
  for (const std::string& key : sweep.keys()) line += asCell(key) + ',';
  line += "status,steps,bodies,hash,";
  for (const std::string_view name : detail::kMeasureNames) line.append(name).append(",");
  return line + "message\n";
}

std::optional<SweepRow> runSweptWorld(const detail::Sweep& sweep, std::uint64_t index,
                                      detail::SceneFile& file, std::optional<std::uint64_t> steps,
                                      const std::shared_ptr<Executor>& executor) {
  SweepRow row{.world = index, .line = std::to_string(index) + ','};
  for (const std::string& value : sweep.valuesOf(index)) row.line += asCell(value) + ',';
  std::string status = "invalid";
  const auto endWithFault = [&](const char* message) {
    constexpr std::size_t kEmptyCells = 3 + detail::kMeasureNames.size();
    row.counts = {.failed = 1};
    row.line += status + std::string(kEmptyCells + 1, ',') + asCell(message);
  };
  try {
    sweep.choose(index, file);
    detail::LoadedScene loaded = file.load();
    loaded.budget.checkRunTo(steps.value_or(loaded.scene.steps));
    status = "failed";
    loaded.scene.world.setExecutor(executor);
    row.line += outcomeOf(loaded, steps.value_or(loaded.scene.steps), row.counts);
    if (loaded.scene.world.stepCount() != row.counts.steps) return std::nullopt;
  } catch (const Error& error) {
    endWithFault(error.what());
  } catch (const std::bad_alloc&) {
    status = "failed";
    endWithFault("out of memory");
  }
  row.line += '\n';
  return row;
}

}  // namespace fieldstep::cli
