#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace fieldstep {

/// A number, or a formula's text, such as "a*sin(z)". docs/formulas.md has the language.
struct Expression {
  Expression(std::string own) : text(std::move(own)) {}
  Expression(const char* own) : text(own) {}
  Expression(double number);
  Expression(int number) : Expression(static_cast<double>(number)) {}

  friend bool operator==(const Expression&, const Expression&) = default;

  std::string text;
};

/// What a formula's value is.
enum class ActsAs {
  Force,     ///< The field's value itself, in its Units.
  Wind,      ///< m/s. The field is coefficient * (value - velocity), and it blows on cloth.
  Magnetic,  ///< T. The field is velocity x (charge * value), which a step applies as a rotation.
};

/// A field of your own, which is stepped, hashed and stored as a built-in one is. A name that is
/// neither built in nor a constant is an attribute, which the bodies must have by the next step.
struct FormulaParameters {
  std::array<Expression, 3> value{0, 0, 0};
  std::map<std::string, double, std::less<>> constants{};  ///< Finite.
  ActsAs actsAs = ActsAs::Force;
  Expression coefficient = 0;  ///< Of a wind: kg/s as a force, 1/s as an acceleration
  Expression charge = 1;       ///< In a magnetic field: C as a force, C/kg as an acceleration
  /// J: a wind's temperature, times Boltzmann's constant. A step adds the noise that goes with it.
  Expression kt = 0;
  std::uint64_t seed = 0;  ///< Of that noise.
  std::string name{};      ///< For messages.

  friend bool operator==(const FormulaParameters&, const FormulaParameters&) = default;
};

}  // namespace fieldstep
