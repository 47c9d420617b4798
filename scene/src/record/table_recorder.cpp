// The outputs that are CSV: the bodies, the statistics and the joints.

#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"
#include "layouts/src/support/text.h"
#include "scene/src/record/measures.h"
#include "scene/src/record/text_recorder.h"
#include "scene/src/write_table.h"

namespace fieldstep::detail {
namespace {

constexpr const char* kTrajectoryColumns = ",step,time";

std::string stepAndTimeOf(const World& world) {
  return std::to_string(world.stepCount()) + ',' + toText(world.time());
}

std::size_t commasIn(std::string_view text) { return std::count(text.begin(), text.end(), ','); }

class CsvRecorder : public TextRecorder {
 public:
  CsvRecorder(const std::filesystem::path& path, const Schedule& schedule)
      : TextRecorder(path, schedule), older_(OlderOutput::find(path, schedule)) {
    if (older_) older_->readLine(olderHeader_);
  }

 protected:
  /// Empty if there is no older output.
  const std::string& olderHeader() const { return olderHeader_; }

  /// Writes the header, and then the older rows that a resumed trajectory keeps.
  void begin(const std::string& header, Rows& rows) {
    file().write(header + '\n');
    if (!older_) return warnOfLateStart(path(), schedule());
    if (schedule().every == 0) return;
    if (olderHeader_ != header) refuseToContinue(path(), "its header is not " + header);
    commas_ = commasIn(header);
    stepColumn_ = commasIn(header.substr(0, header.rfind("step,time")));
    keepOlderLines(*older_, rows);
    older_.reset();
  }

 private:
  bool readOlderLine(OlderOutput& older, std::string& line, std::uint64_t& step) final {
    if (!older.readLine(line)) return false;
    ++lineNumber_;
    std::string_view cells = line;
    for (std::size_t i = 0; i < stepColumn_; ++i) cells.remove_prefix(cells.find(',') + 1);
    const std::optional<std::uint64_t> found = leadingCount(cells);
    if (!found || commasIn(line) != commas_) {
      refuseToContinue(path(), "line " + std::to_string(lineNumber_) + " is not a whole row");
    }
    step = *found;
    return true;
  }

  std::optional<OlderOutput> older_;
  std::string olderHeader_;
  std::size_t commas_ = 0;
  std::size_t stepColumn_ = 0;
  std::size_t lineNumber_ = 1;
};

class TableRecorder final : public CsvRecorder {
 public:
  TableRecorder(const std::filesystem::path& path, const Schedule& schedule, Rows& rows)
      : CsvRecorder(path, schedule) {
    if (!isTrajectory()) {
      if (olderHeader().ends_with(kTrajectoryColumns)) warnOfLostTrajectory(path);
      return;
    }
    for (const EmitterList::Entry& entry : rows.loaded().emitters) {
      const Emitter& emitter = entry.definition;
      if (emitter.rate > 0 || emitter.burst != 0) columns_.cover({emitter.particle});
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
        columns_.appendRow(line, row.id, rows.shown(row.body));
        rows.attributes().appendValues(line, ',', row.body);
        appendCount(line += ',', row.group);
        appendCount(line += ',', row.instance);
        take(line += ending);
      }
    });
  }

  bool isTrajectory() const { return schedule().every != 0; }

  void beginFor(Rows& rows) {
    for (const Row& row : rows.current()) columns_.cover(shownBody(rows.world(), row.body));
    // A trajectory that was begun without rotations goes on so.
    if (isTrajectory() && !olderHeader().empty() &&
        olderHeader().find(",qw,") == std::string::npos) {
      columns_.dropRotation();
    }
    std::string header = columns_.header();
    rows.attributes().appendNames(header, ',');
    begin(header + ",group,instance" + (isTrajectory() ? kTrajectoryColumns : ""), rows);
  }

  WrittenColumns columns_;
};

