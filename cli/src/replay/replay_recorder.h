#pragma once

#include "scene/src/record/recorder.h"

namespace fieldstep::cli {

/// One web page that plays the run. It records less often than asked if the page would be too big.
detail::MakeRecorder makeReplayRecorder;

}  // namespace fieldstep::cli
