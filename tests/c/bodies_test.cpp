#include <set>

#include "tests/c/twins.h"
#include "tests/contacts/random_contacts.h"

using namespace fieldstep;
using namespace fieldstep::test;

TEST_CASE("contacts, their events and queries give the bits of C++") {
  std::set<int> phases;
  std::set<bool> outcomes;
  Random random(4);
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const World source = randomContactWorld(seed, 40);
    Twins twins(source.settings());
    twins.addBodiesOf(source);
    for (int round = 0; round < 30; ++round) {
      twins.advance(2);
      std::vector<ContactEvent> expected, actual;
      twins.cpp.contactEvents(expected);
      for (const auto& e : listOf<fieldstep_contact_event>(fieldstep_world_contact_events, twins.c,
                                                           sizeof(fieldstep_contact_event))) {
        phases.insert(e.phase);
        actual.push_back({ContactPhase(e.phase),
                          {inCpp(e.first.body), e.first.body_id, e.first.collider},
                          {inCpp(e.second.body), e.second.body_id, e.second.collider},
                          e.sensor != 0,
                          inCpp(e.point),
                          inCpp(e.normal),
                          e.impulse});
      }
      REQUIRE(actual == expected);

      const Ray ray{random.vector(2) + Vec3{0, 2, 0}, random.vector(1), random.positive(4)};
      const QueryFilter filter{std::uint32_t(1 + random.below(3)),
                               std::uint32_t(1 + random.below(3)), random.oneIn(2),
                               source.bodies()[random.below(8)]};
      const fieldstep_ray cRay{inC(ray.origin), inC(ray.direction), ray.maxDistance};
      const fieldstep_query_filter cFilter{sizeof cFilter, filter.collisionGroups,
                                           filter.collisionMask, filter.sensors,
                                           inC(filter.ignored)};
      const auto requireSame = [&](const fieldstep_hit& hit, const std::optional<CastHit>& cpp) {
        outcomes.insert(cpp.has_value());
        const CastHit wanted = cpp.value_or(CastHit{});
        REQUIRE((hit.found == cpp.has_value() && inCpp(hit.body) == wanted.body &&
                 hit.collider == wanted.collider && hit.distance == wanted.distance &&
                 inCpp(hit.point) == wanted.point && inCpp(hit.normal) == wanted.normal));
      };
      requireSame(resultOf<fieldstep_hit>(fieldstep_world_cast_ray, twins.c, &cRay, &cFilter),
                  twins.cpp.castRay(ray, filter));
      requireSame(
          resultOf<fieldstep_hit>(fieldstep_world_cast_sphere, twins.c, &cRay, 0.2, &cFilter),
          twins.cpp.castSphere(ray, 0.2, filter));
      REQUIRE(listOf<fieldstep_body, BodyHandle>(fieldstep_world_bodies_within, twins.c,
                                                 cRay.origin, 2, &cFilter) ==
              twins.cpp.bodiesWithin(ray.origin, 2, filter));
    }
  }
  CHECK(phases.size() == 3);
  CHECK(outcomes.size() == 2);
}

