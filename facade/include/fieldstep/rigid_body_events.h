#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace fieldstep {

class RigidBody;

namespace detail {
class Emitter;
}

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
  friend class detail::Emitter;
  using Function = std::function<void(const BodyEvent&)>;

  std::shared_ptr<Function> call_;
};

/// Removes one registration of a listener. Calling it twice, or after the body is gone, is
/// harmless.
using Unsubscribe = std::function<void()>;

}  // namespace fieldstep
