#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "fieldstep/contact_properties.h"
#include "fieldstep/vec3.h"

namespace fieldstep {

class World;

enum class NumberType { Binary64, Binary32, Uint32 };

/// One attribute of a host's bodies, where it lies: a number for each, or a vector. It needs no
/// alignment. The default is absent.
class HostArray {
 public:
  HostArray() = default;

  /// Numbers, or vectors whose x, y and z lie side by side. `first` is a double, float,
  /// std::uint32_t or Vec3, which is only read if it is const. `stride` is the bytes from one
  /// body's to the next; with 0 they are packed.
  template <class Number>
  HostArray(Number* first, std::size_t stride = 0)
      : data_(first), stride_(stride), type_(typeOf(first)), writable_(!std::is_const_v<Number>) {}

  /// Vectors with one array for each axis, all of the same stride.
  template <std::floating_point Number>
  HostArray(Number* x, Number* y, Number* z, std::size_t stride = 0) : HostArray(x, stride) {
    y_ = y;
    z_ = z;
    isPerAxis_ = true;
  }

  bool isPerAxis() const { return isPerAxis_; }
  /// The first body's number, or its x.
  const void* data() const { return data_; }
  /// Null unless it is per axis.
  const void* y() const { return y_; }
  const void* z() const { return z_; }
  std::size_t stride() const { return stride_; }
  NumberType type() const { return type_; }
  bool writable() const { return writable_; }

 private:
  static NumberType typeOf(const double* /*first*/) { return NumberType::Binary64; }
  static NumberType typeOf(const Vec3* /*first*/) { return NumberType::Binary64; }
  static NumberType typeOf(const float* /*first*/) { return NumberType::Binary32; }
  static NumberType typeOf(const std::uint32_t* /*first*/) { return NumberType::Uint32; }

  const void* data_ = nullptr;
  const void* y_ = nullptr;
  const void* z_ = nullptr;
  std::size_t stride_ = 0;
  NumberType type_ = NumberType::Binary64;
  bool writable_ = false;
  bool isPerAxis_ = false;
};

/// Numbers that formulas read by name: an attribute's, or the bodies' `age`.
struct HostInput {
  std::string_view name;
  HostArray values;
};

/// Bodies that stay in a host's own memory. They are borrowed for the length of one call.
struct HostBodies {
  std::size_t count = 0;  ///< Of rows in each array.
  HostArray positions{};
  HostArray velocities{};  ///< Only a step needs them. Without them, bodies are at rest.
  /// The rows to work on, each at most once and in any order. By default, all.
  std::optional<std::span<const std::uint32_t>> indices{};

  HostArray forces{};  ///< N: the host's own, which are added after the fields'.
  // Where one of these arrays is absent, all bodies take the value beside it.
  HostArray masses{};
  double mass = 1;  ///< kg, >= 0. With 0 a body takes no force and no gravity.
  HostArray linearDampings{};
  double linearDamping = 0;  ///< 1/s, >= 0
  HostArray gravityScales{};
  double gravityScale = 1;
  HostArray groupMasks{};  ///< Of std::uint32_t.
  std::uint32_t groups = kAllGroups;
  HostArray radii{};
  double radius = 0;  ///< m, >= 0. With 0 a body meets no collider.
  /// Without one named "age", an age is the time. Ages are those as the call begins.
  std::span<const HostInput> attributes{};
  /// Optional, and binary32, such as a member of a renderer's vertices. A call that takes a step
  /// also writes the new positions here, in the same rows.
  HostArray renderPositions{};

  /// Optional. A step bounces the bodies off this world's static and kinematic colliders, which it
  /// only reads. Those move as they will in that world's next step.
  const World* colliders = nullptr;
  ContactProperties contact{};  ///< Of all the bodies.
  /// Optional vectors, which a step writes: N s, along the normals of what a body touched in the
  /// call's last step.
  HostArray impulses{};
};

}  // namespace fieldstep
