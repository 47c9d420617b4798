#pragma once

#include <span>

#include "scene/src/scene_file.h"

namespace fieldstep::detail {

inline constexpr std::uint64_t kMaxSweepValues = 1'000'000;  ///< Of one key.
inline constexpr std::uint64_t kMaxSweepWorlds = 1'000'000'000;

/// The worlds that a scene describes: one for each combination of its [sweep]'s values, with the
/// last key changing fastest. Without a sweep there is one.
class Sweep {
 public:
  /// `settings` hold in every world, and a key that they set is not swept. One whose key starts
  /// with "sweep." is a further line of the [sweep].
  Sweep(const SceneFile& file, std::span<const Setting> settings);

  bool hasKeys() const { return !axes_.empty(); }
  /// As they were typed.
  std::vector<std::string> keys() const;
  std::uint64_t worldCount() const { return worldCount_; }
  /// For a table's cells, one for each key.
  std::vector<std::string> valuesOf(std::uint64_t world) const;

  /// Makes the file describe that world, whichever it described before.
  void choose(std::uint64_t world, SceneFile& file) const;

  /// Gives it the settings alone.
  void chooseNone(SceneFile& file) const;

  /// Of its values and the file's, whatever their spelling. `file` has the settings alone.
  std::uint64_t valueHash(const SceneFile& file) const;

  /// Whether an error's message points at a line of the sweep.
  bool isBlamedIn(std::string_view message) const;

  /// One key and its values.
  struct Axis {
    std::string typedKey;
    Setting setting;  ///< Its value is a list.
    std::uint64_t count = 0;
    std::uint64_t stride = 1;  ///< Worlds from one value to the next.
  };

 private:
  bool isPartOfAnAxis(const Setting& setting) const;

  std::vector<Axis> axes_;
  std::vector<Setting> fixed_;
  std::uint64_t worldCount_ = 1;
};

}  // namespace fieldstep::detail
