#include "fields/src/expressions/pair_formula.h"

#include <algorithm>

#include "fields/src/expressions/derivatives.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {
namespace {

using PairSource = PairInput::Source;

constexpr std::pair<std::string_view, PairInput> kPairVariables[] = {
    {"r", {PairSource::Distance}},     {"x", {PairSource::Offset, 0}},
    {"y", {PairSource::Offset, 1}},    {"z", {PairSource::Offset, 2}},
    {"vr", {PairSource::RadialSpeed}}, {"vx", {PairSource::Velocity, 0}},
    {"vy", {PairSource::Velocity, 1}}, {"vz", {PairSource::Velocity, 2}},
    {"noise", {PairSource::Noise}}};

const PairInput* findPairVariable(std::string_view name) {
  for (const auto& [own, input] : kPairVariables) {
    if (own == name) return &input;
  }
  return nullptr;
}

/// All that a formula could read of a world with those attributes.
std::vector<std::string> pairNames(const FormulaNames& names,
                                   std::span<const std::string> attributes) {
  std::vector<std::string> all(names.constants.begin(), names.constants.end());
  for (const auto& variable : kPairVariables) all.emplace_back(variable.first);
  all.emplace_back("t");
  std::vector<std::string> numbers{std::string(kMassInput), std::string(kRadiusInput)};
  numbers.insert(numbers.end(), attributes.begin(), attributes.end());
  for (const std::string& number : numbers) all.insert(all.end(), {number + '1', number + '2'});
  return all;
}

std::string suggestPairName(std::string_view name, const std::vector<std::string>& known) {
  return suggest(name, std::vector<std::string_view>(known.begin(), known.end()));
}

}  // namespace

PairFormula::PairFormula(std::string given, const FormulaConstants& constants)
    : text(std::move(given)), names{.isOfPair = true} {
  checkConstants(constants);
  for (const auto& constant : constants) {
    if (findPairVariable(constant.first) != nullptr) refuseTakenName("constants", constant.first);
    constantNames_.push_back(constant.first);
  }
  names.constants.assign(constantNames_.begin(), constantNames_.end());
  const FormulaText source{"force", "", text};
  names.inputs.push_back({"r", source});  // The distance is always the first input.
  const NodeId force = parseExpression(source, names, graph);
  for (const FormulaNames::Input& input : names.inputs) inputs.push_back(inputFor(input));

  const NodeId zero = graph.number(0);
  const std::vector<NodeId> order = graph.inOrderFor({&force, 1});
  const auto slopeIn = [&](PairSource one, PairSource other) {
    NodeId sum = zero;
    for (std::uint32_t index = 0; index < inputs.size(); ++index) {
      if (inputs[index].source != one && inputs[index].source != other) continue;
      const NodeId slope = derivativesOf(graph, order, graph.leaf(Operation::Input, index))[force];
      if (graph.is(slope, 0)) continue;
      const NodeId size = graph.apply(Operation::Abs, slope);
      sum = sum == zero ? size : graph.add(sum, size);
    }
    return sum;
  };
  const RoutineOutputs outputs{{graph.divide(force, graph.leaf(Operation::Input, 0)),
                                slopeIn(PairSource::Distance, PairSource::Offset),
                                slopeIn(PairSource::RadialSpeed, PairSource::Velocity)}};
  try {
    withSlopes = std::make_unique<AssembledRoutine>(graph, outputs, constants.size());
    plain = std::make_unique<AssembledRoutine>(graph, RoutineOutputs{{force, zero, zero}},
                                               constants.size());
  } catch (const ParameterError&) {
    throw ParameterError("force", "has too many parts. Split it into several pair forces");
  }
}

PairInput PairFormula::inputFor(const FormulaNames::Input& input) {
  const auto& [name, source, place] = input;
  if (inputs.size() == kMostPairInputs)
    source.refuseAt(place, "more than " + std::to_string(kMostPairInputs) + " variables");
  if (const PairInput* variable = findPairVariable(name)) return *variable;

  const std::string number = name.substr(0, name.size() - 1);
  const bool isOwn = number == kMassInput || number == kRadiusInput;
  if ((name.back() != '1' && name.back() != '2') || !(isOwn || isFreeName(number))) {
    const bool isSided = name.back() == '1' || name.back() == '2';
    const bool couldBeOwn = name == kMassInput || name == kRadiusInput || isFreeName(name);
    source.refuseAt(place, quote(name) + ", which is no constant,",
                    couldBeOwn && !isSided
                        ? "; add it to the constants or, if the bodies have it, write " + name +
                              "1 or " + name + '2'
                        : suggestPairName(name, pairNames(names, {})));
  }
  const std::size_t index = std::ranges::find(numbers, number) - numbers.begin();
  if (index == numbers.size()) numbers.push_back(number);
  return {name.back() == '1' ? PairSource::OfFirst : PairSource::OfSecond, index};
}

bool PairFormula::isOf(std::string_view other, const FormulaConstants& constants) const {
  return text == other && std::ranges::equal(constantNames_, constants, {}, {},
                                             &FormulaConstants::value_type::first);
}

bool PairFormula::reads(PairSource source) const {
  return std::ranges::count(inputs, source, &PairInput::source) != 0;
}

void PairFormula::refuseNumber(std::size_t index, std::span<const std::string> attributes) const {
  const auto readsIt = [&](const PairInput& input) {
    return input.source >= PairSource::OfFirst && input.index == index;
  };
  const auto& [name, source, place] =
      names.inputs[std::ranges::find_if(inputs, readsIt) - inputs.begin()];
  source.refuseAt(
      place, quote(name) + ", though the bodies have no attribute " + quote(numbers[index]) + ',',
      suggestPairName(name, pairNames(names, attributes)));
}

}  // namespace fieldstep::detail
