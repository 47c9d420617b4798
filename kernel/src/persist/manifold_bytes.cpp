// How the manifolds of solids are stored and hashed. docs/snapshots.md gives the layout, which is
// frozen.

#include "kernel/src/persist/stored_parts.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

constexpr ManifoldList ContactData::*kManifoldLists[] = {&ContactData::pairManifolds,
                                                         &ContactData::surfaceManifolds};

/// All but its bodies and its count of points.
template <class Stream, class One>
void streamManifold(Stream stream, One& manifold) {
  auto& stance = manifold.stance;
  stream(manifold.colliderA, manifold.colliderB, manifold.normal, manifold.friction, manifold.twist,
         manifold.rollingTorque, manifold.shift, stance.stamp, stance.offset, stance.rotationA,
         stance.rotationB);
  for (auto& point : manifold.points()) stream(point.arm, point.gap, point.load);
}

}  // namespace

void writeManifolds(ByteWriter& out, const WorldData& world) {
  for (const auto list : kManifoldLists) {
    out(std::uint64_t{((*world.contacts).*list).size()});
    for (const KeptManifold& manifold : (*world.contacts).*list) {
      out(manifold.idA, manifold.idB, manifold.a, manifold.b, manifold.count);
      streamManifold(std::ref(out), manifold);
    }
  }
}

void readManifolds(ByteReader& in, WorldData& world) {
  bool isSound = true;
  const auto readChecked = [&](auto&... values) {
    in(values...);
    const auto check = [&]<class Value>(const Value& value) {
      if constexpr (!std::is_integral_v<Value>) isSound &= isFinite(value);
    };
    (check(values), ...);
  };
  for (const auto list : kManifoldLists) {
    ManifoldList& manifolds = world.contacts.edit().*list;
    for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
      KeptManifold manifold;
      in(manifold.idA, manifold.idB, manifold.a, manifold.b, manifold.count);
      requireIntact(manifold.count != 0 && manifold.count <= KeptManifold::kMostPoints,
                    "manifolds");
      streamManifold(readChecked, manifold);
      const auto fits = [&](BodyHandle body, std::uint64_t id) {
        const BodyArena& bodies = world.bodies;
        return !bodies.contains(body) || bodies.ids()[bodies.rowOf(body)] == id;
      };
      requireIntact((isSound || world.failure) && fits(manifold.a, manifold.idA) &&
                        fits(manifold.b, manifold.idB) &&
                        (manifolds.empty() || manifolds.back().key() <= manifold.key()),
                    "manifolds");
      manifolds.push_back(manifold);
    }
  }
}

void hashManifolds(Hasher& hash, const WorldData& world, const Places& places) {
  for (const auto list : kManifoldLists) {
    for (const KeptManifold& manifold : (*world.contacts).*list) {
      hash.add(HashTag::Manifold, places.of(manifold.a), places.of(manifold.b));
      streamManifold([&](const auto&... values) { hash.add(values...); }, manifold);
    }
  }
}

}  // namespace fieldstep::detail
