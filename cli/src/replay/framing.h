#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "geometry/src/bounds.h"

namespace fieldstep::cli {

using detail::Bounds;

struct Sighting {
  Vec3 position;
  double radius = 0;
  std::uint32_t groups = 0;
};

/// Where most bodies are at one moment. Strays do not count.
struct Throng {
  double time = 0;
  Vec3 middle{};  ///< The median on each axis.
  Bounds bounds{};
};

Vec3 medianOf(std::span<const Vec3> positions);

/// What the camera should look at.
struct Focus {
  Bounds bounds;
  /// The bodies travel so far for their spread that the camera should go with them.
  bool follows = false;
  double spread = 0;  ///< m: the throng's usual diagonal.
};

class Framing {
 public:
  const Throng& add(double time, Vec3 middle, std::span<const Sighting> bodies);
  const std::vector<Throng>& throngs() const { return throngs_; }

  /// Takes in those `landmarks` that are near the bodies, and do not dwarf them.
  Focus focus(std::span<const Bounds> landmarks) const;
  /// Where the bodies in any of those groups went.
  Bounds haunts(std::uint32_t groups) const;

 private:
  std::vector<Throng> throngs_;
  std::map<std::uint32_t, Bounds> hauntsByGroups_;
  Bounds coreTravels_;  // With the whole of the first throng.
  std::size_t mostBodies_ = 0;
};

inline bool isEmpty(const Bounds& bounds) {
  return !(bounds.min.x <= bounds.max.x && bounds.min.y <= bounds.max.y &&
           bounds.min.z <= bounds.max.z);
}

/// 0 if it is empty.
double diagonalOf(const Bounds& bounds);

}  // namespace fieldstep::cli
