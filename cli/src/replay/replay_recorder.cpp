#include "cli/src/replay/replay_recorder.h"

#include <cmath>

#include "cli/src/console.h"
#include "cli/src/replay/budget.h"
#include "cli/src/replay/field_sketches.h"
#include "cli/src/replay/joint_marks.h"
#include "cli/src/replay/page_text.h"
#include "cli/src/replay/selection.h"
#include "kernel/src/state/periodic_space.h"
#include "layouts/src/support/warn.h"
#include "scene/src/record/older_output.h"

namespace fieldstep::cli {
namespace {

/// At most `mostFrames` steps are due, which are among those asked for.
detail::Schedule thinned(detail::Schedule schedule, std::size_t mostFrames) {
  const std::uint64_t asked = std::max<std::uint64_t>(schedule.every, 1);
  // A resumed run may start between multiples, which costs a frame.
  const std::uint64_t gaps = mostFrames - (schedule.first == 0 ? 1 : 2);
  const std::uint64_t least = (schedule.last - schedule.first + gaps - 1) / gaps;
  schedule.every = std::max<std::uint64_t>((least + asked - 1) / asked, 1) * asked;
  return schedule;
}

std::size_t pointsFor(const detail::Schedule& asked) {
  const std::uint64_t frames = (asked.last - asked.first) / thinned(asked, kMostFrames).every + 2;
  return std::clamp<std::size_t>(kFrameBytes / frames / PageFrame::lineBytes(0, 0, 1000) * 1000,
                                 kFewestPoints, kMostPoints);
}

/// The line before the frames. A resumed run adds to them only if it has the same plan.
std::string planOf(const detail::Schedule& asked) {
  return "<!-- plan " + toHex(asked.sceneHash) + " every " + std::to_string(asked.every) + " to " +
         std::to_string(asked.last) + " from ";
}

/// Leaves the older page at its first frame, and returns the step at which it starts.
std::optional<std::uint64_t> findSamePlan(detail::OlderOutput& older,
                                          const detail::Schedule& asked) {
  const std::string plan = planOf(asked);
  for (std::string line; older.readLine(line);) {
    if (!line.starts_with(plan)) continue;
    const std::optional<std::uint64_t> first = detail::leadingCount(line.substr(plan.size()));
    return first < asked.first ? first : std::nullopt;
  }
  return std::nullopt;
}

class ReplayRecorder final : public detail::FileRecorder {
 public:
  ReplayRecorder(const std::filesystem::path& path, const detail::Schedule& asked,
                 const detail::Schedule& own, const Scene& scene, Selection selection,
                 Scenery scenery)
      : FileRecorder(path, own),
        title_(path.stem().string()),
        scene_(scene),
        selection_(std::move(selection)),
        scenery_(std::move(scenery)) {
    if (own.every > std::max<std::uint64_t>(asked.every, 1)) {
      omissions_.add("one step in " + withCommas(own.every));
    }
    for (const std::string_view piece : kPageBeforeData) file().write(piece);
    file().write(planOf(asked) + std::to_string(asked.first) + " -->\n");
  }

  void keepOlderFrames(detail::OlderOutput& older, std::uint64_t endStep) {
    for (std::string line; older.readLine(line);) {
      auto frame = PageFrame::fromLine(line, scenery_.movers().size(), selection_.lastingPoints());
      if (!frame || !(frame->head.step < static_cast<double>(endStep))) return;
      if (schedule().isDue(static_cast<std::uint64_t>(frame->head.step))) add(*frame);
    }
  }

  void record(detail::Rows& rows) override {
    const World& world = rows.world();
    PageFrame frame{{static_cast<double>(world.stepCount()), world.time(),
                     static_cast<double>(selection_.bodyCount(rows))}};
    for (const BodyHandle mover : scenery_.movers()) frame.poses.push_back(scenery_.frameOf(mover));
    frame.tornCells = selection_.findNewlyTornCells();
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;
    selection_.appendMotions(world, positions, velocities);
    const auto addTurn = [&](const Shown& shown) {
      if (shown.model) frame.turns.push_back(PageFrame::turnOf(world.pose(shown.body).rotation));
    };
    std::ranges::for_each(selection_.lasting(), addTurn);
    for (const detail::Row& row : selection_.emitted(rows)) {
      const Shown shown = selection_.shownOf(world, row);
      positions.push_back(world.position(row.body));
      velocities.push_back(world.velocity(row.body));
      frame.tags.push_back({static_cast<std::uint32_t>(row.id), shown.size(), row.group});
      addTurn(shown);
    }
    frame.head.middle = medianOf(positions);
    const auto addPoints = [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) {
        const double speed = std::sqrt(dot(velocities[i], velocities[i]));
        frame.points.push_back(PageFrame::Point::at(positions[i] - frame.head.middle, speed));
      }
    };
    addPoints(0, selection_.lasting().size());
    for (const JointHandle joint : selection_.joints())
      std::ranges::copy(markOf(world, joint, frame.head.middle), std::back_inserter(frame.points));
    addPoints(selection_.lasting().size(), positions.size());
    add(frame);
  }

