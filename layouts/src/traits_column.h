#pragma once

#include <utility>

#include "layouts/src/ball.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// The BallTraits of each row. Most rows share theirs with many others, so a row holds only the
/// number of its kind. Two kinds may be alike, and no result depends on their numbers.
class TraitsColumn {
 public:
  struct Kind {
    BallTraits traits;
    std::uint32_t rows = 0;
    std::uint32_t balls = 0;  ///< Of those rows.
    std::uint32_t nextFree = 0;
  };

  explicit TraitsColumn(std::pmr::memory_resource& memory) : kindOfRow(0, memory), kinds_(memory) {}

  bool varies() const { return kindOfRow.varies(); }
  const BallTraits& operator[](std::size_t row) const { return kinds_[kindOfRow[row]].traits; }
  /// That of every row, unless it varies.
  const BallTraits& shared() const;

  /// Some have no rows.
  std::span<const Kind> kinds() const { return kinds_; }
  /// Changes whenever a kind is made, gains its first ball, or loses its last ball or solid.
  std::uint64_t revision() const { return revision_; }
  std::size_t solidCount() const { return solidCount_; }

  /// After this, one `enter` with those traits cannot fail, nor can storing its kind.
  void admit(const BallTraits& traits, std::size_t rowCount, std::size_t capacity);
  /// Counts that many more rows with those traits, and returns their kind.
  std::uint32_t enter(const BallTraits& traits, std::size_t rows, std::size_t balls) noexcept;
  /// Counts the row no longer.
  void leave(std::size_t row, bool isBall) noexcept {
    Kind& kind = kinds_[kindOfRow[row]];
    if (isBall && --kind.balls == 0) ++revision_;
    if (kind.traits.form == BallTraits::Form::Solid) {
      --solidCount_;
      revision_ += kind.rows == 1 ? 1 : 0;
    }
    if (--kind.rows == 0) kind.nextFree = std::exchange(firstFree_, kindOfRow[row]);
  }

  // These leave `kindOfRow` to its arena.
  void reserveForOneKind() { kinds_.reserve(2); }  // `admit` keeps one spare.
  void reserveToCopy(const TraitsColumn& other) { kinds_.reserve(other.kinds_.size()); }
  void copyFrom(const TraitsColumn& other) noexcept;

  LazyColumn<std::uint32_t> kindOfRow;

 private:
  static constexpr std::uint32_t kNoKind = 0xFFFFFFFF;

  std::uint32_t find(const BallTraits& traits) const;

  Column<Kind> kinds_;
  std::uint32_t firstFree_ = kNoKind;
  std::uint32_t newest_ = 0;
  std::uint64_t revision_ = 0;
  std::size_t solidCount_ = 0;
};

}  // namespace fieldstep::detail
