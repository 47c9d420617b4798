// The members of World that deal with the user's attributes, ages and unwrapped positions.

#include "kernel/src/motion/field_watch.h"
#include "kernel/src/state/periodic_space.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"

namespace fieldstep {

using namespace detail;

namespace {

std::size_t indexOfAttribute(const BodyArena& bodies, std::string_view name) {
  if (const std::optional<std::size_t> index = bodies.findAttribute(name)) return *index;
  const std::vector<std::string_view> known(bodies.attributeNames().begin(),
                                            bodies.attributeNames().end());
  throw ParameterError("name", quote(name) + " is no attribute of this world" +
                                   (known.empty() ? ", which has none" : suggest(name, known)));
}

/// After this, storing the values cannot fail.
std::size_t admitAttribute(BodyArena& bodies, std::string_view name,
                           std::span<const double> values) {
  requireFreeName("name", name);
  const AttributeArray own{name, values};
  bodies.admitOwnAttributes({&own, 1});
  return indexOfAttribute(bodies, name);
}

Vec3 unwrappedAt(const BodyArena& bodies, std::size_t row, Vec3 periods) {
  const Vec3 crossings = bodies.crossings()[row];
  if (crossings == Vec3{}) return bodies.positions()[row];
  return bodies.positions()[row] +
         Vec3{crossings.x * periods.x, crossings.y * periods.y, crossings.z * periods.z};
}

}  // namespace

Vec3 World::unwrappedPosition(BodyHandle body) const {
  return inStandardFloatMode([&] {
    return unwrappedAt(read().bodies, rowOf(body),
                       PeriodicSpace::of(read().settings.periodic).periods);
  });
}

void World::unwrappedPositions(MutableVec3View positions) const {
  requireOneEach("positions", positions.size(), bodyCount());
  inStandardFloatMode([&] {
    const Vec3 periods = PeriodicSpace::of(read().settings.periodic).periods;
    for (std::size_t row = 0; row < positions.size(); ++row)
      positions.set(row, unwrappedAt(read().bodies, row, periods));
  });
}

double World::age(BodyHandle body) const {
  return inStandardFloatMode([&] { return time() - read().bodies.births()[rowOf(body)]; });
}

std::span<const std::string> World::attributeNames() const {
  return read().bodies.attributeNames();
}

double World::attribute(BodyHandle body, std::string_view name) const {
  double value = 0;
  attributes({&body, 1}, name, {&value, 1});
  return value;
}

void World::setAttribute(BodyHandle body, std::string_view name, double value) {
  setAttributes({&body, 1}, name, {&value, 1});
}

void World::attributes(std::span<const BodyHandle> bodies, std::string_view name,
                       std::span<double> values) const {
  const BodyArena& arena = read().bodies;
  requireOneEach("values", values.size(), bodies.size());
  const LazyColumn<double>& column = arena.attribute(indexOfAttribute(arena, name));
  for (const BodyHandle body : bodies) arena.rowOf(body);
  std::ranges::transform(bodies, values.begin(),
                         [&](BodyHandle body) { return column[arena.rowOf(body)]; });
}

void World::setAttributes(std::span<const BodyHandle> bodies, std::string_view name,
                          std::span<const double> values) {
  WorldState& world = edit();
  requireOneEach("values", values.size(), bodies.size());
  for (const BodyHandle body : bodies) world.bodies.rowOf(body);
  const std::size_t index = admitAttribute(world.bodies, name, values);
  for (std::size_t at = 0; at < bodies.size(); ++at) {
    const std::size_t row = world.bodies.rowOf(bodies[at]);
    world.bodies.setAttribute(index, row, values[at]);
    if (row >= world.bodies.awakeCount()) forgetFieldTotals(world);
  }
}

double World::attribute(EmitterHandle emitter, std::string_view name) const {
  const EmitterList& list = *read().emitters;
  const auto own = list.inOrder[list.indexOf(emitter)].attributeValues();
  const auto found = std::ranges::find(own, indexOfAttribute(read().bodies, name),
                                       &EmitterList::AttributeValue::index);
  return found != own.end() ? found->value : 0;
}

void World::setAttribute(EmitterHandle emitter, std::string_view name, double value) {
  WorldState& world = edit();
  const std::size_t place = world.emitters->indexOf(emitter);
  EmitterList::Entry& entry = world.emitters.edit().inOrder[place];
  const auto own = std::make_shared<std::vector<EmitterList::AttributeValue>>();
  own->reserve(entry.attributeValues().size() + 1);
  own->assign(entry.attributeValues().begin(), entry.attributeValues().end());
  const std::size_t index = admitAttribute(world.bodies, name, {&value, 1});
  std::erase_if(*own, [&](const auto& one) { return one.index == index; });
  own->insert(std::ranges::lower_bound(*own, index, {}, &EmitterList::AttributeValue::index),
              {index, value});
  entry.attributes = own;
}

}  // namespace fieldstep
