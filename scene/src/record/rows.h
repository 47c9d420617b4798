#pragma once

#include <span>

#include "scene/src/loaded_scene.h"
#include "scene/src/write_table.h"

namespace fieldstep::detail {

/// A body as output names it.
struct Row {
  BodyHandle body;
  std::uint64_t id = 0;  ///< Colliders take up none.
  /// Within the group: the body's row in its table, its soft body's place in the crowd, or how many
  /// particles its emitter made before it.
  std::uint64_t instance = 0;
  std::uint32_t group = 0;  ///< An index into LoadedScene::groups.
};

/// A scene's bodies as it runs, without its colliders. Only its emitters may add or remove any.
class Rows {
 public:
  /// The scene must outlive this. With `unwraps`, it shows unwrapped positions.
  explicit Rows(const LoadedScene& loaded, bool unwraps = false)
      : loaded_(loaded), attributes_(loaded.scene.world), unwraps_(unwraps) {}

  const LoadedScene& loaded() const { return loaded_; }
  const World& world() const { return loaded_.scene.world; }

  bool hasRigidBodies();
  const ShownAttributes& attributes() const { return attributes_; }
  Vec3 positionOf(BodyHandle body) const {
    return unwraps_ ? world().unwrappedPosition(body) : world().position(body);
  }
  ShownBody shown(BodyHandle body) const;

  /// By id. The span lasts until the world steps.
  std::span<const Row> current();

 private:
  /// The world does not record who emitted a particle, so this does the emitters' sums again.
  struct Tally {
    double perStep = 0;
    double owed = 0;
    std::uint64_t made = 0;
  };

  void listLoaded();
  void followEmitters();
  Row emitted(BodyHandle body, std::uint64_t id);

  const LoadedScene& loaded_;
  ShownAttributes attributes_;
  bool unwraps_;
  std::vector<Row> rows_;
  std::optional<std::uint64_t> listedAt_;  // A step count.
  std::size_t loadedCount_ = 0;
  std::uint64_t nextId_ = 0;
  std::vector<Tally> tallies_;
  std::size_t emitting_ = 0;  // The tally whose turn it is.
};

}  // namespace fieldstep::detail
