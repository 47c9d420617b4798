#pragma once

#include <memory>
#include <optional>
#include <tuple>

#include "fields/src/field_entries.h"
#include "fields/src/gravity_list.h"
#include "fieldstep/world.h"
#include "kernel/src/state/character_states.h"
#include "kernel/src/state/clock.h"
#include "kernel/src/state/contact_data.h"
#include "kernel/src/state/emitter_list.h"
#include "kernel/src/state/field_loans.h"
#include "kernel/src/state/held_substeps.h"
#include "kernel/src/state/joint_list.h"
#include "kernel/src/state/pair_force_list.h"
#include "kernel/src/state/sink_list.h"
#include "kernel/src/state/soft_body_list.h"

namespace fieldstep::detail {

/// Something that only some worlds have. Until its first `edit` it takes no memory, and reads as an
/// empty one. After `reserveToCopy(other)`, assigning a T cannot fail.
template <class T>
class Part {
 public:
  explicit Part(std::pmr::memory_resource& memory) : memory_(&memory) {}

  explicit operator bool() const { return value_ != nullptr; }
  const T& operator*() const { return value_ ? *value_ : none(); }
  const T* operator->() const { return &**this; }

  /// It allocates only the first time.
  T& edit() {
    if (!value_) value_ = make(*memory_);
    return *value_;
  }

 private:
  static std::unique_ptr<T> make([[maybe_unused]] std::pmr::memory_resource& memory) {
    if constexpr (std::is_default_constructible_v<T>) {
      return std::make_unique<T>();
    } else {
      return std::make_unique<T>(memory);
    }
  }

  static const T& none() {
    if constexpr (std::is_default_constructible_v<T>) {
      static const T empty;
      return empty;
    } else {
      static const T empty(defaultArenaMemory());
      return empty;
    }
  }

  std::unique_ptr<T> value_;
  std::pmr::memory_resource* memory_;
};

/// What a snapshot holds. To add a part, add its member, name it in kWorldParts, and give it a row
/// in persist/stored_parts.cpp.
struct WorldData {
  WorldData(const WorldSettings& initial, std::pmr::memory_resource& memory)
      : settings(initial), bodies(memory) {}

  /// s, at the start of the next step. Call it in the standard floating-point mode.
  double time() const { return timeAfter(0); }
  double timeAfter(std::uint64_t steps) const;

  WorldSettings settings;
  Clock clock;
  std::uint64_t stepCount = 0;
  int extraSubsteps = 0;  ///< That the last step took beyond the least. It is not hashed.
  HeldSubsteps heldSubsteps;
  std::optional<StepFailure> failure;  ///< As first reported; see currentFailure.
  FieldList fields;
  GravityList gravityFields;
  BodyArena bodies;

  Part<ContactData> contacts{bodies.memory()};  ///< Once there is a collider, ball or soft body.
  Part<EmitterList> emitters{bodies.memory()};
  Part<CharacterStates> characters{bodies.memory()};
  Part<SoftBodyList> soft{bodies.memory()};
  Part<FieldLoans> loans{bodies.memory()};
  Part<PairForceList> pairForces{bodies.memory()};
  Part<SinkList> sinks{bodies.memory()};
  Part<JointList> joints{bodies.memory()};

  /// It is a PhysicsWorld's, whose bodies sleep by their thresholds alone, and which no load or
  /// field wakes unless it is asked to. It is not stored.
  bool isBehindFacade = false;
  /// `settings` as the step under way has them, with the substeps that it takes. It is not stored.
  WorldSettings ofStep;

  /// Where a copy's fields are put together, so that a failure leaves `fields` alone.
  std::unique_ptr<FieldEntries> spareFields;
};

inline constexpr std::tuple kWorldParts{
    &WorldData::contacts, &WorldData::emitters,   &WorldData::characters, &WorldData::soft,
    &WorldData::loans,    &WorldData::pairForces, &WorldData::sinks,      &WorldData::joints};

/// After this, copyBodiesAndParts cannot fail.
void reserveForBodiesAndParts(const WorldData& from, WorldData& to);
/// All that a step can change, but for the clock.
void copyBodiesAndParts(const WorldData& from, WorldData& to) noexcept;

inline std::span<const Collider> collidersOf(const WorldData& world, BodyHandle body) {
  return world.contacts->colliders.of(body);
}

/// Whether it has a ball, a solid or a joint.
inline bool hasSolverBodies(const WorldData& world) {
  return world.bodies.ballCount() != 0 || world.bodies.solidCount() != 0 || !world.joints->empty();
}

/// What was queued for one step.
inline void clearQueuedLoads(WorldData& world) {
  world.bodies.clearQueuedLoads();
  if (world.loans) world.loans.edit().inOrder.clear();
}

/// Throws ParameterError.
void checkSettings(const WorldSettings& settings);

}  // namespace fieldstep::detail
