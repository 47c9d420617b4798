#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <typeinfo>
#include <utility>
#include <vector>

#include "fieldstep/arcade/forces.h"
#include "fieldstep/arcade/member.h"
#include "fieldstep/arcade/snapshot.h"
#include "fieldstep/error.h"
#include "fieldstep/memory.h"

namespace fieldstep::detail {

class ArcadeAccess;
struct ArcadeState;

/// What a world needs to know of a force's class. Its address names a user's class, without RTTI.
struct ArcadeForceClass {
  enum class BuiltIn { None, Gravity, Atmosphere, Wind };

  BuiltIn builtIn;
  std::unique_ptr<arcade::Force> (*copy)(const arcade::Force&);
};

template <class F>
inline constinit ArcadeForceClass arcadeForceClass{
    std::same_as<F, arcade::Gravity>      ? ArcadeForceClass::BuiltIn::Gravity
    : std::same_as<F, arcade::Atmosphere> ? ArcadeForceClass::BuiltIn::Atmosphere
    : std::same_as<F, arcade::Wind>       ? ArcadeForceClass::BuiltIn::Wind
                                          : ArcadeForceClass::BuiltIn::None,
    [](const arcade::Force& force) -> std::unique_ptr<arcade::Force> {
      return std::make_unique<F>(static_cast<const F&>(force));
    }};

}  // namespace fieldstep::detail

namespace fieldstep::arcade {

inline constexpr std::size_t kMaxSeats = 1 << 24;
inline constexpr std::int64_t kMaxTiles = 1 << 28;

struct WorldSettings {
  std::size_t seats = 64;  ///< The most members at once.
  Size map{128, 64};       ///< In tiles, from the origin. At most kMaxTiles, and kPixelLimit wide.
  Size tile{8, 8};         ///< In pixels, 1 to 65,536. Also the size of a cell on the sprite sheet.
  Size screen{128, 128};
  bool mapless = false;  ///< Steps ignore the map.

  friend constexpr bool operator==(const WorldSettings&, const WorldSettings&) = default;
};

/// A set of members, the forces on them, and the tile map that they move through. A copy is
/// independent, and accepts the same member ids. A moved-from world throws InvalidState.
class World {
 public:
  explicit World(const WorldSettings& settings = {},
                 std::pmr::memory_resource& memory = defaultArenaMemory());
  explicit World(std::size_t seats) : World(WorldSettings{.seats = seats}) {}
  static World mapless(std::size_t seats) { return World({.seats = seats, .mapless = true}); }

  World(const World& other);
  World(World&& other) noexcept;
  World& operator=(const World& other);
  /// A force must not move-assign to, or destroy, the world that is applying it.
  World& operator=(World&& other) noexcept;
  ~World();

  const WorldSettings& settings() const;
  Bounds screen() const;
  /// The whole map, in pixels.
  Bounds mapBounds() const;

  // The map. Every tile starts as cell 0, and every cell without flags.

  /// The tile's cell, or nullopt outside the map.
  std::optional<int> tile(std::int32_t column, std::int32_t row) const;
  void setTile(std::int32_t column, std::int32_t row, int cell);
  Flags cellFlags(int cell) const;
  void setCellFlags(int cell, Flags flags);

  /// The flags that stop each member that has no solid set of its own. None at first.
  Flags solid() const;
  void declareSolid(Flags solid);
  [[nodiscard]] World withSolid(Flags solid) && {
    declareSolid(solid);
    return std::move(*this);
  }

  // The forces, which act in the order in which they were added.

  /// Keeps a copy, and returns its index. F must be the force's own class, and not a base of it.
  template <std::derived_from<Force> F>
  std::size_t addForce(const F& force) {
#if defined(__cpp_rtti)
    if (typeid(force) != typeid(F)) refuseSlicing();
#endif
    return addCopy(force, detail::arcadeForceClass<F>);
  }
  template <std::derived_from<Force>... F>
  [[nodiscard]] World withForces(const F&... forces) && {
    (addForce(forces), ...);
    return std::move(*this);
  }
  /// Later forces move down by one index.
  void removeForce(std::size_t index);
  std::size_t forceCount() const;

  /// Throws InvalidArgument unless that force is an F. The reference lasts until a force is added
  /// or removed, a snapshot restored, or the world assigned to.
  template <std::derived_from<Force> F>
  const F& force(std::size_t index) const {
    return static_cast<const F&>(forceAt(index, detail::arcadeForceClass<F>));
  }
  template <std::derived_from<Force> F>
  F& forceMut(std::size_t index) {
    return static_cast<F&>(forceToEdit(index, detail::arcadeForceClass<F>));
  }
  /// `Wind::update()` on each wind.
  void updateWinds();

  // Members. `Member::builder` adds them.

  std::size_t memberCount() const;
  /// For a stale id, `member` and `memberMut` throw StaleHandle; the `get` forms return nullopt.
  Member member(MemberId id) const;
  MemberMut memberMut(MemberId id);
  std::optional<Member> getMember(MemberId id) const;
  std::optional<MemberMut> getMemberMut(MemberId id);
  /// kNobody for an empty seat.
  MemberId memberAt(std::size_t seat) const;

  /// These take one item for each seat. Empty seats ignore their velocities.
  void setVelocities(std::span<const Velocity> velocities);
  void readStates(std::span<MemberState> states) const;

  /// One update: the forces, and then each member's move, in seat order.
  void step();

  /// An item for each member that wears a cell and is not hidden, in seat order. A nonzero `layers`
  /// keeps only the members whose cell has one of those flags.
  [[nodiscard]] std::vector<DrawItem> draw(Flags layers = 0) const;
  /// Appends the same items to `items`.
  void draw(std::vector<DrawItem>& items, Flags layers = 0) const;

  /// Covers all that can be read from the world, except ids and what is inside your own forces.
  std::uint64_t stateHash() const;
  void saveSnapshot(Snapshot& snapshot) const;
  /// Replaces everything, the settings too. Forces of your own are not stored: each must be in this
  /// world at the same index, and stays as it is.
  void restoreSnapshot(const Snapshot& snapshot);

 private:
  friend class detail::ArcadeAccess;

  [[noreturn]] static void refuseSlicing();
  std::size_t addCopy(const Force& force, const detail::ArcadeForceClass& kind);
  const Force& forceAt(std::size_t index, const detail::ArcadeForceClass& kind) const;
  Force& forceToEdit(std::size_t index, const detail::ArcadeForceClass& kind);

  detail::ArcadeState& read() const;
  detail::ArcadeState& edit();

  std::unique_ptr<detail::ArcadeState> state_;
};

}  // namespace fieldstep::arcade