  void seal() override {
    const Focus focus = framing_.focus(scenery_.landmarks(firstPoses_));
    const PeriodicBox box = scene_.world.settings().periodic;
    const auto space = detail::PeriodicSpace::of(box);
    Json page{{"title", title_},
              {"gravity", toJson(scene_.world.settings().gravity)},
              {"min", toJson(focus.bounds.min)},
              {"max", toJson(focus.bounds.max)},
              {"follows", focus.follows},
              {"periods", toJson(space.periods)},
              {"lastStep", schedule().last}};
    if (space.wraps) {
      Bounds cell = focus.bounds;
      for (const auto axis : detail::kAxes) {
        if (space.periods.*axis == 0) continue;
        cell.min.*axis = box.min.*axis;
        cell.max.*axis = box.max.*axis;
      }
      page["cell"] = describeShape(Box{(cell.max - cell.min) * 0.5}, Pose{middleOf(cell)});
    }
    selection_.describe(page, omissions_);
    scenery_.describe(page, omissions_);
    page["fields"] = sketchFields(scene_, scenery_, framing_, focus, omissions_);
    page["thinned"] = omissions_.sentences();
    file().write(R"(<script type="application/json" id="scene">)" + toScriptText(page) +
                 "</script>\n");
    file().write(kPageAfterData);
    file().seal();
  }

 private:
  /// The camera goes by the frames alone, so a page that is added to comes out as one run's would.
  void add(PageFrame& frame) {
    const std::vector<Shown>& lasting = selection_.lasting();
    std::vector<Sighting> sightings;
    const auto sight = [&](std::size_t index, const Shown& shown) {
      const PageFrame::Point& point = frame.points[index];
      sightings.push_back(
          {frame.head.middle + Vec3{point.x, point.y, point.z}, shown.radius, shown.groups});
    };
    for (std::size_t i = 0; i < lasting.size(); ++i) sight(i, lasting[i]);
    for (std::size_t i = 0; i < frame.tags.size(); ++i)
      sight(selection_.lastingPoints() + i, selection_.emittedBy(frame.tags[i].group));
    if (framing_.throngs().empty()) firstPoses_ = frame.poses;
    frame.head.reach =
        diagonalOf(framing_.add(frame.head.time, frame.head.middle, sightings).bounds) / 2;
    selection_.count(frame);
    file().write(frame.toLine());
  }

  std::string title_;
  const Scene& scene_;
  Selection selection_;
  Scenery scenery_;
  Omissions omissions_;
  Framing framing_;
  std::vector<Pose> firstPoses_;
};

}  // namespace

std::unique_ptr<detail::Recorder> makeReplayRecorder(const std::filesystem::path& path,
                                                     const detail::Schedule& schedule,
                                                     detail::Rows& rows) {
  std::optional<detail::OlderOutput> older = detail::OlderOutput::find(path, schedule);
  const std::optional<std::uint64_t> olderFirst =
      older ? findSamePlan(*older, schedule) : std::nullopt;
  if (older && !olderFirst) {
    detail::warn(path.string() + " is of a run with another end, so a replay from step " +
                 std::to_string(schedule.first) + " will replace it");
  }
  detail::Schedule asked = schedule;
  asked.first = olderFirst.value_or(schedule.first);

  const Scene& scene = rows.loaded().scene;
  Selection selection(rows, asked, pointsFor(asked));
  Scenery scenery(scene);
  const std::size_t bytes = PageFrame::lineBytes(scenery.movers().size(), selection.lastingPoints(),
                                                 selection.mostEmitted(), selection.mostSolids());
  const std::size_t room =
      kFrameBytes - PageFrame::tearBytes(selection.mostTornCells()) - selection.modelBytes();
  auto recorder = std::make_unique<ReplayRecorder>(
      path, asked, thinned(asked, std::min(kMostFrames, room / bytes)), scene, std::move(selection),
      std::move(scenery));
  if (olderFirst) recorder->keepOlderFrames(*older, schedule.first);
  return recorder;
}

}  // namespace fieldstep::cli
