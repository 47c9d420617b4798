#pragma once

#include "fieldstep/collider.h"
#include "scene/src/section.h"

namespace fieldstep::detail {

/// What the rigid bodies of one [[bodies]] table are made of: a sphere of each one's own radius, or
/// a solid that they share.
class RigidForm {
 public:
  /// `common`, and the keys that the table's shape takes.
  static Keys withShapeKeys(const Section& section, Keys common);
  /// How many parts the table's solid has: none for spheres.
  static std::size_t partCountOf(const Section& section);
  /// Whether the table's `file` holds the points of its hull, and not its bodies.
  static bool takesFile(const Section& section);

  explicit RigidForm(const Section& section);

  bool isSolid() const { return !parts_.empty(); }
  bool hasDensity() const;

  /// With that body's surface, and for a sphere its radius.
  std::vector<Collider> collidersOf(const BodyDef& body) const;
  /// Without `mass`, it goes by their densities.
  MassProperties weigh(std::span<const Collider> colliders, std::optional<double> mass) const;
  /// The solid's parts, placed about its centre of mass.
  std::vector<Collider> centeredSolid() const;

 private:
  void readParts();

  Section section_;
  std::optional<double> density_;
  std::vector<Collider> parts_;
  std::vector<Section> partTables_;  // For each part of a compound.
};

}  // namespace fieldstep::detail
