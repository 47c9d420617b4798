#include "bench/report.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "bench/machine.h"

namespace fieldstep::bench {
namespace {

using Row = std::vector<std::string>;

std::string format(double number) {
  char text[32];
  std::snprintf(text, sizeof(text), "%.*f", number < 10 ? 2 : number < 100 ? 1 : 0, number);
  return text;
}

std::string threeDigits(double number) {
  char text[32];
  std::snprintf(text, sizeof(text), number < 100 ? "%.3g" : "%.0f", number);
  return text;
}

/// "median (lower quartile-upper quartile)"
std::string summarise(std::vector<double> numbers, bool withSpread) {
  std::sort(numbers.begin(), numbers.end());
  const std::size_t quarter = numbers.size() / 4;
  std::string text = format(numbers[numbers.size() / 2]);
  if (!withSpread) return text;
  return text + " (" + format(numbers[quarter]) + '-' + format(numbers.rbegin()[quarter]) + ')';
}

std::string timeUnit(const Table& table) {
  if (table.stepsPerTurn == 0) return "ns each";
  return table.item.empty() ? "ms per step" : "ns per " + table.item;
}

/// Of the medians in each column of `ratios`, whose first row and column hold names.
Row geometricMeans(const std::vector<Row>& ratios) {
  Row means{"geometric mean"};
  for (std::size_t column = 1; column < ratios.front().size(); ++column) {
    double logarithms = 0;
    double count = 0;
    for (std::size_t row = 1; row < ratios.size(); ++row) {
      if (ratios[row][column].empty()) continue;
      logarithms += std::log(std::stod(ratios[row][column]));
      ++count;
    }
    means.push_back(count == 0 ? "" : format(std::exp(logarithms / count)));
  }
  return means;
}

void printMarkdown(const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    for (const std::string& cell : row) std::printf("| %s ", cell.c_str());
    std::puts("|");
    if (&row != &rows.front()) continue;
    for (std::size_t i = 0; i < row.size(); ++i) std::fputs(i == 0 ? "|---" : "|--:", stdout);
    std::puts("|");
  }
  std::puts("");
}

}  // namespace

bool MarkdownReporter::ReportContext(const Context& context) {
  PrintBasicContext(&GetErrorStream(), context);
  return true;
}

void MarkdownReporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    const std::string& name = run.run_name.function_name;
    const std::string contest = name.substr(0, name.rfind('/'));
    if (contest != lastContest_) std::fprintf(stderr, "%s\n", contest.c_str());
    lastContest_ = contest;

    const auto items = run.counters.find("items");
    if (items == run.counters.end()) {
      std::fprintf(stderr, "wrong answer: %s\n", name.c_str());
      sawWrongAnswer_ = true;
    } else if (items->second.value > 0) {
      times_[name].push_back(run.real_accumulated_time * 1e9 / items->second.value);
    }
  }
}

void MarkdownReporter::Finalize() {
  if (!times_.empty()) printMachine();
  for (const Table& table : tables_) print(table);
}

const MarkdownReporter::Times* MarkdownReporter::timesOf(const Table& table, const Contest& contest,
                                                         const std::string& name) const {
  const auto found = times_.find(benchmarkName(table, contest, {name}));
  return found != times_.end() ? &found->second : nullptr;
}

std::string MarkdownReporter::timeCell(const Table& table, const Contest& contest,
                                       const std::string& name) const {
  const Times* times = timesOf(table, contest, name);
  if (times == nullptr) return "";
  if (table.stepsPerTurn == 0) return summarise(*times, false);
  if (!table.item.empty()) return summarise(*times, true);
  Times milliseconds = *times;
  for (double& time : milliseconds) time *= 1e-6;
  return summarise(milliseconds, true);
}

std::string MarkdownReporter::ratioCell(const Table& table, const Contest& contest,
                                        const Ratio& ratio) const {
  const Times* ours = timesOf(table, contest, ratio.ours);
  if (ours == nullptr) return "";
  Times ratios;
  for (const std::string& name : ratio.peers) {
    const Times* peer = timesOf(table, contest, name);
    if (peer == nullptr) continue;
    ratios.resize(std::min(ours->size(), peer->size()), 1e300);
    for (std::size_t round = 0; round < ratios.size(); ++round) {
      ratios[round] = std::min(ratios[round], (*peer)[round] / (*ours)[round]);
    }
  }
  return ratios.empty() ? "" : summarise(ratios, true);
}

void MarkdownReporter::print(const Table& table) const {
  Row names;
  for (const Contest& contest : table.contests) {
    for (const Contender& contender : contest.contenders) {
      if (std::count(names.begin(), names.end(), contender.name) == 0 &&
          timesOf(table, contest, contender.name) != nullptr) {
        names.push_back(contender.name);
      }
    }
  }
  if (names.empty()) return;

  std::vector<Row> times{{timeUnit(table)}};
  std::vector<Row> ratios{{"times as fast"}};
  times[0].insert(times[0].end(), names.begin(), names.end());
  for (const Ratio& ratio : table.ratios) ratios[0].push_back(ratio.name);
  for (const Contest& contest : table.contests) {
    const auto ran = [&](const std::string& name) { return timesOf(table, contest, name); };
    if (std::none_of(names.begin(), names.end(), ran)) continue;
    times.push_back({contest.name});
    ratios.push_back({contest.name});
    for (const std::string& name : names) times.back().push_back(timeCell(table, contest, name));
    for (const Ratio& ratio : table.ratios) {
      ratios.back().push_back(ratioCell(table, contest, ratio));
    }
  }
  if (table.hasMean) ratios.push_back(geometricMeans(ratios));
  std::printf("## %s\n\n", table.title.c_str());
  printMarkdown(ratios);
  printMarkdown(times);
  for (const Contest& contest : table.contests) printQuality(table, contest);
}

void MarkdownReporter::printQuality(const Table& table, const Contest& contest) const {
  std::vector<Row> rows(1);
  for (const Contender& contender : contest.contenders) {
    const auto found = qualities_.find(benchmarkName(table, contest, contender));
    if (found == qualities_.end()) continue;
    rows.front() = {"quality, " + contest.name};
    rows.push_back({contender.name});
    for (const auto& [name, value] : found->second) {
      rows.front().push_back(name);
      rows.back().push_back(std::isnan(value) ? "diverged" : threeDigits(value));
    }
  }
  if (rows.size() > 1) printMarkdown(rows);
}

}  // namespace fieldstep::bench
