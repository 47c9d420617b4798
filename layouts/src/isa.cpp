#include "fieldstep/isa.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "fieldstep/error.h"
#include "layouts/src/support/text.h"

namespace fieldstep {
namespace {

constexpr Isa kIsas[] = {Isa::Scalar, Isa::Sse2, Isa::Avx2, Isa::Avx512, Isa::Neon};

constexpr int kNotChosen = -1;
std::atomic<int> chosenIsa = kNotChosen;

bool canRun(Isa isa) {
#if defined(__x86_64__)
  // Unlike older xsimd, the compiler's check also asks whether the system saves wide registers.
  __builtin_cpu_init();
  if (isa == Isa::Avx2) return __builtin_cpu_supports("avx2");
  if (isa == Isa::Avx512) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  }
  return isa == Isa::Scalar || isa == Isa::Sse2;
#else
  return isa == Isa::Scalar || isa == Isa::Neon;
#endif
}

std::string supportedNames() {
  std::string names;
  for (const Isa isa : supportedIsas()) {
    if (!names.empty()) names += ", ";
    names += isaName(isa);
  }
  return names;
}

Isa requireRunnable(Isa isa) {
  if (canRun(isa)) return isa;
  throw Error(ErrorCode::UnsupportedIsa, "this CPU cannot run " + std::string(isaName(isa)) +
                                             "; it supports " + supportedNames());
}

Isa defaultIsa() {
  const char* forced = std::getenv("FIELDSTEP_ISA");
  if (forced == nullptr || *forced == '\0') return supportedIsas().back();
  try {
    return requireRunnable(parseIsa(forced));
  } catch (const Error& error) {
    throw Error(error.code(), std::string("FIELDSTEP_ISA: ") + error.what());
  }
}

}  // namespace

std::string_view isaName(Isa isa) {
  switch (isa) {
    case Isa::Scalar: return "scalar";
    case Isa::Sse2: return "sse2";
    case Isa::Avx2: return "avx2";
    case Isa::Avx512: return "avx512";
    case Isa::Neon: return "neon";
  }
  return "unknown";
}

Isa parseIsa(std::string_view name) {
  const std::string lower = detail::toLower(name);
  for (const Isa isa : kIsas) {
    if (isaName(isa) == lower) return isa;
  }
  throw Error(ErrorCode::UnsupportedIsa, "unknown instruction set " + detail::quote(name) +
                                             "; this CPU supports " + supportedNames());
}

std::vector<Isa> supportedIsas() {
  std::vector<Isa> isas;
  std::copy_if(std::begin(kIsas), std::end(kIsas), std::back_inserter(isas), canRun);
  return isas;
}

Isa activeIsa() {
  int unset = kNotChosen;
  if (chosenIsa == kNotChosen) {
    chosenIsa.compare_exchange_strong(unset, static_cast<int>(defaultIsa()));
  }
  return static_cast<Isa>(chosenIsa.load());
}

void setIsa(Isa isa) { chosenIsa = static_cast<int>(requireRunnable(isa)); }

}  // namespace fieldstep
