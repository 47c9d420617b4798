// How attributes, ages and periodic space are stored and hashed. docs/snapshots.md gives the
// layout.

#include "kernel/src/persist/stored_parts.h"

namespace fieldstep::detail {
namespace {

template <class T>
void writeRows(ByteWriter& out, const LazyColumn<T>& column, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) out(column[row]);
}

template <class T>
void hashRows(Hasher& hash, const LazyColumn<T>& column, const WorldData& world,
              const Places& places) {
  for (std::size_t place = 0; place < world.bodies.size(); ++place)
    hash.add(column[places.rowAt(place)]);
}

}  // namespace

void writeOwnAttributes(ByteWriter& out, const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  out(static_cast<std::uint32_t>(bodies.attributeNames().size()));
  for (std::size_t index = 0; index < bodies.attributeNames().size(); ++index) {
    out.text(bodies.attributeNames()[index]);
    writeRows(out, bodies.attribute(index), bodies.size());
  }
  for (const EmitterList::Entry& entry : world.emitters->inOrder)
    out.counted(entry.attributeValues());
}

void readOwnAttributes(ByteReader& in, WorldData& world) {
  BodyArena& bodies = world.bodies;
  const std::size_t count = in.read<std::uint32_t>();
  for (std::size_t index = 0; index < count; ++index) {
    std::string name;
    std::vector<double> values;
    in.text(name);
    in.array(values, bodies.size());
    requireIntact(isFreeName(name) && !bodies.findAttribute(name), "attributes");
    const AttributeArray own{name, values};
    bodies.admitOwnAttributes({&own, 1});
    for (std::size_t row = 0; row < bodies.size(); ++row)
      bodies.setAttribute(index, row, values[row]);
  }
  for (std::size_t index = 0; index < world.emitters->inOrder.size(); ++index) {
    auto own = in.counted<EmitterList::AttributeValue>();
    for (std::size_t at = 0; at < own.size(); ++at) {
      requireIntact(own[at].index < count && isFinite(own[at].value) &&
                        (at == 0 || own[at - 1].index < own[at].index),
                    "emitters' attributes");
    }
    world.emitters.edit().inOrder[index].attributes =
        std::make_shared<const std::vector<EmitterList::AttributeValue>>(std::move(own));
  }
}

void hashOwnAttributes(Hasher& hash, const WorldData& world, const Places& places) {
  const BodyArena& bodies = world.bodies;
  const std::span<const std::string> names = bodies.attributeNames();
  // By name, so that the order in which they were given leaves no trace.
  std::vector<std::string_view> sorted(names.begin(), names.end());
  std::ranges::sort(sorted);
  for (const std::string_view name : sorted) {
    const std::size_t index = bodies.findAttribute(name).value_or(0);
    hash.add(HashTag::OwnAttribute, hashBytes(std::as_bytes(std::span(name))));
    hashRows(hash, bodies.attribute(index), world, places);
    for (const EmitterList::Entry& entry : world.emitters->inOrder) {
      const auto own = entry.attributeValues();
      const auto found = std::ranges::find(own, index, &EmitterList::AttributeValue::index);
      hash.add(found != own.end() ? found->value : 0.0);
    }
  }
}

bool hasBirths(const WorldData& world) {
  const LazyColumn<double>& births = world.bodies.births();
  for (std::size_t row = 0; row < world.bodies.size() && (row == 0 || births.varies()); ++row) {
    if (births[row] != 0) return true;
  }
  return false;
}

void writeBirths(ByteWriter& out, const WorldData& world) {
  writeRows(out, world.bodies.births(), world.bodies.size());
}

void readBirths(ByteReader& in, WorldData& world) {
  for (std::size_t row = 0; row < world.bodies.size(); ++row)
    world.bodies.setBirth(row, in.read<double>());
}

void hashWhatFormulasRead(Hasher& hash, const WorldData& world, const Places& places) {
  const BodyArena& bodies = world.bodies;
  const std::vector<FieldEntry>& entries = FieldListAccess::inside(world.fields).inOrder;
  const auto isRead = [&](std::string_view input) {
    return std::ranges::any_of(entries, [&](const FieldEntry& entry) {
      return entry.field.compiled && std::ranges::count(entry.field.compiled->names.inputs, input,
                                                        &FormulaNames::Input::name) != 0;
    });
  };
  bool readsRadii = isRead(kRadiusInput);
  bool hasNoise =
      std::ranges::any_of(entries, [](const FieldEntry& entry) { return entry.field.isThermal(); });
  for (const PairForceList::Entry& entry : world.pairForces->inOrder) {
    readsRadii |= std::ranges::count(entry.law->numbers(), kRadiusInput) != 0;
    hasNoise |= entry.law->formula && entry.law->formula->reads(PairInput::Source::Noise);
  }
  if (isRead(kAgeInput)) {
    hash.add(HashTag::Births);
    hashRows(hash, bodies.births(), world, places);
  }
  if (readsRadii) {
    hash.add(HashTag::Radii);
    hashRows(hash, bodies.radii(), world, places);
  }
  if (!hasNoise) return;
  hash.add(HashTag::Ids, bodies.nextId());
  for (std::size_t place = 0; place < bodies.size(); ++place)
    hash.add(bodies.ids()[places.rowAt(place)]);
}

void writePeriodicSpace(ByteWriter& out, const WorldData& world) {
  const PeriodicBox& box = world.settings.periodic;
  out(box.min, box.max, box.axes);
  writeRows(out, world.bodies.crossings(), world.bodies.size());
}

void readPeriodicSpace(ByteReader& in, WorldData& world) {
  PeriodicBox& box = world.settings.periodic;
  in(box.min, box.max, box.axes);
  for (Vec3& crossings : world.bodies.editCrossings()) in(crossings);
}

void hashPeriodicSpace(Hasher& hash, const WorldData& world, const Places& places) {
  const PeriodicBox& box = world.settings.periodic;
  if (box == PeriodicBox{}) return;
  hash.add(HashTag::PeriodicSpace, box.min, box.max, box.axes);
  hashRows(hash, world.bodies.crossings(), world, places);
}

}  // namespace fieldstep::detail
