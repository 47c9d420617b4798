#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

template <>
struct c::IdTraits<fieldstep_soft_shape> : Names<Kind::SoftShape, SoftShape> {};

namespace {

SoftForm readForm(const fieldstep_soft_shape_def& def) {
  static_assert(std::variant_size_v<SoftForm> == FIELDSTEP_SOFT_NETWORK + 1);
  switch (def.form) {
    case FIELDSTEP_SOFT_ROPE: return Rope{def.columns, def.spacing};
    case FIELDSTEP_SOFT_CLOTH: return Cloth{def.rows, def.columns, def.spacing};
    case FIELDSTEP_SOFT_BLOCK: return Block{def.layers, def.rows, def.columns, def.spacing};
    case FIELDSTEP_SOFT_MESH: return readMesh(def.mesh);
    case FIELDSTEP_SOFT_FILLED_MESH: return FilledMesh{readMesh(def.mesh), def.spacing};
    case FIELDSTEP_SOFT_NETWORK:
      return SoftNetwork{copyOf<Vec3>("points", def.points, def.point_count),
                         copyOf<Link>("links", def.links, def.link_count),
                         copyOf<Tetrahedron>("tetrahedra", def.tetrahedra, def.tetrahedron_count),
                         copyOf<Triangle>("triangles", def.triangles, def.triangle_count)};
    default: throw ParameterError("form", "must be a FIELDSTEP_SOFT_* value");
  }
}

fieldstep_soft_topology describe(const SoftShape& shape) {
  const auto indicesOf = [](auto items) {
    return reinterpret_cast<const std::uint32_t*>(items.data());
  };
  return {.points = shape.points().data(),
          .point_count = shape.points().size(),
          .links = indicesOf(shape.links()),
          .link_count = shape.links().size(),
          .triangles = indicesOf(shape.triangles()),
          .triangle_count = shape.triangles().size(),
          .tetrahedra = indicesOf(shape.tetrahedra()),
          .tetrahedron_count = shape.tetrahedra().size(),
          .surface_triangles = indicesOf(shape.surfaceTriangles()),
          .surface_triangle_count = shape.surfaceTriangles().size()};
}

}  // namespace

fieldstep_status fieldstep_soft_shape_def_init(fieldstep_soft_shape_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_soft_topology_init(fieldstep_soft_topology* topology, size_t size) {
  return initStruct("topology", topology, size);
}

fieldstep_status fieldstep_soft_body_def_init(fieldstep_soft_body_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_soft_shape_create(const fieldstep_soft_shape_def* def,
                                             fieldstep_soft_shape* shape) {
  return guard([&] {
    const fieldstep_soft_shape_def given = readStruct("def", def);
    publishNew(required("shape", shape), readForm(given), cppTwin<SoftProperties>(given));
  });
}

fieldstep_status fieldstep_soft_shape_destroy(fieldstep_soft_shape shape) {
  return destroyObject(shape);
}

fieldstep_status fieldstep_soft_shape_topology(fieldstep_soft_shape shape,
                                               fieldstep_soft_topology* topology) {
  return guard([&] { StructOutput("topology", topology).set(describe(*lookUp(shape))); });
}

fieldstep_status fieldstep_soft_shape_particle_of_vertex(fieldstep_soft_shape shape, size_t vertex,
                                                         int64_t* particle) {
  return guard([&] {
    const std::optional<std::size_t> found = lookUp(shape)->particleOfVertex(vertex);
    required("particle", particle) = found ? static_cast<std::int64_t>(*found) : -1;
  });
}

fieldstep_status fieldstep_world_add_soft_body(fieldstep_world world, fieldstep_soft_shape shape,
                                               const fieldstep_soft_body_def* def,
                                               fieldstep_soft_body* body) {
  return changing(world, [&](World& it) {
    giveIfWanted(body, it.addSoftBody(*lookUp(shape), readAs<SoftBodyDef>("def", def)));
  });
}

fieldstep_status fieldstep_world_remove_soft_body(fieldstep_world world, fieldstep_soft_body body) {
  return changing(world, [&](World& it) { it.removeSoftBody(toCpp(body)); });
}

fieldstep_status fieldstep_world_soft_bodies(fieldstep_world world, fieldstep_soft_body* bodies,
                                             size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    giveAll(ListOutput("bodies", bodies, capacity, count), it.softBodies());
  });
}

fieldstep_status fieldstep_soft_body_create_shape(fieldstep_world world, fieldstep_soft_body body,
                                                  fieldstep_soft_shape* shape) {
  return reading(world, [&](const World& it) {
    publishNew(required("shape", shape), it.softShape(toCpp(body)));
  });
}

fieldstep_status fieldstep_soft_body_particles(fieldstep_world world, fieldstep_soft_body body,
                                               fieldstep_body* particles, size_t capacity,
                                               size_t* count) {
  return reading(world, [&](const World& it) {
    giveAll(ListOutput("particles", particles, capacity, count), it.particles(toCpp(body)));
  });
}

fieldstep_status fieldstep_soft_body_surface(fieldstep_world world, fieldstep_soft_body body,
                                             fieldstep_vec3* vertices, size_t capacity,
                                             size_t* count) {
  return reading(world, [&](const World& it) {
    const ListOutput output("vertices", vertices, capacity, count);
    std::vector<Vec3> surface;
    it.softSurface(toCpp(body), surface);
    giveAll(output, surface);
  });
}

fieldstep_status fieldstep_soft_body_torn_links(fieldstep_world world, fieldstep_soft_body body,
                                                uint32_t* links, size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    const ListOutput output("links", links, capacity, count);
    const std::span<const std::uint32_t> torn = it.tornLinks(toCpp(body));
    output.fill(torn.size(), [&](std::size_t i) { return torn[i]; });
  });
}

fieldstep_status fieldstep_world_tear_events(fieldstep_world world, fieldstep_tear_event* events,
                                             size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    const ListOutput output("events", events, capacity, count);
    std::vector<TearEvent> tears;
    it.tearEvents(tears);
    giveAll(output, tears);
  });
}

fieldstep_status fieldstep_world_elastic_energy(fieldstep_world world, double* energy) {
  return reading(world, [&](const World& it) { required("energy", energy) = it.elasticEnergy(); });
}

fieldstep_status fieldstep_world_worst_strain(fieldstep_world world, double* strain) {
  return reading(world, [&](const World& it) { required("strain", strain) = it.worstStrain(); });
}

fieldstep_status fieldstep_soft_body_teleport(fieldstep_world world, fieldstep_soft_body body,
                                              const fieldstep_pose* move) {
  return changing(world,
                  [&](World& it) { it.teleport(toCpp(body), toCpp(required("move", move))); });
}

fieldstep_status fieldstep_body_pin(fieldstep_world world, fieldstep_body particle,
                                    fieldstep_vec3 point, fieldstep_vec3 velocity) {
  return changing(world,
                  [&](World& it) { it.pin(toCpp(particle), toCpp(point), toCpp(velocity)); });
}

fieldstep_status fieldstep_body_attach(fieldstep_world world, fieldstep_body particle,
                                       fieldstep_body body) {
  return changing(world, [&](World& it) { it.attach(toCpp(particle), toCpp(body)); });
}

fieldstep_status fieldstep_body_release(fieldstep_world world, fieldstep_body particle) {
  return changing(world, [&](World& it) { it.release(toCpp(particle)); });
}
