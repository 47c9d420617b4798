// Built-in fields, volumes and field lists.

#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

/// Null for a kind without one.
VectorGrid* gridOf(FieldParameters& parameters) {
  if (auto* plain = std::get_if<GridParameters>(&parameters)) return &plain->grid;
  if (auto* wind = std::get_if<GridWindParameters>(&parameters)) return &wind->grid;
  if (auto* magnet = std::get_if<GridMagneticParameters>(&parameters)) return &magnet->grid;
  return nullptr;
}

VectorGrid readGrid(const fieldstep_field_def& def) {
  const auto counts = std::to_array(def.grid_counts);
  std::size_t count = 1;
  for (const std::size_t along : counts) {
    if (__builtin_mul_overflow(count, along, &count))
      throw ParameterError("grid_counts", "are too large");
  }
  return {counts, toCpp(def.grid_min), toCpp(def.grid_max),
          copyOf<Vec3>("grid_values", def.grid_values, count),
          def.cell_centered != 0 ? GridSamples::CellCenters : GridSamples::OnNodes};
}

/// `present`, if there is one, stands in for null `grid_values`.
FieldParameters readParameters(const fieldstep_field_def* given, const VectorGrid* present) {
  fieldstep_field_def def = readStruct("def", given);
  FieldParameters parameters = parametersOfKind(def.kind);
  pairMembers(Pairing(Pairing::Toward::Cpp), def, parameters);
  if (VectorGrid* grid = gridOf(parameters)) {
    *grid = def.grid_values == nullptr && present != nullptr ? *present : readGrid(def);
  }
  return parameters;
}

fieldstep_field_def describe(FieldParameters parameters) {
  fieldstep_field_def def = cTwin(parameters, defaultsOf<fieldstep_field_def>());
  def.kind = static_cast<std::int32_t>(parameters.index());
  if (const VectorGrid* grid = gridOf(parameters)) {
    std::ranges::copy(grid->counts(), def.grid_counts);
    def.grid_min = toC(grid->min());
    def.grid_max = toC(grid->max());
    def.cell_centered = grid->samples() == GridSamples::CellCenters ? 1 : 0;
  }
  return def;
}

}  // namespace

