#include "kernel/src/solids/strained_islands.h"

namespace fieldstep::detail {
namespace {

/// With more links for each member, besides a few, an island is too dense to be worth analysing.
constexpr std::uint32_t kLinksPerMember = 3;
constexpr std::uint32_t kSpareLinks = 40;
/// With more contacts that can roll or slip, it is a heap, in which Newton's method seldom settles.
constexpr std::uint32_t kMembersPerLooseLink = 16;
constexpr std::uint32_t kSpareLooseLinks = 3;

constexpr double kWorkPerItem = 2000;
/// Each has its own scratch.
constexpr std::size_t kMostNewtons = 16;

}  // namespace

StrainedIslands::StrainedIslands(const SolverBodies& solverBodies, JointBatches& joints,
                                 ManifoldBatches& pairs, ManifoldBatches& surfaces,
                                 std::pmr::memory_resource& memory)
    : solverBodies_(solverBodies),
      joints_(joints),
      pairs_(pairs),
      surfaces_(surfaces),
      islands_(memory),
      items_(memory),
      strained_(memory),
      placeOf_(memory) {}

const Colouring::Seat& StrainedIslands::seatOf(const Item& item) const {
  return (item.manifolds != nullptr ? item.manifolds->seats() : joints_.seats())[item.index];
}

/// Calls `visit(item, its first line, its other)`. The first is a member's.
template <class Visit>
void StrainedIslands::forEachItem(Visit visit) const {
  for (ManifoldBatches* manifolds : {static_cast<ManifoldBatches*>(nullptr), &pairs_, &surfaces_}) {
    const auto seats = manifolds != nullptr ? manifolds->seats() : joints_.seats();
    for (std::uint32_t index = 0; index < seats.size(); ++index) {
      const auto [first, other] = std::minmax(seats[index].a, seats[index].b);
      visit(Item{manifolds, index}, first, other);
    }
  }
}

void StrainedIslands::list(const Islands& islands) {
  islands_.clear();
  resizeAmply(islands_, islands.count());
  resizeAmply(placeOf_, solverBodies_.size());
  std::ranges::fill(placeOf_, 0);
  forEachItem([&](const Item& item, std::uint32_t first, std::uint32_t other) {
    Island& island = islands_[islands.of(first)];
    ++island.itemCount;
    island.members += 1 - std::exchange(placeOf_[first], 1);
    if (other >= solverBodies_.size()) return;
    island.members += 1 - std::exchange(placeOf_[other], 1);
    ++island.links;
    if (item.manifolds != nullptr && item.manifolds->hasPoints(item.index) &&
        !item.manifolds->isStacked(item.index))
      ++island.looseLinks;
  });
  std::uint32_t count = 0;
  for (Island& island : islands_) {
    island.isDense = island.links > island.members * kLinksPerMember + kSpareLinks ||
                     island.looseLinks > island.members / kMembersPerLooseLink + kSpareLooseLinks;
    island.firstItem = count;
    count += island.isDense ? 0 : island.itemCount;
    island.itemCount = 0;
  }
  resizeAmply(items_, count);
  if (count == 0) return;
  forEachItem([&](const Item& item, std::uint32_t first, std::uint32_t) {
    Island& island = islands_[islands.of(first)];
    if (!island.isDense) items_[island.firstItem + island.itemCount++] = item;
  });
}

void StrainedIslands::solve(const SolidLines& lines, const Islands& islands,
                            const Workers& workers) {
  strained_.clear();
  double work = 0;
  const auto note = [&](BatchSlot, std::uint32_t a, std::uint32_t b) {
    if (!std::exchange(isListed_, true)) list(islands);
    const std::uint32_t index = islands.of(std::min(a, b));
    Island& island = islands_[index];
    if (island.isDense || std::exchange(island.isStrained, true)) return;
    strained_.push_back(index);
    work += island.itemCount * kWorkPerItem;
  };
  joints_.forEachWith(&JointFlags::strained, note);
  for (const ManifoldBatches* manifolds : {&pairs_, &surfaces_}) {
    manifolds->forEachWith(&ManifoldFlags::strained, note);
    manifolds->forEachWith(&ManifoldFlags::bouncing, note);
  }
  const std::size_t shares =
      std::min({Workers::tasksFor(work) + 1, strained_.size(), kMostNewtons});
  newtons_.run(workers, shares, work, [&](std::size_t share, std::size_t, IslandNewton& newton) {
    for (std::size_t at = share; at < strained_.size(); at += shares)
      solve(lines, islands_[strained_[at]], newton);
  });
}

void StrainedIslands::solve(const SolidLines& lines, Island& island, IslandNewton& newton) {
  island.isStrained = false;
  const std::span<const Item> items(items_.data() + island.firstItem, island.itemCount);
  const auto acts = [](const Item& item) {
    return item.manifolds == nullptr || item.manifolds->hasPoints(item.index);
  };
  newton.lines.clear();
  newton.constraints.clear();
  newton.rows.clear();
  const auto placeOf = [&](std::uint32_t line) {
    if (line >= solverBodies_.size()) return IslandNewton::kFixed;
    std::uint32_t& place = placeOf_[line];
    if (place >= newton.lines.size() || newton.lines[place] != line) {
      place = static_cast<std::uint32_t>(newton.lines.size());
      newton.lines.push_back(line);
    }
    return place;
  };
  for (const Item& item : items) {
    const Colouring::Seat& seat = seatOf(item);
    if (acts(item))
      newton.constraints.push_back({seat.a, seat.b, placeOf(seat.a), placeOf(seat.b)});
  }
  island.isDense = !newton.isAffordable();
  if (island.isDense) return;

  IslandNewton::Constraint* next = newton.constraints.data();
  for (const Item& item : items) {
    if (!acts(item)) continue;
    if (item.manifolds != nullptr) {
      item.manifolds->appendRows(item.index, newton.rows);
      next->grip = &item.manifolds->settingOf(item.index).grip;
    } else {
      joints_.appendRows(item.index, newton.rows);
    }
    next++->endRow = static_cast<std::uint32_t>(newton.rows.size());
  }
  newton.solve(lines);
  std::size_t constraint = 0;
  for (const Item& item : items) {
    if (!acts(item)) continue;
    if (item.manifolds != nullptr)
      item.manifolds->notePressed(item.index, newton.gainOf(constraint));
    ++constraint;
  }
}

}  // namespace fieldstep::detail
