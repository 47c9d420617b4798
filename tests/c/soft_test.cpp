#include <cstring>

#include "tests/c/twins.h"
#include "tests/soft/random_soft.h"

using namespace fieldstep;
using namespace fieldstep::test;

TEST_CASE("soft bodies of every form give the bits of C++") {
  Twins twins;
  twins.add(FieldRecipe{WindParameters{{3, 0, 1}, 0.1}});
  const BodyHandle anchor = twins.add(RigidDef{.type = BodyType::Static});
  const SoftForm forms[]{Rope{4, 0.2}, Cloth{3, 4, 0.2}, Block{2, 3, 4, 0.2}, octahedron(0.5)};
  for (const std::int32_t form :
       {FIELDSTEP_SOFT_ROPE, FIELDSTEP_SOFT_CLOTH, FIELDSTEP_SOFT_BLOCK, FIELDSTEP_SOFT_MESH}) {
    const double pressure = form == FIELDSTEP_SOFT_MESH ? 1.5 : 0;
    const SoftShape shape(forms[form], {1e-4, 2e-4, 3e-3, 4e-6, pressure, 0.8, 0.6, 1.1, 2});
    // At the size that the first release gave it.
    const fieldstep_soft_shape_def shapeDef{offsetof(fieldstep_soft_shape_def, youngs_modulus),
                                            form,
                                            2,
                                            1,
                                            2,
                                            3,
                                            4,
                                            0.2,
                                            shapeInC(octahedron(0.5)),
                                            1e-4,
                                            2e-4,
                                            3e-3,
                                            4e-6,
                                            pressure,
                                            0.8,
                                            0.6,
                                            1.1};
    const auto cShape = resultOf<fieldstep_soft_shape>(fieldstep_soft_shape_create, &shapeDef);

    const Pose pose{{3.0 * form, 2, 0}, rotationAboutZ(0.3)};
    const bool odd = form % 2 == 1;
    const SoftBodyDef body{pose, {1, 0, 0}, {0, 2, 0},        0.3, 0.1, 0.9, 5,
                           0.04, {0.2},     {CcdMode::Swept}, odd, !odd};
    const fieldstep_soft_body_def bodyDef{
        sizeof bodyDef, 5,   1,   odd, !odd, inC(pose),         {1, 0, 0},
        {0, 2, 0},      0.3, 0.1, 0.9, 0.04, inC(body.contact), inC(body.ccd)};
    const SoftBodyHandle handle = twins.cpp.addSoftBody(shape, body);
    const auto added =
        resultOf<fieldstep_soft_body>(fieldstep_world_add_soft_body, twins.c, cShape, &bodyDef);
    ok(fieldstep_soft_shape_destroy(cShape));

    const auto again =
        resultOf<fieldstep_soft_shape>(fieldstep_soft_body_create_shape, twins.c, added);
    const auto topology = resultOf<fieldstep_soft_topology>(fieldstep_soft_shape_topology, again);
    const auto same = [](const std::uint32_t* indices, std::size_t count, auto items) {
      return count == items.size() &&
             (count == 0 || std::memcmp(indices, items.data(), items.size_bytes()) == 0);
    };
    CHECK(vectorsAt(topology.points, topology.point_count) ==
          vectorsAt(shape.points().data(), shape.points().size()));
    CHECK(same(topology.links, topology.link_count, shape.links()));
    CHECK(same(topology.triangles, topology.triangle_count, shape.triangles()));
    CHECK(same(topology.tetrahedra, topology.tetrahedron_count, shape.tetrahedra()));
    CHECK(std::size_t(resultOf<std::int64_t>(fieldstep_soft_shape_particle_of_vertex, again, 3)) ==
          shape.particleOfVertex(3));

    const auto particles = listOf<fieldstep_body>(fieldstep_soft_body_particles, twins.c, added);
    REQUIRE(particles.size() == shape.points().size());
    twins.cpp.pin(twins.cpp.particles(handle)[0], pose.position, {0, 0.1, 0});
    ok(fieldstep_body_pin(twins.c, particles[0], inC(pose.position), {0, 0.1, 0}));
    twins.cpp.attach(twins.cpp.particles(handle)[3], anchor);
    ok(fieldstep_body_attach(twins.c, particles[3], inC(anchor)));
    CHECK(resultOf<std::uint32_t>(fieldstep_body_flags, twins.c, particles[3]) ==
          (FIELDSTEP_BODY_EXISTS | FIELDSTEP_BODY_IS_SOFT | FIELDSTEP_BODY_IS_HELD));
    twins.advance(4);
    twins.cpp.release(twins.cpp.particles(handle)[0]);
    ok(fieldstep_body_release(twins.c, particles[0]));
    twins.advance(4);
  }
  const auto all =
      listOf<fieldstep_soft_body, SoftBodyHandle>(fieldstep_world_soft_bodies, twins.c);
  REQUIRE(all == twins.cpp.softBodies());
  twins.cpp.removeSoftBody(all[1]);
  ok(fieldstep_world_remove_soft_body(twins.c, std::bit_cast<fieldstep_soft_body>(all[1])));
  twins.advance(2);
}

