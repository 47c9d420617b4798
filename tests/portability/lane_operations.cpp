// Built once for each instruction set: its lanes must give the bits of plain C++ on awkward values.

#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

using Limits = std::numeric_limits<double>;
constexpr double kSizes[] = {0,
                             Limits::denorm_min(),
                             0.3,
                             1,
                             2.5,
                             0x1p52 - 0.5,
                             0x1p63,
                             Limits::max(),
                             Limits::infinity(),
                             Limits::quiet_NaN()};

int countFaults(double a, double b) {
  int faults = 0;
  const auto check = [&](const char* name, Real lanes, double expected) {
    double actual[kLanes];
    store(actual, lanes);
    for (const double value : actual) {
      if (std::isnan(value) && std::isnan(expected)) continue;
      if (std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(expected)) continue;
      std::printf("%s(%a, %a) is %a, and not %a\n", name, a, b, value, expected);
      ++faults;
    }
  };
  const Real x(a);
  const Real y(b);
  check("negated", negated(x), -a);
  check("magnitude", magnitude(x), std::abs(a));
  check("roundDown", roundDown(x), std::floor(a));
  check("squareRoot", squareRoot(x), std::sqrt(a));
  check("sum", x + y, a + b);
  check("difference", x - y, a - b);
  check("product", x * y, a * b);
  check("quotient", x / y, a / b);
  check("atLeast", atLeast(x, y), a < b ? b : a);
  check("atMost", atMost(x, y), a > b ? b : a);
  check("choose", choose(x <= y, x, y), a <= b ? a : b);
  check("zeroWhere", zeroWhere(x >= y, x), a >= b ? 0 : a);
  check("onlyWhere", onlyWhere(x == y, x), a == b ? a : 0);
  check("productUnless zero", productUnless(y == Real(0.0), x, y), b == 0 ? 0 : a * b);
  return faults;
}

}  // namespace

[[gnu::noinline]] int countAllFaults() {
  int faults = 0;
  for (const volatile double a : kSizes) {
    for (const volatile double b : kSizes) {
      faults += countFaults(a, b) + countFaults(-a, b) + countFaults(a, -b) + countFaults(-a, -b);
    }
  }
  return faults;
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET

int main() {
  [[maybe_unused]] constexpr int kSkipped = 77;
#if defined(FIELDSTEP_TARGET_AVX512)
  if (!__builtin_cpu_supports("avx512vl")) return kSkipped;
#elif defined(FIELDSTEP_TARGET_AVX2)
  if (!__builtin_cpu_supports("avx2")) return kSkipped;
#endif
  return fieldstep::detail::FIELDSTEP_TARGET::countAllFaults() == 0 ? 0 : 1;
}
