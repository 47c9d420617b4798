// The checksum of four.js, bit for bit.

#include <cmath>

#include "facade/src/physics_state.h"
#include "fieldstep/error.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/text.h"

namespace fieldstep {

using namespace detail;

namespace {

class Checksum {
 public:
  void add(const Registration& registration) {
    id_ = registration.id;
    const BodyArena& bodies = registration.world->bodies;
    const auto [position, q] = poseAt(bodies, registration.row());
    const SampledBody motion = sampledBodyAt(bodies, registration.row());
    const Vec3 v = motion.velocity;
    const Vec3 w = motion.angularVelocity;
    for (const double value :
         {position.x, position.y, position.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z}) {
      add(value);
    }
  }

  std::uint32_t value() const { return hash_; }

 private:
  void add(double value) {
    const double below = std::floor(value * 1e6);
    const double rounded = value * 1e6 - below >= 0.5 ? below + 1 : below;
    if (!(std::fabs(rounded) < 0x1p53)) {
      throw Error(ErrorCode::OutOfRange, "body " + std::to_string(id_) + " has the value " +
                                             toText(value) + ", which a checksum cannot hold");
    }
    const auto bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(rounded));
    for (int shift = 0; shift < 64; shift += 8) {
      hash_ = (hash_ ^ static_cast<std::uint8_t>(bits >> shift)) * 16777619U;
    }
  }

  std::uint32_t hash_ = 2166136261U;
  std::uint64_t id_ = 0;
};

}  // namespace

std::uint32_t PhysicsWorld::checksum() const {
  return inStandardFloatMode([&] {
    Checksum checksum;
    for (const Registration& in : read().inOrder) {
      if (in.body != nullptr) checksum.add(in);
    }
    return checksum.value();
  });
}

}  // namespace fieldstep
