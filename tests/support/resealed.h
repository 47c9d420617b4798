#pragma once

#include <cstring>
#include <vector>

#include "kernel/src/state/hash_bytes.h"

namespace fieldstep::test {

/// A snapshot's bytes, of which there are at least 8, with the checksum made right again.
inline std::vector<std::byte> resealed(std::vector<std::byte> bytes) {
  const std::size_t sealed = bytes.size() - sizeof(std::uint64_t);
  const std::uint64_t checksum = detail::hashBytes({bytes.data(), sealed});
  std::memcpy(bytes.data() + sealed, &checksum, sizeof checksum);
  return bytes;
}

}  // namespace fieldstep::test
