#include <fieldstep/fieldstep.h>

#include "known_digits.h"

int main() {
  using namespace fieldstep;
  World world;
  world.fields().add(dragField(0.2), Units::Acceleration);
  world.fields().add(vortexField({0, 0, 0}, {0, 1, 0}, 6), Units::Force);
  const BodyHandle leaf = world.addBody({.position = {3, 20, 0}, .mass = 0.5});

  world.advance(120);
  const Vec3 p = world.position(leaf);
  return checkLeaf(p.x, p.y, p.z);
}
