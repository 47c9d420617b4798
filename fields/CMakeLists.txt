fieldstep_add_module(fields
  src/body_loads.cpp
  src/custom_sampling.cpp
  src/field_bytes.cpp
  src/field_data.cpp
  src/field_list.cpp
  src/field_plan.cpp
  src/force_field.cpp)
target_link_libraries(fieldstep_fields PUBLIC fieldstep::layouts)
fieldstep_add_isa_sources(fields src/simd/field_kernels.cpp)
