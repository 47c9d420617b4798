#pragma once

// The whole of the library's API, but for the tile worlds of fieldstep/arcade.h.

#include "fieldstep/array_stepper.h"
#include "fieldstep/character_controller.h"
#include "fieldstep/custom_field.h"
#include "fieldstep/error.h"
#include "fieldstep/executor.h"
#include "fieldstep/force_field_system.h"
#include "fieldstep/isa.h"
#include "fieldstep/memory.h"
#include "fieldstep/physics_world.h"
#include "fieldstep/snapshot.h"
#include "fieldstep/solver.h"
#include "fieldstep/version.h"
#include "fieldstep/world.h"
#include "fieldstep/world_batch.h"
