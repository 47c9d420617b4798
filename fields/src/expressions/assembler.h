#pragma once

#include <vector>

#include "fields/src/expressions/graph.h"

namespace fieldstep::detail {

/// What a routine gives.
struct RoutineOutputs {
  std::array<NodeId, 3> vector{};
  std::optional<NodeId> rate{};

  std::vector<NodeId> roots() const;
};

/// A Routine, and the memory that it points into.
class AssembledRoutine {
 public:
  /// Throws ParameterError if it needs more room than the interpreter has.
  AssembledRoutine(const ExpressionGraph& graph, const RoutineOutputs& outputs,
                   std::size_t constantCount);
  AssembledRoutine(const AssembledRoutine&) = delete;
  AssembledRoutine& operator=(const AssembledRoutine&) = delete;

  const Routine& routine() const { return routine_; }
  /// For each body, in units of a light field.
  std::size_t cost() const;

 private:
  std::vector<Instruction> prelude_;
  std::vector<Instruction> body_;
  std::vector<double> literals_;
  Routine routine_;
};

}  // namespace fieldstep::detail