class StatsRecorder final : public CsvRecorder {
 public:
  StatsRecorder(const std::filesystem::path& path, const Schedule& schedule, Rows& rows)
      : CsvRecorder(path, schedule) {
    if (olderHeader().ends_with(kMeasureNames[kFirstMeasureCount - 1])) count_ = kFirstMeasureCount;
    std::string header = "step,time,bodies";
    for (const std::string_view name : std::span(kMeasureNames).first(count_))
      header.append(",").append(name);
    begin(header, rows);
  }

 private:
  /// A file that was begun with only so many goes on so. Its energies left out fields and strain.
  static constexpr std::size_t kFirstMeasureCount = 10;

  void forEachLine(Rows& rows, const TakeLine& take) override {
    std::string line = stepAndTimeOf(rows.world());
    appendCount(line += ',', rows.current().size());
    const Measures measures = measure(rows);
    for (const double value : std::span(measures).first(count_)) appendNumber(line += ',', value);
    take(line);
  }

  bool agree(std::string_view older, std::string_view present) const override {
    constexpr int kCellsThroughEnergies = 6;
    for (int cell = 0; count_ == kFirstMeasureCount && cell < kCellsThroughEnergies; ++cell) {
      older.remove_prefix(older.find(',') + 1);
      present.remove_prefix(present.find(',') + 1);
    }
    return older == present;
  }

  std::size_t count_ = kMeasureNames.size();
};

class JointRecorder final : public CsvRecorder {
 public:
  JointRecorder(const std::filesystem::path& path, const Schedule& schedule, Rows& rows)
      : CsvRecorder(path, schedule) {
    begin("step,time,joint,a,b,x,y,z,fx,fy,fz,tx,ty,tz,angle,swing,length", rows);
  }

 private:
  void forEachLine(Rows& rows, const TakeLine& take) override {
    const World& world = rows.world();
    const std::vector<JointHandle>& joints = rows.loaded().scene.joints;
    const std::string start = stepAndTimeOf(world);
    std::string line;
    const auto appendBody = [&](BodyHandle body) {
      // Only colliders come between a scene's tables and its emitted particles, so the ids agree.
      const bool hasRow = body && world.type(body) == BodyType::Dynamic;
      (line += ',') += hasRow ? std::to_string(world.bodyId(body)) : "-1";
    };
    const auto append = [&](auto... values) { (appendNumber(line += ',', values), ...); };
    inStandardFloatMode([&] {
      for (std::size_t index = 0; index < joints.size(); ++index) {
        if (!world.hasJoint(joints[index])) continue;
        const Joint joint = world.joint(joints[index]);
        const JointState state = world.jointState(joints[index]);
        appendCount((line = start) += ',', index);
        appendBody(joint.a);
        appendBody(joint.b);
        const Vec3 unwrapping = rows.positionOf(joint.a) - world.position(joint.a);
        for (const Vec3 v : {state.pointA + unwrapping, state.force, state.torque})
          append(v.x, v.y, v.z);
        append(state.angle, state.swing, lengthOf(state.pointB - state.pointA));
        take(line);
      }
    });
  }
};

Schedule atEachStepByDefault(Schedule schedule) {
  schedule.every = std::max<std::uint64_t>(schedule.every, 1);
  return schedule;
}

}  // namespace

std::unique_ptr<Recorder> makeTableRecorder(const std::filesystem::path& path,
                                            const Schedule& schedule, Rows& rows) {
  return std::make_unique<TableRecorder>(path, schedule, rows);
}

std::unique_ptr<Recorder> makeStatsRecorder(const std::filesystem::path& path,
                                            const Schedule& schedule, Rows& rows) {
  return std::make_unique<StatsRecorder>(path, atEachStepByDefault(schedule), rows);
}

std::unique_ptr<Recorder> makeJointRecorder(const std::filesystem::path& path,
                                            const Schedule& schedule, Rows& rows) {
  if (rows.loaded().scene.joints.empty()) {
    throw Error(ErrorCode::InvalidArgument,
                path.string() + " would hold joints' forces, but this scene has no [[joint]]");
  }
  return std::make_unique<JointRecorder>(path, atEachStepByDefault(schedule), rows);
}

}  // namespace fieldstep::detail
