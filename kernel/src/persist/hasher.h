#pragma once

// The hash is XXH3-64 over 64-bit little-endian words, in tagged sections. A value at its default
// writes nothing, so a new attribute or setting changes no existing hash. Never renumber a tag.

#include <bit>
#include <cmath>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "kernel/src/persist/state_hash.h"
#include "kernel/src/state/hash_bytes.h"
#include "kernel/src/state/world_data.h"
#include "layouts/src/bytes.h"

namespace fieldstep::detail {

static_assert(std::endian::native == std::endian::little);

enum class HashTag : std::uint64_t {
  Dt = 1,
  Substeps = 2,
  Gravity = 3,
  FieldSampling = 4,
  Integrator = 5,
  StableDrag = 6,
  TimeOrigin = 7,
  Ticks = 8,
  Sleep = 9,
  MaxSubsteps = 10,
  PeriodicSpace = 11,
  HeldSubsteps = 12,

  BuiltInField = 20,
  CustomField = 21,
  Volume = 22,
  FieldEnabled = 23,
  FieldGroups = 24,
  FieldStart = 25,
  FieldStop = 26,
  FieldWakes = 27,
  CellCenteredGrid = 28,
  FieldLoans = 29,
  Formula = 30,
  PairForce = 31,

  Bodies = 40,  // The attributes have 41 to 44, and those from kFirstAddedTag on.
  QueuedForce = 45,
  RestingForce = 46,
  OwnAttribute = 47,
  Births = 48,
  Radii = 49,
  Ids = 50,

  Rigid = 60,
  Asleep = 61,
  Center = 62,
  Moments = 63,
  PrincipalAxes = 64,
  AngularDamping = 65,
  RestTime = 66,
  QueuedTorque = 67,
  Target = 68,

  GravityField = 80,
  GravityOwner = 81,
  GravityGroups = 82,

  ContactSettings = 100,
  Particle = 101,
  Ccd = 102,
  Collider = 103,
  Disturbed = 104,
  Contact = 105,
  Emitter = 106,
  Mortal = 107,
  ContactSubsteps = 108,
  ContactTorque = 109,
  MoreOfEmitter = 110,
  DiesOnContact = 111,
  Sink = 112,

  Joint = 113,
  Manifold = 114,

  Character = 120,

  SoftBody = 130,
  Pin = 131,
  SoftHistory = 132,
  SoftForce = 133,
};

class Hasher {
 public:
  explicit Hasher(HashScope own) : scope(own) { XXH3_64bits_reset(&state_); }

  const HashScope scope;

  template <class... Values>
  void add(const Values&... values) {
    (addOne(values), ...);
  }

  template <class Value>
  void addUnlessDefault(HashTag tag, const Value& value, const Value& standard) {
    if (!(value == standard)) add(tag, value);
  }

  std::uint64_t finish() {
    flush();
    return XXH3_64bits_digest(&state_);
  }

 private:
  template <class Value>
  void addOne(const Value& value) {
    if constexpr (std::is_same_v<Value, Vec3>) {
      add(value.x, value.y, value.z);
    } else if constexpr (std::is_same_v<Value, Quat>) {
      add(value.x, value.y, value.z, value.w);
    } else if constexpr (std::is_same_v<Value, double>) {
      // A NaN's sign and payload differ between processors.
      addOne(std::isnan(value) ? 0x7FF8000000000000 : std::bit_cast<std::uint64_t>(value));
    } else {
      if (count_ == std::size(words_)) flush();
      words_[count_++] = static_cast<std::uint64_t>(value);
    }
  }

  void flush() {
    XXH3_64bits_update(&state_, words_, count_ * sizeof(words_[0]));
    count_ = 0;
  }

  XXH3_state_t state_{};
  std::uint64_t words_[512]{};
  std::size_t count_ = 0;
};

/// Bodies are hashed by their place in registration order, so that ids that were used up leave no
/// trace.
class Places {
 public:
  explicit Places(const BodyArena& bodies)
      : bodies_(bodies), rows_(bodies.inIdOrder() ? 0 : bodies.size()), places_(rows_.size()) {
    bodies.sortRowsById(rows_);
    for (std::uint32_t place = 0; place < rows_.size(); ++place) places_[rows_[place]] = place;
  }

  std::size_t rowAt(std::size_t place) const { return rows_.empty() ? place : rows_[place]; }
  /// One past the last for a body that is gone.
  std::size_t of(BodyHandle body) const {
    if (!bodies_.contains(body)) return bodies_.size();
    return rows_.empty() ? bodies_.rowOf(body) : places_[bodies_.rowOf(body)];
  }

 private:
  const BodyArena& bodies_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> places_;
};

/// Adds the hash of what `write` writes.
template <class Write>
void addWritten(Hasher& hash, ByteWriter& scratch, Write write) {
  scratch.bytes.clear();
  write(scratch);
  hash.add(hashBytes(scratch.bytes));
}

}  // namespace fieldstep::detail
