#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace fieldstep::detail {
struct ArcadeData;
}

namespace fieldstep::arcade {

/// An arcade world at one moment. Reuse one, and saving stops allocating.
class Snapshot {
 public:
  /// A new or moved-from snapshot is empty until a world is saved in it.
  Snapshot();
  Snapshot(Snapshot&& other) noexcept;
  Snapshot& operator=(Snapshot&& other) noexcept;
  ~Snapshot();

  bool empty() const { return data_ == nullptr; }

  /// Versioned, checksummed bytes that this and later releases read, on any platform.
  std::vector<std::byte> toBytes() const;

  /// Throws InvalidSnapshot if the bytes are damaged, of no arcade world, or from a newer format.
  static Snapshot fromBytes(std::span<const std::byte> bytes);

 private:
  friend class World;

  const detail::ArcadeData& data() const;

  std::unique_ptr<detail::ArcadeData> data_;
};

}  // namespace fieldstep::arcade
