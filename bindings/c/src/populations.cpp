// Adding and removing bodies, and calls on many bodies at once.

#include <functional>

#include "bindings/c/src/objects.h"
#include "layouts/src/float_mode.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

BodyArrays readBodyArrays(const fieldstep_body_arrays& given) {
  BodyArrays arrays{.positions = vectorsOf("positions", given.positions, given.count)};
  if (given.velocities != nullptr) arrays.velocities = {given.velocities, given.count};
  lendAttributes(given, arrays);
  return arrays;
}

bool shareBytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  const std::less<> before;
  return !a.empty() && !b.empty() && before(a.data(), b.data() + b.size()) &&
         before(b.data(), a.data() + a.size());
}

/// Writes one of the world's values for each body, or else none.
template <class Getter, class Number>
fieldstep_status getEach(fieldstep_world world, const fieldstep_body* bodies, std::size_t count,
                         const char* name, Number* numbers, Getter getter) {
  using Value = std::invoke_result_t<Getter, const World&, BodyHandle>;
  return reading(world, [&](const World& it) {
    const std::span<const BodyHandle> handles = handlesOf(bodies, count);
    const std::span<Value> values = itemsOf<Value>(name, numbers, count);
    if (shareBytes(std::as_bytes(handles), std::as_bytes(values)))
      throw ParameterError(name, "overlaps bodies");
    for (const BodyHandle body : handles) it.rowOf(body);
    for (std::size_t i = 0; i < count; ++i) values[i] = std::invoke(getter, it, handles[i]);
  });
}

/// Sets a vector of each body, once `check(world, row, vector)` has passed them all.
template <class Check>
fieldstep_status setEach(fieldstep_world world, const fieldstep_body* bodies, std::size_t count,
                         const char* name, const double* numbers,
                         void (World::*setter)(BodyHandle, Vec3), Check check) {
  return changing(world, [&](World& it) {
    const std::span<const BodyHandle> handles = handlesOf(bodies, count);
    Vec3View values = vectorsOf(name, numbers, count);
    detail::inStandardFloatMode([&] {
      for (std::size_t i = 0; i < count; ++i) check(it, it.rowOf(handles[i]), values[i]);
    });
    const auto liesIn = [&](Vec3View arena) {
      return detail::overlap(detail::numbersOf(values), detail::numbersOf(arena));
    };
    std::vector<Vec3> copy;  // The world's own arenas change as they are set.
    if (liesIn(it.positions()) || liesIn(it.velocities())) {
      copy.assign(values.begin(), values.end());
      values = copy;
    }
    for (std::size_t i = 0; i < count; ++i) (it.*setter)(handles[i], values[i]);
  });
}

}  // namespace

fieldstep_status fieldstep_body_def_init(fieldstep_body_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_body_arrays_init(fieldstep_body_arrays* arrays, size_t size) {
  return initStruct("arrays", arrays, size);
}

fieldstep_status fieldstep_rigid_def_init(fieldstep_rigid_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_world_reserve(fieldstep_world world, size_t count) {
  return changing(world, [&](World& it) { it.reserve(count); });
}

fieldstep_status fieldstep_world_add_body(fieldstep_world world, const fieldstep_body_def* def,
                                          fieldstep_body* body) {
  return changing(world,
                  [&](World& it) { giveIfWanted(body, it.addBody(readAs<BodyDef>("def", def))); });
}

fieldstep_status fieldstep_world_add_bodies(fieldstep_world world,
                                            const fieldstep_body_arrays* arrays,
                                            const fieldstep_body_def* shared,
                                            fieldstep_body* bodies) {
  return changing(world, [&](World& it) {
    const fieldstep_body_arrays own = readStruct("arrays", arrays);
    std::vector<AttributeArray> attributes;
    for (const auto [name, values] : arrayOf("attributes", own.attributes, own.attribute_count))
      attributes.push_back({textOf("an attribute's name", name),
                            arrayOf("an attribute's values", values, own.count)});
    BodyArrays given = readBodyArrays(own);
    given.attributes = attributes;
    // Kept apart until the end, since `bodies` may lie anywhere.
    std::vector<BodyHandle> handles(bodies == nullptr ? 0 : given.positions.size());
    it.addBodies(given, readIfGiven<BodyDef>("shared", shared), handles);
    for (std::size_t i = 0; i < handles.size(); ++i) giveIfWanted(bodies + i, handles[i]);
  });
}

fieldstep_status fieldstep_world_add_rigid_body(fieldstep_world world,
                                                const fieldstep_rigid_def* def,
                                                const fieldstep_collider* colliders, size_t count,
                                                fieldstep_body* body) {
  return changing(world, [&](World& it) {
    giveIfWanted(body,
                 it.addRigidBody(readAs<RigidDef>("def", def), readColliders(colliders, count)));
  });
}

fieldstep_status fieldstep_world_remove_bodies(fieldstep_world world, const fieldstep_body* bodies,
                                               size_t count) {
  return changing(world, [&](World& it) { it.removeBodies(handlesOf(bodies, count)); });
}

fieldstep_status fieldstep_world_bodies(fieldstep_world world, fieldstep_body* bodies,
                                        size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    const ListOutput output("bodies", bodies, capacity, count);
    const auto handles = capacity == 0 ? std::vector<BodyHandle>() : it.bodies();
    output.fill(it.bodyCount(), [&](std::size_t i) { return toC(handles[i]); });
  });
}

