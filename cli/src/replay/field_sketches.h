#pragma once

#include "cli/src/replay/scenery.h"

namespace fieldstep::cli {

/// The outlines and arrows of each force field and gravity field that is enabled.
Json sketchFields(const Scene& scene, const Scenery& scenery, const Framing& framing,
                  const Focus& focus, Omissions& omissions);

}  // namespace fieldstep::cli
