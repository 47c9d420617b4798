#include "layouts/src/checks.h"

#include "layouts/src/ball.h"
#include "layouts/src/body_attributes.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {
namespace {

template <class Array>
void checkLength(const char* name, const Array& array, std::size_t count) {
  if (array.empty()) return;
  if (array.data() == nullptr) throw ParameterError(name, "is a null pointer");
  if (array.size() != count) {
    throw ParameterError(name, "has " + std::to_string(array.size()) +
                                   " items, but positions has " + std::to_string(count));
  }
}

}  // namespace

ParameterError::ParameterError(const char* name, const std::string& problem)
    : Error(ErrorCode::InvalidArgument, name + (' ' + problem)), name_(name) {}

void refuse(const char* name, const char* rule, double value) {
  throw ParameterError(name, std::string("must be ") + rule + ", but is " + toText(value));
}

void refuse(const char* name, const char* rule, Vec3 value) {
  throw ParameterError(name, std::string("must be ") + rule + ", but is " + toText(value));
}

void refuse(const char* name, const char* rule, Quat value) {
  throw ParameterError(name, std::string("must be ") + rule + ", but is " + toText(value));
}

void requireOneEach(const char* name, std::size_t count, std::size_t bodies) {
  if (count == bodies) return;
  throw ParameterError(name, "has room for " + std::to_string(count) + ", but there are " +
                                 std::to_string(bodies) + " bodies");
}

void checkBodyType(BodyType type) {
  checkEnum("type", type, BodyType::KinematicVelocity,
            "Static, Dynamic, KinematicPosition or KinematicVelocity", BodyType::Static);
}

void checkIndex(const char* name, std::size_t index, std::size_t count) {
  if (index < count) return;
  throw ParameterError(
      name, "must be less than " + std::to_string(count) + ", but is " + std::to_string(index));
}

void requirePositive(const char* name, double value) {
  requireFinite(name, value);
  if (value <= 0) refuse(name, "greater than 0", value);
}

void requireNonNegative(const char* name, double value) {
  requireFinite(name, value);
  if (value < 0) refuse(name, "0 or more", value);
}

void checkVelocity(const char* name, BodyType type, Vec3 velocity) {
  requireFinite(name, velocity);
  if (type == BodyType::Static && velocity != Vec3{}) {
    refuse(name, "zero for a static body", velocity);
  }
}

void checkMass(double mass) {
  requirePositive("mass", mass);
  if (mass <= kLeastInvertible) refuse("mass", "large enough to have a finite inverse", mass);
}

void checkRadius(double radius) {
  requireNonNegative("radius", radius);
  // Contacts compare squared lengths, which must neither overflow nor underflow.
  if (radius != 0 && (radius < 1e-100 || radius > 1e100)) {
    refuse("radius", "0, or from 1e-100 to 1e100", radius);
  }
}

void checkBody(const BodyDef& body) {
  requireFinite("position", body.position);
  requireFinite("velocity", body.velocity);
  checkAttributes(body);
  checkContact(body.contact);
  checkCcd(body.ccd);
}

Vec3 checkedSum(const char* name, Vec3 total, Vec3 load) {
  requireFinite(name, load);
  if (!isFinite(total + load)) refuse(name, "small enough to keep the queued total finite", load);
  return total + load;
}

void checkLengths(const BodyArrays& arrays) {
  const std::size_t count = arrays.positions.size();
  checkLength("positions", arrays.positions, count);
  checkLength("velocities", arrays.velocities, count);
  forEachAttributeOf<BodyDef>(
      [&]<class A>(A) { checkLength(A::kArrayName, A::arrayOf(arrays), count); });
  checkLength("attributes", arrays.attributes, arrays.attributes.size());
  for (const auto& [name, values] : arrays.attributes) {
    if (values.size() == count && (count == 0 || values.data() != nullptr)) continue;
    throw ParameterError("attributes", "has " + std::to_string(values.size()) + " values of " +
                                           quote(name) + ", but there are " +
                                           std::to_string(count) + " bodies");
  }
}

void checkOutput(const char* name, Vec3View output, std::span<const double> input) {
  checkLength(name, output, output.size());
  if (overlap(numbersOf(output), input)) throw ParameterError(name, "overlaps an input array");
}

BodyDef bodyAt(const BodyArrays& arrays, std::size_t index, const BodyDef& shared) {
  BodyDef body = withAttributesAt(arrays, index, shared);
  body.position = arrays.positions[index];
  if (!arrays.velocities.empty()) body.velocity = arrays.velocities[index];
  return body;
}

}  // namespace fieldstep::detail
