#pragma once

// Reading and writing the C structs that start with `struct_size`, at whatever size a caller's
// header gave them.

#include <cstring>
#include <optional>
#include <type_traits>

#include "bindings/c/src/values.h"

namespace fieldstep::c {

/// Copies between a C member and its C++ twin. So one list of pairs serves both directions, and
/// the C defaults are the C++ ones.
class Pairing {
 public:
  enum class Toward { C, Cpp };
  explicit Pairing(Toward toward) : towardC_(toward == Toward::C) {}
  bool isTowardC() const { return towardC_; }

  template <class C, class Cpp>
  void operator()(C& c, Cpp& cpp) const {
    if constexpr (std::is_arithmetic_v<C>) {
      towardC_ ? void(c = static_cast<C>(cpp)) : void(cpp = static_cast<Cpp>(c));
    } else if constexpr (requires { toCpp(c); }) {
      towardC_ ? void(c = toC(cpp)) : void(cpp = toCpp(c));
    } else {
      pairMembers(*this, c, cpp);
    }
  }

  template <class C, class Cpp>
  void operator()(std::uint32_t& present, C& c, std::optional<Cpp>& cpp) const {
    if (towardC_) {
      present = cpp.has_value();
      Cpp value = cpp.value_or(Cpp{});
      (*this)(c, value);
    } else if (present != 0) {
      (*this)(c, cpp.emplace());
    }
  }

