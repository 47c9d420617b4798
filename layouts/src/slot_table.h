#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "fieldstep/handle.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

class ByteReader;
class ByteWriter;

/// Maps generational handles to rows that move.
class SlotTable {
 public:
  /// Indices and rows are 32-bit.
  static constexpr std::size_t kMaxSlots = 0xFFFFFFFF;

  explicit SlotTable(std::pmr::memory_resource& memory) : slots_(memory) {}

  std::size_t size() const { return slots_.size(); }

  /// After this, `count` more calls of `acquire` cannot fail.
  void reserveMore(std::size_t count);

  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const SlotTable& other) { slots_.reserve(other.slots_.size()); }

  void write(ByteWriter& out) const;
  /// Rows are not stored with the table: `slotOfRow` gives them.
  void read(ByteReader& in, std::span<const std::uint32_t> slotOfRow);

  /// Writes the indices of slots that now point at consecutive rows.
  void acquire(std::size_t firstRow, std::span<std::uint32_t> indices) {
    std::uint32_t next = firstFree_;
    const std::size_t reused = std::min<std::size_t>(freeCount_, indices.size());
    for (std::size_t at = 0; at < reused; ++at) {
      Slot& slot = slots_[indices[at] = next];
      next = std::exchange(slot.row, static_cast<std::uint32_t>(firstRow + at));
      ++slot.generation;
    }
    firstFree_ = next;
    freeCount_ -= static_cast<std::uint32_t>(reused);
    for (std::size_t at = reused; at < indices.size(); ++at) {
      indices[at] = static_cast<std::uint32_t>(slots_.size());
      slots_.push_back({static_cast<std::uint32_t>(firstRow + at), 1});
    }
  }
  std::uint32_t acquire(std::size_t row) {
    std::uint32_t index = 0;
    acquire(row, {&index, 1});
    return index;
  }

  template <class Tag>
  void release(std::span<const Handle<Tag>> handles) {
    std::uint32_t first = firstFree_;
    std::uint32_t count = freeCount_;
    for (const Handle<Tag> handle : handles) {
      Slot& slot = slots_[handle.index];
      // A slot whose generation wraps is retired, so no handle is ever issued twice.
      if (++slot.generation == 0) continue;
      slot.row = std::exchange(first, handle.index);
      ++count;
    }
    firstFree_ = first;
    freeCount_ = count;
  }
  void release(std::uint32_t index) {
    const Handle<SlotTable> handle{index};
    release(std::span(&handle, 1));
  }
  /// Undoes both the `acquire` and the `release` of the slots that were released last. Call it for
  /// each, from the one that was acquired last.
  void forgetUse(std::uint32_t index) {
    std::uint32_t& generation = slots_[index].generation;
    if (generation == 0) return;
    if ((generation -= 2) != 0) return;
    slots_.pop_back();  // It was new, and so ends the list of free ones too.
    --freeCount_;
  }
  void moveTo(std::uint32_t index, std::size_t row) {
    slots_[index].row = static_cast<std::uint32_t>(row);
  }

  std::size_t rowAt(std::uint32_t index) const { return slots_[index].row; }

  template <class HandleType>
  HandleType handleAt(std::uint32_t index) const {
    return {index, slots_[index].generation};
  }

  template <class Tag>
  bool contains(Handle<Tag> handle) const {
    return handle.index < slots_.size() && slots_[handle.index].generation == handle.generation &&
           handle.generation % 2 == 1;
  }

  /// Throws StaleHandle, calling the object a `noun`.
  template <class Tag>
  std::size_t rowOf(Handle<Tag> handle, const char* noun) const {
    if (!contains(handle)) throwStale(handle.index, handle.generation, noun);
    return slots_[handle.index].row;
  }

 private:
  struct Slot {
    std::uint32_t row;         // While the slot is free: the next free slot.
    std::uint32_t generation;  // Odd while in use.
  };

  [[noreturn]] static void throwStale(std::uint32_t index, std::uint32_t generation,
                                      const char* noun);

  Column<Slot> slots_;
  std::uint32_t firstFree_ = 0;
  std::uint32_t freeCount_ = 0;
};

/// Removes an entry of a list whose order matters, and whose entries know their `slot`.
template <class Entry>
void eraseInOrder(std::vector<Entry>& entries, SlotTable& slots, std::size_t index) {
  slots.release(entries[index].slot);
  entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(index));
  for (; index < entries.size(); ++index) slots.moveTo(entries[index].slot, index);
}

}  // namespace fieldstep::detail
