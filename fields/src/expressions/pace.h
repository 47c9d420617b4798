#pragma once

#include "fields/src/expressions/assembler.h"
#include "fieldstep/formula.h"

namespace fieldstep::detail {

/// How steeply outputs change with a position or a velocity. No eigenvalue of their Jacobian is
/// above the bound. A field such as -x/r is steep only across itself, and near its centre no number
/// of substeps would resolve that. So what counts is the slope along the outputs' own direction: a
/// swing that is too quick for its substeps soon sets that direction.
enum class Steepness { Bound, AlongItself };

/// CompiledFormula::pace, of a field with those outputs. `value` is the wind, or the charge times
/// the magnetic field.
RoutineOutputs findPace(ExpressionGraph& graph, ActsAs actsAs, const RoutineOutputs& field,
                        const std::array<NodeId, 3>& value, Steepness kind);

}  // namespace fieldstep::detail
