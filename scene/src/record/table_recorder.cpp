// The outputs that are CSV: the bodies, and the statistics.

#include "layouts/src/float_mode.h"
#include "layouts/src/text.h"
#include "scene/src/output_file.h"
#include "scene/src/record/measures.h"
#include "scene/src/record/older_output.h"
#include "scene/src/write_table.h"

namespace fieldstep::detail {
namespace {

std::string stepAndTimeOf(const World& world) {
  return std::to_string(world.stepCount()) + ',' + toText(world.time());
}

class CsvRecorder : public Recorder {
 public:
  CsvRecorder(const std::filesystem::path& path, const Schedule& schedule)
      : Recorder(schedule), path_(path), file_(path) {}

  void seal() override { file_.seal(); }
  void finish() override { file_.commit(); }

 protected:
  /// Writes the header, and then the older rows that a resumed trajectory keeps.
  void begin(const std::string& header) {
    file_.write(header + '\n');
    if (schedule().every != 0 && continuesFile(path_, schedule())) keepOlderRows(header);
  }

  void writeLine(std::string& line) { file_.write(line += '\n'); }

 private:
  void keepOlderRows(const std::string& header) {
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

    std::optional<std::uint64_t> step;
    for (std::size_t number = 2; std::getline(older, line); ++number) {
      step = stepOf(line);
      if (!step) refuseToContinue(path_, "line " + std::to_string(number) + " is not a whole row");
      if (*step < schedule().first) writeLine(line);
    }
    if (older.bad()) refuseToContinue(path_, "it cannot be read");
    if (step) warnOfBadJoin(path_, *step, schedule());
  }

  std::filesystem::path path_;
  OutputFile file_;
};

class TableRecorder final : public CsvRecorder {
 public:
  TableRecorder(const std::filesystem::path& path, const Schedule& schedule, Rows& rows)
      : CsvRecorder(path, schedule) {
    if (!isTrajectory()) return;
    for (const EmitterHandle handle : rows.loaded().scene.emitters) {
      const Emitter emitter = rows.world().emitter(handle);
      if (emitter.rate > 0) columns_.cover(emitter.particle);
    }
    beginFor(rows);
  }

  void record(Rows& rows) override {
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
        writeLine(line += ending);
      }
    });
  }

 private:
  bool isTrajectory() const { return schedule().every != 0; }

  void beginFor(Rows& rows) {
    for (const Row& row : rows.current()) columns_.cover(shownBody(rows.world(), row.body));
    begin(columns_.header() + ",group,instance" + (isTrajectory() ? ",step,time" : ""));
  }

  WrittenColumns columns_;
};

class StatsRecorder final : public CsvRecorder {
 public:
  StatsRecorder(const std::filesystem::path& path, const Schedule& schedule)
      : CsvRecorder(path, schedule) {
    std::string header = "step,time,bodies";
    for (const std::string_view name : kMeasureNames) header.append(",").append(name);
    begin(header);
  }

  void record(Rows& rows) override {
    std::string line = stepAndTimeOf(rows.world());
    appendCount(line += ',', rows.current().size());
    for (const double value : measure(rows)) appendNumber(line += ',', value);
    writeLine(line);
  }
};

}  // namespace

std::unique_ptr<Recorder> makeTableRecorder(const std::filesystem::path& path,
                                            const Schedule& schedule, Rows& rows) {
  return std::make_unique<TableRecorder>(path, schedule, rows);
}

std::unique_ptr<Recorder> makeStatsRecorder(const std::filesystem::path& path,
                                            const Schedule& schedule, Rows& /*rows*/) {
  const std::uint64_t every = std::max<std::uint64_t>(schedule.every, 1);
  return std::make_unique<StatsRecorder>(path, Schedule{schedule.first, schedule.last, every});
}

}  // namespace fieldstep::detail
