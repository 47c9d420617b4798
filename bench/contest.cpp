#include "bench/contest.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include <benchmark/benchmark.h>

namespace fieldstep::bench {
namespace {

constexpr double kSecondsPerTurn = 0.03;

/// The trials of the contest in progress. They are large, so only one contest's are kept.
class Stage {
 public:
  /// Null if the contender's answer is wrong.
  Trial* trialFor(const Contest& contest, const Contender& contender) {
    if (contest_ != &contest) {
      trials_.clear();
      contest_ = &contest;
      auto& first = trials_[&contest.contenders.front()] = contest.contenders.front().make();
      expected_ = first->answer();
    }
    const auto [entry, isNew] = trials_.try_emplace(&contender);
    if (isNew) {
      entry->second = contender.make();
      if (!isRight(*entry->second)) entry->second.reset();
    }
    return entry->second.get();
  }

 private:
  bool isRight(Trial& trial) const {
    const std::vector<double> answer = trial.answer();
    const auto agree = [&](double a, double b) { return std::abs(a - b) <= trial.tolerance(); };
    return answer.empty() ||
           std::equal(answer.begin(), answer.end(), expected_.begin(), expected_.end(), agree);
  }

  const Contest* contest_ = nullptr;
  std::map<const Contender*, std::unique_ptr<Trial>> trials_;
  std::vector<double> expected_;
};

void takeTimedTurn(benchmark::State& state, Trial& trial) {
  using Clock = std::chrono::steady_clock;
  const auto runFor = [&](double duration) {
    const auto end = Clock::now() + std::chrono::duration<double>(duration);
    double items = 0;
    while (Clock::now() < end) items += trial.run();
    return items;
  };
  runFor(kSecondsPerTurn / 4);  // Takes the caches back from the contender before.
  while (state.KeepRunning()) state.counters["items"] = runFor(kSecondsPerTurn);
}

void takeCountedTurn(benchmark::State& state, Trial& trial, const Table& table, int steps) {
  double items = 0;
  while (state.KeepRunning()) {
    for (int step = 0; step < steps; ++step) items += trial.run();
  }
  state.counters["items"] = table.item.empty() ? steps : items;
}

}  // namespace

std::string benchmarkName(const Table& table, const Contest& contest, const Contender& contender) {
  return table.key + '/' + contest.name + '/' + contender.name;
}

void registerContests(const std::vector<Table>& tables, int rounds, Qualities& qualities) {
  const auto stage = std::make_shared<Stage>();
  for (const Table& table : tables) {
    for (const Contest& contest : table.contests) {
      for (int round = 1; round <= std::max(rounds, 1); ++round) {
        for (const Contender& contender : contest.contenders) {
          const std::string name = benchmarkName(table, contest, contender);
          const auto turn = [=, &table, &contest, &contender, &qualities](benchmark::State& state) {
            Trial* trial = stage->trialFor(contest, contender);
            if (trial == nullptr) return state.SkipWithError("wrong answer");
            if (rounds == 0) return takeCountedTurn(state, *trial, table, 0);
            if (round == 1) trial->prepare();
            if (table.stepsPerTurn == 0) return takeTimedTurn(state, *trial);
            takeCountedTurn(state, *trial, table, table.stepsPerTurn);
            if (round == rounds) qualities[name] = trial->quality();
          };
          benchmark::RegisterBenchmark(name.c_str(), turn)->Iterations(1);
        }
      }
    }
  }
}

Doubles scatter(std::size_t count, double reach, unsigned seed) {
  std::mt19937_64 random(seed);
  Doubles numbers(3 * count, defaultArenaMemory());
  for (double& number : numbers) {
    number = (static_cast<double>(random() >> 11) * 0x1p-52 - 1) * reach;
  }
  return numbers;
}

}  // namespace fieldstep::bench
