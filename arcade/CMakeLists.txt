fieldstep_add_module(arcade
  src/batch.cpp
  src/force_list.cpp
  src/forces.cpp
  src/member.cpp
  src/reach_index.cpp
  src/roster.cpp
  src/snapshot.cpp
  src/step.cpp
  src/tile_map.cpp
  src/turns.cpp
  src/world.cpp)
target_link_libraries(fieldstep_arcade PUBLIC fieldstep::kernel)
fieldstep_add_isa_sources(arcade src/simd/kernels.cpp)
