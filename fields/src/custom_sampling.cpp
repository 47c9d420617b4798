#include "fields/src/custom_sampling.h"

#include <algorithm>

#include "fields/src/simd/volumes.h"
#include "fieldstep/custom_field.h"

namespace fieldstep {

void CustomField::sampleAll(const double* positions, const double* velocities, std::size_t count,
                            double time, double* out) const {
  detail::addSamples([this](Vec3 p, Vec3 v, double t) { return sample(p, v, t); },
                     {positions, count}, {velocities, count}, time, {out, count});
}

void CustomField::sampleBodies(const FieldBodies& bodies, double time, double* out) const {
  sampleAll(bodies.positions, bodies.velocities, bodies.count, time, out);
}

Vec3 CustomField::sampleTorque(Vec3 /*position*/, Vec3 /*velocity*/, Vec3 /*angularVelocity*/,
                               double /*time*/) const {
  return {};
}

namespace detail {
namespace {

bool insideVolumes(const FieldOp& op, Vec3 position) {
  return std::none_of(op.volumes, op.volumes + op.volumeCount, [&](const Volume& volume) {
    return scalar::isOutside(scalar::depthIn(volume, scalar::spread(position)));
  });
}

bool reaches(const FieldOp& op, const SampledBodies& bodies, std::size_t row) {
  if (op.masked && (bodies.groups[row] & op.groups) == 0) return false;
  return insideVolumes(op, Vec3View(bodies.positions, bodies.count)[row]);
}

Vec3 weighted(const FieldOp& op, Vec3 position, Vec3 value) {
  if (op.volumeCount == 0) return value;
  const auto [x, y, z] =
      scalar::confine(op, scalar::spread(position), [&] { return scalar::spread(value); });
  return {x, y, z};
}

}  // namespace

Vec3 sampleCustomOnce(const FieldOp& op, Vec3 position, Vec3 velocity, std::uint64_t id,
                      double time) {
  if (!insideVolumes(op, position)) return {};
  if (!op.readsIds) return weighted(op, position, op.custom->sample(position, velocity, time));
  Vec3 value;
  op.custom->sampleBodies({&position.x, &velocity.x, &id, 1}, time, &value.x);
  return weighted(op, position, value);
}

bool needsGather(const FieldOp& op, const std::uint32_t* order) {
  return op.masked || op.volumeCount != 0 || op.readsIds || order != nullptr;
}

void sampleCustom(const FieldOp& op, const SampledBodies& bodies, const std::uint32_t* order,
                  double time, const GatherScratch& scratch, double* values) {
  std::fill_n(values, 3 * bodies.count, 0.0);
  if (!needsGather(op, order)) {
    return op.custom->sampleAll(bodies.positions, bodies.velocities, bodies.count, time, values);
  }
  sampleCustomAmong(op, bodies, order, bodies.count, time, scratch, values);
}

void sampleCustomAmong(const FieldOp& op, const SampledBodies& bodies, const std::uint32_t* order,
                       std::size_t candidates, double time, const GatherScratch& scratch,
                       double* values) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < candidates; ++i) {
    const std::size_t row = order != nullptr ? order[i] : i;
    if (!reaches(op, bodies, row)) continue;
    std::copy_n(bodies.positions + 3 * row, 3, scratch.positions + 3 * count);
    std::copy_n(bodies.velocities + 3 * row, 3, scratch.velocities + 3 * count);
    if (op.readsIds)
      scratch.ids[count] = bodies.ids != nullptr ? bodies.ids[row] : bodies.rowsBefore + row;
    scratch.rows[count++] = static_cast<std::uint32_t>(row);
  }
  if (count == 0) return;

  std::fill_n(scratch.values, 3 * count, 0.0);
  if (op.readsIds) {
    op.custom->sampleBodies({scratch.positions, scratch.velocities, scratch.ids, count}, time,
                            scratch.values);
  } else {
    op.custom->sampleAll(scratch.positions, scratch.velocities, count, time, scratch.values);
  }
  const Vec3View positions(scratch.positions, count);
  const Vec3View sampled(scratch.values, count);
  const MutableVec3View out(values, bodies.count);
  for (std::size_t i = 0; i < count; ++i) {
    out.set(scratch.rows[i], weighted(op, positions[i], sampled[i]));
  }
}

void sampleCustomTile(const FieldOp& op, const SampledBodies& bodies, double time, double* values) {
  std::uint32_t rows[kTileRows];
  std::uint64_t ids[kTileRows];
  double positions[3 * kTileRows];
  double velocities[3 * kTileRows];
  double sampled[3 * kTileRows];
  sampleCustom(op, bodies, nullptr, time, {rows, positions, velocities, sampled, ids}, values);
}

}  // namespace detail
}  // namespace fieldstep
