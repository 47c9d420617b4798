#pragma once

#include <vector>

#include "kernel/src/state/contact.h"

namespace fieldstep::detail {

/// A spark's hits on one collider in a step. It stands for a Contact, but is cheaper to keep: a
/// list of them has no order, and may hold several with one key.
struct SparkTouch {
  std::uint64_t sparkId;
  std::uint64_t colliderBodyId;
  BodyHandle spark;
  BodyHandle colliderBody;
  std::uint32_t collider;
  std::uint32_t substep : 30;  ///< Of the first hit, as are the normal and the point.
  std::uint32_t isSensor : 1;
  std::uint32_t isSwept : 1;  ///< Those that are not are summed first, however the step was cut.
  Vec3 normal;
  Vec3 point;
  double impulse;  ///< N s

  /// The next step starts from no force of a spark's, so this is all of it that is state.
  Contact stored() const {
    return {sparkId, colliderBodyId, spark, colliderBody, 0, collider, isSensor != 0, {}, {}, {},
            {}};
  }
};

using SparkTouches = std::vector<SparkTouch>;

/// `contacts`, with one more for each key of `touches`. These have a normal, a point and what they
/// pressed only `forEvents`.
ContactList withTouches(const ContactList& contacts, SparkTouches touches, bool forEvents);

}  // namespace fieldstep::detail
