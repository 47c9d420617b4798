#include "fields/src/field_entries.h"
#include "layouts/src/ball.h"
#include "layouts/src/slot_table.h"
#include "layouts/src/support/split_mix.h"
#include "scene/src/body_keys.h"
#include "scene/src/read_table.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

std::size_t readBodyCount(const Section& section) {
  return static_cast<std::size_t>(section.integer("count", 0, SlotTable::kMaxSlots));
}

bool givesRadius(const Section& section) {
  return section.hasTable("radius") || section.number("radius", 0) > 0;
}

std::vector<Vec3> generatePositions(const Section& section, UniformNumbers& numbers) {
  const std::size_t count = readBodyCount(section);
  if (!section.has("box")) {
    section.fail("box", "is missing: it must be { min = [x, y, z], max = [x, y, z] }");
  }
  const Section box = section.table("box");
  box.allowOnly({"min", "max"});
  const Vec3 low = box.vector("min");
  const Vec3 high = box.vector("max");
  box.restating([&] {
    requireFinite("min", low);
    requireFinite("max", high);
    if (high.x < low.x || high.y < low.y || high.z < low.z) {
      refuse("max", "at least min on every axis", high);
    }
    if (!isFinite(high - low)) refuse("max", "a finite distance from min", high);
  });

  std::vector<Vec3> positions(count);
  for (Vec3& position : positions) {
    position = {numbers.between(low.x, high.x), numbers.between(low.y, high.y),
                numbers.between(low.z, high.z)};
  }
  return positions;
}

std::vector<double> generateNumbers(const Section& range, std::size_t count,
                                    UniformNumbers& numbers) {
  range.allowOnly({"min", "max"});
  const double low = range.number("min");
  const double high = range.number("max");
  if (high < low) range.fail("max", "must be at least min, but is " + toText(high));
  std::vector<double> values(count);
  for (double& value : values) value = numbers.between(low, high);
  return values;
}

std::vector<double> generateRadii(const Section& range, std::size_t count,
                                  UniformNumbers& numbers) {
  range.allowOnly({"min", "max"});
  range.restating([&] { requirePositive("min", range.number("min")); });
  for (const char* key : {"min", "max"}) {
    try {
      checkRadius(range.number(key));
    } catch (const ParameterError& error) {
      range.fail(key, std::string(error.problem()));
    }
  }
  return generateNumbers(range, count, numbers);
}

/// The three forms are told apart by their keys, which must not be mixed.
void checkForm(const Section& section) {
  const Keys formKeys{"file", "count", "box", "seed", "position"};
  const auto formOf = [](std::string_view key) {
    return key == "box" || key == "seed" ? "count" : key;
  };
  std::string_view first;
  for (const std::string_view key : formKeys) {
    if (!section.has(key)) continue;
    if (first.empty()) first = key;
    if (formOf(key) != formOf(first)) {
      section.fail(key, "cannot go with " + quote(first) +
                            ": bodies come from a file, a count and a box, or one position");
    }
  }
}

BodyTable readTable(const Section& section, const BodyDef& shared, Vec3 spin, const World& world,
                    MemoryBudget& budget) {
  TableAdvice advice = readTableAdvice(section);
  const Section attributes = section.table("attributes");
  advice.options.attributes = FieldListAccess::inside(world.fields()).attributeNames();
  for (const PairForceList::Entry& entry : WorldAccess::peek(world)->pairForces->inOrder) {
    std::ranges::copy_if(entry.law->numbers(), std::back_inserter(advice.options.attributes),
                         isFreeName);
  }
  for (const std::string& name : attributes.keys()) advice.options.attributes.push_back(name);
  if (section.has("count") || section.has("box") || section.has("seed")) {
    UniformNumbers numbers(readSeed(section));
    BodyTable table{.positions = generatePositions(section, numbers)};
    if (section.hasTable("radius")) {
      table.radii = generateRadii(section.table("radius"), table.positions.size(), numbers);
    }
    for (const std::string& name : attributes.keys()) {
      if (attributes.hasTable(name))
        table.attributes[name] =
            generateNumbers(attributes.table(name), table.positions.size(), numbers);
    }
    return table;
  }
  if (section.hasTable("radius"))
    section.fail("radius", "can be a range only with 'count' and 'box'");
  if (!section.has("file")) return {.positions = {shared.position}};
  BodyTable table = section.readFile("file", "a table", [&](const auto& path) {
    return section.restating([&] { return readBodies(path, shared.velocity, spin, advice); });
  });
  const auto rows = static_cast<double>(table.positions.size());
  const auto isAboveZero = [](double radius) { return radius > 0; };
  const bool anyRadius = table.radii.empty()
                             ? shared.radius > 0
                             : std::any_of(table.radii.begin(), table.radii.end(), isAboveZero);
  budget.take(section, "file", rows * bytesPerBody(anyRadius));
  return table;
}

