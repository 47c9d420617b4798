#include "kernel/src/host/host_rows.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "fields/src/field_op.h"
#include "geometry/src/bounds.h"
#include "layouts/src/ball.h"
#include "layouts/src/checks.h"
#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(HostKernels, kHostKernels)

namespace {

constexpr double kAtRest[3] = {};

/// The bytes that an array covers.
struct Footprint {
  const char* name = nullptr;
  std::uintptr_t first = 0;
  std::size_t stride = 0;
  std::size_t size = 0;    // Of one row.
  std::size_t extent = 0;  // From the first byte to past the last.
  bool isWritten = false;
  const char* axis = "";  // Follows the name in messages.
};

/// Exact for members of one array of structs, and otherwise errs toward true.
bool mayShareBytes(const Footprint& a, const Footprint& b) {
  if (a.first >= b.first + b.extent || b.first >= a.first + a.extent) return false;
  const std::size_t period = std::gcd(a.stride, b.stride);
  const std::size_t fromAToB = (b.first % period + period - a.first % period) % period;
  return fromAToB < a.size || period - fromAToB < b.size;
}

std::size_t rowSizeOf(const HostArray& array, std::size_t numbers) {
  return (array.isPerAxis() ? 1 : numbers) * (array.type() == NumberType::Binary64 ? 8 : 4);
}

std::size_t strideOf(const HostArray& array, std::size_t rowSize) {
  return array.stride() == 0 ? rowSize : array.stride();
}

bool areSameVectors(const HostArray& a, const HostArray& b) {
  const std::size_t size = rowSizeOf(a, 3);
  return a.data() == b.data() && a.y() == b.y() && a.z() == b.z() && a.type() == b.type() &&
         strideOf(a, size) == strideOf(b, size);
}

bool isAbsent(const HostArray& array) {
  return array.data() == nullptr && array.y() == nullptr && array.z() == nullptr;
}

std::byte* bytesAt(const void* data) { return static_cast<std::byte*>(const_cast<void*>(data)); }

class ArrayChecker {
 public:
  enum class Holds { Vectors, Numbers, Groups };
  enum class Use { Optional, Required, Written };

  explicit ArrayChecker(const HostBodies& bodies)
      : count_(bodies.count),
        indices_(bodies.indices ? bodies.indices->data() : nullptr),
        picked_(bodies.indices ? bodies.indices->size() : bodies.count) {
    if (indices_ == nullptr || bodies.indices->empty()) return;
    add({"indices", reinterpret_cast<std::uintptr_t>(indices_), sizeof(std::uint32_t),
         sizeof(std::uint32_t), bodies.indices->size_bytes()});
  }

  HostColumn column(const char* name, const HostArray& array, Holds holds, Use use) {
    if (count_ == 0 || (isAbsent(array) && use == Use::Optional)) return {};
    if (isAbsent(array)) throw ParameterError(name, "is a null pointer");
    if (array.isPerAxis() && holds != Holds::Vectors)
      throw ParameterError(name, "has an array for each axis, but holds no vectors");
    if (use == Use::Written && !array.writable())
      throw ParameterError(name, "is read-only, but would be written");
    if ((array.type() == NumberType::Uint32) != (holds == Holds::Groups)) {
      throw ParameterError(name, holds == Holds::Groups
                                     ? "must be of 32-bit unsigned integers"
                                     : "must be of binary64 or binary32 numbers");
    }
    const std::size_t size = rowSizeOf(array, holds == Holds::Vectors ? 3 : 1);
    const std::size_t stride = strideOf(array, size);
    if (stride > PTRDIFF_MAX)
      throw ParameterError(name, "has a negative stride, but its rows must rise in memory");
    if (stride < size) {
      throw ParameterError(name, "has a stride of " + std::to_string(stride) +
                                     " bytes, but each row takes " + std::to_string(size));
    }
    const auto cover = [&](const void* data, const char* axis) {
      if (data == nullptr) throw ParameterError(name, axis + std::string("is a null pointer"));
      const auto first = reinterpret_cast<std::uintptr_t>(data);
      if (count_ > (PTRDIFF_MAX - first % PTRDIFF_MAX) / stride) {
        throw ParameterError(name, "would not fit in memory, with " + std::to_string(count_) +
                                       " rows that are " + std::to_string(stride) + " bytes apart");
      }
      add({name, first, stride, size, (count_ - 1) * stride + size, use == Use::Written, axis});
      return bytesAt(data);
    };
    HostColumn column{cover(array.data(), array.isPerAxis() ? "(x) " : ""), stride,
                      array.type() == NumberType::Binary32, indices_, picked_};
    if (!array.isPerAxis()) return column;
    column.y = cover(array.y(), "(y) ");
    column.z = cover(array.z(), "(z) ");
    // Axes that lie side by side are quicker to move together.
    if (column.y == column.first + size && column.z == column.y + size)
      column.y = column.z = nullptr;
    return column;
  }

