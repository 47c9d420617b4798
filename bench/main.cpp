// Prints the tables of PERF.md. Takes --check-only, which compares the contenders' answers without
// timing them, and Google Benchmark's flags. Its filter matches "table/row/contender", as in
// --benchmark_filter='pile/20,000/(spheres|Jolt)/'.

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "bench/report.h"

int main(int argc, char** argv) {
  using namespace fieldstep::bench;

  benchmark::Initialize(&argc, argv);
  char** const end = std::remove(argv + 1, argv + argc, std::string_view("--check-only"));
  const bool checkOnly = end != argv + argc;
  if (benchmark::ReportUnrecognizedArguments(static_cast<int>(end - argv), argv)) return 2;

#if !defined(FIELDSTEP_BENCH_BULLET)
  std::fputs("Skipping Bullet: bullet-float64 was not found.\n", stderr);
#endif
#if !defined(FIELDSTEP_BENCH_JOLT)
  std::fputs("Skipping Jolt: its CMake package was not found.\n", stderr);
#endif
  std::vector<Table> tables{swirlTable(),  variantTable(),    ensembleTable(),   hostLayoutTable(),
                            fieldTable(),  gravityTable(),    objectTable(),     rollbackTable(),
                            pileTable(),   pileSizeTable(),   clothTable(),      jellyTable(),
                            arcadeTable(), arcadeSizeTable(), arcadeBatchTable()};
#if defined(FIELDSTEP_BENCH_BULLET_HOST)
  tables.push_back(bulletHostTable());
#endif
  Qualities qualities;
  registerContests(tables, checkOnly ? 0 : kRounds, qualities);
  MarkdownReporter reporter(tables, qualities);
  const std::size_t ran = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return ran == 0 || reporter.sawWrongAnswer() ? 1 : 0;
}
