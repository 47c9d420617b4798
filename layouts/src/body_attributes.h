#pragma once

// The numbers that each body has. To add one, give it members in BodyDef, BodyArrays and BodyTable,
// describe it here, list it in OfBodies, and run bindings/generate.py. Arenas, checks, hashes,
// snapshots, emitters, scenes, tables, C and Python all work from those. With a member of the same
// name in RigidDef or SoftBodyDef, it can also be given as such a body is added.
//
// A description has its FIELDSTEP_NAMES, and:
//
//   kKey       Its name in scenes, tables, C and Python.
//   kUnit      As a table's header may give it.
//   kTag       What stands for it in hashes and snapshots. A new one takes the next from
//              kFirstAddedTag on.
//   check      Throws ParameterError. Call it in the standard floating-point mode.

#include <tuple>

#include "fieldstep/body.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

inline constexpr std::uint32_t kFirstAddedTag = 200;

namespace attribute {

/// `of` finds the value in a definition, and `arrayOf` the array of them.
#define FIELDSTEP_NAMES(one, many)                                             \
  static constexpr const char* kName = #one;                                   \
  static constexpr const char* kArrayName = #many;                             \
  static constexpr auto of(auto& def)->decltype((def.one)) { return def.one; } \
  static constexpr auto arrayOf(auto& all)->decltype((all.many)) { return all.many; }

struct Mass {
  FIELDSTEP_NAMES(mass, masses)
  static constexpr const char* kKey = "mass";
  static constexpr const char* kUnit = "kg";
  static constexpr std::uint32_t kTag = 41;
  static void check(double mass) { checkMass(mass); }
};

struct LinearDamping {
  FIELDSTEP_NAMES(linearDamping, linearDampings)
  static constexpr const char* kKey = "linear_damping";
  static constexpr const char* kUnit = "1/s";
  static constexpr std::uint32_t kTag = 42;
  static void check(double damping) { requireNonNegative(kName, damping); }
};

struct GravityScale {
  FIELDSTEP_NAMES(gravityScale, gravityScales)
  static constexpr const char* kKey = "gravity_scale";
  static constexpr const char* kUnit = "";
  static constexpr std::uint32_t kTag = 43;
  static void check(double scale) { requireFinite(kName, scale); }
};

struct Groups {
  FIELDSTEP_NAMES(groups, groups)
  static constexpr const char* kKey = "groups";
  static constexpr const char* kUnit = "";
  static constexpr std::uint32_t kTag = 44;
  static void check(std::uint32_t /*groups*/) {}
};

/// It has no tag, since it is hashed and stored with the contacts.
struct Radius {
  FIELDSTEP_NAMES(radius, radii)
  static constexpr const char* kKey = "radius";
  static constexpr const char* kUnit = "m";
  static void check(double radius) { checkRadius(radius); }
};

// These are members of ContactProperties, which colliders have too.

struct Friction {
  FIELDSTEP_NAMES(friction, frictions)
  static constexpr const char* kKey = "friction";
  static constexpr const char* kUnit = "";
  static void check(double friction) { requireNonNegative(kName, friction); }
};

struct Restitution {
  FIELDSTEP_NAMES(restitution, restitutions)
  static constexpr const char* kKey = "restitution";
  static constexpr const char* kUnit = "";
  static void check(double restitution) {
    requireNonNegative(kName, restitution);
    if (restitution > 1) refuse(kName, "at most 1", restitution);
  }
};

struct RollingFriction {
  FIELDSTEP_NAMES(rollingFriction, rollingFrictions)
  static constexpr const char* kKey = "rolling_friction";
  static constexpr const char* kUnit = "";
  static constexpr std::uint32_t kTag = kFirstAddedTag;
  static void check(double friction) { requireNonNegative(kName, friction); }
};

#undef FIELDSTEP_NAMES

// In the order of the hash, and of a table's columns. New ones go at the ends.
using OfBodies = std::tuple<Mass, LinearDamping, GravityScale, Groups, Radius>;
using OfSurfaces = std::tuple<Friction, Restitution, RollingFriction>;
using All = decltype(std::tuple_cat(OfBodies{}, OfSurfaces{}));

}  // namespace attribute

/// Whether the attribute is newer than a snapshot's frozen sections, and so goes in the last one.
template <class A>
concept IsAdded = A::kTag >= kFirstAddedTag;

/// Whether a definition has a member for the attribute, or a set of arrays an array.
template <class A, class Def>
concept MemberOf = requires(Def def) {
  A::of(def);
};
template <class A, class Arrays>
concept ArrayOf = requires(Arrays arrays) {
  A::arrayOf(arrays);
};

/// Calls `visit(A{})` for every attribute.
template <class Visit>
constexpr void forEachAttribute(Visit visit) {
  std::apply([&](auto... each) { (visit(each), ...); }, attribute::All{});
}

/// Calls `visit(A{})` for each attribute that is a member of all of `Defs`.
template <class... Defs, class Visit>
constexpr void forEachAttributeOf(Visit visit) {
  forEachAttribute([&]<class A>(A each) {
    if constexpr ((MemberOf<A, Defs> && ...)) visit(each);
  });
}

/// The attribute in a BodyDef, whether it is a direct member or in `contact`.
template <class A, class Def>
constexpr auto& attributeIn(Def& body) {
  if constexpr (MemberOf<A, Def>) {
    return A::of(body);
  } else {
    return A::of(body.contact);
  }
}

template <class A>
inline constexpr auto kDefaultOf = [] {
  const BodyDef body;
  return attributeIn<A>(body);
}();
template <class A>
using ValueOf = std::remove_const_t<decltype(kDefaultOf<A>)>;

template <class Def>
void checkAttributes(const Def& def) {
  forEachAttributeOf<Def>([&]<class A>(A) { A::check(A::of(def)); });
}

/// `body`, with item `index` of each array that is not empty.
template <class Arrays>
BodyDef withAttributesAt(const Arrays& arrays, std::size_t index, BodyDef body) {
  forEachAttribute([&]<class A>(A) {
    if constexpr (ArrayOf<A, Arrays>) {
      if (!A::arrayOf(arrays).empty()) attributeIn<A>(body) = A::arrayOf(arrays)[index];
    }
  });
  return body;
}

static_assert(
    [] {
      std::uint32_t next = kFirstAddedTag;
      std::uint64_t seen = 0;
      forEachAttribute([&]<class A>(A) {
        if constexpr (IsAdded<A>) seen |= std::uint64_t{1} << (A::kTag - kFirstAddedTag), ++next;
      });
      return seen + 1 == std::uint64_t{1} << (next - kFirstAddedTag);
    }(),
    "each added attribute takes the next tag");

/// Gives `to` the attributes that both types have, but for one that is optional in either.
template <class To, class From>
constexpr To withAttributesOf(const From& from, To to) {
  forEachAttributeOf<From, To>([&]<class A>(A) {
    if constexpr (std::is_same_v<decltype(A::of(from)), const ValueOf<A>&> &&
                  std::is_same_v<decltype(A::of(to)), ValueOf<A>&>) {
      A::of(to) = A::of(from);
    }
  });
  return to;
}

}  // namespace fieldstep::detail
