#include "kernel/src/state/soft_elements.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

namespace fieldstep::detail {
namespace {

/// Enough work for a thread.
constexpr std::size_t kLeastChunk = 2048;
/// So many particles stay in the first-level cache, while elements of each direction pass.
constexpr std::uint32_t kBlock = 128;
/// Fewer elements do not repay a batch of their own.
constexpr std::ptrdiff_t kFewestConsecutive = 3;

std::size_t constantCountOf(ElementKind kind) {
  switch (kind) {
    case ElementKind::Link: return LinkConstants::kCount;
    case ElementKind::Hinge: return HingeConstants::kCount;
    case ElementKind::Triangle: return TriangleConstants::kCount;
    default: return TetrahedronConstants::kCount;
  }
}

std::uint32_t lowestOf(const Element& element) { return element.ends.back(); }

/// Elements that are shifted copies of each other have the same.
std::array<std::uint32_t, 3> stencilOf(const Element& element) {
  const auto& [a, b, c, d] = element.ends;
  return {a - d, b - d, c - d};
}

/// Drops the rounding errors that set apart the like elements of a lattice.
double coarsened(double value) {
  constexpr std::uint64_t kDropped = 0x3FF;
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(value) + kDropped / 2) & ~kDropped);
}

class Batcher {
 public:
  explicit Batcher(SoftElements& target) : target_(target) {}

  /// The elements are of one run, and sorted by stencil and then by lowest particle.
  void addRun(std::span<const Element> elements) {
    std::vector<std::span<const Element>> rows;
    std::vector<Element> loose;
    for (auto first = elements.begin(); first != elements.end();) {
      auto last = first + 1;
      while (last != elements.end() && stencilOf(*last) == stencilOf(*first) &&
             lowestOf(*last) != lowestOf(last[-1]) &&
             lowestOf(*last) < lowestOf(*first) + kSoftLanes)
        ++last;
      if (last - first >= kFewestConsecutive) {
        rows.emplace_back(first, last);
        first = last;
      } else {
        loose.push_back(*first++);
      }
    }

    // A batch that follows its neighbour would have to wait for that one's stores.
    std::ranges::stable_sort(rows, {}, [](std::span<const Element> row) {
      const std::uint32_t lowest = lowestOf(row.front());
      return std::tuple(lowest / kBlock, stencilOf(row.front()), lowest / kSoftLanes % 2);
    });
    std::ranges::stable_sort(loose, {}, lowestOf);
    const auto begin = static_cast<std::uint32_t>(target_.batches.size());
    for (const std::span<const Element> row : rows) addBatch(row, true);
    const auto firstScattered = static_cast<std::uint32_t>(target_.batches.size());
    for (std::size_t first = 0; first < loose.size(); first += kSoftLanes)
      addBatch(std::span(loose).subspan(first, std::min(kSoftLanes, loose.size() - first)), false);
    target_.runs.push_back({elements.front().kind, elements.front().group, begin, firstScattered,
                            static_cast<std::uint32_t>(target_.batches.size())});
  }

 private:
  void addBatch(std::span<const Element> elements, bool areConsecutive) {
    const Element& first = elements.front();
    ElementBatch batch;
    std::ranges::copy(first.ends, batch.ends);
    if (!areConsecutive) {
      batch.ends[0] = static_cast<std::uint32_t>(target_.scatteredEnds.size());
      for (std::size_t end = 0; end < first.ends.size(); ++end) {
        for (std::size_t slot = 0; slot < kSoftLanes; ++slot)
          target_.scatteredEnds.push_back(elements[std::min(slot, elements.size() - 1)].ends[end]);
      }
    }

    const std::size_t count = constantCountOf(first.kind);
    std::vector<double> constants(count * kSoftLanes);
    for (std::size_t index = 0; index < elements.size(); ++index) {
      const std::size_t slot = areConsecutive ? lowestOf(elements[index]) - lowestOf(first) : index;
      batch.slots |= 1U << slot;
      for (std::size_t which = 0; which < count; ++which)
        constants[which * kSoftLanes + slot] = coarsened(elements[index].constants[which]);
    }
    const auto [known, isNew] = known_.try_emplace(constants, target_.constants.size());
    if (isNew)
      target_.constants.insert(target_.constants.end(), constants.begin(), constants.end());
    batch.constants = known->second;
    target_.batches.push_back(batch);
  }

