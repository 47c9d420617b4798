#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fieldstep/body.h"

namespace fieldstep {

using PairForceHandle = Handle<struct PairForceTag>;

/// docs/pair-forces.md gives each one's law. Gravity and Coulomb have no cutoff.
enum class PairKind { LennardJones, Gravity, Coulomb, Flock, Formula };

inline constexpr double kGravitationalConstant = 6.6743e-11;  ///< N m^2 / kg^2
inline constexpr double kCoulombConstant = 8.9875517862e9;    ///< N m^2 / C^2

/// A force between dynamic bodies. Every number must be finite, and what is not for its kind must
/// be left at its default.
struct PairForce {
  PairKind kind = PairKind::LennardJones;

  // Lennard-Jones.
  double epsilon = 1;  ///< J, >= 0: the depth of the well
  double sigma = 1;    ///< m, > 0: where the potential is 0

  /// m, > 0. Only nearer pairs act. For Lennard-Jones, 0 stands for 2.5 sigma.
  double cutoff = 0;
  /// Whether a Lennard-Jones energy counts from its value at the cutoff. It changes no force.
  bool shifted = false;

  // Gravity, on masses, and Coulomb, on the attribute "charge".
  std::optional<double> constant{};  ///< If it is not given, the one of nature.
  double softening = 0;              ///< m, >= 0
  double openingAngle = 0.5;         ///< From 0, for direct sums at any count, to 1.

  // A flock. Each is >= 0.
  double separation = 0;  ///< m/s^2, away from a neighbour at no distance
  double alignment = 0;   ///< 1/s, toward the neighbours' mean velocity
  double cohesion = 0;    ///< 1/s^2, toward their centre

  // A formula.
  std::string force{};  ///< N, of the distance r and more. Positive repels.
  std::map<std::string, double, std::less<>> constants{};
  std::uint64_t seed = 0;  ///< Of its `noise`.

  /// It acts between a body in any of `groups` and a body in any of `otherGroups`, both ways.
  std::uint32_t groups = kAllGroups;
  std::uint32_t otherGroups = 0;  ///< 0 stands for `groups`.
  bool enabled = true;

  friend bool operator==(const PairForce&, const PairForce&) = default;
};

/// Sums over all the pairs of all a world's pair forces.
struct PairTotals {
  double energy = 0;  ///< J
  double virial = 0;  ///< J: each pair's repulsion times its distance
};

/// Row i's neighbours are `rows[starts[i]]` up to `rows[starts[i + 1]]`, in registration order.
struct Neighbours {
  std::vector<std::uint64_t> starts;  ///< One more than the world has rows.
  std::vector<std::uint32_t> rows;
};

}  // namespace fieldstep
