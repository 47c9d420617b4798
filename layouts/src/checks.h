#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "fieldstep/error.h"
#include "fieldstep/rigid_def.h"

namespace fieldstep::detail {

/// A broken rule, in parts, so that a file reader can restate it with its own key and line.
class ParameterError : public Error {
 public:
  /// `name` is a string literal. `problem` completes the sentence: "must be > 0, but is -1".
  ParameterError(const char* name, const std::string& problem);

  std::string_view name() const { return name_; }
  std::string_view problem() const { return std::string_view(what()).substr(name_.size() + 1); }

 private:
  std::string_view name_;
};

[[noreturn]] void refuse(const char* name, const char* rule, double value);
[[noreturn]] void refuse(const char* name, const char* rule, Vec3 value);
[[noreturn]] void refuse(const char* name, const char* rule, Quat value);

inline bool isFinite(double value) { return std::isfinite(value); }
inline bool isFinite(Vec3 v) { return isFinite(v.x) && isFinite(v.y) && isFinite(v.z); }
inline bool isFinite(Quat q) { return isFinite(Vec3{q.x, q.y, q.z}) && isFinite(q.w); }

template <class Value>
void requireFinite(const char* name, Value value) {
  if (!isFinite(value)) refuse(name, "finite", value);
}

template <class Enum>
void checkEnum(const char* name, Enum value, Enum last, const char* choices, Enum first = {}) {
  if (value < first || value > last) throw ParameterError(name, std::string("must be ") + choices);
}

template <class Whole>
void requireInRange(const char* name, Whole value, std::type_identity_t<Whole> least,
                    std::type_identity_t<Whole> most) {
  if (value >= least && value <= most) return;
  throw ParameterError(name, "must be from " + std::to_string(least) + " to " +
                                 std::to_string(most) + ", but is " + std::to_string(value));
}

void checkIndex(const char* name, std::size_t index, std::size_t count);
/// Of an array that must have an item for each of that many bodies.
void requireOneEach(const char* name, std::size_t count, std::size_t bodies);
void checkBodyType(BodyType type);

/// Only larger numbers have a finite inverse.
inline constexpr double kLeastInvertible = 0x1p-1024;

// Call the next eight in the standard floating-point mode: otherwise a denormal may compare as
// zero.
void requirePositive(const char* name, double value);
void requireNonNegative(const char* name, double value);
void checkMass(double mass);
void checkRadius(double radius);
void checkVelocity(const char* name, BodyType type, Vec3 velocity);
void checkBody(const BodyDef& body);
/// Returns `total + load`. Throws ParameterError if the load or the sum is not finite.
Vec3 checkedSum(const char* name, Vec3 total, Vec3 load);
inline double inverseOrZero(double value) { return value == 0 ? 0 : 1 / value; }

/// Checks that each array is empty or as long as `positions`, and that none is a null pointer.
void checkLengths(const BodyArrays& arrays);

inline std::span<const double> numbersOf(Vec3View view) { return {view.data(), 3 * view.size()}; }

inline bool overlap(std::span<const double> a, std::span<const double> b) {
  const std::less<const double*> before;
  return !a.empty() && !b.empty() && before(a.data(), b.data() + b.size()) &&
         before(b.data(), a.data() + a.size());
}

/// Refuses an output array that is null or shares memory with `input`.
void checkOutput(const char* name, Vec3View output, std::span<const double> input);

/// Body `index` of the arrays, with `shared` filling in for those that are empty.
BodyDef bodyAt(const BodyArrays& arrays, std::size_t index, const BodyDef& shared);

}  // namespace fieldstep::detail
