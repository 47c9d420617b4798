#pragma once

#include <cstddef>
#include <memory>

#include "fieldstep/field_parameters.h"
#include "fieldstep/formula.h"

namespace fieldstep {

class CustomField;

namespace detail {
struct FieldData;
}

/// An immutable field: built in, a formula or custom, and perhaps confined to volumes. Copies are
/// cheap.
class ForceField {
 public:
  /// Throws InvalidArgument if a parameter breaks its rule.
  explicit ForceField(const FieldParameters& parameters);
  explicit ForceField(const FormulaParameters& formula);
  explicit ForceField(std::shared_ptr<const CustomField> custom);

  // Declared so that a move copies, and no field is ever left empty.
  ForceField(const ForceField&) = default;
  ForceField& operator=(const ForceField&) = default;

  /// The value for one body. The arguments are not checked. A formula takes it to have a mass
  /// of 1, no radius and an age of `time`, and throws if it reads an attribute.
  Vec3 sample(Vec3 position, Vec3 velocity, double time) const;

  /// Adds `sample` of each of `count` bodies onto `out`. The arrays are stride 3 and need no
  /// alignment; `out` must not overlap the others.
  void sampleAll(const double* positions, const double* velocities, std::size_t count, double time,
                 double* out) const;

  /// Newton-metres. Zero for built-in fields, and for any field in a volume.
  Vec3 sampleTorque(Vec3 position, Vec3 velocity, Vec3 angularVelocity, double time) const;

  /// Whether both are copies of one field, or wrap one CustomField.
  bool operator==(const ForceField& other) const;

 private:
  friend class FieldList;
  friend ForceField volumeField(const ForceField& inner, const Volume& volume);

  std::shared_ptr<const detail::FieldData> data_;
};

ForceField uniformGravityField(Vec3 acceleration = UniformParameters{}.acceleration);
ForceField dragField(double coefficient);
ForceField windField(Vec3 wind, double coefficient);
ForceField radialField(Vec3 center, double strength,
                       double minDistance = RadialParameters{}.minDistance);
ForceField vortexField(Vec3 center, Vec3 axis, double strength,
                       double minDistance = VortexParameters{}.minDistance);
ForceField turbulenceField(const TurbulenceParameters& parameters);
ForceField quadraticDragField(double coefficient, Vec3 wind = {});
ForceField springField(Vec3 center, double stiffness, double restLength = 0);
ForceField magneticField(Vec3 field, double charge = 1);
ForceField buoyancyField(const BuoyancyParameters& parameters);
ForceField explosionField(const ExplosionParameters& parameters);
ForceField gridField(const VectorGrid& grid, double scale = 1);
ForceField gridWindField(const VectorGrid& grid, double coefficient, double scale = 1);
ForceField gridMagneticField(const VectorGrid& grid, double charge = 1, double scale = 1);
ForceField formulaField(const FormulaParameters& formula);
/// Langevin's: drag, and the noise that goes with it. It is a formula's wind that stands still.
ForceField thermalField(const Expression& kt, const Expression& coefficient,
                        std::uint64_t seed = 0);

/// `inner`, confined to `volume`. Volumes nest.
ForceField volumeField(const ForceField& inner, const Volume& volume);

}  // namespace fieldstep
