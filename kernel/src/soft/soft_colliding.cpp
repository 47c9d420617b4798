#include "kernel/src/soft/soft_colliding.h"

#include "kernel/src/contacts/in_order.h"

namespace fieldstep::detail {
namespace {

constexpr double kWorkPerPatch = 5.0 * kRunParticles;

Touch touchOf(const Press& press, const BodyArena& bodies, std::size_t row, double h) {
  return {.idA = bodies.ids()[row],
          .idB = press.bodyId,
          .a = bodies.handleAt(row),
          .b = press.body,
          .colliderB = press.collider,
          .normal = press.normal,
          .pressed = press.stopped * (bodies.masses()[row] / h),
          .point = press.point};
}

}  // namespace

void SoftColliding::beginStep(std::size_t softSlots) {
  footings_.assign(softSlots, {});
  hasCollected_ = false;
}

void SoftColliding::open(const SoftRoster& roster) {
  if (logs_.size() < roster.patches.size()) logs_.resize(roster.patches.size());
  for (PatchLog& log : std::span(logs_).first(roster.patches.size())) {
    log.footing = {};
    log.presses.clear();
  }
}

void SoftColliding::resolve(const PatchCollider::Scene& scene, const Workers& workers) {
  const SoftRoster& roster = scene.roster;
  const std::size_t count = scene.obstacles.empty() ? 0 : roster.patches.size();
  colliders_.run(workers, count, kWorkPerPatch * static_cast<double>(count),
                 [&](std::size_t begin, std::size_t end, PatchCollider& collider) {
                   for (std::size_t index = begin; index < end; ++index) {
                     const SoftRoster::Patch& patch = roster.patches[index];
                     if (!roster.bodies[patch.body].isLoner)
                       collider.resolve(scene, patch, logs_[index]);
                   }
                 });
}

void SoftColliding::resolve(const PatchCollider::Scene& scene, const SoftRoster::Body& body,
                            PatchCollider& collider) {
  if (scene.obstacles.empty()) return;
  PatchLog* log = &logs_[body.firstPatch];
  for (const SoftRoster::Patch& patch : scene.roster.patchesOf(body))
    collider.resolve(scene, patch, *log++);
}

const Touches& SoftColliding::collect(const BodyArena& bodies, const SoftRoster& roster, double h,
                                      const Workers& workers) {
  earlier_.clear();
  if (std::exchange(hasCollected_, true)) earlier_.assign(touches_.begin(), touches_.end());

  // Only a loner's footing outlasts a change of the roster: the others take a further substep.
  for (const SoftRoster::Body& body : roster.bodies) {
    if (!body.isLoner) footings_[body.entry->slot] = {};
  }
  resizeAmply(firstTouches_, roster.patches.size());
  std::size_t count = 0;
  for (std::size_t patch = 0; patch < roster.patches.size(); ++patch) {
    SoftFooting& footing = footings_[roster.bodies[roster.patches[patch].body].entry->slot];
    footing.isSupported |= logs_[patch].footing.isSupported;
    footing.isCarried |= logs_[patch].footing.isCarried;
    firstTouches_[patch] = std::exchange(count, count + logs_[patch].presses.size());
  }

  resizeAmply(touches_, count);
  workers.forEach(count == 0 ? 0 : roster.patches.size(), kWorkPerPatch / 4,
                  [&](std::size_t patch) {
                    Touch* next = touches_.data() + firstTouches_[patch];
                    for (const Press& press : logs_[patch].presses)
                      *next++ = touchOf(press, bodies, roster.rows[press.place], h);
                  });
  mergeInto(touches_, earlier_, kByKey);
  return touches_;
}

}  // namespace fieldstep::detail
