#pragma once

#include <bitset>
#include <string>

#include "fieldstep/world.h"
#include "scene/src/table_columns.h"

namespace fieldstep::detail {

/// A body as output shows it: a rigid sphere has the radius and surface of its collider.
BodyDef shownBody(const World& world, BodyHandle handle);

/// In digits, where appendNumber might give 4e+09.
void appendCount(std::string& text, std::uint64_t count);

/// The start of each line of a table of bodies: the id, the position, the velocity, and each
/// attribute in which some body is not at the default. Use it in the standard float mode.
class WrittenColumns {
 public:
  /// Adds the columns that this body needs.
  void cover(const BodyDef& body);

  std::string header() const;
  void appendRow(std::string& text, std::uint64_t id, const BodyDef& body) const;

 private:
  std::bitset<kBodyColumnCount> isWritten_{0b111111};
};

}  // namespace fieldstep::detail
