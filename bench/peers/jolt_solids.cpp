// Solids and ragdolls in Jolt, and its shape queries as the judge of overlaps.

#include "bench/peers/jolt_world.h"
// Jolt's headers need that one first.

#include <algorithm>
#include <string>

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCylinderShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

#include "bench/solid_quality.h"

namespace fieldstep::bench {
namespace {

float narrow(double number) { return static_cast<float>(number); }

/// Jolt rounds its corners by `rounding`, which keeps most contacts off its slower path.
JPH::ConvexShapeSettings* convexOf(const Shape& shape, float rounding) {
  if (const auto* box = std::get_if<Box>(&shape)) {
    return new JPH::BoxShapeSettings(toJolt(box->halfExtents), rounding);
  }
  if (const auto* capsule = std::get_if<Capsule>(&shape)) {
    return new JPH::CapsuleShapeSettings(narrow(capsule->halfHeight), narrow(capsule->radius));
  }
  if (const auto* cylinder = std::get_if<Cylinder>(&shape)) {
    return new JPH::CylinderShapeSettings(narrow(cylinder->halfHeight), narrow(cylinder->radius),
                                          rounding);
  }
  if (const auto* cone = std::get_if<Cone>(&shape)) {
    // Its rounding may not exceed the radius of its top.
    return new JPH::TaperedCylinderShapeSettings(narrow(cone->halfHeight), 0, narrow(cone->radius),
                                                 0);
  }
  JPH::Array<JPH::Vec3> points;
  for (const Vec3 point : std::get<ConvexHull>(shape).points()) points.push_back(toJolt(point));
  return new JPH::ConvexHullShapeSettings(points, rounding);
}

/// A compound of one part without an offset comes back as just that part.
JPH::ShapeRefC shapeOf(const SolidScene::Form& form, float rounding) {
  JPH::StaticCompoundShapeSettings compound;
  for (const Collider& collider : form) {
    JPH::ConvexShapeSettings* part = convexOf(collider.shape, rounding);
    part->SetDensity(SolidScene::kDensity);
    compound.AddShape(toJolt(collider.offset.position), toJolt(collider.offset.rotation), part);
  }
  return compound.Create().Get();
}

std::vector<JPH::ShapeRefC> shapesOf(const SolidScene& scene, float rounding) {
  std::vector<JPH::ShapeRefC> shapes;
  shapes.reserve(scene.forms.size());
  for (const SolidScene::Form& form : scene.forms) shapes.push_back(shapeOf(form, rounding));
  return shapes;
}

JPH::Ref<JPH::TwoBodyConstraintSettings> constraintOf(const Joint& joint) {
  const JPH::RVec3 anchor(toJolt(joint.anchor.value_or(Vec3{})));
  const JPH::Vec3 axis = toJolt(joint.axis).Normalized();
  const float least = narrow(joint.minAngle.value_or(-JPH::JPH_PI));
  const float most = narrow(joint.maxAngle.value_or(JPH::JPH_PI));
  if (joint.kind == JointKind::Hinge) {
    auto* hinge = new JPH::HingeConstraintSettings;
    hinge->mPoint1 = hinge->mPoint2 = anchor;
    hinge->mHingeAxis1 = hinge->mHingeAxis2 = axis;
    hinge->mNormalAxis1 = hinge->mNormalAxis2 = axis.GetNormalizedPerpendicular();
    hinge->mLimitsMin = least;
    hinge->mLimitsMax = most;
    return hinge;
  }
  auto* ball = new JPH::SwingTwistConstraintSettings;
  ball->mPosition1 = ball->mPosition2 = anchor;
  ball->mTwistAxis1 = ball->mTwistAxis2 = axis;
  ball->mPlaneAxis1 = ball->mPlaneAxis2 = axis.GetNormalizedPerpendicular();
  ball->mNormalHalfConeAngle = narrow(joint.coneAngle.value_or(JPH::JPH_PI));
  ball->mPlaneHalfConeAngle = ball->mNormalHalfConeAngle;
  ball->mTwistMinAngle = least;
  ball->mTwistMaxAngle = most;
  return ball;
}

class JoltSolids final : public SolidEngine {
 public:
  JoltSolids(const SolidScene& scene, std::size_t threads)
      : world_(scene.solids.size() + scene.slabs.size(), SolidScene::kGravityY, threads),
        shapes_(shapesOf(scene, JPH::cDefaultConvexRadius)) {
    for (std::size_t root = 0; root < scene.solids.size(); root = solids_.size()) {
      std::size_t end = root + 1;
      while (end < scene.solids.size() && scene.solids[end].parent) ++end;
      if (end > root + 1) {
        createRagdoll(scene, root, end);
      } else {
        JPH::BodyCreationSettings body;
        describe(scene.solids[root], body);
        solids_.push_back(&world_.create(body));
      }
    }
    for (const auto& [center, halfExtents] : scene.slabs) {
      world_.createStatic(new JPH::BoxShape(toJolt(halfExtents)), center, SolidScene::kFriction);
    }
    world_.addCreatedBodies();
  }

  void step() override { world_.step(SolidScene::kDt); }

