#include "cli/src/replay/arrows.h"

#include <cmath>
#include <utility>

#include "cli/src/replay/thinning.h"
#include "fields/src/field_kinds.h"
#include "fieldstep/world.h"

namespace fieldstep::cli {
namespace {

constexpr double kArrowsAcross = 4;
constexpr double kFinestSpacing = 1.0 / 40;  // Of the view's diagonal.
constexpr std::size_t kMostMoments = 48;

/// What is worth drawing for a body at rest: the air's own motion, whatever its grip, and a
/// magnetic field itself.
FieldParameters visiblePart(const FieldParameters& parameters) {
  if (const auto* magnet = std::get_if<MagneticParameters>(&parameters))
    return UniformParameters{magnet->field};
  if (const auto* magnet = std::get_if<GridMagneticParameters>(&parameters))
    return GridParameters{magnet->grid, magnet->scale};
  return detail::airOf(parameters).value_or(parameters);
}

/// Samples what is worth drawing of a field, for a body at rest that is like the first that it acts
/// on.
class ArrowSampler {
 public:
  ArrowSampler(const detail::FieldEntry& entry, const World& world)
      : names_(world.attributeNames()), values_(names_.size()) {
    const detail::FieldData& own = entry.field;
    const FormulaParameters formula = own.compiled ? own.formulaParameters() : FormulaParameters{};
    ForceField field = own.compiled ? formulaField({formula.value, formula.constants})
                                    : ForceField(visiblePart(own.parameters));
    for (const Volume& volume : own.volumes) field = volumeField(field, volume);
    list_.add(field, Units::Force);
    for (std::size_t row = 0; own.compiled && row < world.bodyCount(); ++row) {
      const BodyHandle body = world.bodyAtRow(row);
      if (world.type(body) != BodyType::Dynamic ||
          (world.body(body).groups & entry.options.groups) == 0)
        continue;
      body_ = world.body(body);
      for (std::size_t at = 0; at < names_.size(); ++at)
        values_[at] = world.attribute(body, names_[at]);
      break;
    }
  }

  Vec3 at(Vec3 point, double time) const {
    std::vector<AttributeArray> attributes;
    for (std::size_t at = 0; at < names_.size(); ++at)
      attributes.push_back({names_[at], {&values_[at], 1}});
    Vec3 value;
    list_.sumForces({.positions = {&point.x, 1},
                     .masses = {&body_.mass, 1},
                     .radii = {&body_.radius, 1},
                     .attributes = attributes},
                    time, {&value.x, 1});
    return value;
  }

