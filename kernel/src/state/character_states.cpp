#include "kernel/src/state/character_states.h"

#include <algorithm>

#include "layouts/src/bytes.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

template <class Stream, class State>
void streamState(Stream& stream, State& state) {
  stream(state.velocity, state.ground, state.groundNormal, state.treadHeight);
}

std::uint64_t idOf(const BodyArena& bodies, BodyHandle body) {
  return bodies.ids()[bodies.rowOf(body)];
}

}  // namespace

std::size_t CharacterStates::placeOf(std::uint64_t id) const {
  const auto isEarlier = [id](const Entry& entry) { return entry.id < id; };
  return std::partition_point(byId_.begin(), byId_.end(), isEarlier) - byId_.begin();
}

CharacterState CharacterStates::of(const BodyArena& bodies, BodyHandle body) const {
  const std::size_t place = placeOf(idOf(bodies, body));
  return place < byId_.size() && byId_[place].body == body ? byId_[place].state : CharacterState{};
}

void CharacterStates::set(const BodyArena& bodies, BodyHandle body, const CharacterState& state) {
  const std::uint64_t id = idOf(bodies, body);
  const std::size_t place = placeOf(id);
  if (place < byId_.size() && byId_[place].body == body) {
    byId_[place].state = state;
    return;
  }
  // Removed bodies are looked for only when the list is full, which keeps a crowd's cost linear.
  if (byId_.size() == byId_.capacity()) {
    std::erase_if(byId_, [&](const Entry& entry) { return !bodies.contains(entry.body); });
    byId_.reserve(2 * byId_.size());
  }
  byId_.insert(byId_.begin() + static_cast<std::ptrdiff_t>(placeOf(id)), {id, body, state});
}

std::uint64_t CharacterStates::count(const BodyArena& bodies) const {
  std::uint64_t total = 0;
  forEach(bodies, [&](BodyHandle, const CharacterState&) { ++total; });
  return total;
}

void CharacterStates::write(ByteWriter& out, const BodyArena& bodies) const {
  out(count(bodies));
  forEach(bodies, [&](BodyHandle body, const CharacterState& state) {
    out(body);
    streamState(out, state);
  });
}

void CharacterStates::read(ByteReader& in, const BodyArena& bodies) {
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    const auto body = in.read<BodyHandle>();
    CharacterState state;
    streamState(in, state);
    requireIntact(
        bodies.contains(body) && (byId_.empty() || byId_.back().id < idOf(bodies, body)) &&
            isFinite(state.velocity) && isFinite(state.groundNormal) &&
            isFinite(state.treadHeight) && state.ground != body &&
            (!bodies.contains(state.ground) || bodies.isRigid(bodies.rowOf(state.ground))),
        "characters");
    byId_.push_back({idOf(bodies, body), body, state});
  }
}

}  // namespace fieldstep::detail
