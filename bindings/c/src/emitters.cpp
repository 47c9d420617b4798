// Emitters and sinks, and the lives of their particles.

#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

Emitter readEmitter(const fieldstep_emitter_def* def, const fieldstep_body_def* particle,
                    const std::optional<TriangleMesh>& presentMesh = {}) {
  const fieldstep_emitter_def given = readStruct("def", def);
  auto emitter = cppTwin<Emitter>(given);
  emitter.particle = readAs<BodyDef>("particle", particle);
  if (given.mesh.id != 0) {
    emitter.mesh = readMesh(given.mesh);
  } else if (emitter.shape == EmitterShape::Mesh) {
    emitter.mesh = presentMesh;
  }
  return emitter;
}

}  // namespace

fieldstep_status fieldstep_emitter_def_init(fieldstep_emitter_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_world_add_emitter(fieldstep_world world,
                                             const fieldstep_emitter_def* def,
                                             const fieldstep_body_def* particle,
                                             fieldstep_emitter* emitter) {
  return changing(
      world, [&](World& it) { giveIfWanted(emitter, it.addEmitter(readEmitter(def, particle))); });
}

fieldstep_status fieldstep_world_remove_emitter(fieldstep_world world, fieldstep_emitter emitter) {
  return changing(world, [&](World& it) { it.removeEmitter(toCpp(emitter)); });
}

fieldstep_status fieldstep_emitter_get(fieldstep_world world, fieldstep_emitter emitter,
                                       fieldstep_emitter_def* def, fieldstep_body_def* particle) {
  return reading(world, [&](const World& it) {
    const StructOutput defOutput("def", def);
    const StructOutput particleOutput("particle", particle);
    const Emitter found = it.emitter(toCpp(emitter));
    defOutput.setFrom(found);
    particleOutput.setFrom(found.particle);
  });
}

fieldstep_status fieldstep_emitter_set(fieldstep_world world, fieldstep_emitter emitter,
                                       const fieldstep_emitter_def* def,
                                       const fieldstep_body_def* particle) {
  return changing(world, [&](World& it) {
    it.setEmitter(toCpp(emitter), readEmitter(def, particle, it.emitter(toCpp(emitter)).mesh));
  });
}

fieldstep_status fieldstep_world_add_sink(fieldstep_world world, const fieldstep_volume* volume,
                                          uint32_t groups, fieldstep_sink* sink) {
  return changing(world, [&](World& it) {
    giveIfWanted(sink, it.addSink({readAs<Volume>("volume", volume), groups}));
  });
}

fieldstep_status fieldstep_world_remove_sink(fieldstep_world world, fieldstep_sink sink) {
  return changing(world, [&](World& it) { it.removeSink(toCpp(sink)); });
}

fieldstep_status fieldstep_sink_get(fieldstep_world world, fieldstep_sink sink,
                                    fieldstep_volume* volume, uint32_t* groups) {
  return reading(world, [&](const World& it) {
    const StructOutput volumeOutput("volume", volume);
    std::uint32_t& groupsOutput = required("groups", groups);
    const Sink found = it.sink(toCpp(sink));
    volumeOutput.setFrom(found.volume);
    groupsOutput = found.groups;
  });
}

fieldstep_status fieldstep_sink_set(fieldstep_world world, fieldstep_sink sink,
                                    const fieldstep_volume* volume, uint32_t groups) {
  return changing(world, [&](World& it) {
    it.setSink(toCpp(sink), {readAs<Volume>("volume", volume), groups});
  });
}

fieldstep_status fieldstep_world_birth_events(fieldstep_world world, fieldstep_birth_event* events,
                                              size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    const ListOutput output("events", events, capacity, count);
    std::vector<BirthEvent> births;
    it.birthEvents(births);
    giveAll(output, births);
  });
}

fieldstep_status fieldstep_world_death_events(fieldstep_world world, fieldstep_death_event* events,
                                              size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    const ListOutput output("events", events, capacity, count);
    std::vector<DeathEvent> deaths;
    it.deathEvents(deaths);
    output.fill(deaths.size(), [&](std::size_t index) {
      const DeathEvent& death = deaths[index];
      return fieldstep_death_event{toC(death.body),
                                   death.bodyId,
                                   toC(death.emitter),
                                   static_cast<std::int32_t>(death.cause),
                                   0,
                                   toC(death.position),
                                   toC(death.velocity)};
    });
  });
}

fieldstep_status fieldstep_world_ages_by_row(fieldstep_world world, double* ages, size_t count) {
  return reading(world, [&](const World& it) { it.ages(arrayOf("ages", ages, count)); });
}

fieldstep_status fieldstep_world_lifetimes_by_row(fieldstep_world world, double* lifetimes,
                                                  size_t count) {
  return reading(world,
                 [&](const World& it) { it.lifetimes(arrayOf("lifetimes", lifetimes, count)); });
}
