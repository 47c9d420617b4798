#include "bench/machine.h"

#include <cstdio>
#include <fstream>
#include <string>

#include <benchmark/benchmark.h>

#include "fieldstep/isa.h"

namespace fieldstep::bench {
namespace {

/// Of the first processor, where Linux gives it.
std::string processorFact(const std::string& key) {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with(key + '\t') && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

std::string caches() {
  std::string text;
  for (const auto& cache : benchmark::CPUInfo::Get().caches) {
    if (cache.type == "Instruction") continue;
    text += (text.empty() ? "L" : ", L") + std::to_string(cache.level) + ' ' +
            std::to_string(cache.size / 1024) + " KiB";
  }
  return text;
}

}  // namespace

void printMachine() {
  const auto row = [](const char* name, const std::string& value) {
    std::printf("| %s | %s |\n", name, value.c_str());
  };
  std::puts("## Machine\n\n| | |\n|---|---|");
  row("Processor", processorFact("model name") + ", family " + processorFact("cpu family") +
                       ", model " + processorFact("model"));
  row("Cores", std::to_string(benchmark::CPUInfo::Get().num_cpus));
  row("Caches", caches());
  row("Instruction set", std::string(isaName(activeIsa())));
  row("Built with", FIELDSTEP_BENCH_VERSIONS);
  std::puts("");
}

}  // namespace fieldstep::bench
