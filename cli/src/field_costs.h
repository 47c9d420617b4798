#pragma once

#include <string>
#include <vector>

#include "fieldstep/executor.h"
#include "fieldstep/scene.h"

namespace fieldstep::cli {

/// Nanoseconds per body and step: the median over the rounds, and its quartiles.
struct Cost {
  double median = 0;
  double lower = 0;
  double upper = 0;
};

struct FieldCost {
  std::string key;  ///< As --set takes it, such as "field.swirl".
  std::string kind;
  Cost added;  ///< To a step without fields, by this one alone.
};

struct FieldCosts {
  std::size_t bodies = 0;  ///< Awake and dynamic.
  std::size_t rounds = 0;
  Cost wholeStep;  ///< With contacts and links.
  /// These step the same bodies as free particles.
  Cost withoutFields;
  Cost allFields;  ///< What they add together.
  std::vector<FieldCost> fields;
};

/// Times single steps from the scene's present state, in rounds, for about `seconds`. It counts
/// each field that is enabled, whatever its time window. Throws InvalidState if no body is awake.
FieldCosts measureFieldCosts(Scene& scene, const std::shared_ptr<Executor>& executor,
                             double seconds);

}  // namespace fieldstep::cli
