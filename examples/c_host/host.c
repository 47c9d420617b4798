/* An engine that keeps its own bodies and threads, and lets fieldstep move the bodies: leaves swirl
 * down, and sleep once they land. It runs on one thread and on four, and compares the bits.
 *
 *     cc -std=c99 host.c thread_pool.c -pthread $(pkg-config --cflags --libs fieldstep-c) */

#include <fieldstep/fieldstep_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "thread_pool.h"

enum { LeafCount = 50000, FrameCount = 120, ThreadCount = 4 };

typedef struct Leaf {
  float position[3];
  float velocity[3];
  float mass;
  uint32_t asleep;
} Leaf;

static void check(fieldstep_status status) {
  if (status == FIELDSTEP_OK) return;
  fprintf(stderr, "fieldstep: %s\n", fieldstep_last_error());
  exit(EXIT_FAILURE);
}

static void runTasks(void* pool, size_t count, fieldstep_task task, void* context) {
  runInPool(pool, count, task, context);
}

/* Lists keep what they need of a field, so its id can go at once. */
static void addField(fieldstep_stepper stepper, const fieldstep_field_def* def) {
  fieldstep_field_list list;
  fieldstep_field field;
  check(fieldstep_stepper_field_list(stepper, &list));
  check(fieldstep_field_create(def, &field));
  check(fieldstep_field_list_add(list, field, FIELDSTEP_UNITS_FORCE, NULL, NULL));
  check(fieldstep_field_destroy(field));
}

static fieldstep_stepper makeStepper(ThreadPool* pool, uint32_t threadCount) {
  fieldstep_settings settings;
  fieldstep_stepper stepper;
  check(fieldstep_settings_init(&settings, sizeof settings));
  check(fieldstep_stepper_create(&settings, &stepper));

  fieldstep_field_def field;
  check(fieldstep_field_def_init(&field, sizeof field));
  field.kind = FIELDSTEP_FIELD_VORTEX;
  field.strength = 0.2;
  field.min_distance = 1;
  addField(stepper, &field);
  field.kind = FIELDSTEP_FIELD_DRAG;
  field.coefficient = 0.03;
  addField(stepper, &field);

  fieldstep_executor_def threads;
  fieldstep_executor executor;
  check(fieldstep_executor_def_init(&threads, sizeof threads));
  threads.thread_count = threadCount;
  threads.run = runTasks;
  threads.user = pool;
  check(fieldstep_executor_create(&threads, &executor));
  check(fieldstep_stepper_set_executor(stepper, executor));
  check(fieldstep_executor_destroy(executor));
  return stepper;
}

static void scatter(Leaf* leaves) {
  for (int i = 0; i < LeafCount; ++i) {
    leaves[i] = (Leaf){
        .position = {(float)(i % 41 - 20) / 4, (float)(i % 97 + 1) / 8, (float)(i % 43 - 21) / 4},
        .mass = (float)(i % 5 + 8) / 1000};
  }
}

/* Gives how many are still in the air. */
static size_t simulate(Leaf* leaves, ThreadPool* pool, uint32_t threadCount) {
  static uint32_t awake[LeafCount];
  const fieldstep_stepper stepper = makeStepper(pool, threadCount);
  scatter(leaves);

  fieldstep_host_bodies bodies;
  check(fieldstep_host_bodies_init(&bodies, sizeof bodies));
  bodies.count = LeafCount;
  bodies.positions = (fieldstep_array){leaves->position, sizeof(Leaf), FIELDSTEP_BINARY32};
  bodies.velocities = (fieldstep_array){leaves->velocity, sizeof(Leaf), FIELDSTEP_BINARY32};
  bodies.masses = (fieldstep_array){&leaves->mass, sizeof(Leaf), FIELDSTEP_BINARY32};
  bodies.indices = awake;

  for (int frame = 0; frame < FrameCount; ++frame) {
    bodies.index_count = 0;
    for (uint32_t i = 0; i < LeafCount; ++i) {
      if (leaves[i].position[1] <= 0) leaves[i].asleep = 1;
      if (!leaves[i].asleep) awake[bodies.index_count++] = i;
    }
    check(fieldstep_stepper_advance(stepper, &bodies, 1));
  }
  check(fieldstep_stepper_destroy(stepper));
  return bodies.index_count;
}

int main(void) {
  static Leaf alone[LeafCount];
  static Leaf pooled[LeafCount];
  ThreadPool* pool = startPool(ThreadCount - 1);
  if (pool == NULL) return EXIT_FAILURE;
  simulate(alone, pool, 1);
  const size_t flying = simulate(pooled, pool, ThreadCount);
  const size_t tasks = tasksRunInPool(pool);
  stopPool(pool);

  const int same = memcmp((const char*)alone, (const char*)pooled, sizeof alone) == 0;
  printf("%zu of %d leaves are still in the air. The pool ran %zu tasks, and gave %s bits.\n",
         flying, LeafCount, tasks, same ? "the same" : "other");
  return same && tasks > 0 && flying > 0 && flying < LeafCount ? EXIT_SUCCESS : EXIT_FAILURE;
}
