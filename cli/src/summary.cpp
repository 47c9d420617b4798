#include "cli/src/summary.h"

#include <nlohmann/json.hpp>

#include "cli/src/console.h"
#include "fieldstep/isa.h"

namespace fieldstep::cli {

std::string Summary::asJson() const {
  nlohmann::ordered_json object{{"bodies", bodies},
                                {"steps", steps},
                                {"isa", isaName(activeIsa())},
                                {"threads", threads},
                                {"hash", toHex(hash)},
                                {"seconds", timing.seconds},
                                {"ns_per_body_step", timing.nsPerBodyStep()}};
  if (world) {
    object["step_count"] = world->stepCount;
    object["steps_left"] = world->stepsLeft;
    object["groups"] = world->groups;
    if (!world->joints.empty()) object["joints"] = world->joints;
  }
  if (sweep) {
    object["worlds"] = sweep->worlds;
    object["failed"] = sweep->failed;
    object["ranks"] = sweep->ranks;
  }
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string Summary::asText() const {
  std::string text;
  const auto line = [&](std::string label, const std::string& value) {
    label.resize(12, ' ');
    text += label + value + '\n';
  };
  if (sweep) {
    line("worlds", withCommas(sweep->worlds));
    line("failed", withCommas(sweep->failed));
  }
  line("bodies", withCommas(bodies));
  const bool wasResumed = world && world->stepCount != steps;
  line("steps",
       withCommas(steps) + (wasResumed ? ", which makes " + withCommas(world->stepCount) : ""));
  line("isa", std::string(isaName(activeIsa())));
  line("threads", std::to_string(threads));
  if (sweep && sweep->ranks > 1) line("ranks", std::to_string(sweep->ranks));
  line("seconds", withDecimals(timing.seconds, 3));
  if (const double ns = timing.nsPerBodyStep(); ns > 0) {
    line("throughput", withDecimals(1e3 / ns, 1) + " million body-steps per second (" +
                           withDecimals(ns, 2) + " ns each)");
  }
  line("hash", toHex(hash));
  for (const std::string& file : files) line("wrote", file);
  return text;
}

}  // namespace fieldstep::cli
