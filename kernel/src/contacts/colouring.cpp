#include "kernel/src/contacts/colouring.h"

#include <bit>
#include <numeric>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

Colouring::Colouring(std::pmr::memory_resource& memory)
    : taken_(memory), sides_(memory), colourOfBatch_(memory), order_(memory), sorted_(memory) {}

void Colouring::clear(std::uint32_t spareLine) {
  spareLine_ = spareLine;
  taken_.clear();
  sides_.clear();
  colourOfBatch_.clear();
  free_ = {};
  firsts_ = {};
}

void Colouring::extend(std::span<Seat> seats) {
  if (seats.empty()) return;
  resizeAmply(taken_, spareLine_ + std::size_t{1});
  const auto classOf = [](const Seat& seat) { return seat.colour * kKinds + seat.kind; };
  std::array<std::uint32_t, kColours * kKinds + 1> next{};
  for (Seat& seat : seats) {
    std::uint64_t& ofA = taken_[std::min(seat.a, spareLine_)];
    std::uint64_t& ofB = taken_[std::min(seat.b, spareLine_)];
    const std::uint64_t firstFree = ~(ofA | ofB) & ((ofA | ofB) + 1);
    ofA |= firstFree;
    ofB |= firstFree;
    taken_[spareLine_] = 0;
    seat.colour = static_cast<std::uint8_t>(std::countr_zero(firstFree));
    ++next[classOf(seat) + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  resizeAmply(sorted_, seats.size());
  for (std::uint32_t index = 0; index < seats.size(); ++index)
    sorted_[next[classOf(seats[index])]++] = index;

  BatchSides blank{};
  std::fill_n(blank.a, kBatchSize, spareLine_ * kLineDoubles);
  std::fill_n(blank.b, kBatchSize, spareLine_ * kLineDoubles);
  for (const std::uint32_t index : sorted_) {
    Seat& seat = seats[index];
    BatchSlot& free = free_[seat.colour];
    if (free.lane == 0) {
      free.batch = static_cast<std::uint32_t>(sides_.size());
      sides_.push_back(blank);
      colourOfBatch_.push_back(seat.colour);
    }
    seat.slot = free;
    sides_[free.batch].a[free.lane] = seat.a * kLineDoubles;
    sides_[free.batch].b[free.lane] = seat.b * kLineDoubles;
    free.lane = (free.lane + 1) % kBatchSize;
  }

  firsts_ = {};
  for (const std::uint8_t colour : colourOfBatch_) ++firsts_[colour + 1];
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  auto places = firsts_;
  resizeAmply(order_, sides_.size());
  for (std::uint32_t batch = 0; batch < sides_.size(); ++batch)
    order_[places[colourOfBatch_[batch]]++] = batch;
}

void Colouring::addStages(Column<Stage>& stages, ContactPass wide, ContactPass single,
                          const void* job, double workPerBatch) const {
  // A colour is used only if all those before it are.
  for (std::size_t colour = 0; firsts_[colour] != firsts_.back(); ++colour) {
    const bool overflows = colour == kColours - 1;
    stages.push_back({overflows ? single : wide, job, firsts_[colour], firsts_[colour + 1],
                      overflows ? 0 : workPerBatch});
  }
}

}  // namespace fieldstep::detail
