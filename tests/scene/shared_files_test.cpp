#include "scene/src/shared_files.h"

#include <stdexcept>

#include "tests/scene/bad_files.h"

namespace fieldstep::test {

TEST_CASE("shared files are read once, and those that are not in use keep to their budget") {
  const TempFolder folder;
  constexpr std::size_t kBytes = 100'000;
  for (const char* name : {"a", "b", "c", "d"}) folder.write(name, std::string(kBytes, ' '));
  const std::filesystem::path root = folder.write("scene", "").parent_path();
  std::string reads;
  const auto load = [&](detail::SharedFiles& files, std::string_view names,
                        const char* manner = "") {
    files.beginLoad();
    for (const char name : names) {
      CHECK(files.get(root / std::string(1, name), manner,
                      [&](const auto&) { return reads += name, name; }) == name);
    }
    return std::exchange(reads, {});
  };

  detail::SharedFiles one(kBytes);
  detail::SharedFiles other = one;
  CHECK(load(one, "abca") == "abc");
  CHECK(load(one, "abc").empty());  // They exceed the budget, but are in use.
  CHECK(load(other, "cb").empty());
  CHECK(load(other, "c", "otherwise") == "c");
  for (detail::SharedFiles* files : {&other, &other, &one, &one}) load(*files, "d");
  CHECK(load(one, "c", "otherwise").empty());  // The latest of those that were let go.
  CHECK(load(one, "abc") == "abc");

  const auto fail = [](const auto&) -> int { throw std::runtime_error("unreadable"); };
  CHECK_THROWS_WITH(one.get(root / "a", "", fail), "unreadable");
  CHECK(one.get(root / "a", "", [](const auto&) { return 7; }) == 7);
}

}  // namespace fieldstep::test
