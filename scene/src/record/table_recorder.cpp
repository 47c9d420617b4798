// The outputs that are CSV: the bodies, and the statistics.

#include <functional>

#include "layouts/src/float_mode.h"
#include "layouts/src/text.h"
#include "scene/src/output_file.h"
#include "scene/src/record/measures.h"
#include "scene/src/record/older_output.h"
#include "scene/src/write_table.h"

namespace fieldstep::detail {
namespace {

constexpr const char* kTrajectoryColumns = ",step,time";

std::string stepAndTimeOf(const World& world) {
  return std::to_string(world.stepCount()) + ',' + toText(world.time());
}

class CsvRecorder : public Recorder {
 public:
  CsvRecorder(const std::filesystem::path& path, const Schedule& schedule)
      : Recorder(schedule), path_(path), file_(path) {}

  void record(Rows& rows) final {
    forEachLine(rows, [&](std::string& line) { file_.write(line += '\n'); });
  }
  void seal() override { file_.seal(); }
  void finish() override { file_.commit(); }

 protected:
  using TakeLine = std::function<void(std::string&)>;

  /// The present step's lines, without their ends.
  virtual void forEachLine(Rows& rows, const TakeLine& take) = 0;

  /// Writes the header, and then the older rows that a resumed trajectory keeps.
  void begin(const std::string& header, Rows& rows) {
    file_.write(header + '\n');
    if (!continuesFile(path_, schedule())) return warnOfLateStart(path_, schedule());
    if (schedule().every != 0) keepOlderRows(header, rows);
  }

 private:
  void keepOlderRows(const std::string& header, Rows& rows) {
    std::ifstream older = openOlder(path_);
    std::string line;
    if (!std::getline(older, line) || line != header) {
      refuseToContinue(path_, "its header is not " + header);
    }
    const auto commasIn = [](std::string_view text) {
      return std::count(text.begin(), text.end(), ',');
    };
    const auto commas = commasIn(header);
    const auto stepColumn = commasIn(header.substr(0, header.find("step,")));
    const auto stepOf = [&](std::string_view row) -> std::optional<std::uint64_t> {
      if (commasIn(row) != commas) return {};
      for (int column = 0; column < stepColumn; ++column) row.remove_prefix(row.find(',') + 1);
      return leadingCount(row);
    };

    std::size_t lineNumber = 1;
    std::uint64_t step = 0;
    const auto readRow = [&] {
      if (!std::getline(older, line)) return false;
      ++lineNumber;
      const std::optional<std::uint64_t> found = stepOf(line);
      if (!found) {
        refuseToContinue(path_, "line " + std::to_string(lineNumber) + " is not a whole row");
      }
      step = *found;
      return true;
    };

    bool hasRow = readRow();
    for (; hasRow && step < schedule().first; hasRow = readRow()) file_.write(line += '\n');
    if (hasRow && step == schedule().first) {
      forEachLine(rows, [&](const std::string& present) {
        if (!hasRow || line != present) refuseAnotherRun(path_, schedule());
        hasRow = readRow();
      });
    }
    while (hasRow) hasRow = readRow();
    if (older.bad()) refuseToContinue(path_, "it cannot be read");
    if (lineNumber > 1) warnOfBadJoin(path_, step, schedule());
  }

  std::filesystem::path path_;
  OutputFile file_;
};

class TableRecorder final : public CsvRecorder {
 public:
  TableRecorder(const std::filesystem::path& path, const Schedule& schedule, Rows& rows)
      : CsvRecorder(path, schedule) {
    if (!isTrajectory()) {
      std::string header;
      if (continuesFile(path, schedule)) std::getline(std::ifstream(path), header);
      if (header.ends_with(kTrajectoryColumns)) warnOfLostTrajectory(path);
      return;
    }
    for (const EmitterHandle handle : rows.loaded().scene.emitters) {
      const Emitter emitter = rows.world().emitter(handle);
      if (emitter.rate > 0) columns_.cover(emitter.particle);
    }
    beginFor(rows);
  }

 private:
  void forEachLine(Rows& rows, const TakeLine& take) override {
    if (!isTrajectory()) beginFor(rows);
    const World& world = rows.world();
    inStandardFloatMode([&] {
      const std::string ending = isTrajectory() ? ',' + stepAndTimeOf(world) : "";
      std::string line;
      for (const Row& row : rows.current()) {
        line.clear();
        columns_.appendRow(line, row.id, shownBody(world, row.body));
        appendCount(line += ',', row.group);
        appendCount(line += ',', row.instance);
        take(line += ending);
      }
    });
  }

  bool isTrajectory() const { return schedule().every != 0; }

  void beginFor(Rows& rows) {
    for (const Row& row : rows.current()) columns_.cover(shownBody(rows.world(), row.body));
    begin(columns_.header() + ",group,instance" + (isTrajectory() ? kTrajectoryColumns : ""), rows);
  }

  WrittenColumns columns_;
};

class StatsRecorder final : public CsvRecorder {
 public:
  StatsRecorder(const std::filesystem::path& path, const Schedule& schedule, Rows& rows)
      : CsvRecorder(path, schedule) {
    std::string header = "step,time,bodies";
    for (const std::string_view name : kMeasureNames) header.append(",").append(name);
    begin(header, rows);
  }

 private:
  void forEachLine(Rows& rows, const TakeLine& take) override {
    std::string line = stepAndTimeOf(rows.world());
    appendCount(line += ',', rows.current().size());
    for (const double value : measure(rows)) appendNumber(line += ',', value);
    take(line);
  }
};

}  // namespace

std::unique_ptr<Recorder> makeTableRecorder(const std::filesystem::path& path,
                                            const Schedule& schedule, Rows& rows) {
  return std::make_unique<TableRecorder>(path, schedule, rows);
}

std::unique_ptr<Recorder> makeStatsRecorder(const std::filesystem::path& path,
                                            const Schedule& schedule, Rows& rows) {
  const std::uint64_t every = std::max<std::uint64_t>(schedule.every, 1);
  return std::make_unique<StatsRecorder>(path, Schedule{schedule.first, schedule.last, every},
                                         rows);
}

}  // namespace fieldstep::detail
