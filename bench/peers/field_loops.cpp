#include "bench/peers/field_loops.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "bench/peers/hand_step.h"
#include "fieldstep/custom_field.h"

namespace fieldstep::bench {
namespace {

double length(Vec3 a) { return std::sqrt(dot(a, a)); }

Vec3 unlessZero(double distance, Vec3 value) {
  return {distance == 0 ? 0 : value.x, distance == 0 ? 0 : value.y, distance == 0 ? 0 : value.z};
}

Vec3 evaluate(const UniformParameters& f, Vec3 /*p*/, Vec3 /*v*/, double /*t*/) {
  return f.acceleration;
}

Vec3 evaluate(const DragParameters& f, Vec3 /*p*/, Vec3 v, double /*t*/) {
  return v * -f.coefficient;
}

Vec3 evaluate(const WindParameters& f, Vec3 /*p*/, Vec3 v, double /*t*/) {
  return (f.wind - v) * f.coefficient;
}

Vec3 evaluate(const RadialParameters& f, Vec3 p, Vec3 /*v*/, double /*t*/) {
  const Vec3 r = p - f.center;
  const double d = length(r);
  const double m = d < f.minDistance ? f.minDistance : d;
  return unlessZero(d, r * (f.strength / (m * m * d)));
}

Vec3 evaluate(const VortexParameters& f, Vec3 p, Vec3 /*v*/, double /*t*/) {
  const Vec3 q = cross(f.axis, p - f.center);
  const double d = length(q);
  const double m = d < f.minDistance ? f.minDistance : d;
  return unlessZero(d, q * (f.strength / (m * d)));
}

std::uint32_t mix(std::uint32_t word, std::uint32_t factor, int shift) {
  return (word * factor) ^ ((word * factor) >> shift);
}

double lattice(std::uint32_t salt, std::uint32_t i, std::uint32_t j, std::uint32_t k) {
  const std::uint32_t h =
      mix(mix(mix(salt ^ i, 0x27D4EB2D, 15) ^ j, 0x85EBCA6B, 13) ^ k, 0xC2B2AE35, 16);
  return static_cast<std::int32_t>(mix(h, 0x9E3779B1, 16) ^ 0x80000000) * 0x1p-31;
}

/// Valid while the lattice coordinates fit in 32 bits.
double noise(std::uint32_t salt, double x, double y, double z) {
  const auto cell = [](double s) { return std::uint32_t(std::int32_t(std::floor(s))); };
  const auto blend = [](double low, double high, double s) {
    const double f = s - std::floor(s);
    return low + (high - low) * (f * f * f * (f * (f * 6 - 15) + 10));
  };
  const auto edge = [&](std::uint32_t j, std::uint32_t k) {
    return blend(lattice(salt, cell(x), j, k), lattice(salt, cell(x) + 1, j, k), x);
  };
  const auto face = [&](std::uint32_t k) {
    return blend(edge(cell(y), k), edge(cell(y) + 1, k), y);
  };
  return blend(face(cell(z)), face(cell(z) + 1), z);
}

Vec3 evaluate(const TurbulenceParameters& f, Vec3 p, Vec3 /*v*/, double t) {
  constexpr std::uint32_t kSalts[] = {0x8522FCB5, 0xB531D7F9, 0x129789EB};
  const Vec3 s = (p - f.scroll * t) * f.frequency;
  const auto dx = [&](std::uint32_t salt) {
    return noise(salt, s.x + 0.5, s.y, s.z) - noise(salt, s.x - 0.5, s.y, s.z);
  };
  const auto dy = [&](std::uint32_t salt) {
    return noise(salt, s.x, s.y + 0.5, s.z) - noise(salt, s.x, s.y - 0.5, s.z);
  };
  const auto dz = [&](std::uint32_t salt) {
    return noise(salt, s.x, s.y, s.z + 0.5) - noise(salt, s.x, s.y, s.z - 0.5);
  };
  return Vec3{dy(kSalts[2]) - dz(kSalts[1]), dz(kSalts[0]) - dx(kSalts[2]),
              dx(kSalts[1]) - dy(kSalts[0])} *
         (f.amplitude / 4);
}

Vec3 evaluate(const QuadraticDragParameters& f, Vec3 /*p*/, Vec3 v, double /*t*/) {
  return (f.wind - v) * (f.coefficient * length(f.wind - v));
}

Vec3 evaluate(const SpringParameters& f, Vec3 p, Vec3 /*v*/, double /*t*/) {
  const double d = length(f.center - p);
  return unlessZero(d, (f.center - p) * (f.stiffness * (1 - f.restLength / d)));
}

Vec3 evaluate(const MagneticParameters& f, Vec3 /*p*/, Vec3 v, double /*t*/) {
  return cross(v, f.field * f.charge);
}

Vec3 evaluate(const BuoyancyParameters& f, Vec3 p, Vec3 v, double /*t*/) {
  const double share = dot(f.point - p, f.normal) * (1 / f.depth);
  return (f.normal * f.strength + (f.flow - v) * f.drag) * (share < 0 ? 0 : share > 1 ? 1 : share);
}

Vec3 evaluate(const ExplosionParameters& f, Vec3 p, Vec3 /*v*/, double t) {
  const double reach = f.time <= t && t < f.time + f.duration ? f.radius : 0;
  const double d = length(p - f.center);
  const double scale = f.strength * (1 - d * (1 / f.radius)) / d;
  return unlessZero(d, (p - f.center) * (d < reach ? scale : 0));
}

/// Needs two or more samples along each axis.
struct PlainGrid {
  explicit PlainGrid(const VectorGrid& from)
      : values(from.values().data()),
        min(from.min()),
        max(from.max()),
        counts{int(from.counts()[0]), int(from.counts()[1]), int(from.counts()[2])},
        cellsPerMetre{(counts[0] - 1) / (max.x - min.x), (counts[1] - 1) / (max.y - min.y),
                      (counts[2] - 1) / (max.z - min.z)} {}

