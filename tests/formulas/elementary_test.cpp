// The library's own functions, against the system's in extended precision.

#include "tests/formulas/support.h"

namespace fieldstep::test {
namespace {

using Wide = long double;

struct Elementary {
  const char* text;
  Wide (*exact)(Wide x, Wide y);
};

const std::vector<Elementary> kElementaries{
    {"sin(x)", [](Wide x, Wide) { return std::sin(x); }},
    {"cos(x)", [](Wide x, Wide) { return std::cos(x); }},
    {"tan(x)", [](Wide x, Wide) { return std::tan(x); }},
    {"exp(x)", [](Wide x, Wide) { return std::exp(x); }},
    {"log(x)", [](Wide x, Wide) { return std::log(x); }},
    {"tanh(x)", [](Wide x, Wide) { return std::tanh(x); }},
    {"sqrt(x)", [](Wide x, Wide) { return std::sqrt(x); }},
    {"floor(x)", [](Wide x, Wide) { return std::floor(x); }},
    {"atan2(x, y)", [](Wide x, Wide y) { return std::atan2(x, y); }},
    {"x^y", [](Wide x, Wide y) { return std::pow(x, y); }},
};

double ulpsBetween(double actual, Wide exact) {
  const auto rounded = static_cast<double>(exact);
  if (!std::isfinite(rounded) || !std::isfinite(actual))
    return Vec3{actual} == Bits{{rounded}} ? 0 : kInf;
  const double size = std::abs(rounded);
  return static_cast<double>(std::abs(actual - exact) /
                             std::max(size - std::nextafter(size, 0), 0x1p-1074));
}

/// Of every size, with many near 1 and near multiples of a right angle.
std::vector<Vec3> hardArguments() {
  Random random(7);
  const auto draw = [&] {
    switch (random.below(6)) {
      case 0: return std::ldexp(random.around(1), static_cast<int>(random.below(2098)) - 1074);
      case 1: return 1 + std::ldexp(random.around(1), -static_cast<int>(random.below(52)));
      case 2:
        return std::round(std::ldexp(random.around(1), static_cast<int>(random.below(50)))) *
               (kPi / 2);
      case 3: return random.around(1024);
      case 4: return std::round(random.around(64));
      default: return random.around(4);
    }
  };
  std::vector<Vec3> arguments(40'000);
  for (Vec3& one : arguments) one = {draw(), draw(), 0};
  // The double that lies closest to a multiple of a right angle.
  arguments.push_back({0x1.6ac5b262ca1ffp+849, 1, 0});
  const double kSpecial[] = {0.0, -0.0,      1,     -1,     0.5,    -0.5,   2,    -2,    3,
                             -3,  0x1p-1074, 1e308, -1e308, 709.78, -745.1, kInf, -kInf, kNan};
  for (const double x : kSpecial) {
    for (const double y : kSpecial) arguments.push_back({x, y, 0});
  }
  return arguments;
}

TEST_CASE("each function is within 2 ulp, and has the same bits on every ISA") {
  static_assert(std::numeric_limits<Wide>::digits >= 64);
  const Elementary function = GENERATE(from_range(kElementaries));
  const ForceField field = formulaField({.value = {function.text, 0, 0}});
  const std::vector<Vec3> arguments = hardArguments();
  const std::vector<Vec3> values = valuesOf(field, arguments);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Wide exact = function.exact(arguments[i].x, arguments[i].y);
    if (ulpsBetween(values[i].x, exact) > 2 ||
        (values[i].x == 0 && std::signbit(values[i].x) != std::signbit(exact)))
      FAIL(function.text << " at " << arguments[i] << " gives " << values[i].x << " for " << exact);
  }
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    const std::vector<Vec3> own = valuesOf(field, arguments);
    CAPTURE(function.text, isaName(isa));
    CHECK(std::ranges::equal(own, values, [](Vec3 a, Vec3 b) { return a == Bits{b}; }));
  }
}

TEST_CASE("a function gives the same bits when it is folded, taken out of the loop, or paired") {
  Random random(3);
  for (int round = 0; round < 50; ++round) {
    const double x = random.positive(16);
    for (const std::string name : {"sin", "cos", "tan", "exp", "log", "tanh"}) {
      const double value = valueOf(name + "(x)", {x, 0, 0});
      CHECK(valueOf(name + '(' + Expression(x).text + ')') == value);
      CHECK(valueOf(name + "(t)", {}, {}, x) == value);
    }
    const Vec3 both = formulaField({.value = {"sin(x)", "cos(x)", 0}}).sample({x, 0, 0}, {}, 0);
    CHECK(both == Bits{{valueOf("sin(x)", {x, 0, 0}), valueOf("cos(x)", {x, 0, 0}), 0}});
  }
}

}  // namespace
}  // namespace fieldstep::test
