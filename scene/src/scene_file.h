#pragma once

#include <memory>
#include <span>

#include "scene/src/data_reading.h"
#include "scene/src/loaded_scene.h"

namespace fieldstep::detail {

struct Document;
struct SettingValue;

/// A value for one key of a scene, from outside its tables.
struct Setting {
  /// Reads KEY=VALUE. A value that is neither TOML nor a number is taken as a string.
  static Setting fromArgument(std::string_view assignment);

  std::string key;     ///< A path, such as "field.swirl.strength".
  std::string origin;  ///< Starts any message about it.
  std::shared_ptr<const SettingValue> value;
};

/// A scene file's tables, which can be changed before a world is made of them.
class SceneFile {
 public:
  explicit SceneFile(const std::filesystem::path& path);
  SceneFile(SceneFile&&) noexcept = default;

  /// As it was first read, for use on another thread.
  SceneFile fresh() const;

  /// From now on, it and its fresh copies read each mesh, terrain and grid only once between them.
  void shareDataFiles();

  /// Returns the key in its one full spelling, with indices: "field.0.strength".
  /// Throws InvalidFile if the key leads nowhere. Its last part and its value are checked by
  /// `load`.
  std::string set(const Setting& setting);

  /// Takes no notice of a [sweep].
  LoadedScene load(std::pmr::memory_resource& memory = defaultArenaMemory(),
                   DataReading reading = DataReading::AsMeant) const;

  /// The files that its tables, its sweep and the settings name.
  std::vector<std::filesystem::path> dataFiles(std::span<const Setting> settings = {}) const;

  const std::string& text() const { return *text_; }
  const Document& document() const { return *document_; }

 private:
  SceneFile(const std::filesystem::path& path, std::shared_ptr<const std::string> text);

  std::shared_ptr<const std::string> text_;
  std::shared_ptr<Document> document_;
};

}  // namespace fieldstep::detail
