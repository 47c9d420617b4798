#pragma once

#include <bitset>
#include <string>

#include "fieldstep/world.h"
#include "scene/src/table_columns.h"

namespace fieldstep::detail {

/// A body as output shows it.
struct ShownBody {
  /// A rigid body has the surface of its first collider, and a rigid sphere its radius.
  BodyDef def;
  Quat rotation{};
  Vec3 spin{};  ///< rad/s, about the world's axes
  bool isRigid = false;
};

ShownBody shownBody(const World& world, BodyHandle handle);

/// The user's attributes, as outputs show them.
class ShownAttributes {
 public:
  /// The world must outlive this, and gain no attribute meanwhile.
  explicit ShownAttributes(const World& world);

  /// One that an output uses for something else ends in "_attribute".
  std::span<const std::string> names() const { return names_; }
  double valueOf(BodyHandle body, std::size_t index) const;
  /// Appends each after that separator.
  void appendNames(std::string& text, char separator) const;
  void appendValues(std::string& text, char separator, BodyHandle body) const;

 private:
  const World& world_;
  std::vector<std::string> names_;
};

/// In digits, where appendNumber might give 4e+09.
void appendCount(std::string& text, std::uint64_t count);

/// The start of each line of a table of bodies: the id, the position, the velocity, each
/// attribute in which some body is not at the default, and the rotation and spin if any is rigid.
/// Use it in the standard float mode.
class WrittenColumns {
 public:
  /// Adds the columns that this body needs.
  void cover(const ShownBody& body);

  void dropRotation() { setRotation(false); }

  std::string header() const;
  void appendRow(std::string& text, std::uint64_t id, const ShownBody& body) const;

 private:
  void setRotation(bool isWritten);

  std::bitset<kColumnCount> isWritten_{0b111111};
};

}  // namespace fieldstep::detail
