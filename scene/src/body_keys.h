#pragma once

// The keys that [[bodies]], [[emitter]], [[soft_body]] and [[collider]] tables share.

#include "fieldstep/body.h"
#include "scene/src/section.h"

namespace fieldstep::detail {

/// `own`, and the keys that readContact reads.
Keys withContactKeys(Keys own);
ContactProperties readContact(const Section& section);

/// `own`, `radius`, and the keys that readParticle reads, but for `mass`.
Keys withParticleKeys(Keys own);
BodyDef readParticle(const Section& section, double radius);

std::uint64_t readSeed(const Section& section);

/// Fails at `key` if that many bodies cannot fit. The system would grant the memory, and then kill
/// the process while it was being filled.
void refuseIfPastMemory(const Section& section, std::string_view key, double bodyCount,
                        double bytesPerBody = 100);

}  // namespace fieldstep::detail
