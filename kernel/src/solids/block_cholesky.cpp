#include "kernel/src/solids/block_cholesky.h"

#include <cmath>

namespace fieldstep::detail {
namespace {

constexpr std::uint32_t kUnranked = 0xFFFFFFFF;

template <class Block>
void addOuter(Block& block, const Six& rows, const Six& columns, double weight) {
  for (std::size_t column = 0; column < 6; ++column)
    addTimes(block[column], rows, columns[column] * weight);
}

/// block -= a b^T
template <class Block>
void subtractProduct(Block& block, const Block& a, const Block& b) {
  for (std::size_t column = 0; column < 6; ++column) {
    Six sum = block[column];
    for (std::size_t inner = 0; inner < 6; ++inner) addTimes(sum, a[inner], -b[inner][column]);
    block[column] = sum;
  }
}

}  // namespace

bool BlockCholesky::analyse(std::size_t bodies, std::span<const MemberPair> links,
                            std::size_t mostProducts) {
  if (rows_.size() < bodies) rows_.resize(bodies);
  for (std::size_t body = 0; body < bodies; ++body) rows_[body].clear();
  for (const auto [a, b] : links) {
    rows_[a].push_back(b);
    rows_[b].push_back(a);
  }
  heap_.clear();
  const auto enter = [&](std::uint32_t body) {
    heap_.emplace_back(rows_[body].size(), body);
    std::ranges::push_heap(heap_, std::greater());
  };
  for (std::uint32_t body = 0; body < bodies; ++body) {
    std::vector<std::uint32_t>& own = rows_[body];
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    enter(body);
  }

  order_.clear();
  rankOf_.assign(bodies, kUnranked);
  firstBlocks_.resize(bodies);
  std::size_t products = 0;
  std::size_t blocks = 0;
  while (order_.size() < bodies) {
    std::ranges::pop_heap(heap_, std::greater());
    const std::size_t degree = heap_.back().first;
    const std::uint32_t body = heap_.back().second;
    heap_.pop_back();
    if (rankOf_[body] != kUnranked || degree != rows_[body].size()) continue;
    products += degree * (degree + 1) / 2;
    if (products > mostProducts) return false;
    rankOf_[body] = static_cast<std::uint32_t>(order_.size());
    order_.push_back(body);
    firstBlocks_[body] = std::exchange(blocks, blocks + degree);
    for (const std::uint32_t other : rows_[body]) {
      merged_.clear();
      std::ranges::set_union(rows_[other], rows_[body], std::back_inserter(merged_));
      std::erase_if(merged_, [&](std::uint32_t one) { return one == body || one == other; });
      rows_[other].assign(merged_.begin(), merged_.end());
      enter(other);
    }
  }
  diagonal_.resize(bodies);
  blocks_.resize(blocks);
  return true;
}

void BlockCholesky::reset() {
  Block identity{};
  for (std::size_t at = 0; at < 6; ++at) identity[at][at] = 1;
  std::ranges::fill(diagonal_, identity);
  std::ranges::fill(blocks_, Block{});
}

std::size_t BlockCholesky::find(std::uint32_t column, std::uint32_t row) const {
  return firstBlocks_[column] +
         (std::ranges::lower_bound(rows_[column], row) - rows_[column].begin());
}

void BlockCholesky::add(std::uint32_t body, const Six& g, double weight) {
  addOuter(diagonal_[body], g, g, weight);
}

void BlockCholesky::add(std::uint32_t a, const Six& ofA, std::uint32_t b, const Six& ofB,
                        double weight) {
  add(a, ofA, weight);
  add(b, ofB, weight);
  rankOf_[a] < rankOf_[b] ? addOuter(blocks_[find(a, b)], ofB, ofA, weight)
                          : addOuter(blocks_[find(b, a)], ofA, ofB, weight);
}

void BlockCholesky::eliminate(std::uint32_t body) {
  Block& own = diagonal_[body];
  const std::span<const std::uint32_t> rows = rows_[body];
  const std::span<Block> below(blocks_.data() + firstBlocks_[body], rows.size());
  for (std::size_t column = 0; column < 6; ++column) {
    // But for rounding, no pivot is under 1.
    const double inverse = 1 / std::sqrt(std::max(own[column][column], 1.0));
    for (double& entry : own[column]) entry *= inverse;
    for (std::size_t later = column + 1; later < 6; ++later)
      addTimes(own[later], own[column], -own[column][later]);
    own[column][column] = inverse;
  }
  for (Block& block : below) {
    for (std::size_t column = 0; column < 6; ++column) {
      for (std::size_t earlier = 0; earlier < column; ++earlier)
        addTimes(block[column], block[earlier], -own[earlier][column]);
      for (double& entry : block[column]) entry *= own[column][column];
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    subtractProduct(diagonal_[rows[i]], below[i], below[i]);
    for (std::size_t j = 0; j < rows.size(); ++j) {
      if (rankOf_[rows[j]] < rankOf_[rows[i]])
        subtractProduct(blocks_[find(rows[j], rows[i])], below[i], below[j]);
    }
  }
}

void BlockCholesky::factor() {
  for (const std::uint32_t body : order_) eliminate(body);
}

void BlockCholesky::solve(std::span<Six> x) const {
  for (const std::uint32_t body : order_) {
    const Block& own = diagonal_[body];
    Six& part = x[body];
    for (std::size_t column = 0; column < 6; ++column) {
      part[column] *= own[column][column];
      for (std::size_t row = column + 1; row < 6; ++row)
        part[row] -= own[column][row] * part[column];
    }
    const Block* block = blocks_.data() + firstBlocks_[body];
    for (const std::uint32_t other : rows_[body]) {
      for (std::size_t column = 0; column < 6; ++column)
        addTimes(x[other], (*block)[column], -part[column]);
      ++block;
    }
  }
  for (auto body = order_.rbegin(); body != order_.rend(); ++body) {
    const Block& own = diagonal_[*body];
    Six& part = x[*body];
    const Block* block = blocks_.data() + firstBlocks_[*body];
    for (const std::uint32_t other : rows_[*body]) {
      for (std::size_t column = 0; column < 6; ++column)
        part[column] -= dot((*block)[column], x[other]);
      ++block;
    }
    for (std::size_t column = 6; column-- != 0;) {
      for (std::size_t row = column + 1; row < 6; ++row)
        part[column] -= own[column][row] * part[row];
      part[column] *= own[column][column];
    }
  }
}

}  // namespace fieldstep::detail
