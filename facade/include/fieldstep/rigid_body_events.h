#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "fieldstep/unsubscribe.h"

namespace fieldstep {

class RigidBody;

enum class BodyEventType { Sleep, Wake, CollisionStart, CollisionStay, CollisionEnd };

struct BodyEvent {
  BodyEventType type;
  RigidBody& body;
};

/// A callable with an identity, which its copies share. Keep one to pass it to RigidBody::off.
class BodyListener {
 public:
  template <class Call, std::enable_if_t<std::is_invocable_v<Call&, const BodyEvent&>, int> = 0>
  BodyListener(Call call) : call_(std::make_shared<Function>(std::move(call))) {}

  // Declared so that a move copies, and no listener is ever left empty.
  BodyListener(const BodyListener&) = default;
  BodyListener& operator=(const BodyListener&) = default;

  friend bool operator==(const BodyListener&, const BodyListener&) = default;

 private:
  friend class RigidBody;
  using Function = std::function<void(const BodyEvent&)>;

  std::shared_ptr<Function> call_;
};

}  // namespace fieldstep
