fieldstep_add_module(geometry
  src/bounds.cpp
  src/bounds_tree.cpp
  src/convex.cpp
  src/convex_hull.cpp
  src/convex_parts.cpp
  src/manifold.cpp
  src/mass_properties.cpp
  src/meshes.cpp
  src/patch_tree.cpp
  src/polytope.cpp
  src/separation.cpp
  src/shape_bytes.cpp
  src/shape_query.cpp
  src/triangle_tree.cpp)
target_link_libraries(fieldstep_geometry PUBLIC fieldstep::layouts)
