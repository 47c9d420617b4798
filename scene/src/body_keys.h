#pragma once

// The keys that [[bodies]], [[emitter]], [[soft_body]] and [[collider]] tables share.

#include "fieldstep/body.h"
#include "kernel/src/state/world_state.h"
#include "scene/src/section.h"
#include "scene/src/table_rows.h"

namespace fieldstep::detail {

/// `own`, and the keys that readContact reads.
Keys withContactKeys(Keys own);
ContactProperties readContact(const Section& section, const ContactProperties& fallback = {});

/// `own`, `radius`, `attributes`, and the keys that readParticle reads, but for `mass`.
Keys withParticleKeys(Keys own);
BodyDef readParticle(const Section& section, double radius);

/// Gives a body that was added as a `Def` those of the particle's attributes that a `Def` lacks.
template <class Def>
void giveOtherAttributes(World& world, BodyHandle body, const BodyDef& particle) {
  forEachAttributeOf<BodyDef>([&]<class A>(A) {
    if constexpr (IsAdded<A> && !MemberOf<A, Def>)
      WorldAccess::edit(world).bodies.store<A>(world.rowOf(body), A::of(particle));
  });
}

/// Calls `give(attributes, name)` for each key of the table's `attributes`, and restates what it
/// refuses.
template <class Give>
void forEachAttributeKey(const Section& section, Give give) {
  const Section attributes = section.table("attributes");
  for (const std::string& name : attributes.keys()) {
    try {
      give(attributes, name);
    } catch (const ParameterError& error) {
      section.fail("attributes", std::string(error.problem()));
    }
  }
}

std::uint64_t readSeed(const Section& section);

/// The table's `columns` and `frame`, which go with its `file`.
TableAdvice readTableAdvice(const Section& section);

}  // namespace fieldstep::detail
