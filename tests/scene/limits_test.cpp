#include <cmath>

#include "scene/src/input_limits.h"
#include "tests/support/support.h"

namespace fieldstep::test {

TEST_CASE("the least memory limit of a control group and its ancestors counts") {
  const TempFolder folder;
  const auto limitOf = [&](const std::string& membership) {
    return detail::cgroupMemoryLimit(folder.write("cgroup", membership), folder.path());
  };
  std::filesystem::create_directories(folder.path() / "job/step");
  std::filesystem::create_directories(folder.path() / "memory/job");
  folder.write("job/step/memory.max", "max\n");
  CHECK(std::isinf(limitOf("0::/job/step\n")));

  folder.write("job/memory.max", "5000\n");
  folder.write("memory.max", "7000\n");
  CHECK(limitOf("0::/job/step\n") == 5000);
  CHECK(limitOf("0::/\n") == 7000);

  folder.write("memory/job/memory.limit_in_bytes", "3000\n");
  CHECK(limitOf("5:cpu:/other\n4:memory:/job\n") == 3000);
}

}  // namespace fieldstep::test
