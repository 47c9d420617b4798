#include "tests/support/source_path.h"

namespace fieldstep::test {

std::filesystem::path sourceFile(const std::filesystem::path& path) {
  return FIELDSTEP_SOURCE_DIR / path;
}

}  // namespace fieldstep::test
