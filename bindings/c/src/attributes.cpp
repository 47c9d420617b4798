// The user's attributes, of bodies and of emitters.

#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

fieldstep_status fieldstep_world_get_attributes(fieldstep_world world, const fieldstep_body* bodies,
                                                size_t count, const char* name, double* values) {
  return reading(world, [&](const World& it) {
    const std::span<const BodyHandle> handles = handlesOf(bodies, count);
    const std::span<double> output = arrayOf("values", values, count);
    std::vector<double> own(count);  // Kept apart until the end, since `values` may lie anywhere.
    it.attributes(handles, textOf("name", name), own);
    std::ranges::copy(own, output.begin());
  });
}

fieldstep_status fieldstep_world_set_attributes(fieldstep_world world, const fieldstep_body* bodies,
                                                size_t count, const char* name,
                                                const double* values) {
  return changing(world, [&](World& it) {
    it.setAttributes(handlesOf(bodies, count), textOf("name", name),
                     arrayOf("values", values, count));
  });
}

fieldstep_status fieldstep_world_attribute_names(fieldstep_world world, const char** names,
                                                 size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    const std::span<const std::string> own = it.attributeNames();
    ListOutput("names", names, capacity, count).fill(own.size(), [&](std::size_t i) {
      return own[i].c_str();
    });
  });
}

fieldstep_status fieldstep_emitter_get_attribute(fieldstep_world world, fieldstep_emitter emitter,
                                                 const char* name, double* value) {
  return reading(world, [&](const World& it) {
    required("value", value) = it.attribute(toCpp(emitter), textOf("name", name));
  });
}

fieldstep_status fieldstep_emitter_set_attribute(fieldstep_world world, fieldstep_emitter emitter,
                                                 const char* name, double value) {
  return changing(world,
                  [&](World& it) { it.setAttribute(toCpp(emitter), textOf("name", name), value); });
}
