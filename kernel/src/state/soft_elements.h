#pragma once

#include <array>
#include <span>
#include <vector>

#include "fieldstep/soft_shape.h"
#include "kernel/src/state/element_batches.h"

namespace fieldstep::detail {

/// One element, before it is laid out.
struct Element {
  ElementKind kind = ElementKind::Link;
  StiffnessGroup group = kStretch;
  std::array<std::uint32_t, 4> ends{};  ///< Falling. Those that it lacks repeat the last.
  std::array<double, TetrahedronConstants::kCount> constants{};
};

/// A soft shape's elements, in the order in which their forces are summed.
struct SoftElements {
  /// The nodes of kSoftLanes bodies with so many particles still fit in a second-level cache.
  static constexpr std::size_t kMostSideBySide = 1024;

  SoftElements() = default;
  SoftElements(std::vector<Element> elements, std::size_t particles);

  /// Takes out each element that has both ends of one of those links. They must be sorted, with
  /// the lower end first.
  void cut(std::span<const Link> links);

  std::size_t chunkCount() const { return firstRuns.size() - 1; }

  /// An element belongs to the chunk of its lowest particle, and reaches no further than the next.
  /// So threads can take all the even chunks at once, and then the odd ones.
  std::size_t chunkSize = 0;
  std::vector<std::uint32_t> firstRuns;  ///< By chunk, and one more.
  std::vector<ElementRun> runs;
  std::vector<ElementBatch> batches;
  std::vector<std::uint32_t> scatteredEnds;
  std::vector<SingleElement> singles;  ///< Empty if it is too large to lie side by side.
  std::vector<double> constants;
  std::size_t count = 0;  ///< Of the elements.
  bool averagesPressure = false;

 private:
  std::uint32_t endOf(const ElementRun& run, std::size_t batch, std::size_t slot,
                      std::size_t end) const;
  void listSingles();
};

}  // namespace fieldstep::detail