  const double* values;
  Vec3 min;
  Vec3 max;
  int counts[3];
  Vec3 cellsPerMetre;
};

Vec3 evaluate(const PlainGrid& f, Vec3 p, Vec3 /*v*/, double /*t*/) {
  const bool inside = (p.x >= f.min.x) & (p.y >= f.min.y) & (p.z >= f.min.z) & (p.x <= f.max.x) &
                      (p.y <= f.max.y) & (p.z <= f.max.z);
  const double weight = inside ? 1 : 0;
  const Vec3 s = Vec3{(p.x - f.min.x) * f.cellsPerMetre.x, (p.y - f.min.y) * f.cellsPerMetre.y,
                      (p.z - f.min.z) * f.cellsPerMetre.z} *
                 weight;
  const int i = std::min(int(s.x), f.counts[0] - 2);
  const int j = std::min(int(s.y), f.counts[1] - 2);
  const int k = std::min(int(s.z), f.counts[2] - 2);
  const auto node = [&](int x, int y, int z) {
    const int at = 3 * (x + f.counts[0] * (y + f.counts[1] * z));
    return Vec3{f.values[at], f.values[at + 1], f.values[at + 2]};
  };
  const auto mix = [](Vec3 low, Vec3 high, double share) { return low + (high - low) * share; };
  const auto edge = [&](int y, int z) { return mix(node(i, y, z), node(i + 1, y, z), s.x - i); };
  const auto face = [&](int z) { return mix(edge(j, z), edge(j + 1, z), s.y - j); };
  return mix(face(k), face(k + 1), s.z - k) * weight;
}

struct WindInSphere {
  WindParameters wind;
  Volume sphere;
};

Vec3 evaluate(const WindInSphere& f, Vec3 p, Vec3 v, double t) {
  const double depth = f.sphere.radius - length(p - f.sphere.center);
  const double u = depth / f.sphere.falloff;
  const double inside = depth < f.sphere.falloff ? u * u * (3 - 2 * u) : 1;
  return evaluate(f.wind, p, v, t) * (depth <= 0 ? 0 : inside);
}

template <class Parameters>
class Field final : public PlainField {
 public:
  explicit Field(const Parameters& parameters) : parameters_(parameters) {}

