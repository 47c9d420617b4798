#pragma once

#include <optional>

#include "fieldstep/arcade/values.h"

namespace fieldstep::arcade {

class World;

/// Describes a member. One builder can enlist any number, in any worlds.
class MemberBuilder {
 public:
  MemberBuilder& moving(double dx, double dy) { return set(velocity_, {dx, dy}); }
  /// The offset from the member's pixel to the top left of its rectangle.
  MemberBuilder& offset(std::int32_t x, std::int32_t y) { return set(offset_, {x, y}); }
  /// The sprite cell that the member is drawn as. Other members collide with that cell's flags.
  MemberBuilder& wearing(int cell) { return set(cell_, {cell}); }
  /// Replaces the world's solid set for this member, even if it is empty.
  MemberBuilder& stoppedBy(Flags solid) { return set(solid_, {solid}); }
  /// The flags that Contacts::touched reports, besides the member's solid ones.
  MemberBuilder& heeding(Flags flags) { return set(heeds_, flags); }
  MemberBuilder& weighing(double mass) { return set(mass_, mass); }
  MemberBuilder& confinedTo(Bounds confines) { return set(confines_, {confines}); }
  /// A prop is an obstacle that other members meet, but that no step changes.
  MemberBuilder& prop(bool is = true) { return set(prop_, is); }
  MemberBuilder& flipped(bool x, bool y) { return set(flipX_, x).set(flipY_, y); }
  /// How many cells it is drawn from, 1 to 16 each way.
  MemberBuilder& spanning(int columns, int rows) { return set(span_, {columns, rows}); }
  MemberBuilder& hidden(bool is = true) { return set(hidden_, is); }

  /// Takes the lowest free seat, or gives nothing if the world is full. Throws InvalidArgument for
  /// a size, offset, cell, span or confines out of range.
  [[nodiscard]] std::optional<MemberId> enlist(World& world) const;

 private:
  friend class Member;

  MemberBuilder(Position pos, Size size) : pos_(pos), size_(size) {}

  template <class T>
  MemberBuilder& set(T& part, T value) {
    part = value;
    return *this;
  }

  Position pos_;
  Size size_;
  Velocity velocity_{};
  Pixel offset_{};
  std::optional<int> cell_;
  std::optional<Flags> solid_;
  Flags heeds_ = kAllFlags;
  double mass_ = 1;
  std::optional<Bounds> confines_;
  Size span_{1, 1};
  bool prop_ = false;
  bool flipX_ = false;
  bool flipY_ = false;
  bool hidden_ = false;
};

/// A member, borrowed from a world that must outlive it. Once the member retires, every call but
/// `id` throws StaleHandle.
class Member {
 public:
  static MemberBuilder builder(double x, double y, std::int32_t width, std::int32_t height) {
    return {{x, y}, {width, height}};
  }

  MemberId id() const { return id_; }

  Position pos() const;
  Velocity velocity() const;
  /// The pixel that it is drawn at. On a slow diagonal it may lag the position by one.
  Pixel drawPos() const;
  /// The rectangle that others meet: at its pixel plus its offset.
  Bounds bounds() const;
  Contacts contacts() const;

  Size size() const;
  Pixel offset() const;
  double mass() const;
  std::optional<int> sprite() const;
  /// Its own solid set, if it has one.
  std::optional<Flags> solid() const;
  Flags heeds() const;
  std::optional<Bounds> confines() const;
  bool isProp() const;

  bool flipX() const;
  bool flipY() const;
  /// In cells.
  Size span() const;
  bool hidden() const;

 private:
  friend class MemberMut;
  friend class World;

  Member(const World& world, MemberId id) : world_(&world), id_(id) {}

  const World* world_;
  MemberId id_;
};

/// A member that may be changed, between steps. Only `setPos` moves it.
class MemberMut : public Member {
 public:
  /// Teleports the member and its drawn pixel. Its velocity and contacts are kept.
  void setPos(double x, double y);
  void setVelocity(Velocity velocity);

  void setSize(std::int32_t width, std::int32_t height);
  void setOffset(std::int32_t x, std::int32_t y);
  void setMass(double mass);
  void setSprite(std::optional<int> cell);
  /// With nullopt, the member uses the world's solid set again.
  void setSolid(std::optional<Flags> solid);
  void setHeeds(Flags flags);
  void setConfines(std::optional<Bounds> confines);

  void setFlip(bool x, bool y);
  void setSpan(int columns, int rows);
  void setHidden(bool hidden);

  /// Frees its seat at once.
  void retire();

 private:
  friend class World;

  MemberMut(World& world, MemberId id) : Member(world, id) {}
};

}  // namespace fieldstep::arcade
