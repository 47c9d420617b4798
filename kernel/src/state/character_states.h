#pragma once

#include <vector>

#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// What a character remembers from one move to the next.
struct CharacterState {
  Vec3 velocity{};      ///< m/s, apart from walking: of its flight, or of the ground under it.
  BodyHandle ground{};  ///< Null in the air.
  Vec3 groundNormal{};
  /// m above its lowest point: of where it touches the ground, or of the step that it is climbing.
  double treadHeight = 0;

  friend bool operator==(const CharacterState&, const CharacterState&) = default;
};

/// The kernel only keeps these, so that they are in snapshots and hashes.
class CharacterStates {
 public:
  /// The default for a body that has none.
  CharacterState of(const BodyArena& bodies, BodyHandle body) const;
  /// Changes nothing if it throws.
  void set(const BodyArena& bodies, BodyHandle body, const CharacterState& state);

  /// Calls `visit(body, state)` in registration order, but not for a state at its default.
  template <class Visit>
  void forEach(const BodyArena& bodies, Visit visit) const {
    for (const Entry& entry : byId_) {
      if (bodies.contains(entry.body) && entry.state != CharacterState{})
        visit(entry.body, entry.state);
    }
  }
  std::uint64_t count(const BodyArena& bodies) const;

  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const CharacterStates& other) { byId_.reserve(other.byId_.size()); }

  // docs/snapshots.md gives the layout, which is frozen.
  void write(ByteWriter& out, const BodyArena& bodies) const;
  void read(ByteReader& in, const BodyArena& bodies);

 private:
  struct Entry {
    std::uint64_t id;
    BodyHandle body;  // It may have been removed.
    CharacterState state;
  };

  std::size_t placeOf(std::uint64_t id) const;

  std::vector<Entry> byId_;
};

}  // namespace fieldstep::detail
