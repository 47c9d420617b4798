#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "fieldstep/force_field.h"

namespace fieldstep {

namespace detail {

/// Bodies as a step holds them: `groups` times over, `lanes` of x, then as many of y and of z.
struct LaneSamples {
  std::size_t lanes;
  std::size_t groups;
  const double* positions;
  const double* velocities;
  double time;
  double* out;
};

}  // namespace detail

/// The bodies of one call of a custom field. The arrays are stride 3, and last as long as the call.
struct FieldBodies {
  const double* positions = nullptr;
  const double* velocities = nullptr;
  /// As World::bodyId has them. Bodies that are in no world go by their rows.
  const std::uint64_t* ids = nullptr;
  std::size_t count = 0;
};

/// The base of a user's field. Wrap one as `ForceField(std::make_shared<MyField>())`.
///
/// By default a world calls it once per sampling, for all its bodies in registration order, on the
/// thread that asked for the step. It must not change the world that is calling it.
class CustomField {
 public:
  virtual ~CustomField() = default;

  virtual Vec3 sample(Vec3 position, Vec3 velocity, double time) const = 0;

  /// Adds each body's value onto `out`, with the bits of `sample`. The arrays are stride 3.
  virtual void sampleAll(const double* positions, const double* velocities, std::size_t count,
                         double time, double* out) const;

  /// For a field that has data of its own for each body. Sleepers, and bodies outside its volumes
  /// or groups, are left out of a call, so the ids tell which are in it. By default, sampleAll.
  virtual void sampleBodies(const FieldBodies& bodies, double time, double* out) const;
  /// True if it needs those ids. Asked once, as isPure is.
  virtual bool readsIds() const { return false; }

  /// Newton-metres, whatever the field's units. Zero by default.
  virtual Vec3 sampleTorque(Vec3 position, Vec3 velocity, Vec3 angularVelocity, double time) const;

  /// True promises that a body's value depends on the arguments alone, and that calls may come
  /// from many threads at once, for any run of bodies, in any order, and more than once. Such a
  /// field runs inside the fused step. Asked once, when the ForceField is made.
  virtual bool isPure() const { return false; }

  /// False promises that sampling never throws, which spares each call that steps a world the copy
  /// of its state from which a half-done step is undone. Asked once, as isPure is.
  virtual bool mayThrow() const { return true; }

  /// Internal. A pure lambda writes its values with no transposing, and returns true.
  virtual bool sampleLanes(const detail::LaneSamples& /*samples*/) const { return false; }
};

/// The optional parts of a field made from a lambda. CustomField describes them.
struct CustomFieldOptions {
  bool pure = false;
  std::function<void(const double* positions, const double* velocities, std::size_t count,
                     double time, double* out)>
      sampleAll{};
  std::function<Vec3(Vec3 position, Vec3 velocity, Vec3 angularVelocity, double time)>
      sampleTorque{};
};

namespace detail {

template <class Sample>
void addSamples(Sample&& sample, Vec3View positions, Vec3View velocities, double time,
                MutableVec3View out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    const Vec3 value = sample(positions[i], velocities[i], time);
    out.set(i, out[i] + value);
  }
}

/// The inner loop is one that compilers vectorise at -O2.
template <std::size_t kLanes, class Sample>
[[gnu::always_inline]] inline void writeLanes(Sample& sample, const double* __restrict p,
                                              const double* __restrict v, double time,
                                              double* __restrict out, std::size_t groups) {
  constexpr std::size_t kY = kLanes;
  constexpr std::size_t kZ = 2 * kLanes;
  for (; groups != 0; --groups, p += 3 * kLanes, v += 3 * kLanes, out += 3 * kLanes) {
#pragma GCC unroll 1
    for (std::size_t i = 0; i < kLanes; ++i) {
      const Vec3 value =
          sample(Vec3{p[i], p[kY + i], p[kZ + i]}, Vec3{v[i], v[kY + i], v[kZ + i]}, time);
      out[i] = value.x;
      out[kY + i] = value.y;
      out[kZ + i] = value.z;
    }
  }
}

template <std::size_t kLanes, class Sample>
[[gnu::flatten]] void writeNarrowLanes(Sample& sample, LaneSamples all) {
  writeLanes<kLanes>(sample, all.positions, all.velocities, all.time, all.out, all.groups);
}

/// Four lanes or more mean that the processor has AVX2, whatever flags the lambda is built with.
/// That adds no fused multiply-add, so it changes no result.
template <std::size_t kLanes, class Sample>
#if defined(__x86_64__) && !defined(__AVX2__)
[[gnu::target("avx2")]]
#endif
[[gnu::flatten]] void
writeWideLanes(Sample& sample, LaneSamples all) {
  writeLanes<kLanes>(sample, all.positions, all.velocities, all.time, all.out, all.groups);
}

template <class Sample>
class LambdaField final : public CustomField {
 public:
  LambdaField(Sample function, CustomFieldOptions options)
      : sample_(std::move(function)), options_(std::move(options)) {}

