#pragma once

// The keys that give a shape, in a [[collider]] or a [[bodies]] table.

#include "fieldstep/collider.h"
#include "scene/src/section.h"

namespace fieldstep::detail {

/// One value of `shape`.
struct ShapeForm {
  std::string_view name;
  Keys keys;
  Shape (*read)(const Section&);
};

/// Those that have a mass.
const std::vector<ShapeForm>& solidForms();
const std::vector<ShapeForm>& shapeForms();

}  // namespace fieldstep::detail