fieldstep_status fieldstep_field_def_init(fieldstep_field_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_volume_init(fieldstep_volume* volume, size_t size) {
  return initStruct("volume", volume, size);
}

fieldstep_status fieldstep_field_options_init(fieldstep_field_options* options, size_t size) {
  return initStruct("options", options, size);
}

fieldstep_status fieldstep_field_create(const fieldstep_field_def* def, fieldstep_field* field) {
  return guard([&] { publishNew(required("field", field), readParameters(def, nullptr)); });
}

fieldstep_status fieldstep_field_create_in_volume(fieldstep_field inner,
                                                  const fieldstep_volume* volume,
                                                  fieldstep_field* field) {
  return guard([&] {
    publishNew(required("field", field),
               volumeField(*lookUp(inner), readAs<Volume>("volume", volume)));
  });
}

fieldstep_status fieldstep_field_destroy(fieldstep_field field) { return destroyObject(field); }

fieldstep_status fieldstep_field_sample(fieldstep_field field, fieldstep_vec3 position,
                                        fieldstep_vec3 velocity, double time,
                                        fieldstep_vec3* value) {
  return guard([&] {
    fieldstep_vec3& result = required("value", value);
    result = toC(lookUp(field)->sample(toCpp(position), toCpp(velocity), time));
  });
}

fieldstep_status fieldstep_field_sample_all(fieldstep_field field, const double* positions,
                                            const double* velocities, size_t count, double time,
                                            double* values) {
  return guard([&] {
    const Vec3View sums = vectorsOf("values", values, count);
    detail::checkOutput("values", sums,
                        detail::numbersOf(vectorsOf("positions", positions, count)));
    detail::checkOutput("values", sums,
                        detail::numbersOf(vectorsOf("velocities", velocities, count)));
    lookUp(field)->sampleAll(positions, velocities, count, time, values);
  });
}

fieldstep_status fieldstep_field_list_add(fieldstep_field_list list, fieldstep_field field,
                                          int32_t units, const fieldstep_field_options* options,
                                          fieldstep_field_entry* entry) {
  return changing(list, [&](FieldList& it) {
    giveIfWanted(
        entry, it.add(*lookUp(field), Units(units), readIfGiven<FieldOptions>("options", options)));
  });
}

fieldstep_status fieldstep_field_list_remove(fieldstep_field_list list,
                                             fieldstep_field_entry entry) {
  return changing(list, [&](FieldList& it) { it.remove(toCpp(entry)); });
}

fieldstep_status fieldstep_field_list_entries(fieldstep_field_list list,
                                              fieldstep_field_entry* entries, size_t capacity,
                                              size_t* count) {
  return reading(list, [&](const FieldList& it) {
    ListOutput("entries", entries, capacity, count).fill(it.size(), [&](std::size_t i) {
      return toC(it.handleAt(i));
    });
  });
}

fieldstep_status fieldstep_field_list_get_units(fieldstep_field_list list,
                                                fieldstep_field_entry entry, int32_t* units) {
  return reading(list, [&](const FieldList& it) {
    required("units", units) = static_cast<std::int32_t>(it.units(toCpp(entry)));
  });
}

fieldstep_status fieldstep_field_list_get_options(fieldstep_field_list list,
                                                  fieldstep_field_entry entry,
                                                  fieldstep_field_options* options) {
  return reading(list, [&](const FieldList& it) {
    StructOutput("options", options).setFrom(it.options(toCpp(entry)));
  });
}

fieldstep_status fieldstep_field_list_set_options(fieldstep_field_list list,
                                                  fieldstep_field_entry entry,
                                                  const fieldstep_field_options* options) {
  return changing(list, [&](FieldList& it) {
    const auto wanted = readAs<FieldOptions>("options", options);
    if (wanted.wakesSleepingBodies != it.options(toCpp(entry)).wakesSleepingBodies) {
      throw ParameterError("wakes_sleeping_bodies", "cannot change once the entry is added");
    }
    it.setTimeWindow(toCpp(entry), wanted.startTime, wanted.stopTime);  // Only this can refuse.
    it.setEnabled(toCpp(entry), wanted.enabled);
    it.setGroups(toCpp(entry), wanted.groups);
  });
}

fieldstep_status fieldstep_field_list_set_enabled(fieldstep_field_list list,
                                                  fieldstep_field_entry entry, uint32_t enabled) {
  return changing(list, [&](FieldList& it) { it.setEnabled(toCpp(entry), enabled != 0); });
}

fieldstep_status fieldstep_field_list_get_parameters(fieldstep_field_list list,
                                                     fieldstep_field_entry entry,
                                                     fieldstep_field_def* def) {
  return reading(list, [&](const FieldList& it) {
    StructOutput("def", def).set(describe(it.parameters(toCpp(entry))));
  });
}

fieldstep_status fieldstep_field_list_set_parameters(fieldstep_field_list list,
                                                     fieldstep_field_entry entry,
                                                     const fieldstep_field_def* def) {
  return changing(list, [&](FieldList& it) {
    FieldParameters present = it.parameters(toCpp(entry));
    it.setParameters(toCpp(entry), readParameters(def, gridOf(present)));
  });
}

fieldstep_status fieldstep_field_list_get_volume(fieldstep_field_list list,
                                                 fieldstep_field_entry entry, size_t level,
                                                 fieldstep_volume* volume) {
  return reading(list, [&](const FieldList& it) {
    StructOutput("volume", volume).setFrom(it.volume(toCpp(entry), level));
  });
}

fieldstep_status fieldstep_field_list_set_volume(fieldstep_field_list list,
                                                 fieldstep_field_entry entry, size_t level,
                                                 const fieldstep_volume* volume) {
  return changing(list, [&](FieldList& it) {
    it.setVolume(toCpp(entry), readAs<Volume>("volume", volume), level);
  });
}
