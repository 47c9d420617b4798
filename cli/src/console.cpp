#include "cli/src/console.h"

#include <cerrno>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstring>

#include <fcntl.h>
#include <unistd.h>

#include "cli/src/stop_signal.h"
#include "fieldstep/error.h"

namespace fieldstep::cli {

void guardStandardStreams() {
  std::signal(SIGPIPE, SIG_IGN);
  // A new file takes the lowest free number. Writing to these still fails, as it should.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    if (errno == EPIPE) throw Stopped(SIGPIPE, "");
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