 private:
  void add(const Footprint& next) {
    for (const Footprint& other : std::span(footprints_).first(used_)) {
      if ((next.isWritten || other.isWritten) && mayShareBytes(next, other)) {
        throw ParameterError(next.name, next.axis + std::string("overlaps ") + other.name);
      }
    }
    footprints_[used_++] = next;
  }

  std::size_t count_;
  const std::uint32_t* indices_;
  std::size_t picked_;
  std::array<Footprint, 5 * 3 + 6> footprints_;  // A step's vectors by axis, and its other arrays.
  std::size_t used_ = 0;
};

void checkIndices(std::span<const std::uint32_t> indices, std::size_t count,
                  std::vector<std::uint64_t>& seen) {
  if (indices.empty()) return;
  if (indices.data() == nullptr) throw ParameterError("indices", "is a null pointer");
  std::uint32_t falls = 0;
  std::uint32_t bound = indices[0];  // No row is higher. Unlike a maximum, this vectorises.
  for (std::size_t at = 1; at < indices.size(); ++at) {
    falls |= indices[at] <= indices[at - 1] ? 1 : 0;
    bound |= indices[at];
  }
  if (falls == 0 && indices.back() < count) return;

  seen.assign(std::min<std::size_t>(bound, count) / 64 + 1, 0);
  for (const std::uint32_t row : indices) {
    if (row >= count) {
      throw ParameterError("indices", "has row " + std::to_string(row) + ", but there are " +
                                          std::to_string(count) + " rows");
    }
    const std::uint64_t bit = std::uint64_t{1} << row % 64;
    if ((seen[row / 64] & bit) != 0)
      throw ParameterError("indices", "has row " + std::to_string(row) + " twice");
    seen[row / 64] |= bit;
  }
}

struct NumberRule {
  const char* one;
  const char* many;
  const char* text;
  double floor;  // As HostKernels::survey takes it.

  bool admits(double value) const { return value == 0 || (value > floor && isFinite(value)); }
};

constexpr NumberRule kMassRule{"mass", "masses", "0, or positive with a finite inverse",
                               kLeastInvertible};
constexpr NumberRule kDampingRule{"linearDamping", "linearDampings", "finite and >= 0", 0};
constexpr NumberRule kRadiusRule{"radius", "radii", "finite and >= 0", 0};
constexpr NumberRule kScaleRule{"gravityScale", "gravityScales", "finite", -kInfinity};

/// Up to kTileRows numbers of a column, in whole registers: in place, or else copied to `room`.
const double* tileOfNumbers(const HostColumn& column, std::size_t first, std::size_t count,
                            double* room) {
  if (count == kTileRows && isPacked(column, 1))
    return reinterpret_cast<const double*>(column.first) + first;
  activeHostKernels().readNumbers(column, first, count, room);
  std::fill(room + count, room + kTileRows, room[count - 1]);
  return room;
}

NumberSurvey checkValues(const HostAttribute& attribute, std::size_t count,
                         const NumberRule& rule) {
  if (!attribute.varies()) {
    if (!rule.admits(attribute.shared)) refuse(rule.one, rule.text, attribute.shared);
    return {true, attribute.shared == 0, attribute.shared, attribute.shared};
  }
  const HostKernels& kernels = activeHostKernels();
  NumberSurvey all;
  alignas(64) double room[kTileRows];
  for (std::size_t first = 0; first < count; first += kTileRows) {
    const std::size_t rows = std::min(kTileRows, count - first);
    const double* values = tileOfNumbers(attribute.column, first, rows, room);
    const NumberSurvey survey = kernels.survey(values, rows, rule.floor);
    all = {true, all.hasZero || survey.hasZero, std::min(all.least, survey.least),
           std::max(all.greatest, survey.greatest)};
    if (survey.allFit) continue;
    const double* bad =
        std::find_if_not(values, values + rows, [&](double value) { return rule.admits(value); });
    throw ParameterError(rule.many,
                         std::string("must each be ") + rule.text + ", but row " +
                             std::to_string(hostRowOf(attribute.column, first + (bad - values))) +
                             " has " + toText(*bad));
  }
  return all;
}

}  // namespace

