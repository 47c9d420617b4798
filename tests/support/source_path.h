#pragma once

#include <filesystem>

namespace fieldstep::test {

/// A file of the checkout, by its path from the root.
std::filesystem::path sourceFile(const std::filesystem::path& path);

}  // namespace fieldstep::test
