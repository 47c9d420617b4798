#include "kernel/src/contacts/pair_contacts.h"

#include <bit>
#include <numeric>

#include "layouts/src/support/in_order.h"
#include "layouts/src/support/split_mix.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kRunLength = 256;
constexpr double kWorkPerRun = 10.0 * kRunLength;

/// Scatters balls that were made at one point, in the plane if either is a circle.
Vec3 normalIfCoincident(std::uint64_t a, std::uint64_t b, bool flat) {
  UniformNumbers numbers(a << 32 | b);
  const double x = numbers.between(-1, 1);
  const double y = numbers.between(0.01, 1);
  const Vec3 direction{x, y, flat ? 0 : numbers.between(-1, 1)};
  return direction / (numbers.between(-1, 1) < 0 ? -lengthOf(direction) : lengthOf(direction));
}

/// Calls `visit(run, begin, end)` for runs that cover the pairs.
template <class Visit>
void forEachRun(const Workers& workers, std::size_t pairs, double work, Visit visit) {
  workers.forEach((pairs + kRunLength - 1) / kRunLength, work, [&](std::size_t run) {
    visit(run, run * kRunLength, std::min((run + 1) * kRunLength, pairs));
  });
}

}  // namespace

PairContacts::PairContacts(std::pmr::memory_resource& memory)
    : batches(memory),
      log(memory),
      takenColours_(memory),
      colours_(memory),
      firstContacts_(memory) {}

/// Each pair, in the order of its ids, takes the first colour that neither ball has.
void PairContacts::colour(std::size_t members, std::span<const MemberPair> pairs) {
  resizeAmply(takenColours_, members);
  std::fill(takenColours_.begin(), takenColours_.end(), 0);
  resizeAmply(colours_, pairs.size());
  std::uint64_t* taken = takenColours_.data();
  std::uint8_t* next = colours_.data();
  for (const auto [a, b] : pairs) {
    const std::uint64_t either = taken[a] | taken[b];
    const std::uint64_t firstFree = ~either & (either + 1);
    taken[a] |= firstFree;
    taken[b] |= firstFree;
    *next++ = static_cast<std::uint8_t>(std::countr_zero(firstFree));
  }
  static_assert(std::countr_zero(std::uint64_t{0}) == ContactBatches::kOverflow);
}

void PairContacts::build(const BodyArena& bodies, const SolverBodies& solverBodies,
                         std::span<const MemberPair> pairs, double h, const Workers& workers) {
  colour(solverBodies.size(), pairs);
  const TraitsColumn& traits = bodies.ballTraits();
  const Grip shared = gripBetween(traits.shared(), traits.shared());
  batches.layOut(colours_, traits.varies() ? std::nullopt : std::optional(shared), solverBodies,
                 workers);
  forEachRun(
      workers, pairs.size(), kWorkPerRun, [&](std::size_t, std::size_t begin, std::size_t end) {
        ContactCursor known(
            log.latest(), {solverBodies[pairs[begin].a].id, solverBodies[pairs[begin].b].id, 0, 0});
        for (std::size_t index = begin; index < end; ++index) {
          const auto [a, b] = pairs[index];
          const BallTraits& ofA = traits[solverBodies[a].row];
          const BallTraits& ofB = traits[solverBodies[b].row];
          const Grip grip = traits.varies() ? gripBetween(ofA, ofB) : shared;
          const auto same =
              known.find({solverBodies[a].id, solverBodies[b].id, ofA.collider, ofB.collider});
          batches.set(index, {a, b, grip, same.empty() ? Vec3{} : same.front().force * h});
          if (solverBodies.resistsRolling()) {
            batches.setRolling(index, grip.rollingFriction, bodies.radii()[solverBodies[a].row],
                               bodies.radii()[solverBodies[b].row], {},
                               same.empty() ? Vec3{} : same.front().torque * h);
          }
          if (solverBodies.places[a].position == solverBodies.places[b].position) {
            batches.setGeometry(index, normalIfCoincident(a, b, ofA.isFlat() || ofB.isFlat()), 0);
          }
        }
      });
}

void PairContacts::finish(const BodyArena& bodies, const SolverBodies& solverBodies,
                          std::span<const MemberPair> pairs, double h, const Workers& workers) {
  resizeAmply(firstContacts_, (pairs.size() + kRunLength - 1) / kRunLength + 1);
  firstContacts_.front() = 0;
  forEachRun(workers, pairs.size(), kRunLength,
             [&](std::size_t run, std::size_t begin, std::size_t end) {
               std::uint32_t count = 0;
               for (std::size_t index = begin; index < end; ++index)
                 count += batches.hasTouched(index) ? 1 : 0;
               firstContacts_[run + 1] = count;
             });
  std::partial_sum(firstContacts_.begin(), firstContacts_.end(), firstContacts_.begin());
  resizeAmply(log.fresh(), firstContacts_.back());

  const TraitsColumn& traits = bodies.ballTraits();
  const double inverseH = 1 / h;
  forEachRun(workers, pairs.size(), kWorkPerRun,
             [&](std::size_t run, std::size_t begin, std::size_t end) {
               Contact* next = log.fresh().data() + firstContacts_[run];
               for (std::size_t index = begin; index < end; ++index) {
                 if (!batches.hasTouched(index)) continue;
                 const SolverBodies::Member& a = solverBodies[pairs[index].a];
                 const SolverBodies::Member& b = solverBodies[pairs[index].b];
                 const auto [normal, impulse, pressed, angularImpulse] = batches.outcomeOf(index);
                 *next++ = {.idA = a.id,
                            .idB = b.id,
                            .a = a.body,
                            .b = b.body,
                            .colliderA = traits[a.row].collider,
                            .colliderB = traits[b.row].collider,
                            .normal = normal,
                            .force = impulse * inverseH,
                            .pressed = pressed,
                            .point = bodies.positions()[a.row] - normal * bodies.radii()[a.row],
                            .torque = angularImpulse * inverseH};
               }
             });
  log.logFresh();
}

}  // namespace fieldstep::detail
