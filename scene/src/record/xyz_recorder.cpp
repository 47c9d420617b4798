// Extended XYZ, with the property names that OVITO knows.

#include "kernel/src/state/periodic_space.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/text.h"
#include "scene/src/record/text_recorder.h"
#include "scene/src/write_table.h"

namespace fieldstep::detail {
namespace {

std::string cellOf(const PeriodicBox& box) {
  const PeriodicSpace space = PeriodicSpace::of(box);
  const auto flag = [](double period) { return std::string(period != 0 ? "T" : "F"); };
  std::string flags = "pbc=\"" + flag(space.periods.x) + ' ' + flag(space.periods.y) + ' ' +
                      flag(space.periods.z) + '"';
  if (!space.wraps) return flags;
  const Vec3 size = box.max - box.min;
  return "Lattice=\"" + toText(size.x) + " 0 0 0 " + toText(size.y) + " 0 0 0 " + toText(size.z) +
         "\" Origin=\"" + toText(box.min.x) + ' ' + toText(box.min.y) + ' ' + toText(box.min.z) +
         "\" " + flags;
}

class XyzRecorder final : public TextRecorder {
 public:
  XyzRecorder(const std::filesystem::path& path, const Schedule& schedule, Rows& rows)
      : TextRecorder(path, schedule), showsRotation_(rows.hasRigidBodies()) {
    heading_ = "Properties=species:S:1:pos:R:3:velo:R:3:mass:R:1:radius:R:1";
    if (showsRotation_) heading_ += ":orientation:R:4:omega:R:3";
    for (const std::string& name : rows.attributes().names()) heading_ += ':' + name + ":R:1";
    heading_ +=
        ":id:I:1:group:I:1:instance:I:1 " + cellOf(rows.world().settings().periodic) + " step=";

    std::optional<OlderOutput> older = OlderOutput::find(path, schedule);
    if (!older) {
      warnOfLateStart(path, schedule);
    } else if (schedule.every != 0) {
      keepOlderLines(*older, rows);
    } else if (hasSeveralFrames(*older)) {
      warnOfLostTrajectory(path);
    }
  }

 private:
  /// A frame's first two lines count as one.
  void forEachLine(Rows& rows, const TakeLine& take) override {
    const World& world = rows.world();
    std::string line = std::to_string(rows.current().size()) + '\n' + heading_ +
                       std::to_string(world.stepCount()) + " Time=" + toText(world.time());
    take(line);
    const auto append = [&](auto... values) { (appendNumber(line += ' ', values), ...); };
    inStandardFloatMode([&] {
      for (const Row& row : rows.current()) {
        const auto [body, q, w, isRigid] = rows.shown(row.body);
        const Vec3 p = body.position;
        const Vec3 v = body.velocity;
        line = 'X';  // ASE needs an element, and this is its blank one.
        append(p.x, p.y, p.z, v.x, v.y, v.z, body.mass, body.radius);
        if (showsRotation_) append(q.x, q.y, q.z, q.w, w.x, w.y, w.z);
        rows.attributes().appendValues(line, ' ', row.body);
        for (const std::uint64_t label : {row.id, std::uint64_t{row.group}, row.instance}) {
          appendCount(line += ' ', label);
        }
        take(line);
      }
    });
  }

  bool readOlderLine(OlderOutput& older, std::string& line, std::uint64_t& step) override {
    const bool hasLine = older.readLine(line);
    if (bodiesLeft_ != 0) {
      if (!hasLine) refuseToContinue(path(), "it is cut short");
      --bodiesLeft_;
      return true;
    }
    if (!hasLine) return false;
    std::string heading;
    const std::optional<std::uint64_t> count = leadingCount(line);
    if (!count || !older.readLine(heading) || !heading.starts_with(heading_)) {
      refuseToContinue(path(), "it is not a trajectory of this scene");
    }
    bodiesLeft_ = *count;
    step = leadingCount(heading.substr(heading_.size())).value_or(0);
    line += '\n' + heading;
    return true;
  }

  static bool hasSeveralFrames(OlderOutput& older) {
    std::string line;
    older.readLine(line);
    for (std::uint64_t left = leadingCount(line).value_or(0) + 1; left != 0; --left) {
      if (!older.readLine(line)) break;
    }
    return older.bytesLeft() != 0;
  }

  bool showsRotation_;
  std::string heading_;           // A frame's second line, up to its step.
  std::uint64_t bodiesLeft_ = 0;  // In the older frame that is being read.
};

}  // namespace

std::unique_ptr<Recorder> makeXyzRecorder(const std::filesystem::path& path,
                                          const Schedule& schedule, Rows& rows) {
  return std::make_unique<XyzRecorder>(path, schedule, rows);
}

}  // namespace fieldstep::detail
