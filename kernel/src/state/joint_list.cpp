#include "kernel/src/state/joint_list.h"

#include <algorithm>

#include "kernel/src/state/sleep.h"
#include "layouts/src/bytes.h"
#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/trigonometry.h"

namespace fieldstep::detail {
namespace {

/// docs/snapshots.md gives the layout, which is frozen.
template <class Stream, class Entry>
void streamJoint(Stream& stream, Entry& entry) {
  auto& joint = entry.definition;
  stream(joint.kind, joint.axis, joint.motorSpeed, joint.maxMotorTorque, joint.collideConnected);
  for (auto* point : {&joint.anchor, &joint.anchorA}) stream.optional(*point);
  for (auto* limit :
       {&joint.minAngle, &joint.maxAngle, &joint.coneAngle, &joint.minLength, &joint.maxLength})
    stream.optional(*limit);
  stream(entry.frameA, entry.frameB, entry.startLength);
}

void checkJoined(const char* name, BodyHandle body, const BodyArena& bodies) {
  const std::size_t row = bodies.rowOf(body);
  if (bodies.isRigid(row)) return;
  throw ParameterError(name, "must be a rigid body, but body " + std::to_string(bodies.ids()[row]) +
                                 " is a particle");
}

void checkLimits(const char* leastName, std::optional<double> least, const char* mostName,
                 std::optional<double> most) {
  requireFinite(leastName, least.value_or(0));
  requireFinite(mostName, most.value_or(0));
  if (least && most && *least > *most)
    refuse(mostName, (std::string("at least ") + leastName).c_str(), *most);
}

void refuseUnused(const Joint& joint) {
  const auto onlyFor = [](bool isOfUse, const char* kinds, const char* name, bool isGiven) {
    if (isGiven && !isOfUse) throw ParameterError(name, std::string("is only for ") + kinds);
  };
  const bool isBall = joint.kind == JointKind::Ball;
  const bool isHinge = joint.kind == JointKind::Hinge;
  const bool isDistance = joint.kind == JointKind::Distance;
  onlyFor(isBall || isHinge, "ball joints and hinges", "minAngle", joint.minAngle.has_value());
  onlyFor(isBall || isHinge, "ball joints and hinges", "maxAngle", joint.maxAngle.has_value());
  onlyFor(isBall, "ball joints", "coneAngle", joint.coneAngle.has_value());
  onlyFor(isDistance, "distance joints", "anchorA", joint.anchorA.has_value());
  onlyFor(isDistance, "distance joints", "minLength", joint.minLength.has_value());
  onlyFor(isDistance, "distance joints", "maxLength", joint.maxLength.has_value());
  onlyFor(isHinge, "hinges", "motorSpeed", joint.motorSpeed != 0);
  onlyFor(isHinge, "hinges", "maxMotorTorque", joint.maxMotorTorque != 0);
}

}  // namespace

void checkJoint(const Joint& joint, const BodyArena& bodies) {
  checkEnum("kind", joint.kind, JointKind::Fixed, "Ball, Hinge, Distance or Fixed");
  if (!joint.a) throw ParameterError("a", "must be a body: only b may be left out, for the world");
  checkJoined("a", joint.a, bodies);
  if (joint.b) checkJoined("b", joint.b, bodies);
  if (joint.a == joint.b) throw ParameterError("b", "must be another body than a");
  refuseUnused(joint);

  requireFinite("anchor", joint.anchor.value_or(Vec3{}));
  requireFinite("anchorA", joint.anchorA.value_or(Vec3{}));
  if (joint.kind == JointKind::Distance && !joint.b && !joint.anchor)
    throw ParameterError("anchor", "must be given for a distance joint to the world");
  unitVector("axis", joint.axis);
  checkLimits("minAngle", joint.minAngle, "maxAngle", joint.maxAngle);
  if (const double cone = joint.coneAngle.value_or(0); !(cone >= 0 && cone <= kPi))
    refuse("coneAngle", "from 0 to pi", cone);
  requireNonNegative("minLength", joint.minLength.value_or(0));
  requireNonNegative("maxLength", joint.maxLength.value_or(0));
  checkLimits("minLength", joint.minLength, "maxLength", joint.maxLength);
  requireFinite("motorSpeed", joint.motorSpeed);
  requireNonNegative("maxMotorTorque", joint.maxMotorTorque);
}

void wakeJoined(const JointList& joints, BodyArena& bodies, BodyHandle body) {
  joints.forEachOf(body, [&](const JointList::Entry& entry) {
    if (const BodyHandle partner = entry.partnerOf(body); bodies.contains(partner))
      wake(bodies, partner);
  });
}

std::pair<double, double> JointList::Entry::lengths() const {
  const std::optional<double>& least = definition.minLength;
  const std::optional<double>& most = definition.maxLength;
  return {least.value_or(std::min(startLength, most.value_or(startLength))),
          most.value_or(std::max(startLength, least.value_or(startLength)))};
}

std::vector<const JointList::Entry*> JointList::inOrder() const {
  std::vector<const Entry*> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_) all.push_back(&entry);
  std::ranges::sort(all, {}, &Entry::id);
  return all;
}

