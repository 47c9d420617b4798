#pragma once

// What ids name, and how an entry point gets at it.

#include <variant>

#include "bindings/c/src/claim.h"
#include "bindings/c/src/structs.h"
#include "bindings/c/src/world_memory.h"
#include "fieldstep/array_stepper.h"
#include "fieldstep/executor.h"
#include "fieldstep/world_batch.h"

namespace fieldstep::c {

/// Where a batch's worlds lie. They share it, so that none has to move when the batch ends.
struct BatchStorage {
  Usage usage{Kind::Batch};
  WorldBatch worlds;
};

/// A world or a stepper.
class Simulation {
 public:
  Simulation(std::shared_ptr<WorldMemory> memory, World world)
      : usage(Kind::World), memory_(std::move(memory)), own_(std::move(world)) {}
  explicit Simulation(ArrayStepper stepper) : usage(Kind::Stepper), own_(std::move(stepper)) {}
  ~Simulation() {
    if (inBatch_ != nullptr) own_ = std::move(*inBatch_);  // It must end before its memory.
  }
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  bool isWorld() const { return std::holds_alternative<World>(own_); }
  World& world() { return inBatch_ != nullptr ? *inBatch_ : std::get<World>(own_); }
  ArrayStepper& stepper() { return std::get<ArrayStepper>(own_); }
  const std::shared_ptr<WorldMemory>& memory() const { return memory_; }

  Usage* batchUsage() const { return storage_ ? &storage_->usage : nullptr; }
  /// `place` is one of the storage's worlds.
  void moveTo(std::shared_ptr<BatchStorage> storage, World& place) {
    place = std::move(world());
    inBatch_ = &place;
    storage_ = std::move(storage);
  }

  Usage usage;
  std::weak_ptr<void> batch;  ///< While that lasts, the world can join no other.

 private:
  std::shared_ptr<WorldMemory> memory_;
  std::variant<World, ArrayStepper> own_;
  std::shared_ptr<BatchStorage> storage_;
  World* inBatch_ = nullptr;
};

// clang-format off
template <> struct IdTraits<fieldstep_world> : Names<Kind::World, Simulation> {};
template <> struct IdTraits<fieldstep_stepper> : Names<Kind::Stepper, Simulation> {};
template <> struct IdTraits<fieldstep_field_list> : Names<Kind::FieldList, Simulation> {};
template <> struct IdTraits<fieldstep_gravity_list> : Names<Kind::GravityList, Simulation> {};
template <> struct IdTraits<fieldstep_field> : Names<Kind::Field, ForceField> {};
template <> struct IdTraits<fieldstep_shape> : Names<Kind::Shape, Shape> {};
template <> struct IdTraits<fieldstep_executor> : Names<Kind::Executor, Executor> {};
// clang-format on

/// Keeps a simulation alive and claimed for one call, and keeps its batch from stepping.
class InUse {
 public:
  InUse(std::shared_ptr<Simulation> simulation, Access access);
  ~InUse();
  Simulation* operator->() const { return simulation_.get(); }

 private:
  std::shared_ptr<Simulation> simulation_;
  Claim own_;
  Claim batch_;
};

/// Guards `work`, and gives it the World, the ArrayStepper or the FieldList that `id` names. For a
/// gravity list that is either of the first two.
template <class Id, class Work>
fieldstep_status accessing(Id id, Access access, Work work) {
  return guard([&] {
    const InUse use(lookUp(id), access);
    if constexpr (std::is_same_v<Id, fieldstep_world>) {
      work(use->world());
    } else if constexpr (std::is_same_v<Id, fieldstep_stepper>) {
      work(use->stepper());
    } else if constexpr (std::is_same_v<Id, fieldstep_field_list>) {
      work(use->isWorld() ? use->world().fields() : use->stepper().fields());
    } else {
      use->isWorld() ? work(use->world()) : work(use->stepper());
    }
  });
}

template <class Id, class Work>
fieldstep_status reading(Id id, Work work) {
  return accessing(id, Access::Read, [&](const auto& target) { work(target); });
}

template <class Id, class Work>
fieldstep_status changing(Id id, Work work) {
  return accessing(id, Access::Change, work);
}

TriangleMesh readMesh(fieldstep_shape id);
std::vector<Collider> readColliders(const fieldstep_collider* colliders, std::size_t count);
std::map<std::string, double, std::less<>> readConstants(const fieldstep_constant* constants,
                                                         std::size_t count);

}  // namespace fieldstep::c
