#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fieldstep/gravity_field.h"
#include "geometry/src/triangle_tree.h"
#include "layouts/src/slot_table.h"

namespace fieldstep::detail {

/// A checked field. Lists and snapshots share it.
struct GravityDefinition {
  /// Throws ParameterError.
  explicit GravityDefinition(GravityField given);

  GravityField field;  ///< Its pose and `enabled` are stale: GravityEntry has the current ones.
  std::optional<TriangleTree> longPath;
};

struct GravityEntry {
  std::shared_ptr<const GravityDefinition> definition;
  Pose pose;
  bool enabled = true;
  std::uint32_t slot = 0;

  GravityField field() const;
  BodyHandle owner() const { return definition->field.owner; }
};

/// Gravity fields in registration order. A call that throws has changed nothing. Use it in the
/// standard floating-point mode.
class GravityList {
 public:
  const std::vector<GravityEntry>& inOrder() const { return inOrder_; }
  /// Equal only for equal lists.
  std::uint64_t revision() const { return revision_; }

  bool contains(GravityHandle handle) const { return slots_.contains(handle); }
  const GravityEntry& at(GravityHandle handle) const { return inOrder_[indexOf(handle)]; }
  GravityHandle handleOf(const GravityEntry& entry) const {
    return slots_.handleAt<GravityHandle>(entry.slot);
  }

  std::vector<GravityHandle> handles() const;

  /// The owner of each owned field, sorted by handle index. A body may come more than once.
  const std::vector<BodyHandle>& owners() const { return owners_; }
  bool isOwner(BodyHandle body) const;

  GravityHandle add(const GravityField& field);
  void remove(GravityHandle handle);
  void set(GravityHandle handle, const GravityField& field) { store(admitChange(handle, field)); }
  // The two halves of `set`. Only `admitChange` can fail.
  GravityEntry admitChange(GravityHandle handle, const GravityField& field);
  void store(const GravityEntry& changed) noexcept;

  void setEnabled(GravityHandle handle, bool enabled);
  void setPose(GravityHandle handle, const Pose& pose);

  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const GravityList& other);

  /// Whether the list has ever held a field. `read` needs a list that has not.
  bool wasUsed() const { return slots_.size() != 0; }
  void write(ByteWriter& out) const;
  void read(ByteReader& in);

 private:
  std::size_t indexOf(GravityHandle handle) const { return slots_.rowOf(handle, "gravity field"); }
  void noteChange();
  void listOwners();

  std::vector<GravityEntry> inOrder_;
  std::vector<BodyHandle> owners_;
  SlotTable slots_{defaultArenaMemory()};
  std::uint64_t revision_ = 0;
};

/// Writes all of the field except its owner.
void writeGravityField(ByteWriter& out, const GravityEntry& entry);

}  // namespace fieldstep::detail
