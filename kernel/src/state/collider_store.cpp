#include "kernel/src/state/collider_store.h"

#include <utility>

#include "geometry/src/collider_checks.h"
#include "layouts/src/support/serial.h"

namespace fieldstep::detail {
namespace {

/// As a share of the radius. It allows for rounding in a derived centre of mass.
constexpr double kOffCenter = 1e-9;

double sphereRadiusOf(const Shape& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return sphere->radius;
  if (const auto* circle = std::get_if<Circle>(&shape)) return circle->radius;
  return 0;
}

/// `traits` are those of the body if no collider is convex.
BallTraits solidTraitsOf(std::span<const Collider> colliders, BallTraits traits) {
  for (const Collider& one : colliders) {
    if (!collides(one) || isHollow(one.shape)) continue;
    if (std::exchange(traits.form, BallTraits::Form::Solid) != BallTraits::Form::Solid)
      traits.collisionMask = 0;
    traits.collisionMask |= one.contact.collisionMask;
    traits.restitution = std::max(traits.restitution, one.contact.restitution);
    traits.sensor |= one.contact.sensor;
  }
  return traits;
}

}  // namespace

bool isHollow(const Shape& shape) {
  return std::holds_alternative<Plane>(shape) || std::holds_alternative<TriangleMesh>(shape) ||
         std::holds_alternative<Terrain>(shape);
}

std::uint32_t collisionGroupsOf(std::span<const Collider> colliders) {
  std::uint32_t groups = 0;
  for (const Collider& one : colliders) groups |= one.contact.collisionGroups;
  return groups;
}

Ball ballOf(BodyType type, Vec3 centerOfMass, std::span<const Collider> colliders, const Ccd& ccd) {
  Ball none{0, traitsOf({}, ccd)};
  if (type != BodyType::Static && !colliders.empty())  // For gravity fields.
    none.traits.collisionGroups = collisionGroupsOf(colliders);
  const auto only = std::ranges::find_if(colliders, collides);
  if (type != BodyType::Dynamic || only == colliders.end()) return none;
  const double radius = sphereRadiusOf(only->shape);
  const Vec3 offset = (only->offset.position - centerOfMass) * (1 / kOffCenter);
  if (radius == 0 || !(dot(offset, offset) <= radius * radius) ||
      std::ranges::count_if(colliders, collides) != 1)
    return {0, solidTraitsOf(colliders, none.traits)};

  checkRadius(radius);
  Ball ball{radius, traitsOf(only->contact, ccd)};
  ball.traits.collider = static_cast<std::uint32_t>(only - colliders.begin());
  ball.traits.form = std::holds_alternative<Circle>(only->shape) ? BallTraits::Form::Circle
                                                                 : BallTraits::Form::Sphere;
  return ball;
}

ColliderStore::List ColliderStore::checkedList(std::vector<Collider> colliders) {
  for (const Collider& collider : colliders) checkCollider(collider);
  if (colliders.empty()) return nullptr;
  return std::make_shared<const std::vector<Collider>>(std::move(colliders));
}

std::span<const Collider> ColliderStore::of(BodyHandle body) const {
  if (!has(body)) return {};
  return *bySlot_[body.index].colliders;
}

void ColliderStore::makeRoom(std::size_t slotCount) {
  bySlot_.reserve(grownCapacity(bySlot_.capacity(), slotCount));
}

void ColliderStore::set(BodyHandle body, List colliders) noexcept {
  if (!colliders && !has(body)) return;
  if (body.index >= bySlot_.size()) bySlot_.resize(body.index + std::size_t{1});
  Entry& entry = bySlot_[body.index];
  entry = {colliders ? body : BodyHandle{}, std::move(colliders), false, entry.nextListed};
  revision_ = newSerial();
}

void ColliderStore::notePlaceChanged(BodyHandle body, bool disturbs) noexcept {
  revision_ = placesRevision_ = newSerial();
  if (!has(body)) return;
  const std::span<const Collider> own = of(body);
  Entry& entry = bySlot_[body.index];
  entry.disturbed = disturbs && std::any_of(own.begin(), own.end(), collides);
  if (entry.disturbed && entry.nextListed == kUnlisted)
    entry.nextListed = std::exchange(firstListed_, body.index);
}

void ColliderStore::calm() noexcept {
  if (firstListed_ == kEndOfList) return;
  while (firstListed_ != kEndOfList) {
    Entry& entry = bySlot_[firstListed_];
    entry.disturbed = false;
    firstListed_ = std::exchange(entry.nextListed, kUnlisted);
  }
  revision_ = newSerial();
}

void ColliderStore::copyFrom(const ColliderStore& other) noexcept {
  if (revision_ != other.revision_) *this = other;
}

}  // namespace fieldstep::detail
