#pragma once

// What every stored snapshot has around its contents: a magic word, a format number, sections that
// give their lengths, and a checksum. docs/snapshots.md gives the layout.

#include <array>

#include "layouts/src/bytes.h"

namespace fieldstep::detail {

struct Envelope {
  std::array<char, 8> magic;
  std::uint32_t format;
  const char* name;  ///< Completes "these bytes are not …".

  /// The sections go into this, and then it goes to `seal`.
  ByteWriter begin() const;
  static std::vector<std::byte> seal(ByteWriter&& out);

  /// Checks the envelope, and returns the sections.
  ByteReader open(std::span<const std::byte> bytes) const;
};

template <class Section, class Write>
void writeSection(ByteWriter& out, Section section, Write write) {
  out(section, std::uint64_t{0});
  const std::size_t start = out.bytes.size();
  write();
  const std::uint64_t length = out.bytes.size() - start;
  std::memcpy(out.bytes.data() + start - sizeof(length), &length, sizeof(length));
}

template <class Section, class Read>
void readSection(ByteReader& in, Section section, Read read) {
  requireIntact(in.read<Section>() == section, "sections");
  ByteReader contents(in.take(in.read<std::uint64_t>()));
  read(contents);
  requireIntact(contents.atEnd(), "lengths");
}

template <class Section, class Read>
void readIfPresent(ByteReader& in, Section section, Read read) {
  if (!in.atEnd() && ByteReader(in).read<Section>() == section) readSection(in, section, read);
}

inline void requireNoMoreSections(const ByteReader& in) {
  if (!in.atEnd()) refuseSnapshot("has a section that this version does not know");
}

}  // namespace fieldstep::detail
