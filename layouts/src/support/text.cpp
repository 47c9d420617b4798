#include "layouts/src/support/text.h"

#include <charconv>
#include <cmath>
#include <iterator>

namespace fieldstep::detail {

void appendNumber(std::string& text, double value) {
  if (std::isnan(value)) {
    text += "nan";  // Its sign differs between processors.
    return;
  }
  char digits[32];
  text.append(digits, std::to_chars(std::begin(digits), std::end(digits), value).ptr);
}

std::string toText(double value) {
  std::string text;
  appendNumber(text, value);
  return text;
}

std::string toText(Vec3 value) {
  return '(' + toText(value.x) + ", " + toText(value.y) + ", " + toText(value.z) + ')';
}

std::string toText(Quat value) {
  return '(' + toText(value.x) + ", " + toText(value.y) + ", " + toText(value.z) + ", " +
         toText(value.w) + ')';
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string quoted = "'";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool continuesCharacter = (byte & 0xC0) == 0x80;
    if (quoted.size() > (continuesCharacter ? kLongest + 3 : kLongest)) return quoted + "...'";
    if (byte < 0x20 || byte == 0x7F) {
      quoted += {'\\', 'x', kHexDigits[byte >> 4], kHexDigits[byte & 15]};
    } else {
      quoted += letter;
    }
  }
  return quoted + '\'';
}

std::string toSnakeCase(std::string_view name) {
  std::string text;
  spellInSnakeCase(name, [&](char letter) { text += letter; });
  return text;
}

std::string toLower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace fieldstep::detail
