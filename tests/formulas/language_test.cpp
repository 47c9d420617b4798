#include "tests/formulas/support.h"

namespace fieldstep::test {
namespace {

TEST_CASE("operators have the precedence of mathematics") {
  const auto [text, expected] =
      GENERATE(table<const char*, double>({{"-x^2", -4},
                                           {"2^-y", 0.125},
                                           {"2^y^x", 512},
                                           {"x - y - z", -6},
                                           {"z / x / x", 1.25},
                                           {"x + y * z", 17},
                                           {"(x + y) * z", 25},
                                           {"- -x", 2},
                                           {"x*-y", -6},
                                           {"(-x)^3", -8},
                                           {"x + 1 < z", 1},
                                           {"x < y < z", 1},
                                           {"x < z < y", 0},
                                           {"x >= 2", 1},
                                           {"x != 2", 0},
                                           {"y == 3", 1},
                                           {"if(x > y, 1, vx)", 7},
                                           {"if(x, 1, log(-1))", 1},
                                           {"min(z, x, y) + max(x, y)", 5},
                                           {"abs(-1.5e1) + .5", 15.5},
                                           {"floor(-z / 2)", -3},
                                           {"vy*vz + t", 73.5},
                                           {"mass + radius + age", 2.5},
                                           {"pi", kPi},
                                           {" x\n+\ty ", 5},
                                           {"(x + x)^1.5", 8}}));
  INFO(text);
  CHECK(valueOf(text, {2, 3, 5}, {7, 8, 9}, 1.5) == expected);
}

TEST_CASE("a slip is named, with its place and a remedy") {
  const auto [text, message] = GENERATE(table<const char*, const char*>(
      {{"x + sine(y)",
        "unknown function 'sine' at character 5, where it reads 'sine(y)'; did you mean 'sin'?"},
       {"x**2", "a power is a^b"},
       {"2x", "character 2, where it reads 'x'; a product needs its *"},
       {"(x + y", "a '(' that is never closed at character 1"},
       {"x + y)", "a ')' that nothing opens"},
       {"x +", "at the end of 'x +'"},
       {"", "a number, a name or '('"},
       {"atan2(x)", "atan2 takes 2"},
       {"1,5", "a decimal point"},
       {"sin x", "without its brackets"},
       {"1e999", "out of range"},
       {"\u2212x", "not ASCII"},
       {"1 + radios", "character 5, where it reads 'radios'; did you mean 'radius'?"}}));
  CHECK(refusal([own = text] { valueOf(own); }) == Containing{message});
}

TEST_CASE("a formula may reach its limits, but not pass them") {
  std::string sum = "x";
  while (sum.size() + 2 <= 4096) sum += "+x";
  CHECK(valueOf(sum, {1, 0, 0}) == 2048);
  CHECK(refusal([&] { valueOf(sum + "+x"); }) == Containing{"limit of 4096 characters"});

  const auto nested = [](int depth) {
    std::string text = "x";
    for (int level = 1; level <= depth; ++level)
      text.insert(0, "abs(x+" + std::to_string(level) + ")-(") += ')';
    return text;
  };
  CHECK(valueOf(nested(64)) == 32);
  CHECK(refusal([&] { valueOf(nested(65)); }) == Containing{"64 levels of nesting"});
}

TEST_CASE("parameters that do not go together are refused") {
  const auto refusalOf = [](const FormulaParameters& formula) {
    return refusal([&] { formulaField(formula); });
  };
  CHECK(refusalOf({.constants = {{"x", 1}}}) == Containing{"a meaning of its own"});
  CHECK(refusalOf({.constants = {{"a b", 1}}}) == Containing{"letters, digits"});
  CHECK(refusalOf({.constants = {{"a", kInf}}}) == Containing{"must be finite"});
  CHECK(refusalOf({.coefficient = 2}) == Containing{"acts as a wind"});
  CHECK(refusalOf({.actsAs = ActsAs::Wind, .charge = 2}) == Containing{"a magnetic field"});
  CHECK(refusal([] { thermalField(-1, 1); }) == Containing{"kt"});
  CHECK(refusal([] { thermalField(1, -1); }) == Containing{"coefficient"});
}

/// A formula, and its value at each point by plain arithmetic.
struct Term {
  std::string text;
  std::vector<double> values;
};

/// Later terms are made of earlier ones, so that they share parts.
std::vector<Term> randomTerms(Random& random, const std::vector<Vec3>& points) {
  std::vector<Term> terms{{"x", {}}, {"y", {}},     {"vz", {}}, {"a", {}},
                          {"t", {}}, {"0.375", {}}, {"1", {}},  {"0", {}}};
  for (const Vec3 p : points) {
    const double values[] = {p.x, p.y, p.z, 1.7, 0, 0.375, 1, 0};
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i].values.push_back(values[i]);
  }
  while (terms.size() < 40) {
    const Term a = terms[random.below(terms.size())];
    const Term b = terms[random.below(terms.size())];
    if (a.text.size() + b.text.size() > 1000) continue;
    const auto add = [&](const std::string& text, auto function) {
      Term& term = terms.emplace_back(Term{'(' + text + ')', a.values});
      std::ranges::transform(a.values, b.values, term.values.begin(), function);
    };
    switch (random.below(12)) {
      case 0:
      case 1: add(a.text + '+' + b.text, std::plus()); break;
      case 2:
      case 3: add(a.text + '-' + b.text, std::minus()); break;
      case 4:
      case 5:
      case 6: add(a.text + '*' + b.text, std::multiplies()); break;
      case 7:
        add(a.text + "/(abs(" + b.text + ")+1)",
            [](double u, double v) { return u / (std::abs(v) + 1); });
        break;
      case 8: add('-' + a.text + "^2", [](double u, double) { return -(u * u); }); break;
      case 9:
        add("sqrt(abs(" + a.text + "))", [](double u, double) { return std::sqrt(std::abs(u)); });
        break;
      case 10:
        add("max(" + a.text + ',' + b.text + ')',
            [](double u, double v) { return std::max(u, v); });
        break;
      default:
        add("if(" + a.text + "<y-y," + b.text + ",2)",
            [](double u, double v) { return u < 0 ? v : 2; });
    }
  }
  return terms;
}

TEST_CASE("random formulas give what plain arithmetic gives, on every ISA") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    std::vector<Vec3> points(1 + random.below(300));
    for (Vec3& point : points) point = random.vector(2);
    const std::vector<Term> terms = randomTerms(random, points);
    const Term* last = &terms.end()[-3];
    const ForceField field =
        formulaField({{last[0].text, last[1].text, last[2].text}, {{"a", 1.7}}});
    std::vector<Vec3> expected;
    for (std::size_t i = 0; i < points.size(); ++i)
      expected.push_back({last[0].values[i], last[1].values[i], last[2].values[i]});
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      CAPTURE(seed, isaName(isa));
      REQUIRE(valuesOf(field, points) == expected);
    }
  }
}

TEST_CASE("any run of tokens is a formula or is refused") {
  constexpr const char* kTokens[] = {
      "x", "vy", "t", "age", "1",    "0",   "2.5e3", "+",    "-",      "*", "/", "^", "(",   ")",
      ")", ",",  "<", "==",  "sin(", "if(", "min(",  "log(", "atan2(", " ", "e", ".", "\xff"};
  Random random(5);
  int accepted = 0;
  for (int round = 0; round < 30'000; ++round) {
    std::string text;
    for (auto left = random.below(9); left > 0; --left)
      text += kTokens[random.below(std::size(kTokens))];
    try {
      valueOf(text);
      ++accepted;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::InvalidArgument) FAIL(text << ": " << error.what());
    }
  }
  CHECK(accepted > 500);
}

}  // namespace
}  // namespace fieldstep::test
