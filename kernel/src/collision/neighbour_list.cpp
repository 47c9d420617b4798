#include "kernel/src/collision/neighbour_list.h"

#include <numeric>

#include "kernel/src/collision/swept_box.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// A smaller crowd is searched quickly enough.
constexpr std::size_t kLeastCrowd = 256;
/// As a share of its radius: the room that a sphere has, besides its way.
constexpr double kRoom = 0.2;
constexpr double kLongestSpan = 64;
/// A list that serves fewer searches has not repaid its building.
constexpr std::uint64_t kLeastSearches = 3;
constexpr int kLongestRest = 32;
/// One in so many may stray.
constexpr std::size_t kSpheresPerStray = 16;
/// Of one sphere. Past that the crowd is too dense to list.
constexpr std::size_t kMostNeighbours = 64;

Vec3 centerOf(std::span<const BallGrid::Sphere> spheres) {
  Vec3 sum;
  double count = 0;
  for (std::size_t index = 0; index < spheres.size(); index += sampleStride(spheres.size())) {
    sum += spheres[index].center;
    ++count;
  }
  return sum / count;
}

}  // namespace

void sortPairs(const OrderedOutput<MemberPair>& found, std::size_t members, const Workers& workers,
               Column<std::uint32_t>& firsts, Column<MemberPair>& sorted) {
  resizeAmply(firsts, members + 1);
  std::fill(firsts.begin(), firsts.end(), 0);
  found.forEach([&](const MemberPair& pair) { ++firsts[pair.a]; });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  resizeAmply(sorted, firsts.back());
  found.forEach([&](const MemberPair& pair) { sorted[--firsts[pair.a]] = pair; });
  workers.forEach(members, 20, [&](std::size_t a) {
    std::sort(sorted.data() + firsts[a], sorted.data() + firsts[a + 1],
              [](const MemberPair& one, const MemberPair& other) { return one.b < other.b; });
  });
}

NeighbourList::NeighbourList(std::pmr::memory_resource& memory)
    : berths_(memory),
      kinds_(memory),
      grid_(memory),
      neighbours_(memory),
      isStray_(memory),
      strays_(memory),
      straySpheres_(memory),
      strayGrid_(memory),
      strayPairs_(memory),
      firsts_(memory) {}

void NeighbourList::giveUp() {
  searches_ = 0;
  rest_ = std::exchange(nextRest_, std::min(2 * nextRest_, kLongestRest));
}

bool NeighbourList::isWorthTrying(const Crowd& crowd) {
  if (crowd.spheres.size() < kLeastCrowd) return false;
  if (rest_ == 0) return true;
  --rest_;
  return false;
}

bool NeighbourList::isWorthBuilding() {
  if (searches_ == 0) return true;
  if (searches_ < kLeastSearches) {
    giveUp();
    return false;
  }
  nextRest_ = 1;
  // Berths grow while they seldom overlap, and last about as long as they were made for.
  const bool maySpread =
      neighbours_.size() < berths_.size() / 4 && static_cast<double>(searches_) > span_ / 2;
  if (maySpread || neighbours_.size() > berths_.size())
    span_ = std::clamp(maySpread ? span_ * 4 : span_ / 2, 4.0, kLongestSpan);
  return true;
}

NeighbourList::Sphere NeighbourList::berthOf(const Sphere& sphere, Vec3 move) const {
  if (sphere.radius == 0) return {};
  const Vec3 halfway = move * (span_ / 2);
  const Sphere berth{sphere.center + halfway, (sphere.radius + lengthOf(halfway)) * (1 + kRoom)};
  return berth.radius < kInfinity ? berth : Sphere{};
}

bool NeighbourList::build(const Crowd& crowd, const Workers& workers) {
  kinds_.assign(crowd.kinds.begin(), crowd.kinds.end());
  center_ =
      crowd.drifts && !crowd.space.wraps ? std::optional(centerOf(crowd.spheres)) : std::nullopt;
  periods_ = crowd.space.periods;
  grid_.build(berths_, crowd.space, kinds_);
  const auto always = [](MemberPair) { return true; };
  if (!findPairsIn(grid_, kMostNeighbours, true, workers, always, found_) ||
      !follow(crowd, workers)) {
    span_ = 4;
    giveUp();
    return false;
  }
  sortPairs(found_, berths_.size(), workers, firsts_, neighbours_);
  searches_ = 1;
  return true;
}

bool NeighbourList::follow(const Crowd& crowd, const Workers& workers) {
  const std::size_t count = crowd.spheres.size();
  if (count != berths_.size() || periods_ != crowd.space.periods ||
      !std::equal(kinds_.begin(), kinds_.end(), crowd.kinds.begin(), crowd.kinds.end())) {
    return false;
  }
  const Vec3 shift = center_ ? centerOf(crowd.spheres) - *center_ : Vec3{};
  const double rounding = sumOfMagnitudes(shift) * 1e-12 + crowd.space.rounding();
  resizeAmply(isStray_, count);
  workers.forEach(count, 2, [&](std::size_t index) {
    const Sphere& sphere = crowd.spheres[index];
    const Vec3 offset = crowd.space.shortest(sphere.center - shift - berths_[index].center);
    const double room = berths_[index].radius - sphere.radius - rounding;
    isStray_[index] = sphere.radius != 0 && !(room > 0 && dot(offset, offset) < room * room);
  });

  strays_.clear();
  strays_.reserve(isStray_.capacity() / kSpheresPerStray + 1);
  for (auto stray = isStray_.begin();
       (stray = std::find(stray, isStray_.end(), 1)) != isStray_.end(); ++stray) {
    if (strays_.size() > count / kSpheresPerStray) return false;
    strays_.push_back(static_cast<std::uint32_t>(stray - isStray_.begin()));
  }
  return rounding < kInfinity && pairStrays(crowd, shift);
}

bool NeighbourList::pairStrays(const Crowd& crowd, Vec3 shift) {
  // All places are filled, so that a later search with more strays allocates nothing.
  straySpheres_.assign(strays_.capacity(), {});
  for (std::size_t index = 0; index < strays_.size(); ++index)
    straySpheres_[index] = crowd.spheres[strays_[index]];
  strayGrid_.build(straySpheres_, crowd.space);
  strayPairs_.clear();
  strayPairs_.reserve(kSpheresPerStray * strays_.capacity() + kMostNeighbours);
  const auto add = [&](std::uint32_t one, std::uint32_t other) {
    if (strayPairs_.size() == strayPairs_.capacity()) return false;
    strayPairs_.push_back({std::min(one, other), std::max(one, other)});
    return true;
  };
  for (const std::uint32_t one : strays_) {
    const Sphere& sphere = crowd.spheres[one];
    grid_.forEachNear({sphere.center - shift, sphere.radius + sumOfMagnitudes(shift) * 1e-12},
                      [&](std::uint32_t other) { return isStray_[other] != 0 || add(one, other); });
    strayGrid_.forEachNear(sphere, [&](std::uint32_t index) {
      return strays_[index] <= one || add(one, strays_[index]);
    });
  }
  return strayPairs_.size() < strayPairs_.capacity();
}

}  // namespace fieldstep::detail
