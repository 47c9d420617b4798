#include "scene/src/column_names.h"

#include <algorithm>
#include <set>

#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"
#include "scene/src/input_file.h"
#include "scene/src/table_doubts.h"

namespace fieldstep::detail {
namespace {

using enum TableColumn;

struct Synonym {
  std::string_view name;
  TableColumn column;  ///< Of a vector, its first.
  double scale = 1;
};

constexpr Synonym kScalarNames[] = {{"radii", Radius},
                                    {"pscale", Radius},
                                    {"rad", Radius},
                                    {"diameter", Radius, 0.5},
                                    {"r", Radius},
                                    {"masses", Mass},
                                    // LAMMPS's unwrapped coordinates, and its quaternion.
                                    {"xu", X},
                                    {"yu", Y},
                                    {"zu", Z},
                                    {"quati", Qx},
                                    {"quatj", Qy},
                                    {"quatk", Qz}};

/// Each takes a letter or an index, as in P.x, position_x, x_pos, omegax, Points:0 and v[0].
constexpr Synonym kVectorNames[] = {{"points", X},
                                    {"position", X},
                                    {"positions", X},
                                    {"pos", X},
                                    {"point", X},
                                    {"coordinates", X},
                                    {"coordinate", X},
                                    {"coords", X},
                                    {"coord", X},
                                    {"co", X},
                                    {"location", X},
                                    {"loc", X},
                                    {"center", X},
                                    {"centre", X},
                                    {"p", X},
                                    {"velocity", Vx},
                                    {"velocities", Vx},
                                    {"velo", Vx},
                                    {"vel", Vx},
                                    {"v", Vx},
                                    {"orientation", Qx},
                                    {"orient", Qx},
                                    {"rotation", Qx},
                                    {"quat", Qx},
                                    {"angular_velocity", Wx},
                                    {"omega", Wx},
                                    {"w", Wx}};

/// In lower case, with _ for each mark between words, and without CloudCompare's leading //.
std::string plainName(std::string_view name) {
  if (name.starts_with("//")) name.remove_prefix(2);
  std::string plain;
  for (const char letter : toLower(trim(name))) {
    const bool isMark = std::string_view(" -_.:([").find(letter) != std::string_view::npos;
    if (isMark ? !plain.ends_with('_') : letter != ')' && letter != ']')
      plain += isMark ? '_' : letter;
  }
  return plain;
}

/// Which part of the vector `base` it names. Indices start at `firstIndex`.
std::optional<std::size_t> componentOf(std::string_view name, std::string_view base,
                                       char firstIndex) {
  const bool isBefore = name.ends_with(base) && base.size() > 1;
  if (!isBefore && !name.starts_with(base)) return std::nullopt;
  std::string part(isBefore ? name.substr(0, name.size() - base.size()) : name.substr(base.size()));
  const bool isSetApart = std::erase(part, '_') != 0;
  if (part.size() != 1) return std::nullopt;
  const std::size_t axis = std::string_view("xyzw").find(part[0]);
  if (axis != std::string_view::npos) return axis;
  if (isBefore || !isSetApart || part[0] < firstIndex || part[0] > '9') return std::nullopt;
  return part[0] - firstIndex;
}

std::optional<Meaning> meaningWithoutUnit(std::string_view name, char firstIndex) {
  for (std::size_t i = 0; i < kColumnCount; ++i) {
    if (name == kColumns[i].name) return Meaning{TableColumn(i)};
  }
  std::size_t rank = 0;
  for (const auto& [base, first, scale] : kVectorNames) {
    ++rank;
    const std::optional<std::size_t> axis = componentOf(name, base, firstIndex);
    // Under these names, numbered parts may as well start with w.
    if (first == Qx && !base.starts_with("orient") &&
        name.find_first_of("0123456789") != std::string_view::npos)
      continue;
    if (axis && *axis < (first == Qx ? 4U : 3U)) {
      return Meaning{TableColumn(static_cast<std::size_t>(first) + *axis), scale, rank};
    }
  }
  for (const auto& [synonym, column, scale] : kScalarNames) {
    if (++rank; name == synonym) return Meaning{column, scale, rank};
  }
  return std::nullopt;
}

std::optional<Meaning> meaningFrom(std::string_view name, char firstIndex) {
  const std::string plain = plainName(name);
  if (const auto meaning = meaningWithoutUnit(plain, firstIndex)) return meaning;
  const std::size_t bracket = name.find_last_of("([");
  const bool hasBrackets =
      bracket != std::string_view::npos && (name.ends_with(')') || name.ends_with(']'));
  const std::size_t end = hasBrackets ? bracket : name.find_last_of("_ ");
  if (end == std::string_view::npos) return std::nullopt;
  const std::string unit =
      toLower(trim(name.substr(end + 1, name.size() - end - (hasBrackets ? 2 : 1))));
  std::optional<Meaning> meaning = meaningWithoutUnit(plainName(name.substr(0, end)), firstIndex);
  if (!meaning || unit == toLower(unitOf(meaning->column))) return meaning;
  meaning->hasOtherUnit = true;
  const bool isUnit = isOtherLength(unit) || unit == "g" || (hasBrackets && !parseNumber(unit));
  return isUnit ? meaning : std::nullopt;
}

bool anyIs(std::span<const std::string_view> names, std::string_view plain) {
  return std::any_of(names.begin(), names.end(),
                     [&](auto name) { return plainName(name) == plain; });
}

}  // namespace

std::optional<Meaning> meaningOf(std::string_view name) { return meaningFrom(name, '0'); }

std::vector<std::optional<Meaning>> meaningsOf(std::span<const std::string_view> names) {
  std::set<std::string> plainNames;
  for (const std::string_view name : names) plainNames.insert(plainName(name));
  constexpr const char* kBesideOtherR[] = {"g", "green", "theta", "phi"};
  const bool isOtherR =
      std::ranges::any_of(kBesideOtherR, [&](auto name) { return plainNames.contains(name); });
  std::vector<std::optional<Meaning>> meanings;
  for (const std::string_view name : names) {
    const std::string plain = plainName(name);
    // MATLAB and Fortran count from 1.
    const std::string stem = plain.substr(0, plain.size() - 1);
    const bool countsFromOne = !plainNames.contains(stem + '0') && plainNames.contains(stem + '3');
    meanings.push_back(plain == "r" && isOtherR ? std::nullopt
                                                : meaningFrom(name, countsFromOne ? '1' : '0'));
  }
  // Three angles are no quaternion.
  const bool hasW =
      std::any_of(meanings.begin(), meanings.end(), [](auto m) { return m && m->column == Qw; });
  for (std::optional<Meaning>& meaning : meanings) {
    if (meaning && meaning->rank != 0 && meaning->column >= Qx && meaning->column < Qw && !hasW)
      meaning.reset();
  }
  return meanings;
}

bool isNearMiss(std::string_view name, TableColumn column,
                std::span<const std::string_view> names) {
  const std::string typed = plainName(name);
  const std::string known(nameOf(column));
  if (typed == "m") return column == Mass;  // On a map, it is a measure along a line.
  if (typed.size() > 2 * known.size() + 2) return false;
  const std::size_t slips = editDistance(typed, known);
  if (known.size() > 2)
    return slips <= (known.size() < 6 ? 1U : 2U) || known.ends_with('_' + typed);
  // A name such as vz is one slip from fz, nz and many more, so it counts only as the gap in a
  // vector.
  const auto hasSibling = [&](const std::string& part) {
    for (const char axis : {'x', 'y', 'z'}) {
      const std::string sibling = part.substr(0, part.size() - 1) + axis;
      if (sibling != part && anyIs(names, sibling)) return true;
    }
    return false;
  };
  const bool isOfAnotherVector = typed.size() == 2 && typed[0] != known[0] && hasSibling(typed);
  return slips == 1 && typed.size() > 1 && hasSibling(known) && !isOfAnotherVector;
}

}  // namespace fieldstep::detail
