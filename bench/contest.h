#pragma once

// Contenders that do the same work, timed in turns so that each ratio compares neighbouring
// moments.

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fieldstep/vec3.h"
#include "layouts/src/column.h"

namespace fieldstep::bench {

/// Peers get the same alignment and huge pages as a world's arenas.
using Doubles = detail::Column<double>;

/// How many turns each contender takes.
inline constexpr int kRounds = 15;

struct Measure {
  std::string name;
  double value = 0;  ///< NaN if the contender has diverged.
};

/// One contender, set up and ready to be timed.
class Trial {
 public:
  virtual ~Trial() = default;

  /// Called once before the first turn, for slow work that checking the answer does not need.
  virtual void prepare() {}
  /// The timed call. Returns how many body-steps, samples or links it did.
  virtual double run() = 0;
  /// Does the contest's fixed work from the starting state. Empty for a floor, which has no answer.
  virtual std::vector<double> answer() = 0;
  virtual double tolerance() const { return 0; }
  /// How good its state is after the last turn, in a table with `stepsPerTurn`. It may step on.
  virtual std::vector<Measure> quality() { return {}; }
};

struct Contender {
  std::string name;
  std::function<std::unique_ptr<Trial>()> make;
};

/// A row of a table. Every answer must match the first contender's.
struct Contest {
  std::string name;
  std::vector<Contender> contenders;
};

/// How many times as fast `ours` is as the fastest of `peers`.
struct Ratio {
  std::string name;
  std::string ours;
  std::vector<std::string> peers;
};

struct Table {
  std::string key;  ///< Starts its benchmarks' names.
  std::string title;
  std::vector<Contest> contests;
  std::vector<Ratio> ratios;
  /// For work whose cost changes as it goes: all contenders are timed over the same steps, and
  /// times are per step. With 0 a turn lasts a fixed time.
  int stepsPerTurn = 0;
  /// Names what `Trial::run` counts, to have the times of such steps given for each of those.
  std::string item{};
  bool hasMean = false;  ///< Whether its ratios end with their geometric means.
};

Table drawnListTable(unsigned seed);
Table commonListTable();
Table fieldTable();
Table swirlTable();
Table variantTable();
Table ensembleTable();
Table hostLayoutTable();
Table bulletHostTable();
Table gravityTable();
Table volumeTable();
Table mixedZoneTable();
Table surfaceTable();
Table objectTable();
Table rollbackTable();
Table scalingTable();
Table pileTable();
Table pileSizeTable();
Table solidTable();
Table sparkTable();
Table turnoverTable();
Table clothTable();
Table jellyTable();
Table arcadeTable();
Table arcadeSizeTable();
Table arcadeBatchTable();

std::string benchmarkName(const Table& table, const Contest& contest, const Contender& contender);

/// By benchmark name.
using Qualities = std::map<std::string, std::vector<Measure>>;

/// Registers `rounds` turns for each contender with Google Benchmark. With 0, each is only checked.
/// The run fills `qualities`, which must outlive it, as must the tables.
void registerContests(const std::vector<Table>& tables, int rounds, Qualities& qualities);

/// Stride-3 numbers spread evenly over [-reach, reach], the same for a seed on every run.
Doubles scatter(std::size_t count, double reach, unsigned seed);

inline double distance(Vec3 a, Vec3 b) { return std::sqrt(dot(a - b, a - b)); }

}  // namespace fieldstep::bench
