// Prints the tables of docs/benchmarks.md. It takes Google Benchmark's flags, whose filter matches
// "table/row/contender", as in --benchmark_filter='pile/20,000/(spheres|Jolt)/', and its own:
//
//   --check-only  Compares the contenders' answers, and times nothing.
//   --seed=N      Draws other lists of fields for the table "drawn".
//   --rounds=N    Gives each contender that many turns.

#include <charconv>
#include <cstdio>
#include <string_view>

#include "bench/report.h"

namespace {

/// Returns whether `argument` is `flag` followed by a number.
bool readNumber(std::string_view argument, std::string_view flag, unsigned& number) {
  const char* const end = argument.data() + argument.size();
  return argument.starts_with(flag) && argument.size() > flag.size() &&
         std::from_chars(argument.data() + flag.size(), end, number).ptr == end;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace fieldstep::bench;

  benchmark::Initialize(&argc, argv);
  unsigned seed = 1;
  unsigned rounds = kRounds;
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    if (argument == "--check-only") {
      rounds = 0;
    } else if (!readNumber(argument, "--seed=", seed) &&
               !readNumber(argument, "--rounds=", rounds)) {
      std::fprintf(stderr, "'%s' is not --check-only, --seed=N, --rounds=N or in --help\n",
                   argv[i]);
      return 2;
    }
  }

#if !defined(FIELDSTEP_BENCH_BULLET)
  std::fputs("Skipping Bullet: no double-precision build of it was found.\n", stderr);
#endif
#if !defined(FIELDSTEP_BENCH_JOLT)
  std::fputs("Skipping Jolt: its CMake package was not found.\n", stderr);
#endif
  std::vector<Table> tables{
      drawnListTable(seed), commonListTable(), swirlTable(),      variantTable(), ensembleTable(),
      hostLayoutTable(),    fieldTable(),      gravityTable(),    objectTable(),  rollbackTable(),
      pileTable(),          pileSizeTable(),   solidTable(),      sparkTable(),   turnoverTable(),
      volumeTable(),        mixedZoneTable(),  surfaceTable(),    clothTable(),   jellyTable(),
      arcadeTable(),        arcadeSizeTable(), arcadeBatchTable()};
#if defined(FIELDSTEP_BENCH_BULLET_HOST)
  tables.push_back(bulletHostTable());
#endif
  tables.push_back(scalingTable());
  Qualities qualities;
  registerContests(tables, static_cast<int>(rounds), qualities);
  MarkdownReporter reporter(tables, qualities);
  const std::size_t ran = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return ran == 0 || reporter.sawWrongAnswer() ? 1 : 0;
}
