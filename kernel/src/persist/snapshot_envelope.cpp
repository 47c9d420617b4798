#include "kernel/src/persist/snapshot_envelope.h"

#include <algorithm>

#include "kernel/src/state/hash_bytes.h"

namespace fieldstep::detail {

ByteWriter Envelope::begin() const {
  ByteWriter out;
  out(magic, format);
  return out;
}

std::vector<std::byte> Envelope::seal(ByteWriter&& out) {
  out(hashBytes(out.bytes));
  return std::move(out.bytes);
}

ByteReader Envelope::open(std::span<const std::byte> bytes) const {
  const auto word = std::as_bytes(std::span(magic));
  if (bytes.size() < word.size() || !std::equal(word.begin(), word.end(), bytes.begin())) {
    throw Error(ErrorCode::InvalidSnapshot, std::string("these bytes are not ") + name);
  }
  constexpr std::size_t kChecksumBytes = sizeof(std::uint64_t);
  const std::span<const std::byte> covered = bytes.first(bytes.size() - kChecksumBytes);
  if (covered.size() < word.size() + sizeof(format) ||
      ByteReader(bytes.last(kChecksumBytes)).read<std::uint64_t>() != hashBytes(covered)) {
    refuseSnapshot("is damaged or cut short: its checksum does not match");
  }
  ByteReader in(covered.subspan(word.size()));
  if (const auto found = in.read<std::uint32_t>(); found != format) {
    refuseSnapshot("has format " + std::to_string(found) + ", but this version reads only format " +
                   std::to_string(format));
  }
  return in;
}

}  // namespace fieldstep::detail