TEST_CASE("each call on one body does what its C++ twin does") {
  Twins twins;
  World& cpp = twins.cpp;
  const fieldstep_world c = twins.c;
  const BodyHandle particle = twins.add(BodyDef{.position = {9, 9, 9}});
  const BodyHandle rigid =
      twins.add(RigidDef{.massProperties = {.inertia = diagonalMatrix(1, 2, 3)}});
  const auto both = [&](BodyHandle body, auto method, auto function, auto... values) {
    [[maybe_unused]] const auto convert = [](auto value) {
      if constexpr (std::is_same_v<decltype(value), Vec3>) {
        return inC(value);
      } else {
        return value;
      }
    };
    const std::uint64_t before = cpp.stateHash();
    (cpp.*method)(body, values...);
    ok(function(c, inC(body), convert(values)...));
    REQUIRE(cpp.stateHash() != before);
    twins.requireEqual();
  };
  const auto flagsOf = [&](BodyHandle body) {
    return resultOf<std::uint32_t>(fieldstep_body_flags, c, inC(body));
  };
  const Vec3 a{1, 2, 3};
  const Vec3 b{-0.5, 0.25, 4};
  both(particle, &World::setPosition, fieldstep_body_set_position, b);
  both(particle, &World::setVelocity, fieldstep_body_set_velocity, a);
  both(particle, &World::setMass, fieldstep_body_set_mass, 2.5);
  both(particle, &World::setLinearDamping, fieldstep_body_set_linear_damping, 0.3);
  both(particle, &World::setGravityScale, fieldstep_body_set_gravity_scale, 0.7);
  both(particle, &World::setGroups, fieldstep_body_set_groups, 6u);
  both(particle, &World::setRadius, fieldstep_body_set_radius, 0.2);
  both(particle, &World::applyForce, fieldstep_body_apply_force, a);
  both(particle, &World::applyImpulse, fieldstep_body_apply_impulse, b);
  both(rigid, &World::sleep, fieldstep_body_sleep);
  CHECK(flagsOf(rigid) ==
        (FIELDSTEP_BODY_EXISTS | FIELDSTEP_BODY_IS_RIGID | FIELDSTEP_BODY_IS_SLEEPING));
  CHECK(flagsOf(particle) == FIELDSTEP_BODY_EXISTS);
  CHECK(flagsOf({}) == 0);
  both(rigid, &World::wake, fieldstep_body_wake);
  both(rigid, &World::setAngularVelocity, fieldstep_body_set_angular_velocity, a);
  both(rigid, &World::setAngularDamping, fieldstep_body_set_angular_damping, 0.4);
  both(rigid, &World::applyTorque, fieldstep_body_apply_torque, b);
  both(rigid, &World::applyAngularImpulse, fieldstep_body_apply_angular_impulse, b);
  both(rigid, &World::applyForceAtPoint, fieldstep_body_apply_force_at_point, a, b);
  both(rigid, &World::applyImpulseAtPoint, fieldstep_body_apply_impulse_at_point, a, b);

  const ContactProperties contact{0.1, 0.6, 0.3, 5, 3, true};
  cpp.setContactProperties(particle, contact);
  ok(fieldstep_body_set_contact_properties(c, inC(particle), at(inC(contact))));
  ContactProperties rough = contact;
  rough.rollingFriction = 0.2;
  cpp.setContactProperties(particle, rough);
  ok(fieldstep_body_set_rolling_friction(c, inC(particle), 0.2));
  const Ccd ccd{CcdMode::Speculative, 3};
  cpp.setCcd(particle, ccd);
  ok(fieldstep_body_set_ccd(c, inC(particle), at(inC(ccd))));
  const Pose pose{a, rotationAbout(b, 1)};
  cpp.setPose(rigid, pose);
  ok(fieldstep_body_set_pose(c, inC(rigid), at(inC(pose))));
  const std::vector<Collider> parts{{.shape = Box{a}, .offset = pose, .material = {3}},
                                    {Cone{1, 2}}};
  const std::vector<fieldstep_collider> cParts = collidersInC(parts);
  cpp.setMassProperties(rigid, massPropertiesOf(parts, Dimension::Three, 7));
  ok(fieldstep_body_set_mass_properties(
      c, inC(rigid),
      at(resultOf<fieldstep_mass_properties>(fieldstep_compute_mass_properties, cParts.data(), 2, 3,
                                             at(7.0)))));
  twins.advance(2);

  cpp.setType(rigid, BodyType::KinematicPosition);
  ok(fieldstep_body_set_type(c, inC(rigid), FIELDSTEP_BODY_KINEMATIC_POSITION));
  cpp.setColliders(rigid, parts, massPropertiesOf(parts));
  ok(fieldstep_body_set_colliders(c, inC(rigid), cParts.data(), 2,
                                  at(inC(massPropertiesOf(parts)))));
  cpp.setKinematicTarget(rigid, {b});
  ok(fieldstep_body_set_kinematic_target(c, inC(rigid), at(inC(Pose{b}))));
  twins.advance(1);

  cpp.addBody(cpp.body(particle));
  ok(fieldstep_world_add_body(
      c, at(resultOf<fieldstep_body_def>(fieldstep_body_get, c, inC(particle))), nullptr));
  cpp.addRigidBody(cpp.rigidBody(rigid));
  ok(fieldstep_world_add_rigid_body(
      c, at(resultOf<fieldstep_rigid_def>(fieldstep_body_get_rigid, c, inC(rigid))), nullptr, 0,
      nullptr));
  twins.advance(1);
}

