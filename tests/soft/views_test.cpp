#include "tests/soft/measures.h"
#include "tests/support/tearing.h"

namespace fieldstep::test {

TEST_CASE("the surface of a cloth is its particles") {
  World world;
  const SoftBodyHandle cloth = world.addSoftBody(SoftShape(Cloth{2, 3}), {.pose = {{1, 2, 3}}});
  shuffleRows(world, 1);
  std::vector<Vec3> vertices(99);
  world.softSurface(cloth, vertices);
  CHECK(vertices == pointsOf(world, cloth));
  world.removeSoftBody(cloth);
  refusal([&] { world.softSurface(cloth, vertices); }, ErrorCode::StaleHandle);
  CHECK(vertices.size() == 6);
}

TEST_CASE("the surface of a solid is its own mesh, deformed as its particles are") {
  const TriangleMesh mesh = rounded(octahedron(1), 1);
  World world;
  const SoftBodyHandle solid = world.addSoftBody(SoftShape(FilledMesh{mesh, 0.4}));
  const auto sheared = [](Vec3 p) { return Vec3{p.x + p.y / 2, 2 * p.y, p.z - 7}; };
  for (const BodyHandle particle : world.particles(solid))
    world.setPosition(particle, sheared(world.position(particle)));
  std::vector<Vec3> vertices;
  world.softSurface(solid, vertices);
  REQUIRE(vertices.size() == mesh.vertices().size());
  for (std::size_t i = 0; i < vertices.size(); ++i)
    CHECK(vertices[i] == near(sheared(mesh.vertices()[i]), 1e-9));
}

TEST_CASE("the worst strain is that of any link, but for those that are torn or against bending") {
  World world;
  CHECK(world.worstStrain() == 0);
  const SoftShape shape(Rope{3, 1}, {.bendCompliance = 1, .tearStrain = 9});
  const SoftBodyHandle folded = world.addSoftBody(shape);
  const SoftBodyHandle rope = world.addSoftBody(shape);
  world.setPosition(world.particles(folded)[2], {0, 0, 0});
  CHECK(world.worstStrain() == 0);
  world.setPosition(world.particles(rope)[0], {0.25, 0, 0});
  CHECK(world.worstStrain() == 0.25);
  world.setPosition(world.particles(rope)[2], {4, 0, 0});
  CHECK(world.worstStrain() == 2);
  markTorn(world, rope, {{1, 2}});
  CHECK(world.worstStrain() == 0.25);
  markTorn(world, rope, {{0, 1}, {1, 2}});
  CHECK(world.worstStrain() == 0);
}

}  // namespace fieldstep::test
