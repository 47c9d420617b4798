#pragma once

// Calls users' fields for just the bodies that their op reaches, and applies its volumes.

#include "fields/src/field_op.h"

namespace fieldstep::detail {

Vec3 sampleCustomOnce(const FieldOp& op, Vec3 position, Vec3 velocity, std::uint64_t id,
                      double time);

/// Room for the bodies that a field is shown, when those are not simply all rows in order.
struct GatherScratch {
  std::uint32_t* rows = nullptr;
  double* positions = nullptr;
  double* velocities = nullptr;
  double* values = nullptr;
  std::uint64_t* ids = nullptr;
};

/// Whether sampleCustom needs its scratch.
bool needsGather(const FieldOp& op, const std::uint32_t* order);

/// Writes each row's value, in one call of the field. `order` lists the rows in the order in which
/// the field sees them, or is null for row order.
void sampleCustom(const FieldOp& op, const SampledBodies& bodies, const std::uint32_t* order,
                  double time, const GatherScratch& scratch, double* values);

/// Writes the values of only those rows, among the first `candidates` of `order`, that the op
/// reaches.
void sampleCustomAmong(const FieldOp& op, const SampledBodies& bodies, const std::uint32_t* order,
                       std::size_t candidates, double time, const GatherScratch& scratch,
                       double* values);

/// As sampleCustom, for at most kTileRows bodies, in row order.
void sampleCustomTile(const FieldOp& op, const SampledBodies& bodies, double time, double* values);

}  // namespace fieldstep::detail