  [[gnu::flatten]] void sample(const Vec3& position, const Vec3& velocity, double time,
                               Vec3& out) const override {
    out = evaluate(parameters_, position, velocity, time);
  }

  [[gnu::flatten]] void addInOneLoop(const double* __restrict p, const double* __restrict v,
                                     std::size_t count, double time,
                                     double* __restrict out) const override {
    const Parameters parameters = parameters_;
    for (std::size_t i = 0; i < count; ++i) {
      const Vec3 value = evaluate(parameters, {p[3 * i], p[3 * i + 1], p[3 * i + 2]},
                                  {v[3 * i], v[3 * i + 1], v[3 * i + 2]}, time);
      out[3 * i] += value.x;
      out[3 * i + 1] += value.y;
      out[3 * i + 2] += value.z;
    }
  }

 private:
  Parameters parameters_;
};

}  // namespace

std::unique_ptr<PlainField> makePlainField(const FieldParameters& parameters,
                                           const std::optional<Volume>& volume) {
  const auto make = []<class Parameters>(const Parameters& kind) -> std::unique_ptr<PlainField> {
    if constexpr (std::is_same_v<Parameters, GridParameters>) {
      return std::make_unique<Field<PlainGrid>>(PlainGrid(kind.grid));
    } else if constexpr (std::is_same_v<Parameters, GridWindParameters> ||
                         std::is_same_v<Parameters, GridMagneticParameters>) {
      throw std::invalid_argument("only a grid of forces has a plain form");
    } else {
      return std::make_unique<Field<Parameters>>(kind);
    }
  };
  if (volume) return make(WindInSphere{std::get<WindParameters>(parameters), *volume});
  return std::visit(make, parameters);
}

void addByVirtualCalls(const PlainField& field, const double* positions, const double* velocities,
                       std::size_t count, double time, double* out) {
  const auto* p = reinterpret_cast<const Vec3*>(positions);
  const auto* v = reinterpret_cast<const Vec3*>(velocities);
  auto* sums = reinterpret_cast<Vec3*>(out);
  Vec3 value;
  for (std::size_t i = 0; i < count; ++i) {
    field.sample(p[i], v[i], time, value);
    sums[i] = sums[i] + value;
  }
}

ForceField makePolynomialLambda() {
  return customField(
      [](Vec3 p, Vec3 v, double /*time*/) noexcept { return hand::polynomial(p, v); },
      {.pure = true});
}

void addArray(const double* __restrict input, std::size_t count, double* __restrict out) {
  if (input == nullptr) {
    for (std::size_t i = 0; i < 3 * count; ++i) out[i] += 1;
  } else {
    for (std::size_t i = 0; i < 3 * count; ++i) out[i] += input[i];
  }
}

void rootAndDivide(std::size_t count) {
  constexpr std::size_t kBlock = 400;  // Divides every size that is benchmarked.
  alignas(64) static double numbers[kBlock];
  alignas(64) static double results[kBlock];
  if (numbers[0] == 0) {
    for (std::size_t i = 0; i < kBlock; ++i) numbers[i] = 1.1 + static_cast<double>(i);
  }
  for (std::size_t done = 0; done < count; done += kBlock) {
    for (std::size_t i = 0; i < kBlock; ++i) results[i] = 6 / std::sqrt(numbers[i]);
    asm volatile("" : : "r"(numbers), "r"(results) : "memory");
  }
}

}  // namespace fieldstep::bench
