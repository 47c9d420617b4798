#include <array>
#include <memory_resource>

#include "bindings/c/src/arcade_start.h"
#include "bindings/c/src/objects.h"
#include "fieldstep/arcade/batch.h"
#include "layouts/src/checks.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

constexpr std::size_t kMaxArcadeWorlds = 1 << 24;

/// The state of every member, packed for callers to read. Its arrays never move.
class ArcadeArrays {
 public:
  ArcadeArrays(std::size_t worlds, std::size_t seats)
      : seats_(seats),
        positions_(worlds * seats),
        velocities_(worlds * seats),
        pixels_(worlds * seats),
        sides_(worlds * seats),
        touched_(worlds * seats) {}

  /// Threads may copy different worlds at once.
  void copy(const arcade::World& world, std::size_t index) {
    std::array<std::byte, 128 * sizeof(arcade::MemberState)> stack;
    std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size(),
                                               std::pmr::new_delete_resource());
    std::pmr::vector<arcade::MemberState> states(seats_, &memory);
    world.readStates(states);
    // Held apart, for a store of a byte could otherwise have changed the vectors' own pointers.
    const std::size_t first = index * seats_;
    arcade::Position* position = &positions_[first];
    arcade::Velocity* velocity = &velocities_[first];
    arcade::Pixel* pixel = &pixels_[first];
    std::uint8_t* sides = &sides_[first];
    arcade::Flags* touched = &touched_[first];
    for (const arcade::MemberState& state : states) {
      *position++ = state.pos;
      *velocity++ = state.velocity;
      *pixel++ = state.drawPos;
      *sides++ = state.contacts.sides;
      *touched++ = state.contacts.touched;
    }
  }

  fieldstep_arcade_state inC() const {
    return {.world_count = sides_.size() / seats_,
            .seat_count = seats_,
            .positions = &positions_[0].x,
            .velocities = &velocities_[0].dx,
            .pixels = &pixels_[0].x,
            .sides = sides_.data(),
            .touched = touched_.data()};
  }

 private:
  std::size_t seats_;
  std::vector<arcade::Position> positions_;
  std::vector<arcade::Velocity> velocities_;
  std::vector<arcade::Pixel> pixels_;
  std::vector<std::uint8_t> sides_;
  std::vector<arcade::Flags> touched_;
};

void throwFirstOf(const std::vector<WorldError>& errors) {
  if (!errors.empty()) std::rethrow_exception(errors.front().exception);
}

struct ArcadeBatchObject {
  /// On the calling thread alone, since the caller has yet to choose an executor.
  ArcadeBatchObject(const fieldstep_arcade_def& def, std::size_t count)
      : start(def), seats(def.member_count), arrays(count, seats), worlds(count, start.world()) {
    for (std::size_t index = 0; index < count; ++index) {
      start.seedWinds(worlds[index], start.seedOf(index));
      arrays.copy(worlds[index], index);
    }
  }

  /// Calls `edit(world, index)` on each world, and copies its state out while it is in cache.
  template <class Edit>
  void editAll(Edit edit) {
    const std::vector<WorldError> errors =
        worlds.forEach([&](arcade::World& world, std::size_t index) {
          edit(world, index);
          arrays.copy(world, index);
        });
    for (const WorldError& error : errors) arrays.copy(worlds[error.world], error.world);
    throwFirstOf(errors);
  }

  /// The same for the chosen worlds, as `edit(world, i)` for `chosen[i]`.
  template <class Edit>
  void editChosen(std::span<const std::uint32_t> chosen, Edit edit) {
    constexpr std::uint32_t kNotChosen = ~0U;
    std::vector<std::uint32_t> places(worlds.size(), kNotChosen);
    for (std::uint32_t i = 0; i < chosen.size(); ++i) {
      detail::requireInRange("each of worlds", std::size_t{chosen[i]}, 0, worlds.size() - 1);
      if (std::exchange(places[chosen[i]], i) == kNotChosen) continue;
      throw ParameterError("worlds", "has " + std::to_string(chosen[i]) + " twice");
    }
    const auto editIfChosen = [&](arcade::World& world, std::size_t index) {
      if (places[index] == kNotChosen) return;
      edit(world, places[index]);
      arrays.copy(world, index);
    };
    // forEach fetches every world into cache, which would cost more than editing a few in turn.
    constexpr std::size_t kWorldsPerChosen = 8;
    if (chosen.size() * kWorldsPerChosen < worlds.size()) {
      for (const std::uint32_t index : chosen) editIfChosen(worlds[index], index);
    } else {
      throwFirstOf(worlds.forEach(editIfChosen));
    }
  }

  Usage usage{Kind::ArcadeBatch};
  ArcadeStart start;
  std::size_t seats;
  ArcadeArrays arrays;
  arcade::Batch worlds;
};

}  // namespace

template <>
struct c::IdTraits<fieldstep_arcade_batch> : Names<Kind::ArcadeBatch, ArcadeBatchObject> {};

