#pragma once

// The keys that [[bodies]], [[emitter]], [[soft_body]] and [[collider]] tables share.

#include "fieldstep/body.h"
#include "scene/src/section.h"
#include "scene/src/table_rows.h"

namespace fieldstep::detail {

/// `own`, and the keys that readContact reads.
Keys withContactKeys(Keys own);
ContactProperties readContact(const Section& section);

/// `own`, `radius`, and the keys that readParticle reads, but for `mass`.
Keys withParticleKeys(Keys own);
BodyDef readParticle(const Section& section, double radius);

std::uint64_t readSeed(const Section& section);

/// The table's `columns` and `frame`, which go with its `file`.
TableAdvice readTableAdvice(const Section& section);

}  // namespace fieldstep::detail