BodyDef bodyIn(const BodyTable& table, std::size_t row, const BodyDef& shared) {
  return withAttributesAt(table, row, bodyAt(table.arrays(), row, shared));
}

bool hasSurfaces(const BodyTable& table) {
  bool hasAny = false;
  forEachAttributeOf<ContactProperties>([&]<class A>(A) { hasAny |= !A::arrayOf(table).empty(); });
  return hasAny;
}

/// What a rigid sphere has that a particle lacks.
struct Spin {
  Vec3 angularVelocity;
  double angularDamping = 0;
  Quat rotation{};
};

/// Nothing, for particles.
std::optional<Spin> readSpin(const Section& section) {
  if (!section.boolean("rigid", false)) {
    for (const char* key : {"angular_velocity", "angular_damping"}) {
      if (section.has(key)) section.fail(key, "needs rigid = true, since particles do not turn");
    }
    return std::nullopt;
  }
  return Spin{readFiniteVector(section, "angular_velocity"),
              readNonNegative(section, "angular_damping", RigidDef{}.angularDamping)};
}

Spin spinIn(const BodyTable& table, std::size_t row, Spin spin) {
  if (!table.rotations.empty()) spin.rotation = table.rotations[row];
  if (!table.angularVelocities.empty()) spin.angularVelocity = table.angularVelocities[row];
  return spin;
}

BodyHandle addSphere(const Section& section, const BodyDef& body, const Spin& spin, World& world) {
  if (body.radius == 0) section.fail("rigid", "needs a radius above 0 for every body");
  const Collider sphere{.shape = Sphere{body.radius}, .contact = body.contact};
  const RigidDef rigid{
      .pose = {body.position, spin.rotation},
      .velocity = body.velocity,
      .angularVelocity = spin.angularVelocity,
      .massProperties = massPropertiesOf({&sphere, 1}, Dimension::Three, body.mass),
      .angularDamping = spin.angularDamping,
      .ccd = body.ccd};
  const BodyHandle handle = world.addRigidBody(withAttributesOf(body, rigid), {sphere});
  giveOtherAttributes<RigidDef>(world, handle, body);
  return handle;
}

/// A column of the table comes before a key.
void giveAttributes(const Section& section, const BodyTable& table,
                    std::span<const BodyHandle> bodies, World& world) {
  forEachAttributeKey(section, [&](const Section& attributes, const std::string& name) {
    const auto column = table.attributes.find(name);
    world.setAttributes(bodies, name,
                        column != table.attributes.end()
                            ? column->second
                            : std::vector(bodies.size(), attributes.number(name)));
  });
  for (const auto& [name, values] : table.attributes) {
    if (!section.table("attributes").has(name)) world.setAttributes(bodies, name, values);
  }
}

}  // namespace

void budgetGeneratedBodies(const Section& section, MemoryBudget& budget) {
  if (!section.has("count")) return;
  const auto count = static_cast<double>(readBodyCount(section));
  budget.take(section, "count", count * bytesPerBody(givesRadius(section)));
}

void loadBodies(const Section& section, Scene& scene, MemoryBudget& budget) {
  Keys keys = withParticleKeys({"name", "count", "seed", "box", "file", "mass"});
  keys.insert(keys.end(), {"columns", "frame", "rigid", "angular_velocity", "angular_damping"});
  section.allowOnly(keys);
  checkForm(section);
  const BodyDef shared =
      readParticle(section, section.hasTable("radius") ? 0 : section.number("radius", 0));
  const std::optional<Spin> spin = readSpin(section);
  std::vector<BodyHandle>* named = claimName(section, scene.namedBodies);

  World& world = scene.world;
  const BodyTable table =
      readTable(section, shared, spin.value_or(Spin{}).angularVelocity, world, budget);
  if (!spin && (!table.rotations.empty() || !table.angularVelocities.empty())) {
    section.warn("file", "has rotations or spins, which are skipped without rigid = true");
  }
  const bool keepsHandles =
      named != nullptr || section.has("attributes") || !table.attributes.empty();
  std::vector<BodyHandle> handles(keepsHandles ? table.positions.size() : 0);
  if (!spin && !hasSurfaces(table)) {
    world.addBodies(table.arrays(), shared, handles);
  } else {
    section.restating([&] {
      for (std::size_t row = 0; row < table.positions.size(); ++row) {
        const BodyDef body = bodyIn(table, row, shared);
        const BodyHandle handle =
            spin ? addSphere(section, body, spinIn(table, row, *spin), world) : world.addBody(body);
        if (keepsHandles) handles[row] = handle;
      }
    });
  }
  giveAttributes(section, table, handles, world);
  if (named != nullptr) *named = std::move(handles);
}

}  // namespace fieldstep::detail
