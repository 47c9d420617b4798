set(host_sources
  src/host/body_batch.cpp
  src/host/bullet_fields.cpp
  src/host/host_gravity.cpp
  src/host/substep.cpp
  src/host/weight_ledger.cpp
  src/precision.cpp)

if(TARGET fieldstep::bullet_physics)
  fieldstep_add_module(bullet ${host_sources}
    src/solver/body.cpp
    src/solver/bullet_solver.cpp
    src/solver/contact_solver.cpp
    src/solver/contacts.cpp
    src/solver/manifold_finder.cpp
    src/solver/pairs.cpp
    src/solver/persistent_manifold.cpp
    src/solver/warm_solver.cpp)
  # Bullet's target brings BT_USE_DOUBLE_PRECISION, which sets the layout of its classes, to users.
  target_link_libraries(fieldstep_bullet PUBLIC fieldstep::fieldstep fieldstep::bullet_physics)
endif()

if(TARGET fieldstep::bullet32_physics)
  fieldstep_add_module(bullet32 ${host_sources} src/solver/refusal.cpp)
  target_link_libraries(fieldstep_bullet32 PUBLIC fieldstep::fieldstep fieldstep::bullet32_physics)
endif()