 private:
  FieldList list_;
  BodyDef body_;
  std::span<const std::string> names_;
  std::vector<double> values_;
};

Bounds intersection(Bounds a, const Bounds& b) {
  for (const auto axis : detail::kAxes) {
    a.min.*axis = std::max(a.min.*axis, b.min.*axis);
    a.max.*axis = std::min(a.max.*axis, b.max.*axis);
  }
  return a;
}

struct Lattice {
  Vec3 middle;
  double spacing = 0;
  std::vector<Vec3> offsets{};
};

Lattice latticeIn(const Bounds& region, double finestSpacing) {
  const Vec3 size = region.max - region.min;
  Lattice lattice{middleOf(region),
                  std::max(std::max({size.x, size.y, size.z}) / kArrowsAcross, finestSpacing)};
  if (!std::isnormal(lattice.spacing)) return lattice;
  const auto places = [&](double length) {
    const int count = std::max(1, static_cast<int>(std::lround(length / lattice.spacing)));
    std::vector<double> along(count);
    for (int i = 0; i < count; ++i) along[i] = (i - 0.5 * (count - 1)) * lattice.spacing;
    return along;
  };
  for (const double z : places(size.z)) {
    for (const double y : places(size.y)) {
      for (const double x : places(size.x)) lattice.offsets.push_back({x, y, z});
    }
  }
  return lattice;
}

/// Lengths go by the square root, and the strongest tenth are cut to full length, so that a
/// singularity does not hide the rest. Empty if all are zero.
std::vector<std::int8_t> toArrows(const std::vector<Vec3>& values) {
  const auto lengthOf = [](Vec3 v) { return std::hypot(v.x, v.y, v.z); };
  std::vector<double> lengths;
  for (const Vec3 value : values) {
    if (std::isnormal(lengthOf(value))) lengths.push_back(lengthOf(value));
  }
  if (lengths.empty()) return {};
  std::sort(lengths.begin(), lengths.end());
  const double full = lengths[lengths.size() * 9 / 10];

  std::vector<std::int8_t> arrows;
  for (const Vec3 value : values) {
    const double length = lengthOf(value);
    const Vec3 arrow = std::isnormal(length)
                           ? value / length * (127 * std::sqrt(std::min(length / full, 1.0)))
                           : Vec3{};
    for (const auto axis : detail::kAxes) arrows.push_back(static_cast<std::int8_t>(arrow.*axis));
  }
  return arrows;
}

}  // namespace

std::vector<Volume> volumesOf(const detail::FieldData& field) {
  std::vector<Volume> volumes = field.volumes;
  const FieldParameters visible = visiblePart(field.parameters);
  if (const auto* blast = std::get_if<ExplosionParameters>(&visible)) {
    volumes.push_back({.center = blast->center, .radius = blast->radius});
  } else if (const auto* grid = std::get_if<GridParameters>(&visible)) {
    const Bounds box{grid->grid.min(), grid->grid.max()};
    volumes.push_back(
        {.shape = VolumeShape::Box, .center = middleOf(box), .extents = (box.max - box.min) * 0.5});
  }
  return volumes;
}

Bounds confinesOf(const detail::FieldData& field) {
  Bounds confines;
  bool isFirst = true;
  for (const Volume& volume : volumesOf(field)) {
    const double r = volume.radius;
    const Vec3 half = volume.shape == VolumeShape::Sphere ? Vec3{r, r, r} : volume.extents;
    const Bounds box{volume.center - half, volume.center + half};
    confines = std::exchange(isFirst, false) ? box : intersection(confines, box);
  }
  return confines;
}

Json describeArrows(const detail::FieldEntry& entry, const World& world, const Framing& framing,
                    const Focus& focus) {
  const ArrowSampler field(entry, world);
  const double view = focus.follows ? focus.spread : diagonalOf(focus.bounds);
  const Bounds confines = confinesOf(entry.field);
  const bool isSmall = !isEmpty(confines) && diagonalOf(confines) < 2 * view;
  const bool follows = focus.follows && !isSmall;
  Bounds region =
      isSmall ? confines : intersection(framing.haunts(entry.options.groups), focus.bounds);
  if (isEmpty(region)) region = focus.bounds;
  if (!isSmall) region = detail::widened(region, kFinestSpacing * view);
  if (follows) region = detail::boxOf(Vec3{view, view, view} * 0.4);
  Lattice lattice = latticeIn(region, kFinestSpacing * view);
  // Fields that share a region would otherwise hide each other's arrows.
  const double stagger = isSmall ? 0 : 0.5 * lattice.spacing * (evenFraction(entry.slot + 1) - 0.5);
  for (Vec3& offset : lattice.offsets) offset += Vec3{stagger, stagger, stagger};

  const auto* turbulence = std::get_if<TurbulenceParameters>(&entry.field.parameters);
  const auto* blast = std::get_if<ExplosionParameters>(&entry.field.parameters);
  const bool changes = follows || (entry.field.compiled && entry.field.formula.readsTime) ||
                       (turbulence != nullptr && turbulence->scroll != Vec3{});
  const std::vector<Throng>& throngs = framing.throngs();
  const std::size_t moments = changes ? std::min(kMostMoments, throngs.size()) : 1;
  std::vector<double> times;
  std::vector<Vec3> values;
  for (std::size_t i = 0; i < moments; ++i) {
    const Throng& now = throngs[i * (throngs.size() - 1) / std::max<std::size_t>(moments - 1, 1)];
    times.push_back(now.time);
    for (const Vec3 offset : lattice.offsets) {
      const Vec3 point = (follows ? now.middle : lattice.middle) + offset;
      values.push_back(field.at(point, blast != nullptr ? blast->time : now.time));
    }
  }
  const std::vector<std::int8_t> arrows = toArrows(values);
  if (arrows.empty()) return nullptr;

  std::vector<float> places;
  for (const Vec3 offset : lattice.offsets) {
    places.insert(places.end(), {toFloat(offset.x), toFloat(offset.y), toFloat(offset.z)});
  }
  return {{"middle", follows ? Json() : toJson(lattice.middle)},
          {"spacing", lattice.spacing},
          {"places", packed(places)},
          {"times", times},
          {"vectors", packed(arrows)}};
}

}  // namespace fieldstep::cli
