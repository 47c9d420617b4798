#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fieldstep::cli {

/// Sees to it that a closed stream can neither kill the program nor lead into one of its files.
void guardStandardStreams();

/// Writes to standard output. Throws FileAccess if that fails, as on a full disk, or Stopped if its
/// reader has gone.
void print(std::string_view text);

/// A line on standard error, after the program's name.
void tell(std::string_view message);

/// Sixteen digits.
std::string toHex(std::uint64_t value);

/// "1,000,000"
std::string withCommas(std::uint64_t number);

std::string withDecimals(double number, int decimals);

}  // namespace fieldstep::cli
