#include "fields/src/expressions/intervals.h"

#include <algorithm>
#include <cmath>

#include "layouts/src/simd/elementary.h"

namespace fieldstep::detail {
namespace {

Interval hullOf(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Interval magnitudeOf(Interval a) {
  return {std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high)};
}

Interval productOf(Interval a, Interval b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

/// For a function that rises.
template <class Function>
Interval imageOf(Interval a, Function function) {
  return {function(a.low), function(a.high)};
}

Interval logarithmOf(Interval a) {
  return imageOf(a, [](double x) { return scalar::logarithm(std::max(x, 0.0)); });
}

Interval exponentialOf(Interval a) {
  return imageOf(a, [](double x) { return scalar::exponential(x); });
}

Interval roughBoundsOf(const ExpressionGraph::Node& node, Interval a, Interval b, Interval c) {
  using enum Operation;
  switch (node.operation) {
    case Negate: return {-a.high, -a.low};
    case Sqrt: return imageOf(a, [](double x) { return std::sqrt(std::max(x, 0.0)); });
    case Abs: return magnitudeOf(a);
    case Floor: return {a.low - 1, a.high};
    case Sin:
    case Cos:
    case Tanh: return {-1, 1};
    case Tan: return magnitudeOf(a).high < 1 ? Interval{-2, 2} : Interval{};
    case Exp: return exponentialOf(a);
    case Log: return logarithmOf(a);
    case Add: return {a.low + b.low, a.high + b.high};
    case Subtract: return {a.low - b.high, a.high - b.low};
    case Multiply:
      return node.operands[0] == node.operands[1] ? productOf(magnitudeOf(a), magnitudeOf(a))
                                                  : productOf(a, b);
    case Divide:
      return b.low > 0 || b.high < 0 ? productOf(a, {1 / b.high, 1 / b.low}) : Interval{};
    case Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Power: {
      const Interval size = exponentialOf(productOf(logarithmOf(magnitudeOf(a)), b));
      return {a.low > 0 ? size.low : -size.high, size.high};
    }
    case Atan2: return {-4, 4};
    case If: return hullOf(b, c);
    default: return {0, 1};
  }
}

}  // namespace

Interval boundsOfNode(const ExpressionGraph::Node& node, std::span<const Interval> known) {
  const auto& [a, b, c] = node.operands;
  const Interval bounds = roughBoundsOf(node, known[a], known[b], known[c]);
  return bounds.low <= bounds.high ? bounds : Interval{};
}

}  // namespace fieldstep::detail
