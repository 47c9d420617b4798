#include "scene/src/input_file.h"
#include "tests/fuzz/readers.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

bool isAccepted(const std::filesystem::path& file) {
  const Warnings quiet;
  const TempFolder folder;
  const std::string bytes = detail::InputFile(file).read(std::filesystem::file_size(file));
  return ReaderTrial(file.extension(), folder.path()).run(bytes);
}

TEST_CASE("the fuzzers' seeds are read") {
  for (const char* name :
       {"scene.toml", "soft.toml", "formulas.toml", "pairs.toml", "effects.toml", "solids.toml",
        "bodies.csv", "heights.csv", "wedge.obj", "gust.fga", "world.snapshot", "formulas.snapshot",
        "pairs.snapshot", "effects.snapshot", "objects.snapshot", "arcade.snapshot"}) {
    INFO(name);
    CHECK(isAccepted(sourceFile("tests/data/format1") / name));
  }
}

TEST_CASE("the fuzzers' findings are accepted or refused, as their names say") {
  for (const auto& entry : std::filesystem::directory_iterator(sourceFile("tests/data/fuzz"))) {
    INFO(entry.path());
    CHECK(isAccepted(entry) == entry.path().filename().string().starts_with("accepted_"));
  }
}

}  // namespace
}  // namespace fieldstep::test
