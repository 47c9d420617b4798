#include "fields/src/field_data.h"

#include "fields/src/field_kinds.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

void FieldData::setParameters(const FieldParameters& given) {
  formula = compileFormula(given);
  const std::optional<FieldParameters> wind = airOf(given);
  air = wind ? std::optional(compileFormula(*wind)) : std::nullopt;
  parameters = given;
}

void checkVolume(const Volume& volume) {
  inStandardFloatMode([&] {
    requireFinite("center", volume.center);
    if (volume.shape == VolumeShape::Sphere) {
      requirePositive("radius", volume.radius);
    } else if (volume.shape == VolumeShape::Box) {
      const Vec3 extents = volume.extents;
      requireFinite("extents", extents);
      if (extents.x <= 0 || extents.y <= 0 || extents.z <= 0) {
        refuse("extents", "greater than 0 on every axis", extents);
      }
    } else {
      throw ParameterError("shape", "must be Sphere or Box");
    }
    requireNonNegative("falloff", volume.falloff);
  });
}

}  // namespace fieldstep::detail
