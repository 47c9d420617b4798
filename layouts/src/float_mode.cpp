#include "layouts/src/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace fieldstep::detail {
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t kStandardMode = 0x1F80;  // MXCSR with every exception masked
constexpr std::uint64_t kStickyFlags = 0x3F;

std::uint64_t readMode() { return _mm_getcsr() & ~kStickyFlags; }

void writeMode(std::uint64_t mode) {
  _mm_setcsr(static_cast<unsigned>(mode | (_mm_getcsr() & kStickyFlags)));
}
#else
constexpr std::uint64_t kStandardMode = 0;  // FPCR

std::uint64_t readMode() {
  std::uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}

void writeMode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#endif

}  // namespace

// A write stalls the pipeline, and the mode is nearly always right already.
StandardFloatMode::StandardFloatMode() : callerMode_(readMode()) {
  if (callerMode_ != kStandardMode) writeMode(kStandardMode);
}

StandardFloatMode::~StandardFloatMode() {
  if (readMode() != callerMode_) writeMode(callerMode_);
}

}  // namespace fieldstep::detail
