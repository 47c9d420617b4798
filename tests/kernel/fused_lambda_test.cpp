// Built as a host may build its fields: for this processor, and free to fuse multiplications with
// additions. Two compiled copies of one lambda may then round differently.

#include <cstdio>

#include "fieldstep/fieldstep.h"

namespace {

using namespace fieldstep;

std::uint64_t hashAfterSteps(bool pure) {
  const auto spring = [](Vec3 p, Vec3 v, double /*time*/) noexcept {
    return Vec3{-p.x * 4.1 - v.x * 0.3, -p.y * 4.1 - v.y * 0.3, 0};
  };
  World world;
  world.fields().add(customField(spring, {.pure = pure}), Units::Force);
  for (int i = 0; i < 1000; ++i) world.addBody({.position = {i / 7.0, i / 13.0, 0}});
  world.advance(60);
  return world.stateHash();
}

}  // namespace

int main() {
  const std::uint64_t expected = hashAfterSteps(false);
  for (const Isa isa : supportedIsas()) {
    setIsa(isa);
    if (hashAfterSteps(true) == expected) continue;
    std::puts("a pure lambda's result differs from the same lambda's when impure");
    return 1;
  }
  return 0;
}