namespace {

template <class Work>
fieldstep_status withArcadeBatch(fieldstep_arcade_batch id, Access access, Work work) {
  return guard([&] {
    const auto batch = lookUp(id);
    const Claim claim(&batch->usage, access);
    work(*batch);
  });
}

/// `count` vectors, which are `seats` to a row, checked before any world changes.
template <class Vector>
std::span<const Vector> finiteVectors(const char* name, const double* numbers, std::size_t count,
                                      std::size_t seats) {
  const std::span<const Vector> vectors = itemsOf<const Vector>(name, numbers, count);
  // Only a full exponent carries into the top bit. Without a branch, the loop is vectorised.
  constexpr std::uint64_t kExponentUnit = std::uint64_t{1} << 52;
  std::uint64_t carries = 0;
  for (std::size_t i = 0; i < 2 * count; ++i) {
    carries |= (std::bit_cast<std::uint64_t>(numbers[i]) & 0x7FF * kExponentUnit) + kExponentUnit;
  }
  if (carries >> 63 == 0) return vectors;
  for (std::size_t i = 0; i < 2 * count; ++i) {
    const std::size_t member = i / 2;
    if (detail::isFinite(numbers[i])) continue;
    throw ParameterError(name, "must be finite, but has " + std::to_string(numbers[i]) +
                                   " in row " + std::to_string(member / seats) + ", seat " +
                                   std::to_string(member % seats));
  }
  return vectors;
}

std::span<const std::uint32_t> chosenWorlds(const ArcadeBatchObject& batch,
                                            const std::uint32_t* worlds, std::size_t count) {
  detail::requireInRange("the count of worlds", count, 0, batch.worlds.size());
  return arrayOf("worlds", worlds, count);
}

}  // namespace

fieldstep_status fieldstep_arcade_state_init(fieldstep_arcade_state* state, size_t size) {
  return initStruct("state", state, size);
}

fieldstep_status fieldstep_arcade_batch_create(const fieldstep_arcade_def* def, size_t count,
                                               fieldstep_arcade_batch* batch) {
  return guard([&] {
    detail::requireInRange("count", count, 1, kMaxArcadeWorlds);
    publishNew(required("batch", batch), readStruct("def", def), count);
  });
}

fieldstep_status fieldstep_arcade_batch_destroy(fieldstep_arcade_batch batch) {
  return destroyObject(batch);
}

fieldstep_status fieldstep_arcade_batch_set_executor(fieldstep_arcade_batch batch,
                                                     fieldstep_executor executor) {
  return withArcadeBatch(batch, Access::Change,
                         [&](ArcadeBatchObject& it) { it.worlds.setExecutor(lookUp(executor)); });
}

fieldstep_status fieldstep_arcade_batch_state(fieldstep_arcade_batch batch,
                                              fieldstep_arcade_state* state) {
  return withArcadeBatch(batch, Access::Read, [&](const ArcadeBatchObject& it) {
    StructOutput("state", state).set(it.arrays.inC());
  });
}

fieldstep_status fieldstep_arcade_batch_advance(fieldstep_arcade_batch batch,
                                                const double* velocities, size_t count,
                                                uint64_t steps) {
  return withArcadeBatch(batch, Access::Change, [&](ArcadeBatchObject& it) {
    const std::size_t members = it.worlds.size() * it.seats;
    if (count != 0 && count != members) {
      throw ParameterError("velocities", "must have a vector for each of the " +
                                             std::to_string(members) + " members, but has " +
                                             std::to_string(count));
    }
    const auto given = finiteVectors<arcade::Velocity>("velocities", velocities, count, it.seats);
    it.editAll([&](arcade::World& world, std::size_t index) {
      if (!given.empty()) world.setVelocities(given.subspan(index * it.seats, it.seats));
      for (std::uint64_t step = 0; step < steps; ++step) {
        world.updateWinds();
        world.step();
      }
    });
  });
}

fieldstep_status fieldstep_arcade_batch_place(fieldstep_arcade_batch batch, const uint32_t* worlds,
                                              size_t count, const double* positions) {
  return withArcadeBatch(batch, Access::Change, [&](ArcadeBatchObject& it) {
    const auto chosen = chosenWorlds(it, worlds, count);
    const auto given =
        finiteVectors<arcade::Position>("positions", positions, count * it.seats, it.seats);
    // A copy, for they may be the batch's own positions, of other worlds.
    const std::vector<arcade::Position> places(given.begin(), given.end());
    it.editChosen(chosen, [&](arcade::World& world, std::size_t i) {
      for (std::size_t seat = 0; seat < it.seats; ++seat) {
        const auto [x, y] = places[i * it.seats + seat];
        world.memberMut(world.memberAt(seat)).setPos(x, y);
      }
    });
  });
}

fieldstep_status fieldstep_arcade_batch_reset(fieldstep_arcade_batch batch, const uint32_t* worlds,
                                              size_t count, const uint64_t* seeds) {
  return withArcadeBatch(batch, Access::Change, [&](ArcadeBatchObject& it) {
    const auto chosen = chosenWorlds(it, worlds, count);
    it.editChosen(chosen, [&](arcade::World& world, std::size_t i) {
      world = it.start.world();
      it.start.seedWinds(world, seeds != nullptr ? seeds[i] : it.start.seedOf(chosen[i]));
    });
  });
}

fieldstep_status fieldstep_arcade_batch_state_hashes(fieldstep_arcade_batch batch, uint64_t* hashes,
                                                     size_t capacity, size_t* count) {
  return withArcadeBatch(batch, Access::Change, [&](ArcadeBatchObject& it) {
    const ListOutput output("hashes", hashes, capacity, count);
    std::vector<std::uint64_t> found(std::min(capacity, it.worlds.size()));
    throwFirstOf(it.worlds.forEach([&](const arcade::World& world, std::size_t index) {
      if (index < found.size()) found[index] = world.stateHash();
    }));
    output.fill(it.worlds.size(), [&](std::size_t index) { return found[index]; });
  });
}
