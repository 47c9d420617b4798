#include "fields/src/expressions/compiled_formula.h"

#include <algorithm>

#include "fields/src/expressions/pace.h"
#include "fields/src/expressions/stiff_wind.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"

namespace fieldstep {

Expression::Expression(double number) : text(detail::toText(number)) {
  detail::requireFinite("a formula's number", number);
}

namespace detail {
namespace {

void checkFormula(const FormulaParameters& given) {
  checkEnum("actsAs", given.actsAs, ActsAs::Magnetic, "Force, Wind or Magnetic");
  const FormulaParameters defaults;
  const auto requireFor = [&](ActsAs role, const char* key, Expression FormulaParameters::*member) {
    if (given.actsAs == role || given.*member == defaults.*member) return;
    throw ParameterError(key, std::string("is only for a formula that acts as ") +
                                  (role == ActsAs::Wind ? "a wind" : "a magnetic field"));
  };
  requireFor(ActsAs::Wind, "coefficient", &FormulaParameters::coefficient);
  requireFor(ActsAs::Wind, "kt", &FormulaParameters::kt);
  requireFor(ActsAs::Magnetic, "charge", &FormulaParameters::charge);
  checkConstants(given.constants);
}

}  // namespace

CompiledFormula::CompiledFormula(FormulaParameters given) : parameters(std::move(given)) {
  checkFormula(parameters);
  for (const auto& constant : parameters.constants) names.constants.push_back(constant.first);
  const auto parse = [&](const char* key, std::string_view part, const Expression& expression) {
    return parseExpression({key, part, expression.text}, names, graph);
  };
  const auto assemble = [&](const RoutineOutputs& outputs) {
    return std::make_unique<AssembledRoutine>(graph, outputs, names.constants.size());
  };
  const auto isFixed = [&](NodeId id) { return !graph[id].varies && !graph[id].readsTime; };
  const NodeId zero = graph.number(0);
  std::array<NodeId, 3> value{parse("value", "for x ", parameters.value[0]),
                              parse("value", "for y ", parameters.value[1]),
                              parse("value", "for z ", parameters.value[2])};
  const auto velocity = [&](std::size_t axis) {
    return graph.leaf(Operation::Velocity, static_cast<std::uint32_t>(axis % 3));
  };

  RoutineOutputs field{value};
  std::optional<RoutineOutputs> stepped;
  if (parameters.actsAs == ActsAs::Wind) {
    const NodeId coefficient = parse("coefficient", "", parameters.coefficient);
    const NodeId kt = parse("kt", "", parameters.kt);
    for (std::size_t axis = 0; axis < 3; ++axis)
      field.vector[axis] = graph.multiply(graph.subtract(value[axis], velocity(axis)), coefficient);
    field.rate = coefficient;
    stepped = steppedWind(graph, value, coefficient, kt);
    hasFixedCoefficient = isFixed(coefficient);
    hasFixedHeat = isFixed(coefficient) && isFixed(kt);
    if (!graph.is(kt, 0))
      heat = assemble(
          {{graph.multiply(graph.multiply(kt, graph.number(2)), coefficient), zero, zero}});
  } else if (parameters.actsAs == ActsAs::Magnetic) {
    const NodeId charge = parse("charge", "", parameters.charge);
    for (NodeId& part : value) part = graph.multiply(part, charge);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const NodeId first = graph.multiply(velocity(axis + 1), value[(axis + 2) % 3]);
      field.vector[axis] =
          graph.subtract(first, graph.multiply(velocity(axis + 2), value[(axis + 1) % 3]));
    }
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    readsTime |= graph[id].operation == Operation::Time && graph[id].index == TimeUniform;
    readsMass |= graph[id].operation == Operation::Mass;
  }

  force = assemble(stepped.value_or(field));
  if (parameters.actsAs != ActsAs::Force) carrier = assemble({value});
  paceOutputs = findPace(graph, parameters.actsAs, field, value, Steepness::Bound);
  paceOrder = graph.inOrderFor(paceOutputs.roots());
  const auto isPlace = [&](NodeId id) { return graph[id].operation == Operation::Position; };
  isNonlinearForce = parameters.actsAs == ActsAs::Force &&
                     std::ranges::any_of(graph.inOrderFor({paceOutputs.vector.data(), 1}), isPlace);
  pace = assemble(findPace(graph, parameters.actsAs, field, value, Steepness::AlongItself));
}

std::size_t CompiledFormula::indexOfConstant(std::string_view name) const {
  const auto found = std::ranges::find(names.constants, name);
  if (found != names.constants.end()) return found - names.constants.begin();
  throw ParameterError(
      "name", quote(name) + " is no constant of this formula" +
                  (names.constants.empty() ? ", which has none" : suggest(name, names.constants)));
}

void CompiledFormula::refuseInput(std::size_t index,
                                  std::vector<std::string_view> attributes) const {
  const auto& [name, source, place] = names.inputs[index];
  static const std::map<std::string_view, std::string> kHints{
      {"r", "; the distance from the origin is sqrt(x^2 + y^2 + z^2)"},
      {"e", "; e^a is exp(a)"},
      {"time", "; the time is t"}};
  const auto hint = kHints.find(name);
  attributes.insert(attributes.begin(), names.constants.begin(), names.constants.end());
  for (const std::string_view own : builtInVariables()) attributes.push_back(own);
  source.refuseAt(place, quote(name) + ", which is no constant and no attribute of the bodies,",
                  hint != kHints.end() ? hint->second : suggest(name, attributes));
}

std::string CompiledFormula::description() const {
  if (!parameters.name.empty()) return "the formula " + quote(parameters.name);
  const auto& [x, y, z] = parameters.value;
  const bool isStill = parameters.value == FormulaParameters{}.value;
  return "the formula " +
         quote(isStill ? parameters.coefficient.text : x.text + ", " + y.text + ", " + z.text);
}

}  // namespace detail
}  // namespace fieldstep
