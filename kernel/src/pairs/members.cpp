#include "kernel/src/pairs/members.h"

#include "kernel/src/motion/simd/wrapping.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// m. Cubes of such distances are still finite.
constexpr double kFarAway = 1e100;
constexpr std::size_t kMostMembers = std::size_t{1} << (32 - kImageBits);
constexpr std::size_t kSampledMembers = 64;
constexpr double kWorkPerSite = 3;

bool isNear(Vec3 v) {
  return std::abs(v.x) + std::abs(v.y) + std::abs(v.z) < kFarAway;  // False of NaN.
}

std::span<const std::uint32_t> groupsOf(const PairSampling& sampling) {
  const LazyColumn<std::uint32_t>& groups = sampling.bodies.groups();
  return groups.varies() ? std::span(groups.data(), sampling.rows())
                         : std::span(&groups.shared(), 1);
}

template <class ValueAt>
Vec3 meanOfSample(std::size_t count, ValueAt valueAt) {
  const std::size_t taken = std::min(count, kSampledMembers);
  Vec3 sum;
  for (std::size_t at = 0; at < taken; ++at) {
    if (const Vec3 value = valueAt(at * count / taken); isNear(value)) sum += value;
  }
  return sum / static_cast<double>(taken);
}

}  // namespace

ExactPeriods::ExactPeriods(const PeriodicBox& box) : space(PeriodicSpace::of(box)) {
  for (const auto axis : kAxes) {
    if (space.periods.*axis == 0) continue;
    // No image that a search uses is three periods from the corner.
    int exponent = 0;
    std::frexp(1.5 * space.periods.*axis, &exponent);
    rounders_.*axis = std::ldexp(1.0, exponent);
    periods.*axis = (space.periods.*axis + rounders_.*axis) - rounders_.*axis;
  }
}

inline Vec3 ExactPeriods::siteOf(Vec3 position, std::uint32_t rank) const {
  if (!isNear(position)) [[unlikely]] {
    const double own = kFarAway * (1 + rank * 0x1p-27);
    return {own, own, own};
  }
  if (!space.wraps) return position;
  scalar::Real3 inside = scalar::spread(position);
  scalar::wrap(inside, space);
  return ((Vec3{inside.x, inside.y, inside.z} - space.min) + rounders_) - rounders_;
}

inline Vec3 ExactPeriods::imageNear(Vec3 site, Vec3 home) const {
  if (!space.wraps) return site;
  const auto along = [](double own, double other, double period) {
    const double way = own - other;
    return 2 * std::abs(way) <= period ? own : own - std::copysign(period, way);
  };
  return {along(site.x, home.x, periods.x), along(site.y, home.y, periods.y),
          along(site.z, home.z, periods.z)};
}

Members::Members(std::pmr::memory_resource& memory)
    : ids_(memory),
      groups_(memory),
      rowsByRank_(memory),
      places_(memory),
      tree_(memory),
      points_(memory),
      rows_(memory),
      sites_(memory),
      motions_(memory),
      numbers_(memory) {}

bool Members::isCurrent(const PairSampling& sampling, GroupChoice choice) const {
  const std::span<const std::uint32_t> groups = groupsOf(sampling);
  return choice == choice_ && ids_.size() == sampling.rows() && groups_.size() == groups.size() &&
         std::equal(ids_.begin(), ids_.end(), sampling.bodies.ids()) &&
         std::equal(groups_.begin(), groups_.end(), groups.begin());
}

bool Members::enlist(const PairSampling& sampling, GroupChoice choice) {
  if (isCurrent(sampling, choice)) return false;
  const BodyArena& bodies = sampling.bodies;
  choice_ = {};  // In case memory runs out.
  rowsByRank_.clear();
  rowsByRank_.reserve(ampleCapacity(rowsByRank_, sampling.rows()));
  for (std::uint32_t row = 0; row < sampling.rows(); ++row) {
    if (choice.takes(bodies.groups()[row]) && (row < bodies.awakeCount() || bodies.isAsleep(row)))
      rowsByRank_.push_back(row);
  }
  if (rowsByRank_.size() > kMostMembers) {
    throw ParameterError("groups", "hold " + std::to_string(rowsByRank_.size()) +
                                       " bodies, but pairs are found among no more than " +
                                       std::to_string(kMostMembers));
  }
  if (!bodies.inIdOrder()) bodies.sortById(rowsByRank_);

  const std::span<const std::uint32_t> groups = groupsOf(sampling);
  resizeAmply(ids_, sampling.rows());
  resizeAmply(groups_, groups.size());
  resizeAmply(places_, sampling.rows());
  resizeAmply(points_, rowsByRank_.size());
  resizeAmply(rows_, paddedSize());
  resizeAmply(sites_, paddedSize());
  std::copy_n(bodies.ids(), sampling.rows(), ids_.begin());
  std::ranges::copy(groups, groups_.begin());
  std::ranges::fill(places_, kNoPlace);
  orderByRank();
  choice_ = choice;
  return true;
}

