#pragma once

#include <string>
#include <string_view>

#include "fieldstep/rotation.h"

namespace fieldstep::detail {

/// The shortest decimal that reads back as the same bits.
void appendNumber(std::string& text, double value);
std::string toText(double value);
std::string toText(Vec3 value);
std::string toText(Quat value);

/// A user's text for a message: in quotes, cut if long, with control characters escaped.
std::string quote(std::string_view text);

std::string toLower(std::string_view text);

}  // namespace fieldstep::detail
