#include <algorithm>
#include <bit>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "kernel/src/state/soft_topology.h"
#include "tests/soft/measures.h"
#include "tests/soft/solid_meshes.h"

namespace fieldstep::test {
namespace {

SoftShape fillingOf(const MeshDraft& draft, double spacing) {
  return SoftShape(FilledMesh{draft.mesh(), spacing});
}

std::string fillRefusal(const MeshDraft& draft, double spacing) {
  return refusal([&] { fillingOf(draft, spacing); });
}

double volume6Of(Vec3 a, Vec3 b, Vec3 c, Vec3 d) { return dot(b - a, cross(c - a, d - a)); }

double filledVolume(const SoftShape& shape) {
  const Vec3View at = shape.points();
  double sum = 0;
  for (const auto& [a, b, c, d] : shape.tetrahedra()) sum += volume6Of(at[a], at[b], at[c], at[d]);
  return sum / 6;
}

std::array<Triangle, 4> outwardFacesOf(const Tetrahedron& corners) {
  const auto& [a, b, c, d] = corners;
  return {{{b, c, d}, {a, d, c}, {a, b, d}, {a, c, b}}};
}

Triangle lowestFirst(Triangle face) {
  std::rotate(face.begin(), std::min_element(face.begin(), face.end()), face.end());
  return face;
}

double leastAltitudeOf(const SoftShape& shape) {
  const Vec3View at = shape.points();
  double least = kInf;
  for (const Tetrahedron& ends : shape.tetrahedra()) {
    const double volume6 = volume6Of(at[ends[0]], at[ends[1]], at[ends[2]], at[ends[3]]);
    for (const auto& [a, b, c] : outwardFacesOf(ends))
      least = std::min(least, volume6 / length(cross(at[b] - at[a], at[c] - at[a])));
  }
  return least;
}

bool isFilledAt(const SoftShape& shape, Vec3 point) {
  const Vec3View at = shape.points();
  return std::ranges::any_of(shape.tetrahedra(), [&](const Tetrahedron& ends) {
    return std::ranges::all_of(outwardFacesOf(ends), [&](const Triangle& face) {
      return volume6Of(at[face[0]], at[face[1]], at[face[2]], point) <= 1e-15;
    });
  });
}

/// How many groups the tetrahedra form, if only shared faces join them.
std::size_t piecesOf(std::span<const Tetrahedron> tetrahedra) {
  std::vector<std::size_t> parents(tetrahedra.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto rootOf = [&](std::size_t index) {
    while (parents[index] != index) index = parents[index] = parents[parents[index]];
    return index;
  };
  std::size_t pieces = tetrahedra.size();
  std::map<Triangle, std::size_t> owners;
  for (std::size_t index = 0; index < tetrahedra.size(); ++index) {
    for (Triangle face : outwardFacesOf(tetrahedra[index])) {
      std::sort(face.begin(), face.end());
      const std::size_t other = rootOf(owners.try_emplace(face, index).first->second);
      if (other == rootOf(index)) continue;
      parents[other] = rootOf(index);
      --pieces;
    }
  }
  return pieces;
}

/// The nodes and edges around which the tetrahedra form more than one group.
std::size_t hingesOf(const SoftShape& shape) {
  std::map<Link, std::vector<Tetrahedron>> around;
  for (const Tetrahedron& ends : shape.tetrahedra()) {
    for (const std::uint32_t a : ends) {
      for (const std::uint32_t b : ends) {
        if (a <= b) around[{a, b}].push_back(ends);
      }
    }
  }
  return std::ranges::count_if(around, [](const auto& one) { return piecesOf(one.second) != 1; });
}

/// No two tetrahedra lie on one side of a face, and the triangles are the faces that have only one.
bool isFaceToFace(const SoftShape& shape) {
  std::set<Triangle> faces;
  for (const Tetrahedron& ends : shape.tetrahedra()) {
    for (const Triangle& face : outwardFacesOf(ends)) {
      if (!faces.insert(lowestFirst(face)).second) return false;
    }
  }
  std::set<Triangle> outer;
  for (const auto& [a, b, c] : faces) {
    if (!faces.contains({a, c, b})) outer.insert({a, b, c});
  }
  for (const Triangle& face : shape.triangles()) {
    if (outer.erase(lowestFirst(face)) == 0) return false;
  }
  return outer.empty();
}

/// Checks what every filling promises, and returns the least weight of any vertex.
double checkFilling(const SoftShape& shape, std::size_t pieces = 1) {
  const auto& [surface, spacing] = std::get<FilledMesh>(shape.form());
  CHECK(leastAltitudeOf(shape) > 0.249 * spacing);
  CHECK(isFaceToFace(shape));
  CHECK(hingesOf(shape) == 0);
  if (pieces != 0) CHECK(piecesOf(shape.tetrahedra()) == pieces);

  const detail::SoftTopology& topology = detail::SoftTopology::of(shape);
  CHECK(topology.meanSpacing == spacing);
  REQUIRE(topology.embeddings.size() == surface.vertices().size());
  double leastWeight = 0;
  double worstError = 0;
  for (std::size_t vertex = 0; vertex < surface.vertices().size(); ++vertex) {
    const auto& [corners, weights] = topology.embeddings[vertex];
    Vec3 sum;
    double magnitude = 0;
    for (std::size_t end = 0; end < 4; ++end) {
      sum += shape.points()[corners[end]] * weights[end];
      magnitude += std::abs(weights[end]) * (spacing + length(shape.points()[corners[end]]));
      leastWeight = std::min(leastWeight, weights[end]);
    }
    worstError = std::max(worstError, length(sum - surface.vertices()[vertex]) / magnitude);
  }
  CHECK(worstError < 1e-14);
  return leastWeight;
}

/// Fills and checks it, and returns the share by which its volume is off.
double fillError(const MeshDraft& draft, double spacing, double volume, std::size_t pieces = 1) {
  const SoftShape shape = fillingOf(draft, spacing);
  CHECK(checkFilling(shape, pieces) > -1.5);
  return std::abs(filledVolume(shape) / volume - 1);
}

MeshDraft unitCubeDraft() { return boxDraft({}, {1, 1, 1}); }

MeshDraft tableDraft(double thickness) {
  MeshDraft table = boxDraft({0, 0.7, 0}, {1, 0.7 + thickness, 0.8});
  for (const double x : {0.07, 0.88}) {
    for (const double z : {0.06, 0.69})
      table = table + boxDraft({x, 0, z}, {x + thickness, 0.7, z + thickness});
  }
  return table;
}

}  // namespace

TEST_CASE("a box and an L are filled exactly, and their corners are particles") {
  for (const MeshDraft& draft : {boxDraft({-0.3, 0.1, 2}, {0.71, 0.93, 2.37}), ellDraft(0.43, 0.5),
                                 ellDraft(0.17, 0.61).placed(1.1, {0.1, -7, 0.3})}) {
    for (const double spacing : {0.3, 0.13, 0.1}) {
      CAPTURE(draft.vertices.size(), spacing);
      const SoftShape shape = fillingOf(draft, spacing);
      CHECK(checkFilling(shape) > -1e-12);
      CHECK(filledVolume(shape) == near(draft.volume(), 1e-12));
      for (const Vec3 corner : draft.vertices)
        CHECK(std::count(shape.points().begin(), shape.points().end(), corner) == 1);
    }
  }
}

TEST_CASE("a filled box has the particles of a block, in the same order") {
  const SoftShape filled = fillingOf(boxDraft({}, {1, 0.5, 0.75}), 0.25);
  const SoftShape block(Block{.layers = 3, .rows = 4, .columns = 5, .spacing = 0.25});
  CHECK(std::ranges::equal(filled.points(), block.points()));
  CHECK(filled.tetrahedra().size() == block.tetrahedra().size());
  CHECK(filled.links().size() == block.links().size());
  CHECK(filled.surfaceTriangles().size() == 12);
  CHECK(!filled.particleOfVertex(7).has_value());
  CHECK(refusal([&] { filled.particleOfVertex(8); }) == Containing{"vertex"});
}

TEST_CASE("a filling's volume converges on the mesh's") {
  constexpr double kPi = std::numbers::pi;
  CHECK(fillError(ballDraft(48), 0.25, 4 * kPi / 3) < 0.005);
  CHECK(fillError(torusDraft(0.4), 0.2, 2 * kPi * kPi * 0.16) < 0.03);

  Random random(1);
  for (const auto& [draft, width] : {std::pair{ballDraft(24), 2.0},
                                     {torusDraft(0.4), 2.8},
                                     {unitCubeDraft(), 1.0},
                                     {ellDraft(0.43, 0.5), 1.0}}) {
    const MeshDraft rotated = draft.rotated(random);
    CAPTURE(draft.vertices.size());
    CHECK(fillError(rotated, width / 8, draft.volume()) < 0.03);
    CHECK(fillError(rotated, width / 16, draft.volume()) < 0.008);
  }
}

TEST_CASE("a filled ball's outer particles lie on its surface") {
  const SoftShape shape = fillingOf(ballDraft(48), 0.2);
  for (const Triangle& face : shape.triangles())
    REQUIRE(length(shape.points()[face[0]]) == near(1, 0.25 * 0.2));
}

TEST_CASE("parts thinner than the spacing are covered by one piece") {
  Random random(2);
  for (const double thickness : {0.001, 0.03, 0.08, 0.16}) {
    for (const MeshDraft& draft :
         {boxDraft({}, {1, thickness, 1}), boxDraft({}, {2, thickness, thickness}),
          torusDraft(thickness / 2), tableDraft(thickness),
          ballDraft(12).placed(0.3) + boxDraft({}, {thickness, 0.9, 0.2})}) {
      CAPTURE(thickness, draft.vertices.size());
      CHECK(checkFilling(fillingOf(draft, 0.1)) > -2);
      CHECK(checkFilling(fillingOf(draft.rotated(random), 0.1)) > -2);
    }
  }
}

TEST_CASE("solids that meet at a corner or an edge are joined without a hinge") {
  for (const Vec3 offset : {Vec3{1, 1, 1}, Vec3{1, 1, 0}}) {
    for (const double spacing : {0.25, 0.2})
      CHECK(fillError(unitCubeDraft() + unitCubeDraft().placed(1, offset), spacing, 2) < 0.05);
  }
}

TEST_CASE("meshes fill however they were saved") {
  Random random(3);
  const MeshDraft clean = torusDraft(0.45).rotated(random);
  const auto error = [&](const MeshDraft& draft) { return fillError(draft, 0.25, clean.volume()); };
  CHECK(error(clean.insideOut()) < 0.02);
  CHECK(error(clean.jumbled(random)) < 0.02);
  CHECK(error(clean.unwelded(random).jumbled(random)) < 0.02);
  CHECK(error(clean.unwelded(random, 1e-4)) < 0.02);
  CHECK(error(clean.unwelded(random, 1e-4).jumbled(random)) < 0.02);
  CHECK(error(clean + clean) < 0.02);
  CHECK(error(clean + clean.insideOut()) < 0.02);

  MeshDraft pierced = clean;
  pierced.triangles.erase(pierced.triangles.begin() + 100);
  CHECK(error(pierced) < 0.02);
}

TEST_CASE("T-junctions, triangles without area and unused vertices change nothing") {
  MeshDraft draft = unitCubeDraft();
  const auto [a, b, c] = draft.triangles[0];
  draft.vertices.push_back((draft.vertices[a] + draft.vertices[b]) * 0.5);
  draft.triangles[0] = {a, 8, c};
  draft.triangles.push_back({8, b, c});
  draft = draft + MeshDraft{{{5, 0, 0}, {6, 0, 0}, {9, 0, 0}, {-40, 3, 7}}, {{0, 1, 2}, {0, 0, 1}}};
  Random random(4);
  for (const MeshDraft& saved : {draft, draft.jumbled(random)}) {
    const SoftShape shape = fillingOf(saved, 0.25);
    checkFilling(shape);
    CHECK(std::ranges::equal(shape.points(), fillingOf(unitCubeDraft(), 0.25).points()));
  }

  MeshDraft ring = torusDraft(0.2);
  ring.vertices.push_back({});
  checkFilling(fillingOf(ring, 0.2));
}

TEST_CASE("shells that overlap or touch fill their union") {
  Random random(5);
  const MeshDraft ball = ballDraft(24);
  const MeshDraft pair = ball + ball.placed(1, {1, 0, 0});
  const double volume = ball.volume() * (2 - 5.0 / 16);
  CHECK(fillError(pair, 0.25, volume) < 0.01);
  CHECK(fillError(pair.jumbled(random), 0.25, volume) < 0.01);
  CHECK(fillError(pair.unwelded(random, 1e-5), 0.25, volume) < 0.01);
  CHECK(fillError(ball + ball.placed(1, {1, 0, 0}).insideOut(), 0.25, volume) < 0.01);
  CHECK(fillError(ball + ball.placed(0.5), 0.25, ball.volume()) < 0.01);
  CHECK(fillError(ball + ball.placed(1, {3, 0, 0}), 0.25, 2 * ball.volume(), 2) < 0.01);

  CHECK(fillError(unitCubeDraft() + boxDraft({1, 0, 0}, {2, 1, 1}), 0.3, 2) < 1e-12);
  CHECK(fillError(unitCubeDraft() + boxDraft({}, {2, 1, 1}), 0.3, 2) < 1e-12);
  CHECK(fillError(boxDraft({}, {2, 1, 1}) + boxDraft({}, {1, 2, 1}), 0.3, 3) < 1e-12);
}

TEST_CASE("a cavity stays empty") {
  Random random(6);
  const MeshDraft hollow = ballDraft(24) + ballDraft(24).placed(0.6).insideOut();
  for (const MeshDraft& saved :
       {hollow, hollow.insideOut(), hollow.jumbled(random), hollow.unwelded(random, 1e-5)}) {
    CHECK(fillError(saved, 0.2, hollow.volume()) < 0.01);
    CHECK(!isFilledAt(fillingOf(saved, 0.2), {}));
  }
  const MeshDraft rattle = hollow + ballDraft(24).placed(0.25);
  CHECK(fillError(rattle.jumbled(random), 0.125, rattle.volume(), 2) < 0.01);
}

TEST_CASE("random heaps of balls are filled where some ball is") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const double spacing = 0.15 + random.positive(0.125);
    std::vector<std::pair<Vec3, double>> balls;
    MeshDraft heap;
    for (int ball = 0; ball < 5; ++ball) {
      balls.push_back({random.vector(0.5), 0.1 + random.positive(0.5)});
      heap = heap + ballDraft(12).rotated(random).placed(balls.back().second, balls.back().first);
    }
    const SoftShape shape = fillingOf(heap, spacing);
    checkFilling(shape, 0);
    for (int probe = 0; probe < 300; ++probe) {
      const Vec3 point = random.vector(1);
      double gap = kInf;
      for (const auto& [center, radius] : balls)
        gap = std::min(gap, length(point - center) - radius);
      if (std::abs(gap) > 0.5 * spacing) REQUIRE(isFilledAt(shape, point) == (gap < 0));
    }
  }
}

