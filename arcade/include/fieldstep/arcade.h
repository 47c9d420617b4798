#pragma once

// Tile worlds in pixel units. docs/arcade.md has the rules.

#include "fieldstep/arcade/batch.h"
#include "fieldstep/arcade/forces.h"
#include "fieldstep/arcade/member.h"
#include "fieldstep/arcade/snapshot.h"
#include "fieldstep/arcade/values.h"
#include "fieldstep/arcade/world.h"
