#include "fields/src/expressions/parser.h"

#include <algorithm>
#include <charconv>
#include <numbers>

#include "layouts/src/checks.h"
#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kLongestName = 64;

struct NamedOperation {
  std::string_view name;
  Operation operation;
  std::uint32_t number = 0;  ///< A variable's axis, or a function's count of arguments.
};

constexpr NamedOperation kVariables[] = {
    {"x", Operation::Position, 0},    {"y", Operation::Position, 1},
    {"z", Operation::Position, 2},    {"vx", Operation::Velocity, 0},
    {"vy", Operation::Velocity, 1},   {"vz", Operation::Velocity, 2},
    {"t", Operation::Time},           {"mass", Operation::Mass},
    {kRadiusInput, Operation::Input}, {kAgeInput, Operation::Input},
    {"pi", Operation::Number}};

constexpr NamedOperation kFunctions[] = {
    {"if", Operation::If, 3},       {"abs", Operation::Abs, 1},     {"min", Operation::Min, 2},
    {"max", Operation::Max, 2},     {"floor", Operation::Floor, 1}, {"sqrt", Operation::Sqrt, 1},
    {"sin", Operation::Sin, 1},     {"cos", Operation::Cos, 1},     {"tan", Operation::Tan, 1},
    {"atan2", Operation::Atan2, 2}, {"exp", Operation::Exp, 1},     {"log", Operation::Log, 1},
    {"tanh", Operation::Tanh, 1}};

/// What other languages have, and how to say it here.
constexpr std::pair<std::string_view, std::string_view> kForeignWays[] = {
    {"**", "a power is a^b"},
    {"pow", "a power is a^b"},
    {"ln", "the natural logarithm is log"},
    {"sign", "a sign is (a > 0) - (a < 0)"},
    {"clamp", "use min(max(a, low), high)"},
    {"hypot", "use sqrt(a^2 + b^2)"},
    {"&", "for \"and\", multiply: (a < b) * (c < d)"},
    {"and", "for \"and\", multiply: (a < b) * (c < d)"},
    {"|", "use abs(a), or max(a, b) for \"or\""},
    {"or", "for \"or\", use max(a, b)"},
    {"?", "a choice is if(c, a, b)"},
    {"%", "a remainder is a - b*floor(a/b)"},
    {"=", "a comparison is a == b"},
    {"[", "use round brackets"},
    {",", "a number takes a decimal point"}};

const NamedOperation* findNamed(std::span<const NamedOperation> all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &NamedOperation::name);
  return found != all.end() ? &*found : nullptr;
}

