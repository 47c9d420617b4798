#include "fields/src/field_entries.h"
#include "layouts/src/ball.h"
#include "layouts/src/slot_table.h"
#include "layouts/src/support/split_mix.h"
#include "scene/src/body_keys.h"
#include "scene/src/read_table.h"
#include "scene/src/rigid_form.h"
#include "scene/src/scene_crowds.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

std::size_t readBodyCount(const Section& section) {
  return static_cast<std::size_t>(section.integer("count", 0, SlotTable::kMaxSlots));
}

bool givesRadius(const Section& section) {
  return section.hasTable("radius") || section.number("radius", 0) > 0;
}

double bytesForEach(const Section& section, bool hasRadius) {
  const auto parts = static_cast<double>(RigidForm::partCountOf(section));
  return parts != 0 ? parts * kBytesPerSolidPart : bytesPerBody(hasRadius);
}

bool hasBodyFile(const Section& section) {
  return section.has("file") && !RigidForm::takesFile(section);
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

/// The forms are told apart by their keys, which must not be mixed.
void checkForm(const Section& section) {
  const auto formOf = [](std::string_view key) {
    return key == "box" || key == "seed" ? "count" : key == "crowd" ? "position" : key;
  };
  std::string_view first;
  for (const std::string_view key : {"file", "count", "box", "seed", "position", "crowd"}) {
    if (key == "file" ? !hasBodyFile(section) : !section.has(key)) continue;
    if (first.empty()) first = key;
    if (formOf(key) != formOf(first)) {
      section.fail(key,
                   "cannot go with " + quote(first) +
                       ": bodies come from a file, a count and a box, one position, or a crowd");
    }
  }
  for (const char* key : {"columns", "frame"}) {
    if (section.has(key) && RigidForm::takesFile(section))
      section.fail(key, "is for a table of bodies, but 'file' holds the hull's points");
  }
}

/// What a rigid body has that a particle lacks.
struct Spin {
  Vec3 angularVelocity;
  double angularDamping = 0;
  Quat rotation{};
};

/// Nothing, for particles.
std::optional<Spin> readSpin(const Section& section) {
  if (!section.boolean("rigid", false)) {
    for (const char* key : {"shape", "parts", "density"}) {
      if (section.has(key)) section.fail(key, "needs rigid = true");
    }
    for (const char* key : {"rotation", "angular_velocity", "angular_damping"}) {
      if (section.has(key)) section.fail(key, "needs rigid = true, since particles do not turn");
    }
    return std::nullopt;
  }
  const Quat rotation = section.rotation("rotation");
  section.restating([&] { unitRotation("rotation", rotation); });
  return Spin{readFiniteVector(section, "angular_velocity"),
              readNonNegative(section, "angular_damping", RigidDef{}.angularDamping), rotation};
}

BodyTable readCrowdTable(const Section& section, const BodyDef& shared, Quat rotation,
                         MemoryBudget& budget) {
  const double bytesEach = bytesForEach(section, shared.radius > 0);
  const std::vector<Placement> placements =
      readCrowd(section, {{shared.position, rotation}, shared.velocity}, bytesEach, budget);
  budget.take(section, "crowd", bytesEach * static_cast<double>(placements.size()));
  BodyTable table;
  const bool isTurned = std::ranges::any_of(
      placements, [&](const Placement& each) { return each.pose.rotation != rotation; });
  for (const auto& [pose, velocity] : placements) {
    table.positions.push_back(pose.position);
    table.velocities.push_back(velocity);
    if (isTurned) table.rotations.push_back(pose.rotation);
  }
  return table;
}

BodyTable readTable(const Section& section, const BodyDef& shared, const Spin& spin,
                    const World& world, MemoryBudget& budget) {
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
  if (section.has("crowd")) return readCrowdTable(section, shared, spin.rotation, budget);
  if (!hasBodyFile(section)) return {.positions = {shared.position}};
  BodyTable table = section.readFile("file", "a table", [&](const auto& path) {
    return section.restating(
        [&] { return readBodies(path, shared.velocity, spin.angularVelocity, advice); });
  });
  const auto rows = static_cast<double>(table.positions.size());
  const auto isAboveZero = [](double radius) { return radius > 0; };
  const bool anyRadius = table.radii.empty()
                             ? shared.radius > 0
                             : std::any_of(table.radii.begin(), table.radii.end(), isAboveZero);
  budget.take(section, "file", rows * bytesForEach(section, anyRadius));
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

Spin spinIn(const BodyTable& table, std::size_t row, Spin spin) {
  if (!table.rotations.empty()) spin.rotation = table.rotations[row];
  if (!table.angularVelocities.empty()) spin.angularVelocity = table.angularVelocities[row];
  return spin;
}

/// `mass` is empty for one that goes by its density.
BodyHandle addRigid(const RigidForm& form, const BodyDef& body, const Spin& spin,
                    std::optional<double> mass, World& world) {
  std::vector<Collider> colliders = form.collidersOf(body);
  RigidDef rigid = withAttributesOf(body, RigidDef{.pose = {body.position, spin.rotation},
                                                   .velocity = body.velocity,
                                                   .angularVelocity = spin.angularVelocity,
                                                   .angularDamping = spin.angularDamping,
                                                   .ccd = body.ccd});
  rigid.massProperties = form.weigh(colliders, mass);
  const BodyHandle handle = world.addRigidBody(rigid, std::move(colliders));
  giveOtherAttributes<RigidDef>(world, handle, body);
  return handle;
}

void addRigidRows(const Section& section, const RigidForm& form, BodyTable& table,
                  const BodyDef& shared, const Spin& spin, std::span<BodyHandle> handles,
                  World& world) {
  if (form.isSolid()) {
    if (std::ranges::any_of(table.radii, [](double radius) { return radius > 0; }))
      section.warn("file", "has radii, which are skipped, since its bodies share one shape");
    table.radii.clear();
  }
  const bool goesByDensity = form.hasDensity() && !section.has("mass") && table.masses.empty();
  // A file gives centres of mass, so that a run's output loads back.
  const bool placesCenters = form.isSolid() && hasBodyFile(section);
  for (std::size_t row = 0; row < table.positions.size(); ++row) {
    const BodyDef body = bodyIn(table, row, shared);
    const BodyHandle handle =
        addRigid(form, body, spinIn(table, row, spin),
                 goesByDensity ? std::nullopt : std::optional(body.mass), world);
    if (placesCenters) world.setPosition(handle, body.position);
    if (!handles.empty()) handles[row] = handle;
  }
}

void addParticleRows(const Section& section, const BodyTable& table, const BodyDef& shared,
                     std::span<BodyHandle> handles, World& world) {
  if (!table.rotations.empty() || !table.angularVelocities.empty()) {
    section.warn(section.has("crowd") ? "crowd" : "file",
                 "has rotations or spins, which are skipped without rigid = true");
  }
  if (!hasSurfaces(table)) return world.addBodies(table.arrays(), shared, handles);
  for (std::size_t row = 0; row < table.positions.size(); ++row) {
    const BodyHandle handle = world.addBody(bodyIn(table, row, shared));
    if (!handles.empty()) handles[row] = handle;
  }
}

void checkBodyKeys(const Section& section) {
  refuseMisplacedCrowdKeys(section);
  Keys keys = withParticleKeys({"name", "count", "seed", "box", "file", "mass"});
  keys.insert(keys.end(), {"columns", "frame", "crowd", "rigid", "shape", "parts", "density",
                           "rotation", "angular_velocity", "angular_damping"});
  std::erase(keys, "radius");  // That depends on the shape.
  section.allowOnly(RigidForm::withShapeKeys(section, keys));
  checkForm(section);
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
  budget.take(section, "count", count * bytesForEach(section, givesRadius(section)));
}

std::vector<Collider> loadBodies(const Section& section, Scene& scene, MemoryBudget& budget) {
  checkBodyKeys(section);
  const bool hasOneRadius = !section.hasTable("radius") && RigidForm::partCountOf(section) == 0;
  const BodyDef shared = readParticle(section, hasOneRadius ? section.number("radius", 0) : 0);
  const std::optional<Spin> spin = readSpin(section);
  const RigidForm form(section);
  std::vector<BodyHandle>* named = claimName(section, scene.namedBodies);

  World& world = scene.world;
  BodyTable table = readTable(section, shared, spin.value_or(Spin{}), world, budget);
  const bool keepsHandles =
      named != nullptr || section.has("attributes") || !table.attributes.empty();
  std::vector<BodyHandle> handles(keepsHandles ? table.positions.size() : 0);
  section.restating([&] {
    if (spin) return addRigidRows(section, form, table, shared, *spin, handles, world);
    addParticleRows(section, table, shared, handles, world);
  });
  giveAttributes(section, table, handles, world);
  if (named != nullptr) *named = std::move(handles);
  return form.centeredSolid();
}

}  // namespace fieldstep::detail
