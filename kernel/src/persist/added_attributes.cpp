// The attributes that the frozen sections of a snapshot have no place for. Each that is anywhere
// off its default is stored as its tag, and then its value in each place that has one.

#include "kernel/src/persist/stored_parts.h"

namespace fieldstep::detail {
namespace {

template <class Visit>
void forEachAdded(Visit visit) {
  forEachAttribute([&]<class A>(A each) {
    if constexpr (IsAdded<A>) visit(each);
  });
}

/// The body's own value, or one for each of its colliders.
template <class A, class Visit>
void forEachValueOf(const WorldData& world, std::size_t row, Visit visit) {
  const BodyArena& bodies = world.bodies;
  if constexpr (MemberOf<A, BodyDef>) {
    visit(bodies.column<A>()[row]);
  } else if (!bodies.isRigid(row)) {
    visit(A::of(bodies.ballTraits()[row]));
  } else {
    for (const Collider& collider : collidersOf(world, bodies.handleAt(row)))
      visit(A::of(collider.contact));
  }
}

/// The rows come first, and then the emitters.
template <class A, class Visit>
void forEachValue(const WorldData& world, Visit visit) {
  for (std::size_t row = 0; row < world.bodies.size(); ++row) forEachValueOf<A>(world, row, visit);
  for (const EmitterList::Entry& entry : world.emitters->inOrder)
    visit(attributeIn<A>(entry.definition.particle));
}

template <class A>
bool isUsed(const WorldData& world) {
  bool differs = false;
  forEachValue<A>(world, [&](ValueOf<A> value) { differs |= value != kDefaultOf<A>; });
  return differs;
}

template <class A>
void readValues(ByteReader& in, WorldData& world) {
  const auto next = [&] {
    const auto value = in.read<ValueOf<A>>();
    A::check(value);
    return value;
  };
  BodyArena& bodies = world.bodies;
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    if constexpr (MemberOf<A, BodyDef>) {
      bodies.store<A>(row, next());
    } else {
      Ball ball = bodies.ballAt(row);
      const BodyHandle body = bodies.handleAt(row);
      const std::span<const Collider> stored = collidersOf(world, body);
      if (!bodies.isRigid(row)) {
        A::of(ball.traits) = next();
      } else if (!stored.empty()) {
        std::vector<Collider> colliders(stored.begin(), stored.end());
        for (Collider& collider : colliders) A::of(collider.contact) = next();
        if (ball.radius != 0) A::of(ball.traits) = A::of(colliders[ball.traits.collider].contact);
        ColliderStore& store = world.contacts.edit().colliders;
        const bool disturbed = store.isDisturbed(body);
        store.set(body, ColliderStore::checkedList(std::move(colliders)));
        store.notePlaceChanged(body, disturbed);
      }
      bodies.admitBall(ball);
      bodies.storeBall(row, ball);
    }
  }
  for (std::size_t index = 0; index < world.emitters->inOrder.size(); ++index)
    attributeIn<A>(world.emitters.edit().inOrder[index].definition.particle) = next();
}

}  // namespace

bool hasAddedAttributes(const WorldData& world) {
  bool hasAny = false;
  forEachAdded([&]<class A>(A) { hasAny = hasAny || isUsed<A>(world); });
  return hasAny;
}

void writeAddedAttributes(ByteWriter& out, const WorldData& world) {
  forEachAdded([&]<class A>(A) {
    if (!isUsed<A>(world)) return;
    out(A::kTag);
    forEachValue<A>(world, [&](ValueOf<A> value) { out(value); });
  });
}

void readAddedAttributes(ByteReader& in, WorldData& world) {
  forEachAdded([&]<class A>(A) {
    if (in.atEnd() || ByteReader(in).read<std::uint32_t>() != A::kTag) return;
    in.read<std::uint32_t>();
    readValues<A>(in, world);
  });
  if (!in.atEnd()) refuseSnapshot("has an attribute that this version does not know");
}

/// The bodies' columns are hashed with the others.
void hashAddedAttributes(Hasher& hash, const WorldData& world, const Places& places) {
  if (!world.contacts && !world.emitters) return;
  forEachAdded([&]<class A>(A) {
    std::size_t index = 0;
    const auto add = [&](ValueOf<A> value) {
      if (value != kDefaultOf<A>) hash.add(A::kTag, index, value);
      ++index;
    };
    for (const EmitterList::Entry& entry : world.emitters->inOrder)
      add(attributeIn<A>(entry.definition.particle));
    for (std::size_t place = 0; !MemberOf<A, BodyDef> && place < world.bodies.size(); ++place)
      forEachValueOf<A>(world, places.rowAt(place), add);
  });
}

}  // namespace fieldstep::detail
