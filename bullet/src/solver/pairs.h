#pragma once

#include <tuple>

#include "bullet/src/solver/body.h"
#include "bullet/src/solver/persistent_manifold.h"

namespace fieldstep::detail::bullet {

/// A pair's contact over one step, summed for its event.
struct Meeting {
  bool isSensed = false;
  btVector3 pressed{0, 0, 0};  ///< N s on the second body, without friction
  double hardest = -1;         ///< N s: the largest impulse, whose point and normal are kept
  btVector3 point{0, 0, 0};
  btVector3 normal{0, 0, 0};  ///< Toward the second body.
};

/// Two colliders that are near each other. It outlasts changes to its bodies' lists of colliders.
struct Pair {
  std::shared_ptr<Body> first;  ///< The one with the lower id.
  std::shared_ptr<Body> second;
  std::uint32_t firstCollider = 0;
  std::uint32_t secondCollider = 0;

  // Set by `findParts`. `a` is solid, and dynamic if either is. Null if the two cannot collide.
  Part* a = nullptr;
  Part* b = nullptr;
  std::uint64_t lookedAt = 0;  ///< The substep of the last contact search.
  std::vector<PersistentManifold> manifolds;
  bool isUnsolved = false;  ///< The manifolds have changed since the solver saw them.
  bool isLinked = false;    ///< The pair had a manifold, so its bodies sleep and wake together.

  bool mayHaveChanged = false;  ///< The contact may have begun or ended in this step.
  std::optional<Meeting> meeting;

  // At the end of the last step.
  bool wasLinked = false;
  bool hadMet = false;
  bool wasSensed = false;

  void findParts();
  bool isSensor() const {
    return a != nullptr && (a->collider.contact.sensor || b->collider.contact.sensor);
  }
  /// Metres within which the two touch, and by which they may overlap.
  double slop() const;
  /// Adds to the step's meeting. `impulse` is in N s.
  void noteMeeting(const btVector3& onA, const btVector3& onB, const btVector3& normal,
                   double impulse);
};

/// The speculative margin, in metres, of a part of that size, however slowly it moves.
inline double marginOf(double size) { return 0.05 * size; }

/// The broad phase: finds pairs of colliders through Bullet's dynamic AABB tree.
class Pairs {
 public:
  /// Takes the body's parts out of the tree.
  void remove(Body& body) noexcept;
  /// Adds the pairs that the body may form in the next `seconds`.
  void addAround(Body& body, double seconds);

  /// Visits the pairs by body ids and then collider indices, which is the order of events.
  template <class Visit>
  void forEach(Visit visit) {
    if (!added_.empty()) fileAdded();
    for (const Entry& entry : pairs_) visit(*entry.pair);
  }
  bool empty() const { return pairs_.empty() && tree_.empty(); }

  /// Resets the pairs' per-step state, including anything that a failed step left.
  void beginStep();
  /// Replaces `events` with the step's, and drops the pairs that have parted.
  void endStep(std::vector<ContactEvent>& events);

 private:
  using Key = std::tuple<std::uint64_t, std::uint64_t, std::uint32_t, std::uint32_t>;

  struct Entry {
    Key key;
    std::unique_ptr<Pair> pair;
  };

  void add(Part& one, Part& other);
  void fileAdded();

  btDbvt tree_;
  btNodeStack stack_;
  std::vector<Entry> pairs_;  // By key.
  std::vector<Entry> added_;  // Not yet among them. One may be there twice.
};

}  // namespace fieldstep::detail::bullet
