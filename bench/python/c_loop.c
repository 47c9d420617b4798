/* The swirl through the C interface. main.py loads this, to time it among the Python peers. */

#include <fieldstep/fieldstep_c.h>

#define RETURN_IF_FAILED(call)                   \
  do {                                           \
    const fieldstep_status failure = (call);     \
    if (failure != FIELDSTEP_OK) return failure; \
  } while (0)

static fieldstep_status createStepper(fieldstep_stepper* stepper) {
  fieldstep_settings settings;
  RETURN_IF_FAILED(fieldstep_settings_init(&settings, sizeof settings));
  settings.substeps = 1;
  return fieldstep_stepper_create(&settings, stepper);
}

static fieldstep_status useOneThread(fieldstep_stepper stepper) {
  fieldstep_executor_def def;
  fieldstep_executor executor;
  RETURN_IF_FAILED(fieldstep_executor_def_init(&def, sizeof def));
  def.thread_count = 1;
  RETURN_IF_FAILED(fieldstep_executor_create(&def, &executor));
  const fieldstep_status status = fieldstep_stepper_set_executor(stepper, executor);
  fieldstep_executor_destroy(executor);
  return status;
}

static fieldstep_status addField(fieldstep_stepper stepper, const fieldstep_field_def* def) {
  fieldstep_field_list list;
  fieldstep_field field;
  RETURN_IF_FAILED(fieldstep_stepper_field_list(stepper, &list));
  RETURN_IF_FAILED(fieldstep_field_create(def, &field));
  const fieldstep_status status =
      fieldstep_field_list_add(list, field, FIELDSTEP_UNITS_ACCELERATION, NULL, NULL);
  fieldstep_field_destroy(field);
  return status;
}

static fieldstep_status addSwirl(fieldstep_stepper stepper) {
  fieldstep_field_def drag;
  RETURN_IF_FAILED(fieldstep_field_def_init(&drag, sizeof drag));
  drag.kind = FIELDSTEP_FIELD_DRAG;
  drag.coefficient = 0.2;
  RETURN_IF_FAILED(addField(stepper, &drag));

  fieldstep_field_def vortex;
  RETURN_IF_FAILED(fieldstep_field_def_init(&vortex, sizeof vortex));
  vortex.kind = FIELDSTEP_FIELD_VORTEX;
  vortex.strength = 6;
  return addField(stepper, &vortex);
}

static fieldstep_status setUpAndStep(fieldstep_stepper stepper, double* positions,
                                     double* velocities, size_t count, size_t calls) {
  RETURN_IF_FAILED(useOneThread(stepper));
  RETURN_IF_FAILED(addSwirl(stepper));
  fieldstep_host_bodies bodies;
  RETURN_IF_FAILED(fieldstep_host_bodies_init(&bodies, sizeof bodies));
  bodies.count = count;
  bodies.positions.data = positions;
  bodies.velocities.data = velocities;

  for (size_t call = 0; call < calls; ++call) {
    RETURN_IF_FAILED(fieldstep_stepper_advance(stepper, &bodies, 1));
  }
  return FIELDSTEP_OK;
}

/* Returns null, or else why it failed. Setting up takes microseconds of a turn's milliseconds. */
const char* stepSwirl(double* positions, double* velocities, size_t count, size_t calls) {
  fieldstep_stepper stepper;
  if (createStepper(&stepper) != FIELDSTEP_OK) return fieldstep_last_error();
  const fieldstep_status status = setUpAndStep(stepper, positions, velocities, count, calls);
  fieldstep_stepper_destroy(stepper);
  return status == FIELDSTEP_OK ? NULL : fieldstep_last_error();
}