  Vec3 sample(Vec3 position, Vec3 velocity, double time) const override {
    return sample_(position, velocity, time);
  }

  void sampleAll(const double* positions, const double* velocities, std::size_t count, double time,
                 double* out) const override {
    if (options_.sampleAll) return options_.sampleAll(positions, velocities, count, time, out);
    addSamples(sample_, {positions, count}, {velocities, count}, time, {out, count});
  }

  bool sampleLanes(const LaneSamples& samples) const override {
    if (options_.sampleAll || mayRoundDifferently()) return false;
    switch (samples.lanes) {
      case 2: writeNarrowLanes<2>(sample_, samples); return true;
      case 4: writeWideLanes<4>(sample_, samples); return true;
      case 8: writeWideLanes<8>(sample_, samples); return true;
      default: return false;
    }
  }

  Vec3 sampleTorque(Vec3 position, Vec3 velocity, Vec3 spin, double time) const override {
    return options_.sampleTorque ? options_.sampleTorque(position, velocity, spin, time) : Vec3{};
  }

  bool isPure() const override { return options_.pure; }

  bool mayThrow() const override {
    return options_.sampleAll || !std::is_nothrow_invocable_v<Sample&, Vec3, Vec3, double>;
  }

 private:
  /// Whether the lambda's compiler may fuse or reorder arithmetic, so that a second copy of it need
  /// not give the first one's bits. No macro tells of fusing, so this tries it.
  static bool mayRoundDifferently() {
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__)
    return true;
#else
    const volatile double nearOne = 1 + 0x1p-30;
    const double square = nearOne * nearOne;
    return square - 1 != 0x1p-29;
#endif
  }

  mutable Sample sample_;
  CustomFieldOptions options_;
};

template <class Sample>
class BodiesField final : public CustomField {
 public:
  BodiesField(Sample function, bool pure) : sample_(std::move(function)), pure_(pure) {}

  Vec3 sample(Vec3 position, Vec3 velocity, double time) const override {
    const std::uint64_t id = 0;
    Vec3 value;
    sample_(FieldBodies{&position.x, &velocity.x, &id, 1}, time, &value.x);
    return value;
  }
  void sampleBodies(const FieldBodies& bodies, double time, double* out) const override {
    sample_(bodies, time, out);
  }
  bool readsIds() const override { return true; }
  bool isPure() const override { return pure_; }
  bool mayThrow() const override {
    return !std::is_nothrow_invocable_v<Sample&, const FieldBodies&, double, double*>;
  }

 private:
  mutable Sample sample_;
  bool pure_;
};

}  // namespace detail

/// A field from `void sample(const FieldBodies& bodies, double time, double* out)`, as
/// CustomField::sampleBodies has it.
template <class Sample>
ForceField customFieldOfBodies(Sample sample, bool pure = false) {
  return ForceField(std::make_shared<detail::BodiesField<Sample>>(std::move(sample), pure));
}

/// A field from `Vec3 sample(Vec3 position, Vec3 velocity, double time)`. Mark it `noexcept` if it
/// is: see CustomField::mayThrow.
template <class Sample>
ForceField customField(Sample sample, CustomFieldOptions options = {}) {
  static_assert(std::is_invocable_r_v<Vec3, Sample&, Vec3, Vec3, double>,
                "a field is called as Vec3(Vec3 position, Vec3 velocity, double time)");
  return ForceField(
      std::make_shared<detail::LambdaField<Sample>>(std::move(sample), std::move(options)));
}

}  // namespace fieldstep
