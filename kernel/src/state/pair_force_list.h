#pragma once

// A world's pair forces, and the one description of their parameters. Call these in the standard
// floating-point mode.

#include <memory>
#include <vector>

#include "fields/src/expressions/pair_formula.h"
#include "fields/src/field_op.h"
#include "fieldstep/pair_force.h"
#include "fieldstep/world_settings.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// As scenes have them, by PairKind.
inline constexpr std::string_view kPairKindNames[] = {"lennard_jones", "gravity", "coulomb",
                                                      "flock", "formula"};
inline constexpr std::string_view kChargeAttribute = "charge";

inline bool isLongRange(PairKind kind) {
  return kind == PairKind::Gravity || kind == PairKind::Coulomb;
}

/// Calls `visit(name, member, isUsed, need)` for each parameter of any kind, in the order in which
/// they are stored. The last two are for `kind`. The `need` is Optional or RequiredInScenes.
template <class Visit>
void forEachPairParameter(PairKind kind, Visit visit) {
  using enum PairKind;
  constexpr Need kOptional = Need::Optional;
  constexpr Need kRequired = Need::RequiredInScenes;
  visit("epsilon", &PairForce::epsilon, kind == LennardJones, kRequired);
  visit("sigma", &PairForce::sigma, kind == LennardJones, kRequired);
  visit("cutoff", &PairForce::cutoff, !isLongRange(kind),
        kind == LennardJones ? kOptional : kRequired);
  visit("shifted", &PairForce::shifted, kind == LennardJones, kOptional);
  visit("constant", &PairForce::constant, isLongRange(kind), kOptional);
  visit("softening", &PairForce::softening, isLongRange(kind), kOptional);
  visit("openingAngle", &PairForce::openingAngle, isLongRange(kind), kOptional);
  visit("separation", &PairForce::separation, kind == Flock, kOptional);
  visit("alignment", &PairForce::alignment, kind == Flock, kOptional);
  visit("cohesion", &PairForce::cohesion, kind == Flock, kOptional);
  visit("force", &PairForce::force, kind == Formula, kRequired);
  visit("constants", &PairForce::constants, kind == Formula, kOptional);
  visit("seed", &PairForce::seed, kind == Formula, kOptional);
}

// These throw ParameterError.
void checkRange(const char* key, double length);
void checkCutoffFits(const char* key, double cutoff, const PeriodicBox& box);

/// A PairForce that has been checked. It is immutable, so worlds and snapshots share it.
struct PairLaw {
  /// Throws ParameterError. It takes over the formula of `before`, if only constants differ.
  explicit PairLaw(PairForce given, const PairLaw* before = nullptr);

  /// Throws ParameterError for one of those keys, unless it can act in that space.
  void checkWraps(const PeriodicBox& box, const char* kindKey, const char* cutoffKey) const;
  /// What it reads of each body. Gravity and Coulomb read one number, and a flock the mass.
  std::span<const std::string> numbers() const;
  // These throw ParameterError if the bodies lack one of those.
  void checkBodies(const BodyArena& bodies) const;
  Attribute columnOf(std::size_t number, const BodyArena& bodies) const;
  /// For messages.
  std::string description() const;

  const PairForce definition;
  double cutoff = 0;  ///< m. 0 for long range.
  std::uint32_t otherGroups = 0;
  std::shared_ptr<const PairFormula> formula;
  std::vector<double> constants;  ///< In the order of their names.
};

struct PairForceList {
  struct Entry {
    std::shared_ptr<const PairLaw> law;
    std::uint32_t slot = 0;
  };

  std::vector<Entry> inOrder;
  SlotTable slots{defaultArenaMemory()};

  std::size_t indexOf(PairForceHandle force) const { return slots.rowOf(force, "pair force"); }
  PairForceHandle handleAt(std::size_t index) const {
    return slots.handleAt<PairForceHandle>(inOrder[index].slot);
  }
  /// Those on which any acts.
  std::uint32_t activeGroups() const;
  void checkWraps(const PeriodicBox& box) const;
  void checkBodies(const BodyArena& bodies) const;

  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const PairForceList& other);
  void write(ByteWriter& out) const;
  void read(ByteReader& in);
};

void writePairForce(ByteWriter& out, const PairForce& force);

}  // namespace fieldstep::detail
