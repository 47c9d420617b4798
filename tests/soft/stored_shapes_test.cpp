#include "kernel/src/state/soft_topology.h"
#include "layouts/src/length.h"
#include "tests/soft/measures.h"
#include "tests/soft/solid_meshes.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

constexpr SoftProperties kRubber{
    .youngsModulus = 1e6, .poissonsRatio = 0.45, .density = 900, .thickness = 0.01, .damping = 0.2};

SoftNetwork tetrahedronWithATail() {
  return {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 2, 0}},
          {{2, 4}},
          {{0, 1, 2, 3}},
          {{0, 2, 1}}};
}

std::vector<std::byte> bytesOfShape(const SoftForm& form, const SoftProperties& properties) {
  detail::ByteWriter out;
  detail::writeSoftShape(out, detail::SoftTopology::of(SoftShape(form, properties)));
  return out.bytes;
}

}  // namespace

TEST_CASE("a shape without a material is stored as it was before there were any") {
  detail::ByteWriter old;
  old(std::uint32_t{0}, std::uint64_t{3}, 0.5);
  old(0.25, kInf, 0.0, 0.0, 0.0, 0.0, 1.2, std::int32_t{1}, false);
  CHECK(bytesOfShape(Rope{3, 0.5}, {.compliance = 0.25}) == old.bytes);
}

TEST_CASE("each property of a material is stored and hashed") {
  const SoftProperties plain{.thickness = 0.01};
  for (const auto member :
       {&SoftProperties::youngsModulus, &SoftProperties::poissonsRatio, &SoftProperties::density,
        &SoftProperties::thickness, &SoftProperties::damping, &SoftProperties::tearStrain}) {
    SoftProperties changed = plain;
    changed.*member = 0.125;
    const std::vector<std::byte> bytes = bytesOfShape(Cloth{}, changed);
    detail::ByteReader in(bytes);
    const SoftShape shape = detail::readSoftShape(in, 4);
    CHECK(in.atEnd());
    CHECK(shape.properties() == changed);
    CHECK(detail::SoftTopology::of(shape).hash !=
          detail::SoftTopology::of(SoftShape(Cloth{}, plain)).hash);
  }
}

TEST_CASE("solids and networks go on through the bytes of a snapshot") {
  World world;
  world.addSoftBody(SoftShape(tetrahedronWithATail(), kRubber), {.angularVelocity = {0, 1, 0}});
  world.addSoftBody(SoftShape(FilledMesh{octahedron(1), 0.5}), {.pose = {{9, 0, 0}}});
  world.step();
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  World peer;
  peer.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  CHECK(peer.stateHash() == world.stateHash());
  world.advance(3);
  peer.advance(3);
  CHECK(peer.stateHash() == world.stateHash());
}

TEST_CASE("a stored solid keeps its filling, though its mesh would now be filled otherwise") {
  const TriangleMesh surface = octahedron(1);
  const SoftShape coarse(FilledMesh{surface, 0.7});
  const detail::SoftTopology& filled = detail::SoftTopology::of(coarse);
  const SoftShape stored = detail::SoftTopology::makeShape(
      FilledMesh{surface, 0.2}, {},
      {{{filled.points, {}, filled.tetrahedra, filled.triangles}, filled.embeddings}});
  World world;
  const SoftBodyHandle body = world.addSoftBody(stored);
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  World peer;
  peer.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  CHECK(std::ranges::equal(peer.softShape(body).tetrahedra(), coarse.tetrahedra()));
  std::vector<Vec3> vertices;
  peer.softSurface(body, vertices);
  REQUIRE(vertices.size() == surface.vertices().size());
  for (std::size_t at = 0; at < vertices.size(); ++at)
    CHECK(detail::lengthOf(vertices[at] - surface.vertices()[at]) < 1e-12);
}

TEST_CASE("altered bytes of solids and networks never ask for much memory") {
  const Warnings quiet;
  for (const SoftForm& form :
       std::vector<SoftForm>{tetrahedronWithATail(), FilledMesh{octahedron(1), 2}}) {
    const std::size_t particles = SoftShape(form, kRubber).points().size();
    const std::vector<std::byte> bytes = bytesOfShape(form, kRubber);
    std::size_t refused = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      for (const int value : {0, 1, 0x3F, 0x40, 0x7F, 0xFF}) {
        INFO("form " << form.index() << ", byte " << at << " = " << value);
        std::vector<std::byte> altered = bytes;
        altered[at] = std::byte(value);
        detail::ByteReader in(altered);
        try {
          const HeapCeiling ceiling(128 << 20);
          detail::readSoftShape(in, particles);
        } catch (const Error&) {
          ++refused;
        }
      }
    }
    CHECK(refused > 200);
  }
}

}  // namespace fieldstep::test