TEST_CASE("bulk calls act on all of their bodies or none") {
  Twins twins;
  const fieldstep_body fixed = inC(twins.add(RigidDef{.type = BodyType::Static}));
  const std::vector<Vec3> positions{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const std::vector<Vec3> velocities{{1, 0, 0}, {0, 2, 0}, {0, 0, 3}};
  const double numbers[]{0.1, 0.2, 0.3, 0.4, 0.5, 0.6};
  const std::uint32_t groups[]{1, 2, 4};
  const BodyDef shared{.contact = {.restitution = 0.5}};
  twins.cpp.addBodies({positions,
                       velocities,
                       {numbers, 3},
                       {numbers + 1, 3},
                       {numbers + 2, 3},
                       groups,
                       {numbers + 3, 3}},
                      shared);
  const fieldstep_body_arrays arrays{sizeof arrays,    3,       &positions[0].x,
                                     &velocities[0].x, numbers, numbers + 1,
                                     numbers + 2,      groups,  numbers + 3};
  fieldstep_body bodies[3];
  ok(fieldstep_world_add_bodies(twins.c, &arrays, at(inC(shared)), bodies));
  twins.requireEqual();
  CHECK(listOf<fieldstep_body, BodyHandle>(fieldstep_world_bodies, twins.c) == twins.cpp.bodies());

  const auto byRow = listOf<fieldstep_body>(fieldstep_world_bodies_by_row, twins.c);
  const auto idsByRow = listOf<std::uint64_t>(fieldstep_world_ids_by_row, twins.c);
  std::size_t rows[3];
  std::uint64_t ids[3];
  ok(fieldstep_world_get_rows(twins.c, bodies, 3, rows));
  ok(fieldstep_world_get_ids(twins.c, bodies, 3, ids));
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(inCpp(byRow.at(rows[i])) == inCpp(bodies[i]));
    CHECK((ids[i] == i + 1 && idsByRow.at(rows[i]) == i + 1));
  }

  std::vector<Vec3> values(3);
  const fieldstep_body endsStale[]{bodies[0], bodies[1], {}};
  const fieldstep_body endsFixed[]{bodies[0], bodies[1], fixed};
  refused(fieldstep_world_get_positions(twins.c, endsStale, 3, &values[0].x),
          FIELDSTEP_STALE_HANDLE);
  CHECK(values[0] == Vec3{});
  refused(fieldstep_world_set_positions(twins.c, endsStale, 3, &values[0].x),
          FIELDSTEP_STALE_HANDLE);
  refused(fieldstep_world_remove_bodies(twins.c, endsStale, 3), FIELDSTEP_STALE_HANDLE);
  refused(fieldstep_world_set_velocities(twins.c, endsFixed, 3, &positions[0].x));
  values[2].y = kNan;
  refused(fieldstep_world_set_positions(twins.c, bodies, 3, &values[0].x));
  CHECK(refused(fieldstep_world_get_ids(twins.c, bodies, 3,
                                        reinterpret_cast<std::uint64_t*>(bodies))) ==
        "ids overlaps bodies");
  twins.requireEqual();

  // The source is the very arena that is being written.
  const auto arenas = resultOf<fieldstep_arenas>(fieldstep_world_arenas, twins.c);
  const std::vector<Vec3> before = vectorsAt(arenas.positions, 3);
  const fieldstep_body reversed[]{byRow[2], byRow[1], byRow[0]};
  ok(fieldstep_world_set_positions(twins.c, reversed, 3, arenas.positions));
  ok(fieldstep_world_get_positions(twins.c, reversed, 3, &values[0].x));
  CHECK(values == before);
  ok(fieldstep_world_set_velocities(twins.c, bodies, 3, &positions[0].x));
  ok(fieldstep_world_get_velocities(twins.c, bodies, 3, &values[0].x));
  CHECK(values == positions);

  ok(fieldstep_world_remove_bodies(twins.c, bodies, 2));
  fieldstep_body room[]{{}, {7, 7}};
  CHECK(resultOf<std::size_t>(fieldstep_world_bodies, twins.c, room, 1) == 2);
  CHECK((inCpp(room[0]) == inCpp(fixed) && room[1].index == 7));
}

TEST_CASE("emitters give the bits of C++") {
  Twins twins;
  Emitter emitter{100, 7, 0.1, {.velocity = {0, 3, 0}, .mass = 2}, {1, 2, 3}, {0.5, 0, 1}};
  // At the size that the first release gave it.
  fieldstep_emitter_def def{
      offsetof(fieldstep_emitter_def, shape), 7, 100, 0.1, {1, 2, 3}, {0.5, 0, 1}};
  const EmitterHandle handle = twins.cpp.addEmitter(emitter);
  const auto added = resultOf<fieldstep_emitter>(fieldstep_world_add_emitter, twins.c, &def,
                                                 at(inC(emitter.particle)));
  twins.advance(20);
  CHECK(twins.cpp.bodyCount() > 5);

  def = prepared(fieldstep_emitter_def_init);
  const auto particle = resultOf<fieldstep_body_def>(fieldstep_emitter_get, twins.c, added, &def);
  def.rate = emitter.rate = 300;
  twins.cpp.setEmitter(handle, emitter);
  ok(fieldstep_emitter_set(twins.c, added, &def, &particle));
  twins.advance(5);
  twins.cpp.removeEmitter(handle);
  ok(fieldstep_world_remove_emitter(twins.c, added));
  twins.advance(5);
}

TEST_CASE("snapshots pass between C and C++ as bytes") {
  Twins twins(randomScene(5, 20));
  const auto saved = resultOf<fieldstep_snapshot>(fieldstep_snapshot_create);
  refused(fieldstep_world_restore_snapshot(twins.c, saved), FIELDSTEP_INVALID_SNAPSHOT);
  twins.advance(3);
  ok(fieldstep_world_save_snapshot(twins.c, saved));
  Snapshot snapshot;
  twins.cpp.saveSnapshot(snapshot);
  std::vector<std::byte> bytes = listOf<std::byte>(fieldstep_snapshot_to_bytes, saved);
  CHECK((bytes == snapshot.toBytes()));

  Twins other;
  other.cpp.restoreSnapshot(Snapshot::fromBytes(bytes));
  ok(fieldstep_world_restore_snapshot(
      other.c, resultOf<fieldstep_snapshot>(fieldstep_snapshot_create_from_bytes, bytes.data(),
                                            bytes.size())));
  other.advance(4);
  twins.advance(4);
  CHECK(hashOf(other.c) == hashOf(twins.c));

  fieldstep_snapshot damaged;
  refused(fieldstep_snapshot_create_from_bytes(bytes.data(), bytes.size() - 1, &damaged),
          FIELDSTEP_INVALID_SNAPSHOT);
}