TEST_CASE("materials, solids, networks and teleports give the bits of C++") {
  Twins twins;
  const SoftNetwork network{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 2, 0}},
                            {{2, 4}},
                            {{0, 1, 2, 3}},
                            {{0, 2, 1}}};
  auto def = prepared(fieldstep_soft_shape_def_init);
  def.mesh = shapeInC(octahedron(0.5));
  def.spacing = 0.3;
  def.points = &network.points[0].x;
  def.point_count = network.points.size();
  def.links = network.links[0].data();
  def.tetrahedra = network.tetrahedra[0].data();
  def.triangles = network.triangles[0].data();
  def.link_count = def.tetrahedron_count = def.triangle_count = 1;
  SoftProperties properties;
  def.youngs_modulus = properties.youngsModulus = 1e5;
  def.poissons_ratio = properties.poissonsRatio = 0.4;
  def.density = properties.density = 500;
  def.thickness = properties.thickness = 0.01;
  def.damping = properties.damping = 0.1;

  for (const SoftForm& form :
       std::vector<SoftForm>{FilledMesh{octahedron(0.5), 0.3}, network, Rope{2, 0.3}}) {
    def.form = static_cast<std::int32_t>(form.index());
    if (def.form == FIELDSTEP_SOFT_ROPE) def.tear_strain = properties.tearStrain = 2;
    const SoftShape shape(form, properties);
    const auto cShape = resultOf<fieldstep_soft_shape>(fieldstep_soft_shape_create, &def);
    const SoftBodyHandle handle = twins.cpp.addSoftBody(shape);
    const auto added = resultOf<fieldstep_soft_body>(fieldstep_world_add_soft_body, twins.c, cShape,
                                                     at(prepared(fieldstep_soft_body_def_init)));
    const Pose move{{5.0 * def.form, 0, 0}, rotationAboutZ(1)};
    twins.cpp.teleport(handle, move);
    ok(fieldstep_soft_body_teleport(twins.c, added, at(inC(move))));
    twins.advance(2);

    std::vector<Vec3> surface;
    twins.cpp.softSurface(handle, surface);
    CHECK(listOf<fieldstep_vec3, Vec3>(fieldstep_soft_body_surface, twins.c, added) == surface);
    const auto topology = resultOf<fieldstep_soft_topology>(fieldstep_soft_shape_topology, cShape);
    const auto* triangles = reinterpret_cast<const Triangle*>(topology.surface_triangles);
    CHECK(std::equal(triangles, triangles + topology.surface_triangle_count,
                     shape.surfaceTriangles().begin(), shape.surfaceTriangles().end()));
    CHECK(listOf<std::uint32_t>(fieldstep_soft_body_torn_links, twins.c, added).empty());
    ok(fieldstep_soft_shape_destroy(cShape));
  }
  CHECK(listOf<fieldstep_tear_event>(fieldstep_world_tear_events, twins.c).empty());
  CHECK(resultOf<double>(fieldstep_world_worst_strain, twins.c) == twins.cpp.worstStrain());
}
