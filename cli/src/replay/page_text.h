#pragma once

#include <span>
#include <string_view>

namespace fieldstep::cli {

/// page/replay.html with its style and scripts, on either side of the place for the data.
extern const std::span<const std::string_view> kPageBeforeData;
extern const std::string_view kPageAfterData;

}  // namespace fieldstep::cli