fieldstep_status fieldstep_world_get_positions(fieldstep_world world, const fieldstep_body* bodies,
                                               size_t count, double* positions) {
  return getEach(world, bodies, count, "positions", positions, &World::position);
}

fieldstep_status fieldstep_world_get_velocities(fieldstep_world world, const fieldstep_body* bodies,
                                                size_t count, double* velocities) {
  return getEach(world, bodies, count, "velocities", velocities, &World::velocity);
}

fieldstep_status fieldstep_world_get_rotations(fieldstep_world world, const fieldstep_body* bodies,
                                               size_t count, double* rotations) {
  return getEach(world, bodies, count, "rotations", rotations,
                 [](const World& it, BodyHandle body) {
                   return it.isRigid(body) ? it.pose(body).rotation : Quat{};
                 });
}

fieldstep_status fieldstep_world_get_angular_velocities(fieldstep_world world,
                                                        const fieldstep_body* bodies, size_t count,
                                                        double* spins) {
  return getEach(world, bodies, count, "spins", spins, [](const World& it, BodyHandle body) {
    return it.isRigid(body) ? it.angularVelocity(body) : Vec3{};
  });
}

fieldstep_status fieldstep_world_get_ids(fieldstep_world world, const fieldstep_body* bodies,
                                         size_t count, uint64_t* ids) {
  return getEach(world, bodies, count, "ids", ids, &World::bodyId);
}

fieldstep_status fieldstep_world_get_rows(fieldstep_world world, const fieldstep_body* bodies,
                                          size_t count, size_t* rows) {
  return getEach(world, bodies, count, "rows", rows, &World::rowOf);
}

fieldstep_status fieldstep_world_get_unwrapped_positions(fieldstep_world world,
                                                         const fieldstep_body* bodies, size_t count,
                                                         double* positions) {
  return getEach(world, bodies, count, "positions", positions, &World::unwrappedPosition);
}

fieldstep_status fieldstep_world_get_ages(fieldstep_world world, const fieldstep_body* bodies,
                                          size_t count, double* ages) {
  return getEach(world, bodies, count, "ages", ages, &World::age);
}

fieldstep_status fieldstep_world_set_positions(fieldstep_world world, const fieldstep_body* bodies,
                                               size_t count, const double* positions) {
  const auto check = [](const World& /*world*/, std::size_t /*row*/, Vec3 position) {
    detail::requireFinite("positions", position);
  };
  return setEach(world, bodies, count, "positions", positions, &World::setPosition, check);
}

fieldstep_status fieldstep_world_set_velocities(fieldstep_world world, const fieldstep_body* bodies,
                                                size_t count, const double* velocities) {
  const auto check = [](const World& it, std::size_t row, Vec3 velocity) {
    detail::checkVelocity("velocities", it.type(it.bodyAtRow(row)), velocity);
  };
  return setEach(world, bodies, count, "velocities", velocities, &World::setVelocity, check);
}
