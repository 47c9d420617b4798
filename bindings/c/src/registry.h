#pragma once

// The table behind ids. A call shares the object that it looks up, so destroying an id never takes
// an object away from a call that is using it.

#include <cstdint>
#include <memory>
#include <utility>

#include "bindings/c/src/status.h"

namespace fieldstep::c {

/// A list's id is its owner's, with another kind.
enum class Kind : std::uint8_t {
  World = 1,
  Stepper,
  FieldList,
  GravityList,
  Batch,
  Field,
  Shape,
  SoftShape,
  Snapshot,
  Executor,
  Scene,
  View,
  ArcadeBatch,
};

const char* nounOf(Kind kind);

std::uint64_t addObject(Kind kind, std::shared_ptr<void> object);
// These two throw StaleHandle.
std::shared_ptr<void> findObject(Kind kind, std::uint64_t id);
void removeObject(Kind kind, std::uint64_t id);
std::uint64_t withKind(Kind kind, std::uint64_t id);

/// Says what a C id type names. Specialisations derive from Names.
template <class Id>
struct IdTraits;

template <Kind Value, class Type>
struct Names {
  static constexpr Kind kKind = Value;
  using Object = Type;
};

template <class Id>
using ObjectOf = typename IdTraits<Id>::Object;

template <class Id>
std::shared_ptr<ObjectOf<Id>> lookUp(Id id) {
  return std::static_pointer_cast<ObjectOf<Id>>(findObject(IdTraits<Id>::kKind, id.id));
}

/// Sets `id` to a new name for `object`.
template <class Id>
void publish(Id& id, std::shared_ptr<ObjectOf<Id>> object) {
  id.id = addObject(IdTraits<Id>::kKind, std::move(object));
}

template <class Id, class... Arguments>
void publishNew(Id& id, Arguments&&... arguments) {
  publish(id, std::make_shared<ObjectOf<Id>>(std::forward<Arguments>(arguments)...));
}

template <class Id>
fieldstep_status destroyObject(Id id) {
  return guard([&] { removeObject(IdTraits<Id>::kKind, id.id); });
}

/// Frees a host's `user` pointer, if the call that took it in got as far as `adopt`.
class UserData {
 public:
  UserData() = default;
  UserData(const UserData&) = delete;
  UserData& operator=(const UserData&) = delete;
  ~UserData() {
    if (destroy_ != nullptr) destroy_(user_);
  }

  void adopt(void* user, fieldstep_destroy_callback destroy) {
    user_ = user;
    destroy_ = destroy;
  }

 private:
  void* user_ = nullptr;
  fieldstep_destroy_callback destroy_ = nullptr;
};

}  // namespace fieldstep::c