TEST_CASE("filling works at any size and far from the origin") {
  Random random(7);
  const MeshDraft unit = ellDraft(0.43, 0.5).rotated(random);
  const double expected = filledVolume(fillingOf(unit, 0.125));
  for (const double scale : {1e-4, 1.0, 1e4}) {
    for (const double away : {0.0, 1e7 * scale}) {
      CAPTURE(scale, away);
      CHECK(fillError(unit.placed(scale, {away, -away, 0.3 * away}), 0.125 * scale,
                      expected * scale * scale * scale) < 0.005);
    }
  }
}

TEST_CASE("a spacing larger than the mesh gives one cell") {
  for (const MeshDraft& draft : {unitCubeDraft(), ballDraft(8), ellDraft(0.5, 0.5)}) {
    for (const double spacing : {2.0, 1e6}) {
      const SoftShape shape = fillingOf(draft, spacing);
      CHECK(shape.points().size() == 8);
      CHECK(shape.tetrahedra().size() == 5);
      CHECK(leastAltitudeOf(shape) >= 0.25);
      CHECK(filledVolume(shape) == near(draft.volume(), 0.25 * draft.volume()));
    }
  }
}

TEST_CASE("open and flat meshes are refused, and so are bad spacings") {
  MeshDraft lidless = unitCubeDraft();
  lidless.triangles.erase(lidless.triangles.begin(), lidless.triangles.begin() + 2);
  CHECK(fillRefusal(lidless, 0.1) == Containing{"mesh must be closed, but is open"});
  MeshDraft bowl = ballDraft(16);
  bowl.triangles.resize(bowl.triangles.size() / 2);
  CHECK(fillRefusal(bowl, 5) == Containing{"mesh must be closed, but is open"});

  Random random(8);
  const MeshDraft sheet{{{}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}};
  for (const MeshDraft& flat : {sheet, sheet.rotated(random), boxDraft({}, {1, 0, 1})})
    CHECK(fillRefusal(flat, 0.1) == Containing{"mesh must enclose some volume, but is flat"});
  CHECK(fillRefusal({{{}, {1, 0, 0}, {2, 0, 0}}, {{0, 1, 2}}}, 0.1) ==
        Containing{"mesh has no triangle with an area"});

  for (const double spacing : {0.0, -1.0, kNan, kInf, 1e-300, 1e300})
    CHECK(fillRefusal(unitCubeDraft(), spacing) == Containing{"spacing must be"});
  for (const double spacing : {1.0 / 256, 1e-40})
    CHECK(fillRefusal(unitCubeDraft(), spacing) == Containing{"2^24 particles"});
  CHECK(fillRefusal(unitCubeDraft().placed(1, {1e14, 0, 0}), 0.1) == Containing{"origin"});
}

