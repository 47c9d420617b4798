#include "scene/src/rigid_form.h"

#include "geometry/src/collider_checks.h"
#include "scene/src/body_keys.h"
#include "scene/src/scene_loader.h"
#include "scene/src/shape_keys.h"

namespace fieldstep::detail {
namespace {

bool hasShape(const Section& section, std::string_view name) {
  return section.has("shape") && section.text("shape") == name;
}

const ShapeForm& readSolidForm(const Section& section, const Keys& common) {
  for (const ShapeForm& form : std::span(shapeForms()).subspan(solidForms().size())) {
    if (!hasShape(section, form.name)) continue;
    section.fail("shape", "cannot be " + quote(form.name) +
                              ", which has no mass. Make it a [[collider]], or give the body a "
                              "\"hull\" or several 'parts'");
  }
  return readVariety(section, "shape", solidForms(), common);
}

std::optional<double> readDensity(const Section& section) {
  if (!section.has("density")) return {};
  const double density = section.number("density");
  section.restating([&] { requirePositive("density", density); });
  return density;
}

}  // namespace

Keys RigidForm::withShapeKeys(const Section& section, Keys common) {
  if (section.has("shape")) {
    if (section.has("parts"))
      section.fail("parts", "cannot go with 'shape': give each part its own");
    const Keys& own = readSolidForm(section, common).keys;
    common.insert(common.end(), own.begin(), own.end());
    return common;
  }
  const bool isCompound = section.has("parts");
  if (!isCompound) common.emplace_back("radius");
  for (const ShapeForm& form : solidForms()) {
    for (const std::string_view key : form.keys) {
      if (!section.has(key) || std::ranges::count(common, key) != 0) continue;
      section.fail(key, isCompound ? "belongs in one of the 'parts'"
                                   : "needs a 'shape', such as " + quote(form.name));
    }
  }
  return common;
}

std::size_t RigidForm::partCountOf(const Section& section) {
  if (section.has("parts")) return section.tables("parts").size();
  return section.has("shape") && !hasShape(section, "sphere") ? 1 : 0;
}

bool RigidForm::takesFile(const Section& section) {
  return hasShape(section, "hull") && section.has("file") &&
         (!section.has("points") || toLower(section.path("file").extension().string()) == ".obj");
}

RigidForm::RigidForm(const Section& section) : section_(section), density_(readDensity(section)) {
  if (density_ && section.has("mass"))
    section.fail("density", "cannot go with 'mass'; give one of them");
  if (section.has("parts")) {
    readParts();
  } else if (partCountOf(section) != 0) {
    section.restating([&] {
      const bool listsPoints = hasShape(section, "hull") && !takesFile(section);
      const auto form = std::ranges::find(solidForms(), section.text("shape"), &ShapeForm::name);
      parts_.push_back(
          {.shape = listsPoints ? ConvexHull(section.vectors("points")) : form->read(section),
           .density = density_});
      checkCollider(parts_.back());
    });
  }
}

void RigidForm::readParts() {
  partTables_ = section_.tables("parts");
  if (partTables_.empty()) section_.fail("parts", "must hold at least one table");
  const ContactProperties surface = readContact(section_);
  const Keys common = withContactKeys({"shape", "position", "rotation", "density"});
  parts_.reserve(partTables_.size());
  for (const Section& table : partTables_) {
    const ShapeForm& form = readSolidForm(table, common);
    const std::optional<double> density = table.has("density") ? readDensity(table) : density_;
    table.restating([&] {
      parts_.push_back({.shape = form.read(table),
                        .offset = readPose(table),
                        .density = density,
                        .contact = readContact(table, surface)});
      checkCollider(parts_.back());
    });
  }
  for (std::size_t i = 0; hasDensity() && i < parts_.size(); ++i) {
    if (parts_[i].density) continue;
    partTables_[i].fail("density",
                        "is missing, but another part has one. Give it here or on the body");
  }
}

bool RigidForm::hasDensity() const {
  return density_ ||
         std::ranges::any_of(parts_, [](const Collider& part) { return part.density.has_value(); });
}

std::vector<Collider> RigidForm::collidersOf(const BodyDef& body) const {
  if (!isSolid()) {
    if (body.radius == 0)
      section_.fail("rigid", "needs a radius above 0 for every body, or another 'shape'");
    return {{.shape = Sphere{body.radius}, .density = density_, .contact = body.contact}};
  }
  std::vector<Collider> colliders = parts_;
  for (std::size_t i = 0; i < colliders.size(); ++i) {
    colliders[i].contact =
        partTables_.empty() ? body.contact : readContact(partTables_[i], body.contact);
  }
  return colliders;
}

MassProperties RigidForm::weigh(std::span<const Collider> colliders,
                                std::optional<double> mass) const {
  const char* key = section_.has("parts") ? "parts" : isSolid() ? "shape" : "radius";
  MassProperties properties;
  try {
    properties = massPropertiesOf(colliders, Dimension::Three, mass);
  } catch (const ParameterError& error) {
    if (error.name() != "colliders") throw;
    section_.fail(key, "makes a body too large or dense to have a finite mass and inertia");
  }
  if (properties.mass <= kLeastInvertible) section_.fail(key, "makes a body too small to weigh");
  return properties;
}

std::vector<Collider> RigidForm::centeredSolid() const {
  if (!isSolid()) return {};
  const Vec3 center = weigh(parts_, 1).centerOfMass;
  std::vector<Collider> colliders = parts_;
  for (Collider& collider : colliders) collider.offset.position -= center;
  return colliders;
}

}  // namespace fieldstep::detail
