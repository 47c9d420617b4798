#include "bench/peers/swirl_loops.h"

#include <cmath>

namespace fieldstep::bench {
namespace {

/// With the axis known, the cross product and a third of the length fold away.
double vortexScale(double x, double z) {
  const double d = std::sqrt(z * z + x * x);
  const double m = d < kSwirlVortex.minDistance ? kSwirlVortex.minDistance : d;
  return d == 0 ? 0 : kSwirlVortex.strength / (m * d);
}

inline void stepBody(double& x, double& y, double& z, double& vx, double& vy, double& vz,
                     double mass = 1) {
  constexpr double kDrag = -kSwirlDrag.coefficient;
  const double scale = vortexScale(x, z);
  const double inverseMass = 1 / mass;
  vx += (kDrag * vx + z * scale) * mass * inverseMass * kDt;
  vy += (kDrag * vy * mass * inverseMass + kGravityY) * kDt;
  vz += (kDrag * vz - x * scale) * mass * inverseMass * kDt;
  x += vx * kDt;
  y += vy * kDt;
  z += vz * kDt;
}

/// The arithmetic is binary64 whatever the host holds.
template <class Number>
inline void stepNumbers(Number& x, Number& y, Number& z, Number& vx, Number& vy, Number& vz,
                        double mass = 1) {
  Vec3 position{x, y, z};
  Vec3 velocity{vx, vy, vz};
  stepBody(position.x, position.y, position.z, velocity.x, velocity.y, velocity.z, mass);
  x = static_cast<Number>(position.x);
  y = static_cast<Number>(position.y);
  z = static_cast<Number>(position.z);
  vx = static_cast<Number>(velocity.x);
  vy = static_cast<Number>(velocity.y);
  vz = static_cast<Number>(velocity.z);
}

template <class Number>
inline void stepRow(Number* p, Number* v, double mass = 1) {
  stepNumbers(p[0], p[1], p[2], v[0], v[1], v[2], mass);
}

template <class Number>
[[gnu::noinline]] void stepAxes(Number* __restrict x, Number* __restrict y, Number* __restrict z,
                                Number* __restrict vx, Number* __restrict vy, Number* __restrict vz,
                                std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) stepNumbers(x[i], y[i], z[i], vx[i], vy[i], vz[i]);
}

}  // namespace

void swirlStride3(double* __restrict p, double* __restrict v, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    stepBody(p[3 * i], p[3 * i + 1], p[3 * i + 2], v[3 * i], v[3 * i + 1], v[3 * i + 2]);
  }
}

void swirlStride3(float* __restrict p, float* __restrict v, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) stepRow(p + 3 * i, v + 3 * i);
}

template <class Number>
void swirlStructs(std::span<HostParticle<Number>> particles) {
  for (HostParticle<Number>& particle : particles) stepRow(particle.position, particle.velocity);
}
template void swirlStructs(std::span<HostParticle<double>> particles);
template void swirlStructs(std::span<HostParticle<float>> particles);

void swirlIndexed(double* __restrict p, double* __restrict v, std::span<const std::uint32_t> rows) {
  for (const std::size_t row : rows) stepRow(p + 3 * row, v + 3 * row);
}

void swirlWithMasses(double* __restrict p, double* __restrict v, std::span<const double> masses) {
  for (std::size_t i = 0; i < masses.size(); ++i) stepRow(p + 3 * i, v + 3 * i, masses[i]);
}

void swirlPerAxis(double* p, double* v, std::size_t spacing, std::size_t count) {
  stepAxes(p, p + spacing, p + 2 * spacing, v, v + spacing, v + 2 * spacing, count);
}

void swirlPerAxis(float* p, float* v, std::size_t spacing, std::size_t count) {
  stepAxes(p, p + spacing, p + 2 * spacing, v, v + spacing, v + 2 * spacing, count);
}

void swirlIndexedAxes(float* __restrict p, float* __restrict v, std::size_t spacing,
                      std::span<const std::uint32_t> rows) {
  for (const std::size_t row : rows) {
    stepNumbers(p[row], p[row + spacing], p[row + 2 * spacing], v[row], v[row + spacing],
                v[row + 2 * spacing]);
  }
}

void swirlIntoVertices(double* __restrict p, double* __restrict v, std::span<HostVertex> vertices) {
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    stepRow(p + 3 * i, v + 3 * i);
    for (int axis = 0; axis < 3; ++axis)
      vertices[i].position[axis] = static_cast<float>(p[3 * i + axis]);
  }
}

void swirlByVirtualCalls(std::span<const PlainField* const> fields, double* positions,
                         double* velocities, std::size_t count) {
  auto* p = reinterpret_cast<Vec3*>(positions);
  auto* v = reinterpret_cast<Vec3*>(velocities);
  Vec3 value;
  for (std::size_t i = 0; i < count; ++i) {
    Vec3 force;
    for (const PlainField* field : fields) {
      field->sample(p[i], v[i], 0, value);
      force = force + value;
    }
    v[i] = v[i] + (force + Vec3{0, kGravityY, 0}) * kDt;
    p[i] = p[i] + v[i] * kDt;
  }
}

void touchState(double* __restrict p, double* __restrict v, std::size_t count) {
  for (std::size_t i = 0; i < 3 * count; ++i) {
    p[i] = -p[i];
    v[i] = -v[i];
  }
}

void addSwirlVortex(const double* __restrict p, const double* /*velocities*/, std::size_t count,
                    double /*time*/, double* __restrict out) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    const double scale = vortexScale(p[3 * i], p[3 * i + 2]);
    out[3 * i] += p[3 * i + 2] * scale;
    out[3 * i + 1] += 0;  // A gap in the stores would stop the loop from being vectorised.
    out[3 * i + 2] -= p[3 * i] * scale;
  }
}

}  // namespace fieldstep::bench