// Snapshots store only the mesh and the spacing, and fill it again as they load. If this hash
// changes, those that are stored no longer fit their particles.
TEST_CASE("a filling has the same bits everywhere") {
  Random random(9);
  const MeshDraft parts = tableDraft(0.03).rotated(random) + torusDraft(0.3).placed(0.5) +
                          boxDraft({-0.2, -0.2, -0.6}, {0.43, 0.2, 0});
  const SoftShape shape = fillingOf(parts.jumbled(random), 0.09);
  std::uint64_t hash = 0;
  const auto mix = [&](std::uint64_t word) { hash = std::rotl(hash ^ word, 23) * 0x100000001B3; };
  for (const auto& [x, y, z] : shape.points()) {
    for (const double value : {x, y, z}) mix(std::bit_cast<std::uint64_t>(value));
  }
  for (const Tetrahedron& ends : shape.tetrahedra()) std::ranges::for_each(ends, mix);
  for (const Triangle& face : shape.triangles()) std::ranges::for_each(face, mix);
  for (const auto& [corners, weights] : detail::SoftTopology::of(shape).embeddings) {
    std::ranges::for_each(corners, mix);
    for (const double weight : weights) mix(std::bit_cast<std::uint64_t>(weight));
  }
  CHECK(hash == 0xA24859A511AAC29C);
}

