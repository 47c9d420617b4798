#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernel/src/collision/neighbour_list.h"

namespace fieldstep::detail {

/// The six velocities of a body, or as many of anything that goes with them.
using Six = std::array<double, 6>;

inline Six sixOf(Vec3 linear, Vec3 angular) {
  return {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
}
inline Vec3 linearOf(const Six& six) { return {six[0], six[1], six[2]}; }
inline Vec3 angularOf(const Six& six) { return {six[3], six[4], six[5]}; }

inline Six byEntry(Six six, const Six& factors) {
  for (std::size_t at = 0; at < six.size(); ++at) six[at] *= factors[at];
  return six;
}

inline double dot(const Six& a, const Six& b) {
  return ((a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])) + (a[4] * b[4] + a[5] * b[5]);
}

inline void addTimes(Six& sum, const Six& one, double factor) {
  for (std::size_t at = 0; at < sum.size(); ++at) sum[at] += one[at] * factor;
}

/// Solves (I + sum of w g g^T) x = b, where each g involves one body or two. It does not allocate
/// from the world's memory resource.
class BlockCholesky {
 public:
  /// Orders the bodies by least degree, which leaves a tree or a chain as sparse as it is. Returns
  /// false if factoring would take more than `mostProducts` of two blocks.
  bool analyse(std::size_t bodies, std::span<const MemberPair> links, std::size_t mostProducts);

  void reset();
  void add(std::uint32_t body, const Six& g, double weight);
  /// The two must be linked.
  void add(std::uint32_t a, const Six& ofA, std::uint32_t b, const Six& ofB, double weight);
  void factor();
  /// In place, by body.
  void solve(std::span<Six> x) const;

 private:
  /// By columns.
  using Block = std::array<Six, 6>;

  /// Where a column of blocks has that body's row.
  std::size_t find(std::uint32_t column, std::uint32_t row) const;
  void eliminate(std::uint32_t body);

  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> rankOf_;
  // By body: its neighbours, and in the end those that come after it. They are sorted.
  std::vector<std::vector<std::uint32_t>> rows_;
  std::vector<std::size_t> firstBlocks_;
  std::vector<Block> diagonal_;  // Once factored, with the inverses of their own diagonals.
  std::vector<Block> blocks_;
  std::vector<std::pair<std::size_t, std::uint32_t>> heap_;
  std::vector<std::uint32_t> merged_;
};

}  // namespace fieldstep::detail
