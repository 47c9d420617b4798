#include "fieldstep/node.h"

#include <utility>

#include "facade/src/contacts.h"
#include "geometry/src/collider_checks.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;

namespace {

/// Characters must see the target that the node now gives its body.
void noteNewCourse(const NodeState& node) noexcept {
  for (const Registration* in : registrationsOf(node)) {
    if (in->mode().type == BodyType::KinematicPosition) in->world->bodies.notePlaced(in->row());
  }
}

/// `change` edits a pose. Each world keeps its own value of whatever that leaves alone.
template <class Change>
void writePose(NodeState& node, Change change) {
  inStandardFloatMode([&] {
    const auto changed = [&](Pose pose) {
      change(pose);
      return checkedPose(pose);
    };
    const Pose own = changed(poseOf(node));
    if (node.authority == TransformAuthority::Physics) {
      inAllOrNone(
          registrationsOf(node),
          [&](const Registration& in) { return poseFor(in, changed(poseIn(in))); },
          [](Registration& in, const Pose& inWorld) {
            in.world->kernel.setPose(in.handle, inWorld);
            noteSolverIsBehind(in);
          });
    }
    node.pose = own;
    noteNewCourse(node);
  });
}

void requireFree(const NodeState& node, const BodyState& body) {
  if (node.body != nullptr)
    throw Error(ErrorCode::InvalidSceneGraph, "this node has a body already");
  if (body.node != nullptr) {
    throw Error(ErrorCode::InvalidSceneGraph, "this body is attached to a node already");
  }
}

void dropBody(NodeState& node) noexcept {
  if (node.body != nullptr) detach(*node.body);
  node.keptBody.reset();
}

}  // namespace

PoseTarget detail::checkedTarget(const PoseTarget& target) {
  const Pose pose = checkedPose({target.position, target.rotation});
  requireFinite("scale", target.scale);
  requireFinite("previousPosition", target.previousPosition);
  return {pose.position, pose.rotation, target.scale, target.previousPosition,
          unitRotation("previousRotation", target.previousRotation)};
}

Node::Node(const Pose& pose) : state_(std::make_unique<NodeState>()) {
  state_->owner = this;
  setPose(pose);
}

Node::Node(Node&& other) noexcept : state_(std::move(other.state_)) {
  if (state_) state_->owner = this;
}

Node& Node::operator=(Node&& other) noexcept {
  Node old(std::move(other));
  state_.swap(old.state_);
  if (state_) state_->owner = this;
  return *this;
}

Node::~Node() {
  if (state_) dropBody(*state_);
}

const NodeState& Node::read() const {
  if (!state_) throw Error(ErrorCode::InvalidState, "this node was moved from");
  return *state_;
}

NodeState& Node::edit() {
  if (read().body != nullptr) requireNotSolving(*state_->body);
  return *state_;
}

RigidBody& Node::attach(RigidBody& body) {
  BodyState& state = FacadeAccess::edit(body);
  requireFree(edit(), state);
  state.node = state_.get();
  state_->body = &state;
  return body;
}

RigidBody& Node::attach(RigidBody&& body) {
  requireFree(edit(), FacadeAccess::edit(body));
  state_->keptBody = std::make_unique<RigidBody>(std::move(body));
  return attach(*state_->keptBody);
}

void Node::detach() {
  for (const Registration* registration : registrationsOf(read()))
    requireIdle(*registration->world);
  dropBody(*state_);
}

RigidBody* Node::body() const { return read().body != nullptr ? read().body->owner : nullptr; }

TransformAuthority Node::transformAuthority() const { return read().authority; }

void Node::setTransformAuthority(TransformAuthority authority) {
  checkEnum("authority", authority, TransformAuthority::Network,
            "one of the values of TransformAuthority");
  NodeState& node = edit();
  inStandardFloatMode([&] { freezePose(node); });
  node.authority = authority;
  noteNewCourse(node);
  if (node.body != nullptr) attend(*node.body);
}

Pose Node::pose() const {
  return inStandardFloatMode([&] { return poseOf(read()); });
}

Vec3 Node::position() const { return pose().position; }
Quat Node::rotation() const { return pose().rotation; }

void Node::setPose(const Pose& pose) {
  writePose(edit(), [&](Pose& own) { own = pose; });
}

void Node::setPosition(Vec3 position) {
  writePose(edit(), [&](Pose& own) { own.position = position; });
}

void Node::setRotation(Quat rotation) {
  writePose(edit(), [&](Pose& own) { own.rotation = rotation; });
}

Vec3 Node::scale() const { return read().scale; }

void Node::setScale(Vec3 scale) {
  requireFinite("scale", scale);
  edit().scale = scale;
}

std::optional<PoseTarget> Node::poseTarget() const { return read().target; }

void Node::setPoseTarget(const std::optional<PoseTarget>& target) {
  NodeState& node = edit();
  node.target = target ? std::optional(inStandardFloatMode([&] { return checkedTarget(*target); }))
                       : std::nullopt;
  noteNewCourse(node);
}

std::span<const Collider> Node::colliders() const { return read().colliders; }

void Node::addCollider(const Collider& collider) {
  NodeState& node = edit();
  inStandardFloatMode([&] {
    checkCollider(collider);
    if (registrationsOf(node).empty()) return node.colliders.push_back(collider);
    std::vector<Collider> colliders = node.colliders;
    colliders.push_back(collider);
    replaceColliders(node, std::move(colliders));
  });
}

void Node::removeCollider(std::size_t index) {
  std::vector<Collider> colliders = edit().colliders;
  checkIndex("index", index, colliders.size());
  colliders.erase(colliders.begin() + static_cast<std::ptrdiff_t>(index));
  inStandardFloatMode([&] { replaceColliders(*state_, std::move(colliders)); });
}

}  // namespace fieldstep
