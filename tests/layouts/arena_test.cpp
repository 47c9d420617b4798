#include <algorithm>
#include <map>

#include "layouts/src/body_arena.h"
#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {

using detail::BodyArena;

namespace {

BodyHandle addOne(BodyArena& arena, const BodyDef& body = {}) {
  BodyHandle handle;
  arena.add({.positions = {&body.position.x, 1}}, body, {&handle, 1});
  return handle;
}

}  // namespace

TEST_CASE("a view reads and writes borrowed memory at any alignment") {
  double numbers[] = {-1, 1, 2, 3, 4, 5, 6};
  const MutableVec3View view(numbers + 1, 2);
  CHECK(Vec3View(view)[1] == Vec3{4, 5, 6});
  CHECK(std::vector(view.begin(), view.end()) == std::vector<Vec3>{{1, 2, 3}, {4, 5, 6}});
  view.set(0, {7, 8, 9});
  CHECK(std::vector(numbers, numbers + 5) == std::vector<double>{-1, 7, 8, 9, 4});
}

TEST_CASE("columns are stride 3 and start on a cache line as they grow") {
  BodyArena arena(defaultArenaMemory());
  for (int i = 0; i < 300; ++i) {
    addOne(arena, {.position = {1. * i, 2, 3}, .mass = 1. + i});
    REQUIRE(arena.positions().data()[std::size_t{3} * i] == i);
    for (const void* column : std::initializer_list<const void*>{
             arena.positions().data(), arena.velocities().data(), arena.masses().data()}) {
      REQUIRE(reinterpret_cast<std::uintptr_t>(column) % 64 == 0);
    }
  }
}

TEST_CASE("an attribute gets a column only once two bodies differ in it") {
  BodyArena arena(defaultArenaMemory());
  addOne(arena, {.mass = 3, .gravityScale = 0});
  addOne(arena, {.mass = 3, .gravityScale = 0});
  CHECK_FALSE(arena.masses().varies());
  CHECK_FALSE(arena.gravityScales().varies());

  addOne(arena, {.mass = 3, .gravityScale = -0.0});
  CHECK_FALSE(arena.masses().varies());
  CHECK_FALSE(std::signbit(arena.gravityScales()[1]));
  CHECK(std::signbit(arena.gravityScales()[2]));
}

TEST_CASE("random adding, removing, sleeping and waking agree with a plain map") {
  struct Expected {
    BodyHandle handle;
    double mass;
    bool awake;
  };
  Random random(1);
  BodyArena arena(defaultArenaMemory());
  std::map<std::uint64_t, Expected> byId;
  std::uint64_t nextId = 0;
  const auto anyBody = [&] { return std::next(byId.begin(), long(random.below(byId.size()))); };

  for (int turn = 0; turn < 1500; ++turn) {
    if (byId.size() < 3 || random.oneIn(2)) {
      const double mass = random.positive(4);
      byId[nextId] = {addOne(arena, {.position = {double(nextId), 0, 0}, .mass = mass}), mass,
                      true};
      ++nextId;
    } else if (random.oneIn(2)) {
      Expected& body = anyBody()->second;
      body.awake = random.oneIn(2);
      arena.setAwake(arena.rowOf(body.handle), body.awake);
    } else {
      std::vector<BodyHandle> doomed(2);
      for (BodyHandle& handle : doomed) handle = byId.extract(anyBody()).mapped().handle;
      arena.remove(doomed);
      REQUIRE_FALSE(arena.contains(doomed[0]));
    }

    REQUIRE(arena.size() == byId.size());
    std::vector<std::uint32_t> rows(arena.size());
    arena.sortRowsById(rows);
    auto row = rows.begin();
    REQUIRE(std::all_of(byId.begin(), byId.end(), [&](const auto& entry) {
      const auto& [id, body] = entry;
      const std::size_t at = *row++;
      return arena.rowOf(body.handle) == at && arena.handleAt(at) == body.handle &&
             arena.ids()[at] == id && arena.positions()[at].x == double(id) &&
             arena.masses()[at] == body.mass && arena.inverseMasses()[at] == 1 / body.mass &&
             (at < arena.awakeCount()) == body.awake;
    }));
  }
}

TEST_CASE("a handle to a free slot is never live") {
  BodyArena arena(defaultArenaMemory());
  const BodyHandle body = addOne(arena);
  arena.remove({&body, 1});
  CHECK_FALSE(arena.contains({body.index, body.generation + 1}));
  CHECK_FALSE(arena.contains({body.index + 1, 1}));
  CHECK(refusal([&] { arena.rowOf({}); }, ErrorCode::StaleHandle) == Containing{"null"});
}

}  // namespace fieldstep::test
