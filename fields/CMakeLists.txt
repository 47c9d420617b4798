fieldstep_add_module(fields
  src/air.cpp
  src/body_loads.cpp
  src/custom_sampling.cpp
  src/expressions/assembler.cpp
  src/expressions/compiled_formula.cpp
  src/expressions/derivatives.cpp
  src/expressions/graph.cpp
  src/expressions/intervals.cpp
  src/expressions/pace.cpp
  src/expressions/pair_formula.cpp
  src/expressions/parser.cpp
  src/expressions/stiff_wind.cpp
  src/field_bytes.cpp
  src/field_data.cpp
  src/field_kinds.cpp
  src/field_list.cpp
  src/field_plan.cpp
  src/force_field.cpp
  src/formula_inputs.cpp
  src/gravity_bytes.cpp
  src/gravity_list.cpp
  src/gravity_plan.cpp
  src/gravity_potential.cpp
  src/pace_bounds.cpp
  src/stiffness.cpp
  src/vector_grid.cpp
  src/volume_zones.cpp
  src/zone_grid.cpp
  src/zone_rows.cpp)
target_link_libraries(fieldstep_fields PUBLIC fieldstep::geometry)
fieldstep_add_isa_sources(fields
  src/simd/field_kernels.cpp src/simd/field_pass.cpp src/simd/gravity_kernels.cpp
  src/simd/interpreter.cpp src/simd/reach.cpp src/simd/zone_pairs.cpp)
