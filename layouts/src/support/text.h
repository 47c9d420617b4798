#pragma once

#include <string>
#include <string_view>

#include "fieldstep/rotation.h"

namespace fieldstep::detail {

/// The shortest decimal that reads back as the same bits.
void appendNumber(std::string& text, double value);
std::string toText(double value);
std::string toText(Vec3 value);
std::string toText(Quat value);

/// A user's text for a message: in quotes, cut if long, with control characters escaped.
std::string quote(std::string_view text);

std::string toLower(std::string_view text);

/// Calls `append(letter)` to spell "minDistance" as "min_distance". It allocates nothing itself.
template <class Append>
void spellInSnakeCase(std::string_view name, Append append) {
  for (const char letter : name) {
    const bool isCapital = letter >= 'A' && letter <= 'Z';
    if (isCapital) append('_');
    append(isCapital ? static_cast<char>(letter - 'A' + 'a') : letter);
  }
}
std::string toSnakeCase(std::string_view name);

}  // namespace fieldstep::detail
