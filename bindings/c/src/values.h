#pragma once

// The C values that never grow, and have the very layout of their C++ twins.

#include <bit>
#include <span>
#include <vector>

#include "bindings/c/src/status.h"
#include "fieldstep/world.h"

namespace fieldstep::c {

#define FIELDSTEP_TWINS(C, Cpp)                                          \
  inline Cpp toCpp(const C& value) { return std::bit_cast<Cpp>(value); } \
  inline C toC(const Cpp& value) { return std::bit_cast<C>(value); }
FIELDSTEP_TWINS(fieldstep_vec3, Vec3)
FIELDSTEP_TWINS(fieldstep_quat, Quat)
FIELDSTEP_TWINS(fieldstep_pose, Pose)
FIELDSTEP_TWINS(fieldstep_mass_properties, MassProperties)
FIELDSTEP_TWINS(fieldstep_ray, Ray)
FIELDSTEP_TWINS(fieldstep_body, BodyHandle)
FIELDSTEP_TWINS(fieldstep_field_entry, FieldHandle)
FIELDSTEP_TWINS(fieldstep_gravity_field, GravityHandle)
FIELDSTEP_TWINS(fieldstep_emitter, EmitterHandle)
FIELDSTEP_TWINS(fieldstep_soft_body, SoftBodyHandle)
FIELDSTEP_TWINS(fieldstep_pair_force, PairForceHandle)
FIELDSTEP_TWINS(fieldstep_sink, SinkHandle)
FIELDSTEP_TWINS(fieldstep_joint, JointHandle)
FIELDSTEP_TWINS(fieldstep_birth_event, BirthEvent)
FIELDSTEP_TWINS(fieldstep_tear_event, TearEvent)
#undef FIELDSTEP_TWINS

/// A checked array of numbers, as items that are each a few of them in a row.
template <class Item, class Number>
std::span<Item> itemsOf(const char* name, Number* numbers, std::size_t count) {
  return arrayOf(name, reinterpret_cast<Item*>(numbers), count);
}

template <class Item, class Number>
std::vector<Item> copyOf(const char* name, const Number* numbers, std::size_t count) {
  const std::span<const Item> items = itemsOf<const Item>(name, numbers, count);
  return {items.begin(), items.end()};
}

template <class Double>
BasicVec3View<Double> vectorsOf(const char* name, Double* numbers, std::size_t count) {
  checkArray(name, numbers, count, sizeof(Vec3));
  return {numbers, count};
}

inline std::span<const BodyHandle> handlesOf(const fieldstep_body* bodies, std::size_t count) {
  return itemsOf<const BodyHandle>("bodies", bodies, count);
}

/// For an output that may be null.
template <class C, class Cpp>
void giveIfWanted(C* output, const Cpp& value) {
  if (output != nullptr) *output = toC(value);
}

template <class C, class Handles>
void giveAll(const ListOutput<C>& output, const Handles& handles) {
  output.fill(handles.size(), [&](std::size_t i) { return toC(handles[i]); });
}

}  // namespace fieldstep::c
