#include "cli/src/replay/replay_recorder.h"

#include <bit>
#include <cmath>

#include "cli/src/console.h"
#include "cli/src/replay/budget.h"
#include "cli/src/replay/field_sketches.h"
#include "cli/src/replay/page_text.h"
#include "cli/src/replay/selection.h"
#include "scene/src/output_file.h"

namespace fieldstep::cli {
namespace {

// A frame is one element of the page, in base64:
//   float64  step, time, body count, the throng's middle (3) and reach, each mover's pose (7)
//   float32  for each point: its place from that middle (3), and its speed
//   32 bits  for each emitted point, which come last: its id, and its radius
constexpr std::string_view kFrameStart = R"(<script type="text/plain" class="frame">)";
constexpr std::string_view kElementEnd = "</script>\n";

constexpr std::size_t frameBytes(std::size_t movers, std::size_t lasting, std::size_t emitted) {
  const std::size_t raw = 56 * (1 + movers) + 16 * lasting + 24 * emitted;
  return kFrameStart.size() + (raw + 2) / 3 * 4 + kElementEnd.size();
}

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
  return std::clamp<std::size_t>(kFrameBytes / frames / frameBytes(0, 0, 1000) * 1000,
                                 kFewestPoints, kMostPoints);
}

class ReplayRecorder final : public detail::Recorder {
 public:
  ReplayRecorder(const std::filesystem::path& path, const detail::Schedule& schedule,
                 const Scene& scene, Selection selection, Scenery scenery, Omissions omissions)
      : Recorder(schedule),
        file_(path),
        title_(path.stem().string()),
        scene_(scene),
        selection_(std::move(selection)),
        scenery_(std::move(scenery)),
        omissions_(std::move(omissions)) {
    file_.write(kPageBeforeData);
  }

  void record(detail::Rows& rows) override {
    const World& world = rows.world();
    const std::vector<Shown> emitted = selection_.emitted(rows);
    std::vector<Sighting> sightings;
    std::vector<double> speeds;
    for (const std::vector<Shown>* list : {&selection_.lasting(), &emitted}) {
      for (const Shown& shown : *list) {
        sightings.push_back({world.position(shown.body), shown.radius, shown.groups});
        const Vec3 velocity = world.velocity(shown.body);
        speeds.push_back(std::sqrt(dot(velocity, velocity)));
      }
    }
    const Throng& throng = framing_.add(world.time(), sightings);

    std::vector<float> points;
    for (std::size_t i = 0; i < sightings.size(); ++i) {
      const Vec3 p = sightings[i].position - throng.middle;
      points.insert(points.end(), {toFloat(p.x), toFloat(p.y), toFloat(p.z), toFloat(speeds[i])});
    }
    std::vector<std::uint32_t> tags;
    for (const Shown& shown : emitted) {
      tags.insert(tags.end(), {shown.id, std::bit_cast<std::uint32_t>(toFloat(shown.radius))});
    }
    std::string frame(bytesOf(headOf(rows, throng)));
    frame.append(bytesOf(points)).append(bytesOf(tags));
    writeElement(kFrameStart, toBase64(frame));
  }

  void seal() override {
    const Focus focus = framing_.focus(scenery_.landmarks());
    Json page{{"title", title_},
              {"gravity", toJson(scene_.world.settings().gravity)},
              {"min", toJson(focus.bounds.min)},
              {"max", toJson(focus.bounds.max)},
              {"follows", focus.follows}};
    selection_.describe(page, omissions_);
    scenery_.describe(page, omissions_);
    page["fields"] = sketchFields(scene_, scenery_, framing_, focus, omissions_);
    page["mostBytes"] = kPageBytes;
    page["mostFrames"] = kMostFrames;
    page["thinned"] = omissions_.sentences();
    writeElement(R"(<script type="application/json" id="scene">)", toScriptText(page));
    file_.write(kPageAfterData);
    file_.seal();
  }

  void finish() override { file_.commit(); }

 private:
  std::vector<double> headOf(const detail::Rows& rows, const Throng& throng) const {
    std::vector<double> head{static_cast<double>(rows.world().stepCount()),
                             throng.time,
                             static_cast<double>(rows.loaded().bodyCount()),
                             throng.middle.x,
                             throng.middle.y,
                             throng.middle.z,
                             diagonalOf(throng.bounds) / 2};
    for (const BodyHandle mover : scenery_.movers()) {
      const auto [p, q] = scenery_.frameOf(mover);
      head.insert(head.end(), {p.x, p.y, p.z, q.x, q.y, q.z, q.w});
    }
    return head;
  }

  void writeElement(std::string_view start, std::string_view text) {
    for (const std::string_view part : {start, text, kElementEnd}) file_.write(part);
  }

  detail::OutputFile file_;
  std::string title_;
  const Scene& scene_;
  Selection selection_;
  Scenery scenery_;
  Omissions omissions_;
  Framing framing_;
};

}  // namespace

std::unique_ptr<detail::Recorder> makeReplayRecorder(const std::filesystem::path& path,
                                                     const detail::Schedule& schedule,
                                                     detail::Rows& rows) {
  const Scene& scene = rows.loaded().scene;
  Selection selection(rows, schedule, pointsFor(schedule));
  Scenery scenery(scene);
  const std::size_t bytes =
      frameBytes(scenery.movers().size(), selection.lasting().size(), selection.mostEmitted());
  const detail::Schedule own = thinned(schedule, std::min(kMostFrames, kFrameBytes / bytes));
  Omissions omissions;
  if (own.every > std::max<std::uint64_t>(schedule.every, 1)) {
    omissions.add("one step in " + withCommas(own.every));
  }
  return std::make_unique<ReplayRecorder>(path, own, scene, std::move(selection),
                                          std::move(scenery), std::move(omissions));
}

}  // namespace fieldstep::cli
