#pragma once

#include <array>

#include "kernel/src/contacts/solid_lines.h"
#include "kernel/src/threads/stages.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// Where a constraint lies among its batches.
struct BatchSlot {
  std::uint32_t batch = 0;
  std::uint32_t lane = 0;

  double& of(BatchNumbers& numbers) const { return numbers[lane]; }
  double of(const BatchNumbers& numbers) const { return numbers[lane]; }
  Vec3 of(const BatchVectors& v) const { return {v[0][lane], v[1][lane], v[2][lane]}; }
  void set(BatchVectors& v, Vec3 value) const {
    v[0][lane] = value.x;
    v[1][lane] = value.y;
    v[2][lane] = value.z;
  }
};

/// Puts constraints in batches by colour, so that no two of one colour share a body. More may join
/// at any time.
class Colouring {
 public:
  /// A constraint's two lines, and its place once it has one.
  struct Seat {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    BatchSlot slot;
    /// Under kKinds. Those of one kind take the same work, and so share batches if they can.
    std::uint8_t kind = 0;
    std::uint8_t colour = 0;
  };
  static constexpr std::size_t kKinds = 4;

  explicit Colouring(std::pmr::memory_resource& memory);

  /// Lines from `spareLine` on are no body's, and each belongs to one constraint.
  void clear(std::uint32_t spareLine);
  /// Each new seat in turn takes the first colour that neither of its bodies has.
  void extend(std::span<Seat> seats);

  std::size_t batchCount() const { return sides_.size(); }
  const BatchSides* sides() const { return sides_.data(); }
  /// The batches, by colour.
  const std::uint32_t* order() const { return order_.data(); }
  /// Appends a stage for each colour, over ranges of that order. `single` takes one lane at a time.
  void addStages(Column<Stage>& stages, ContactPass wide, ContactPass single, const void* job,
                 double workPerBatch) const;
  /// One stage for all the colours, for a pass that writes to no body.
  Stage stageOfAll(ContactPass wide, const void* job, double workPerBatch) const {
    return {wide, job, 0, batchCount(), workPerBatch};
  }

  /// Calls `visit(slot, line a, line b)` for the lanes of a batch whose bits are set.
  template <class Visit>
  void forEachLane(std::uint32_t batch, unsigned bits, Visit visit) const {
    for (; bits != 0; bits &= bits - 1) {
      const auto lane = static_cast<std::uint32_t>(std::countr_zero(bits));
      visit(BatchSlot{batch, lane}, sides_[batch].a[lane] / kLineDoubles,
            sides_[batch].b[lane] / kLineDoubles);
    }
  }

 private:
  /// Those that find no free colour take the last, and are solved one by one.
  static constexpr std::size_t kColours = 65;

  std::uint32_t spareLine_ = 0;
  Column<std::uint64_t> taken_;  // By line: a bit for each colour.
  Column<BatchSides> sides_;
  Column<std::uint8_t> colourOfBatch_;
  Column<std::uint32_t> order_;
  Column<std::uint32_t> sorted_;
  std::array<BatchSlot, kColours> free_{};  // By colour. With lane 0 it needs a new batch.
  std::array<std::uint32_t, kColours + 1> firsts_{};  // By colour, in `order_`.
};

}  // namespace fieldstep::detail
