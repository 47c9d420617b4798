#include "fieldstep/bullet_fields.h"
