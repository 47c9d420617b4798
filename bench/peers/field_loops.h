#pragma once

// The built-in fields as a user would write them, sharing no code with the library.

#include <cstddef>
#include <memory>
#include <optional>

#include "fieldstep/force_field.h"

namespace fieldstep::bench {

class PlainField {
 public:
  virtual ~PlainField() = default;

  virtual void sample(const Vec3& position, const Vec3& velocity, double time, Vec3& out) const = 0;

  /// The same formula inlined in one loop, which the compiler vectorises.
  virtual void addInOneLoop(const double* positions, const double* velocities, std::size_t count,
                            double time, double* out) const = 0;
};

/// An axis or a normal must have length 1, turbulence's seed and a grid's scale must be 1, and a
/// volume must be a sphere with a falloff, around wind. A grid must outlive the field.
std::unique_ptr<PlainField> makePlainField(const FieldParameters& parameters,
                                           const std::optional<Volume>& volume = {});

void addByVirtualCalls(const PlainField& field, const double* positions, const double* velocities,
                       std::size_t count, double time, double* out);

/// hand::polynomial as a pure lambda, which is built with the same flags as its hand loop.
ForceField makePolynomialLambda();

/// The memory floor: adds `input`, or a constant if that is null, onto `out`.
void addArray(const double* input, std::size_t count, double* out);

/// The divider floor: one square root and one division for each of `count` bodies, within L1.
void rootAndDivide(std::size_t count);

}  // namespace fieldstep::bench
