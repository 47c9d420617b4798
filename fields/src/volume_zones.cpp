#include "fields/src/volume_zones.h"

#include <bit>
#include <cmath>
#include <span>

namespace fieldstep::detail {
namespace {

// As in ZoneCosts, where a pass that finds no body costs 1.
constexpr double kVolumeCandidateCost = 16;
constexpr double kVolumeEntryCost = 32;
/// The samplings of a body that a grid is taken to serve. Its volumes may move in the next step.
constexpr double kSamplingsPerGrid = 4;

Zone zoneOfVolume(const Volume& volume) {
  const bool isRound = volume.shape == VolumeShape::Sphere;
  const Vec3 half = isRound ? Vec3{volume.radius, volume.radius, volume.radius} : volume.extents;
  const auto [x, y, z] = volume.center;
  const double farthest = std::max({std::fabs(x), std::fabs(y), std::fabs(z)});
  return {widened({volume.center - half, volume.center + half},
                  roundingMargin(farthest + (half.x + half.y + half.z))),
          isRound};
}

double bulkOf(const Volume& volume) {
  const auto [x, y, z] = volume.extents;
  return volume.shape == VolumeShape::Sphere ? volume.radius * volume.radius * volume.radius
                                             : x * y * z;
}

/// Only a pass that adds one term to a sum can be left out.
Zone zoneOfPass(const FieldPass& pass, bool cullsImpure) {
  const FieldOp& op = *pass.op;
  if ((pass.work & (kResumes | kCarries)) != kResumes || op.volumeCount == 0) return {};
  if (op.formula.kind == kPrecomputedKind && !cullsImpure) return {};
  return zoneOfVolume(*std::ranges::min_element(std::span(op.volumes, op.volumeCount), {}, bulkOf));
}

}  // namespace

bool VolumeZones::reserve(std::size_t passes, std::size_t withVolumes) {
  if (static_cast<double>(withVolumes) <= kVolumeCandidateCost || passes <= room_) return false;
  auto larger = std::make_unique<ZoneGrid>();
  larger->reserve(passes);
  grid_ = std::move(larger);
  room_ = passes;
  return true;
}

void VolumeZones::cull(FieldProgram& program, std::size_t bodies, bool cullsImpure) {
  const auto passes = static_cast<std::size_t>(program.passesEnd - program.passes);
  if (passes > room_) return;
  // Rounded, so that a few more bodies leave the grid as it is.
  const double samplings = kSamplingsPerGrid * static_cast<double>(std::bit_ceil(bodies));
  program.zones = grid_->update(
      passes - 1, {kVolumeCandidateCost, kVolumeEntryCost / samplings},
      [&](std::size_t pass) { return zoneOfPass(program.passes[pass], cullsImpure); });
}

}  // namespace fieldstep::detail
