#include "kernel/src/soft/soft_colliding.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

constexpr double kWorkPerPatch = 5.0 * kRunParticles;

Contact contactOf(const Press& press, const BodyArena& bodies, std::size_t row, double h) {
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

void SoftColliding::open(const SoftRoster& roster) {
  if (logs_.size() < roster.patches.size()) logs_.resize(roster.patches.size());
  for (; opened_ < roster.patches.size(); ++opened_) {
    logs_[opened_].footing = {};
    logs_[opened_].presses.clear();
  }
}

void SoftColliding::resolve(const PatchCollider::Scene& scene, const Workers& workers) {
  const SoftRoster& roster = scene.roster;
  const std::size_t count = scene.obstacles.empty() ? 0 : roster.patches.size();
  colliders_.run(workers, count, kWorkPerPatch * static_cast<double>(count),
                 [&](std::size_t begin, std::size_t end, PatchCollider& collider) {
                   for (std::size_t index = begin; index < end; ++index) {
                     const SoftRoster::Patch& patch = roster.patches[index];
                     if (!roster.bodies[patch.body].isIsolated)
                       collider.resolve(scene, patch, logs_[patch.serial]);
                   }
                 });
}

void SoftColliding::resolve(const PatchCollider::Scene& scene, const SoftRoster::Body& body,
                            PatchCollider& collider) {
  if (scene.obstacles.empty()) return;
  for (const SoftRoster::Patch& patch : scene.roster.patchesOf(body))
    collider.resolve(scene, patch, logs_[patch.serial]);
}

const ContactList& SoftColliding::collect(const BodyArena& bodies, const SoftRoster& roster,
                                          double h, const Workers& workers) {
  resizeAmply(firstContacts_, roster.patches.size());
  std::size_t count = 0;
  for (std::size_t index = 0; index < roster.patches.size(); ++index) {
    firstContacts_[index] = count;
    count += logs_[roster.patches[index].serial].presses.size();
  }

  resizeAmply(contacts_, count);
  workers.forEach(count == 0 ? 0 : roster.patches.size(), kWorkPerPatch / 4,
                  [&](std::size_t index) {
                    const SoftRoster::Patch& patch = roster.patches[index];
                    Contact* next = contacts_.data() + firstContacts_[index];
                    for (const Press& press : logs_[patch.serial].presses)
                      *next++ = contactOf(press, bodies, roster.rows[patch.first + press.place], h);
                  });
  return contacts_;
}

SoftFooting SoftColliding::footingOf(const SoftRoster& roster, const SoftRoster::Body& body) const {
  SoftFooting footing;
  for (const SoftRoster::Patch& patch : roster.patchesOf(body)) {
    footing.isSupported |= logs_[patch.serial].footing.isSupported;
    footing.isCarried |= logs_[patch.serial].footing.isCarried;
  }
  return footing;
}

}  // namespace fieldstep::detail
