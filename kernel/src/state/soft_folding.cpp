#include "kernel/src/state/soft_folding.h"

#include <algorithm>
#include <limits>

#include "kernel/src/state/soft_topology.h"

namespace fieldstep::detail {
namespace {

// As multiples of the time for a StripLink.
constexpr std::size_t kCostOfBatch = 3;
constexpr std::size_t kCostOfSeamBatch = 5;

/// Sorts the links of one colour into those of the strips and the seams.
class ColourFolder {
 public:
  explicit ColourFolder(Folding& folding) : folding_(folding), linkAt_(folding.stripSize, kNone) {}

  void add(std::size_t first, std::size_t second, double rest) {
    const std::uint32_t a = folding_.offsets[first];
    const std::uint32_t b = folding_.offsets[second];
    const std::uint32_t strip = a % kWideNodeDoubles;
    StripLink* link = strip == b % kWideNodeDoubles ? stripLink(a - strip, b - strip) : nullptr;
    if (link != nullptr) {
      link->rest[strip] = rest;
      return;
    }
    const std::size_t lane = seamCount_++ % kSoftLanes;
    if (lane == 0) folding_.seams.push_back(LinkBatch::spare(folding_.offsets.back()));
    folding_.seams.back().ends[0][lane] = a;
    folding_.seams.back().ends[1][lane] = b;
    folding_.seams.back().rest[lane] = rest;
  }

 private:
  static constexpr std::size_t kNone = ~std::size_t{0};

  /// The StripLink between two nodes. Null if a different one in this colour uses either node,
  /// since threads would then write the same memory.
  StripLink* stripLink(std::uint32_t a, std::uint32_t b) {
    std::size_t& atA = linkAt_[a / kWideNodeDoubles];
    std::size_t& atB = linkAt_[b / kWideNodeDoubles];
    if (atA == kNone && atB == kNone) {
      atA = atB = folding_.stripLinks.size();
      folding_.stripLinks.push_back({{a, b}});
      std::fill_n(folding_.stripLinks.back().rest, kSoftLanes,
                  std::numeric_limits<double>::quiet_NaN());
    }
    return atA == atB && folding_.stripLinks[atA].ends[0] == a ? &folding_.stripLinks[atA]
                                                               : nullptr;
  }

  Folding& folding_;
  std::vector<std::size_t> linkAt_;  // By node of a strip.
  std::size_t seamCount_ = 0;
};

}  // namespace

std::optional<Folding> Folding::of(const SoftTopology& shape) {
  if (shape.period == 0) return std::nullopt;
  const std::size_t particles = shape.points.size();
  const std::size_t periodsInAll = shape.period * kSoftLanes;
  Folding folding{.stripSize = (particles + periodsInAll - 1) / periodsInAll * shape.period};
  if (folding.stripSize >= particles) return std::nullopt;
  for (std::size_t index = 0; index < particles; ++index) {
    folding.offsets.push_back(static_cast<std::uint32_t>(
        index % folding.stripSize * kWideNodeDoubles + index / folding.stripSize));
  }
  folding.offsets.push_back(static_cast<std::uint32_t>(folding.stripSize * kWideNodeDoubles));

  for (const SoftTopology::Colour& colour : shape.colours) {
    ColourFolder folder(folding);
    for (std::size_t slot = colour.begin * kSoftLanes; slot < colour.end * kSoftLanes; ++slot) {
      const auto& [ends, rest] = shape.linkBatches[slot / kSoftLanes];
      const std::size_t lane = slot % kSoftLanes;
      if (ends[0][lane] == ends[1][lane]) break;  // The rest are spare.
      folder.add(ends[0][lane] / kNodeDoubles, ends[1][lane] / kNodeDoubles, rest[lane]);
    }
    folding.colours.push_back({folding.stripLinks.size(), folding.seams.size()});
  }
  const std::size_t cost = folding.stripLinks.size() + folding.seams.size() * kCostOfSeamBatch;
  if (cost >= shape.linkBatches.size() * kCostOfBatch) return std::nullopt;
  return folding;
}

}  // namespace fieldstep::detail
