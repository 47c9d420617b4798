#include "kernel/src/soft/soft_roster.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

void SoftRoster::beginStep() { fresh_.clear(); }

void SoftRoster::open(const BodyArena& arena, AwakeBody& body) {
  const std::size_t row = body.rows.front();
  body.course = Course::WithOthers;
  body.isCarried = false;
  body.traits = arena.ballTraits()[row];
  body.radius = arena.isBall(row) && !body.traits.sensor ? arena.radii()[row] : 0;
  body.pace = body.entry->pace;
  body.wantedCycles = 0;
  body.tears.beginStep(*body.entry);
  body.withColliders.beginStep();
}

void SoftRoster::list(const BodyArena& arena, const SoftBodyList& soft, double h,
                      const Workers& workers) {
  if (bySlot_.size() < soft.slots.size()) bySlot_.resize(soft.slots.size());
  fresh_.resize(soft.slots.size(), 1);
  bodies_.clear();
  bodies_.reserve(grownCapacity(bodies_.capacity(), soft.inOrder.size()));
  std::size_t count = 0;
  for (const SoftBodyList::Entry& entry : soft.inOrder) {
    if (arena.rowOfSlot(entry.particles->front().index) >= arena.awakeCount()) continue;
    AwakeBody& body = bySlot_[entry.slot];
    body.entry = &entry;
    body.shape = &entry.topology();
    body.index = static_cast<std::uint32_t>(bodies_.size());
    body.pins = soft.pinsOf(entry);
    bodies_.push_back(&body);
    count += entry.particles->size();
  }

  resizeAmply(rows_, count);
  resizeAmply(inverseMasses_, count);
  resizeAmply(starts_, 2 * count);
  std::size_t first = 0;
  for (AwakeBody* body : bodies_) {
    const std::size_t size = body->entry->particles->size();
    body->rows = std::span(rows_).subspan(first, size);
    body->inverseMasses = std::span(inverseMasses_).subspan(first, size);
    body->startPositions = std::span(starts_).subspan(2 * first, size);
    body->startVelocities = std::span(starts_).subspan(2 * first + size, size);
    first += size;
  }

  const double work = 3.0 * static_cast<double>(count) / static_cast<double>(size() + 1);
  workers.forEach(size(), work, [&](std::size_t index) {
    AwakeBody& body = *bodies_[index];
    const std::vector<BodyHandle>& particles = *body.entry->particles;
    const auto place = static_cast<std::size_t>(body.rows.data() - rows_.data());
    const std::size_t firstRow = arena.rowOfSlot(particles.front().index);
    bool isRun = true;
    bool isDamped = false;
    double mobility = 0;
    for (std::size_t at = 0; at < particles.size(); ++at) {
      const std::size_t row = arena.rowOfSlot(particles[at].index);
      const double damping = arena.linearDampings()[row];
      const double inverse = damping == 0 ? arena.inverseMasses()[row]
                                          : arena.inverseMasses()[row] / (1 + h * damping);
      rows_[place + at] = static_cast<std::uint32_t>(row);
      inverseMasses_[place + at] = inverse;
      mobility = std::max(mobility, arena.inverseMasses()[row] * body.shape->massOf(at));
      isDamped |= damping != 0;
      isRun &= row == firstRow + at;
    }
    body.isRun = isRun;
    body.isDamped = isDamped;
    body.mobility = mobility;
    if (std::exchange(fresh_[body.entry->slot], 0) != 0) open(arena, body);
  });
}

}  // namespace fieldstep::detail
