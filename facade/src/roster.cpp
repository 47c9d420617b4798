#include "facade/src/roster.h"

#include <algorithm>
#include <string>

#include "facade/src/commands.h"
#include "facade/src/physics_state.h"
#include "layouts/src/bytes.h"

namespace fieldstep::detail {
namespace {

bool hasLowerId(const Registration& a, const Registration& b) { return a.id < b.id; }

/// Throws InvalidSnapshot unless the member's body and node are still a pair.
BodyState& livingBodyOf(const Roster::Member& member) {
  const std::shared_ptr<BodyState> body = member.body.lock();
  const bool lives = body && body->owner != nullptr;
  if (lives && body->node != nullptr && body->node->serial == member.node) return *body;
  refuseSnapshot("has body " + std::to_string(member.id) +
                 (lives ? ", which has lost its node" : ", whose RigidBody has been destroyed") +
                 ". Keep a removed body and its node for as long as a rollback may need them");
}

}  // namespace

Arrival::Arrival(BodyState& joining)
    : body(joining.weak_from_this()),
      node(joining.node->serial),
      commands(joining.commands),
      early(joining.early),
      properties(joining.properties),
      colliders(joining.node->colliders),
      pose(joining.node->pose),
      linearVelocity(joining.linearVelocity),
      angularVelocity(joining.angularVelocity),
      hasStartingSpin(joining.hasStartingSpin),
      sleeping(joining.sleeping) {}

void Arrival::undo(std::uint64_t savedAt) noexcept {
  const std::shared_ptr<BodyState> own = body.lock();
  if (!own || own->node == nullptr || own->node->serial != node || !own->registrations.empty())
    return;
  own->properties = properties;
  const bool takesBack = early && early->lastAt > savedAt;
  own->commands = std::move(takesBack ? early->before : commands);
  own->early = takesBack ? nullptr : std::move(early);
  own->linearVelocity = linearVelocity;
  own->angularVelocity = angularVelocity;
  own->hasStartingSpin = hasStartingSpin;
  own->sleeping = sleeping;
  own->node->colliders = std::move(colliders);
  own->node->pose = pose;
}

const std::shared_ptr<const Roster>& Rosters::current(const PhysicsState& world) {
  if (current_) return current_;
  Roster roster{world.lastIssued.source, newSerial(), {}, world.events.leavers()};
  roster.members.reserve(world.inOrder.size());
  for (const Registration& in : world.inOrder)
    roster.members.push_back({in.body->weak_from_this(), in.body->node->serial, in.id, in.inPlane});
  auto shared = std::make_shared<const Roster>(std::move(roster));
  std::erase_if(issued_, [](const auto& one) { return one.expired(); });
  issued_.push_back(shared);
  return current_ = std::move(shared);
}

std::optional<Arrival> Rosters::admit(BodyState& body) {
  if (issued_.empty() || !body.registrations.empty()) return {};
  makeRoom(1);
  return Arrival(body);
}

void Rosters::noteArrival(std::optional<Arrival> arrival) noexcept {
  current_.reset();
  if (!arrival) return;
  arrival->at = newSerial();
  arrivals_.push_back(std::move(*arrival));
}

void Rosters::makeRoom(std::size_t count) {
  if (arrivals_.size() + count <= arrivals_.capacity()) return;
  forgetNeedless();
  arrivals_.reserve(2 * arrivals_.size() + count);
}

/// A rollback needs only each living body's first arrival after the roster.
void Rosters::forgetNeedless() {
  std::erase_if(issued_, [](const auto& one) { return one.expired(); });
  std::vector<std::uint64_t> starts;
  starts.reserve(issued_.size());
  for (const auto& one : issued_) {
    if (const std::shared_ptr<const Roster> roster = one.lock()) starts.push_back(roster->madeAt);
  }
  const auto rostersBefore = [&](const Arrival& one) {
    return std::upper_bound(starts.begin(), starts.end(), one.at) - starts.begin();
  };
  std::erase_if(arrivals_,
                [&](const Arrival& one) { return one.body.expired() || rostersBefore(one) == 0; });
  std::sort(arrivals_.begin(), arrivals_.end(), [](const Arrival& a, const Arrival& b) {
    return std::tie(a.node, a.at) < std::tie(b.node, b.at);
  });
  const auto repeats = [&](const Arrival& a, const Arrival& b) {
    return a.node == b.node && a.body.lock() == b.body.lock() &&
           rostersBefore(a) == rostersBefore(b);
  };
  arrivals_.erase(std::unique(arrivals_.begin(), arrivals_.end(), repeats), arrivals_.end());
  std::sort(arrivals_.begin(), arrivals_.end(),
            [](const Arrival& a, const Arrival& b) { return a.at < b.at; });
}

void Rosters::goBackTo(const SavedObjects& saved, std::span<Arrival> returning) noexcept {
  for (; !arrivals_.empty() && arrivals_.back().at > saved.savedAt; arrivals_.pop_back())
    arrivals_.back().undo(saved.savedAt);
  for (Arrival& arrival : returning) noteArrival(std::move(arrival));
  current_ = saved.roster;
}

Regrouping::Regrouping(PhysicsState& world, const SavedObjects& saved)
    : world_(world), saved_(saved) {
  std::list<Registration> returning;
  std::vector<Registration*> leaving;
  auto own = world.inOrder.begin();
  for (const Roster::Member& member : saved.roster->members) {
    BodyState& body = livingBodyOf(member);
    for (; own != world.inOrder.end() && own->id < member.id; ++own) leaving.push_back(&*own);
    if (own != world.inOrder.end() && own->id == member.id && own->body == &body &&
        own->inPlane == member.inPlane) {
      ++own;
      continue;
    }
    requireNotSolving(body);
    body.registrations.reserve(body.registrations.size() + 1);
    if (body.registrations.empty()) arrivals_.emplace_back(body);
    returning.push_back({&world, &body, {}, member.id, member.inPlane});
    returning.back().place = std::prev(returning.end());
    returning_.push_back(&returning.back());
  }
  for (; own != world.inOrder.end(); ++own) leaving.push_back(&*own);
  for (const Registration* in : leaving) requireNotSolving(*in->body);
  world.rosters.makeRoom(arrivals_.size());

  // Nothing below can fail.
  for (const Registration* in : leaving) {
    keepSolvedState(*in);
    leaving_.splice(leaving_.end(), world.inOrder, in->place);
  }
  world.inOrder.merge(returning, hasLowerId);
}

Regrouping::~Regrouping() {
  if (isCommitted_) return;
  for (const Registration* in : returning_) world_.inOrder.erase(in->place);
  world_.inOrder.merge(leaving_, hasLowerId);
}

void Regrouping::commit() noexcept {
  for (Registration& in : leaving_) {
    unattend(in);
    std::erase(in.body->registrations, &in);
    if (in.body->registrations.empty()) in.body->commands.clear();
    settleLoad(*in.body);
  }
  for (Registration* in : returning_) {
    reclaimLoad(*in->body);
    in->body->registrations.push_back(in);
    in->body->hasStartingSpin = false;
    in->body->early.reset();
  }
  world_.rosters.goBackTo(saved_, arrivals_);
  isCommitted_ = true;
}

}  // namespace fieldstep::detail
