#include "kernel/src/soft/soft_nodes.h"

#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// Beyond a mesh's rest volume, pressure moves a node by at most this share of the spacing per
/// iteration. More would make a mesh with stiff links spin and thrash.
constexpr double kMostStretching = 0.003;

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

void catchAir(const SoftNodes& nodes, const SoftTopology& shape, const BodyArena& bodies,
              const Air& air, double h, std::vector<VectorAndNumber>& scratch,
              const Workers& workers) {
  scratch.resize(shape.triangles.size());
  workers.forEach(scratch.size(), 20, [&](std::size_t index) {
    const auto [a, b, c] = shape.triangles[index];
    const auto velocity = [&](std::uint32_t corner) {
      return bodies.velocities()[nodes.rows[corner]];
    };
    const Vec3 corner = nodes.position(a);
    const Vec3 toB = nodes.position(b) - corner;
    const Vec3 toC = nodes.position(c) - corner;
    const Vec3 wind =
        air.at(nodes.origin + (corner + (toB + toC) * (1.0 / 3)), bodies.groups()[nodes.rows[a]]);
    const Vec3 flow = wind - (velocity(a) + velocity(b) + velocity(c)) * (1.0 / 3);
    scratch[index] = airLoadOnCorner(shape.properties, cross(toB, toC) * 0.5, flow);
  });
  workers.forEach(nodes.rows.size(), 10, [&](std::size_t index) {
    VectorAndNumber load;
    for (const std::uint32_t triangle : shape.trianglesAt[index]) {
      load.vector += scratch[triangle].vector;
      load.number += scratch[triangle].number;
    }
    // Limit the gain, so that even a very light particle never overtakes the air.
    const double response = nodes.inverseMass(index) * h;
    const Vec3 gain = load.vector * (response / std::max(1.0, 2 * load.number * response));
    nodes.setPosition(index, nodes.position(index) + gain * h);
  });
}

void pullTethers(const SoftNodes& nodes, std::span<const Tether> tethers, const Workers& workers) {
  workers.forEach(tethers.size(), 4, [&](std::size_t index) {
    if (nodes.inverseMass(index) == 0 || tethers[index].length == kInfinity) return;
    const auto [anchor, length] = tethers[index];
    const Vec3 offset = nodes.position(index) - nodes.position(anchor);
    if (dot(offset, offset) <= length * length) return;
    nodes.setPosition(index, nodes.position(index) + offset * (length / lengthOf(offset) - 1));
  });
}

double keepVolume(const SoftNodes& nodes, const SoftTopology& shape, double softness,
                  double multiplier, std::vector<VectorAndNumber>& scratch) {
  const auto position = [&](std::uint32_t index) { return nodes.position(index); };
  scratch.assign(nodes.rows.size(), {});
  for (const Triangle& corners : shape.triangles) {
    const Vec3 corner = position(corners[0]);
    const Vec3 area2 = cross(position(corners[1]) - corner, position(corners[2]) - corner);
    for (const std::uint32_t index : corners) scratch[index].vector += area2;
  }
  double yielding = softness;
  double squaredResponse = 0;  // Of the node that a step moves most.
  for (std::size_t index = 0; index < scratch.size(); ++index) {
    const double own = nodes.inverseMass(index) * dot(scratch[index].vector, scratch[index].vector);
    yielding += own;
    squaredResponse = std::max(squaredResponse, own * nodes.inverseMass(index));
  }
  const double outward = shape.restVolume6 > 0 ? 1 : -1;
  const double volume6 = enclosedVolume6(shape.triangles, position) + softness * multiplier;
  const auto inflationTo = [&](double goal) { return (goal - volume6) * outward / yielding; };
  const double perMetre = 1 / std::sqrt(squaredResponse);
  const double stretching = kMostStretching * shape.meanSpacing;
  const double inflation =
      std::min({inflationTo(shape.blownVolume6),
                std::max(inflationTo(shape.restVolume6), 0.0) + stretching * perMetre,
                shape.size * perMetre});
  if (!std::isfinite(inflation)) return multiplier;

  const double step = inflation * outward;
  for (std::uint32_t index = 0; index < scratch.size(); ++index) {
    nodes.setPosition(index,
                      position(index) + scratch[index].vector * (step * nodes.inverseMass(index)));
  }
  return multiplier + step;
}

}  // namespace fieldstep::detail