void Members::orderByRank() {
  for (std::uint32_t rank = 0; rank < size(); ++rank) points_[rank] = {{}, rank, rowsByRank_[rank]};
  isByRank_ = true;
}

void Members::sortByRank(const PairSampling& sampling) {
  if (!isByRank_) orderByRank();
  readHomes(sampling);
  notePlaces(sampling.workers);
}

void Members::sortIntoTree(const PairSampling& sampling) {
  isByRank_ = false;
  readHomes(sampling);
  tree_.build(points_, sampling.workers);
  notePlaces(sampling.workers);
}

void Members::readHomes(const PairSampling& sampling) {
  sampling.workers.forEach(size(), kWorkPerSite, [&](std::size_t place) {
    TreePoint& point = points_[place];
    point.position = sampling.space.siteOf(sampling.positions[point.row], point.rank);
  });
}

void Members::notePlaces(const Workers& workers) {
  workers.forEach(size(), kWorkPerSite, [&](std::size_t place) {
    const auto& [home, rank, row] = points_[place];
    rows_[place] = row;
    places_[row] = static_cast<std::uint32_t>(place);
    sites_[place] = {home.x, home.y, home.z, 0};
  });
  padSites();
}

void Members::padSites() {
  for (std::size_t spare = size(); spare < paddedSize(); ++spare) {
    rows_[spare] = rows_[size() - 1];
    sites_[spare] = sites_[size() - 1];
  }
}

Members::Ways Members::followSites(const PairSampling& sampling, Vec3 drift, Vec3 lastDrift) {
  std::mutex mutex;
  Ways squares;
  sampling.workers.forShares(size(), kWorkPerSite, [&](std::size_t begin, std::size_t end) {
    // Copies, which no store can alias.
    const ExactPeriods space = sampling.space;
    const Vec3View positions = sampling.positions;
    const TreePoint* const points = points_.data();
    Site* const sites = sites_.data();
    const Vec3 fromHome = drift;
    const Vec3 fromLastSite = drift - lastDrift;
    Ways own;
    for (std::size_t place = begin; place < end; ++place) {
      __builtin_prefetch(positions.begin() + points[std::min(place + kFetchAhead, end - 1)].row);
      const auto& [home, rank, row] = points[place];
      const Vec3 site = space.imageNear(space.siteOf(positions[row], rank), home);
      const Vec3 way = (site - home) - fromHome;
      const Vec3 step =
          (site - Vec3{sites[place].x, sites[place].y, sites[place].z}) - fromLastSite;
      own = {std::max(own.fromHome, dot(way, way)), std::max(own.fromLastSite, dot(step, step))};
      sites[place] = {site.x, site.y, site.z, 0};
    }
    const std::scoped_lock lock(mutex);
    squares = {std::max(squares.fromHome, own.fromHome),
               std::max(squares.fromLastSite, own.fromLastSite)};
  });
  padSites();
  return {std::sqrt(squares.fromHome), std::sqrt(squares.fromLastSite)};
}

void Members::readNumbers(const PairSampling& sampling, std::span<const Attribute> numbers) {
  resizeAmply(numbers_, numbers.size() * paddedSize());
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const Attribute number = numbers[index];
    double* const column = numbers_.data() + index * paddedSize();
    sampling.workers.forEach(paddedSize(), 1, [&, number, column, index](std::size_t place) {
      column[place] = number.perRow != nullptr ? number.perRow[rows_[place]] : number.shared;
      // A body that is not finite has no strength.
      if (index == 0 && sites_[place].x < kFarAway) sites_[place].w = column[place];
    });
  }
}

void Members::readMotions(const PairSampling& sampling) {
  const BodyArena& bodies = sampling.bodies;
  resizeAmply(motions_, paddedSize());
  sampling.workers.forEach(paddedSize(), 2, [&](std::size_t place) {
    const Vec3 velocity = bodies.velocities()[rows_[place]];
    motions_[place] = {velocity.x, velocity.y, velocity.z,
                       static_cast<double>(bodies.ids()[rows_[place]])};
  });
}

Vec3 Members::drift(const PairSampling& sampling) const {
  return meanOfSample(size(), [&](std::size_t place) {
    const auto& [home, rank, row] = points_[place];
    const ExactPeriods& space = sampling.space;
    return space.imageNear(space.siteOf(sampling.positions[row], rank), home) - home;
  });
}

Vec3 Members::velocity(const BodyArena& bodies) const {
  return meanOfSample(size(),
                      [&](std::size_t rank) { return bodies.velocities()[rowsByRank_[rank]]; });
}

double Members::agitation(const BodyArena& bodies) const {
  const Vec3 mean = velocity(bodies);
  const auto energyOf = [&](std::size_t rank) {
    const Vec3 own = bodies.velocities()[rowsByRank_[rank]] - mean;
    return Vec3{bodies.masses()[rowsByRank_[rank]] * dot(own, own) / 2, 0, 0};
  };
  return meanOfSample(size(), energyOf).x;
}

MemberColumns Members::columns() const {
  return {sites_.data(), motions_.data(), numbers_.data(), rows_.data(), size(), paddedSize()};
}

}  // namespace fieldstep::detail