  SoftElements& target_;
  std::map<std::vector<double>, std::uint32_t> known_;
};

}  // namespace

SoftElements::SoftElements(std::vector<Element> elements, std::size_t particles)
    : count(elements.size()) {
  std::size_t reach = 0;
  for (const Element& element : elements) {
    reach = std::max<std::size_t>(reach, stencilOf(element).front());
    averagesPressure |= element.kind == ElementKind::SolidTetrahedron;
  }
  chunkSize = std::max(kLeastChunk, (reach / kSoftLanes + 3) * kSoftLanes);

  const auto runOf = [&](const Element& element) {
    return std::tuple(lowestOf(element) / chunkSize, element.kind, element.group);
  };
  std::ranges::stable_sort(elements, {}, [&](const Element& element) {
    return std::tuple(runOf(element), stencilOf(element), lowestOf(element));
  });
  Batcher batcher(*this);
  auto first = elements.begin();
  for (std::size_t chunk = 0; chunk * chunkSize < particles; ++chunk) {
    firstRuns.push_back(static_cast<std::uint32_t>(runs.size()));
    while (first != elements.end() && lowestOf(*first) / chunkSize == chunk) {
      const auto last = std::find_if(first, elements.end(), [&](const Element& other) {
        return runOf(other) != runOf(*first);
      });
      batcher.addRun({first, last});
      first = last;
    }
  }
  firstRuns.push_back(static_cast<std::uint32_t>(runs.size()));
  if (particles <= kMostSideBySide) listSingles();
}

std::uint32_t SoftElements::endOf(const ElementRun& run, std::size_t batch, std::size_t slot,
                                  std::size_t end) const {
  return batch < run.firstScattered
             ? batches[batch].ends[end] + static_cast<std::uint32_t>(slot)
             : scatteredEnds[batches[batch].ends[0] + end * kSoftLanes + slot];
}

void SoftElements::listSingles() {
  singles.clear();
  for (ElementRun& run : runs) {
    run.firstSingle = static_cast<std::uint32_t>(singles.size());
    for (std::size_t batch = run.begin; batch != run.end; ++batch) {
      for (std::uint32_t slot = 0; slot < kSoftLanes; ++slot) {
        if ((batches[batch].slots >> slot & 1) == 0) continue;
        SingleElement& one = singles.emplace_back();
        one.constants = batches[batch].constants + slot;
        for (std::size_t end = 0; end < std::size(one.ends); ++end)
          one.ends[end] = static_cast<std::uint16_t>(endOf(run, batch, slot, end) * kSoftLanes);
      }
    }
    run.endOfSingles = static_cast<std::uint32_t>(singles.size());
  }
}

void SoftElements::cut(std::span<const Link> links) {
  std::vector<bool> isLowerEnd(chunkCount() * chunkSize);
  for (const Link& link : links) isLowerEnd[link[0]] = true;
  const auto isCut = [&](const ElementRun& run, std::size_t batch, std::uint32_t slot) {
    const auto endAt = [&](std::size_t end) { return endOf(run, batch, slot, end); };
    for (std::size_t low = 1; low < std::size(batches[batch].ends); ++low) {
      for (std::size_t high = 0; isLowerEnd[endAt(low)] && high < low; ++high) {
        if (std::ranges::binary_search(links, Link{endAt(low), endAt(high)})) return true;
      }
    }
    return false;
  };

  for (const ElementRun& run : runs) {
    const std::size_t size = constantCountOf(run.kind) * kSoftLanes;
    for (std::size_t index = run.begin; index != run.end; ++index) {
      ElementBatch& batch = batches[index];
      const std::uint8_t before = batch.slots;
      for (std::uint32_t slot = 0; slot < kSoftLanes; ++slot) {
        if ((before >> slot & 1) != 0 && isCut(run, index, slot)) batch.slots ^= 1U << slot;
      }
      if (batch.slots == before) continue;
      const std::size_t shared = std::exchange(batch.constants, constants.size());
      for (std::size_t at = 0; at < size; ++at)
        constants.push_back((batch.slots >> at % kSoftLanes & 1) != 0 ? constants[shared + at] : 0);
    }
  }
  if (!singles.empty()) listSingles();
}

}  // namespace fieldstep::detail
