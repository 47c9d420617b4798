#include <cstdio>

#include <fieldstep/error.h>
#include <fieldstep/scene.h>

#include "known_digits.h"

int main(int argc, char** argv) {
  try {
    fieldstep::Scene scene = fieldstep::loadScene(argc > 1 ? argv[1] : "leaf.toml");
    scene.world.advance(scene.steps);
    const fieldstep::Vec3 p = scene.world.position(scene.namedBodies.at("leaf").front());
    return checkLeaf(p.x, p.y, p.z);
  } catch (const fieldstep::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
