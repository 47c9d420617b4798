#include <map>

#include "tests/facade/support.h"
#include "tests/support/vectors.h"

namespace fieldstep::test {
namespace {

enum class Form { BuiltIn, Pure, Impure, ImpureBatched };

ForceField twistField(const Json& definition, bool pure) {
  const Vec3 force = vectorOf(definition.at("force"));
  const Vec3 torque = vectorOf(definition.at("torque"));
  const double damping = numberOf(definition.at("damping"));
  return customField([force](Vec3, Vec3, double) { return force; },
                     {.pure = pure, .sampleTorque = [torque, damping](Vec3, Vec3, Vec3 w, double) {
                        return torque - damping * w;
                      }});
}

ForceField fieldInForm(const Json& definition, Form form) {
  if (definition.at("kind") == "twist") {
    return twistField(definition, form == Form::BuiltIn || form == Form::Pure);
  }
  ForceField field = fieldOf(definition);
  if (form == Form::BuiltIn) return field;
  CustomFieldOptions options{.pure = form == Form::Pure};
  if (form == Form::ImpureBatched) {
    options.sampleAll = [field](const double* p, const double* v, std::size_t count, double t,
                                double* out) { field.sampleAll(p, v, count, t, out); };
  }
  return customField([field](Vec3 p, Vec3 v, double t) { return field.sample(p, v, t); }, options);
}

Vec3 vectorOrZero(const Json& item, const char* key) {
  return item.contains(key) ? vectorOf(item[key]) : Vec3{};
}

RigidBodyDescriptor descriptorOf(const Json& item) {
  static const std::map<std::string, BodyType> types{{"static", Static},
                                                     {"dynamic", Dynamic},
                                                     {"kinematic-position", KinematicPosition},
                                                     {"kinematic-velocity", KinematicVelocity}};
  RigidBodyDescriptor descriptor{.type = types.at(item.at("type")),
                                 .position = vectorOf(item.at("p"))};
  if (!item.at("mass").is_null()) descriptor.mass = numberOf(item["mass"]);
  return descriptor;
}

/// Only a step puts a body to sleep, so all stand still for one and get their motion afterwards.
std::deque<Actor> populate(PhysicsWorld& world, const Json& bodies) {
  std::deque<Actor> actors;
  for (const Json& item : bodies) {
    Actor& actor = actors.emplace_back(world, descriptorOf(item));
    if (item.at("sleeping").get<bool>()) actor.body.sleep();
  }
  world.step(1);
  for (std::size_t i = 0; i < actors.size(); ++i) {
    const Json& item = bodies[i];
    RigidBody& body = actors[i].body;
    if (body.type() == Dynamic) REQUIRE(body.sleeping() == item["sleeping"].get<bool>());
    if (!body.sleeping() && (body.type() == Dynamic || body.type() == KinematicVelocity)) {
      actors[i].node.setPosition(vectorOf(item["p"]));
      body.setLinearVelocity(vectorOf(item.at("v")));
      body.setAngularVelocity(vectorOrZero(item, "w"));
    }
    if (item.contains("queued")) body.applyForce(vectorOf(item["queued"]));
  }
  return actors;
}

void checkCase(const Json& item, const std::map<std::string, ForceField>& fields) {
  PhysicsWorld world = makeWorld(plain());
  const Json& bodies = item.at("bodies");
  const std::deque<Actor> actors = populate(world, bodies);
  ForceFieldSystem system;
  system.track(world);
  for (const Json& entry : item.at("entries")) {
    system.addField(fields.at(entry.at("field")),
                    entry.at("units") == "force" ? Units::Force : Units::Acceleration,
                    {.wakesSleepingBodies = entry.value("wakes", false)});
  }

  system.fixedUpdate(numberOf(item.at("t")));

  for (std::size_t i = 0; i < actors.size(); ++i) {
    INFO(item.value("name", "") << ", body " << i);
    const RigidBodyCommands commands = actors[i].body.commands();
    const bool wakes = commands.sleepCommand() == SleepCommand::Wake;
    CHECK(commands.force() == Bits{vectorOf(bodies[i].at("force"))});
    CHECK(commands.torque() == Bits{vectorOrZero(bodies[i], "torque")});
    CHECK(wakes == bodies[i].at("wake").get<bool>());
  }
}

/// The file's definitions take the forms in turn.
void checkEveryCase(const std::vector<Form>& forms) {
  const Warnings quiet;
  const Json vectors = readVectors("force-totals.json");
  REQUIRE_FALSE(vectors.at("cases").empty());
  std::map<std::string, ForceField> fields;
  for (const Json& definition : vectors.at("fields")) {
    const Form form = forms[fields.size() % forms.size()];
    fields.emplace(definition.at("id"), fieldInForm(definition, form));
  }
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    INFO(isaName(isa));
    for (const Json& item : vectors["cases"]) checkCase(item, fields);
  }
}

}  // namespace

TEST_CASE("the recorded totals hold when every field is batched") {
  checkEveryCase({GENERATE(Form::BuiltIn, Form::ImpureBatched)});
}

TEST_CASE("the recorded totals hold when some fields are batched") {
  const Form single = GENERATE(Form::Pure, Form::Impure);
  checkEveryCase({Form::BuiltIn, single});
  checkEveryCase({single, Form::BuiltIn});
  checkEveryCase({single, Form::ImpureBatched, Form::Pure, Form::BuiltIn, Form::Impure});
}

TEST_CASE("the recorded totals hold when no field is batched") {
  checkEveryCase({GENERATE(Form::Pure, Form::Impure)});
}

}  // namespace fieldstep::test
