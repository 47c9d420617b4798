#include "fields/src/formula_inputs.h"

#include "fields/src/expressions/compiled_formula.h"
#include "fields/src/field_plan.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

Attribute FormulaInputs::columnFor(const CompiledFormula& formula, std::size_t input) const {
  const std::string& name = formula.names.inputs[input].name;
  if (name == kRadiusInput) return radii();
  if (name == kAgeInput) return births();
  const std::optional<Attribute> column = find(name);
  if (!column) formula.refuseInput(input, names());
  return *column;
}

Attribute ArenaInputs::radii() const { return attributeOf(bodies_.radii()); }
Attribute ArenaInputs::births() const { return attributeOf(bodies_.births()); }

std::optional<Attribute> ArenaInputs::find(std::string_view name) const {
  const std::optional<std::size_t> index = bodies_.findAttribute(name);
  return index ? std::optional(attributeOf(bodies_.attribute(*index))) : std::nullopt;
}

std::vector<std::string_view> ArenaInputs::names() const {
  return {bodies_.attributeNames().begin(), bodies_.attributeNames().end()};
}

std::optional<Attribute> ArrayInputs::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes_, name, &AttributeArray::name);
  return found != attributes_.end() ? std::optional(Attribute{found->values.data()}) : std::nullopt;
}

std::vector<std::string_view> ArrayInputs::names() const {
  std::vector<std::string_view> all;
  for (const AttributeArray& one : attributes_) all.push_back(one.name);
  return all;
}

SingleCall::SingleCall(const FormulaCall& unbound, const FormulaInputs& inputs, std::size_t row)
    : call(unbound) {
  const std::size_t count = call.source->names.inputs.size();
  if (count > kFewInputs) many_.resize(count);
  Attribute* const own = many_.empty() ? few_ : many_.data();
  for (std::size_t input = 0; input < count; ++input) {
    const Attribute column = inputs.columnFor(*call.source, input);
    own[input].shared = column.perRow != nullptr ? column.perRow[row] : column.shared;
  }
  call.inputs = own;
}

}  // namespace fieldstep::detail
