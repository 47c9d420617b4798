#pragma once

#include "tests/support/random_scene.h"

namespace fieldstep::test {

/// Random arguments for one call, of which one may break its rule. Scales are powers of two.
class Arguments : public Random {
 public:
  /// The value with the number `spoiled` is bad, if so many are drawn. With `extreme`, some good
  /// ones are large enough to overflow.
  Arguments(std::uint64_t seed, std::size_t spoiled, bool extreme)
      : Random(seed), spoiled_(spoiled), extreme_(extreme) {}

  std::size_t drawn() const { return drawn_; }
  bool areExtreme() const { return extreme_; }
  bool mustBeRefused() const { return isBad_; }
  bool mayBeRefused() const { return isBad_ || isDoubtful_ || extreme_; }

  /// Draws a value: true if the caller is to make it a bad one.
  bool spoils();
  void badIf(bool isBad) { isBad_ |= isBad; }
  void doubtfulIf(bool isDoubtful) { isDoubtful_ |= isDoubtful; }

  double finite(double scale);
  double atLeastZero(double scale);
  double aboveZero(double scale);
  /// Both ends are good.
  int between(int least, int most);
  /// Of an enum with consecutive values.
  template <class Enum>
  Enum choice(Enum first, Enum last) {
    return static_cast<Enum>(between(static_cast<int>(first), static_cast<int>(last)));
  }
  std::uint32_t groups() { return oneIn(4) ? static_cast<std::uint32_t>(below(4)) : kAllGroups; }

  Vec3 point(double scale = 2);
  /// A place, velocity or load, which may be extreme.
  Vec3 motion();
  Vec3 direction();
  Pose pose();
  Ray ray();

  BodyType bodyType() { return choice(BodyType::Static, BodyType::KinematicVelocity); }
  ContactProperties contact();
  Ccd ccd();
  BodyDef particle();
  MassProperties massProperties();
  Collider collider(bool isSphere);
  FieldParameters fieldParameters();
  /// Without the colliders that a Surface field needs.
  GravityField gravityField();

 private:
  double notFinite();
  Shape shape();

  std::size_t spoiled_;
  bool extreme_;
  std::size_t drawn_ = 0;
  bool isBad_ = false;
  bool isDoubtful_ = false;
};

}  // namespace fieldstep::test
