#include <algorithm>

#include "tests/support/support.h"

namespace fieldstep::test {

TEST_CASE("every supported ISA can be named and forced") {
  REQUIRE(supportedIsas().size() >= 2);
  CHECK(supportedIsas().front() == Isa::Scalar);
  for (const Isa isa : supportedIsas()) {
    CHECK(parseIsa(isaName(isa)) == isa);
    const ScopedIsa forced(isa);
    CHECK(activeIsa() == isa);
  }
  CHECK(parseIsa("AVX2") == Isa::Avx2);
}

TEST_CASE("an ISA that the CPU lacks is refused") {
  const Isa before = activeIsa();
  const Isa foreign = supportedIsas().back() == Isa::Neon ? Isa::Avx2 : Isa::Neon;
  CHECK(refusal([&] { setIsa(foreign); }, ErrorCode::UnsupportedIsa) ==
        Containing{"cannot run " + std::string(isaName(foreign)) + "; it supports scalar"});
  CHECK(refusal([] { parseIsa("mmx"); }, ErrorCode::UnsupportedIsa) == Containing{"'mmx'"});
  CHECK(activeIsa() == before);
}

}  // namespace fieldstep::test
