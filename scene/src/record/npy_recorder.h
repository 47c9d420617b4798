#pragma once

#include <cstdint>
#include <filesystem>

namespace fieldstep::detail {

/// True if the labels that a run wrote beside this array of `rows` rows are of more than one step.
bool npyHoldsSeveralSteps(const std::filesystem::path& statePath, std::uint64_t rows);

}  // namespace fieldstep::detail
