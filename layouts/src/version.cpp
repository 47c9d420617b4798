#include "fieldstep/version.h"

namespace fieldstep {

std::string_view version() { return FIELDSTEP_VERSION; }

}  // namespace fieldstep
