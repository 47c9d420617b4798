#pragma once

// Seeded arcade worlds. As in random_scene.h, no number in them is rounded as it is made.

#include "fieldstep/arcade/world.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {

/// Each seed has a style of its own, in which some oddities are absent, some rare and some common.
class RandomCast {
 public:
  RandomCast(std::uint64_t seed, std::size_t seats);

  arcade::World build();
  /// A few edits of any kind, such as a game makes between steps.
  void edit(arcade::World& world);

 private:
  bool happens(int odds) { return odds != 0 && random_.oneIn(odds); }
  int between(int least, int most);
  template <class T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_.below(choices.size())];
  }

  double wildNumber();
  double coordinate();
  double speed();
  double mass();
  std::int32_t extent();
  std::int32_t shift();
  arcade::Flags flags();
  arcade::Bounds confines();

  void enlist(arcade::World& world);
  void addForce(arcade::World& world);
  void paintTile(arcade::World& world);
  void editMember(arcade::MemberMut member);

  Random random_;
  std::size_t seats_;
  int origin_;  ///< Members start from here to `origin_ + spread_`, on each axis.
  int spread_;
  int usualSize_;
  int flagBits_;
  // One in so many, or never for 0.
  int giantOdds_, fastOdds_, wildOdds_, propOdds_, offsetOdds_, confinedOdds_, bareOdds_, deafOdds_;
};

}  // namespace fieldstep::test
