#include "kernel/src/soft/soft_loads.h"

#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// Against a rigid skin, pressure pushes no harder than would move a particle by this share of the
/// spacing in a substep. The skin then only goes taut.
constexpr double kMostStretching = 0.003;
/// s, in which a mesh swells or shrinks by its own size at most
constexpr double kSecondsToSwell = 0.5;

/// One corner's third of the air's force on a triangle, and of a bound on its damping rate. `area`
/// is along the normal, and `flow` is the air's velocity relative to the triangle.
VectorAndNumber airLoadOnCorner(const SoftProperties& own, Vec3 area, Vec3 flow) {
  const double size = lengthOf(area);
  const double speed = lengthOf(flow);
  if (!(size * speed > 0)) return {};
  const double facing = dot(area, flow);
  const Vec3 drag = flow * std::abs(facing);
  const Vec3 lift = (area * speed - flow * (facing / speed)) * (facing / size);
  const double share = own.airDensity / 6;
  return {(drag * own.drag + lift * own.lift) * share,
          std::max(own.drag, own.lift) * (size * speed) * share};
}

}  // namespace

void catchAir(const AwakeBody& body, const BodyArena& bodies, const Air& air, double h,
              std::vector<VectorAndNumber>& scratch, const Workers& workers) {
  const SoftTopology& shape = *body.shape;
  const SoftNodes& nodes = body.nodes;
  scratch.resize(shape.triangles.size());
  workers.forEach(scratch.size(), 20, [&](std::size_t index) {
    const auto [a, b, c] = shape.triangles[index];
    const auto velocity = [&](std::uint32_t corner) {
      return nodes.velocity(corner) + nodes.vector(kKick, corner);
    };
    const Vec3 corner = nodes.position(a);
    const Vec3 toB = nodes.position(b) - corner;
    const Vec3 toC = nodes.position(c) - corner;
    const std::size_t row = body.rows[a];
    const SampledBody middle{corner + (toB + toC) * (1.0 / 3),
                             (velocity(a) + velocity(b) + velocity(c)) * (1.0 / 3),
                             {},
                             bodies.masses()[row],
                             bodies.groups()[row],
                             &bodies,
                             row};
    const Vec3 flow = air.at(middle) - middle.velocity;
    const Vec3 area = body.tears.isTorn(shape.triangles[index]) ? Vec3{} : cross(toB, toC) * 0.5;
    scratch[index] = airLoadOnCorner(shape.properties, area, flow);
  });
  workers.forEach(body.size(), 10, [&](std::size_t index) {
    VectorAndNumber load;
    for (const std::uint32_t triangle : shape.trianglesAt[index]) {
      load.vector += scratch[triangle].vector;
      load.number += scratch[triangle].number;
    }
    // Limit the gain, so that even a very light particle never overtakes the air.
    const double response = nodes.inverseMass(index) * h;
    const Vec3 gain = load.vector * (response / std::max(1.0, 2 * load.number * response));
    nodes.add(kKick, index, gain);
  });
}

void keepVolume(const AwakeBody& body, double h, double longestSubstep,
                std::vector<VectorAndNumber>& scratch) {
  const SoftTopology& shape = *body.shape;
  const SoftNodes& nodes = body.nodes;
  const auto start = [&](std::uint32_t node) {
    return nodes.position(node) - nodes.velocity(node) * h;
  };
  const double outward = shape.restVolume6 > 0 ? 1 : -1;
  scratch.assign(body.size(), {});
  for (const auto& [a, b, c] : shape.triangles) {
    const Vec3 area2 = cross(start(b) - start(a), start(c) - start(a)) * outward;
    for (const std::uint32_t node : {a, b, c}) scratch[node].vector += area2;
  }
  double yielding = 0;
  double area6 = 0;
  double squaredResponse = 0;  // Of the node that a pressure moves most.
  for (std::size_t node = 0; node < scratch.size(); ++node) {
    const double squared = dot(scratch[node].vector, scratch[node].vector);
    yielding += nodes.inverseMass(node) * squared;
    area6 += std::sqrt(squared);
    squaredResponse =
        std::max(squaredResponse, nodes.inverseMass(node) * nodes.inverseMass(node) * squared);
  }

  const double before = enclosedVolume6(shape.triangles, start) * outward;
  const double after =
      enclosedVolume6(shape.triangles, [&](std::uint32_t node) { return nodes.position(node); }) *
      outward;
  const double softness = shape.properties.volumeCompliance * kVolume6Squared / (h * h);
  const auto inflationTo = [&](double goal) {
    return (goal * outward - after) / (yielding + softness);
  };
  const double swelling = area6 * shape.size * h / kSecondsToSwell;
  double inflation = inflationTo(shape.blownVolume6);
  inflation = std::clamp(inflation, std::min((before - swelling - after) / yielding, 0.0),
                         std::max((before + swelling - after) / yielding, 0.0));
  if (shape.groups[kStretch].stiffness == kInfinity) {
    const double share = h / longestSubstep;
    const double taut =
        kMostStretching * shape.meanSpacing * share * share / std::sqrt(squaredResponse);
    inflation = std::min(inflation, std::max(inflationTo(shape.restVolume6), 0.0) + taut);
  }
  if (!std::isfinite(inflation)) return;
  for (std::size_t node = 0; node < scratch.size(); ++node)
    nodes.strike(node, scratch[node].vector * (inflation / h), h);
}

}  // namespace fieldstep::detail
