#include "cli/src/replay/packing.h"

#include <algorithm>
#include <bit>

#include "cli/src/console.h"

namespace fieldstep::cli {

static_assert(std::endian::native == std::endian::little, "The page reads little-endian arrays");

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string toBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t from = 0, to = 0; from < bytes.size(); from += 3, to += 4) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - from);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) {
      bits |= std::uint32_t{static_cast<unsigned char>(bytes[from + i])} << (16 - 8 * i);
    }
    for (std::size_t i = 0; i <= count; ++i)
      text[to + i] = kBase64Digits[(bits >> (18 - 6 * i)) & 63];
  }
  return text;
}

std::string fromBase64(std::string_view text) {
  std::string bytes;
  std::uint32_t bits = 0;
  int held = 0;
  for (const char letter : text) {
    const std::size_t digit = kBase64Digits.find(letter);
    if (digit == std::string_view::npos) break;
    bits = bits << 6 | static_cast<std::uint32_t>(digit);
    if ((held += 6) >= 8) bytes += static_cast<char>(bits >> (held -= 8));
  }
  return bytes;
}

float toFloat(double value) { return static_cast<float>(std::clamp(value, -1e30, 1e30)); }

Json toJson(Vec3 vector) { return {vector.x, vector.y, vector.z}; }

Json toJson(const Pose& pose) {
  const auto& [p, q] = pose;
  return {p.x, p.y, p.z, q.x, q.y, q.z, q.w};
}

std::string toScriptText(const Json& value) {
  std::string text;
  for (const char letter : value.dump(-1, ' ', true, Json::error_handler_t::replace)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

bool BoundedList::add(Json item) {
  const std::size_t bytes = toScriptText(item).size() + 1;
  if (bytes > bytesLeft_) return false;
  bytesLeft_ -= bytes;
  items_.push_back(std::move(item));
  return true;
}

void Omissions::count(std::size_t shown, std::size_t all, const std::string& things) {
  if (shown < all) add(withCommas(shown) + " of " + withCommas(all) + " " + things);
}

}  // namespace fieldstep::cli
