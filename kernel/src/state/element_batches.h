#pragma once

// A soft shape's elements, as plain data that the per-ISA kernels read.

#include <cstddef>
#include <cstdint>

namespace fieldstep::detail {

/// The same on every ISA, so that nothing depends on the lane count.
inline constexpr std::size_t kSoftLanes = 8;

/// The elements of one group are stiffened and softened together. A material has no shear or volume
/// group. kFlex has no stiffness: its hinges only damp the folding of rope and cloth.
using StiffnessGroup = std::uint8_t;
inline constexpr StiffnessGroup kStretch = 0;
inline constexpr StiffnessGroup kShear = 1;
inline constexpr StiffnessGroup kBend = 2;
inline constexpr StiffnessGroup kVolume = 3;
inline constexpr StiffnessGroup kFlex = 4;
inline constexpr std::size_t kStiffnessGroups = 5;

enum class ElementKind : std::uint8_t { Link, Hinge, Triangle, Tetrahedron, SolidTetrahedron };

// Each kind's constants. They are all 0 in a slot that has no element.

/// A spring and a dashpot. A solid's springs have no rest length, and its tetrahedra oppose them.
struct LinkConstants {
  static constexpr std::size_t kRest = 0;
  static constexpr std::size_t kStiffness = 1;
  static constexpr std::size_t kViscosity = 2;
  static constexpr std::size_t kInverseLength = 3;
  static constexpr std::size_t kCount = 4;
};
/// It bends by the length of a weighted sum of its ends (Bergou and others, 2006).
struct HingeConstants {
  static constexpr std::size_t kWeights = 0;
  static constexpr std::size_t kRest = 4;
  static constexpr std::size_t kCount = 5;
};
/// A membrane of the stable neo-Hookean material of Smith, de Goes and Kim (2018).
struct TriangleConstants {
  static constexpr std::size_t kMetric = 0;
  static constexpr std::size_t kRestVolume = 3;
  static constexpr std::size_t kInverseVolume = 4;
  static constexpr std::size_t kInverseArea2 = 5;
  static constexpr std::size_t kBulk = 6;
  static constexpr std::size_t kCount = 7;
};
/// Volumes are six times themselves, and have the sign of the corners' order. A solid's pressure is
/// averaged over the tetrahedra at each corner, so that rubber does not lock.
struct TetrahedronConstants {
  static constexpr std::size_t kRest = 0;
  static constexpr std::size_t kInverseRest = 1;
  static constexpr std::size_t kInverseLeverage = 2;  ///< Of its gradients' summed squares.
  static constexpr std::size_t kStiffness = 3;
  static constexpr std::size_t kBias = 4;
  static constexpr std::size_t kBulkAtCorners = 5;
  static constexpr std::size_t kCount = 9;
};

/// Up to kSoftLanes elements. Each one's ends fall from the first to the last, so adding their
/// forces end by end gives the bits of adding them element by element.
struct ElementBatch {
  /// In a row, those of slot 0: each further slot's are the next particles. In a scattered batch,
  /// the first says where they are listed, kSoftLanes for each end.
  std::uint32_t ends[4]{};
  std::uint32_t constants = 0;  ///< Where they are: kSoftLanes of each. Batches may share them.
  std::uint8_t slots = 0;       ///< A bit for each that has an element.
};

/// One element, for bodies that lie side by side.
struct SingleElement {
  std::uint16_t ends[4]{};      ///< Times kSoftLanes.
  std::uint32_t constants = 0;  ///< Where its first is. Modulo kSoftLanes, that is its slot.
};

/// Elements of one kind and group.
struct ElementRun {
  ElementKind kind = ElementKind::Link;
  StiffnessGroup group = kStretch;
  // Its batches: rows, and then scattered ones.
  std::uint32_t begin = 0;
  std::uint32_t firstScattered = 0;
  std::uint32_t end = 0;
  // The same elements in the same order, one by one.
  std::uint32_t firstSingle = 0;
  std::uint32_t endOfSingles = 0;
};

}  // namespace fieldstep::detail
