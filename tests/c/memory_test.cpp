#include "tests/c/ledger.h"
#include "tests/c/twins.h"
#include "tests/support/allocations.h"

using namespace fieldstep;
using namespace fieldstep::test;

TEST_CASE("a retained view outlasts growth, a restore and its world") {
  const Twins large(randomScene(1, 5000));
  const auto snapshot = resultOf<fieldstep_snapshot>(fieldstep_snapshot_create);
  ok(fieldstep_world_save_snapshot(large.c, snapshot));

  Ledger ledger;
  Twins twins({}, &ledger.allocator);
  std::vector<std::pair<fieldstep_view, fieldstep_arenas>> views;
  const auto retain = [&] {
    auto arenas = prepared(fieldstep_arenas_init);
    const auto view = resultOf<fieldstep_view>(fieldstep_world_retain_view, twins.c, &arenas);
    views.emplace_back(view, arenas);
    return arenas;
  };
  CHECK(retain().count == 0);
  const BodyHandle body = twins.add(BodyDef{.position = {1, 2, 3}});
  const fieldstep_arenas first = retain();
  retain();
  twins.advance(3);
  CHECK(vectorsAt(first.velocities, 1)[0] == twins.cpp.velocity(body));

  ok(fieldstep_world_reserve(twins.c, 1000));
  const fieldstep_arenas grown = retain();
  ok(fieldstep_world_restore_snapshot(twins.c, snapshot));
  const fieldstep_arenas restored = retain();
  CHECK((first.positions != grown.positions && grown.positions != restored.positions));
  ok(fieldstep_world_destroy(twins.c));

  CHECK(ledger.blocks.size() == 6);
  CHECK(vectorsAt(first.positions, 1)[0] == twins.cpp.position(body));
  CHECK(vectorsAt(restored.positions, restored.count) ==
        vectorsAt(large.cpp.positions().data(), 5000));
  for (const auto& [view, arenas] : views) {
    CHECK(ledger.destroyed == 0);
    CHECK((arenas.count == 0 || (ledger.blocks.contains(arenas.positions) &&
                                 ledger.blocks.contains(arenas.velocities))));
    ok(fieldstep_view_release(view));
  }
  CHECK(ledger.isSettled());
}

TEST_CASE("nothing that was made from a world keeps its memory") {
  Ledger ledger;
  const auto snapshot = resultOf<fieldstep_snapshot>(fieldstep_snapshot_create);
  const auto batch = resultOf<fieldstep_batch>(fieldstep_batch_create);
  const Twins neighbour;
  {
    Twins twins({}, &ledger.allocator);
    twins.add(BodyDef{});
    twins.add(FieldRecipe{});
    addInC(twins.gravity, {});
    auto arenas = prepared(fieldstep_arenas_init);
    ok(fieldstep_view_release(
        resultOf<fieldstep_view>(fieldstep_world_retain_view, twins.c, &arenas)));
    CHECK(ledger.blocks.contains(arenas.positions));
    ok(fieldstep_world_save_snapshot(twins.c, snapshot));
    resultOf<fieldstep_stepper>(fieldstep_stepper_create_from_world, twins.c);
    ok(fieldstep_batch_add(batch, twins.c));
    ok(fieldstep_batch_add(batch, neighbour.c));
  }
  ok(fieldstep_batch_advance(batch, 1));
  CHECK(!ledger.blocks.empty());
  ok(fieldstep_batch_destroy(batch));
  CHECK(ledger.isSettled());
}

TEST_CASE("an allocator that runs out gives an error, and the world stays whole") {
  Ledger ledger;
  {
    Twins twins({}, &ledger.allocator);
    const BodyDef body{.mass = 2, .linearDamping = 0.1, .radius = 0.5};
    twins.add(BodyDef{});
    std::size_t failures = 0;
    for (;; ++failures) {
      ledger.allocationsLeft = failures == 0 ? 0 : 1;
      const fieldstep_status status = fieldstep_world_add_body(twins.c, at(inC(body)), nullptr);
      if (status == FIELDSTEP_OK || failures == 100) break;
      CHECK(refused(status, FIELDSTEP_OUT_OF_MEMORY) == "out of memory");
      twins.requireEqual();
    }
    CHECK(failures > 1);
    ledger.allocationsLeft = SIZE_MAX;
    twins.cpp.addBody(body);
    twins.advance(2);
  }
  CHECK(ledger.isSettled());
}

TEST_CASE("an allocator that is incomplete or misaligns is refused") {
  alignas(64) static char misaligned[8];
  auto allocator = prepared(fieldstep_allocator_init);
  allocator.allocate = [](void*, std::size_t, std::size_t) -> void* { return misaligned + 1; };
  fieldstep_world world;
  CHECK(refused(fieldstep_world_create(at(inC(WorldSettings{})), &allocator, &world)) ==
        "deallocate is a null pointer");
  allocator.deallocate = [](void*, void*, std::size_t, std::size_t) {};
  const Twins twins({}, &allocator);
  CHECK(refused(fieldstep_world_reserve(twins.c, 5)) == Containing{"not aligned to 64"});
}

TEST_CASE("a warm step allocates nothing") {
  const std::size_t atStart = allocationCount();
  const auto batch = resultOf<fieldstep_batch>(fieldstep_batch_create);
  REQUIRE(allocationCount() > atStart);  // The count sees into the shared library.

  const Twins twins(randomScene(4, 100));
  ok(fieldstep_batch_add(batch, twins.c));
  const auto stepper = resultOf<fieldstep_stepper>(fieldstep_stepper_create_from_world, twins.c);
  double numbers[12]{};
  auto bodies = prepared(fieldstep_host_bodies_init);
  bodies.count = 2;
  bodies.positions.data = numbers;
  bodies.velocities.data = numbers + 6;
  const auto stepAll = [&] {
    ok(fieldstep_world_advance(twins.c, 1));
    ok(fieldstep_batch_advance(batch, 1));
    ok(fieldstep_stepper_advance(stepper, &bodies, 1));
  };
  stepAll();
  const std::size_t warm = allocationCount();
  stepAll();
  CHECK(allocationCount() == warm);
}
