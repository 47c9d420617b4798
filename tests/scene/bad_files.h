#pragma once

#include "tests/support/support.h"

namespace fieldstep::test {

/// Each case is a file's text, and how the message must go on after the file's path.
template <class Read>
void checkRefusals(Read read, const std::vector<std::pair<std::string, std::string>>& cases) {
  const TempFolder folder;
  for (const auto& [text, message] : cases) {
    const auto path = folder.write("bad", text);
    CHECK(refusal([&] { read(path); }, ErrorCode::InvalidFile) ==
          Containing{path.string() + message});
  }
  refusal([&] { read(folder.path() / "none"); }, ErrorCode::FileAccess);
}

inline std::vector<Vec3> listOf(Vec3View view) { return {view.begin(), view.end()}; }

}  // namespace fieldstep::test
