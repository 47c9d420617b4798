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
    const fieldstep_soft_shape_def shapeDef{sizeof shapeDef,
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
