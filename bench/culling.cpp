// Costs that must grow slowly with a scene: volume fields, gravity zones and a mesh's triangles.
// The contenders of a row do different work, so each checks itself against brute force.

#include <numbers>

#include "bench/contest.h"
#include "fieldstep/fieldstep.h"
#include "geometry/src/mesh_data.h"

namespace fieldstep::bench {
namespace {

constexpr double kRegion = 50;  ///< m, half of the side of the cube that holds bodies and fields
/// So short a step that no body leaves its place during a run.
constexpr WorldSettings kStandstill{.dt = 1e-9, .gravity = {}};
constexpr std::size_t kCheckedBodies = 50;

std::vector<Vec3> scatteredPlaces(std::size_t count, double reach, unsigned seed) {
  const Doubles numbers = scatter(count, reach, seed);
  const Vec3View view(numbers.data(), count);
  return {view.begin(), view.end()};
}

class CullingTrial : public Trial {
 public:
  explicit CullingTrial(std::vector<Vec3> own) : places(std::move(own)) {
    world.setExecutor(makeExecutor(1));
    world.addBodies({.positions = places});
  }

  double run() override {
    world.step();
    return static_cast<double>(places.size());
  }

  std::vector<double> answer() final { return {isRight() ? 0 : std::nan("")}; }

 protected:
  virtual bool isRight() = 0;

