fieldstep_add_module(facade
  src/body_properties.cpp
  src/checksum.cpp
  src/commands.cpp
  src/events.cpp
  src/force_field_system.cpp
  src/node.cpp
  src/physics_world.cpp
  src/plane_frame.cpp
  src/registration.cpp
  src/rigid_body.cpp
  src/rigid_body_properties.cpp
  src/solver_feed.cpp
  src/world_gravity.cpp
  src/world_sampler.cpp
  src/world_snapshot.cpp
  src/world_step.cpp)
target_link_libraries(fieldstep_facade PUBLIC fieldstep::kernel)