std::vector<std::string_view> namesOf(std::span<const NamedOperation> all) {
  std::vector<std::string_view> names;
  for (const NamedOperation& one : all) names.push_back(one.name);
  return names;
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool beginsName(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::string_view nameAtStartOf(std::string_view text) {
  if (text.empty() || !beginsName(text.front())) return {};
  const auto isPart = [](char c) { return beginsName(c) || isDigit(c); };
  return text.substr(0, std::ranges::find_if_not(text, isPart) - text.begin());
}

/// Recursive descent, from the loosest operators to the tightest.
class ExpressionParser {
 public:
  ExpressionParser(const FormulaText& source, FormulaNames& names, ExpressionGraph& graph)
      : source_(source), names_(names), graph_(graph) {}

  NodeId whole() {
    const NodeId value = comparison();
    if (rest().starts_with(')')) source_.refuseAt(at_, "a ')' that nothing opens");
    if (!rest().empty()) refuseUnexpected("an operator");
    return value;
  }

 private:
  /// After any white space, which it skips.
  std::string_view rest() {
    at_ = std::min(source_.text.find_first_not_of(" \t\r\n", at_), source_.text.size());
    return source_.text.substr(at_);
  }

  bool take(std::string_view symbol) {
    if (!rest().starts_with(symbol) || rest().starts_with("**")) return false;
    at_ += symbol.size();
    return true;
  }

  /// Advice on what stands at that place, if it is from another language.
  std::string foreignAdviceAt(std::size_t place) const {
    const std::string_view text = source_.text.substr(place);
    for (const auto& [way, advice] : kForeignWays) {
      if (beginsName(way.front()) ? nameAtStartOf(text) == way : text.starts_with(way))
        return "; " + std::string(advice);
    }
    return "";
  }

  [[noreturn]] void refuseUnexpected(const std::string& wanted) {
    const char next = rest().empty() ? ' ' : rest().front();
    if (static_cast<unsigned char>(next) > 127)
      source_.refuseAt(at_, "a sign that is not ASCII", "; use - * ^ and pi");
    std::string advice = foreignAdviceAt(at_);
    if (advice.empty() && (beginsName(next) || isDigit(next) || next == '('))
      advice = "; a product needs its *";
    source_.refuseAt(at_, "to have " + wanted, advice);
  }

  /// As in mathematics, a < b < c means that both hold.
  NodeId comparison() {
    struct Relation {
      std::string_view symbol;
      Operation operation;
      bool isReversed = false;
    };
    using enum Operation;
    static constexpr Relation kRelations[] = {{"<=", LessOrEqual}, {">=", LessOrEqual, true},
                                              {"<", Less},         {">", Less, true},
                                              {"==", Equal},       {"!=", Unequal}};
    NodeId left = sum();
    std::optional<NodeId> truth;
    for (;;) {
      const auto* relation =
          std::ranges::find_if(kRelations, [&](const Relation& one) { return take(one.symbol); });
      if (relation == std::end(kRelations)) return truth.value_or(left);
      const NodeId right = sum();
      const NodeId holds = relation->isReversed ? graph_.apply(relation->operation, right, left)
                                                : graph_.apply(relation->operation, left, right);
      truth = truth ? graph_.multiply(*truth, holds) : holds;
      left = right;
    }
  }

  NodeId sum() {
    for (NodeId value = product();;) {
      const bool adds = take("+");
      if (!adds && !take("-")) return value;
      value = graph_.apply(adds ? Operation::Add : Operation::Subtract, value, product());
    }
  }

  NodeId product() {
    for (NodeId value = factor();;) {
      const bool multiplies = take("*");
      if (!multiplies && !take("/")) return value;
      value = graph_.apply(multiplies ? Operation::Multiply : Operation::Divide, value, factor());
    }
  }

  /// Each way to nest comes through here.
  NodeId factor() {
    if (depth_++ > kMostFormulaNesting)
      source_.refuseAt(at_,
                       "more than " + std::to_string(kMostFormulaNesting) + " levels of nesting");
    NodeId value = 0;
    if (take("-")) {
      value = graph_.apply(Operation::Negate, factor());
    } else if (take("+")) {
      value = factor();
    } else {
      value = primary();
      if (take("^")) value = graph_.apply(Operation::Power, value, factor());
    }
    --depth_;
    return value;
  }

  NodeId primary() {
    const std::string_view text = rest();
    const std::size_t start = at_;
    if (take("(")) {
      const NodeId value = comparison();
      close(start);
      return value;
    }
    if (const std::string_view name = nameAtStartOf(text); !name.empty()) {
      at_ += name.size();
      return rest().starts_with('(') ? call(name, start) : variable(name, start);
    }
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc::result_out_of_range)
      source_.refuseAt(start, "a number that is out of range");
    if (error != std::errc()) refuseUnexpected("a number, a name or '('");
    at_ += end - text.data();
    return graph_.number(number);
  }

  void close(std::size_t opening) {
    if (rest().empty()) source_.refuseAt(opening, "a '(' that is never closed");
    if (!take(")")) refuseUnexpected("an operator or ')'");
  }

  NodeId call(std::string_view name, std::size_t start) {
    const NamedOperation* function = findNamed(kFunctions, name);
    if (function == nullptr) {
      const bool isValue =
          findNamed(kVariables, name) != nullptr || std::ranges::count(names_.constants, name) != 0;
      if (isValue) refuseUnexpected("an operator");
      const std::string advice = foreignAdviceAt(start);
      source_.refuseAt(start, "the unknown function " + quote(name),
                       advice.empty() ? suggest(name, namesOf(kFunctions)) : advice);
    }
    const std::size_t opening = at_++;
    std::vector<NodeId> arguments{comparison()};
    while (take(",")) arguments.push_back(comparison());
    close(opening);

    const bool takesAny =
        function->operation == Operation::Min || function->operation == Operation::Max;
    for (; takesAny && arguments.size() > 2; arguments.pop_back())
      arguments.end()[-2] =
          graph_.apply(function->operation, arguments.end()[-2], arguments.back());
    if (arguments.size() != function->number) {
      source_.refuseAt(start, "the wrong number of arguments",
                       "; " + std::string(name) + " takes " + std::to_string(function->number));
    }
    arguments.resize(3);
    return graph_.apply(function->operation, arguments[0], arguments[1], arguments[2]);
  }

  NodeId variable(std::string_view name, std::size_t start) {
    if (findNamed(kFunctions, name) != nullptr)
      source_.refuseAt(start, "the function " + quote(name) + " without its brackets");
    if (const auto constant = std::ranges::find(names_.constants, name);
        constant != names_.constants.end())
      return graph_.leaf(Operation::Constant,
                         static_cast<std::uint32_t>(constant - names_.constants.begin()));
    const NamedOperation* known = findNamed(kVariables, name);
    if (known == nullptr || name == kRadiusInput ||
        (names_.isOfPair && known->operation > Operation::Time))
      return input(name, start);
    if (name == kAgeInput) return graph_.subtract(graph_.leaf(Operation::Time), input(name, start));
    return known->operation == Operation::Number ? graph_.number(std::numbers::pi)
                                                 : graph_.leaf(known->operation, known->number);
  }

  NodeId input(std::string_view name, std::size_t start) {
    auto& inputs = names_.inputs;
    const auto index = static_cast<std::uint32_t>(
        std::ranges::find(inputs, name, &FormulaNames::Input::name) - inputs.begin());
    if (index == kMostFormulaNames)
      source_.refuseAt(start, "more than " + std::to_string(kMostFormulaNames) + " attributes");
    if (index == inputs.size()) inputs.push_back({std::string(name), source_, start});
    return graph_.leaf(Operation::Input, index);
  }

  const FormulaText& source_;
  FormulaNames& names_;
  ExpressionGraph& graph_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

void FormulaText::refuseAt(std::size_t place, const std::string& problem,
                           const std::string& advice) const {
  const std::string where =
      place >= text.size()
          ? " at the end of " +
                quote(text.substr(text.size() - std::min<std::size_t>(text.size(), 24)))
          : " at character " + std::to_string(place + 1) + ", where it reads " +
                quote(text.substr(place));
  throw ParameterError(key, std::string(part) + "has " + problem + where + advice);
}

NodeId parseExpression(const FormulaText& source, FormulaNames& names, ExpressionGraph& graph) {
  if (source.text.size() > kMostFormulaCharacters) {
    source.refuseAt(
        kMostFormulaCharacters,
        "gone past the limit of " + std::to_string(kMostFormulaCharacters) + " characters");
  }
  return ExpressionParser(source, names, graph).whole();
}

std::vector<std::string_view> builtInVariables() { return namesOf(kVariables); }

bool isFreeName(std::string_view name) {
  return !name.empty() && name.size() <= kLongestName && nameAtStartOf(name) == name &&
         findNamed(kVariables, name) == nullptr && findNamed(kFunctions, name) == nullptr;
}

void requireFreeName(const char* key, std::string_view name) {
  if (isFreeName(name)) return;
  if (findNamed(kVariables, name) != nullptr || findNamed(kFunctions, name) != nullptr)
    refuseTakenName(key, name);
  throw ParameterError(
      key, "cannot use " + quote(name) +
               ": a name is up to 64 letters, digits and '_', and begins with no digit");
}

void refuseTakenName(const char* key, std::string_view name) {
  throw ParameterError(
      key, "cannot use " + quote(name) + ", which has a meaning of its own in formulas");
}

void checkConstants(const FormulaConstants& constants) {
  if (constants.size() > kMostFormulaNames)
    throw ParameterError("constants", "must be no more than " + std::to_string(kMostFormulaNames));
  for (const auto& [name, value] : constants) {
    requireFreeName("constants", name);
    if (!isFinite(value))
      throw ParameterError("constants",
                           "must be finite, but " + quote(name) + " is " + toText(value));
  }
}

}  // namespace fieldstep::detail
