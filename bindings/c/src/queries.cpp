// Contact events, casts and searches.

#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

fieldstep_contact_side describe(const ContactSide& side) {
  return {toC(side.body), side.bodyId, side.collider};
}

fieldstep_contact_event describe(const ContactEvent& event) {
  return {.phase = static_cast<std::int32_t>(event.phase),
          .sensor = event.sensor,
          .first = describe(event.first),
          .second = describe(event.second),
          .point = toC(event.point),
          .normal = toC(event.normal),
          .impulse = event.impulse};
}

fieldstep_hit describe(const std::optional<CastHit>& hit) {
  if (!hit) return {};
  return {.found = 1,
          .body = toC(hit->body),
          .collider = hit->collider,
          .distance = hit->distance,
          .point = toC(hit->point),
          .normal = toC(hit->normal)};
}

QueryFilter readFilter(const fieldstep_query_filter* filter) {
  return readIfGiven<QueryFilter>("filter", filter);
}

}  // namespace

fieldstep_status fieldstep_query_filter_init(fieldstep_query_filter* filter, size_t size) {
  return initStruct("filter", filter, size);
}

fieldstep_status fieldstep_hit_init(fieldstep_hit* hit, size_t size) {
  return initStruct("hit", hit, size);
}

fieldstep_status fieldstep_world_contact_events(fieldstep_world world, size_t size,
                                                fieldstep_contact_event* events, size_t capacity,
                                                size_t* count) {
  return reading(world, [&](const World& it) {
    if (size == 0 || size % alignof(fieldstep_contact_event) != 0) {
      throw ParameterError(
          "size", "must be sizeof(fieldstep_contact_event), but is " + std::to_string(size));
    }
    checkArray("events", events, capacity, size);
    std::size_t& total = required("count", count);
    std::vector<ContactEvent> found;
    it.contactEvents(found);
    for (std::size_t i = 0; i < std::min(capacity, found.size()); ++i) {
      const fieldstep_contact_event event = describe(found[i]);
      writeBytes(reinterpret_cast<char*>(events) + i * size, size, &event, sizeof(event));
    }
    total = found.size();
  });
}

fieldstep_status fieldstep_world_cast_ray(fieldstep_world world, const fieldstep_ray* ray,
                                          const fieldstep_query_filter* filter,
                                          fieldstep_hit* hit) {
  return reading(world, [&](const World& it) {
    StructOutput("hit", hit)
        .set(describe(it.castRay(toCpp(required("ray", ray)), readFilter(filter))));
  });
}

fieldstep_status fieldstep_world_cast_sphere(fieldstep_world world, const fieldstep_ray* ray,
                                             double radius, const fieldstep_query_filter* filter,
                                             fieldstep_hit* hit) {
  return reading(world, [&](const World& it) {
    StructOutput("hit", hit)
        .set(describe(it.castSphere(toCpp(required("ray", ray)), radius, readFilter(filter))));
  });
}

fieldstep_status fieldstep_world_bodies_within(fieldstep_world world, fieldstep_vec3 center,
                                               double radius, const fieldstep_query_filter* filter,
                                               fieldstep_body* bodies, size_t capacity,
                                               size_t* count) {
  return reading(world, [&](const World& it) {
    giveAll(ListOutput("bodies", bodies, capacity, count),
            it.bodiesWithin(toCpp(center), radius, readFilter(filter)));
  });
}
