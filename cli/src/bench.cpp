// Prints what each field of a scene costs.

#include <nlohmann/json.hpp>

#include "cli/src/commands.h"
#include "cli/src/console.h"
#include "cli/src/field_costs.h"
#include "cli/src/pacer.h"
#include "fieldstep/error.h"
#include "fieldstep/isa.h"
#include "layouts/src/support/text.h"
#include "scene/src/scene_file.h"

namespace fieldstep::cli {
namespace {

std::string costsAsJson(const FieldCosts& costs, const BenchOptions& options) {
  using Json = nlohmann::ordered_json;
  const auto jsonOf = [](const Cost& cost) {
    return Json{
        {"median", cost.median}, {"lower_quartile", cost.lower}, {"upper_quartile", cost.upper}};
  };
  Json fields = Json::array();
  for (const FieldCost& field : costs.fields) {
    fields.push_back({{"key", field.key}, {"kind", field.kind}, {"added", jsonOf(field.added)}});
  }
  const Json object{{"bodies", costs.bodies},
                    {"isa", isaName(activeIsa())},
                    {"threads", options.threads},
                    {"rounds", costs.rounds},
                    {"fields", fields},
                    {"all_fields", jsonOf(costs.allFields)},
                    {"without_fields", jsonOf(costs.withoutFields)},
                    {"whole_step", jsonOf(costs.wholeStep)}};
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string costsAsText(const FieldCosts& costs, const BenchOptions& options) {
  std::string text = withCommas(costs.bodies) + " awake bodies after " + withCommas(options.steps) +
                     " steps; isa " + std::string(isaName(activeIsa())) + ", threads " +
                     std::to_string(options.threads) + ", rounds " + withCommas(costs.rounds) +
                     "\n\nns per body-step   quartiles\n";
  const auto line = [&](const Cost& cost, const std::string& label) {
    constexpr std::size_t kWidth = 16;
    std::string median = withDecimals(cost.median, 2);
    std::string spread = withDecimals(cost.lower, 2) + '-' + withDecimals(cost.upper, 2);
    median.insert(0, kWidth - std::min(median.size(), kWidth), ' ');
    spread.resize(std::max(spread.size(), kWidth), ' ');
    text += median + "   " + spread + ' ' + label + '\n';
  };
  for (const FieldCost& field : costs.fields) {
    line(field.added, field.kind + ' ' + detail::quote(field.key) + " alone");
  }
  if (!costs.fields.empty()) line(costs.allFields, "all fields together");
  line(costs.withoutFields, "moving the bodies, with no field");
  line(costs.wholeStep, "the whole step, with any contacts and links");
  return text;
}

}  // namespace

void bench(const BenchOptions& options) {
  detail::SceneFile file(options.scene);
  for (const std::string& setting : options.settings)
    file.set(detail::Setting::fromArgument(setting));
  detail::LoadedScene loaded = file.load();
  for (Pacer pacer(loaded); loaded.scene.world.stepCount() < options.steps;)
    pacer.strideToward(options.steps);

  setWarningSink(
      [](std::string_view) {});  // What follows would warn of worlds that are not the user's.
  const FieldCosts costs =
      measureFieldCosts(loaded.scene, makeExecutor(options.threads), options.seconds);
  print(options.json ? costsAsJson(costs, options) : costsAsText(costs, options));
}

}  // namespace fieldstep::cli