bool JointList::keepsApart(BodyHandle a, BodyHandle b) const {
  bool found = false;
  if (!holds(b)) return false;
  forEachOf(a, [&](const Entry& entry) {
    found |= entry.partnerOf(a) == b && !entry.definition.collideConnected;
  });
  return found;
}

void JointList::makeRoomFor(const Joint& joint) {
  const std::size_t slots = std::size_t{std::max(joint.a.index, joint.b.index)} + 1;
  firsts_.reserve(grownCapacity(firsts_.capacity(), slots));
  firsts_.resize(std::max(firsts_.size(), slots), kNone);
}

void JointList::link(Entry& entry) noexcept {
  entry.id = nextId_++;
  entry.next[0] = std::exchange(firsts_[entry.definition.a.index], entry.slot);
  if (entry.definition.b)
    entry.next[1] = std::exchange(firsts_[entry.definition.b.index], entry.slot);
}

JointHandle JointList::add(Entry entry) {
  makeRoomFor(entry.definition);
  slots_.reserveMore(1);
  entries_.reserve(grownCapacity(entries_.capacity(), entries_.size() + 1));
  entry.slot = slots_.acquire(entries_.size());
  link(entry);
  return handleOf(entries_.emplace_back(entry));
}

void JointList::remove(JointHandle joint) noexcept {
  Entry& entry = atSlot(joint.index);
  for (const BodyHandle body : {entry.definition.a, entry.definition.b}) {
    if (!body) continue;
    const auto nextOf = [&](Entry& one) { return &one.next[body == one.definition.a ? 0 : 1]; };
    std::uint32_t* before = &firsts_[body.index];
    while (*before != joint.index) before = nextOf(atSlot(*before));
    *before = *nextOf(entry);
  }
  slots_.moveTo(entries_.back().slot, slots_.rowAt(joint.index));
  entry = entries_.back();
  entries_.pop_back();
  slots_.release(joint.index);
}

void JointList::writeEntry(ByteWriter& out, const Entry& entry) { streamJoint(out, entry); }

void JointList::write(ByteWriter& out) const {
  out(std::uint64_t{entries_.size()});
  for (const Entry* entry : inOrder()) {
    out(entry->slot, entry->definition.a, entry->definition.b, entry->history);
    streamJoint(out, *entry);
  }
  slots_.write(out);
}

void JointList::read(ByteReader& in, const BodyArena& bodies) {
  std::vector<std::uint32_t> slots;
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    Entry& entry = entries_.emplace_back();
    in(entry.slot, entry.definition.a, entry.definition.b, entry.history);
    streamJoint(in, entry);
    checkJoint(entry.definition, bodies);
    requireIntact((entry.definition.b || entry.definition.b.index == 0) &&
                      checkedPose(entry.frameA) == entry.frameA &&
                      checkedPose(entry.frameB) == entry.frameB && entry.startLength >= 0,
                  "joints");
    slots.push_back(entry.slot);
  }
  slots_.read(in, slots);
  for (Entry& entry : entries_) {
    makeRoomFor(entry.definition);
    link(entry);
  }
}

void JointList::reserveToCopy(const JointList& other) {
  entries_.reserve(other.entries_.size());
  firsts_.reserve(other.firsts_.size());
  slots_.reserveToCopy(other.slots_);
}

}  // namespace fieldstep::detail
