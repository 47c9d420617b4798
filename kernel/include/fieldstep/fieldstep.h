#pragma once

// The whole of the kernel's API.

#include "fieldstep/custom_field.h"
#include "fieldstep/error.h"
#include "fieldstep/executor.h"
#include "fieldstep/isa.h"
#include "fieldstep/memory.h"
#include "fieldstep/snapshot.h"
#include "fieldstep/version.h"
#include "fieldstep/world.h"
#include "fieldstep/world_batch.h"