  Pose pose(std::size_t solid) const override {
    const JPH::Quat q = solids_[solid]->GetRotation();
    return {fromJolt(solids_[solid]->GetPosition()), {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}};
  }

 private:
  void describe(const SolidScene::Solid& solid, JPH::BodyCreationSettings& body) const {
    body.SetShape(shapes_[solid.form]);
    body.mPosition = JPH::RVec3(toJolt(solid.start.position));
    body.mRotation = toJolt(solid.start.rotation);
    body.mMotionType = JPH::EMotionType::Dynamic;
    body.mObjectLayer = JoltWorld::kMoving;
    body.mFriction = SolidScene::kFriction;
    body.mLinearDamping = 0;
    body.mAngularDamping = 0;
    body.mAllowSleeping = false;
  }

  void createRagdoll(const SolidScene& scene, std::size_t root, std::size_t end) {
    const JPH::Ref<JPH::RagdollSettings> ragdoll = new JPH::RagdollSettings;
    ragdoll->mSkeleton = new JPH::Skeleton;
    ragdoll->mParts.resize(end - root);
    for (std::size_t i = root; i < end; ++i) {
      const SolidScene::Solid& bone = scene.solids[i];
      ragdoll->mSkeleton->AddJoint(std::to_string(i),
                                   bone.parent ? static_cast<int>(*bone.parent - root) : -1);
      describe(bone, ragdoll->mParts[i - root]);
      if (bone.parent) ragdoll->mParts[i - root].mToParent = constraintOf(bone.joint);
    }
    ragdoll->Stabilize();
    ragdoll->CalculateConstraintPriorities();
    ragdoll->DisableParentChildCollisions();
    for (const JPH::Body* bone : world_.add(*ragdoll)) solids_.push_back(bone);
  }

  JoltWorld world_;
  std::vector<JPH::ShapeRefC> shapes_;
  std::vector<const JPH::Body*> solids_;
};

struct PlacedShape {
  PlacedShape(const JPH::ShapeRefC& placed, const Pose& pose)
      : shape(placed),
        frame(JPH::Mat44::sRotationTranslation(toJolt(pose.rotation), toJolt(pose.position))
                  .PreTranslated(placed->GetCenterOfMass())),
        bounds(placed->GetWorldSpaceBounds(frame, JPH::Vec3::sOne())) {}

  JPH::ShapeRefC shape;
  JPH::Mat44 frame;  ///< Of its centre of mass.
  JPH::AABox bounds;
};

/// The least that their boxes overlap along one of A's axes. The shapes overlap by no more.
float overlapAlongAxesOf(const PlacedShape& a, const PlacedShape& b) {
  const JPH::AABox own = a.shape->GetLocalBounds();
  const JPH::AABox other =
      b.shape->GetLocalBounds().Transformed(a.frame.InversedRotationTranslation() * b.frame);
  return JPH::Vec3::sMin(own.mMax - other.mMin, other.mMax - own.mMin).ReduceMin();
}

/// Negative or 0 if they are apart.
double overlapOf(const PlacedShape& a, const PlacedShape& b) {
  if (!a.bounds.Overlaps(b.bounds)) return 0;
  JPH::ClosestHitCollisionCollector<JPH::CollideShapeCollector> deepest;
  JPH::CollisionDispatch::sCollideShapeVsShape(a.shape, b.shape, JPH::Vec3::sOne(),
                                               JPH::Vec3::sOne(), a.frame, b.frame, {}, {}, {},
                                               deepest);
  if (!deepest.HadHit()) return 0;
  // Between boxes that just touch and are exactly aligned, EPA may give a whole width.
  return std::min(
      {deepest.mHit.mPenetrationDepth, overlapAlongAxesOf(a, b), overlapAlongAxesOf(b, a)});
}

}  // namespace

std::unique_ptr<SolidEngine> makeJoltSolids(const SolidScene& scene, std::size_t threads) {
  return std::make_unique<JoltSolids>(scene, threads);
}

std::vector<double> deepestOverlaps(const SolidScene& scene, const std::vector<Pose>& poses) {
  const JoltLibrary library;
  const std::vector<JPH::ShapeRefC> shapes = shapesOf(scene, 0);
  std::vector<PlacedShape> placed;
  placed.reserve(poses.size() + scene.slabs.size());
  for (std::size_t i = 0; i < poses.size(); ++i) {
    placed.emplace_back(shapes[scene.solids[i].form], poses[i]);
  }
  for (const auto& [center, halfExtents] : scene.slabs) {
    placed.emplace_back(shapeOf({{Box{halfExtents}}}, 0), Pose{center});
  }

  std::vector<double> deepest(placed.size());
  for (std::size_t a = 0; a < poses.size(); ++a) {
    for (std::size_t b = a + 1; b < placed.size(); ++b) {
      if (b < poses.size() && scene.solids[b].parent == a) continue;
      const double overlap = overlapOf(placed[a], placed[b]);
      deepest[a] = std::max(deepest[a], overlap);
      deepest[b] = std::max(deepest[b], overlap);
    }
  }
  deepest.resize(poses.size());
  return deepest;
}

}  // namespace fieldstep::bench
