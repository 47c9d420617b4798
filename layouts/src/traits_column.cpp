#include "layouts/src/traits_column.h"

namespace fieldstep::detail {

const BallTraits& TraitsColumn::shared() const {
  static constexpr BallTraits kOfNoRows;
  return kinds_.empty() ? kOfNoRows : kinds_[kindOfRow.shared()].traits;
}

std::uint32_t TraitsColumn::find(const BallTraits& traits) const {
  // A world with more kinds probably has one for each body.
  constexpr std::size_t kMostSearched = 32;
  const auto fits = [&](std::uint32_t kind) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): 0 and -0 must stay distinct.
    return kinds_[kind].rows != 0 && std::memcmp(&kinds_[kind].traits, &traits, sizeof traits) == 0;
  };
  if (newest_ < kinds_.size() && fits(newest_)) return newest_;
  for (std::uint32_t kind = 0; kind < std::min(kinds_.size(), kMostSearched); ++kind) {
    if (fits(kind)) return kind;
  }
  return kNoKind;
}

void TraitsColumn::admit(const BallTraits& traits, std::size_t rowCount, std::size_t capacity) {
  if (firstFree_ == kNoKind) kinds_.reserve(grownCapacity(kinds_.capacity(), kinds_.size() + 1));
  if (rowCount != 0 && !varies()) kindOfRow.admit(find(traits), rowCount, capacity);
}

// NOLINTNEXTLINE(bugprone-exception-escape): `admit` has made room.
std::uint32_t TraitsColumn::enter(const BallTraits& traits, std::size_t rows,
                                  std::size_t balls) noexcept {
  std::uint32_t kind = find(traits);
  if (kind == kNoKind) {
    kind = firstFree_ != kNoKind ? std::exchange(firstFree_, kinds_[firstFree_].nextFree)
                                 : static_cast<std::uint32_t>(kinds_.size());
    if (kind == kinds_.size()) kinds_.emplace_back();
    kinds_[kind] = {traits};
    newest_ = kind;
    ++revision_;
    if (!varies()) kindOfRow.fill(kind);  // These are the first rows.
  }
  if (balls != 0 && kinds_[kind].balls == 0) ++revision_;
  kinds_[kind].rows += static_cast<std::uint32_t>(rows);
  kinds_[kind].balls += static_cast<std::uint32_t>(balls);
  solidCount_ += traits.form == BallTraits::Form::Solid ? rows : 0;
  return kind;
}

// NOLINTNEXTLINE(bugprone-exception-escape): `reserveToCopy` has made room.
void TraitsColumn::copyFrom(const TraitsColumn& other) noexcept {
  kinds_ = other.kinds_;
  firstFree_ = other.firstFree_;
  newest_ = other.newest_;
  solidCount_ = other.solidCount_;
  ++revision_;
}

}  // namespace fieldstep::detail
