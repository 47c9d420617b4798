#include "fieldstep/error.h"

#include <cstdio>
#include <mutex>
#include <utility>

#include "layouts/src/support/warn.h"

namespace fieldstep {
namespace {

struct Warnings {
  std::recursive_mutex mutex;  // A sink may call the library, which may warn.
  WarningSink sink;
};

Warnings& warnings() {
  static Warnings instance;
  return instance;
}

}  // namespace

Error::Error(ErrorCode code, const std::string& message)
    : std::runtime_error(message), code_(code) {}

WarningSink setWarningSink(WarningSink sink) {
  const std::scoped_lock lock(warnings().mutex);
  return std::exchange(warnings().sink, std::move(sink));
}

void detail::warn(std::string_view message) {
  const std::scoped_lock lock(warnings().mutex);
  if (const WarningSink sink = warnings().sink) {  // A copy, since a sink may replace itself.
    sink(message);
  } else {
    std::fprintf(stderr, "fieldstep: warning: %.*s\n", static_cast<int>(message.size()),
                 message.data());
  }
}

}  // namespace fieldstep
