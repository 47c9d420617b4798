#include "kernel/src/solids/strained_islands.h"

namespace fieldstep::detail {
namespace {

/// With more links for each member, besides a few, an island is too dense to be worth analysing.
constexpr std::uint32_t kLinksPerMember = 3;
constexpr std::uint32_t kSpareLinks = 40;
/// With more contacts that can roll or slip, it is a heap, in which Newton's method seldom settles.
constexpr std::uint32_t kMembersPerLooseLink = 16;
constexpr std::uint32_t kSpareLooseLinks = 3;
/// Instead, while its joints are taut: a load on a bridge of planks has one with each.
constexpr std::uint32_t kSpareLooseLinksWhenTaut = 12;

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
      whole_(true, memory),
      assemblies_(false, memory),
      assemblyOf_(memory),
      jointLinks_(memory),
      noted_(memory),
      placeOf_(memory) {}

const Colouring::Seat& StrainedIslands::seatOf(const Item& item) const {
  return (item.manifolds != nullptr ? item.manifolds->seats() : joints_.seats())[item.index];
}

/// Calls `visit(item, its first line, its other)`. The first is a member's.
template <class Visit>
void StrainedIslands::forEachItem(const Partition& partition, Visit visit) const {
  for (ManifoldBatches* manifolds : {static_cast<ManifoldBatches*>(nullptr), &pairs_, &surfaces_}) {
    if (manifolds == &pairs_ && !partition.hasPairs) continue;
    const auto seats = manifolds != nullptr ? manifolds->seats() : joints_.seats();
    for (std::uint32_t index = 0; index < seats.size(); ++index) {
      const auto [first, other] = std::minmax(seats[index].a, seats[index].b);
      visit(Item{manifolds, index}, first, other);
    }
  }
}

void StrainedIslands::list(const Islands& islands, Partition& partition) {
  partition.isListed = true;
  partition.islands.clear();
  resizeAmply(partition.islands, islands.count());
  resizeAmply(placeOf_, solverBodies_.size());
  std::ranges::fill(placeOf_, 0);
  forEachItem(partition, [&](const Item& item, std::uint32_t first, std::uint32_t other) {
    Island& island = partition.islands[islands.of(first)];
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
  for (Island& island : partition.islands) {
    const std::uint32_t loose = island.members / kMembersPerLooseLink;
    island.isHeap = island.looseLinks > loose + kSpareLooseLinks;
    island.isDense = island.links > island.members * kLinksPerMember + kSpareLinks ||
                     island.looseLinks > loose + kSpareLooseLinksWhenTaut;
    island.firstItem = count;
    count += island.isDense ? 0 : island.itemCount;
    island.itemCount = 0;
  }
  resizeAmply(partition.items, count);
  if (count == 0) return;
  forEachItem(partition, [&](const Item& item, std::uint32_t first, std::uint32_t) {
    Island& island = partition.islands[islands.of(first)];
    if (!island.isDense) partition.items[island.firstItem + island.itemCount++] = item;
  });
}

void StrainedIslands::findAssemblies() {
  jointLinks_.clear();
  for (const Colouring::Seat& seat : joints_.seats()) {
    if (std::max(seat.a, seat.b) < solverBodies_.size()) jointLinks_.push_back({seat.a, seat.b});
  }
  assemblyOf_.find(solverBodies_.size(), jointLinks_, {});
  list(assemblyOf_, assemblies_);
}

void StrainedIslands::note(Partition& partition, std::uint32_t island) {
  Island& own = partition.islands[island];
  if (!own.isDense && !std::exchange(own.isNoted, true)) noted_.push_back(island);
}

void StrainedIslands::solve(const SolidLines& lines, const Islands& islands,
                            const Workers& workers) {
  noted_.clear();
  const auto noteIsland = [&](BatchSlot, std::uint32_t a, std::uint32_t b) {
    if (!whole_.isListed) list(islands, whole_);
    const std::uint32_t island = islands.of(std::min(a, b));
    if (!whole_.islands[island].isHeap) note(whole_, island);
  };
  joints_.forEachWith(&JointFlags::strained, noteIsland);
  // These are among those, so the islands are listed.
  joints_.forEachWith(&JointFlags::taut, [&](BatchSlot, std::uint32_t a, std::uint32_t b) {
    note(whole_, islands.of(std::min(a, b)));
  });
  for (const ManifoldBatches* manifolds : {&pairs_, &surfaces_}) {
    manifolds->forEachWith(&ManifoldFlags::strained, noteIsland);
    manifolds->forEachWith(&ManifoldFlags::bouncing, noteIsland);
  }
  solveNoted(lines, whole_, workers);

  noted_.clear();
  joints_.forEachWith(&JointFlags::taut, [&](BatchSlot, std::uint32_t a, std::uint32_t b) {
    if (!whole_.islands[islands.of(std::min(a, b))].isDense) return;
    if (!assemblies_.isListed) findAssemblies();
    note(assemblies_, assemblyOf_.of(std::min(a, b)));
  });
  solveNoted(lines, assemblies_, workers);
}

void StrainedIslands::solveNoted(const SolidLines& lines, Partition& partition,
                                 const Workers& workers) {
  double work = 0;
  for (const std::uint32_t island : noted_)
    work += partition.islands[island].itemCount * kWorkPerItem;
  const std::size_t shares = std::min({Workers::tasksFor(work) + 1, noted_.size(), kMostNewtons});
  newtons_.run(workers, shares, work, [&](std::size_t share, std::size_t, IslandNewton& newton) {
    for (std::size_t at = share; at < noted_.size(); at += shares) {
      Island& island = partition.islands[noted_[at]];
      solve(lines, island, {partition.items.data() + island.firstItem, island.itemCount}, newton);
    }
  });
}

void StrainedIslands::solve(const SolidLines& lines, Island& island, std::span<const Item> items,
                            IslandNewton& newton) {
  island.isNoted = false;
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
    next->firstRow = static_cast<std::uint32_t>(newton.rows.size());
    if (item.manifolds != nullptr) {
      item.manifolds->appendRows(item.index, newton.rows);
      next->grip = &item.manifolds->settingOf(item.index).grip;
    } else {
      joints_.appendRows(item.index, newton.rows);
      next->span = joints_.spanOf(item.index);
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