void readInput(const HostRows& rows, const HostInput& input, double* values) {
  const std::string name(input.name);
  const HostColumn column = ArrayChecker(*rows.given)
                                .column(name.c_str(), input.values, ArrayChecker::Holds::Numbers,
                                        ArrayChecker::Use::Required);
  checkValues({column}, rows.count, {name.c_str(), name.c_str(), "finite", -kInfinity});
  activeHostKernels().readNumbers(column, 0, rows.count, values);
}

void copyPositionsOf(const HostBodies& bodies, const HostArray& target) {
  using enum ArrayChecker::Use;
  constexpr auto kVectors = ArrayChecker::Holds::Vectors;
  ArrayChecker arrays(bodies);
  arrays.column("the world's positions", bodies.positions, kVectors, Required);
  arrays.column("the world's velocities", bodies.velocities, kVectors, Required);
  activeHostKernels().writeVectors(static_cast<const double*>(bodies.positions.data()), 0,
                                   bodies.count,
                                   arrays.column("positions", target, kVectors, Written));
}

HostRows checkedRows(const HostBodies& bodies, HostCall call, const HostArray& output,
                     std::vector<std::uint64_t>& scratch) {
  using Holds = ArrayChecker::Holds;
  using Use = ArrayChecker::Use;
  ArrayChecker arrays(bodies);
  const auto attribute = [&](const NumberRule& rule, const HostArray& array, double shared) {
    return HostAttribute{arrays.column(rule.many, array, Holds::Numbers, Use::Optional), shared};
  };
  const bool steps = call == HostCall::Step;
  HostRows rows;
  rows.count = bodies.indices ? bodies.indices->size() : bodies.count;
  rows.groups = bodies.groups;
  rows.given = &bodies;
  rows.positions = arrays.column("positions", bodies.positions, Holds::Vectors,
                                 steps ? Use::Written : Use::Required);
  rows.groupMasks = arrays.column("groupMasks", bodies.groupMasks, Holds::Groups, Use::Optional);
  if (!steps) {
    rows.output = arrays.column(call == HostCall::SumForces ? "forces" : "gravities", output,
                                Holds::Vectors, Use::Written);
  }
  if (call != HostCall::GravityAt) {
    rows.velocities = arrays.column("velocities", bodies.velocities, Holds::Vectors,
                                    steps ? Use::Written : Use::Optional);
    if (rows.velocities.first == nullptr) rows.velocities = {bytesAt(kAtRest)};
    const HostArray& own = bodies.forces;
    const bool addsToOwn = !isAbsent(own) && areSameVectors(own, output);
    rows.forces = addsToOwn ? rows.output
                            : arrays.column(steps ? "forces" : "the bodies' own forces", own,
                                            Holds::Vectors, Use::Optional);
    rows.mass = attribute(kMassRule, bodies.masses, bodies.mass);
    rows.radius = attribute(kRadiusRule, bodies.radii, bodies.radius);
  }
  if (steps) {
    rows.linearDamping = attribute(kDampingRule, bodies.linearDampings, bodies.linearDamping);
    rows.gravityScale = attribute(kScaleRule, bodies.gravityScales, bodies.gravityScale);
  }
  if (steps && !isAbsent(bodies.renderPositions)) {
    if (bodies.renderPositions.type() != NumberType::Binary32)
      throw ParameterError("renderPositions", "must be of binary32 numbers");
    rows.renderPositions =
        arrays.column("renderPositions", bodies.renderPositions, Holds::Vectors, Use::Written);
  }
  if (steps && !isAbsent(bodies.impulses))
    rows.impulses = arrays.column("impulses", bodies.impulses, Holds::Vectors, Use::Written);
  if (steps && bodies.colliders != nullptr) {
    checkContact(bodies.contact);
    if (bodies.contact.sensor) throw ParameterError("contact", "cannot be a sensor's");
    if (isAbsent(bodies.radii) && bodies.radius == 0 && bodies.count != 0)
      throw ParameterError("radius", "is 0, so the bodies would pass through the colliders");
  }

  if (bodies.indices) checkIndices(*bodies.indices, bodies.count, scratch);
  const NumberSurvey masses = checkValues(rows.mass, rows.count, kMassRule);
  rows.mayHaveMassless = masses.hasZero;
  rows.lightestMass = masses.least;
  rows.heaviestMass = masses.greatest;
  rows.greatestDamping = checkValues(rows.linearDamping, rows.count, kDampingRule).greatest;
  rows.greatestRadius = checkValues(rows.radius, rows.count, kRadiusRule).greatest;
  checkValues(rows.gravityScale, rows.count, kScaleRule);
  return rows;
}

}  // namespace fieldstep::detail
