#pragma once

#include <vector>

#include "geometry/src/bounds.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// What an emitter has settled for a particle.
struct Life {
  double since = 0;  ///< s of the world's time
  double seconds = kInfinity;
  std::uint32_t generation = 0;  ///< Of the particle's handle.
  std::uint32_t emitterSlot = 0;
  bool diesOnContact = false;

  double secondsLeft(double time) const { return seconds - (time - since); }
};

/// The lives of emitted particles, by slot. Those of particles that are gone stay, but no valid
/// handle finds them.
class Lives {
 public:
  /// Null unless an emitter that is still there made it.
  const Life* find(BodyHandle body) const {
    const bool has =
        body.index < bySlot_.size() && bySlot_[body.index].generation == body.generation;
    return has ? &bySlot_[body.index] : nullptr;
  }
  double secondsLeft(BodyHandle body, double time) const {
    const Life* life = find(body);
    return life != nullptr ? life->secondsLeft(time) : kInfinity;
  }
  /// False if no particle does.
  bool mayDieOnContact() const { return mayDieOnContact_; }

  /// Calls `visit(body, life)` for the living, by id.
  template <class Visit>
  void forEach(const BodyArena& bodies, Visit visit) const {
    if (bySlot_.empty()) return;
    std::vector<std::uint32_t> rows(bodies.size());
    bodies.sortRowsById(rows);
    for (const std::uint32_t row : rows) {
      if (const Life* life = find(bodies.handleAt(row))) visit(bodies.handleAt(row), *life);
    }
  }

  /// After this, `set` cannot fail for a slot below that count.
  void makeRoom(std::size_t slots) {
    bySlot_.reserve(grownCapacity(bySlot_.capacity(), slots));
    if (slots > bySlot_.size()) bySlot_.resize(slots);
  }
  void set(BodyHandle body, Life life) noexcept {
    life.generation = body.generation;
    bySlot_[body.index] = life;
    mayDieOnContact_ |= life.diesOnContact;
  }
  void forgetEmitter(std::uint32_t slot) noexcept {
    for (Life& life : bySlot_) life = life.emitterSlot == slot ? Life{} : life;
  }
  /// Keeps their ages when the clock is moved on by that many seconds.
  void shift(double seconds) noexcept {
    for (Life& life : bySlot_) life.since += seconds;
  }

  void reserveToCopy(const Lives& other) {
    bySlot_.reserve(grownCapacity(bySlot_.capacity(), other.bySlot_.size()));
  }

 private:
  std::vector<Life> bySlot_;
  bool mayDieOnContact_ = false;
};

}  // namespace fieldstep::detail
