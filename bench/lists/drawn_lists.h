#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fieldstep/field_list.h"
#include "fieldstep/gravity_field.h"
#include "fieldstep/world_settings.h"

namespace fieldstep::bench {

/// The half width of the cube in which a list's bodies start, in metres.
inline constexpr double kListReach = 50;

struct ListedField {
  FieldParameters parameters;
  Units units = Units::Force;
  std::optional<Volume> volume{};
};

/// How a list has hand::polynomial, as its first force.
enum class Polynomial { None, AsLambda, AsFormula };

/// A world's fields, and what else decides the work of its step.
struct FieldListCase {
  std::vector<ListedField> fields;
  bool ownMasses = true;
  Integrator integrator = Integrator::SemiImplicitEuler;
  std::vector<GravityField> planets{};
  Polynomial polynomial = Polynomial::None;
};

std::string describe(const FieldListCase& list);

/// Lists of 1 to 6 fields. Grids and turbulence are left out, as their cost would hide all else.
std::vector<FieldListCase> drawLists(unsigned seed, std::size_t count);

}  // namespace fieldstep::bench
