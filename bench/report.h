#pragma once

#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "bench/contest.h"

namespace fieldstep::bench {

/// Collects every turn, and prints the tables in Markdown at the end.
class MarkdownReporter final : public benchmark::BenchmarkReporter {
 public:
  MarkdownReporter(const std::vector<Table>& tables, const Qualities& qualities)
      : tables_(tables), qualities_(qualities) {}

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  bool sawWrongAnswer() const { return sawWrongAnswer_; }

 private:
  using Times = std::vector<double>;  // ns per item, one for each round

  const Times* timesOf(const Table& table, const Contest& contest, const std::string& name) const;
  std::string timeCell(const Table& table, const Contest& contest, const std::string& name) const;
  std::string ratioCell(const Table& table, const Contest& contest, const Ratio& ratio) const;
  void print(const Table& table) const;
  void printQuality(const Table& table, const Contest& contest) const;

  const std::vector<Table>& tables_;
  const Qualities& qualities_;
  std::map<std::string, Times> times_;
  std::string lastContest_;
  bool sawWrongAnswer_ = false;
};

}  // namespace fieldstep::bench
