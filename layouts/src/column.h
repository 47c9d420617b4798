#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "fieldstep/memory.h"

namespace fieldstep::detail {

inline constexpr std::size_t kColumnAlignment = 64;  // a cache line, and the widest vector

template <class T>
struct ColumnAllocator {
  using value_type = T;

  ColumnAllocator(std::pmr::memory_resource& resource) : memory(&resource) {}
  template <class U>
  ColumnAllocator(const ColumnAllocator<U>& other) : memory(other.memory) {}

  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  static std::size_t bytesOf(std::size_t count) { return count * sizeof(T); }
  T* allocate(std::size_t count) {
    return static_cast<T*>(memory->allocate(bytesOf(count), kColumnAlignment));
  }
  void deallocate(T* block, std::size_t count) {
    memory->deallocate(block, bytesOf(count), kColumnAlignment);
  }
  friend bool operator==(const ColumnAllocator&, const ColumnAllocator&) = default;

  std::pmr::memory_resource* memory;
};

/// One attribute of every row, aligned and contiguous.
template <class T>
using Column = std::vector<T, ColumnAllocator<T>>;

/// Room for `needed` items. Growing by a quarter keeps single additions cheap and the slack small.
constexpr std::size_t grownCapacity(std::size_t capacity, std::size_t needed) {
  return needed <= capacity ? capacity : std::max(needed, capacity + capacity / 4 + 4);
}

/// An attribute that costs no memory per row for as long as every row has the same value.
template <class T>
class LazyColumn {
 public:
  LazyColumn(T shared, std::pmr::memory_resource& memory) : shared_(shared), values_(memory) {}

  bool varies() const { return values_.capacity() != 0; }
  /// The per-row values, or null while all rows have `shared()`.
  const T* data() const { return varies() ? values_.data() : nullptr; }
  const T& shared() const { return shared_; }
  const T& operator[](std::size_t row) const { return varies() ? values_[row] : shared_; }

  /// Empty unless it varies.
  std::span<T> rows() { return values_; }

  /// Does any allocation that storing `value` needs, so that `set` and `push_back` cannot fail.
  void admit(const T& value, std::size_t rowCount, std::size_t capacity) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): 0 and -0 must stay distinct.
    if (!varies() && std::memcmp(&value, &shared_, sizeof(T)) != 0) separate(rowCount, capacity);
  }

  /// Gives each row a value of its own.
  void separate(std::size_t rowCount, std::size_t capacity) {
    if (varies()) return;
    values_.reserve(capacity);
    values_.assign(rowCount, shared_);
  }

  /// Gives every row the same value.
  void fill(const T& value) {
    shared_ = value;
    std::fill(values_.begin(), values_.end(), value);
  }

  void set(std::size_t row, const T& value) {
    if (varies()) values_[row] = value;
  }
  void reserve(std::size_t capacity) {
    if (varies()) values_.reserve(capacity);
  }
  /// New rows take `value`, which must have been admitted.
  void resize(std::size_t rowCount, const T& value = {}) {
    if (varies()) values_.resize(rowCount, value);
  }
  void push_back(const T& value) {
    if (varies()) values_.push_back(value);
  }
  void pop_back() {
    if (varies()) values_.pop_back();
  }

  friend std::span<T> rowsOf(LazyColumn& column) { return column.values_; }

  /// After this, and once `to` has the capacity, `copyRows(from, to)` cannot fail.
  friend void admitRows(const LazyColumn& from, LazyColumn& to, std::size_t rowCount,
                        std::size_t capacity) {
    if (from.varies()) to.separate(rowCount, capacity);
  }

  friend void copyRows(const LazyColumn& from, LazyColumn& to, std::size_t rowCount) {
    to.shared_ = from.shared_;
    if (from.varies()) {
      to.values_ = from.values_;
    } else if (to.varies()) {
      to.values_.assign(rowCount, from.shared_);
    }
  }

  friend void swapRows(LazyColumn& column, std::size_t a, std::size_t b) {
    if (column.varies()) std::swap(column.values_[a], column.values_[b]);
  }

 private:
  T shared_;
  Column<T> values_;
};

template <class T>
void admitRows(const Column<T>& /*from*/, Column<T>& /*to*/, std::size_t /*rowCount*/,
               std::size_t /*capacity*/) {}

template <class T>
void copyRows(const Column<T>& from, Column<T>& to, std::size_t /*rowCount*/) {
  to = from;
}

template <class T>
std::span<T> rowsOf(Column<T>& column) {
  return column;
}

template <class T>
void swapRows(Column<T>& column, std::size_t a, std::size_t b) {
  std::swap(column[a], column[b]);
}

}  // namespace fieldstep::detail