TEST_CASE("a network orients its tetrahedra, and their outer faces are its surface") {
  SoftNetwork network{.points = {{}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {3, 3, 3}},
                      .links = {{5, 4}, {4, 5}, {1, 0}},
                      .tetrahedra = {{0, 1, 3, 2}, {1, 2, 3, 4}}};
  const SoftShape shape(network);
  CHECK(leastAltitudeOf(shape) > 0);
  CHECK(shape.triangles().size() == 6);
  CHECK(isFaceToFace(shape));
  CHECK(enclosedVolume(shape.points(), shape.triangles()) == near(0.5, 1e-15));
  CHECK(shape.links().size() == 10);
  CHECK(shape.links().front() == Link{4, 5});
  CHECK(shape.particleOfVertex(5) == std::size_t{5});

  network.triangles = {{0, 2, 1}};
  CHECK(std::ranges::equal(SoftShape(network).triangles(), network.triangles));
}

TEST_CASE("a network's faults are refused by name and index") {
  const std::vector<Vec3> points{{}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {}};
  const auto fault = [](const SoftNetwork& network) {
    return refusal([&] { const SoftShape shape(network); });
  };
  CHECK(fault({points}) == Containing{"links must not be empty"});
  CHECK(fault({{{}, {kNan, 0, 0}}, {{0, 1}}}) == Containing{"points must be finite"});
  CHECK(fault({points, {{0, 1}, {1, 5}}}) == Containing{"links has point 5 of only 5 at index 1"});
  CHECK(fault({points, {{0, 4}}}) == Containing{"links has two ends on one spot at index 0"});
  CHECK(fault({.points = points, .tetrahedra = {{0, 1, 2, 3}}}) ==
        Containing{"tetrahedra has a flat one at index 0"});
  CHECK(fault({.points = points, .triangles = {{0, 1, 1}}}) ==
        Containing{"triangles has two ends"});
  CHECK(fault({{{}, {1e60, 0, 0}}, {{0, 1}}}) == Containing{"mean link"});
}

}  // namespace fieldstep::test
