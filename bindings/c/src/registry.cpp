#include "bindings/c/src/registry.h"

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

namespace fieldstep::c {
namespace {

// An id is, from the top: 8 bits of kind, 32 of generation, 18 of slot and 6 of shard. Shards keep
// threads that use different objects off each other's mutex.
constexpr int kKindShift = 56;
constexpr int kGenerationShift = 24;
constexpr std::uint32_t kShardCount = 64;
constexpr std::uint32_t kSlotsPerShard = (1 << kGenerationShift) / kShardCount;

constexpr std::array kNouns{"world", "stepper", "field list",  "gravity list", "batch",
                            "field", "shape",   "soft shape",  "snapshot",     "executor",
                            "scene", "view",    "arcade batch"};
static_assert(kNouns.size() == std::size_t(Kind::ArcadeBatch));

struct Slot {
  std::shared_ptr<void> object;
  std::uint32_t generation = 1;
  std::uint32_t nextFree = kSlotsPerShard;
  Kind kind{};
};

struct alignas(64) Shard {
  std::mutex mutex;
  std::vector<Slot> slots;
  std::uint32_t firstFree = kSlotsPerShard;
};

Shard& shardOf(std::uint64_t id) {
  // Never destroyed, so that a host may use its objects while the process exits.
  static auto* const shards = new std::array<Shard, kShardCount>;
  return (*shards)[id % kShardCount];
}

std::uint32_t slotIndexOf(std::uint64_t id) { return id / kShardCount % kSlotsPerShard; }

bool serves(Kind stored, Kind wanted) {
  if (wanted != Kind::FieldList && wanted != Kind::GravityList) return stored == wanted;
  return stored == Kind::World || stored == Kind::Stepper;
}

[[noreturn]] void refuseId(Kind kind, std::uint64_t id) {
  const std::uint64_t given = id >> kKindShift;
  std::string problem = "names nothing: it was destroyed, or never made";
  if (id == 0) {
    problem = "is null";
  } else if (given != std::uint64_t(kind) && given >= 1 && given <= kNouns.size()) {
    problem = std::string("is of another kind: ") + nounOf(Kind(given));
  }
  throw Error(ErrorCode::StaleHandle, std::string("the ") + nounOf(kind) + " id " + problem);
}

/// Call it with the shard locked.
Slot& slotOf(Shard& shard, Kind kind, std::uint64_t id) {
  if (id >> kKindShift == std::uint64_t(kind) && slotIndexOf(id) < shard.slots.size()) {
    Slot& slot = shard.slots[slotIndexOf(id)];
    const auto generation = static_cast<std::uint32_t>(id >> kGenerationShift);
    if (slot.object && slot.generation == generation && serves(slot.kind, kind)) return slot;
  }
  refuseId(kind, id);
}

}  // namespace

const char* nounOf(Kind kind) { return kNouns[std::size_t(kind) - 1]; }

std::uint64_t withKind(Kind kind, std::uint64_t id) {
  return std::uint64_t(kind) << kKindShift | id % (std::uint64_t{1} << kKindShift);
}

std::uint64_t addObject(Kind kind, std::shared_ptr<void> object) {
  static std::atomic<std::uint32_t> turn = 0;
  const std::uint32_t shardIndex = turn++ % kShardCount;
  Shard& shard = shardOf(shardIndex);
  const std::scoped_lock lock(shard.mutex);
  if (shard.firstFree == kSlotsPerShard) {
    if (shard.slots.size() == kSlotsPerShard) {
      throw Failure(FIELDSTEP_OUT_OF_MEMORY, "there are too many objects: destroy some");
    }
    shard.slots.emplace_back();
    shard.firstFree = static_cast<std::uint32_t>(shard.slots.size() - 1);
  }
  const std::uint32_t index = shard.firstFree;
  Slot& slot = shard.slots[index];
  shard.firstFree = slot.nextFree;
  slot.object = std::move(object);
  slot.kind = kind;
  return withKind(kind, std::uint64_t{slot.generation} << kGenerationShift |
                            (index * kShardCount + shardIndex));
}

std::shared_ptr<void> findObject(Kind kind, std::uint64_t id) {
  Shard& shard = shardOf(id);
  const std::scoped_lock lock(shard.mutex);
  return slotOf(shard, kind, id).object;
}

void removeObject(Kind kind, std::uint64_t id) {
  std::shared_ptr<void> dying;  // It outlasts the lock, since its end may run a host's callback.
  Shard& shard = shardOf(id);
  const std::scoped_lock lock(shard.mutex);
  Slot& slot = slotOf(shard, kind, id);
  dying = std::move(slot.object);
  if (++slot.generation == 0) return;  // Retired, so that no id is ever issued twice.
  slot.nextFree = std::exchange(shard.firstFree, slotIndexOf(id));
}

}  // namespace fieldstep::c
