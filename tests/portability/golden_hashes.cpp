// Checks fixed hashes on every ISA that the CPU has, with 1, 2, 3 and 8 threads. Given an ISA's
// name, it also checks that this is the widest, which proves that an emulated CPU is the one meant.
// That is slow, as is a build without optimisation, so those use only 3 threads.

#include <cinttypes>
#include <cstdio>

#include "fieldstep/error.h"
#include "fieldstep/isa.h"
#include "tests/portability/golden_scenes.h"

namespace {

using namespace fieldstep;

#if defined(NDEBUG)
constexpr bool kIsOptimised = true;
#else
constexpr bool kIsOptimised = false;
#endif

struct Golden {
  const char* name;
  std::uint64_t (*run)(golden::Threads threads);
  std::uint64_t hash;
};

// A change here changes users' results. The modules' own tests check these scenes' arithmetic.
constexpr Golden kGolden[] = {
    {"free bodies", golden::freeBodies, 0x84DE4088A56A2432},
    {"many free bodies", golden::manyFreeBodies, 0xD5F73E7940F26BD9},
    {"rotation", golden::rotation, 0x66D397E5157A15E1},
    {"gravity fields", golden::gravityFields, 0x67CA4CB06210C52A},
    {"contacts", golden::contacts, 0xFA1A7CE630623B28},
    {"solids", golden::solids, 0x2E02FEE59297C067},
    {"soft bodies", golden::softBodies, 0x8ED25E65278652BE},
    {"formulas", golden::formulas, 0x5F604FF35A9276C3},
    {"pair forces", golden::pairForces, 0xCEB39A0B8DBBB5B5},
    {"effects", golden::effects, 0xE55B4DFA9DD282FE},
    {"character", golden::character, 0x60AC97DE32210100},
    {"objects", golden::objects, 0x75E60E366892112C},
    {"arcade worlds", golden::arcadeWorlds, 0x97B1031AE361D79C},
    {"resumed free bodies", golden::resumedFreeBodies, 0x2E204D7271363BE8},
    {"resumed gravity fields", golden::resumedGravityFields, 0xF681FD8911BE1E17},
    {"resumed contacts", golden::resumedContacts, 0x757157BE3F919F7B},
    {"resumed solids", golden::resumedSolids, 0xCC81A3CA344A931A},
    {"resumed formulas", golden::resumedFormulas, 0x80ACBA7F79CC4DCC},
    {"resumed pair forces", golden::resumedPairForces, 0x160FAFFE1769053E},
    {"resumed effects", golden::resumedEffects, 0x9ADE23F2E824C4E1},
    {"resumed soft bodies", golden::resumedSoftBodies, 0x89B1A6A7977A7CDC},
    {"resumed objects", golden::resumedObjects, 0x75E60E366892112C},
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
    for (const std::size_t threads : {1, 2, 3, 8}) {
      if (threads == 3 || (kIsOptimised && argc == 1)) wrong += countWrongHashes(isa, threads);
    }
  }
  return wrong == 0 ? 0 : 1;
}
