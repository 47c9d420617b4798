// libFuzzer's entry point, built once for each FIELDSTEP_FUZZ_FORMAT. It works in ./scratch.

#include <cstdint>

#include "fieldstep/error.h"
#include "tests/fuzz/readers.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const fieldstep::test::ReaderTrial kTrial = [] {
    fieldstep::setWarningSink([](std::string_view /*message*/) {});
    return fieldstep::test::ReaderTrial("." FIELDSTEP_FUZZ_FORMAT, "scratch");
  }();
  kTrial.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
