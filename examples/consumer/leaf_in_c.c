#include <fieldstep/fieldstep_c.h>
#include <stdio.h>
#include <stdlib.h>

#include "known_digits.h"

static void require(fieldstep_status status) {
  if (status == FIELDSTEP_OK) return;
  fprintf(stderr, "%s\n", fieldstep_last_error());
  exit(2);
}

int main(int argc, char** argv) {
  fieldstep_world world;
  fieldstep_scene scene;
  require(fieldstep_scene_load(argc > 1 ? argv[1] : "leaf.toml", NULL, &world, &scene));

  uint64_t steps;
  require(fieldstep_scene_steps(scene, &steps));
  require(fieldstep_world_advance(world, steps));

  fieldstep_body leaf;
  size_t count;
  fieldstep_body_def state;
  require(fieldstep_scene_find_bodies(scene, "leaf", &leaf, 1, &count));
  require(fieldstep_body_def_init(&state, sizeof state));
  require(fieldstep_body_get(world, leaf, &state));

  require(fieldstep_scene_destroy(scene));
  require(fieldstep_world_destroy(world));
  return checkLeaf(state.position.x, state.position.y, state.position.z);
}
