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

/// A scene's bodies as it runs, without its colliders. Only its emitters and sinks may add or
/// remove any.
class Rows {
 public:
  /// The scene must outlive this. With `unwraps`, it shows unwrapped positions.
  explicit Rows(const LoadedScene& loaded, bool unwraps = false);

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
  /// The index there of a body of the scene's tables.
  std::size_t placeOf(std::uint64_t id);

 private:
  void catchUp();
  Row ofTables(BodyHandle body, std::uint64_t id);
  Row emitted(BodyHandle body, std::uint64_t id);

  const LoadedScene& loaded_;
  ShownAttributes attributes_;
  bool unwraps_;
  std::vector<Row> rows_;
  std::optional<std::uint64_t> listedAt_;  // A step count.
  std::uint64_t nextBodyId_ = 0;           // As the world counts, with colliders.

  // Ids come in order, so these follow which table or emitter is making them.
  std::uint32_t group_ = 0;
  std::uint64_t endOfGroup_ = 0;
  std::uint64_t endOfTables_ = 0;
  std::vector<EmitterList::Entry> emitters_;  // A world forgets who made what, so these count anew.
  std::uint64_t broods_ = 0;                  // Each step has one for each emitter.
  std::uint64_t endOfBrood_ = 0;
};

}  // namespace fieldstep::detail