  std::vector<Vec3> places;
  World world{kStandstill};
};

enum class VolumeWork { Step, StepMoving, StepArrays, SumForces };

class VolumeTrial final : public CullingTrial {
 public:
  /// The volumes are balls and boxes, of up to `spread` times more or less than `size`.
  VolumeTrial(std::size_t count, double size, double spread, VolumeWork work)
      : CullingTrial(scatteredPlaces(20'000, kRegion, 1)), work_(work) {
    const std::vector<Vec3> draws = scatteredPlaces(count, 1, 3);
    for (const Vec3 center : scatteredPlaces(count, kRegion, 2)) {
      const Vec3 draw = draws[fields_.size()];
      const ForceField kinds[] = {uniformGravityField(draw), windField(draw, 0.01),
                                  vortexField(center, draw, 1), radialField(center, 1),
                                  turbulenceField({.seed = 1})};
      const double radius = size * std::pow(spread, draw.x);
      volumes_.push_back({draw.y < 0 ? VolumeShape::Sphere : VolumeShape::Box, center, radius,
                          Vec3{0.8, 0.8, 0.8} * radius, radius / 4});
      fields_.push_back(volumeField(kinds[fields_.size() % std::size(kinds)], volumes_.back()));
      world.fields().add(fields_.back(), Units::Force);
    }
    stepper_ = ArrayStepper(world);
    stepper_.setExecutor(makeExecutor(1));
  }

  double run() override {
    if (work_ == VolumeWork::StepMoving) moveVolumes();
    if (work_ == VolumeWork::SumForces) {
      world.fields().sumForces({.positions = places}, 0, vectors_);
    } else if (work_ == VolumeWork::StepArrays) {
      stepper_.step({places.size(), places.data(), vectors_.data()});
    } else {
      world.step();
    }
    return static_cast<double>(places.size());
  }

 private:
  void moveVolumes() {
    drift_ = -drift_;
    for (std::size_t at = 0; at < volumes_.size(); ++at) {
      volumes_[at].center.x += drift_;
      world.fields().setVolume(world.fields().handleAt(at), volumes_[at]);
    }
  }

  bool isRight() override {
    std::vector<Vec3> sums(places.size());
    world.fields().sumForces({.positions = places}, 0, sums);
    for (std::size_t body = 0; body < 10 * kCheckedBodies; ++body) {
      Vec3 sum;
      for (const ForceField& field : fields_) sum += field.sample(places[body], {}, 0);
      if (sum != sums[body]) return false;
    }
    return true;
  }

  const VolumeWork work_;
  std::vector<ForceField> fields_;
  std::vector<Volume> volumes_;
  ArrayStepper stepper_;
  std::vector<Vec3> vectors_ = std::vector<Vec3>(places.size());
  double drift_ = 0.25;  // m
};

/// Every seventh field reaches everywhere, and the rest are zones.
class ZoneTrial final : public CullingTrial {
 public:
  ZoneTrial(std::size_t count, bool hasZones, bool hasUnbounded)
      : CullingTrial(scatteredPlaces(20'000, kRegion, 1)) {
    std::size_t index = 0;
    for (const Vec3 center : scatteredPlaces(count, kRegion, 2)) {
      const bool isZone = index++ % 7 != 3;
      if (isZone ? hasZones : hasUnbounded)
        world.addGravityField({.range = isZone ? 6.0 : 0, .position = center});
    }
  }

 private:
  bool isRight() override {
    std::vector<Vec3> sums(places.size());
    world.gravityAt(places, sums);
    for (std::size_t body = 0; body < kCheckedBodies; ++body) {
      Vec3 sum;
      for (const GravityTerm& term : world.gravityFieldsAt(places[body])) sum += term.acceleration;
      if (sum != sums[body]) return false;
    }
    return true;
  }
};

/// A ball of radius 1 with hills of that height, in 4 * rows^2 triangles.
TriangleMesh hillyBall(std::uint32_t rows, double hills) {
  const std::uint32_t columns = 2 * rows;
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
  for (std::uint32_t row = 0; row <= rows; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      const double polar = std::numbers::pi * row / rows;
      const double around = std::numbers::pi * column / rows;
      const Vec3 up{std::sin(polar) * std::cos(around), std::cos(polar),
                    std::sin(polar) * std::sin(around)};
      vertices.push_back(up * (1 + hills * std::sin(5 * up.x) * std::cos(7 * up.y + 3 * up.z)));
      if (row == rows) continue;
      const std::uint32_t here = row * columns + column;
      const std::uint32_t beside = row * columns + (column + 1) % columns;
      triangles.push_back({here, beside, here + columns});
      triangles.push_back({beside, beside + columns, here + columns});
    }
  }
  return {std::move(vertices), std::move(triangles)};
}

class SurfaceTrial final : public CullingTrial {
 public:
  /// The bodies fill a cube that reaches so far from the mesh's middle.
  SurfaceTrial(std::uint32_t rows, double hills, double reach)
      : CullingTrial(scatteredPlaces(1'000, reach, 1)), mesh_(hillyBall(rows, hills)) {
    world.addGravityField({.shape = GravityShape::Surface, .colliders = {{mesh_}}});
  }

 private:
  bool isRight() override {
    const detail::TriangleTree& tree = detail::MeshData::of(mesh_).tree;
    for (const Vec3 place : std::span(places).first(kCheckedBodies / 10)) {
      const double found = tree.nearest(place).proximity.distance;
      for (std::uint32_t face = 0; face < mesh_.triangles().size(); ++face) {
        if (tree.proximityTo(face, place).distance < found * (1 - 1e-13)) return false;
      }
    }
    return true;
  }

  TriangleMesh mesh_;
};

template <class Own, class... Arguments>
Contender contenderOf(const char* name, Arguments... arguments) {
  return {name, [=] { return std::make_unique<Own>(arguments...); }};
}

}  // namespace

Table volumeTable() {
  const auto row = [](const char* name, double size, double spread, VolumeWork work) {
    return Contest{
        name,
        {contenderOf<VolumeTrial>("100 fields", std::size_t{100}, size, spread, work),
         contenderOf<VolumeTrial>("1,000 fields", std::size_t{1000}, size, spread, work)}};
  };
  return {.key = "volumes",
          .title = "Volume fields",
          .contests = {row("radius 1 m", 1, 1, VolumeWork::Step),
                       row("radius 2 m", 2, 1, VolumeWork::Step),
                       row("radius 5 m", 5, 1, VolumeWork::Step),
                       row("radii 0.25 to 4 m", 1, 4, VolumeWork::Step),
                       row("radius 2 m, moving", 2, 1, VolumeWork::StepMoving),
                       row("radius 2 m, borrowed arrays", 2, 1, VolumeWork::StepArrays),
                       row("radius 2 m, sumForces", 2, 1, VolumeWork::SumForces)},
          .ratios = {{"1,000 / 100", "1,000 fields", {"100 fields"}}}};
}

Table mixedZoneTable() {
  const auto row = [](const char* name, std::size_t count) {
    return Contest{name,
                   {contenderOf<ZoneTrial>("together", count, true, true),
                    contenderOf<ZoneTrial>("zones alone", count, true, false),
                    contenderOf<ZoneTrial>("unbounded alone", count, false, true)}};
  };
  return {.key = "mixed-zones",
          .title = "Gravity zones among unbounded fields",
          .contests = {row("100 fields", 100), row("1,000 fields", 1000)},
          .ratios = {{"together / unbounded alone", "together", {"unbounded alone"}}}};
}

Table surfaceTable() {
  const auto row = [](const char* name, double hills, double reach) {
    return Contest{name,
                   {contenderOf<SurfaceTrial>("1,936 triangles", 22U, hills, reach),
                    contenderOf<SurfaceTrial>("200,704 triangles", 224U, hills, reach)}};
  };
  return {.key = "surface",
          .title = "Surface gravity of a mesh",
          .contests = {row("ball, from afar", 0, 20), row("ball, from inside", 0, 0.5),
                       row("hills, from afar", 0.1, 20), row("hills, from inside", 0.1, 0.5)},
          .ratios = {{"large / small", "200,704 triangles", {"1,936 triangles"}}}};
}

}  // namespace fieldstep::bench
