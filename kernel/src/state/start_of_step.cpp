#include "kernel/src/state/start_of_step.h"

namespace fieldstep::detail {

StartOfStep::StartOfStep(std::pmr::memory_resource& memory)
    : positions_(memory),
      velocities_(memory),
      crossings_(memory),
      restTimes_(memory),
      rotationXyz_(memory),
      rotationW_(memory),
      spins_(memory) {}

void StartOfStep::clear() {
  const auto clear = [](auto&... columns) { (columns.clear(), ...); };
  clear(positions_, velocities_, crossings_, restTimes_, rotationXyz_, rotationW_, spins_);
}

void StartOfStep::keep(const BodyArena& bodies) {
  const auto keep = [](const auto& now, std::size_t awake, auto& kept) {
    kept.reserve(grownCapacity(kept.capacity(), now.size()));
    kept.insert(kept.end(), now.begin() + kept.size(), now.begin() + awake);
  };
  const RigidArena& rigid = bodies.rigid();
  keep(bodies.positions(), bodies.awakeCount(), positions_);
  keep(bodies.velocities(), bodies.awakeCount(), velocities_);
  if (bodies.crossings().varies())
    keep(std::span(bodies.crossings().data(), bodies.size()), bodies.awakeCount(), crossings_);
  if (const auto times = bodies.particleRestTimes(); !times.empty())
    keep(times, bodies.awakeCount(), restTimes_);
  keep(std::span(rigid.rotationXyz), rigid.awakeCount, rotationXyz_);
  keep(std::span(rigid.rotationW), rigid.awakeCount, rotationW_);
  keep(std::span(rigid.spins), rigid.awakeCount, spins_);
}

void StartOfStep::restore(BodyArena& bodies) const noexcept {
  std::copy_n(positions(), 3 * positions_.size(), bodies.positions().data());
  std::copy_n(velocities(), 3 * velocities_.size(), bodies.velocities().data());
  if (!crossings_.empty()) std::ranges::copy(crossings_, bodies.editCrossings().begin());
  std::ranges::copy(restTimes_, bodies.editParticleRestTimes().begin());
  if (spins_.empty()) return;
  RigidArena& rigid = bodies.editRigid();
  std::copy(rotationXyz_.begin(), rotationXyz_.end(), rigid.rotationXyz.begin());
  std::copy(rotationW_.begin(), rotationW_.end(), rigid.rotationW.begin());
  std::copy(spins_.begin(), spins_.end(), rigid.spins.begin());
}

}  // namespace fieldstep::detail
