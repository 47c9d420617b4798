// The [[pair_force]] tables.

#include "kernel/src/state/world_state.h"
#include "scene/src/body_keys.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

struct PairVariety {
  std::string_view name;
  Keys keys;
};

const std::vector<PairVariety>& pairVarieties() {
  static const std::vector<PairVariety> kVarieties = [] {
    std::vector<PairVariety> all;
    for (const std::string_view kindName : kPairKindNames) {
      Keys keys;
      forEachPairParameter(PairKind(all.size()), [&](const char* name, auto, bool isUsed, Need) {
        if (isUsed) keys.push_back(sceneKeyOf(name));
      });
      all.push_back({kindName, keys});
    }
    return all;
  }();
  return kVarieties;
}

}  // namespace

void loadPairForce(const Section& section, Scene& scene) {
  const PairVariety& variety = readVariety(section, "kind", pairVarieties(),
                                           {"kind", "name", "groups", "other_groups", "enabled"});
  PairForce force{
      .kind = PairKind(&variety - pairVarieties().data()),
      .groups = readGroups(section),
      .otherGroups = static_cast<std::uint32_t>(section.integer("other_groups", 0, kAllGroups, 0)),
      .enabled = section.boolean("enabled", true)};
  auto keys = variety.keys.begin();
  forEachPairParameter(
      force.kind, [&]<class Value>(const char*, Value PairForce::*member, bool isUsed, Need need) {
        if (!isUsed) return;
        const std::string_view key = *keys++;
        if (need == Need::Optional && !section.has(key)) return;
        if constexpr (std::is_same_v<Value, bool>) {
          force.*member = section.boolean(key, false);
        } else if constexpr (std::is_same_v<Value, std::uint64_t>) {
          force.*member = readSeed(section);
        } else if constexpr (std::is_same_v<Value, std::string>) {
          force.*member = section.expression(key).text;
        } else if constexpr (std::is_same_v<Value, FormulaConstants>) {
          force.*member = readConstants(section);
        } else {
          force.*member = section.number(key);
        }
      });
  const PairForceHandle handle = section.restating([&] { return scene.world.addPairForce(force); });
  if (PairForceHandle* named = claimName(section, scene.namedPairForces)) *named = handle;
}

void checkPairInputs(const std::vector<Section>& sections, const World& world) {
  const WorldState& state = *WorldAccess::peek(world);
  std::uint32_t present = 0;
  for (std::size_t row = 0; !sections.empty() && row < state.bodies.awakeCount(); ++row)
    present |= state.bodies.groups()[row];
  for (const EmitterList::Entry& entry : state.emitters->inOrder)
    present |= entry.definition.particle.groups;

  auto section = sections.begin();
  for (const PairForceList::Entry& entry : state.pairForces->inOrder) {
    const PairLaw& law = *entry.law;
    for (std::size_t index = 0; index < law.constants.size(); ++index) {
      if (!law.formula->graph.readsConstant(index))
        warnOfUnreadConstant(*section, law.formula->names.constants[index]);
    }
    for (const auto& [key, groups] :
         {std::pair("groups", law.definition.groups), {"other_groups", law.otherGroups}}) {
      if (section->has(key) && (groups & present) == 0)
        section->warn(key, "holds no body, so this pair force does nothing");
    }
    section++->restating([&] { law.checkBodies(state.bodies); });
  }
}

}  // namespace fieldstep::detail
