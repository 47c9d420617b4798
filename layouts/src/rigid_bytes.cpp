// How rigid rows are stored. docs/snapshots.md gives the layout, which is frozen.

#include "layouts/src/body_arena.h"
#include "layouts/src/bytes.h"
#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

template <class Stream, class Row>
void streamRow(Stream& stream, Row& row) {
  auto& mode = row.mode;
  stream(mode.type, mode.asleep, mode.reportedAsleep, mode.hasTarget, row.rotation, row.spin,
         row.center, row.inertia.moments, row.inertia.axes, row.damping, row.restTime,
         row.queuedTorque);
  if (mode.hasTarget) stream(row.target);
}

void requireUnit(Quat rotation) {
  const Vec3 change = xyzOf(unitRotation("rotation", rotation)) - xyzOf(rotation);
  const double w = unitRotation("rotation", rotation).w - rotation.w;
  requireIntact(dot(change, change) + w * w < 1e-24, "rotations");
}

/// A failed world's rotation and spin may not be finite, so the caller checks those.
void checkRow(const RigidRow& row) {
  const RigidMode& mode = row.mode;
  checkBodyType(mode.type);
  requireIntact((!mode.asleep || mode.type == BodyType::Dynamic) &&
                    (!mode.hasTarget || mode.type == BodyType::KinematicPosition),
                "body types");
  if (isFinite(row.rotation)) requireUnit(row.rotation);
  requireUnit(row.inertia.axes);
  requireUnit(row.target.rotation);
  for (const double moment :
       {row.inertia.moments.x, row.inertia.moments.y, row.inertia.moments.z}) {
    requireIntact(moment == 0 || (moment > kLeastInvertible && isFinite(moment)), "inertia");
  }
  requireFinite("centerOfMass", row.center);
  requireNonNegative("angularDamping", row.damping);
  requireNonNegative("sleep timer", row.restTime);
  requireFinite("torque", row.queuedTorque);
  requireFinite("target", row.target.position);
}

}  // namespace

void BodyArena::writeRigid(ByteWriter& out) const {
  out(std::uint64_t{rigid().size()});
  for (std::size_t at = 0; at < rigid().size(); ++at) {
    const RigidRow row = rigid().at(at);
    out(rigid().bodyRows[at]);
    streamRow(out, row);
  }
}

void BodyArena::readRigid(ByteReader& in) {
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    const auto bodyRow = in.read<std::uint32_t>();
    RigidRow row;
    streamRow(in, row);
    checkRow(row);
    requireIntact(bodyRow < size() && !isRigid(bodyRow) &&
                      (bodyRow < awakeCount_) == row.mode.isAwakeDynamic(),
                  "rigid bodies");
    editRigid().admitOneMore(row);
    rigidRows_.separate(size(), capacity_);
    makeRigid(bodyRow, row);
  }
}

}  // namespace fieldstep::detail
