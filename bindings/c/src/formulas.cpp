// Formula fields.

#include "bindings/c/src/objects.h"
#include "fields/src/field_entries.h"
#include "layouts/src/support/text.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

/// Calls `visit` with each text of the two.
template <class Def, class Formula, class Visit>
void pairTexts(Def& def, Formula& formula, Visit visit) {
  for (std::size_t axis = 0; axis < 3; ++axis) visit(def.value[axis], formula.value[axis].text);
  visit(def.coefficient, formula.coefficient.text);
  visit(def.charge, formula.charge.text);
  visit(def.kt, formula.kt.text);
  visit(def.name, formula.name);
}

FormulaParameters readFormula(const fieldstep_formula_def* given) {
  const fieldstep_formula_def def = readStruct("def", given);
  FormulaParameters formula{.actsAs = ActsAs(def.acts_as), .seed = def.seed};
  pairTexts(def, formula, [](const char* text, std::string& own) {
    if (text != nullptr) own = text;
  });
  formula.constants = readConstants(def.constants, def.constant_count);
  return formula;
}

const detail::FieldData& formulaAt(const FieldList& list, fieldstep_field_entry entry) {
  const detail::FieldEntries& entries = detail::FieldListAccess::inside(list);
  return detail::formulaIn(entries.inOrder[entries.indexOf(toCpp(entry))]);
}

}  // namespace

detail::FormulaConstants fieldstep::c::readConstants(const fieldstep_constant* constants,
                                                     std::size_t count) {
  detail::FormulaConstants all;
  for (const auto [name, value] : arrayOf("constants", constants, count)) {
    if (!all.emplace(textOf("a constant's name", name), value).second)
      throw ParameterError("constants", "has " + detail::quote(name) + " twice");
  }
  return all;
}

fieldstep_status fieldstep_formula_def_init(fieldstep_formula_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_field_create_formula(const fieldstep_formula_def* def,
                                                fieldstep_field* field) {
  return guard([&] { publishNew(required("field", field), readFormula(def)); });
}

fieldstep_status fieldstep_field_list_is_formula(fieldstep_field_list list,
                                                 fieldstep_field_entry entry, uint32_t* flag) {
  return reading(list, [&](const FieldList& it) {
    required("flag", flag) = it.isFormula(toCpp(entry)) ? 1 : 0;
  });
}

fieldstep_status fieldstep_field_list_get_formula(fieldstep_field_list list,
                                                  fieldstep_field_entry entry,
                                                  fieldstep_formula_def* def) {
  return reading(list, [&](const FieldList& it) {
    const FormulaParameters& formula = formulaAt(it, entry).compiled->parameters;
    fieldstep_formula_def own{.acts_as = static_cast<std::int32_t>(formula.actsAs),
                              .seed = formula.seed};
    pairTexts(own, formula,
              [](const char*& text, const std::string& kept) { text = kept.c_str(); });
    StructOutput("def", def).set(own);
  });
}

fieldstep_status fieldstep_field_list_set_formula(fieldstep_field_list list,
                                                  fieldstep_field_entry entry,
                                                  const fieldstep_formula_def* def) {
  return changing(list, [&](FieldList& it) { it.setFormula(toCpp(entry), readFormula(def)); });
}

fieldstep_status fieldstep_field_list_constants(fieldstep_field_list list,
                                                fieldstep_field_entry entry,
                                                fieldstep_constant* constants, size_t capacity,
                                                size_t* count) {
  return reading(list, [&](const FieldList& it) {
    const detail::FieldData& field = formulaAt(it, entry);
    auto constant = field.compiled->parameters.constants.begin();
    ListOutput("constants", constants, capacity, count)
        .fill(field.constants.size(), [&](std::size_t i) {
          return fieldstep_constant{constant++->first.c_str(), field.constants[i]};
        });
  });
}

fieldstep_status fieldstep_field_list_set_constant(fieldstep_field_list list,
                                                   fieldstep_field_entry entry, const char* name,
                                                   double value) {
  return changing(
      list, [&](FieldList& it) { it.setConstant(toCpp(entry), textOf("name", name), value); });
}
