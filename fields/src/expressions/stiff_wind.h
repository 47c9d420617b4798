#pragma once

#include "fields/src/expressions/assembler.h"

namespace fieldstep::detail {

/// coefficient * (wind - velocity), with what a step must add where that drag is stiff. It adds
/// nothing to a sampling that spans no time.
RoutineOutputs steppedWind(ExpressionGraph& graph, std::array<NodeId, 3> wind, NodeId coefficient,
                           NodeId kt);

}  // namespace fieldstep::detail
