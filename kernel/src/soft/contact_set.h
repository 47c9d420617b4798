#pragma once

#include "kernel/src/collision/collider_tree.h"
#include "kernel/src/contacts/contact_batches.h"
#include "kernel/src/soft/soft_guest.h"
#include "kernel/src/soft/soft_surface.h"
#include "layouts/src/simd/target.h"

namespace fieldstep::detail {

/// Keeps a point of a soft body's surface from a collider, a guest or a point of another. With a
/// collider, its normal and weights stay as they were found.
struct SoftContact {
  /// Adds a side's nodes. The first side, toward which the normal points, has a `sign` of 1.
  void addSide(const FacetPoint& side, double sign, const SoftNodes& own) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const double weight = side.weights[corner];
      if (weight == 0) continue;
      inverseMass += weight * weight * own.inverseMass(side.corners[corner]);
      nodes[count] = side.corners[corner];
      weights[count++] = weight * sign;
    }
    if (sign > 0) firstOfB = count;
  }

  std::uint32_t nodes[4]{};
  double weights[4]{};
  std::uint8_t firstOfB = 0;
  std::uint8_t count = 0;
  std::uint32_t part = 0;  ///< Among a solid guest's.
  double inverseMass = 0;  ///< Without what a guest's turning adds.

  Vec3 normal;
  /// m. They touch when the weighted positions are this far along the normal.
  double distance = 0;
  Vec3 point;
  Grip grip;
  Vec3 force;  ///< N on the first side, in the last cycle

  std::uint64_t feature = 0;  ///< Names it within a pair of bodies, so that it keeps its force.
  const PlacedCollider* collider = nullptr;
  Vec3 surfaceVelocity;  ///< Of the collider.
  /// Another collider presses from the far side. Its overlap then stays, and grips the particle.
  bool isPinched = false;

  // N s along the normal, or -1 if it has not touched.
  double pressed = -1;        ///< In this attempt at a substep.
  double pressedBefore = -1;  ///< In earlier substeps.
};

/// How a contact turns a solid, in one cycle.
struct SolidLever {
  Vec3 core;    ///< From its centre of mass to its point, which is on the core of a round part.
  Vec3 corner;  ///< That point as it was found, in the part's frame.
  /// To the soft body's point. Both sides take the impulse there, which keeps angular momentum.
  Vec3 arm;
  Vec3 response;              ///< m/s by which turning parts them, for each N s along the normal
  double rimInverseMass = 0;  ///< A bound on what it adds across the normal.
  double blocked = 0;  ///< What colliders take from the contact's inverse mass along the normal.
};

/// The contact of one particle with one other thing, over a step.
struct SoftTouch {
  std::uint32_t particle = 0;
  /// The other body's particle, or the collider's index, or the solid's part.
  std::uint32_t part = 0;
  std::uint64_t colliderBodyId = 0;
  BodyHandle colliderBody;
  std::size_t order = 0;
  Vec3 normal;  ///< The first, as is the point.
  Vec3 point;
  Vec3 pressed;

  auto key() const { return std::tuple(particle, colliderBodyId, part); }
};

/// The contacts of one soft body with the colliders, or with one other body, through a step. They
/// are found with a margin, and last until the sides may have moved further than that. It does not
/// allocate from the world's memory resource.
class ContactSet {
 public:
  struct Force {
    std::uint64_t feature = 0;
    Vec3 force;
  };

  /// What one cycle's solving needs.
  struct Sides {
    SoftNodes a;
    SoftNodes b;
    SoftGuest* guest = nullptr;  ///< If side b is one.
    double thickness = 0;        ///< m, of both sides together
    double h = 0;
    double mostPush = 0;  ///< m
  };

  void beginStep();
  /// m that the sides may still move against each other. It is negative once they must be found.
  double slack = -1;

  // To find them anew.
  void clear();
  /// `describe(contact)` fills in a new one, and returns whether to keep it.
  template <class Describe>
  void add(Describe describe) {
    SoftContact& contact = contacts_.emplace_back();
    if (!describe(contact)) return contacts_.pop_back();
    hasFacets_ |= contact.count > 1;
  }
  /// Gives each the force that its feature last had.
  void inheritForces();

  std::span<const SoftContact> all() const { return contacts_; }
  /// By feature, at the end of the last substep that was kept. The caller may fill it in at first.
  std::vector<Force> keptForces;

  /// Gives the first side alone its last forces for that long, as if `ago` seconds before now.
  /// It leaves out those that a collider may answer.
  void press(const SoftNodes& nodes, const ContactSet& withColliders, double seconds,
             double ago) const;

  // In each cycle, once the nodes have moved freely.

  /// Colliders start from no force, and have moved on.
  void openWithColliders(double h);
  /// A pair starts from its last forces.
  void warmStart(const Sides& sides);
  /// Passes over those of edges and faces. They share nodes, and may squeeze a collider as scissors
  /// do.
  void settleFacets(const Sides& sides);
  /// A further pass with a solid. Between unequal masses each does little, so it returns the share
  /// of their load that may still be wrong.
  double refine(const Sides& sides, ContactSet& withColliders, bool goesBack);
  /// One Gauss-Seidel pass. The last also undoes overlaps, and returns the deepest as a share of
  /// the thickness.
  double solve(const Sides& sides, bool isLast);

  // At the end of each attempt at a substep.
  void keepAttempt();
  void dropAttempt();

  void endStep();
  /// After that. They are by key.
  std::span<const SoftTouch> touches() const { return touches_; }

  /// While it has no contacts: swaps their memory for some that is likelier to be in cache.
  void swapMemory(std::vector<SoftContact>& other) { contacts_.swap(other); }

 private:
  void warmStartWithSolid(const Sides& sides);
  /// In a set with colliders, the first of that particle, if it has any.
  std::optional<std::size_t> findAt(std::uint32_t particle) const;

  std::vector<SoftContact> contacts_;
  std::vector<SolidLever> levers_;  // By contact, once those with a solid have been warm-started.
  bool hasFacets_ = false;
  bool hasOwnForces_ = false;  // If not, the next ones start from those that were kept.
  std::vector<Force> forces_;
  std::vector<SoftTouch> touches_;
  std::vector<SoftTouch> attemptTouches_;
};

}  // namespace fieldstep::detail
