#pragma once

// Little-endian values with no padding, as snapshots store them.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "fieldstep/error.h"
#include "fieldstep/vec3.h"

namespace fieldstep::detail {

static_assert(std::endian::native == std::endian::little);

[[noreturn]] inline void refuseSnapshot(const std::string& problem) {
  throw Error(ErrorCode::InvalidSnapshot, "the snapshot " + problem);
}

/// For what a checksum cannot catch: bytes that are intact, but that no world could have written.
inline void requireIntact(bool holds, const char* what) {
  if (!holds) refuseSnapshot(std::string("is inconsistent in its ") + what);
}

/// Runs `read`, and restates any refusal of a value as a fault of the snapshot.
template <class Read>
void refusingBadValues(Read read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::InvalidSnapshot) throw;
    refuseSnapshot(std::string("holds a bad value: ") + error.what());
  }
}

inline std::span<const Vec3> spanOf(Vec3View view) { return {view.begin(), view.size()}; }

class ByteWriter {
 public:
  /// Numbers and structs of doubles as they are, a bool as one byte, and an enum as its 32-bit
  /// value.
  template <class... Values>
  void operator()(const Values&... values) {
    (array(std::span(&values, 1)), ...);
  }

  template <class T>
  void array(std::span<const T> items) {
    if (items.empty()) return;
    const std::size_t start = bytes.size();
    bytes.resize(start + items.size_bytes());
    std::memcpy(bytes.data() + start, items.data(), items.size_bytes());
  }

  /// A u64, and then that many items.
  template <class T>
  void counted(std::span<const T> items) {
    (*this)(std::uint64_t{items.size()});
    array(items);
  }

  void text(std::string_view letters) { counted<char>(letters); }

  /// A u32, and then that many names, each with its value.
  template <class Map>
  void named(const Map& values) {
    (*this)(static_cast<std::uint32_t>(values.size()));
    for (const auto& [name, value] : values) {
      text(name);
      (*this)(value);
    }
  }

  /// A bool, and then the value if there is one.
  template <class T>
  void optional(const std::optional<T>& value) {
    (*this)(value.has_value());
    if (value) (*this)(*value);
  }

  std::vector<std::byte> bytes;
};

/// Reads what ByteWriter wrote. Throws InvalidSnapshot rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(std::span<const std::byte> bytes) : rest_(bytes) {}

  bool atEnd() const { return rest_.empty(); }
  std::size_t left() const { return rest_.size(); }

  template <class... Values>
  void operator()(Values&... values) {
    ((values = read<Values>()), ...);
  }

  template <class T>
  T read() {
    if constexpr (std::is_same_v<T, bool>) {
      const auto byte = read<std::uint8_t>();
      requireIntact(byte <= 1, "flags");
      return byte == 1;
    } else {
      T value;
      std::memcpy(&value, take(1, sizeof(T)).data(), sizeof(T));
      return value;
    }
  }

  /// Checks `count` against the bytes that are left before it allocates.
  template <class Vector>
  void array(Vector& items, std::uint64_t count) {
    const std::span<const std::byte> raw = take(count, sizeof(typename Vector::value_type));
    items.resize(count);
    if (count != 0) std::memcpy(items.data(), raw.data(), raw.size());
  }

  template <class T>
  std::vector<T> counted() {
    std::vector<T> items;
    array(items, read<std::uint64_t>());
    return items;
  }

  void text(std::string& letters) { array(letters, read<std::uint64_t>()); }

  template <class Map>
  void named(Map& values) {
    for (auto count = read<std::uint32_t>(); count > 0; --count) {
      std::string name;
      text(name);
      (*this)(values[name]);
    }
  }

  template <class T>
  void optional(std::optional<T>& value) {
    value = read<bool>() ? std::optional(read<T>()) : std::nullopt;
  }

  std::span<const std::byte> take(std::uint64_t count, std::size_t itemBytes = 1) {
    requireIntact(count <= rest_.size() / itemBytes, "lengths");
    const std::span<const std::byte> taken = rest_.first(count * itemBytes);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

 private:
  std::span<const std::byte> rest_;
};

}  // namespace fieldstep::detail