 private:
  bool towardC_;
};

// Arrays and ids are left to the callers.
void pairMembers(Pairing pair, fieldstep_ccd& c, Ccd& cpp);
void pairMembers(Pairing pair, fieldstep_contact_properties& c, ContactProperties& cpp);
void pairMembers(Pairing pair, fieldstep_settings& c, WorldSettings& cpp);
void pairMembers(Pairing pair, fieldstep_volume& c, Volume& cpp);
void pairMembers(Pairing pair, fieldstep_field_options& c, FieldOptions& cpp);
void pairMembers(Pairing pair, fieldstep_collider& c, Collider& cpp);
void pairMembers(Pairing pair, fieldstep_gravity_def& c, GravityField& cpp);
void pairMembers(Pairing pair, fieldstep_body_def& c, BodyDef& cpp);
void pairMembers(Pairing pair, fieldstep_rigid_def& c, RigidDef& cpp);
void pairMembers(Pairing pair, fieldstep_joint_def& c, Joint& cpp);
void pairMembers(Pairing pair, fieldstep_joint_state& c, JointState& cpp);
void pairMembers(Pairing pair, fieldstep_query_filter& c, QueryFilter& cpp);
void pairMembers(Pairing pair, fieldstep_emitter_def& c, Emitter& cpp);
void pairMembers(Pairing pair, fieldstep_pair_force_def& c, PairForce& cpp);
void pairMembers(Pairing pair, fieldstep_soft_shape_def& c, SoftProperties& cpp);
void pairMembers(Pairing pair, fieldstep_soft_body_def& c, SoftBodyDef& cpp);

// In generated.cpp.
void pairMembers(Pairing pair, fieldstep_field_def& c, FieldParameters& cpp);
void pairAttributes(Pairing pair, fieldstep_body_def& c, BodyDef& cpp);
void pairAttributes(Pairing pair, fieldstep_rigid_def& c, RigidDef& cpp);
void pairAttributes(Pairing pair, fieldstep_soft_body_def& c, SoftBodyDef& cpp);
void lendAttributes(const fieldstep_body_arrays& c, BodyArrays& cpp);

template <class Cpp, class C>
Cpp cppTwin(C c) {
  Cpp cpp{};
  Pairing{Pairing::Toward::Cpp}(c, cpp);
  return cpp;
}

/// `c` gives the members that `cpp` lacks.
template <class C, class Cpp>
C cTwin(Cpp cpp, C c = {}) {
  Pairing{Pairing::Toward::C}(c, cpp);
  return c;
}

/// All zeros, unless it is one of those below.
template <class C>
C defaultsOf() {
  return {};
}
#define FIELDSTEP_HAS_DEFAULTS(C) \
  template <>                     \
  C defaultsOf<C>()
FIELDSTEP_HAS_DEFAULTS(fieldstep_executor_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_settings);
FIELDSTEP_HAS_DEFAULTS(fieldstep_field_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_field_options);
FIELDSTEP_HAS_DEFAULTS(fieldstep_shape_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_collider);
FIELDSTEP_HAS_DEFAULTS(fieldstep_gravity_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_body_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_rigid_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_joint_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_query_filter);
FIELDSTEP_HAS_DEFAULTS(fieldstep_emitter_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_pair_force_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_soft_shape_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_soft_body_def);
FIELDSTEP_HAS_DEFAULTS(fieldstep_host_bodies);
FIELDSTEP_HAS_DEFAULTS(fieldstep_arcade_force);
FIELDSTEP_HAS_DEFAULTS(fieldstep_arcade_member);
FIELDSTEP_HAS_DEFAULTS(fieldstep_arcade_def);
#undef FIELDSTEP_HAS_DEFAULTS

/// Refuses what cannot be the size of any release's struct, as in one that was never prepared.
std::size_t checkedSize(const char* name, std::size_t size, std::size_t alignment);
/// Throws unless the bytes from `known` up to `size` are zero.
void requireZeroTail(const char* name, const void* given, std::size_t known, std::size_t size);
/// Fills `size` bytes from the `known` that there are, and then with zeros.
void writeBytes(void* to, std::size_t size, const void* from, std::size_t known);

template <class C>
std::size_t sizeOf(const char* name, const C* given) {
  return checkedSize(name, required(name, given).struct_size, alignof(C));
}

template <class C>
C readStruct(const char* name, const C* given) {
  const std::size_t size = sizeOf(name, given);
  requireZeroTail(name, given, sizeof(C), size);
  C whole = size < sizeof(C) ? defaultsOf<C>() : C{};
  std::memcpy(&whole, given, std::min(size, sizeof(C)));
  return whole;
}

/// An array whose stride is its first item's `struct_size`.
template <class C>
std::vector<C> readStructs(const char* name, const C* items, std::size_t count) {
  if (count == 0) return {};
  const std::size_t stride = sizeOf(name, items);
  checkArray(name, items, count, stride);
  std::vector<C> all;
  for (std::size_t i = 0; i < count; ++i) {
    const auto* given =
        reinterpret_cast<const C*>(reinterpret_cast<const char*>(items) + i * stride);
    if (given->struct_size != stride) {
      throw ParameterError(
          name, "must all have one struct_size, but item " + std::to_string(i) + " differs");
    }
    all.push_back(readStruct(name, given));
  }
  return all;
}

template <class Cpp, class C>
Cpp readAs(const char* name, const C* given) {
  return cppTwin<Cpp>(readStruct(name, given));
}

template <class Cpp, class C>
Cpp readIfGiven(const char* name, const C* given) {
  return given == nullptr ? Cpp{} : readAs<Cpp>(name, given);
}

/// A caller's struct, checked before the work and written after it.
template <class C>
class StructOutput {
 public:
  StructOutput(const char* name, C* to) : to_(to), size_(sizeOf(name, to)) {}
  StructOutput(const char* name, C* to, std::size_t size)
      : to_(&required(name, to)), size_(checkedSize(name, size, alignof(C))) {}

  void set(C value) const {
    value.struct_size = static_cast<std::uint32_t>(size_);
    writeBytes(to_, size_, &value, sizeof(C));
  }

  template <class Cpp>
  void setFrom(const Cpp& value) const {
    set(cTwin<C>(value));
  }

 private:
  C* to_;
  std::size_t size_;
};

template <class C>
fieldstep_status initStruct(const char* name, C* to, std::size_t size) {
  return guard([&] { StructOutput(name, to, size).set(defaultsOf<C>()); });
}

/// The FieldParameters of a FIELDSTEP_FIELD_* kind, at its defaults.
FieldParameters parametersOfKind(std::int32_t kind);

}  // namespace fieldstep::c
