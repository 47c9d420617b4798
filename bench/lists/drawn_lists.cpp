#include "bench/lists/drawn_lists.h"

#include <algorithm>
#include <random>

#include "fields/src/field_kinds.h"

namespace fieldstep::bench {
namespace {

/// Uses no std distribution, so that a seed gives the same lists with every standard library.
class ListDrawer {
 public:
  explicit ListDrawer(unsigned seed) : random_(seed) {}

  FieldListCase list(std::size_t fields) {
    FieldListCase drawn{.ownMasses = oneIn(2)};
    if (oneIn(3)) drawn.integrator = Integrator::Leapfrog;
    while (drawn.fields.size() < fields) {
      ListedField& field = drawn.fields.emplace_back(ListedField{parameters()});
      if (oneIn(2)) field.units = Units::Acceleration;
      if (oneIn(4)) field.volume = volume();
    }
    while (drawn.planets.size() < 2 && oneIn(4)) drawn.planets.push_back(planet());
    return drawn;
  }

 private:
  bool oneIn(unsigned count) { return random_() % count == 0; }
  double between(double low, double high) {
    return low + (high - low) * (static_cast<double>(random_() >> 11) * 0x1p-53);
  }
  Vec3 vector(double low, double high) {
    return {between(low, high), between(low, high), between(low, high)};
  }
  Vec3 place() { return vector(-kListReach / 3, kListReach / 3); }

  FieldParameters parameters() {
    switch (random_() % 10) {
      case 0: return UniformParameters{vector(-3, 3)};
      case 1: return DragParameters{between(0.05, 0.5)};
      case 2: return WindParameters{vector(-8, 8), between(0.05, 0.5)};
      case 3: return RadialParameters{place(), between(-900, 900), 1};
      case 4:
        return VortexParameters{place(), oneIn(2) ? Vec3{0, 1, 0} : vector(0.1, 1), between(5, 50)};
      case 5: return QuadraticDragParameters{between(0.005, 0.05), vector(-8, 8)};
      case 6: return SpringParameters{place(), between(0.1, 2), oneIn(2) ? 0 : between(5, 30)};
      case 7: return MagneticParameters{vector(-2, 2)};
      case 8: return BuoyancyParameters{place(), {0, 1, 0}, 15, 2, 0.4, vector(-2, 2)};
      default: return ExplosionParameters{place(), between(5, 50), between(30, 60), 0, 1000};
    }
  }

  Volume volume() {
    Volume drawn{.center = place(), .radius = between(30, 50), .extents = vector(25, 45)};
    if (oneIn(2)) drawn.shape = VolumeShape::Box;
    if (oneIn(2)) drawn.falloff = between(2, 10);
    return drawn;
  }

  GravityField planet() {
    return {.strength = between(2, 10),
            .falloff = GravityFalloff::InverseSquare,
            .radius = between(3, 10),
            .range = oneIn(2) ? 0 : between(40, 60),
            .combine = GravityCombine::Add,
            .position = place()};
  }

  std::mt19937_64 random_;
};

}  // namespace

std::string describe(const FieldListCase& list) {
  constexpr const char* kPolynomials[] = {"", "lambda", "formula"};
  std::string text = kPolynomials[static_cast<int>(list.polynomial)];
  for (const ListedField& field : list.fields) {
    text += (text.empty() ? "" : ", ") + std::string(detail::kindNameOf(field.parameters));
    if (!field.volume) continue;
    text += field.volume->falloff != 0 ? " in a soft " : " in a ";
    text += field.volume->shape == VolumeShape::Box ? "box" : "sphere";
  }
  for (std::size_t i = 0; i < list.planets.size(); ++i) text += ", planet";
  if (list.ownMasses) text += "; masses";
  if (list.integrator == Integrator::Leapfrog) text += "; leapfrog";
  std::replace(text.begin(), text.end(), '_', ' ');
  return text;
}

std::vector<FieldListCase> drawLists(unsigned seed, std::size_t count) {
  constexpr std::size_t kMostFields = 6;
  ListDrawer drawer(seed);
  std::vector<FieldListCase> lists;
  while (lists.size() < count) lists.push_back(drawer.list(1 + lists.size() * kMostFields / count));
  return lists;
}

}  // namespace fieldstep::bench
