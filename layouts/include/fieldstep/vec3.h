#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace fieldstep {

/// Three binary64 components. An array of Vec3 is a stride-3 array: x0 y0 z0 x1 y1 z1 ...
struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  friend constexpr bool operator==(const Vec3&, const Vec3&) = default;
};

static_assert(sizeof(Vec3) == 3 * sizeof(double) && std::is_trivially_copyable_v<Vec3>);

// These are compiled with their caller's flags. Those that flags can change are always inlined, so
// that the library never links to a caller's copy.
constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(Vec3 a, double s) { return {a.x * s, a.y * s, a.z * s}; }
constexpr Vec3 operator*(double s, Vec3 a) { return a * s; }
[[gnu::always_inline]] constexpr Vec3 operator/(Vec3 a, double s) {
  return {a.x / s, a.y / s, a.z / s};
}
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }
[[gnu::always_inline]] constexpr double dot(Vec3 a, Vec3 b) {
  return (a.x * b.x + a.y * b.y) + a.z * b.z;
}
[[gnu::always_inline]] constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// A borrowed stride-3 array of `size()` vectors. It needs only the alignment of a double.
template <class Double>
class BasicVec3View {
  using Element = std::conditional_t<std::is_const_v<Double>, const Vec3, Vec3>;

 public:
  constexpr BasicVec3View() = default;
  constexpr BasicVec3View(Double* data, std::size_t count) : data_(data), size_(count) {}

  /// Views a contiguous container of Vec3, such as a std::vector.
  template <
      class Container,
      std::enable_if_t<std::is_convertible_v<decltype(std::declval<Container&>().data()), Element*>,
                       int> = 0>
  BasicVec3View(Container& vectors)
      : data_(reinterpret_cast<Double*>(vectors.data())), size_(vectors.size()) {}

  constexpr operator BasicVec3View<const double>() const { return {data_, size_}; }

  constexpr Double* data() const { return data_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }

  Element* begin() const { return reinterpret_cast<Element*>(data_); }
  Element* end() const { return begin() + size_; }

  constexpr Vec3 operator[](std::size_t index) const {
    return {data_[3 * index], data_[3 * index + 1], data_[3 * index + 2]};
  }

  constexpr void set(std::size_t index, Vec3 value) const {
    data_[3 * index] = value.x;
    data_[3 * index + 1] = value.y;
    data_[3 * index + 2] = value.z;
  }

 private:
  Double* data_ = nullptr;
  std::size_t size_ = 0;
};

using Vec3View = BasicVec3View<const double>;
using MutableVec3View = BasicVec3View<double>;

}  // namespace fieldstep
