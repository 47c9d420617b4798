#pragma once

#include <vector>

#include "fieldstep/body.h"

namespace fieldstep::detail {

/// Bodies that are due at coming steps: a timing wheel. Adding and taking cost the same however
/// many it holds, and its memory follows that count.
class StepCalendar {
 public:
  /// It looks no further ahead.
  static constexpr std::uint64_t kMostSteps = 4095;

  void clear() {
    days_.assign(kMostSteps + 1, {});
    pages_.clear();
    firstFree_ = kNone;
  }

  void add(std::uint64_t step, BodyHandle body) {
    Day& day = days_[step & kMostSteps];
    if (day.onLastPage == kPageSize) addPage(day);
    pages_[day.last].bodies[day.onLastPage++] = body;
  }

  /// Appends them in the order of their addition.
  void take(std::uint64_t step, std::vector<BodyHandle>& due) {
    const Day day = std::exchange(days_[step & kMostSteps], {});
    for (std::uint32_t page = day.first; page != kNone;) {
      const std::uint32_t count = page == day.last ? day.onLastPage : kPageSize;
      due.insert(due.end(), pages_[page].bodies, pages_[page].bodies + count);
      const std::uint32_t next = std::exchange(pages_[page].next, firstFree_);
      firstFree_ = std::exchange(page, next);
    }
  }

 private:
  static constexpr std::uint32_t kNone = 0xFFFFFFFF;
  static constexpr std::uint32_t kPageSize = 31;

  struct Page {
    BodyHandle bodies[kPageSize];
    std::uint32_t next = kNone;
  };
  struct Day {
    std::uint32_t first = kNone;
    std::uint32_t last = kNone;
    std::uint32_t onLastPage = kPageSize;
  };

  void addPage(Day& day) {
    if (firstFree_ == kNone) {
      pages_.emplace_back();
      firstFree_ = static_cast<std::uint32_t>(pages_.size() - 1);
    }
    const std::uint32_t page = firstFree_;
    firstFree_ = std::exchange(pages_[page].next, kNone);
    (day.last == kNone ? day.first : pages_[day.last].next) = page;
    day.last = page;
    day.onLastPage = 0;
  }

  std::vector<Day> days_;
  std::vector<Page> pages_;
  std::uint32_t firstFree_ = kNone;
};

}  // namespace fieldstep::detail
