#include "cli/src/console.h"

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "fieldstep/error.h"

namespace fieldstep::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(ErrorCode::FileAccess,
                std::string("cannot write to standard output: ") + std::strerror(errno));
  }
}

void tell(std::string_view message) {
  std::fprintf(stderr, "fieldstep: %.*s\n", static_cast<int>(message.size()), message.data());
}

std::string toHex(std::uint64_t value) {
  char text[17];
  std::snprintf(text, sizeof(text), "%016" PRIx64, value);
  return text;
}

std::string withCommas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string withDecimals(double number, int decimals) {
  char text[64];
  std::snprintf(text, sizeof(text), "%.*f", decimals, number);
  return text;
}

}  // namespace fieldstep::cli
