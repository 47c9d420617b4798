#pragma once

#include "scene/src/output_file.h"
#include "scene/src/record/rows.h"

namespace fieldstep::detail {

/// The present step as VTK's XML PolyData.
void writeVtp(FileWriter& file, Rows& rows);

}  // namespace fieldstep::detail
