#pragma once

// What a field list does to one body, for the loads that the vectorised sum leaves out: torques,
// and anything on a sleeper. Call these in the standard floating-point mode.

#include "fields/src/field_entries.h"

namespace fieldstep::detail {

class BodyArena;

struct SampledBody {
  Vec3 position;
  Vec3 velocity;
  Vec3 angularVelocity;
  double mass = 0;  ///< 0 if unknown, which leaves out the entries that need it.
  std::uint32_t groups = kAllGroups;
  /// Where formulas find the rest of it, and custom fields its id. It may have none.
  const BodyArena* arena = nullptr;
  std::size_t row = 0;
};

struct Load {
  Vec3 force;
  Vec3 torque;
  bool isHeated = false;  ///< Thermal noise acts as well.

  /// NaN is not zero.
  bool isZero() const { return force == Vec3{} && torque == Vec3{} && !isHeated; }
};

/// What some entry of a list has, for samplings from `time` to `until`.
struct ListTraits {
  ListTraits(const FieldEntries& entries, double time, double until);

  bool torque = false;
  bool wakesSleepers = false;
  bool willWakeSleepers = false;  ///< Then or later.
  bool impure = false;
};

/// Within its volumes, whatever its groups, times and units.
Vec3 sampleOnce(const FieldOp& op, const SampledBody& body, double time);

/// J, in the entries that act at that time, have a potential, and are confined to no volume.
double potentialEnergyOf(const SampledBody& body, const FieldEntries& entries, double time);

Vec3 torqueOn(const SampledBody& body, const FieldEntries& entries, double time);

/// The sum of the entries that wake sleepers. Each is sampled at `from` or, if it starts before
/// `until`, at its start.
Load wakingLoadOn(const SampledBody& body, const FieldEntries& entries, double from, double until);

}  // namespace fieldstep::detail
