#pragma once

// The arcade step, written plainly from its rules: each member looks at every other. The tests
// compare the library with it, and the benchmark times it.

#include <span>
#include <variant>
#include <vector>

#include "fieldstep/arcade/world.h"

namespace fieldstep::test {

class AllPairsWorld {
 public:
  /// Copies the cast, the map and the forces, which must all be built-in ones.
  explicit AllPairsWorld(const arcade::World& world);

  /// As the functions of arcade::World.
  void setVelocities(std::span<const arcade::Velocity> velocities);
  void readStates(std::span<arcade::MemberState> states) const;
  void step();

 private:
  struct Box {
    std::int32_t left, top, right, bottom;

    bool overlaps(const Box& other) const {
      return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
    }
    friend bool operator==(const Box&, const Box&) = default;
  };

  struct Actor {
    Box bounds;
    arcade::Flags worn, mask, solid, owed;
    bool present;  ///< Has an area, and is inside the pixel limit.
    bool prop;
    arcade::Contacts contacts;
    double x, y, dx, dy, mass;
    arcade::Pixel pixel, offset;
    arcade::Size size;
    std::optional<arcade::Bounds> confines;
    std::size_t seat;

    Box boxAt(arcade::Pixel at) const;
    Box box() const;
    void snap();
    void refresh();
    void add(arcade::Contact side);
  };

  void pushOut(Actor& actor);
  void collide(Actor& actor);
  bool probe(Actor& actor, const Box& home, const Box& start, const Box& target);
  arcade::Flags flagsUnder(const Box& box) const;
  static void move(Actor& actor);
  static void confine(Actor& actor);

  std::vector<Actor> actors_;  ///< In seat order.
  std::vector<std::variant<arcade::Gravity, arcade::Atmosphere, arcade::Wind>> forces_;
  std::vector<arcade::Flags> tileFlags_;  ///< Row by row.
  arcade::Size map_;
  arcade::Size tile_;
};

}  // namespace fieldstep::test
