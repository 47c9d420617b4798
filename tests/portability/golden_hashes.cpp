// Checks fixed hashes on every ISA that the CPU has, with 1, 2, 3 and 8 threads. Given an ISA's
// name, it also checks that this is the widest, which proves that an emulated CPU is the one meant.

#include <cinttypes>
#include <cstdio>

#include "fieldstep/error.h"
#include "fieldstep/isa.h"
#include "tests/portability/golden_scenes.h"

namespace {

using namespace fieldstep;

struct Golden {
  const char* name;
  std::uint64_t (*run)(golden::Threads threads);
  std::uint64_t hash;
};

// A change here changes users' results. The modules' own tests check these scenes' arithmetic.
constexpr Golden kGolden[] = {
    {"free bodies", golden::freeBodies, 0x624A8746DC1B1BB9},
    {"many free bodies", golden::manyFreeBodies, 0xD5F73E7940F26BD9},
    {"rotation", golden::rotation, 0x3BFFF80BA2652594},
    {"gravity fields", golden::gravityFields, 0x3DB7C7E4BE99EFF4},
    {"contacts", golden::contacts, 0x050C07A76C607915},
    {"soft bodies", golden::softBodies, 0x3AD81DE5F8561987},
    {"character", golden::character, 0xE089C93FD623D318},
    {"objects", golden::objects, 0x1981D3551416C807},
    {"arcade worlds", golden::arcadeWorlds, 0x97B1031AE361D79C},
    {"resumed free bodies", golden::resumedFreeBodies, 0x3293B9DF66588516},
    {"resumed gravity fields", golden::resumedGravityFields, 0xF681FD8911BE1E17},
    {"resumed contacts", golden::resumedContacts, 0xFC8B76E0F50DF505},
    {"resumed soft bodies", golden::resumedSoftBodies, 0xC044C8106E972112},
    {"resumed objects", golden::resumedObjects, 0x1981D3551416C807},
    {"resumed arcade world", golden::resumedArcadeWorld, 0x7F8F140C0D086E43},
};

int countWrongHashes(Isa isa, std::size_t threads) {
  setIsa(isa);
  const auto executor = makeExecutor(threads);
  int wrong = 0;
  for (const Golden& scene : kGolden) {
    const std::uint64_t hash = scene.run(executor);
    if (hash == scene.hash) continue;
    std::printf("%s gave 0x%016" PRIX64 "\n", scene.name, hash);
    ++wrong;
  }
  std::printf("%s on %zu threads: %d wrong\n", isaName(isa).data(), executor->threadCount(), wrong);
  return wrong;
}

}  // namespace

int main(int argc, char** argv) {
  setWarningSink([](std::string_view) {});
  if (argc > 1 && isaName(activeIsa()) != argv[1]) {
    std::printf("the widest ISA is not %s\n", argv[1]);
    return 1;
  }
  int wrong = 0;
  for (const Isa isa : supportedIsas()) {
    for (const std::size_t threads : {1, 2, 3, 8}) wrong += countWrongHashes(isa, threads);
  }
  return wrong == 0 ? 0 : 1;
}
