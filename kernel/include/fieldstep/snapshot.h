#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace fieldstep {

namespace detail {
struct SnapshotData;
class SnapshotAccess;
}  // namespace detail

/// A World or a PhysicsWorld at one moment. Reuse one, and saving stops allocating.
class Snapshot {
 public:
  /// Empty, until a world is saved in it. So is one that was moved from.
  Snapshot();
  Snapshot(Snapshot&& other) noexcept;
  Snapshot& operator=(Snapshot&& other) noexcept;
  ~Snapshot();

  bool empty() const { return data_ == nullptr; }

  /// Versioned, checksummed bytes that this and later releases read, on any platform.
  std::vector<std::byte> toBytes() const;

  /// Throws InvalidSnapshot if the bytes are damaged, no snapshot, or from a newer format.
  static Snapshot fromBytes(std::span<const std::byte> bytes);

 private:
  friend class detail::SnapshotAccess;

  const detail::SnapshotData& data() const;

  std::unique_ptr<detail::SnapshotData> data_;
};

}  // namespace fieldstep
